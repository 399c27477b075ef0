"""Rows to learn from and rows to test on, with each class in its own proportion.

`units` has a number for each row, and the rows of one unit stay together.
"""

from fractions import Fraction

import numpy as np

Split = tuple[np.ndarray, np.ndarray]


def folds_of(strata: np.ndarray, units: np.ndarray, count: int, seed: int) -> list[Split]:
    """The units are dealt out in turn, so a class of any size is spread as evenly as it can be."""
    fold = _turns(strata, units, seed) % count
    return [(np.flatnonzero(fold != one), np.flatnonzero(fold == one)) for one in range(count)]


def held_out(strata: np.ndarray, units: np.ndarray, share: Fraction | float, seed: int) -> Split:
    taken = np.floor(np.arange(len(strata) + 1) * float(share) + 0.5)
    tested = (np.diff(taken) > 0)[_turns(strata, units, seed)]
    return np.flatnonzero(~tested), np.flatnonzero(tested)


def _turns(strata: np.ndarray, units: np.ndarray, seed: int) -> np.ndarray:
    """Units of like size follow each other, so that folds get about as many rows."""
    _, firsts, unit, sizes = np.unique(
        units, return_index=True, return_inverse=True, return_counts=True
    )
    shuffled = np.random.default_rng(seed).permutation(len(firsts))
    return np.asarray(np.argsort(np.lexsort((shuffled, -sizes, strata[firsts])))[unit])
