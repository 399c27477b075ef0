"""Frequent patterns as lists of codes, and as result columns."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from textbasket.baskets.itemsets.ordering import commonest_first
from textbasket.baskets.ragged import Ragged, offsets_of
from textbasket.baskets.sequences.arrays import CODE, COUNT, IS_RESULT, LENGTH, OPENS, PARENT
from textbasket.core.errors import LimitError
from textbasket.execution.kernels import lean_kernel

_MOST_ITEMS = 150_000_000
_ITEMS_A_RESULT = 15


@dataclass(frozen=True)
class Patterns:
    codes: Ragged
    """As arrays.py describes them, with places in `items`."""
    counts: np.ndarray
    antecedent_counts: np.ndarray
    """Of the pattern before its last event; 0 for a single event."""
    waits: np.ndarray
    """The median wait for the last event, where that was asked for."""
    items: np.ndarray
    """The item numbers that occur, rising."""

    @classmethod
    def joined(cls, pieces: Sequence["Patterns"]) -> "Patterns":
        columns = zip(
            *((one.counts, one.antecedent_counts, one.waits) for one in pieces), strict=True
        )
        counts, antecedent_counts, waits = map(np.concatenate, columns)
        codes = Ragged.joined([one.codes for one in pieces])
        return cls(codes, counts, antecedent_counts, waits, pieces[0].items)

    def __len__(self) -> int:
        return len(self.counts)

    def order(self) -> np.ndarray:
        """Commonest first, then shortest, then alphabetically."""
        return commonest_first(self.counts, self.codes)


def labelled_events(codes: Ragged, labels: pa.Array) -> pa.ListArray:
    """Patterns as a column of lists of lists of items."""
    starts = np.flatnonzero(np.append(codes.members & OPENS, OPENS))
    events = Ragged(starts, codes.members >> 1).labelled(labels)
    return pa.ListArray.from_arrays(np.searchsorted(starts, codes.offsets).astype(np.int32), events)


def patterns_of(
    found: list[tuple[np.ndarray, np.ndarray]], items: np.ndarray, limit: int
) -> Patterns:
    """`found` has each thread's tree and waits."""
    rows = [np.flatnonzero(tree[:, IS_RESULT]) for tree, _ in found]
    pieces = list(zip(found, rows, strict=True))
    offsets = offsets_of(np.concatenate([tree[some, LENGTH] for (tree, _), some in pieces]))
    if offsets[-1] > max(_MOST_ITEMS, _ITEMS_A_RESULT * limit):
        raise LimitError(
            f"The patterns hold {offsets[-1]:,} items in all. Set --max-length, raise "
            "--min-support or --min-count, or raise --max-results."
        )
    members = np.empty(offsets[-1], np.int32)
    counts = np.zeros((len(offsets) - 1, 2), np.int64)
    first = 0
    for (tree, _), some in pieces:
        _spell_out(tree, some, offsets[first:], members, counts[first:])
        first += len(some)
    waits = np.concatenate([waits[some] for (_, waits), some in pieces])
    return Patterns(Ragged(offsets, members), counts[:, 0], counts[:, 1], waits, items)


@lean_kernel
def _spell_out(
    tree: np.ndarray, rows: np.ndarray, offsets: np.ndarray, members: np.ndarray, counts: np.ndarray
) -> None:
    for index in range(len(rows)):
        row = rows[index]
        counts[index, 0] = tree[row, COUNT]
        for place in range(offsets[index + 1] - 1, offsets[index] - 1, -1):
            members[place], row = tree[row, CODE], tree[row, PARENT]
            if members[place] & OPENS and row >= 0 and not counts[index, 1]:
                counts[index, 1] = tree[row, COUNT]
