"""What a report may claim of a change or a difference: only what a corrected test supports."""

import math
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from textbasket.uncertainty.fisher import fisher

LEVEL = 0.01
"""The chance that a section claims anything at all of data in which there is nothing."""
_LEAST_CHANGE = 0.02


@dataclass(frozen=True)
class Ends:
    """Periods, by number. Each end is as near a third of the documents as whole periods allow."""

    early: range
    late: range

    @classmethod
    def of(cls, sizes: np.ndarray) -> "Ends | None":
        """`sizes` has the documents of each period, in order."""
        if len(sizes) < 2:
            return None

        def third(some: np.ndarray) -> int:
            return int(np.abs(np.cumsum(some) - sizes.sum() / 3).argmin()) + 1

        early = third(sizes[:-1])
        return cls(range(early), range(len(sizes) - third(sizes[early:][::-1]), len(sizes)))


def changes(early: np.ndarray, late: np.ndarray) -> np.ndarray:
    """Each column's change in mean; or 0, where it is slight or chance could explain it.

    Weights are skewed, and so Student's test errs if a small side has a few high ones, and
    Welch's if it has none. A change must pass both.
    """
    from scipy.special import stdtr

    n, m = len(early), len(late)
    if min(n, m) < 2:
        return np.zeros(early.shape[1])
    change = late.mean(axis=0) - early.mean(axis=0)
    first, second = early.var(axis=0, ddof=1), late.var(axis=0, ddof=1)
    pooled = ((n - 1) * first + (m - 1) * second) / (n + m - 2) * (1 / n + 1 / m)
    error = np.sqrt(np.maximum(np.maximum(pooled, first / n + second / m), 1e-12))
    p_values = 2 * stdtr(min(n, m) - 1, -np.abs(change) / error)
    return np.where(
        (p_values * len(change) <= LEVEL) & (np.abs(change) >= _LEAST_CHANGE), change, 0
    )


def has_peak(counts: np.ndarray) -> bool:
    """Whether one count is the highest, and further above the typical other than chance goes."""
    if len(counts) < 2:
        return False
    *others, peak = np.sort(counts)
    typical = np.median(others)
    p_value = math.erfc((peak - typical) / math.sqrt(2 * max(peak + typical, 1)))
    return bool(peak > others[-1] and p_value * len(counts) <= LEVEL)


def typical_terms(keyness: pa.Table, size: int, others: int, groups: int) -> pa.Table:
    """The terms that more of a group's `size` documents have than chance would give them.

    Each of the `groups` gets its part of the level. A term in too few documents to pass, however
    they fell, takes none of that (Tarone, 1990).
    """
    own, rest, p_values = (
        keyness[name].to_numpy() for name in ("target_documents", "reference_documents", "p_value")
    )
    totals, places = np.unique(own + rest, return_inverse=True)
    most = np.minimum(totals, size)
    least_p = np.sort(fisher(most, size, totals - most, others)[places])
    level, tests = LEVEL / groups, np.arange(1, len(own) + 2)
    able = np.searchsorted(least_p, level / tests, "right")
    is_sure = p_values <= level / tests[able <= tests][0]
    return keyness.filter(is_sure & (own * others > rest * size))
