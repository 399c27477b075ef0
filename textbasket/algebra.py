"""Arithmetic on rows of numbers, for topics by meaning and the learning stages."""

import numpy as np
from scipy.sparse import csr_array

_ROUNDING = 1e-6
_ROWS_IN_A_BLOCK = 1024


def in_blocks(rows: np.ndarray) -> list[np.ndarray]:
    """Views of a few rows each. The cuts never depend on --jobs, so neither do the last digits."""
    return np.array_split(rows, len(rows) // _ROWS_IN_A_BLOCK + 1)


def unit_rows(points: np.ndarray) -> np.ndarray:
    """Each row at length 1. One that is zeros but for rounding has no direction, and stays so."""
    lengths = np.sqrt(np.einsum("ij,ij->i", points, points))[:, None]
    return np.ascontiguousarray(points / np.where(lengths > _ROUNDING, lengths, 1), np.float32)


def nearest_centres(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    closeness = points @ centres.T
    closeness -= np.square(centres).sum(axis=1) / 2
    return np.asarray(closeness.argmax(axis=1))


def softmax(scores: np.ndarray) -> np.ndarray:
    powers = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(powers / powers.sum(axis=1, keepdims=True))


def kernel_arrays(matrix: csr_array, kind: type) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Starts, places and values, always of the same types, so that a kernel is compiled once."""
    starts, places = matrix.indptr.astype(np.int64), matrix.indices.astype(np.uint32)
    return starts, places, np.require(matrix.data, kind, ["C", "W"])
