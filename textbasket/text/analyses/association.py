"""Measures on 2 x 2 tables: `both` of `total` cases are in a row and a column of the given sizes.

G² is from Dunning (1993), NPMI from Bouma (2009), and the log ratio from Hardie (2014).
"""

import numpy as np


def log_likelihood(both: np.ndarray, row: np.ndarray, column: np.ndarray, total: int) -> np.ndarray:
    """G² over all four cells; negative where `both` is below what chance would give."""
    both, row, column = (np.asarray(one, float) for one in (both, row, column))
    cells = [
        (both, row * column),
        (row - both, row * (total - column)),
        (column - both, (total - row) * column),
        (total - row - column + both, (total - row) * (total - column)),
    ]
    size = 2 * sum(_surprise(seen, product / max(total, 1)) for seen, product in cells)
    return _signed(size, both * total - row * column)


def goodness_of_fit(seen: np.ndarray, expected: np.ndarray, total: int) -> np.ndarray:
    """Signed G² over two cells: the thing, and everything else."""
    size = 2 * (_surprise(seen, expected) + _surprise(total - seen, total - expected))
    return _signed(size, seen - expected)


def chi_squared(both: np.ndarray, row: np.ndarray, column: np.ndarray, total: int) -> np.ndarray:
    """Pearson's, with no correction, signed like G²."""
    both, row, column = (np.asarray(one, float) for one in (both, row, column))
    excess = both * total - row * column
    margins = row * column * (total - row) * (total - column)
    return _signed(total * excess**2 / np.maximum(margins, 1), excess)


def _surprise(seen: np.ndarray, expected: np.ndarray) -> np.ndarray:
    defined = (seen > 0) & (expected > 0)
    return np.asarray(seen * np.log(np.divide(seen, expected, np.ones(len(seen)), where=defined)))


def _signed(size: np.ndarray | float, excess: np.ndarray) -> np.ndarray:
    return np.asarray(np.maximum(size, 0) * np.sign(excess) + 0.0)
