"""Each item's strongest links to other items."""

from typing import NamedTuple

import numpy as np

from textbasket.baskets.ragged import Ragged, offsets_of
from textbasket.execution.kernels import kernel
from textbasket.execution.threads import map_threads

MOST_LINKS = 200
COMMON_ITEMS = 3000
"""How many items get regression weights. The time that takes is cubic in them."""
_RIDGE = 30.0
_RIDGE_PER_SALE = 0.4
_ITEMS_PER_TASK = 256


class Links(NamedTuple):
    """The links from item n are offsets[n]:offsets[n + 1]."""

    offsets: np.ndarray
    targets: np.ndarray
    both: np.ndarray
    """How many baskets hold the two items."""
    weighted: np.ndarray
    """The sum of those baskets' weights."""
    pulls: np.ndarray
    """The item's weight in a regression of the target on all the common items."""


def find_links(contents: Ragged, weights: np.ndarray, totals: np.ndarray) -> Links:
    """`weights` has a value for each basket, and `totals` their sum for each item."""
    holders = Ragged.of_pairs(contents.members, contents.rows(), len(totals))
    common = np.argsort(-totals, kind="stable")[:COMMON_ITEMS]
    places = np.full(len(totals), -1, np.int32)
    places[common] = np.arange(len(common))
    pulls = _regression(contents, weights, places)
    lists = (holders.offsets, holders.members, contents.offsets, contents.members)

    def strongest(first: int) -> tuple[np.ndarray, ...]:
        last = min(first + _ITEMS_PER_TASK, len(totals))
        return _strongest(first, last, *lists, weights, totals, common, places, pulls, MOST_LINKS)

    found = map_threads(strongest, range(0, len(totals) or 1, _ITEMS_PER_TASK), "Linking items")
    lengths, *columns = map(np.concatenate, zip(*found, strict=True))
    return Links(offsets_of(lengths), *columns)


def _regression(contents: Ragged, weights: np.ndarray, places: np.ndarray) -> np.ndarray:
    """EASE (Steck 2019), with a penalty that grows with an item's sales. A row for each cause."""
    from scipy.linalg.lapack import spotrf, spotri

    size = int(places.max(initial=-1)) + 1
    gram = np.zeros((size, size), np.float32)
    if not size:
        return gram
    common = contents.keeping(places[contents.members] >= 0)
    _add_pairs(common.offsets, places[common.members], weights, gram)
    np.fill_diagonal(gram, gram.diagonal() * (1 + _RIDGE_PER_SALE) + _RIDGE)
    factor, _ = spotrf(gram.T, overwrite_a=True)
    half, _ = spotri(factor, overwrite_c=True)
    pulls: np.ndarray = np.add(half, half.T, order="C")
    pulls /= -half.diagonal()
    return pulls


@kernel
def _add_pairs(
    offsets: np.ndarray, members: np.ndarray, weights: np.ndarray, gram: np.ndarray
) -> None:
    for basket in range(len(weights)):
        own = members[offsets[basket] : offsets[basket + 1]]
        for item in own:
            for other in own:
                gram[item, other] += weights[basket]


@kernel
def _strongest(
    first: int,
    last: int,
    holder_offsets: np.ndarray,
    holders: np.ndarray,
    offsets: np.ndarray,
    members: np.ndarray,
    weights: np.ndarray,
    totals: np.ndarray,
    common: np.ndarray,
    places: np.ndarray,
    pulls: np.ndarray,
    most: int,
) -> tuple[np.ndarray, ...]:
    """How many links each of these items has, and the other fields of `Links`."""
    room = (last - first) * most
    lengths = np.zeros(last - first, np.int64)
    kept, kept_both = np.empty(room, np.int32), np.empty(room, np.int32)
    kept_weighted, kept_pulls = np.empty(room, np.float32), np.empty(room, np.float32)
    both, weighted = np.zeros(len(totals), np.int32), np.zeros(len(totals), np.float32)
    met, weakness = np.empty(len(totals), np.int32), np.empty(len(totals), np.float32)
    size = 0
    for item in range(first, last):
        count = 0
        for basket in holders[holder_offsets[item] : holder_offsets[item + 1]]:
            for other in members[offsets[basket] : offsets[basket + 1]]:
                if other != item:
                    if both[other] == 0:
                        met[count] = other
                        count += 1
                    both[other] += 1
                    weighted[other] += weights[basket]
        row = places[item]
        if row >= 0:
            # Items that never share a basket may stand in for each other: a negative weight.
            for other in common:
                if other != item and both[other] == 0:
                    met[count] = other
                    count += 1
        for place in range(count):
            other = met[place]
            cosine = weighted[other] / np.sqrt((totals[item] + _RIDGE) * (totals[other] + _RIDGE))
            pull = pulls[row, places[other]] if min(row, places[other]) >= 0 else 0.0
            weakness[place] = -abs(pull) - cosine
        lengths[item - first] = min(count, most)
        best = np.argpartition(weakness[:count], most)[:most] if count > most else np.arange(count)
        for place in best:
            other = met[place]
            kept[size], kept_both[size], kept_weighted[size] = other, both[other], weighted[other]
            kept_pulls[size] = pulls[row, places[other]] if min(row, places[other]) >= 0 else 0.0
            size += 1
        for other in met[:count]:
            both[other], weighted[other] = 0, 0
    return lengths, kept[:size], kept_both[:size], kept_weighted[:size], kept_pulls[:size]
