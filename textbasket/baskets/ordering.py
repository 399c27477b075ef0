"""Sorting lists of integers, so that equal results always come in the same order."""

import numpy as np

from textbasket.baskets.ragged import Ragged
from textbasket.execution.kernels import lean_kernel


def lexical_order(first: np.ndarray, lists: Ragged) -> np.ndarray:
    """The rows by `first`, then by their members, with a prefix before what extends it.

    Each round packs as many members as fit into one integer beside the row's number, sorts
    those, and goes on with the rows that are still tied. `first` is not negative.
    """
    order = tied = np.arange(len(lists))
    groups, done, longest = first.astype(np.int64), 0, lists.lengths.max(initial=0)
    member_bits = (int(lists.members.max(initial=0)) + 1).bit_length()
    while len(tied) > 1:
        rows = order[tied] if done else order
        row_bits = len(rows).bit_length()
        free_bits = 63 - int(groups.max()).bit_length()
        if free_bits < row_bits + member_bits:
            row_bits = 0
        width = (free_bits - row_bits) // member_bits
        _pack(lists.offsets, lists.members, rows, done, width, member_bits, row_bits, groups)
        if row_bits:
            groups.sort()
            places = groups & ((1 << row_bits) - 1)
            groups >>= row_bits
        else:
            places = np.argsort(groups, kind="stable")
            groups = groups[places]
        if done:
            order[tied] = rows[places]
        else:
            order = places
        done += width
        if done >= longest:
            break
        size = _keep_ties(groups, tied)
        tied, groups = tied[:size], groups[:size]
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
