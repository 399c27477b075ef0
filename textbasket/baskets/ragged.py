"""Lists of integers in two arrays: baskets, itemsets and patterns all take this form."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa

from textbasket.core.errors import LimitError
from textbasket.execution.threads import map_threads

_BLOCK_PAIRS = 1 << 17


@dataclass(frozen=True)
class Ragged:
    offsets: np.ndarray
    """int64. List n is members[offsets[n]:offsets[n + 1]]."""
    members: np.ndarray
    """int32."""

    @classmethod
    def of_lengths(cls, lengths: np.ndarray, members: np.ndarray) -> "Ragged":
        return cls(offsets_of(lengths), members)

    @classmethod
    def of_pairs(cls, rows: np.ndarray, members: np.ndarray, size: int) -> "Ragged":
        """Each row's distinct members, rising."""
        bits = int(members.max(initial=0)).bit_length()
        lengths = np.zeros(size, np.int64)

        def distinct(block: tuple[int, int]) -> np.ndarray:
            own = rows[slice(*block)]
            first, span = int(own.min()), int(np.ptp(own)) + 1
            keys: np.ndarray = own.astype(np.uint32 if span << bits < 2**32 else np.int64)
            keys -= first
            keys <<= bits
            keys |= members[slice(*block)].view(np.uint32)
            keys.sort()
            fresh = np.ones(len(keys), bool)
            np.not_equal(keys[1:], keys[:-1], out=fresh[1:])
            keys = keys[fresh]
            for start in range(0, len(keys), _BLOCK_PAIRS):
                np.add.at(lengths[first:], keys[start : start + _BLOCK_PAIRS] >> bits, 1)
            keys &= (1 << bits) - 1
            return keys.astype(np.int32)

        # Most exports keep a basket's lines together, so their blocks can be sorted apart.
        together = (rows[1:] >= rows[:-1]).all()
        cuts = np.unique(np.searchsorted(rows, rows[::_BLOCK_PAIRS])) if together else [0]
        found = map_threads(distinct, list(pairwise([*cuts, len(rows)])), "Grouping")
        kept = np.concatenate([members[:0], *found], dtype=np.int32)
        return cls.of_lengths(lengths, kept)

    @classmethod
    def joined(cls, pieces: Sequence["Ragged"]) -> "Ragged":
        if len(pieces) == 1:
            return pieces[0]
        lengths = np.concatenate([piece.lengths for piece in pieces])
        return cls.of_lengths(lengths, np.concatenate([piece.members for piece in pieces]))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def lengths(self) -> np.ndarray:
        return self.offsets[1:] - self.offsets[:-1]

    def rows(self) -> np.ndarray:
        """The list that each member is in."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.lengths)

    def occurrences(self, size: int) -> np.ndarray:
        counts = np.zeros(size, np.int64)
        np.add.at(counts, self.members, 1)
        return counts

    def holding(self, member: int) -> np.ndarray:
        """The numbers of the lists that hold the member."""
        return np.searchsorted(self.offsets, np.flatnonzero(self.members == member), "right") - 1

    def take(self, rows: np.ndarray) -> "Ragged":
        from textbasket.baskets.gathering import gathered

        return Ragged(*gathered(self.offsets, self.members, rows))

    def keeping(self, kept: np.ndarray) -> "Ragged":
        """The same lists, with only the members that `kept` marks."""
        return Ragged(offsets_of(kept)[self.offsets], self.members[kept])

    def labelled(self, labels: pa.Array, rows: np.ndarray | None = None) -> pa.ListArray:
        """These lists, or the given rows of them, as a result column."""
        lists = self if rows is None else self.take(rows)
        if len(lists.members) >= 2**31:
            raise LimitError("The result holds over two billion items. Raise the thresholds.")
        members = pa.DictionaryArray.from_arrays(lists.members, labels, safe=False)
        return pa.ListArray.from_arrays(lists.offsets.astype(np.int32), members)


def offsets_of(lengths: np.ndarray) -> np.ndarray:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets
