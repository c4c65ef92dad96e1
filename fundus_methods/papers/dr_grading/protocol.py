"""What the experiments share: their sizes, and the work on each photograph and each method, done once in a process."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from fundus_methods.arrays import FloatArray, IntArray, Mask
from fundus_methods.datasets.photographs import Photograph
from fundus_methods.datasets.sides import one_side
from fundus_methods.evaluation.experiment import Scale
from fundus_methods.evaluation.fan_out import each
from fundus_methods.evaluation.lesions import Match, match
from fundus_methods.papers.dr_grading.baselines import by_size, radon_scores, radon_threshold, rival
from fundus_methods.papers.dr_grading.features import FEATURES
from fundus_methods.papers.dr_grading.labels import RED, label
from fundus_methods.papers.dr_grading.pipeline import find_candidates, loop_share
from fundus_methods.papers.dr_grading.settings import Settings
from fundus_methods.papers.dr_grading.stages import TwoStages, semi_bagging

Photographs = tuple[Photograph, ...]
Sets = Sequence[Sequence[Photograph]]


@dataclass(frozen=True)
class Design:
    """How large the experiments are.

    Attributes:
        settings: The method, run as far as the largest T_up.
        agreement: The level from which DIARETDB1's marks count: a half, fixed before anything was scored.
        neighbours: The values of K in figure 5.
        shares: The values of T_up in figure 6.
        most: The most photographs that are taken from a set.
        n_outer: Folds over the photographs to be graded.
    """

    settings: Settings
    agreement: int = 126
    neighbours: tuple[int, ...] = (5, 10, 15, 20, 25)
    shares: tuple[float, ...] = (0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
    most: int | None = None
    n_outer: int = 10

    def stage(self, share: float) -> int:
        """Give the round at which T_up reaches a share."""
        return round(share / self.settings.step)


SCALES: dict[Scale, Design] = {
    "full": Design(Settings(max_share=0.9)),
    "reduced": Design(
        Settings(width=640, least_area=2, rates=(0.3, 0.6, 1.0), max_share=0.9), neighbours=(5, 10), most=16, n_outer=2
    ),
}


def source_and_target(sets: Sets, design: Design) -> tuple[Photographs, Photographs]:
    """Give the photographs whose marks train, and those to be judged. Simulated eyes are one set, cut in two."""
    marked, unseen = sets
    splits = ("train", "test") if marked is unseen else (None, None)
    source, target = (one_side(data, split, design.most) for data, split in zip(sets, splits, strict=True))
    return tuple(_at_level(photograph, design.agreement) for photograph in source), target


@cache
def _at_level(photograph: Photograph, agreement: int) -> Photograph:
    return photograph if photograph.agreement is None else replace(photograph, agreement=agreement)


class Survey(NamedTuple):
    """One photograph's candidates: features, Radon scores and, if it has marks, their kinds and their matches."""

    X: FloatArray
    radon: FloatArray
    kinds: IntArray
    matches: dict[str, Match]


@cache
def survey(photograph: Photograph, settings: Settings) -> Survey:
    """Find, describe and label a photograph's candidates."""
    eye = photograph.at_scale(settings.width, RED if photograph.marks is not None else ())
    regions, features, scene = find_candidates(eye, settings)
    radon = radon_scores(regions, scene.even[..., 1], np.sinh(features["length"].to_numpy()))
    kinds = label(regions, features, eye, loop_share(photograph, settings)) if eye.lesions else np.zeros(0, int)
    return Survey(features.to_numpy(), radon, kinds, {kind: match(regions, eye.lesions[kind]) for kind in eye.lesions})


def outline_counts(photograph: Photograph, settings: Settings) -> list[int]:
    """Count a photograph's outlined microaneurysms and haemorrhages."""
    return [len(survey(photograph, settings).matches[kind].area) for kind in RED]


@cache
def pooled(photographs: Photographs, settings: Settings) -> tuple[FloatArray, FloatArray, IntArray]:
    """Gather the features, Radon scores and kinds of every candidate."""
    X, radon, kinds = map(np.concatenate, zip(*(one[:3] for one in each(survey, photographs, settings)), strict=True))
    return X, radon, kinds


@cache
def trained(source: Photographs, target: Photographs, method: str, settings: Settings, base: Settings) -> TwoStages:
    """Train `paper` or a `rival` on the candidates that `base` finds. It sees no mark or grade of the target's."""
    X, _, kinds = pooled(source, base)
    classifier = semi_bagging(settings) if method == "paper" else rival(method, settings)
    return TwoStages(classifier).fit(X, kinds, pooled(target, base)[0])


def named_by_size(accepted: Mask, target: Photographs, design: Design) -> IntArray:
    """Give the target's accepted candidates their kinds by size alone, as the Radon method does."""
    areas = np.sinh(pooled(target, design.settings)[0][:, list(FEATURES).index("area")])
    return by_size(accepted, areas, design.settings.width)


def answers(source: Photographs, target: Photographs, design: Design) -> dict[str, dict[tuple[int, float], IntArray]]:
    """Give the kinds that each method finds, at each (K, T_up) that it may choose. 0 stands for one that it lacks."""

    def staged(method: str, **changes: Any) -> IntArray:
        return trained(source, target, method, replace(design.settings, **changes), design.settings).staged_kinds_

    def along(kinds: IntArray, K: int = 0) -> dict[tuple[int, float], IntArray]:
        return {(K, share): kinds[design.stage(share)] for share in design.shares}

    each(survey, source + target, design.settings)  # first, or each rival's thread would do it again
    joint, own, svm = each(staged, ("co-training", "self-training", "svm"))
    bagged = trained(source, target, "paper", design.settings, design.settings)
    blobs = pooled(target, design.settings)[1] >= radon_threshold(*pooled(source, design.settings)[1:])
    return {
        "paper": {key: v for K in design.neighbours for key, v in along(staged("paper", n_neighbors=K), K).items()},
        "per-class": along(staged("paper", selection="per-class"), design.settings.n_neighbors),
        "bagging": {(0, 0): bagged.staged_kinds_[0]},
        "wary-bagging": {(0, 0): bagged.staged_kinds_[0] * (bagged.lesion_.staged_scores_[0] > 1)},  # past the margin
        "co-training": along(joint),
        "self-training": along(own),
        "cs-svm": {(0, 0): own[0]},
        "svm": {(0, 0): svm[0]},
        "radon": {(0, 0): named_by_size(blobs, target, design)},
    }


def by_photograph(values: np.ndarray, photographs: Photographs, design: Design) -> list[np.ndarray]:
    """Cut the last axis of an array, which has a place for every candidate, into one piece for each photograph."""
    return np.split(values, np.cumsum([len(survey(p, design.settings).X) for p in photographs[:-1]]), axis=-1)
