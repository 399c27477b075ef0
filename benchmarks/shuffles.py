"""Copies of real data in which nothing is left to find."""

import numba
import numpy as np

_SWAPS_A_LINE = 10


def swapped(contents, items, seed):
    """The members of `contents` after swaps between baskets, which keep every basket's size and
    every item's count. `items` is the number of items."""
    rows, members = contents.rows(), contents.members.copy()
    held = np.zeros((len(contents), items // 8 + 1), np.uint8)
    np.bitwise_or.at(held, (rows, members >> 3), (1 << (members & 7)).astype(np.uint8))
    random = np.random.default_rng(seed)
    for _ in range(_SWAPS_A_LINE):
        _swap(rows, members, held, random.integers(0, len(rows), len(rows)))
    return members


@numba.njit(cache=True)
def _swap(rows, members, held, partners):
    for line, partner in enumerate(partners):
        ours, theirs, given, taken = rows[line], rows[partner], members[line], members[partner]
        if held[ours, taken >> 3] >> (taken & 7) & 1 or held[theirs, given >> 3] >> (given & 7) & 1:
            continue
        for row in (ours, theirs):
            for item in (given, taken):
                held[row, item >> 3] ^= 1 << (item & 7)
        members[line], members[partner] = taken, given


def shuffled_baskets(baskets, seed):
    from textbasket.baskets.ragged import Ragged

    contents = baskets.contents
    members = swapped(contents, len(baskets.items), seed)
    return baskets.holding(Ragged.of_pairs(contents.rows(), members, len(contents)))


def shuffled_histories(lines, seed):
    """Each customer's visits, in a random order at the same times. `lines` has the columns
    `customer`, `time` and `item`."""
    visits = lines[["customer", "time"]].drop_duplicates().sort_values(["customer", "time"])
    lots = np.random.default_rng(seed).random(len(visits))
    order = np.lexsort((lots, visits["customer"].factorize()[0]))
    moved = lines.merge(visits.assign(moved=visits["time"].to_numpy()[order]))
    return moved[["customer", "moved", "item"]].rename(columns={"moved": "time"})
