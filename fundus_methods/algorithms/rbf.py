"""Sums of the Gaussian kernel over many rows, in blocks that fit the processor's cache."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from fundus_methods.arrays import FloatArray

SIDE = 512  # the most rows, and the most centres, in a block


def log_kernel_blocks(
    X: FloatArray, centres: FloatArray, gamma: float, dtype: type = float
) -> Iterator[tuple[slice, slice, FloatArray]]:
    """Yield -gamma ||x - c||^2 for a slice of the rows against a slice of the centres, until every pair is done.

    That is 2 gamma x.c - gamma x.x - gamma c.c: with two more columns on each side, one matrix product.
    """
    if not len(centres):
        return
    x, c = X - centres[0], centres - centres[0]  # far from the origin, the three terms would cancel badly
    left: FloatArray = np.column_stack([x, (x**2).sum(axis=1), np.ones(len(x))]).astype(dtype, copy=False)
    right: FloatArray = (gamma * np.column_stack([2 * c, -np.ones(len(c)), -(c**2).sum(axis=1)])).astype(dtype)
    for i, j in product(range(0, len(x), SIDE), range(0, len(c), SIDE)):
        rows, columns = slice(i, i + SIDE), slice(j, j + SIDE)
        yield rows, columns, left[rows] @ right[columns].T


def kernel_sums(X: FloatArray, centres: FloatArray, weights: FloatArray, gamma: float) -> FloatArray:
    """Give the sum over j of k(x, centres[j]) weights[j] for each row x. `weights` may have several columns."""
    sums = np.zeros((len(X), *weights.shape[1:]))
    for rows, columns, block in log_kernel_blocks(X, centres, gamma):
        sums[rows] += np.exp(block, out=block) @ weights[columns]
    return sums
