from dataclasses import replace
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from pymoo.problems import get_problem
from scipy.optimize import minimize

from fundus_methods.algorithms.bees import honey_bee_search
from fundus_methods.evaluation.claims import judge
from fundus_methods.evaluation.experiment import Result
from fundus_methods.papers.hard_exudates.bee_claims import BEE_CLAIMS
from fundus_methods.papers.hard_exudates.landscapes import LANDSCAPES, REACHED, SCALES, landscapes, summarise
from fundus_methods.plots.bees import animate_colony


@pytest.fixture(scope="module")
def outcome():
    return landscapes(None, SCALES["reduced"])


def test_two_processes_give_the_same_numbers(outcome):
    shared = landscapes(None, replace(SCALES["reduced"], n_jobs=2))
    pd.testing.assert_frame_equal(pd.DataFrame(shared.rows), pd.DataFrame(outcome.rows), check_exact=True)
    assert shared.curves == outcome.curves


@pytest.mark.parametrize("name", LANDSCAPES)
def test_the_functions_are_pymoos(name):
    offset = {"sphere": 0.5, "Rosenbrock": 1}.get(name, 0)  # where pymoo keeps the minimum
    points = np.random.default_rng(0).uniform(-2, 2, (20, 5))
    theirs = get_problem(name.lower(), n_var=5).evaluate(points + offset).ravel()
    assert [LANDSCAPES[name].height(point) for point in points] == pytest.approx(theirs)


def test_every_function_and_seed_has_its_own_minimum_inside_the_box():
    problems = [landscape.shifted(3, seed) for landscape in LANDSCAPES.values() for seed in range(3)]
    assert len({round(place[0] / bounds[0, 1], 9) for _, bounds, place in problems}) == len(problems)
    for cost, bounds, place in problems:
        assert np.all(abs(place) < bounds[:, 1])
        assert cost(place) == pytest.approx(0, abs=1e-12)
        assert cost(np.zeros(3)) > REACHED


def test_griewanks_best_false_minimum_does_not_count_as_reached():
    assert REACHED < minimize(LANDSCAPES["Griewank"].height, [np.pi, np.pi * 2**0.5]).fun < 0.01


def test_scores_worked_by_hand():
    curves = [np.array([[0.0, -4], [2, 0]]), np.array([[1.0, 1], [1, 1]])]
    scores = summarise(curves, np.array([[1.0, 1], [2, 0]]))  # both seeds, then the first one twice
    assert {name: values.tolist() for name, values in scores.items()} == {
        "log_error": [-0.5, -1.5],
        "mean_log_error": [0.25, -0.5],
        "spread": [1, 0],
        "reached": [0.25, 0.5],
    }


def test_a_positive_gain_means_less_error_or_more_runs_that_arrive(outcome):
    values = pd.DataFrame(outcome.rows).set_index(["method", "setting", "metric"]).value
    for metric, sign in {"log_error": -1, "mean_log_error": -1, "spread": -1, "reached": 1}.items():
        lead = values["ihbmo", "many valleys", metric] - values["random", "many valleys", metric]
        assert values["ihbmo", "many valleys, over random", f"{metric}_gain"] == pytest.approx(sign * lead)


def test_curves_never_rise_and_end_at_the_budget(outcome):
    for dim, budget in SCALES["reduced"].budgets:
        curves = outcome.curves[f"Ackley {dim}-D"]
        assert curves["evaluations"][-1] == budget
        assert np.all(np.diff(list(curves["medians"].values())) <= 0)


def test_the_experiment_measures_what_every_claim_needs(outcome):
    result = Result("hard-exudates", "test-functions", "test-functions", "full", outcome, {})
    assert "untested" not in set(judge("hard-exudates", BEE_CLAIMS, [result], ()).verdict)


def test_the_film_has_a_frame_for_each_flight():
    cost, bounds, place = LANDSCAPES["sphere"].shifted(2, 0)
    hives = []
    honey_bee_search(cost, bounds, budget=100, rng=0, callback=hives.append)
    assert Image.open(BytesIO(animate_colony(cost, bounds, place, hives))).n_frames == len(hives) > 1
