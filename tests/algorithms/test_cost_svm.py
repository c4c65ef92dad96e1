import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks

from fundus_methods.algorithms import CostSensitiveSVC, working_set
from fundus_methods.algorithms.rbf import kernel_sums
from fundus_methods.algorithms.working_set import GrowingSVM
from tests.reference import shifted_table

SEEDS = st.integers(0, 10_000)
INEXACT = {"check_sample_weight_equivalence_on_dense_data": "libsvm solves to three digits; the check asks for seven"}


def assert_kkt(alpha, signs, costs, scores, slack=3e-3):
    assert np.all((alpha >= 0) & (alpha <= costs * (1 + 1e-12)))
    assert alpha @ signs == pytest.approx(0, abs=1e-6)
    assert np.all((signs * scores)[alpha < costs * (1 - 1e-12)] >= 1 - slack)
    assert np.all((signs * scores)[alpha > 0] <= 1 + slack)


@parametrize_with_checks(
    [CostSensitiveSVC(), CostSensitiveSVC(C=1, cost_factor=2, kernel="linear")],
    expected_failed_checks=lambda _: INEXACT,
)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@given(SEEDS, st.sampled_from(["rbf", "linear"]), st.sampled_from(["balanced", 0.5, 1, 4]))
def test_the_solution_meets_the_kkt_conditions_with_two_limits(seed, kernel, cost_factor):
    X, y = shifted_table(100, 0, seed)
    model = CostSensitiveSVC(cost_factor=cost_factor, kernel=kernel).fit(X, y)
    assert model.cost_factor_ == (9 if cost_factor == "balanced" else cost_factor)
    alpha = np.bincount(model.support_, abs(model.dual_coef_[0]), minlength=100)
    assert_kkt(alpha, 2 * y - 1, np.where(y, 10 * model.cost_factor_, 10), model.decision_function(X))


def test_a_weight_is_a_number_of_copies():
    X, y = shifted_table(200, 0)
    copies = np.random.default_rng(0).integers(3, size=200)
    weighted = CostSensitiveSVC().fit(X, y, copies)
    repeated = CostSensitiveSVC().fit(X.repeat(copies, axis=0), y.repeat(copies))
    assert weighted.decision_function(X) == pytest.approx(repeated.decision_function(X), abs=0.01)
    np.testing.assert_array_equal(X[weighted.support_], weighted.support_vectors_)


@pytest.mark.parametrize("offset", [0, 1e8])
def test_kernel_sums_over_several_blocks_and_far_from_the_origin(offset):
    X = shifted_table(1000, 0)[0] + offset
    weights = np.random.default_rng(0).normal(size=(600, 3))
    expected = np.exp(-2 * cdist(X, X[:600], "sqeuclidean")) @ weights
    np.testing.assert_allclose(kernel_sums(X, X[:600], weights, 2), expected, atol=1e-10)


@given(SEEDS, st.sampled_from([0.01, 1, 30]), st.sampled_from([0.1, 1, 10]), st.sampled_from([1, 3]))
def test_a_small_working_set_reaches_the_full_fit(seed, C, gamma, copies):
    X, y = (np.repeat(a, copies, axis=0) for a in shifted_table(240 // copies, 0, seed))
    signs, costs = 2 * y - 1, C * np.where(y, 9, 1) * np.random.default_rng(seed).uniform(1, 3, 240)
    svm = GrowingSVM(X, gamma, size=30)
    for start, stop in [(0, 100), (100, 100), (100, 200)]:
        svm.add(np.arange(start, stop), signs[start:stop], costs[start:stop])
        full = SVC(C=1, gamma=gamma, tol=1e-6).fit(X[:stop], signs[:stop], costs[:stop])
        assert_kkt(svm.alpha[:stop], signs[:stop], costs[:stop], svm.scores[:stop])
        assert svm.scores == pytest.approx(full.decision_function(X), abs=0.02)


def test_the_kernel_matrix_stays_bounded_when_every_row_is_on_the_margin(monkeypatch):
    sizes, fit = [], SVC.fit
    monkeypatch.setattr(working_set, "MOST_FREE", 100)
    monkeypatch.setattr(SVC, "fit", lambda self, K, *rest: sizes.append(len(K)) or fit(self, K, *rest))
    X, y = shifted_table(500, 0)
    svm = GrowingSVM(X, gamma=10, size=50)
    svm.add(np.arange(500), 2 * y - 1, np.full(500, 10))
    assert max(sizes) <= 100 + 50 + 2 < np.count_nonzero(svm.alpha)
    assert_kkt(svm.alpha, svm.signs, svm.costs, svm.scores)


@pytest.mark.parametrize("bad", [{"C": 0}, {"gamma": "auto"}, {"cost_factor": "auto"}, {"kernel": "poly"}])
def test_a_bad_parameter_is_named(bad):
    with pytest.raises(ValueError, match=f"^{next(iter(bad))} must"):
        CostSensitiveSVC(**bad).fit([[0], [1]], [0, 1])
