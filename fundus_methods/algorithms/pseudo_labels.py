"""Guess the classes of unlabelled rows from their neighbours, and pick the surest guesses.

Eqs 6 and 7 of Ren et al. are lost from our copy. `vote` and `boost` are our two reconstructions of them. Each gives
a row's evidence, whose sign is its pseudo-label and whose size is its confidence. A similarity is a Gaussian in the
space where the neighbour was found: the SVM's own kernel among features, and one margin wide among scores.
"""

from typing import Any

import numpy as np
from numba import njit

from fundus_methods.algorithms.rbf import log_kernel_blocks
from fundus_methods.arrays import FloatArray, IntArray

LARGEST_SCORE = 100  # so that its exponential cannot overflow


@njit(nogil=True, cache=True)
def _keep_nearest(block: Any, block_signs: Any, nearness: Any, signs: Any) -> None:
    """Insert each row's newcomers into its sorted list of neighbours. In a tie, the earlier neighbour stays."""
    last = nearness.shape[1] - 1
    for i in range(len(block)):
        farthest, any_nearer = nearness[i, last], False
        for j in range(block.shape[1]):  # this loop becomes vector instructions, and mostly spares us the next
            any_nearer |= block[i, j] > farthest
        for j in range(block.shape[1] if any_nearer else 0):
            if block[i, j] > farthest:
                k = last
                while k > 0 and nearness[i, k - 1] < block[i, j]:
                    nearness[i, k], signs[i, k] = nearness[i, k - 1], signs[i, k - 1]
                    k -= 1
                nearness[i, k], signs[i, k] = block[i, j], block_signs[j]
                farthest = nearness[i, last]


class LabelledNeighbours:
    """Each row's K nearest labelled rows in feature space. Only new labels are searched, in single precision."""

    def __init__(self, table: FloatArray, n_neighbors: int, gamma: float) -> None:
        self._table, self._gamma = table, gamma
        self._nearness = np.full((len(table), n_neighbors), -np.inf, np.float32)  # the logarithm of the similarity
        self._signs = np.zeros((len(table), n_neighbors))
        self._searched = np.zeros(len(table), bool)

    def votes(self, waiting: IntArray, signs: FloatArray) -> FloatArray:
        """Give the similarity times the sign of each neighbour, (n_waiting, K). `signs` is 0 where unlabelled."""
        new = np.flatnonzero((signs != 0) & ~self._searched)
        nearness, theirs, new_signs = self._nearness[waiting], self._signs[waiting], signs[new]
        for rows, columns, block in log_kernel_blocks(self._table[waiting], self._table[new], self._gamma, np.float32):
            _keep_nearest(block, new_signs[columns], nearness[rows], theirs[rows])
        self._nearness[waiting], self._signs[waiting], self._searched[new] = nearness, theirs, True
        return np.exp(nearness.clip(max=0), dtype=float) * theirs


def decision_neighbours(scores: FloatArray, n_neighbors: int) -> FloatArray:
    """Give the K other scores nearest to each score, (n, K), or all the others if they are fewer.

    In sorted order, a score and its neighbours fill a window of K + 1 places. The window moves up one place for as
    long as the score that it would gain is nearer than the one that it would lose.
    """
    k, order = min(n_neighbors, len(scores) - 1), np.argsort(scores, kind="stable")
    line, place = scores[order], np.argsort(order)
    first = np.searchsorted((line[: -k - 1] + line[k + 1 :]) / 2, scores).clip(place - k, place)
    window = first[:, None] + np.arange(k)
    return line[window + (window >= place[:, None])]  # step over the score itself


def vote(votes: FloatArray, scores: FloatArray, peers: FloatArray) -> FloatArray:
    """Let the labelled neighbours vote with their labels, and the unlabelled ones with their predicted classes.

    `votes` comes from `LabelledNeighbours`, and `peers` from `decision_neighbours` of the rows' `scores`.
    """
    similarity = np.exp(-((peers - scores[:, None]) ** 2))
    return votes.sum(axis=1) + (similarity * np.sign(peers)).sum(axis=1)


def boost(votes: FloatArray, scores: FloatArray, peers: FloatArray) -> FloatArray:
    """Give SemiBoost's p - q (Mallapragada et al.), with lambda = 1 and its sums cut down to the neighbours.

    It is largest where a labelled neighbour contradicts a sure SVM, and it sides with that neighbour. Such rows
    become support vectors, so on noisy classes this rule is several times slower to fit.
    """
    own, gaps = scores.clip(-LARGEST_SCORE, LARGEST_SCORE), peers - scores[:, None]
    p = np.exp(-2 * own) * votes.clip(min=0).sum(axis=1) + np.exp(gaps - gaps**2).sum(axis=1) / 2
    q = np.exp(2 * own) * (-votes).clip(min=0).sum(axis=1) + np.exp(-gaps - gaps**2).sum(axis=1) / 2
    return p - q


RULES = {"vote": vote, "boost": boost}


def most_confident(evidence: FloatArray, n: int, per_class: bool) -> IntArray:
    """Pick `n` rows: the surest of all, or the same share of each pseudo-class. In a tie, the earlier row goes first.

    >>> evidence = np.array([-9, -8, -7, -6, 2, 1])
    >>> most_confident(evidence, 3, per_class=False), most_confident(evidence, 3, per_class=True)
    (array([0, 1, 2]), array([4, 0, 1]))
    """
    order = np.argsort(-abs(evidence), kind="stable")
    if not per_class:
        return order[:n]
    positive = evidence[order] > 0
    n_positive = round(n * positive.sum() / max(1, len(order)))
    return np.concatenate([order[positive][:n_positive], order[~positive][: n - n_positive]])
