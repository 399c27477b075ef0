"""The counts of many sets at a time. Sets are the rows of an array, padded with NO_ITEM."""

from collections.abc import Callable, Iterator
from typing import TypeVar

import numpy as np

from textbasket.baskets.ragged import Ragged
from textbasket.execution.threads import map_threads
from textbasket.learning.contrasts import kernels
from textbasket.learning.contrasts.ranges import Ranges
from textbasket.text.words.ranks import distinct_rows

R = TypeVar("R")
NO_ITEM = -1
_BITS_A_BATCH = 1 << 27
_MOST_IN_BATCH, _FEWEST_IN_BATCH = 4096, 64


class Counter:
    def __init__(self, contents: Ragged, in_target: np.ndarray, ranges: Ranges) -> None:
        self.contents, self.ranges = contents, ranges
        self.sides = (~in_target).astype(np.uint8)
        self._holders = Ragged.of_pairs(contents.members, contents.rows(), ranges.first)
        self._all, self._target = _packed(np.ones_like(in_target)), _packed(in_target)
        self._under = np.zeros((len(ranges), ranges.width, len(self._all)), np.uint64)
        for column, steps in enumerate(np.ascontiguousarray(ranges.steps.T)):
            for step in range(1, ranges.ends[column] + 1):
                self._under[column, step] = _packed(steps < step)

    def batches(
        self, work: Callable[[np.ndarray, np.ndarray, slice], R], sets: np.ndarray
    ) -> Iterator[R]:
        """`work(bits, places, own)` for each batch `sets[own]`, as the kernels take it."""
        size = int(np.clip(_BITS_A_BATCH // len(self.sides), _FEWEST_IN_BATCH, _MOST_IN_BATCH))

        def batch(start: int) -> R:
            own = slice(start, start + size)
            items, places = np.unique(sets[own].ravel(), return_inverse=True)
            return work(self._bitsets(items), places.reshape(sets[own].shape), own)

        return map_threads(batch, range(0, len(sets), size), "Comparing")

    def counts(self, sets: np.ndarray) -> np.ndarray:
        """The rows that hold each set, on either side."""
        sets, places = distinct_rows(sets)
        found = self.batches(
            lambda bits, some, _: kernels.side_counts(bits, some, self._target), sets
        )
        return np.concatenate([np.empty((0, 2), np.int64), *found])[places]

    def cells(self, steps: np.ndarray, width: int) -> np.ndarray:
        """Each row's places in an array of [column, step, side], for `kernels.cell_counts`."""
        cells = (steps + width * np.arange(steps.shape[1])) * 2 + self.sides[:, None]
        return np.ascontiguousarray(cells, np.uint32)

    def _bitsets(self, items: np.ndarray) -> np.ndarray:
        """Of rising items."""
        bits = np.zeros((len(items), len(self._all)), np.uint64)
        plain = slice(*np.searchsorted(items, [0, self.ranges.first]))
        bits[: plain.start] = self._all
        kernels.set_bits(self._holders.offsets, self._holders.members, items[plain], bits[plain])
        column, low, high = self.ranges.parts(items[plain.stop :])
        bits[plain.stop :] = self._under[column, high] & ~self._under[column, low]
        return bits


def falling(sets: np.ndarray) -> np.ndarray:
    """The one way to write a set: ranges, then items from the rarest, then padding."""
    return -np.sort(-sets, axis=1)


def with_item(sets: np.ndarray, items: np.ndarray) -> np.ndarray:
    """The sets must have room."""
    return falling(np.column_stack([sets[:, :-1], items]))


def without_each(sets: np.ndarray, least: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Each set less each of its items from `least` on, and whose each of those is."""
    owners, places = np.nonzero(sets >= least)
    shorter = sets[owners]
    shorter[np.arange(len(shorter)), places] = NO_ITEM
    return falling(shorter), owners


def _packed(marks: np.ndarray) -> np.ndarray:
    packed = np.zeros(-(-len(marks) // 64) * 8, np.uint8)
    packed[: -(-len(marks) // 8)] = np.packbits(marks, bitorder="little")
    return packed.view(np.uint64)
