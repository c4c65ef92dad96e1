"""Red lesions ringed on a photograph, and confusion matrices of grades."""

from collections.abc import Mapping, Sequence

import cv2
import numpy as np
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

from fundus_methods.arrays import ByteArray, Mask
from fundus_methods.plots.results import panels_for
from fundus_methods.plots.style import COLOURS


def ringed(photo: ByteArray, masks: Mapping[str, Mask], stroke: int = 2) -> ByteArray:
    """Circle each microaneurysm and box each haemorrhage, in its own colour edged with white, so that it stays seen."""
    picture = photo.copy()
    for kind, mask in masks.items():
        boxes = cv2.connectedComponentsWithStats(np.ascontiguousarray(mask).view(np.uint8))[2][1:, :4].tolist()
        for colour, thickness in (((255, 255, 255), stroke + 2), ([255 * c for c in to_rgb(COLOURS[kind])], stroke)):
            for left, top, across, down in boxes:
                gap = 2 * stroke + 2
                if kind == "haemorrhage":
                    corners = (left - gap, top - gap), (left + across + gap, top + down + gap)
                    cv2.rectangle(picture, *corners, colour, thickness)
                else:
                    centre, radius = (left + across // 2, top + down // 2), max(across, down) // 2 + gap
                    cv2.circle(picture, centre, radius, colour, thickness, cv2.LINE_AA)
    return picture


def plot_confusion(matrices: Mapping[str, Sequence[Sequence[int]]]) -> Figure:
    """Draw each matrix with its counts. A cell's shade is its share of its row, which is one true grade."""
    figure, panels = panels_for(list(matrices), 3.2)
    for axes, rows in zip(panels, matrices.values(), strict=True):
        counts = np.array(rows)
        shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
        for (row, column), count in np.ndenumerate(counts):
            colour = "white" if shares[row, column] > 0.55 else "black"
            axes.text(column, row, str(count), ha="center", va="center", color=colour)
        axes.set(xlabel="Grade given", ylabel="True grade", xticks=range(len(counts)), yticks=range(len(counts)))
        axes.grid(visible=False)
    return figure
