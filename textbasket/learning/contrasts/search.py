"""The search for sets that differ, one length after another.

Sets of plain items are all tried, but for those that can't reach their level. Each set is also
extended by the best ranges of each column of numbers.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from textbasket.baskets.ragged import Ragged
from textbasket.core.errors import LimitError
from textbasket.learning.contrasts import kernels
from textbasket.learning.contrasts.counting import (
    NO_ITEM,
    Counter,
    with_item,
    without_each,
)
from textbasket.learning.contrasts.ranges import Ranges, best_ranges
from textbasket.learning.contrasts.sides import Sides
from textbasket.text.words.ranks import distinct_rows
from textbasket.uncertainty.fisher import fisher_log_p, log_factorials

LEVEL = 0.05
MOST_SETS = 3_000_000
_COST_OF_A_COLUMN = 3
"""Cutting one column of numbers for a set counts as so many sets."""


@dataclass(frozen=True)
class Counted:
    sets: np.ndarray
    counts: np.ndarray

    def __len__(self) -> int:
        return len(self.sets)

    def __getitem__(self, chosen: np.ndarray) -> "Counted":
        return Counted(self.sets[chosen], self.counts[chosen])

    @staticmethod
    def joined(pieces: Sequence["Counted"]) -> "Counted":
        sets, counts = zip(*((one.sets, one.counts) for one in pieces), strict=True)
        return Counted(np.concatenate(sets), np.concatenate(counts))


class Search:
    def __init__(self, sides: Sides, max_length: int, min_count: int) -> None:
        self.sides, self._min_count = sides, min_count
        self._logs = log_factorials(len(sides.contents))
        self.items, rivals = self._testable_items()
        """The source's number for each item of the search, from the commonest."""
        self.ranges = Ranges(sides.numbers, len(self.items), len(sides.contents))
        self.counter = Counter(self._contents(), sides.in_target, self.ranges)
        self._cells = self.counter.cells(self.ranges.steps, self.ranges.width)
        self._longest = max(1, min(max_length, len(self.items) + len(self.ranges)))
        ways = [2**size * max(1, math.comb(rivals, size)) for size in range(self._longest + 1)]
        levels = [math.log(LEVEL) - math.log(count) for count in ways]
        self._levels = np.append(np.minimum.accumulate(levels), -np.inf)
        self._nothing = Counted(np.empty((0, self._longest), np.int64), np.empty((0, 2), np.int64))

    def run(self) -> Counted:
        """The sets that differ significantly, and in which every item adds significantly."""
        plain = np.full((1, self._longest), NO_ITEM)
        with_ranges, found = plain[:0], []
        for length in range(1, self._longest + 1):
            self._check_size(len(plain) + len(with_ranges), length)
            cut, with_ranges = self._with_ranges(np.concatenate([plain, with_ranges]))
            candidates, plain = self._with_items(plain, length)
            found.append(self._passing(Counted.joined([candidates, cut])))
        best = self._best_cuts(Counted.joined(found))
        # An earlier cut point was chosen before the later ones were known.
        several = best.sets[np.count_nonzero(best.sets >= self.ranges.first, axis=1) > 1]
        recut, _ = self._with_ranges(distinct_rows(without_each(several, self.ranges.first)[0])[0])
        return self._best_cuts(Counted.joined([best, self._passing(recut)]))

    def log_levels(self, sets: np.ndarray) -> np.ndarray:
        """Sets of L items, among m, share 0.05 / 2^L: each gets one part in C(m, L) (Webb 2007)."""
        lengths = np.count_nonzero(sets != NO_ITEM, axis=1)
        return np.asarray(self._levels[lengths] - self.ranges.log_rivals(sets))

    def log_p(self, counts: np.ndarray, among: np.ndarray) -> np.ndarray:
        among = np.array(np.broadcast_to(among, counts.shape), np.int64, order="C")
        return fisher_log_p(np.ascontiguousarray(counts, np.int64), among, self._logs)

    def _testable_items(self) -> tuple[np.ndarray, int]:
        """Without those that are too rare to reach the level even if all were on one side, since
        they can't be false findings either (Tarone 1990); and how many share the level."""
        total, fewer = len(self.sides.contents), self.sides.totals.min()
        counts = self.sides.contents.occurrences(len(self.sides.items))
        items = np.argsort(-counts, kind="stable")
        items = items[(counts[items] >= self._min_count) & (counts[items] < total)]
        drawn, logs = np.minimum(counts[items], fewer), self._logs
        least = logs[fewer] - logs[fewer - drawn] - logs[total] + logs[total - drawn]
        rivals = np.arange(1, len(items) + 2) + len(self.sides.numbers)
        able = np.searchsorted(least, np.log(LEVEL / 2 / rivals), "right")
        enough = np.argmax(able + len(self.sides.numbers) <= rivals)
        return items[: able[enough]], int(rivals[enough])

    def _contents(self) -> Ragged:
        numbers = np.full(len(self.sides.items), NO_ITEM, np.int32)
        numbers[self.items] = np.arange(len(self.items))
        members, rows = numbers[self.sides.contents.members], self.sides.contents.rows()
        kept = members != NO_ITEM
        return Ragged.of_pairs(rows[kept], members[kept], len(self.sides.contents))

    def _check_size(self, sets: int, length: int) -> None:
        if sets * (1 + _COST_OF_A_COLUMN * len(self.ranges)) > MOST_SETS and length > 1:
            raise LimitError(
                f"There are too many sets of {length} {self.sides.item_noun}s to compare. Add "
                f"--max-length {length - 1}, or raise --min-count.",
                public=True,
            )

    def _with_items(self, sets: np.ndarray, length: int) -> tuple[Counted, np.ndarray]:
        """The longer sets that are worth a test, and those that are worth extending."""
        below = sets[:, length - 2] if length > 1 else np.array([len(self.items)])
        contents, levels = self.counter.contents, self._levels[length : length + 2] + 1e-9
        rows = (contents.offsets, contents.members, self.counter.sides)

        def extend(bits: np.ndarray, places: np.ndarray, own: slice) -> tuple[Counted, np.ndarray]:
            found = kernels.extensions(bits, places, below[own].copy(), *rows, self._logs, *levels)
            found = found[found[:, 2] + found[:, 3] >= self._min_count]
            longer = Counted(with_item(sets[own][found[:, 0]], found[:, 1]), found[:, 2:4])
            return longer[found[:, 4] > 0], longer.sets[found[:, 5] > 0]

        candidates, promising = [self._nothing], [self._nothing.sets]
        for tested, extended in self.counter.batches(extend, sets):
            candidates.append(tested)
            promising.append(extended)
            self._check_size(sum(map(len, candidates)), length)
            self._check_size(sum(map(len, promising)), length + 1)
        return Counted.joined(candidates), np.concatenate(promising)

    def _with_ranges(self, sets: np.ndarray) -> tuple[Counted, np.ndarray]:
        """As `_with_items`."""
        shape = (len(self.ranges), self.ranges.width, 2)

        def extend(
            bits: np.ndarray, places: np.ndarray, own: slice
        ) -> list[tuple[Counted, Counted]]:
            steps = kernels.cell_counts(bits, places, self._cells, math.prod(shape))
            columns = steps.reshape(-1, *shape).swapaxes(0, 1)
            return [self._cut(sets[own], column, counts) for column, counts in enumerate(columns)]

        batches = self.counter.batches(extend, sets) if len(self.ranges) else ()
        pairs = [(self._nothing, self._nothing), *(pair for batch in batches for pair in batch)]
        candidates, promising = map(Counted.joined, zip(*pairs, strict=True))
        return candidates, distinct_rows(promising.sets)[0]

    def _cut(self, sets: np.ndarray, column: int, steps: np.ndarray) -> tuple[Counted, Counted]:
        """`steps[set, step, side]` counts the sets' rows in that column."""
        end, totals = self.ranges.ends[column], self.sides.totals
        free = (self.ranges.by_column(sets) != self.ranges.first + column).all(axis=1)
        if end < 2 or not free.any():
            return self._nothing, self._nothing
        sets, whole = sets[free], np.einsum("ijk->ik", steps)[free].astype(np.int64)
        before = np.zeros((len(sets), end + 1, 2), np.int64)
        np.cumsum(steps[free, :end], axis=1, out=before[:, 1:])
        low, high = best_ranges(before, whole[:, 0] / whole.sum(axis=1), totals[0] / totals.sum())
        owners, choice = np.nonzero((low < high) & (high - low < end))
        low, high = low[owners, choice], high[owners, choice]
        counts = before[owners, high] - before[owners, low]
        longer = with_item(sets[owners], self.ranges.item(np.array(column), low, high))
        large = counts.sum(axis=1) >= self._min_count
        adds = self.log_p(counts, whole[owners]) <= self.log_levels(longer)
        promises = (choice < 2) & counts.all(axis=1) & (longer[:, -1] == NO_ITEM)
        return Counted(longer, counts)[large & adds], Counted(longer, counts)[large & promises]

    def _passing(self, found: Counted) -> Counted:
        sets, places = distinct_rows(found.sets)
        counts = np.empty((len(sets), 2), np.int64)
        counts[places] = found.counts
        found = Counted(sets, counts)[
            self.log_p(counts, self.sides.totals) <= self.log_levels(sets)
        ]
        for simpler in (without_each, self.ranges.widened):
            others, owners = simpler(found.sets)
            own, among = found.counts[owners], self.counter.counts(others)
            excess = own[:, 0] * among[:, 1] - own[:, 1] * among[:, 0]
            adds = excess * self.sides.differences(own) > 0
            levels = self.log_levels(found.sets)[owners[adds]]
            adds[adds] = self.log_p(own[adds], among[adds]) <= levels
            found = found[np.bincount(owners[~adds], minlength=len(found)) == 0]
        return found

    def _best_cuts(self, found: Counted) -> Counted:
        """Of the sets that differ only in their cut points, the strongest rise and fall."""
        differences = self.sides.differences(found.counts)
        order = np.argsort(-np.abs(differences), kind="stable")
        _, kinds = distinct_rows(
            np.column_stack([self.ranges.by_column(found.sets), differences > 0])
        )
        return found[order[np.unique(kinds[order], return_index=True)[1]]]
