"""The paper's figure 4: one classifier asks "lesion or not?", and a second "microaneurysm or haemorrhage?"."""

from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.preprocessing import MinMaxScaler

from fundus_methods.algorithms.rounds import UNLABELLED
from fundus_methods.algorithms.semi_bagging import SemiBaggingClassifier
from fundus_methods.arrays import FloatArray, IntArray
from fundus_methods.evaluation.experiment import SEED
from fundus_methods.papers.dr_grading.labels import Kind
from fundus_methods.papers.dr_grading.settings import Settings


def semi_bagging(settings: Settings) -> Any:
    """Make the paper's classifier."""
    return settings.applied_to(SemiBaggingClassifier(n_jobs=-1, random_state=SEED))


class TwoStages:
    """Two copies of a semi-supervised classifier, on features scaled by the labelled candidates' range.

    The second's unlabelled rows are those that the first accepts before its first round. They are then the same at
    every T_up, so one run gives the answer for each.

    Attributes:
        lesion_: The first stage, fitted.
        haemorrhage_: The second.
        staged_kinds_: Each unlabelled candidate's `Kind` after each round, (n_stages, n_unlabelled).
    """

    def __init__(self, classifier: Any) -> None:
        self.classifier = classifier

    def fit(self, X: FloatArray, kinds: IntArray, unlabelled: FloatArray) -> Self:
        """Learn from candidates of known `Kind`, and from others."""
        self.scaler_ = MinMaxScaler(clip=True).fit(X[kinds != Kind.DOUBTFUL])
        scaled, others = np.split(self.scaler_.transform(np.vstack([X, unlabelled])), [len(X)])

        def trained(rows: np.ndarray, positive: np.ndarray, waiting: FloatArray) -> Any:
            labels = np.append(positive[rows], np.full(len(waiting), UNLABELLED))
            return clone(self.classifier).fit(np.vstack([scaled[rows], waiting]), labels)

        self.lesion_ = trained(kinds != Kind.DOUBTFUL, kinds > Kind.NOTHING, others)
        accepted = self.lesion_.staged_scores_ > 0
        self.haemorrhage_ = trained(kinds > Kind.NOTHING, kinds == Kind.HAEMORRHAGE, others[accepted[0]])
        self.staged_kinds_ = self._sorted(others, accepted)
        return self

    def _sorted(self, scaled: FloatArray, accepted: np.ndarray) -> IntArray:
        bleeding, ever = np.zeros_like(accepted), accepted.any(axis=0)
        if ever.any():
            bleeding[:, ever] = (
                np.array([*self.haemorrhage_.staged_decision_function(scaled[ever])])[-len(accepted) :] > 0
            )
        return accepted * np.where(bleeding, Kind.HAEMORRHAGE, Kind.MICROANEURYSM).astype(np.int8)

    def predict(self, X: FloatArray) -> IntArray:
        """Give each candidate's `Kind`, after the last round."""
        if not len(X):
            return np.zeros(0, int)
        scaled = self.scaler_.transform(X)
        return self._sorted(scaled, self.lesion_.decision_function(scaled)[None] > 0)[0]
