"""The optimisers on standard test functions, where the right answer is known."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise, product
from math import cos, e, exp, hypot, prod, sqrt, tau
from typing import Any, NamedTuple

import numpy as np

from fundus_methods.algorithms.bees import honey_bee_search
from fundus_methods.arrays import FloatArray
from fundus_methods.evaluation.experiment import SEED, Outcome, Scale
from fundus_methods.evaluation.fan_out import in_processes
from fundus_methods.evaluation.scorecard import Card
from fundus_methods.papers.hard_exudates.searches import OPTIMISERS, best_so_far, comparisons, search, spread

FLOOR = 1e-8  # smaller errors count as this one
REACHED = 1e-3  # lower than any of these functions' other minima


def sphere(z: Sequence[float]) -> float:
    return hypot(*z) ** 2


def rosenbrock(z: Sequence[float]) -> float:
    return sum(100 * (b + 1 - (a + 1) ** 2) ** 2 + a * a for a, b in pairwise(z))


def rastrigin(z: Sequence[float]) -> float:
    return sum(a * a + 10 - 10 * cos(tau * a) for a in z)


def ackley(z: Sequence[float]) -> float:
    return 20 + e - 20 * exp(-0.2 * hypot(*z) / sqrt(len(z))) - exp(sum(cos(tau * a) for a in z) / len(z))


def griewank(z: Sequence[float]) -> float:
    return 1 + sphere(z) / 4000 - prod(cos(a / sqrt(i)) for i, a in enumerate(z, start=1))


class Landscape(NamedTuple):
    """A function whose least value is 0, at the origin, and the half-width of its customary box."""

    height: Callable[[Sequence[float]], float]
    reach: float
    many_valleys: bool

    def shifted(self, dim: int, seed: int) -> tuple[Callable[[Any], float], FloatArray, FloatArray]:
        """Move the minimum to a random place in the middle 80% of each range. Give the cost, bounds and place."""
        place = self.reach * np.random.default_rng([seed, dim, *self.height.__name__.encode()]).uniform(-0.8, 0.8, dim)
        return lambda x: self.height((x - place).tolist()), np.tile([-self.reach, self.reach], (dim, 1)), place


LANDSCAPES = {
    "sphere": Landscape(sphere, 5.12, False),
    "Rosenbrock": Landscape(rosenbrock, 2.048, False),
    "Rastrigin": Landscape(rastrigin, 5.12, True),
    "Ackley": Landscape(ackley, 32.768, True),
    "Griewank": Landscape(griewank, 600, True),
}


@dataclass(frozen=True)
class Design:
    """The number of seeds, the budget of evaluations in each dimension, and the processes that share the runs."""

    n_seeds: int = 30
    budgets: tuple[tuple[int, int], ...] = ((2, 1000), (10, 3000))
    n_jobs: int = -1


SCALES: dict[Scale, Design] = {"full": Design(), "reduced": Design(3, ((2, 100), (10, 150)), n_jobs=1)}


def _log_errors(optimiser: str, name: str, dim: int, budget: int, seed: int) -> FloatArray:
    cost, bounds, _ = LANDSCAPES[name].shifted(dim, seed)
    tried = search(optimiser, lambda key: cost(np.frombuffer(key)), bounds, budget, seed, decode=np.ndarray.tobytes)
    return np.log10(np.maximum(best_so_far(tried, budget), FLOOR))


def summarise(curves: Sequence[FloatArray], weights: FloatArray) -> dict[str, FloatArray]:
    """Average four scores over problems, for each row of `weights`. A problem's log errors are (seeds, budget)."""
    shares = weights / weights.sum(axis=1, keepdims=True)
    final = np.transpose([curve[:, -1] for curve in curves])
    return {
        "log_error": shares @ final.mean(axis=1),
        "mean_log_error": shares @ np.mean([curve.mean(axis=1) for curve in curves], axis=0),
        "spread": spread(final, weights).mean(axis=1),
        "reached": shares @ (final < np.log10(REACHED)).mean(axis=1),
    }


def _count_flights(card: Card, dim: int, budget: int, seeds: range) -> None:
    for (method, scaled), name in product({"ihbmo": True, "unscaled speed": False}.items(), LANDSCAPES):
        runs = [
            honey_bee_search(*LANDSCAPES[name].shifted(dim, seed)[:2], budget=budget, rng=seed, scale_speed=scaled)
            for seed in seeds
        ]
        rejected = card.ratio([(run.rejections, run.rejections + run.matings) for run in runs])
        replaced = card.mean([run.replacements for run in runs])
        card.note(method, {"rejected": rejected, "replaced": replaced}, f"{name} {dim}-D")


def landscapes(_data: Any, design: Design) -> Outcome:
    """Run every optimiser on every shifted function, at equal budgets, and compare them seed by seed.

    Each run then goes on as long again, for the settings named `doubled`, which decide no claim.
    """
    budgets = " and ".join(f"{budget:,} evaluations in {dim} dimensions" for dim, budget in design.budgets)
    seeds = range(SEED, SEED + design.n_seeds)
    card = Card(seeds, f"{len(LANDSCAPES)} shifted functions, {len(seeds)} seeds each, with {budgets}")
    groups: dict[str, list[dict[str, FloatArray]]] = {}
    for (dim, budget), (name, landscape) in product(design.budgets, LANDSCAPES.items()):
        jobs = [(method, name, dim, 2 * budget, seed) for method in OPTIMISERS for seed in seeds]
        errors = np.array(in_processes(_log_errors, jobs, design.n_jobs, f"{name} {dim}-D"))
        longer = dict(zip(OPTIMISERS, np.split(errors, len(OPTIMISERS)), strict=True))
        runs = {method: curves[:, :budget] for method, curves in longer.items()}
        for group in ("", f"{name} {dim}-D", *["many valleys"] * landscape.many_valleys):
            groups.setdefault(group, []).append(runs)
        for group in ("doubled", *["doubled, many valleys"] * landscape.many_valleys):
            groups.setdefault(group, []).append(longer)
        marks = np.linspace(1, budget, 41).astype(int)
        medians = {method: np.median(run[:, marks - 1], axis=0).round(2).tolist() for method, run in runs.items()}
        card.outcome.curves[f"{name} {dim}-D"] = {"evaluations": marks.tolist(), "medians": medians}
    for group, problems in groups.items():
        scores = {method: summarise([runs[method] for runs in problems], card.weights) for method in OPTIMISERS}
        for method, scored in scores.items():
            card.note(method, scored, group)
        for (method, rival), metric in product(comparisons(), scores["ihbmo"]):
            gain = (scores[method][metric] - scores[rival][metric]) * (1 if metric == "reached" else -1)
            card.note(method, {f"{metric}_gain": gain}, group, f"over {rival}")
    _count_flights(card, *design.budgets[0], seeds)
    return card.outcome
