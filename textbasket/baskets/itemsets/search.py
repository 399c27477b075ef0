"""Frequent itemsets: the search shared out among threads, and its results as sorted lists."""

from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.baskets.baskets import Baskets
from textbasket.baskets.excess import watching_for_excess
from textbasket.baskets.itemsets import eclat
from textbasket.baskets.itemsets.database import Database, build_database
from textbasket.baskets.itemsets.dealing import baskets_for_groups, joined
from textbasket.baskets.itemsets.eclat import ALL, CLOSED, COUNT, ITEM, LENGTH, PARENT, Goal, Space
from textbasket.baskets.itemsets.ordering import commonest_first
from textbasket.baskets.itemsets.walk import closed_estimate
from textbasket.baskets.ragged import Ragged, offsets_of
from textbasket.baskets.shuffling import group_count
from textbasket.baskets.thresholds import TooManyResults
from textbasket.core.run import current_run
from textbasket.execution.kernels import lean_kernel, switch
from textbasket.execution.threads import map_threads

UNLIMITED = 1 << 30
_ROWS_WORTH_THREADS = 1 << 16
_MOST_REMEMBERED = 1 << 17
_FEW_OCCURRENCES, _MANY_OCCURRENCES = 1 << 12, 1 << 20


@dataclass(frozen=True)
class Itemsets:
    lists: Ragged
    """Places in `items`, rising within each list."""
    counts: np.ndarray
    items: np.ndarray
    """The item numbers that may occur, in the alphabetical order of their names."""

    def __len__(self) -> int:
        return len(self.counts)

    def order(self) -> np.ndarray:
        """Commonest first, then shortest, then alphabetically."""
        return commonest_first(self.counts, self.lists)

    def take(self, rows: np.ndarray) -> "Itemsets":
        return replace(self, lists=self.lists.take(rows), counts=self.counts[rows])

    def labelled(self, baskets: Baskets, rows: np.ndarray | None = None) -> pa.ListArray:
        return self.lists.labelled(baskets.items.take(self.items), rows)


def goal_of(
    min_count: int,
    limit: int,
    kind: int = ALL,
    min_length: int | None = None,
    max_length: int | None = None,
) -> Goal:
    longest = min(UNLIMITED, UNLIMITED if max_length is None else max_length)
    sizes = (min(int(min_count), 1 << 40), min(min_length or 1, UNLIMITED), min(limit, UNLIMITED))
    return Goal(sizes[0], kind, sizes[1], longest, sizes[2])


class Miner:
    """Searches some baskets, but not again for itemsets that its last search has met."""

    def __init__(self, baskets: Baskets) -> None:
        self.baskets = baskets
        self._last: tuple[Goal, Itemsets] | None = None

    def find(self, goal: Goal) -> Itemsets:
        """In no particular order."""
        if self._last is None or not _covers(self._last[0], goal):
            found = find_itemsets(self.baskets, goal)
            self._last = (goal, found) if len(found) <= _MOST_REMEMBERED else None
            return found
        earlier, found = self._last
        if goal.min_length < earlier.min_length:
            places = np.arange(len(found.items) + 1)
            lists = Ragged.joined([Ragged(places, places[:-1].astype(np.int32)), found.lists])
            counts = np.concatenate([self.baskets.counts[found.items], found.counts])
            found = Itemsets(lists, counts, found.items)
        if goal.min_count > earlier.min_count or goal.min_length > earlier.min_length:
            wanted = (found.counts >= goal.min_count) & (found.lists.lengths >= goal.min_length)
            found = found.take(np.flatnonzero(wanted))
        if len(found) > goal.limit:
            raise TooManyResults
        return found


def _covers(earlier: Goal, goal: Goal) -> bool:
    """Single items need no search."""
    return (
        earlier.kind == goal.kind == ALL
        and earlier.max_length == goal.max_length
        and earlier.min_count <= goal.min_count
        and earlier.min_length <= max(goal.min_length, 2)
    )


def find_itemsets(baskets: Baskets, goal: Goal) -> Itemsets:
    """In no particular order."""
    counts, shards = baskets.counts, baskets.shards
    frequent = np.flatnonzero(counts >= goal.min_count) if goal.max_length else counts[:0]
    by_name = pc.sort_indices(baskets.items.take(frequent)).to_numpy()
    mine = partial(_mine, goal, counts, frequent, np.argsort(by_name).astype(np.int32))
    if not shards.spread:
        return Itemsets(*mine(1, 0, baskets.contents), frequent[by_name])
    groups = group_count(shards, int(counts[frequent].sum()))
    mined = shards.exchange(
        partial(baskets_for_groups, frequent, groups, goal.kind != ALL),
        lambda group, *pieces: mine(groups, group, joined(pieces)),
    )
    if sum(mined.gather(lambda found: len(found[1]), "Mining")) > goal.limit:
        raise TooManyResults
    lists, found = zip(*mined.gather(lambda found: found), strict=True)
    return Itemsets(Ragged.joined(lists), np.concatenate(found), frequent[by_name])


def _mine(
    goal: Goal,
    counts: np.ndarray,
    frequent: np.ndarray,
    places: np.ndarray,
    groups: int,
    group: int,
    contents: Ragged,
) -> tuple[Ragged, np.ndarray]:
    """The itemsets whose rarest item is in the group, and their counts."""
    data = build_database(contents, counts, frequent, goal.kind != ALL)
    # Rare items have the most partners, so they go first.
    items = np.arange(len(frequent) - 1 - group, -1, -groups)
    # Many shares keep the threads evenly busy, but each takes a moment to set up.
    per_thread = 2 if len(data.occurrences) < _MANY_OCCURRENCES else 8
    # With every step a result, the limit ends the search soon: a small group needs no threads.
    brief = len(data.occurrences) < _FEW_OCCURRENCES and goal.kind == ALL and goal.min_length <= 2
    shares = 1 if brief else max(1, min(len(items), per_thread * current_run().jobs))
    found, stop = np.zeros(shares, np.int64), np.zeros(1, np.int64)

    def search(share: int) -> np.ndarray:
        return _search(data, goal, items[share::shares].copy(), found, share, stop)

    # Closed itemsets come one by one, where the others come in multitudes.
    walk = partial(closed_estimate, data, goal, items)
    with watching_for_excess(walk, goal.limit, stop) if goal.kind == CLOSED else nullcontext():
        trees = list(map_threads(search, range(shares), "Mining", None if brief else stop))
    if found.sum() > goal.limit:
        raise TooManyResults
    return lists_of(trees, goal, places)


def _search(
    data: Database, goal: Goal, items: np.ndarray, found: np.ndarray, share: int, stop: np.ndarray
) -> np.ndarray:
    size = len(data.counts) + 2
    # Shifts change at most 32 times, and each change may leave most of a word unused.
    words = int((data.ends - data.firsts).max(initial=0)) // 64 + 34
    space = Space(
        tree=np.empty((size + (1 << 17), 4), np.int32),
        bits=np.empty(1 << 18, np.uint64),
        entries=np.empty(size + (1 << 14), np.int64),
        slot_items=np.empty(size + (1 << 14), np.int32),
        perfect=np.empty(size, np.int32),
        frames=np.empty((size, eclat.FRAME_FIELDS), np.int64),
        tally=np.zeros(size, np.int32),
        probe=np.zeros(size, np.int32),
        partners=np.empty(size, np.int64),
        gathered=np.empty(size, np.uint64),
        basket_of_bit=np.empty(64 * words, np.int64),
        word_shifts=np.empty(words, np.uint64),
    )
    rows, blocking = 0, switch(goal.kind != ALL)
    while True:
        status, done, rows = eclat.mine_items(
            data, space, goal, items, rows, found, share, stop, blocking
        )
        items = items[done:]
        if status in (eclat.DONE, eclat.STOPPED):
            return space.tree[:rows]
        # Memory that is never touched costs nothing, so each step can be generous.
        if status == eclat.TREE_FULL:
            tree = np.empty(
                (len(space.tree) * (16 if len(space.tree) < 1 << 22 else 2), 4), np.int32
            )
            tree[:rows] = space.tree[:rows]
            space = space._replace(tree=tree)
        else:
            space = space._replace(
                bits=np.empty(4 * len(space.bits), np.uint64),
                entries=np.empty(4 * len(space.entries), np.int64),
                slot_items=np.empty(4 * len(space.entries), np.int32),
            )


def lists_of(trees: list[np.ndarray], goal: Goal, places: np.ndarray) -> tuple[Ragged, np.ndarray]:
    def is_result(tree: np.ndarray) -> np.ndarray:
        lengths = tree[:, LENGTH]
        return (tree[:, COUNT] > 0) & (lengths >= goal.min_length) & (lengths <= goal.max_length)

    kept = [is_result(tree) for tree in trees]
    firsts = offsets_of(np.array([len(tree) for tree in trees]))
    starts = np.zeros(firsts[-1] + 1, np.int64)
    for tree, results, first in zip(trees, kept, firsts, strict=False):
        np.multiply(tree[:, LENGTH], results, out=starts[first + 1 :][: len(tree)])
    np.cumsum(starts, out=starts)
    members = np.empty(starts[-1], np.int32)

    def spell_out(share: int) -> np.ndarray:
        _spell_out(trees[share], places, starts[firsts[share] : firsts[share + 1] + 1], members)
        return trees[share][:, COUNT][kept[share]]

    shares, few = range(len(trees)), firsts[-1] < _ROWS_WORTH_THREADS
    listed = map(spell_out, shares) if few else map_threads(spell_out, shares, "Listing")
    counts = np.concatenate(list(listed), dtype=int)
    offsets = starts if len(counts) == firsts[-1] else starts[np.concatenate([*kept, [True]])]
    return Ragged(offsets, members), counts


@lean_kernel
def _spell_out(
    tree: np.ndarray, places: np.ndarray, starts: np.ndarray, members: np.ndarray
) -> None:
    """Write each row that has room: a copy of the nearest ancestor that was written, with the
    items in between inserted in order."""
    for row in range(len(tree)):
        start = end = starts[row]
        if starts[row + 1] == start:
            continue
        ancestor = int(tree[row, PARENT])
        while ancestor >= 0 and starts[ancestor + 1] == starts[ancestor]:
            ancestor = int(tree[ancestor, PARENT])
        if ancestor >= 0:
            for place in range(starts[ancestor], starts[ancestor + 1]):
                members[np.uint64(end)] = members[np.uint64(place)]
                end += 1
        step = row
        while step != ancestor:
            item, place = places[tree[step, ITEM]], end
            while place > start and members[np.uint64(place - 1)] > item:
                members[np.uint64(place)] = members[np.uint64(place - 1)]
                place -= 1
            members[np.uint64(place)] = item
            end += 1
            step = int(tree[step, PARENT])
