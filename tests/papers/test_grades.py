import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats
from scipy.optimize import Bounds, LinearConstraint, milp
from sklearn import metrics

from fundus_methods.evaluation.claims import judge
from fundus_methods.papers.dr_grading import arithmetic
from fundus_methods.papers.dr_grading.grades import grade_from_counts, matrix_scores, on_messidor_scale, severity

DOTS, BLOTS = np.mgrid[:20, :8]


def test_every_pair_of_counts_takes_the_highest_line_of_the_rule_that_it_meets():
    lines = [
        (DOTS == 0) & (BLOTS == 0),
        np.isin(DOTS, range(1, 6)) & (BLOTS == 0),
        np.isin(DOTS, range(6, 15)) | np.isin(BLOTS, range(1, 5)),
        (DOTS >= 15) | (BLOTS >= 5),
    ]
    highest_met = np.max([grade * line for grade, line in enumerate(lines)], axis=0)
    assert np.array_equal(grade_from_counts(DOTS, BLOTS), highest_met)
    assert [grade_from_counts(*counts) for counts in [(14, 4), (15, 1), (6, 5)]] == [2, 3, 3]


def test_severity_rises_with_each_count_and_is_level_where_grade_3_starts():
    assert all((np.diff(severity(DOTS, BLOTS), axis=axis) > 0).all() for axis in (0, 1))
    assert severity(15, 0) == severity(0, 5)


def test_new_vessels_join_grade_3():
    assert on_messidor_scale([0, 1, 2, 3, 4]).tolist() == [0, 1, 2, 3, 3]


@given(arrays(float, (4, 4), elements=st.just(0.0) | st.floats(0.1, 500)).filter(lambda m: m.any(axis=1).sum() > 1))
def test_scores_agree_with_scikit_learn(matrix):
    cases, weights = np.indices((4, 4)).reshape(2, -1), {"sample_weight": matrix.ravel()}
    present = np.flatnonzero(matrix.any(axis=1))
    macro = weights | {"labels": present, "average": "macro"}
    expected = {
        "acc": metrics.accuracy_score(*cases, **weights),
        "se": metrics.recall_score(*cases, **macro),
        "sp": np.mean([metrics.recall_score(*(cases != grade), **weights) for grade in present]),
        "f1": metrics.f1_score(*cases, **macro),
        "kappa": metrics.cohen_kappa_score(*cases, weights="quadratic", **weights),
    }
    assert matrix_scores(matrix) == pytest.approx(expected, abs=1e-9)


def test_a_stack_is_scored_matrix_by_matrix_and_undefined_scores_are_nan():
    stack = np.array([np.zeros((4, 4)), np.diag([7, 0, 0, 0]), np.ones((4, 4))])
    scores = matrix_scores(np.broadcast_to(stack, (2, 3, 4, 4)))
    expected = {"sp": [np.nan, np.nan, 0.75], "kappa": [np.nan, np.nan, 0]}
    for name, values in scores.items():
        np.testing.assert_allclose(values, [expected.get(name, [np.nan, 1, 0.25])] * 2)


def test_the_scores_fit_four_grades_but_not_two_classes():
    judged = judge("dr-grading", arithmetic.ARITHMETIC_CLAIMS, [], ())
    assert judged.verdict.tolist() == ["holds", "fails", "holds"]


def test_the_bound_on_healthy_errors_is_that_of_an_integer_programme():
    sizes = np.array([547, 153, 246, 254])
    limits = LinearConstraint([np.ones(4), 1 / sizes / 4], [1200 * 0.0975, 0.1255], [1200 * 0.0985, 0.1265])
    best = milp([-1, 0, 0, 0], constraints=limits, integrality=1, bounds=Bounds(0, sizes))
    assert arithmetic.most_healthy_errors() == round(best.x[0]) == 57


@pytest.mark.parametrize("shape", [0.05, 1, np.inf])
def test_the_allowed_rate_spoils_as_many_healthy_photographs_as_it_should(shape):
    rate = arithmetic.false_detections_allowed(118, shape)
    counts = stats.poisson(rate) if np.isinf(shape) else stats.nbinom(shape, shape / (shape + rate))
    assert (counts.mean(), 547 * counts.sf(0)) == pytest.approx((rate, 118))
    assert arithmetic.best_accuracy(rate, shape) == pytest.approx(1082 / 1200)
