from fractions import Fraction
from itertools import product
from math import floor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fundus_methods.evaluation.claims import Check, Claim, Gain, Measure, Score, Untestable, judge
from fundus_methods.evaluation.consistency import fit_one_matrix, prevalences_from_accuracy, prevalences_from_ppv
from fundus_methods.evaluation.experiment import Outcome, Result
from fundus_methods.evaluation.intervals import Estimate

MEASURE = Measure("headline", ("drive", "chase", "simulated"), "paper", "auc")


def judged(rule, low=0.0, high=0.0, dataset="drive", scale="full", departure=""):
    outcome = Outcome("", departure)
    outcome.add("paper", "", "auc", Estimate((low + high) / 2, low, high), 20)
    result = Result("p", "headline", dataset, scale, outcome, {})
    return judge("p", [Claim("c", "It works", "table 1", rule, "anchor", 0.9)], [result], ["drive"]).iloc[0]


@pytest.mark.parametrize(
    ("rule", "low", "high", "verdict"),
    [
        (Score(MEASURE), 0.95, 0.99, "holds"),
        (Score(MEASURE), 0.80, 0.90, "holds"),
        (Score(MEASURE), 0.80, 0.899, "inconclusive"),
        (Score(MEASURE), 0.80, 0.891, "inconclusive"),
        (Score(MEASURE), 0.80, 0.889, "fails"),
        (Gain(MEASURE), 0.001, 0.1, "holds"),
        (Gain(MEASURE), 0.0, 0.0, "inconclusive"),
        (Gain(MEASURE), -0.1, 0.1, "inconclusive"),
        (Gain(MEASURE), -0.1, -0.001, "fails"),
        (Gain(MEASURE, margin=-0.01), -0.009, -0.001, "holds"),
        (Gain(MEASURE, margin=-0.01), -0.1, -0.011, "fails"),
        (Check("mathematics", lambda: False, ""), 0, 0, "fails"),
        (Untestable("private data", MEASURE), 0.95, 0.99, "untested"),
    ],
)
def test_rules_of_evidence(rule, low, high, verdict):
    assert judged(rule, low, high).verdict == verdict


@pytest.mark.parametrize("weak", [{"scale": "reduced"}, {"dataset": "simulated"}, {"departure": "no test labels"}])
def test_reduced_simulated_or_improvised_runs_decide_nothing(weak):
    row = judged(Score(MEASURE), 0.95, 0.99, **weak)
    assert (row.verdict, row.evidence) == ("untested", "none")


def test_a_score_from_other_data_stands_beside_the_claim_and_decides_nothing():
    row = judged(Score(MEASURE), 0.2, 0.4, dataset="chase")
    assert (row.verdict, row.evidence, row.measured) == ("untested", "none", pytest.approx(0.3))
    assert judged(Score(MEASURE, any_data=True), 0.2, 0.4, dataset="chase").verdict == "fails"


def test_a_failure_on_other_data_did_not_carry_over():
    row = judged(Gain(MEASURE), -0.2, -0.1, dataset="chase")
    assert (row.verdict, row.evidence) == ("fails", "substitute-data")
    assert row.reason.startswith("did not carry over to chase")


@given(st.integers(1, 12), st.integers(1, 12), st.data())
def test_consistency_agrees_with_trying_every_matrix(positives, negatives, data):
    matrices = [
        (tp / positives, tn / negatives, (tp + tn) / (positives + negatives))
        for tp, tn in product(range(positives + 1), range(negatives + 1))
    ]
    se, sp, _ = data.draw(st.sampled_from(matrices))
    for acc in range(11):
        printed = [f"{se:.1f}", f"{sp:.1f}", f"{acc / 10:.1f}"]
        fits = any(all(abs(a - float(b)) <= 0.05 + 1e-9 for a, b in zip(m, printed, strict=True)) for m in matrices)
        assert fit_one_matrix(*printed, (positives, negatives)) == fits
        assert fit_one_matrix(*printed) or not fits


def test_accuracy_beyond_both_se_and_sp_is_impossible_at_any_prevalence():
    assert not fit_one_matrix("0.70", "0.90", "0.95")


@given(st.lists(st.integers(1, 500), min_size=4, max_size=4), st.sampled_from([round, floor]), st.integers(2, 4))
def test_a_real_matrix_has_a_prevalence_that_both_bounds_allow(counts, cut, digits):
    tp, fn, tn, fp = counts
    exact = Fraction(tp, tp + fn), Fraction(tn, tn + fp), Fraction(tp, tp + fp), Fraction(tp + tn, sum(counts))
    se, sp, ppv, acc = (f"{cut(score * 10**digits) / 10**digits:.{digits}f}" for score in exact)
    for low, high in (prevalences_from_accuracy(se, sp, acc), prevalences_from_ppv(se, sp, ppv)):
        assert low <= (tp + fn) / sum(counts) <= high


def test_the_bounds_on_prevalence_are_tight():
    assert prevalences_from_accuracy("0.90000", "0.50000", "0.80000") == pytest.approx((0.75, 0.75), abs=1e-4)
    assert prevalences_from_ppv("0.80000", "0.60000", "0.50000") == pytest.approx((1 / 3, 1 / 3), abs=1e-4)
