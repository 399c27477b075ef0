"""How often items would meet if they were dealt at random into baskets of the same sizes.

Large baskets hold everything, so independence expects too few meetings. Here an item is in a
basket of size s with the chance p = xy / (1 + xy), where x is the item's and y the size's, fitted
so that every item keeps its count and every basket its size (the bipartite configuration model).
It needs only those counts, so it is the same on a cluster.
"""

import math

import numpy as np

from textbasket.baskets.baskets import Baskets
from textbasket.baskets.itemsets.search import Itemsets
from textbasket.execution.kernels import lean_helper, lean_kernel
from textbasket.execution.threads import map_threads

_SIZE_STEP = 1.1
"""Sizes within this ratio share a bin, so those under 12 are exact."""
_MOST_ROUNDS, _TOLERANCE, _LONGEST_STEP = 60, 1e-4, 2.0
_LEAST_ROOM = 0.05
_ITEMSETS_PER_TASK = 1 << 15


def excess_over_chance(baskets: Baskets, itemsets: Itemsets) -> np.ndarray:
    """Each itemset's count over its expected count. NaN where an item is in no basket."""
    offsets, members = itemsets.lists.offsets, itemsets.lists.members
    counts = baskets.counts[itemsets.items]
    if not len(itemsets) or not counts.any():
        return np.full(len(itemsets), np.nan)
    if baskets.lines.about.layout == "attributes":
        # A row has one value of each column, so its size says nothing: values are dealt by column.
        weights, largest, crowding = (
            np.full(1, len(baskets), float),
            np.full(1, np.inf),
            np.zeros(1),
        )
        chances, kinds = counts[:, None] / weights, np.arange(len(counts))
    else:
        weights, sizes, largest = size_bins(baskets.sizes)
        distinct, alike = np.unique(baskets.counts[baskets.counts > 0], return_counts=True)
        chances = fitted_chances(distinct, alike, sizes, weights)
        crowding = 1 / np.maximum((alike[:, None] * chances * (1 - chances)).sum(axis=0), 1e-9)
        chances = np.vstack([np.zeros(len(sizes)), chances])
        kinds = np.searchsorted(distinct, counts, "right")
    expected = np.empty(len(itemsets))

    def fill(first: int) -> None:
        some, scratch = expected[first : first + _ITEMSETS_PER_TASK], np.empty((3, len(weights)))
        _expect(offsets[first:], members, kinds, chances, weights, largest, crowding, scratch, some)

    list(map_threads(fill, range(0, len(itemsets), _ITEMSETS_PER_TASK), "Measuring"))
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray(itemsets.counts / expected)


def size_bins(of_size: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each bin's number of baskets, their mean size and the largest."""
    sizes = np.flatnonzero(of_size[1:]) + 1
    bins = np.floor(np.log(sizes) / np.log(_SIZE_STEP))
    starts = np.flatnonzero(np.diff(bins, prepend=-1))
    weights = np.add.reduceat(of_size[sizes], starts).astype(float)
    means = np.add.reduceat(of_size[sizes] * sizes, starts) / weights
    return weights, means, np.maximum.reduceat(sizes, starts).astype(float)


def fitted_chances(
    counts: np.ndarray, alike: np.ndarray, sizes: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """The chance of an item of each count in a basket of each size. `alike` items have each
    count, and `weights` baskets each size. Newton's steps are taken for x and y in turn."""
    odds = np.outer(counts, sizes / (sizes * weights).sum())
    by_count, by_size = (np.array(one, float) for one in ((counts, alike), (sizes, weights)))
    _fit(odds.ravel(), by_count, by_size)
    return np.asarray(odds / (1 + odds))


@lean_kernel
def _fit(odds: np.ndarray, by_count: np.ndarray, by_size: np.ndarray) -> None:
    sizes = by_size.shape[1]
    for _ in range(_MOST_ROUNDS):
        lack = _step(odds, by_size, 1, by_count, sizes)
        if max(lack, _step(odds, by_count, sizes, by_size, 1)) < _TOLERANCE:
            break


@lean_helper
def _step(
    odds: np.ndarray, own: np.ndarray, stride: int, other: np.ndarray, other_stride: int
) -> float:
    """Bring the rows, or the columns, nearer to their sums. Gives the share that one lacked."""
    worst = 0.0
    for line in range(own.shape[1]):
        lack, slope = own[0, line], 0.0
        for place in range(other.shape[1]):
            cell = odds[line * stride + place * other_stride]
            present = other[1, place] * cell / (1 + cell)
            lack, slope = lack - present, slope + present / (1 + cell)
        factor = math.exp(min(max(lack / max(slope, 1e-12), -_LONGEST_STEP), _LONGEST_STEP))
        for place in range(other.shape[1]):
            odds[line * stride + place * other_stride] *= factor
        worst = max(worst, abs(lack / own[0, line]))
    return worst


@lean_kernel
def _expect(
    offsets: np.ndarray,
    members: np.ndarray,
    kinds: np.ndarray,
    chances: np.ndarray,
    weights: np.ndarray,
    largest: np.ndarray,
    crowding: np.ndarray,
    scratch: np.ndarray,
    expected: np.ndarray,
) -> None:
    """A basket's size is exact, so each item leaves less room for the next. For a pair the factor
    is 1 - qq'/V (Hájek's), with q = 1 - p and V the sum of pq over all items. The item that
    follows j others gets 1 - j times the mean of qq'/V."""
    products, absences, pairs = scratch[0], scratch[1], scratch[2]
    for row in range(len(expected)):
        length = offsets[row + 1] - offsets[row]
        for size in range(len(weights)):
            products[size] = weights[size] if largest[size] >= length else 0.0
            absences[size] = pairs[size] = 0.0
        for place in range(offsets[row], offsets[row + 1]):
            own = chances[kinds[members[place]]]
            for size in range(len(weights)):
                products[size] *= own[size]
                pairs[size] += absences[size] * (1 - own[size])
                absences[size] += 1 - own[size]
        for earlier in range(1, length):
            share = 2 * earlier / (length * (length - 1))
            for size in range(len(weights)):
                products[size] *= max(1 - share * pairs[size] * crowding[size], _LEAST_ROOM)
        total = 0.0
        for size in range(len(weights)):
            total += products[size]
        expected[row] = total
