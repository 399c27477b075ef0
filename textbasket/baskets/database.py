"""Baskets as the itemset miner reads them: frequent items only, and equal baskets merged."""

from typing import NamedTuple

import numpy as np

from textbasket.baskets.ragged import Ragged, offsets_of
from textbasket.execution.kernels import lean_kernel


class Database(NamedTuple):
    offsets: np.ndarray
    members: np.ndarray
    counts: np.ndarray
    """Each item's count."""
    occurrence_offsets: np.ndarray
    occurrences: np.ndarray
    """For each item, the baskets that hold it, by rising shift."""
    shifts: np.ndarray
    """An occurrence stands for 2**shift baskets. A basket seen five times occurs with shifts 0
    and 2, so that one bit of a bitset can count for many baskets."""


def build_database(contents: Ragged, counts: np.ndarray, frequent: np.ndarray) -> Database:
    """Items are renumbered by their place in `frequent`, which must be rising."""
    numbers = np.full(len(counts), -1, np.int32)
    numbers[frequent] = np.arange(len(frequent))
    offsets = np.zeros(len(contents) + 1, np.int64)
    members = np.empty(min(counts[frequent].sum(), len(contents.members)) + 1, np.int32)
    weights = np.zeros(len(contents), np.int32)
    seen = np.zeros(1 << (2 * len(contents)).bit_length(), np.int32)
    size = _merge(contents.offsets, contents.members, numbers, seen, offsets, members, weights)
    weights = weights[:size]
    rows = [
        np.flatnonzero(weights >> s & 1) for s in range(int(weights.max(initial=1)).bit_length())
    ]
    ends = np.zeros(len(frequent), np.int64)
    for some in rows:
        _file_by_item(offsets, members, some, 0, ends, members[:0], np.empty(0, np.uint8))
    starts = offsets_of(ends)
    occurrences, shifts = np.empty(starts[-1], np.int32), np.empty(starts[-1], np.uint8)
    ends = starts[:-1].copy()
    for shift, some in enumerate(rows):
        _file_by_item(offsets, members, some, shift, ends, occurrences, shifts)
    return Database(offsets, members, counts[frequent], starts, occurrences, shifts)


@lean_kernel
def _merge(
    offsets: np.ndarray,
    members: np.ndarray,
    numbers: np.ndarray,
    seen: np.ndarray,
    new_offsets: np.ndarray,
    new_members: np.ndarray,
    weights: np.ndarray,
) -> int:
    size = 0
    for basket in range(len(offsets) - 1):
        start = end = new_offsets[size]
        for place in range(offsets[basket], offsets[basket + 1]):
            number = numbers[np.uint32(members[np.uint64(place)])]
            new_members[np.uint64(end)] = number
            end += number >= 0
        if end - start < 2:
            continue  # Single items are counted already.
        digest = 0
        for place in range(start, end):
            digest = digest * 1_000_003 + new_members[np.uint64(place)] + 1
        slot = (digest * 0x2545F4914F6CDD1D >> 32) & (len(seen) - 1)
        while seen[slot]:
            other = new_offsets[seen[slot] - 1]
            if new_offsets[seen[slot]] - other == end - start:
                differences = 0
                for place in range(end - start):
                    mine = new_members[np.uint64(start + place)]
                    differences |= mine ^ new_members[np.uint64(other + place)]
                if not differences:
                    break
            slot = (slot + 1) & (len(seen) - 1)
        if not seen[slot]:
            size += 1
            seen[slot] = size
            new_offsets[size] = end
        weights[seen[slot] - 1] += 1
    return size


@lean_kernel
def _file_by_item(
    offsets: np.ndarray,
    members: np.ndarray,
    baskets: np.ndarray,
    shift: int,
    ends: np.ndarray,
    occurrences: np.ndarray,
    shifts: np.ndarray,
) -> None:
    """Append the baskets to their items' lists; with no room for those, only count."""
    for index in range(len(baskets)):
        basket = baskets[index]
        for place in range(offsets[basket], offsets[basket + 1]):
            item = np.uint32(members[np.uint64(place)])
            if len(occurrences):
                occurrences[np.uint64(ends[item])] = basket
                shifts[np.uint64(ends[item])] = shift
            ends[item] += 1
