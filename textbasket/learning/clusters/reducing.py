"""Sparse rows in a few dimensions, by a randomised singular value decomposition."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from textbasket.algebra import in_blocks
from textbasket.core.run import current_run
from textbasket.learning.fitting import map_alone, map_quietly

_SPARE_DIMENSIONS, _ROUNDS = 12, 4
_BLOCKS = 4
_NOISE = 1e-11


class Reduced(NamedTuple):
    """A column for each of the directions in which the rows reach furthest."""

    places: np.ndarray
    """Each row's place along it."""
    mix: np.ndarray
    """How much of each row it is made of: the directions are `matrix.T @ mix`."""


def reduced(matrix: csr_array, dimensions: int) -> Reduced:
    """To at most that many dimensions.

    Only a basis of the rows is held and straightened. That of the terms is far larger, and doing
    so there takes most of scikit-learn's time.
    """
    matrix = matrix.astype(np.float32, copy=False)
    shape = (matrix.shape[0], dimensions + _SPARE_DIMENSIONS)
    basis = np.random.default_rng(current_run().seed).standard_normal(shape, np.float32)

    def pulled(columns: np.ndarray) -> np.ndarray:
        blocks = np.array_split(columns, _BLOCKS, axis=1)
        return np.hstack(map_quietly(lambda one: matrix @ (matrix.T @ one), blocks, "Reducing"))

    for _ in range(_ROUNDS):
        basis = pulled(basis)
        basis = _turned(basis, _straightening(basis, basis))
    places = pulled(basis)
    turn = _straightening(basis, places)[:, :dimensions]
    return Reduced(_turned(places, turn), _turned(basis, turn))


def _straightening(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Any matrix whose own product is `first.T @ second`, times this, gives its left singular
    vectors, the strongest first."""
    pairs = list(zip(in_blocks(first), in_blocks(second), strict=True))
    products = map_alone(lambda two: two[0].T.astype(float) @ two[1], pairs, "Reducing")
    [(squares, turns)] = map_alone(np.linalg.eigh, [sum(products)], "Reducing")
    real = np.flatnonzero(squares > _NOISE * squares[-1])[::-1]
    return np.asarray(turns[:, real] / np.sqrt(squares[real]), np.float32)


def _turned(columns: np.ndarray, turn: np.ndarray) -> np.ndarray:
    return np.vstack(map_alone(lambda block: block @ turn, in_blocks(columns), "Reducing"))
