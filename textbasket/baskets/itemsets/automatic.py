"""The automatic support, and the standing orders that would decide it.

An order of 25 items that comes every week makes 33 million itemsets as common as itself. A support
high enough to hide those would hide all else, so patterns are sought in the other baskets.
"""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import count as counting
from math import comb
from typing import NamedTuple

import numpy as np

from textbasket.baskets.baskets import Baskets
from textbasket.baskets.itemsets.constraints import baskets_with
from textbasket.baskets.itemsets.eclat import CLOSED, Goal
from textbasket.baskets.itemsets.search import Itemsets, Miner
from textbasket.baskets.ragged import offsets_of
from textbasket.baskets.thresholds import (
    READABLE_PATTERNS,
    READABLE_RULES,
    SET_ASIDE,
    TRIAL_LIMIT,
    TooManyResults,
    least_sensible_count,
    note_shortened,
    readable_count,
)
from textbasket.core.notes import counted, listed, note

_MOST_ORDERS = 20
_USUAL_SHARE = 0.6
"""An order's items are in this share of its baskets, and its baskets hold this share of them."""
_MOST_HELD_BY_OTHERS = 1 / 3
"""Where the other baskets hold more of an order's items, the data is simply dense."""


class Scope(NamedTuple):
    """Where to search, and for what."""

    miner: Miner
    min_count: int
    max_length: int
    narrowed: dict[str, int]
    """For the table `thresholds`."""


def automatic_count(miner: Miner, goal: Goal, required: Sequence[int] = ()) -> int:
    """A count that gives a readable number of the goal's itemsets, around any required items."""
    return _Trials(miner, goal, required).count


def automatic_scope(
    baskets: Baskets, goal: Goal, required: Sequence[int] = (), *, for_rules: bool = False
) -> Scope:
    """The automatic count of the baskets that are no standing order."""
    miner = Miner(baskets)
    trials = _Trials(miner, goal, required)
    orders: list[tuple[np.ndarray, int]] = []
    smallest = _smallest_flood(goal.max_length, for_rules)
    while len(orders) < _MOST_ORDERS and (
        found := _standing_order(miner.baskets, trials, smallest)
    ):
        order, others = found
        orders.append((order, len(miner.baskets) - len(others)))
        miner = Miner(others)
        trials = _Trials(miner, goal, required)
    if orders and not trials.seeds():
        # Nothing else is there to be hidden.
        longest = min(goal.max_length, max(2, goal.min_length, len(required) + 1))
        note_shortened(longest)
        miner = Miner(baskets)
        count = automatic_count(miner, goal._replace(max_length=longest), required)
        return Scope(miner, count, longest, {"max_length": longest})
    for order, copies in orders:
        names = listed(sorted(baskets.items.take(order).to_pylist()), 3)
        note(
            f"{counted(copies, 'basket')} repeat one order of {len(order):,} items ({names}). "
            + SET_ASIDE,
            public=True,
        )
    narrowed = {"set_aside": len(baskets) - len(miner.baskets)} if orders else {}
    return Scope(miner, trials.count, goal.max_length, narrowed)


class _Trials:
    """The search for the count, and what it came across."""

    def __init__(self, miner: Miner, goal: Goal, required: Sequence[int]) -> None:
        self.required, baskets = list(required), miner.baskets
        self._miner = Miner(baskets_with(baskets, required)) if required else miner
        # Maximal itemsets do not simply grow in number as the count falls; closed ones do.
        self._goal = goal._replace(
            kind=min(goal.kind, CLOSED),
            min_length=max(1, max(goal.min_length, 2) - len(required)),
            max_length=max(0, goal.max_length - len(required)),
            limit=TRIAL_LIMIT,
        )
        self._found: Itemsets | None = None
        total = len(self._miner.baskets)
        self.floor = least_sensible_count(total, about_one_item=bool(required))
        if required:
            self.count = readable_count(self._trial, self.floor, total)
            return
        # 64 items make 2,016 pairs, so in sparse data the answer lies below the 64th item's count.
        common = np.sort(baskets.counts)[-64:] if total else np.zeros(1, int)
        self.count = readable_count(self._trial, self.floor, int(common[-1]), int(common[0]) // 3)

    def _trial(self, min_count: int) -> np.ndarray:
        self._found = self._miner.find(self._goal._replace(min_count=min_count))
        return self._found.counts

    def seeds(self) -> list[list[int]]:
        """The longest of the commonest itemsets, and the most typical one. If a standing order
        has decided the count, one of them is part of it."""
        found = self._found
        if found is None or (len(found) < READABLE_PATTERNS and self.count > self.floor):
            # Itemsets are countless just below the count, but the closed ones are not.
            closed = self._goal._replace(kind=CLOSED, min_count=max(self.floor, self.count - 1))
            with suppress(TooManyResults):
                found = self._miner.find(closed._replace(max_length=TRIAL_LIMIT))
        if found is None or not len(found):
            return []
        lists, seeds = found.lists, []
        uses = offsets_of(lists.occurrences(len(found.items))[lists.members])
        for merits in (lists.lengths, np.diff(uses[lists.offsets])):
            best = found.take(np.flatnonzero(merits == merits.max()))
            seeds.append(found.items[best.lists.take(best.order()[:1]).members].tolist())
        return [seed + self.required for seed in seeds[: 1 + (seeds[0] != seeds[1])]]


@cache
def _smallest_flood(max_length: int, for_rules: bool) -> int:
    """The size of an order whose own patterns are half of a readable result."""

    def patterns(size: int) -> int:
        lengths = range(2, min(size, max(max_length, 2)) + 1)
        return sum(comb(size, n) * (2**n - 2 if for_rules else 1) for n in lengths)

    readable = READABLE_RULES if for_rules else READABLE_PATTERNS
    return next(size for size in counting(2) if patterns(size) >= readable / 2)


def _standing_order(
    baskets: Baskets, trials: _Trials, smallest: int
) -> tuple[np.ndarray, Baskets] | None:
    """Its items, and the baskets that do not repeat it."""
    if baskets.sizes[smallest:].sum() < trials.floor:
        return None
    for seed in trials.seeds():
        around = baskets_with(baskets, seed)
        order = np.union1d(seed, np.flatnonzero(around.counts >= _USUAL_SHARE * len(around)))
        if len(order) < smallest or 2 * around.sizes[: 2 * len(order)].sum() < len(around):
            continue
        others = baskets.derived(partial(_without, order))
        repeats, held_by_others = len(baskets) - len(others), others.counts[order].sum()
        if (
            repeats >= max(trials.floor, trials.count / 2)
            and baskets.counts[order].sum() - held_by_others >= smallest * repeats
            and held_by_others <= _MOST_HELD_BY_OTHERS * len(order) * len(others)
        ):
            return order, others
    return None


def _without(order: np.ndarray, baskets: Baskets) -> Baskets:
    """A repeat may lack some of the order's items, and have as many again of its own."""
    contents = baskets.contents
    held = contents.keeping(np.isin(contents.members, order)).lengths
    repeats = (held >= _USUAL_SHARE * len(order)) & (contents.lengths <= 2 * len(order))
    return baskets.holding(contents.take(np.flatnonzero(~repeats)))
