"""Say what each candidate is, from the experts' marks."""

from enum import IntEnum

import numpy as np
import pandas as pd

from fundus_methods.arrays import IntArray
from fundus_methods.datasets.photographs import MarkedEye
from fundus_methods.imaging.regions import number_regions, region_means

RED = ("microaneurysm", "haemorrhage")


class Kind(IntEnum):
    """What a candidate is taken for. A doubtful one is left out of training."""

    DOUBTFUL = -1
    NOTHING = 0
    MICROANEURYSM = 1
    HAEMORRHAGE = 2


def label(regions: IntArray, features: pd.DataFrame, eye: MarkedEye, loop_share: float = 0) -> IntArray:
    """Call a candidate a lesion if over half of it is marked (section 2.1), and nothing if it touches no mark.

    An expert's loose loop also encloses flecks of noise. So a candidate is doubtful unless its step in green is at
    least `loop_share` of the deepest in its loop. Exact outlines need no such rule, and take 0.
    """
    count, (dots, blots) = len(features), (eye.lesions[kind].mask for kind in RED)
    on_dots, on_blots = region_means(regions, dots, count), region_means(regions, blots, count)
    touched = region_means(regions, dots | blots | eye.doubtful[RED[0]] | eye.doubtful[RED[1]], count) > 0
    lesion = np.maximum(on_dots, on_blots) > 0.5
    if loop_share:
        loop, depth = np.zeros(count, int), -np.sinh(features["green_step"].to_numpy())
        np.maximum.at(loop, regions[regions > 0] - 1, number_regions(dots | blots)[regions > 0])
        lesion &= depth >= loop_share * pd.Series(depth).groupby(loop).transform("max").to_numpy()
    choices = [Kind.MICROANEURYSM, Kind.HAEMORRHAGE, Kind.DOUBTFUL]
    return np.select([lesion & (on_dots >= on_blots), lesion, touched], choices, Kind.NOTHING)
