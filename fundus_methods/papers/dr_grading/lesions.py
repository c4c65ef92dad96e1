"""The experiments on outlined lesions: what the candidates catch, and whether the pseudo-labels were right."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from fundus_methods.arrays import IntArray, Mask
from fundus_methods.datasets.photographs import Photograph
from fundus_methods.datasets.sides import one_side
from fundus_methods.evaluation.experiment import Outcome
from fundus_methods.evaluation.intervals import Estimate
from fundus_methods.evaluation.lesions import lesion_scores
from fundus_methods.evaluation.scorecard import Card, Scores
from fundus_methods.papers.dr_grading.grades import grade_from_counts
from fundus_methods.papers.dr_grading.labels import RED, Kind
from fundus_methods.papers.dr_grading.protocol import (
    Design,
    Photographs,
    Sets,
    answers,
    by_photograph,
    source_and_target,
    surveys,
    trained,
)
from fundus_methods.papers.dr_grading.settings import Settings

SHARE = Settings().max_share
READINGS = tuple(product(("vote", "boost"), ("per-class", "overall")))


def _card(photographs: Photographs, about: str = "") -> Card:
    return Card([photograph.patient or photograph.name for photograph in photographs], about)


def candidates(photographs: Sequence[Photograph], design: Design) -> Outcome:
    """Measure the share of the outlines that the candidates catch, and grade the outlines themselves."""
    sides = {
        f"{split} side": one_side(photographs, split, design.most and design.most // 2) for split in ("train", "test")
    }
    everyone = sum(sides.values(), ())
    outcome = Outcome(f"{len(everyone)} photographs with outlines; nothing is trained")
    for name, side in sides.items():
        card, found = _card(side), surveys(side, design)
        caught = {kind: lesion_scores(card.mean([one.matches[kind].counts() for one in found])) for kind in RED}
        card.note("candidates", {(f"{kind}_se", name): scores["se", ""] for kind, scores in caught.items()})
        card.note("candidates", {("per_photograph", name): card.mean([len(one.X) for one in found])})
        outcome.rows += card.outcome.rows
    grades = grade_from_counts(*([len(one.matches[kind].area) for one in surveys(everyone, design)] for kind in RED))
    for grade, count in enumerate(np.bincount(grades, minlength=4).tolist()):
        outcome.add("perfect detector", "", f"grade_{grade}", Estimate(float(count)), len(everyone))
    return outcome


class Judge:
    """Scores answers about the candidates of some outlined photographs, of which `rows` count."""

    def __init__(self, photographs: Photographs, rows: Sequence[int], design: Design) -> None:
        self.photographs, self.rows, self.design = photographs, rows, design
        self.card = _card(tuple(photographs[k] for k in rows))
        self.found = surveys(tuple(photographs[k] for k in rows), design)
        self.truth: list[Mask] = [one.matches[RED[0]].true | one.matches[RED[1]].true for one in self.found]

    def _cut(self, values: np.ndarray) -> list[np.ndarray]:
        pieces = by_photograph(values, self.photographs, self.design)
        return [pieces[k] for k in self.rows]

    def detections(self, kinds: IntArray, setting: str) -> Scores:
        """Score the first stage, which may find a lesion under either name, and then the second on what it found."""
        given, counts, named = self._cut(kinds), [], []
        for one, true, own in zip(self.found, self.truth, given, strict=True):
            called, (dots, blots) = own > Kind.NOTHING, (one.matches[kind] for kind in RED)
            both = dots.counts(called) + blots.counts(called)
            both[1:3] = (np.sum(called & true), called.sum()), (np.sum(called & ~true), 1)
            counts.append(both)
            named.append(
                (np.sum(dots.true[own == Kind.MICROANEURYSM]) + np.sum(blots.true[own == Kind.HAEMORRHAGE]), both[1, 0])
            )
        scores = lesion_scores(self.card.mean(counts))
        chosen = {metric: scores[metric, ""] for metric in ("se", "ppv", "f1", "false_alarms")}
        return {(metric, setting): v for metric, v in (chosen | {"right_kind": self.card.ratio(named)}).items()}

    def guesses(self, labels: IntArray, setting: str) -> Scores:
        """Score pseudo-labels, (n_members, n_candidates), in which -1 marks a candidate that was not taken."""
        pairs = [
            [
                ((own == true).sum(), (own >= 0).sum()),
                (((own == 1) & true).sum(), (own == 1).sum()),
                ((own == 1).sum(), (own >= 0).sum()),
                (((own >= 0) & true).sum(), (own >= 0).sum()),
            ]
            for own, true in zip(self._cut(labels), self.truth, strict=True)
        ]
        names = ("labels_right", "positives_right", "called_positive", "truly_positive")
        return {(name, setting): values for name, values in zip(names, self.card.ratio(pairs).T, strict=True)}


def lesions(sets: Sets, design: Design) -> Outcome:
    """Let outlined photographs play the unlabelled ones, and then look at their outlines.

    The four readings of the method are compared on the training side, which is where we chose between them.
    """
    source, target = source_and_target(sets, design)
    stage = design.stage(SHARE)
    outcome = Outcome(f"the marks of {len(source)} photographs train, and the outlines of {len(target)} others judge")

    def pseudo_labels(method: str, settings: Settings, last: int = stage) -> IntArray:
        model = trained(source, target, method, settings, design).lesion_
        size = model.staged_scores_.shape[1]
        return np.where(model.labelled_round_ <= last, model.pseudo_labels_, -1)[:, -size:]

    judge, settings = Judge(target, range(len(target)), design), design.settings
    found = answers(source, target, design, [settings.n_neighbors])
    at_printed = {m: next(k for (_, s), k in options.items() if s in (0, SHARE)) for m, options in found.items()}
    scored = {method: judge.detections(kinds, "") for method, kinds in at_printed.items()}
    for method in ("paper", "self-training", "co-training"):
        scored[method] |= judge.guesses(pseudo_labels(method, settings), "")
    for method, scores in scored.items():
        judge.card.note(method, scores)
        for metric in ("f1", "labels_right") if method != "paper" else ():
            if (metric, "") in scores:
                gain = scored["paper"][metric, ""] - scores[metric, ""]
                judge.card.note("paper", {(f"{metric}_gain", f"over {method}"): gain})
    for share in (0, *design.shares):
        kinds = trained(source, target, "paper", settings, design).staged_kinds_[design.stage(share)]
        judge.card.note("paper", judge.detections(kinds, f"T_up = {share:.0%}"))
    outcome.rows += judge.card.outcome.rows

    judge = Judge(target, [k for k, p in enumerate(target) if p.split == "train"] or range(len(target)), design)
    for rule, selection in READINGS:
        reading = replace(settings, rule=rule, selection=selection)
        reading = reading if reading == settings else replace(reading, max_share=SHARE)
        kinds = trained(source, target, "paper", reading, design).staged_kinds_[stage]
        scores = judge.detections(kinds, "readings") | judge.guesses(pseudo_labels("paper", reading), "readings")
        judge.card.note(f"{rule}, {selection}", scores)
    outcome.rows += judge.card.outcome.rows
    return outcome
