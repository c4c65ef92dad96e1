"""The grid on which a classifier of two features is drawn."""

import numpy as np

from fundus_methods.arrays import FloatArray


def grid_around(
    points: FloatArray, margin: float | FloatArray, steps: int
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Cover (n, 2) points and a margin. Give the grid's x and y, each (steps, steps), and its nodes as rows."""
    x, y = np.meshgrid(*np.linspace(points.min(axis=0) - margin, points.max(axis=0) + margin, steps).T)
    return x, y, np.column_stack([x.ravel(), y.ravel()])
