"""Each document's shingles as a set, with those that are rarest in the corpus first."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from textbasket.execution.kernels import lean_helper, lean_kernel
from textbasket.execution.threads import map_threads
from textbasket.text.duplicates.shingles import Shingles

# A key is a shingle's count in the corpus, coarsely if it is large, and then most of its hash.
COUNT_SHIFT = np.uint64(52)
_LARGE, _COARSENESS, _MOST_COUNT = 1 << 11, 10, (1 << 12) - 1
_MOST_COUNTERS = 1 << 27
_SHINGLES_A_TASK = 1 << 20


@dataclass(frozen=True)
class Sets:
    """Document d has `keys[starts[d] : starts[d] + sizes[d]]`, which rise."""

    keys: np.ndarray
    starts: np.ndarray
    sizes: np.ndarray
    digests: np.ndarray
    """Equal for equal sets."""
    sketches: np.ndarray
    """Each key flips one of 64 bits, so two sets differ in at least as many keys as bits."""


def ordered_sets(parts: Iterable[Shingles], min_score: float) -> Sets:
    """A document with too many shingles of its own to be like any other gets an empty set."""
    keys, sizes = map(np.concatenate, zip(*parts, strict=True))
    starts = np.append(0, np.cumsum(sizes, dtype=np.int64))
    # Shingles that share a counter only seem commoner, and any one order gives the same result.
    counts = np.zeros(min(1 << len(keys).bit_length(), _MOST_COUNTERS), np.uint32)
    marks = np.searchsorted(starts[:-1], np.arange(0, len(keys), _SHINGLES_A_TASK)).tolist()
    tasks = list(pairwise([*marks, len(sizes)]))
    for first, end in tasks:
        _count(keys[starts[first] : starts[end]], counts)
    digests, sketches = np.zeros((2, len(sizes)), np.uint64)

    def order(task: tuple[int, int]) -> None:
        own = slice(*task)
        _order(keys, counts, min_score, starts[own], sizes[own], digests[own], sketches[own])

    list(map_threads(order, tasks, "Ordering"))
    return Sets(keys, starts[:-1], sizes, digests, sketches)


@lean_kernel
def _count(hashes: np.ndarray, counts: np.ndarray) -> None:
    last = np.uint64(len(counts) - 1)
    for one in hashes:
        counts[one & last] += 1


@lean_helper
def _sort(keys: np.ndarray, start: int, size: int) -> None:
    """Shell's sort, which suits the many small sets and needs no room."""
    gap = 1
    while gap < size // 9:
        gap = 3 * gap + 1
    while gap:
        for at in range(start + gap, start + size):
            key, to = keys[at], at
            while to >= start + gap and keys[to - gap] > key:
                keys[to] = keys[to - gap]
                to -= gap
            keys[to] = key
        gap //= 3


@lean_kernel
def _order(
    keys: np.ndarray,
    counts: np.ndarray,
    min_score: float,
    starts: np.ndarray,
    sizes: np.ndarray,
    digests: np.ndarray,
    sketches: np.ndarray,
) -> None:
    last = np.uint64(len(counts) - 1)
    for document in range(len(sizes)):
        start, size, lone = starts[document], sizes[document], 0
        for at in range(start, start + size):
            count = counts[keys[at] & last]
            lone += count == 1
            coarse = np.uint64(min(count, _LARGE + (count >> _COARSENESS), _MOST_COUNT))
            keys[at] = coarse << COUNT_SHIFT | keys[at] >> np.uint64(64) - COUNT_SHIFT
        if size - lone + 1 < min_score * size:
            sizes[document] = 0
            continue
        _sort(keys, start, size)
        end = start
        for at in range(start, start + size):
            key = keys[at]
            if at == start or key != keys[end - 1]:
                keys[end] = key
                end += 1
                digests[document] += key
                sketches[document] ^= np.uint64(1) << (key & np.uint64(63))
        sizes[document] = end - start
