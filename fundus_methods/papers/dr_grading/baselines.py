"""The rivals of the paper's table 4. Each is our own version of the kind of method that it names."""

from dataclasses import replace
from typing import Any

import cv2
import numpy as np
from scipy.ndimage import center_of_mass
from sklearn.metrics import precision_recall_curve

from fundus_methods.algorithms.self_training import CoTrainingSVC, SelfTrainingSVC
from fundus_methods.arrays import ByteArray, FloatArray, IntArray, Mask
from fundus_methods.papers.dr_grading.labels import Kind
from fundus_methods.papers.dr_grading.settings import Settings

VIEWS = (slice(0, None, 2), slice(1, None, 2))  # alternate features: colour alone was too weak to teach the rest
LARGEST_DOT = 0.009  # the paper's 125 micrometres, as a share of a field about 14 mm wide
ANGLES, STEPS = np.exp(1j * np.pi * np.arange(12) / 12), np.linspace(-1, 1, 15)


def rival(method: str, settings: Settings) -> Any:
    """Make `svm`, `self-training` or `co-training`. Before its first round, self-training is the CS-SVM."""
    if method == "svm":
        return replace(settings, max_share=0).applied_to(SelfTrainingSVC(cost_factor=1))
    return settings.applied_to(SelfTrainingSVC() if method == "self-training" else CoTrainingSVC(VIEWS))


def radon_scores(regions: IntArray, green: FloatArray | ByteArray, lengths: FloatArray) -> FloatArray:
    """Score each candidate by the Radon transform of a window twice its length.

    At each angle, the projection through its centre is set against the two at its sides. A blob is darker than its
    sides at every angle, but a vessel only at one. So we take the mean over the angles, less the standard deviation.
    """
    if not len(lengths):
        return np.zeros(0)
    centres = np.array(center_of_mass(regions > 0, regions, range(1, len(lengths) + 1))) @ [1j, 1]
    rays = ANGLES[:, None, None] * (STEPS + 1j * np.array([[-0.75], [0], [0.75]]))
    points = (centres[:, None] + lengths[:, None] * rays.ravel()).astype(np.complex64)
    samples = cv2.remap(
        green.astype(np.float32), points.real, points.imag, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE
    )
    depths = np.reshape(samples, (-1, *rays.shape)).mean(axis=3) @ [0.5, -1, 0.5]
    return depths.mean(axis=1) - depths.std(axis=1)


def radon_threshold(scores: FloatArray, kinds: IntArray) -> float:
    """Choose the threshold with the best F1 on the labelled candidates."""
    sure = kinds != Kind.DOUBTFUL
    ppv, se, levels = precision_recall_curve(kinds[sure] > Kind.NOTHING, scores[sure])
    return float(levels[np.argmax((ppv * se / np.maximum(ppv + se, 1e-12))[:-1])])


def by_size(accepted: Mask, areas: FloatArray, width: int) -> IntArray:
    """Call an accepted candidate a haemorrhage if it is wider than a microaneurysm can be."""
    large = areas > np.pi / 4 * (LARGEST_DOT * width) ** 2
    return np.select([~accepted, large], [Kind.NOTHING, Kind.HAEMORRHAGE], Kind.MICROANEURYSM)
