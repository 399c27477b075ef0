"""Sorting lists of integers, so that equal results always come in the same order."""

from itertools import pairwise

import numpy as np

from textbasket.baskets.ragged import Ragged
from textbasket.execution.kernels import lean_kernel
from textbasket.execution.threads import map_threads

_BLOCK_ROWS = 1 << 15


def commonest_first(counts: np.ndarray, lists: Ragged) -> np.ndarray:
    """Then shortest, then by their members."""
    lengths = lists.lengths
    first = counts.max(initial=0) - counts
    first *= lengths.max(initial=0) + 1
    first += lengths
    del lengths
    return lexical_order(first, lists)


def lexical_order(first: np.ndarray, lists: Ragged) -> np.ndarray:
    """The rows by `first`, then by their members, with a prefix before what extends it.

    Each round packs as many members as fit into one integer beside the row's number, sorts
    those, and goes on with the rows that are still tied. `first` is not negative. It is
    overwritten, since in a large result new arrays cost more than the sort.
    """
    longest = lists.lengths.max(initial=0)
    member_bits = (int(lists.members.max(initial=0)) + 1).bit_length()

    def one_round(rows: np.ndarray, keys: np.ndarray, done: int) -> tuple[np.ndarray, int]:
        """Sorts `keys`. Gives that order, and how many members are now settled."""
        row_bits, free_bits = len(rows).bit_length(), 63 - int(keys.max(initial=0)).bit_length()
        row_bits *= free_bits >= row_bits + member_bits
        width = (free_bits - row_bits) // member_bits
        _pack(lists.offsets, lists.members, rows, done, width, member_bits, row_bits, keys)
        places = None if row_bits else np.argsort(keys, kind="stable")
        keys.sort()
        places = keys & ((1 << row_bits) - 1) if places is None else places
        keys >>= row_bits
        return places, done + width

    keys = first.astype(np.int64, copy=False)
    order, settled = one_round(np.arange(len(lists)), keys, 0)

    def break_ties(block: tuple[int, int]) -> None:
        tied, groups, done = np.arange(*block), keys[slice(*block)], settled
        while done < longest and (size := _keep_ties(groups, tied)):
            tied, groups = tied[:size], groups[:size]
            rows = order.take(tied)
            places, done = one_round(rows, groups, done)
            order[tied] = rows.take(places)

    if settled < longest:
        cuts = np.unique(np.searchsorted(keys, keys[::_BLOCK_ROWS]))
        list(map_threads(break_ties, list(pairwise([*cuts, len(keys)])), "Sorting"))
    return order


@lean_kernel
def _pack(
    offsets: np.ndarray,
    members: np.ndarray,
    rows: np.ndarray,
    skip: int,
    width: int,
    member_bits: int,
    row_bits: int,
    keys: np.ndarray,
) -> None:
    for index in range(len(rows)):
        key, start = keys[index], offsets[np.uint64(rows[index])] + skip
        size = max(0, min(width, offsets[np.uint64(rows[index] + 1)] - start))
        for place in range(start, start + size):
            key = key << member_bits | (members[np.uint64(place)] + 1)
        keys[index] = key << ((width - size) * member_bits + row_bits) | (index if row_bits else 0)


@lean_kernel
def _keep_ties(keys: np.ndarray, places: np.ndarray) -> int:
    """Move the runs of equal keys to the front, and number those runs from 0."""
    size, group, previous = 0, -1, -1
    for index in range(len(keys)):
        key = keys[index]
        opens = key != previous and index + 1 < len(keys) and keys[index + 1] == key
        if opens or key == previous:
            group += opens
            keys[size], places[size] = group, places[index]
            size += 1
        previous = key
    return size
