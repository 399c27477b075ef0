"""Rows to learn from and rows to test on, with each class in its own proportion."""

from fractions import Fraction

import numpy as np

Split = tuple[np.ndarray, np.ndarray]


def folds_of(strata: np.ndarray, count: int, seed: int) -> list[Split]:
    """The rows are dealt out in turn, so a class of any size is spread as evenly as it can be."""
    fold = _turns(strata, seed) % count
    return [(np.flatnonzero(fold != one), np.flatnonzero(fold == one)) for one in range(count)]


def held_out(strata: np.ndarray, share: Fraction | float, seed: int) -> Split:
    taken = np.floor(np.arange(len(strata) + 1) * float(share) + 0.5)
    tested = (np.diff(taken) > 0)[_turns(strata, seed)]
    return np.flatnonzero(~tested), np.flatnonzero(tested)


def _turns(strata: np.ndarray, seed: int) -> np.ndarray:
    shuffled = np.random.default_rng(seed).permutation(len(strata))
    return np.argsort(np.lexsort((shuffled, strata)))
