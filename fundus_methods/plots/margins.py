"""Support vector machines on toy candidates: margins, multipliers and the reach of a kernel."""

from collections.abc import Callable, Mapping

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from fundus_methods.arrays import FloatArray, IntArray
from fundus_methods.plots.plane import grid_around
from fundus_methods.plots.results import one_legend
from fundus_methods.plots.style import BLACK, COLOURS, COLUMN_WIDTH

LESION = COLOURS["microaneurysm"]


def _scatter(axes: Axes, points: FloatArray, y: IntArray) -> None:
    axes.plot(*points[y < 0].T, "o", color="0.8", ms=4, mec="0.4", mew=0.6, label="False candidate")
    axes.plot(*points[y > 0].T, "^", color=LESION, ms=7, mec=BLACK, mew=0.8, label="Lesion")


def plot_margins(x: FloatArray, y: IntArray, scores: Mapping[str, Callable[[FloatArray], FloatArray]]) -> Figure:
    """Draw (n, 2) candidates under each named score: tinted above 0, with a solid line at 0 and dashes at ±1."""
    size = (COLUMN_WIDTH, COLUMN_WIDTH / len(scores) + 0.6)
    figure, panels = plt.subplots(1, len(scores), figsize=size, sharey=True, squeeze=False)
    across, up, nodes = grid_around(x, 0.6, 120)
    for axes, (title, score) in zip(panels.flat, scores.items(), strict=True):
        heights = score(nodes).reshape(across.shape)
        axes.contourf(across, up, heights, [0, np.inf], colors=[LESION], alpha=0.2)
        axes.contour(across, up, heights, [-1, 0, 1], colors=BLACK, linestyles=["--", "-", "--"], linewidths=[0.7, 1.5])
        _scatter(axes, x, y)
        axes.set(title=title, xlabel="Roundness", ylabel="Contrast", aspect="equal")
        axes.label_outer()
    one_legend(figure)
    return figure


def plot_multipliers(margins: FloatArray, alpha: FloatArray, y: IntArray, limits: FloatArray) -> Figure:
    """Draw each point's multiplier against its y f(x), over the step that the KKT conditions allow its class."""
    figure, axes = plt.subplots()
    left, right = margins.min() - 0.3, margins.max() + 0.3
    for label, name in ((1, "$C_+$"), (-1, "$C_-$")):
        limit = limits[y == label][0]
        axes.plot([left, 1, 1, right], [limit, limit, 0, 0], color="0.5", linewidth=0.8, zorder=0)
        axes.annotate(f"{name} = {limit:g}", (1, limit), xytext=(8, 3), textcoords="offset points", va="center")
    _scatter(axes, np.c_[margins, alpha], y)
    axes.set(xlabel="Signed score, $y_i f(x_i)$", ylabel=r"Multiplier, $\alpha_i$")
    one_legend(figure)
    return figure


def plot_reach(squared_distances: Mapping[str, FloatArray], gamma: float) -> Figure:
    """Draw the Gaussian kernel over a histogram of each named set of squared distances, scaled to a peak of one."""
    figure, axes = plt.subplots(figsize=(COLUMN_WIDTH, 3.2))
    edges = np.geomspace(0.01, 200, 120)
    for place, (name, distances) in enumerate(squared_distances.items()):
        counts = np.histogram(distances, edges)[0]
        axes.stairs(counts / counts.max(), edges, fill=True, color=f"C{place}", alpha=0.7)
        axes.text(float(np.median(distances)), 1.03, name, ha="center")
    axes.plot(edges, np.exp(-gamma * edges), color=BLACK)
    axes.text(edges[0] * 1.2, 1.03, f"Kernel, γ = {gamma:g}")
    axes.set(xscale="log", xlim=edges[[0, -1]], ylim=(0, 1.12))
    axes.set(xlabel="Squared distance between two candidates", ylabel="Kernel value; pairs (peak = 1)")
    return figure
