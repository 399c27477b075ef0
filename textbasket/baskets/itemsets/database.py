"""Baskets as the itemset miner reads them: frequent items only, and equal baskets merged."""

from typing import NamedTuple

import numpy as np

from textbasket.baskets.ragged import Ragged, offsets_of
from textbasket.execution.kernels import lean_kernel

SHIFT_BITS, LENGTH_BITS = 5, 24


class Database(NamedTuple):
    members: np.ndarray
    """The distinct baskets, end to end."""
    counts: np.ndarray
    """By item, as are the next two."""
    firsts: np.ndarray
    ends: np.ndarray
    occurrences: np.ndarray
    """From an item's first to its end: the baskets that hold it, by rising shift.

    An occurrence packs a start in `members`, a length and a shift. It stands for 2**shift
    baskets: one seen five times occurs with shifts 0 and 2. So one bit can count for many.
    """


def build_database(
    contents: Ragged, counts: np.ndarray, frequent: np.ndarray, whole: bool
) -> Database:
    """Items are renumbered by their place in `frequent`, which must be rising.

    `counts` may be of more baskets than these. Unless `whole`, an occurrence covers only the
    items before its own.
    """
    numbers = np.full(len(counts), -1, np.int32)
    numbers[frequent] = np.arange(len(frequent))
    own_counts = (
        counts if counts.sum() == len(contents.members) else contents.occurrences(len(counts))
    )
    firsts = offsets_of(own_counts[frequent])
    offsets = np.zeros(len(contents) + 1, np.int64)
    members = np.empty(firsts[-1] + 1, np.int32)
    weights = np.zeros(len(contents), np.int32)
    seen = np.zeros(1 << (3 * len(contents) // 2).bit_length(), np.int32)
    size = _merge(contents.offsets, contents.members, numbers, seen, offsets, members, weights)
    del seen
    ends, occurrences = firsts[:-1].copy(), np.empty(firsts[-1], np.int64)
    for shift in range(int(weights.max(initial=0)).bit_length()):
        baskets = np.flatnonzero(weights[:size] & 1 << shift)
        _file_by_item(offsets, members, baskets, shift, whole, ends, occurrences)
    return Database(members, counts[frequent], firsts[:-1], ends, occurrences)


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
    whole: bool,
    ends: np.ndarray,
    occurrences: np.ndarray,
) -> None:
    for index in range(len(baskets)):
        start, end = offsets[baskets[index]], offsets[baskets[index] + 1]
        for place in range(start if whole else start + 1, end):
            item, length = np.uint32(members[np.uint64(place)]), (end if whole else place) - start
            occurrences[np.uint64(ends[item])] = (
                start << LENGTH_BITS | length
            ) << SHIFT_BITS | shift
            ends[item] += 1
