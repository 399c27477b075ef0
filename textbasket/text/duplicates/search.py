"""Which earlier document each one is a copy of, by exact Jaccard similarity.

Two sets that are alike share a key among the first few of each: the prefix and position filters
of Xiao et al. (2008). Those keys are the rarest, so few documents have them. Only kept documents
are listed under their keys, so a text with a million copies costs no more than a million texts.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from textbasket.core.notes import counted, warn
from textbasket.execution.instructions import popcount
from textbasket.execution.kernels import lean_helper, lean_kernel
from textbasket.execution.progress import progress
from textbasket.text.duplicates.ordering import COUNT_SHIFT, Sets, ordered_sets
from textbasket.text.duplicates.shingles import Shingles

_ROUNDING = 1e-9
# Texts from one template may have no rare key. The work on them is bounded, in sketches compared.
_FREE_WORK, _WORK_A_KEY = 1 << 33, 1 << 10
_WORK_BETWEEN_PAUSES, _WORK_OF_A_KEY_COMPARED = 1 << 26, 4


@dataclass(frozen=True)
class Copies:
    kept: np.ndarray
    """For each document, the place of the one that is kept for it: its own, unless it is a copy."""
    scores: np.ndarray
    """Its similarity to that one."""

    @property
    def is_kept(self) -> np.ndarray:
        return np.asarray(self.kept == np.arange(len(self.kept)))


def find_copies(parts: Iterable[Shingles], min_score: float) -> Copies:
    """In order, each document joins the kept one that it is most like, or else is kept itself."""
    sets = ordered_sets(parts, min_score)
    _, firsts, same = np.unique(sets.digests, return_index=True, return_inverse=True)
    documents = np.sort(firsts[sets.sizes[firsts] > 0])
    kept, scores = np.arange(len(sets.sizes)), np.ones(len(sets.sizes))
    _search(sets, documents, min_score, kept, scores)
    first_alike = np.where(sets.sizes > 0, firsts[same], np.arange(len(kept)))
    return Copies(kept[first_alike], scores[first_alike])


def _search(
    sets: Sets, documents: np.ndarray, min_score: float, kept: np.ndarray, scores: np.ndarray
) -> None:
    probes = _probes(sets, documents, min_score)
    rooms = np.bincount(probes[2])
    list_starts = np.cumsum(rooms) - rooms
    # For each list: its start and end, its smallest set, and the most that a set has to spare.
    lists = (list_starts, list_starts.copy(), np.full(len(rooms), np.inf), np.zeros(len(rooms)))
    entries = (np.empty(rooms.sum(), np.uint64), *np.empty((3, rooms.sum()), np.int32))
    arrays = sets.keys, sets.starts, sets.sizes, sets.sketches
    found = kept, scores, np.full(len(kept), -1), np.zeros(len(kept), bool)
    reach = _reach(rooms)
    with progress("Comparing", len(probes[0])) as step:
        while step.done < len(probes[0]):
            step.done = _join(
                int(step.done), probes, arrays, lists, entries, min_score, reach, found
            )
    if crowded := int(found[-1].sum()):
        warn(
            f"{counted(crowded, 'document')} share all their phrases with too many "
            "others to be compared with each, so some near copies may be missed. Exact copies "
            "are not. A higher --min-score, or a part chosen with --where, is searched further.",
            public=True,
        )


def _probes(sets: Sets, documents: np.ndarray, min_score: float) -> tuple[np.ndarray, ...]:
    """For each key of a prefix that another prefix has too: its document, position and list."""
    sizes = sets.sizes[documents]
    lengths = sizes - np.maximum(np.ceil(sizes * min_score - _ROUNDING).astype(np.int32), 1) + 1
    owners = np.repeat(documents.astype(np.int32), lengths)
    positions = np.arange(len(owners)) - np.repeat(np.cumsum(lengths) - lengths, lengths)
    keys = sets.keys[sets.starts[owners] + positions]
    shared = np.flatnonzero(keys >> COUNT_SHIFT > 1)
    _, lists, counts = np.unique(keys[shared], return_inverse=True, return_counts=True)
    shared, lists = shared[counts[lists] > 1], lists[counts[lists] > 1]
    return owners[shared], positions[shared], (np.cumsum(counts > 1) - 1)[lists]


def _reach(rooms: np.ndarray) -> int:
    """How far back a list is read: all of it, if the work allows."""
    reach, allowed = int(rooms.max(initial=1)), _FREE_WORK + _WORK_A_KEY * int(rooms.sum())
    while (np.minimum(rooms // 2, reach) * rooms).sum() > allowed:
        reach = reach * 3 // 4
    return reach


@lean_helper
def _overlap(keys: np.ndarray, at: int, end: int, other: int, other_end: int, least: float) -> int:
    """The keys in both stretches; or fewer, once it is plain that they are under `least`."""
    shared = 0
    while at < end and other < other_end and shared + min(end - at, other_end - other) >= least:
        key, other_key = keys[at], keys[other]
        shared += key == other_key
        at += key <= other_key
        other += other_key <= key
    return shared


@lean_kernel
def _join(
    probe: int,
    probes: tuple[np.ndarray, ...],
    sets: tuple[np.ndarray, ...],
    lists: tuple[np.ndarray, ...],
    entries: tuple[np.ndarray, ...],
    min_score: float,
    reach: int,
    found: tuple[np.ndarray, ...],
) -> int:
    """Settle the documents from this probe on. It pauses for Ctrl-C, and gives the next probe."""
    owners, positions, lists_of = probes
    keys, starts, sizes, sketches = sets
    list_starts, list_ends, smallest, most_spare = lists
    entry_sketches, entry_sizes, entry_positions, entry_owners = entries
    kept, scores, compared_with, is_crowded = found
    # Sets of sizes n and m are alike if they share this much of n + m.
    share = min_score / (1 + min_score)
    work = 0
    while probe < len(owners) and work < _WORK_BETWEEN_PAUSES:
        document, first = owners[probe], probe
        start, size, sketch = starts[document], np.int64(sizes[document]), sketches[document]
        best, best_score, crowded = np.int64(document), 0.0, False
        while probe < len(owners) and owners[probe] == document:
            own, position = lists_of[probe], positions[probe]
            probe += 1
            largest = int((size - position) / share - size + _ROUNDING)
            if smallest[own] > largest or most_spare[own] < share * size - _ROUNDING:
                continue
            end = list_ends[own]
            begin = max(list_starts[own], end - reach)
            crowded |= begin > list_starts[own]
            work += end - begin + 1
            most_unshared = int((1 - 2 * share) * (size + largest) + _ROUNDING)
            for entry in range(np.uint64(begin), np.uint64(end)):
                unshared = np.int64(popcount(sketch ^ entry_sketches[entry]))
                if unshared > most_unshared:
                    continue
                other, other_size = entry_owners[entry], entry_sizes[entry]
                least = share * (size + other_size) - _ROUNDING
                if (
                    size + other_size - unshared < 2 * least
                    or min(size - position, other_size - entry_positions[entry]) < least
                    or compared_with[other] == document
                ):
                    continue
                compared_with[other] = document
                work += size * _WORK_OF_A_KEY_COMPARED
                other_start = starts[other]
                shared = _overlap(
                    keys, start, start + size, other_start, other_start + other_size, least
                )
                score = shared / (size + other_size - shared)
                better = score > best_score or (score == best_score and other < best)
                if score >= min_score and better:
                    best, best_score = other, score
        if best != document:
            kept[document], scores[document] = best, best_score
            continue
        is_crowded[document] = crowded
        for listed in range(first, probe):
            own, position = lists_of[listed], positions[listed]
            entry = list_ends[own]
            list_ends[own] += 1
            entry_sketches[entry], entry_sizes[entry] = sketch, size
            entry_positions[entry], entry_owners[entry] = position, document
            smallest[own] = min(smallest[own], size)
            most_spare[own] = max(most_spare[own], size - position - share * size)
    return probe
