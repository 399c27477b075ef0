"""Ranges of numbers as items, and the cut points that suit the target."""

from collections.abc import Mapping

import numpy as np

from textbasket.baskets.attributes.bins import range_name, round_edges

_MOST_STEPS, _FEWEST_STEPS, _ROWS_A_STEP = 100, 20, 25


class Ranges:
    """Each column is cut into fine steps, and a range is the steps from `low` to before `high`.

    As an item it has a number from `first` on, which spells out its column and those two.
    """

    def __init__(self, numbers: Mapping[str, np.ndarray], first: int, rows: int) -> None:
        self.names, self.first = list(numbers), first
        self._edges: list[np.ndarray] = []
        self.steps = np.empty((rows, len(numbers)), np.uint8)
        """Each row's step in each column. A blank has the last, which is in no range."""
        for column, own in enumerate(numbers.values()):
            values, places, counts = np.unique(own, return_inverse=True, return_counts=True)
            known = ~np.isnan(values)
            # Fewer steps have rounder edges, and few rows can't place a cut finely anyway.
            enough = max(_FEWEST_STEPS, min(rows // _ROWS_A_STEP, _MOST_STEPS))
            wanted = _MOST_STEPS if known.sum() <= _MOST_STEPS else enough
            self._edges.append(round_edges(values[known], counts[known], wanted, slack=0.5))
            steps = np.searchsorted(self._edges[-1], values, "right")
            self.steps[:, column] = np.where(known, steps, _MOST_STEPS)[places]
        self.ends = np.array([len(edges) + 1 for edges in self._edges], np.int64)
        self.width = _MOST_STEPS + 1

    def __len__(self) -> int:
        return len(self.names)

    def item(self, column: np.ndarray, low: np.ndarray | int, high: np.ndarray) -> np.ndarray:
        return np.asarray(self.first + (column * self.width + low) * self.width + high)

    def parts(self, items: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The column, `low` and `high` of items that are ranges."""
        rest, high = np.divmod(items - self.first, self.width)
        return *np.divmod(rest, self.width), high

    def name(self, item: int) -> str:
        column, low, high = map(int, self.parts(np.array(item)))
        edges = [None, *self._edges[column].tolist(), None]
        return range_name(self.names[column], edges[low], edges[high])

    def by_column(self, sets: np.ndarray) -> np.ndarray:
        """With one number for all the ranges of a column."""
        return np.where(sets < self.first, sets, self.first + self.parts(sets)[0])

    def log_rivals(self, sets: np.ndarray) -> np.ndarray:
        """For each set, among how many choices of cut points its level is shared. Half of a
        column's share is for the ranges with one cut point, and half for those with two."""
        logs, is_range = np.zeros(sets.shape), sets >= self.first
        column, low, high = self.parts(sets[is_range])
        cuts = self.ends[column] - 1
        logs[is_range] = np.log(np.where((low > 0) & (high <= cuts), cuts * (cuts - 1), 4 * cuts))
        return np.asarray(logs.sum(axis=1))

    def widened(self, sets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The sets that have a range with two cut points, less either one; and whose each is."""
        owners, places = np.nonzero(sets >= self.first)
        column, low, high = self.parts(sets[owners, places])
        closed = np.tile((low > 0) & (high < self.ends[column]), 2)
        opened = np.append(self.item(column, 0, high), self.item(column, low, self.ends[column]))
        owners, places = np.tile(owners, 2)[closed], np.tile(places, 2)[closed]
        wider = sets[owners]
        wider[np.arange(len(wider)), places] = opened[closed]
        return wider, owners


def best_ranges(
    before: np.ndarray, rates: np.ndarray, overall_rate: float
) -> tuple[np.ndarray, np.ndarray]:
    """`low` and `high` of the twelve ranges that are worth a test, for each of some sets.

    `before[set, step, side]` counts a set's rows in the earlier steps of one column, and `rates`
    is the target's share of each set's rows. For a rise and for a fall, ranges are chosen with an
    open top, an open bottom and neither: once to differ most from all the rows, and once to add
    most to the set. The first two are a rise and a fall that add most.
    """
    target, rows = before[..., 0].astype(np.float32), before[..., 0] + before[..., 1]
    rows = rows.astype(np.float32)
    local = target - rows * rates[:, None].astype(np.float32)
    overall = target - rows * np.float32(overall_rate)
    bottom, top = np.zeros(len(rows), np.int64), np.full(len(rows), rows.shape[1] - 1)
    found = [_best_run(excess) for excess in (local, -local, overall, -overall)]
    # In standard errors, so that a few rows at one end can stand out.
    spread = np.sqrt(np.maximum(rows * (rows[:, -1:] - rows), 1))
    for under, over in (
        (local / spread, (local[:, -1:] - local) / spread),
        (overall, overall[:, -1:] - overall),
    ):
        for best in (np.argmax, np.argmin):
            found += [(bottom, 1 + best(under[:, 1:-1], 1)), (1 + best(over[:, 1:-1], 1), top)]
    low, high = np.array(found).transpose(1, 2, 0)
    return low, high


def _best_run(sums: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The places between which each row of running sums gains most."""
    high = np.argmax(sums - np.minimum.accumulate(sums, axis=1), axis=1)
    earlier = np.arange(sums.shape[1]) <= high[:, None]
    return np.argmin(np.where(earlier, sums, np.inf), axis=1), high
