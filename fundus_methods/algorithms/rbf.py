"""Sums of the Gaussian kernel over many rows, in blocks that fit the processor's cache."""

from collections.abc import Iterator

import numpy as np

from fundus_methods.arrays import FloatArray

BLOCK = 2**17  # pairs worked together


def log_kernel_blocks(X: FloatArray, centres: FloatArray, gamma: float) -> Iterator[tuple[slice, FloatArray]]:
    """Yield -gamma ||x - c||^2 for a slice of the rows against every centre.

    That is 2 gamma x.c - gamma x.x - gamma c.c: with two more columns on each side, one matrix product.
    """
    if not len(centres):
        return
    x, c = X - centres[0], centres - centres[0]  # far from the origin, the three terms would cancel badly
    left = np.column_stack([x, np.einsum("ij,ij->i", x, x), np.ones(len(x))])
    right = gamma * np.vstack([2 * c.T, -np.ones(len(c)), -np.einsum("ij,ij->i", c, c)])
    step = max(64, BLOCK // len(c))
    for start in range(0, len(x), step):
        rows = slice(start, start + step)
        yield rows, left[rows] @ right


def kernel_sums(X: FloatArray, centres: FloatArray, weights: FloatArray, gamma: float) -> FloatArray:
    """Give the sum over j of k(x, centres[j]) weights[j] for each row x. `weights` may have several columns."""
    sums = np.zeros((len(X), *weights.shape[1:]))
    for rows, block in log_kernel_blocks(X, centres, gamma):
        sums[rows] = np.exp(block, out=block) @ weights
    return sums
