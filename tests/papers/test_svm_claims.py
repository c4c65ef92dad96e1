import numpy as np
import pytest

from fundus_methods.evaluation.claims import judge
from fundus_methods.papers.dr_grading import svm_claims
from fundus_methods.papers.dr_grading.svm_claims import (
    GAP,
    dual_optimum,
    duality_gap,
    least_eigenvalue,
    sensitivity_gain,
    toy_candidates,
)


def verdicts():
    return judge("dr-grading", svm_claims.SVM_CLAIMS, [], ()).set_index("claim").verdict.to_dict()


@pytest.mark.parametrize("n_features", [1, 22])
def test_the_toy_classes_are_two_deviations_apart_in_any_dimension(n_features):
    x, y = toy_candidates(1000, seed=0, n_features=n_features)
    assert (y < 0).sum() == 10 * (y > 0).sum()
    assert np.linalg.norm(x[y > 0].mean(axis=0) - x[y < 0].mean(axis=0)) == pytest.approx(2, abs=0.1)


@pytest.mark.parametrize(("lesion_limit", "optimum"), [(1 / 32, 31 / 512), (1 / 8, 7 / 32), (5, 1 / 2)])
def test_the_dual_worked_by_hand(lesion_limit, optimum):
    """One lesion at +1 and four false candidates at -1: the dual is 2a - 2a^2, in the lesion's multiplier a."""
    y = np.array([1, -1, -1, -1, -1])
    assert dual_optimum(np.outer(y, y), y, np.where(y > 0, lesion_limit, 1 / 8)) == pytest.approx(optimum)


def test_the_dual_meets_the_primal_from_below():
    assert 0 <= duality_gap() < GAP


@pytest.mark.parametrize("limits", [(90, 10), (110, 10), (100, 9), (100, 11), (10, 10), (100, 100), (10, 100)])
def test_any_other_box_opens_a_gap(limits):
    assert abs(duality_gap(*limits)) > GAP


def test_the_eigenvalues_of_two_points():
    assert least_eigenvalue(sign=1) == pytest.approx(1 - np.e)
    assert least_eigenvalue(sign=-1) == pytest.approx(1 - 1 / np.e)


def test_the_cost_factor_helps_only_the_right_way_up():
    assert sensitivity_gain(1 / 10) < -0.1
    assert sensitivity_gain(1) == 0
    assert sensitivity_gain(10) > 0.1


def test_the_verdicts_are_those_that_the_chapter_discusses():
    assert verdicts() == {"svm-dual": "holds", "kernel-sign": "fails", "cost-factor": "fails"}


def test_the_checks_can_go_the_other_way(monkeypatch):
    monkeypatch.setattr(svm_claims, "duality_gap", lambda: duality_gap(100, 100))
    monkeypatch.setattr(svm_claims, "least_eigenvalue", lambda sign: least_eigenvalue(-sign))
    monkeypatch.setattr(svm_claims, "sensitivity_gain", lambda factor: sensitivity_gain(1 / factor))
    assert verdicts() == {"svm-dual": "fails", "kernel-sign": "holds", "cost-factor": "holds"}
