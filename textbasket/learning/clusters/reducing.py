"""Sparse rows in a few dimensions, by a randomised singular value decomposition."""

import numpy as np
from scipy.sparse import csr_array

from textbasket.core.run import current_run
from textbasket.learning.fitting import map_alone

_SPARE_DIMENSIONS, _ROUNDS = 12, 4
_BLOCKS = 2
_NOISE = 1e-11


def leading_axes(matrix: csr_array, dimensions: int) -> np.ndarray:
    """A column for each of the directions in which the rows reach furthest, up to that many.

    Only the basis of the rows is straightened. That of the terms is far larger, and doing so
    there takes most of scikit-learn's time.
    """
    matrix = matrix.astype(np.float32)
    shape = (matrix.shape[0], dimensions + _SPARE_DIMENSIONS)
    basis = np.random.default_rng(current_run().seed).standard_normal(shape, np.float32)

    def pulled(block: np.ndarray) -> np.ndarray:
        return np.asarray(matrix @ (matrix.T @ block))

    for _ in range(_ROUNDS):
        basis = np.hstack(map_alone(pulled, np.array_split(basis, _BLOCKS, axis=1), "Reducing"))
        [basis] = map_alone(_straightened, [basis], "Reducing")
    [axes] = map_alone(_straightened, [matrix.T @ basis], "Reducing")
    return axes[:, :dimensions]


def _straightened(columns: np.ndarray) -> np.ndarray:
    """The left singular vectors, the strongest first."""
    blocks = (one.astype(float) for one in np.array_split(columns, len(columns) // 4096 + 1))
    squares, turns = np.linalg.eigh(sum(one.T @ one for one in blocks))
    real = np.flatnonzero(squares > _NOISE * squares[-1])[::-1]
    return np.asarray(columns @ (turns[:, real] / np.sqrt(squares[real])).astype(np.float32))
