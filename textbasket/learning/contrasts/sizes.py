"""Whether a set differs only because one side has larger baskets, or longer texts."""

import math

import numpy as np

from textbasket.learning.contrasts import kernels
from textbasket.learning.contrasts.counting import NO_ITEM, without_each
from textbasket.learning.contrasts.search import Counted, Search

_KOLMOGOROV_SMIRNOV_AT_5_PERCENT = 1.36
_OWN_PART_OF_GAP = 1 / 4
_BAND_GROWTH, _FEWEST_IN_BAND = 1.1, 20
_HALVINGS, _WIDEST_LOG_ODDS = 20, 16.0


def explained_by_size(search: Search, found: Counted) -> np.ndarray | None:
    """Which sets fail their tests among rows of like size. None if the sides are alike in size."""
    sides = search.sides
    sizes, totals = sides.contents.lengths, sides.totals
    shares = [
        np.bincount(sizes[own], minlength=sizes.max() + 1).cumsum() / own.sum()
        for own in (sides.in_target, ~sides.in_target)
    ]
    gaps = np.abs(shares[0] - shares[1])
    if gaps.max() * math.sqrt(totals.prod() / totals.sum()) < _KOLMOGOROV_SMIRNOV_AT_5_PERCENT:
        return None
    # A set that is itself much of the gap in size is its cause, and not its effect.
    differences = sides.differences(found.counts)
    doubted = np.flatnonzero(np.abs(differences) < _OWN_PART_OF_GAP * gaps.sum())
    bands = _bands(sizes)
    width = int(bands.max()) + 1
    cells = search.counter.cells(bands[:, None], width)

    def by_band(sets: np.ndarray) -> np.ndarray:
        counted = search.counter.batches(
            lambda bits, places, _: kernels.cell_counts(bits, places, cells, 2 * width), sets
        )
        return np.concatenate(list(counted)).reshape(len(sets), width, 2).astype(float)

    explained = np.zeros(len(found), bool)
    for start in range(0, len(doubted), 4096):
        some = doubted[start : start + 4096]
        sets = found.sets[some]
        shorter, owners = without_each(sets)
        longer = np.flatnonzero(np.bincount(owners) > 1)
        among = np.concatenate([shorter, np.full_like(sets[longer], NO_ITEM)])
        owners = np.append(owners, longer)
        logs = banded_log_p(by_band(sets)[owners], by_band(among), differences[some][owners] > 0)
        explained[some[owners[logs > search.log_levels(sets)[owners]]]] = True
    return explained


def _bands(sizes: np.ndarray) -> np.ndarray:
    """Sizes within a tenth of each other share a band, as do those that few rows have."""
    rows, band_of = np.bincount(sizes), np.zeros(sizes.max() + 1, np.int64)
    band = start = held = 0
    for size in np.flatnonzero(rows).tolist():
        if held >= _FEWEST_IN_BAND and size > start * _BAND_GROWTH:
            band, start, held = band + 1, size, 0
        band_of[size], held = band, held + rows[size]
    return np.asarray(band_of[sizes])


def banded_log_p(counts: np.ndarray, among: np.ndarray, rises: np.ndarray) -> np.ndarray:
    """The likelihood-ratio test of one odds ratio over the bands of `counts[set, band, side]`,
    corrected for continuity. It is two-sided, but a difference the other way is no evidence."""
    rows, total = counts.sum(axis=2), np.maximum(among.sum(axis=2), 1)
    own = np.where(rises[:, None], among[..., 0], among[..., 1])
    seen = np.where(rises, *counts.sum(axis=1).T) - 0.5

    def fitted(log_odds: np.ndarray) -> np.ndarray:
        odds = np.exp(log_odds)[:, None]
        middle = total + (odds - 1) * (rows + own)
        root = np.sqrt(np.maximum(middle**2 - 4 * odds * (odds - 1) * rows * own, 0))
        return np.asarray(2 * odds * rows * own / (middle + root))

    def cells(both: np.ndarray) -> np.ndarray:
        return np.maximum([both, rows - both, own - both, total - rows - own + both], 1e-9)

    log_odds = np.zeros(len(counts))
    for step in _WIDEST_LOG_ODDS / 2.0 ** np.arange(1, _HALVINGS + 1):
        log_odds += step * (fitted(log_odds + step).sum(axis=1) <= seen)
    found, expected = cells(fitted(log_odds)), cells(rows * own / total)
    half_deviance = np.maximum((found * np.log(found / expected)).sum(axis=(0, 2)), 0)
    return np.log([max(math.erfc(math.sqrt(half)), 1e-300) for half in half_deviance])
