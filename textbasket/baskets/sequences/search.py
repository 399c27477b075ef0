"""The search shared out among threads, with the memory that its kernel asks for."""

from contextlib import nullcontext
from functools import partial

import numpy as np

from textbasket.baskets.excess import watching_for_excess
from textbasket.baskets.itemsets.search import UNLIMITED
from textbasket.baskets.ragged import Ragged, offsets_of
from textbasket.baskets.sequences import arrays
from textbasket.baskets.sequences.arrays import IS_RESULT, LENGTH, Database, Goal, Space
from textbasket.baskets.sequences.histories import Histories
from textbasket.baskets.sequences.limits import Limits
from textbasket.baskets.sequences.patterns import Patterns, patterns_of
from textbasket.baskets.sequences.population import Population
from textbasket.baskets.sequences.prefixspan import mine_tasks
from textbasket.baskets.shuffling import group_count
from textbasket.baskets.thresholds import TooManyResults
from textbasket.core.errors import LimitError
from textbasket.core.run import current_run
from textbasket.execution.kernels import switch
from textbasket.execution.threads import map_threads

_SHARES_PER_THREAD = 6
_FEW_TOKENS = 1 << 12
_LONG_HISTORY = 50
_LONGEST_WALK = 40
_STACK_ALLOWANCE = 1 << 24
_STACK_A_TOKEN = 16


def find_patterns(
    population: Population, limits: Limits, min_count: int, limit: int, *, waits: bool = False
) -> Patterns:
    """In no particular order. Raises TooManyResults past the limit."""
    counts, shards = population.counts, population.shards
    mine = partial(_mine, limits, min_count, limit, waits, np.flatnonzero(counts >= min_count))
    if not shards.spread:
        return shards.first(partial(mine, counts >= min_count))
    # A group of first items gets the customers who bought one of them.
    groups = group_count(shards, int(counts.sum()))
    ranks = np.argsort(np.argsort(-counts, kind="stable"))
    firsts = [(ranks % groups == group) & (counts >= min_count) for group in range(groups)]
    mined = shards.exchange(
        lambda histories: dict(enumerate(map(histories.with_any, firsts))),
        lambda group, *pieces: mine(firsts[group], Histories.joined(pieces)),
    )
    if sum(mined.gather(len, "Mining")) > limit:
        raise TooManyResults
    return Patterns.joined(mined.gather(lambda found: found))


def _mine(
    limits: Limits,
    min_count: int,
    limit: int,
    waits: bool,
    items: np.ndarray,
    firsts: np.ndarray,
    histories: Histories,
) -> Patterns:
    """The patterns of `items` that begin with one that `firsts` marks."""
    data = _database(histories, limits, items, firsts, waits)
    has_gap, has_span = (
        not np.array_equal(reach, data.finals) for reach in (data.gap_last, data.span_last)
    )
    one_item_events = len(histories.events) == len(histories.events.members)
    goal = Goal(
        min_count=min(min_count, UNLIMITED),
        min_length=min(limits.min_length or 1, UNLIMITED),
        max_length=min(limits.max_length or UNLIMITED, UNLIMITED),
        limit=min(limit, UNLIMITED),
        closed=limits.closed,
        new_items=limits.new_items,
        has_gap=has_gap,
        has_span=has_span,
        first_match_only=one_item_events and not (has_gap or has_span),
        longest_history=int((data.finals - data.firsts).max(initial=0)) + 1 if limits.closed else 0,
    )
    if not goal.closed and len(data.tokens) > _LONG_HISTORY * len(histories):
        _refuse_early(histories, limits, firsts, data._replace(times=np.empty(0)), goal)
    return patterns_of(_search(data, goal), items, limit)


def _database(
    histories: Histories, limits: Limits, items: np.ndarray, firsts: np.ndarray, waits: bool
) -> Database:
    numbers = np.full(len(histories.items), -1, np.int32)
    numbers[items] = np.arange(len(items))
    item, event = numbers.take(histories.events.members), histories.rows
    if len(items) < len(numbers):
        kept = np.flatnonzero(item >= 0)
        item, event = item.take(kept), event.take(kept)
    tokens = np.append(event.astype(np.int64) << 32 | item, arrays.SENTINEL)
    places = Ragged.of_pairs(item, np.arange(len(item), dtype=np.int32), len(items))
    gap_last = histories.reach(limits.max_gap, "--max-gap")
    events = np.arange(len(histories.events) * limits.closed, dtype=np.int32)
    return Database(
        tokens=tokens,
        item_offsets=places.offsets,
        item_places=places.members,
        counts=(histories.counts * firsts)[items],
        finals=histories.finals,
        gap_last=gap_last,
        span_last=histories.reach(limits.max_span, "--max-span"),
        times=histories.instants[histories.moments] if waits else np.empty(0),
        event_offsets=offsets_of(
            np.bincount(event, minlength=len(events)) if len(events) else events
        ),
        firsts=np.searchsorted(histories.finals, events),
        gap_first=np.searchsorted(gap_last, events),
    )


def _refuse_early(
    histories: Histories, limits: Limits, firsts: np.ndarray, data: Database, goal: Goal
) -> None:
    """In long histories a pattern is slow to extend, but those of the greatest length allowed
    cost almost nothing. So while their numbers head for the limit, count the short ones first.
    Patterns of the commonest items alone are cheap too, since there is less to read."""
    shorter, growth = int(np.count_nonzero(data.counts)), len(data.counts)
    for length in range(2, goal.max_length):
        if growth < 4 or shorter * growth**2 < goal.limit or length < goal.min_length - 1:
            return
        if length == 3 and goal.has_gap:
            common = np.argsort(-histories.counts, kind="stable")
            for size in (len(data.counts) // 128, len(data.counts) // 32):
                _search(_database(histories, limits, np.sort(common[:size]), firsts, False), goal)
        trees = _search(data, goal._replace(max_length=length))
        longest = sum(int(tree[tree[:, LENGTH] == length, IS_RESULT].sum()) for tree, _ in trees)
        if length >= goal.min_length:
            shorter, growth = longest, longest // shorter


def _search(data: Database, goal: Goal) -> list[tuple[np.ndarray, np.ndarray]]:
    few = len(data.tokens) < _FEW_TOKENS
    # With every step a result, the limit ends the search soon: a small group needs no threads.
    brief = few and not goal.closed and goal.min_length <= 2
    wanted = 1 if brief else (1 if few else _SHARES_PER_THREAD) * current_run().jobs
    tasks = _tasks(data, wanted)
    shares = max(1, min(len(tasks), wanted))
    found, stop = np.zeros(shares, np.int64), np.zeros(1, np.int64)

    def search(share: int) -> tuple[np.ndarray, np.ndarray]:
        own = tasks[share::shares].copy()
        space, rows = _mined(data, _space(data), goal, own, found, share, stop)
        return space.tree[:rows], space.waits[:rows]

    # The other kinds have `_refuse_early`, and a long pattern proves their excess.
    watch = (
        watching_for_excess(_Walk(data, goal), goal.limit, stop) if goal.closed else nullcontext()
    )
    with watch:
        trees = list(map_threads(search, range(shares), "Mining", None if brief else stop))
    if found.sum() > goal.limit:
        raise TooManyResults
    return trees


def _mined(
    data: Database, space: Space, goal: Goal, tasks: np.ndarray, found: np.ndarray, share: int,
    stop: np.ndarray,
) -> tuple[Space, int]:  # fmt: skip
    """The space, grown as needed, and the rows of its tree."""
    needs = switch(goal.closed), switch(len(data.times))
    while True:
        ended, rows = mine_tasks(data, space, goal, tasks, found, share, stop, *needs)
        if ended:
            return space, rows
        space = _grown(space, len(data.tokens))


class _Walk:
    """An estimate of the number of patterns, from one path down the search's tree."""

    def __init__(self, data: Database, goal: Goal) -> None:
        self._data, self._goal = data._replace(times=np.empty(0)), goal._replace(limit=UNLIMITED)
        self._space = _space(data)

    def __call__(self, random: np.random.Generator) -> float:
        promise = self._data.counts.astype(float) ** 3
        if not promise.any():
            return 0.0
        item = random.choice(len(promise), p=promise / promise.sum())
        space = self._space._replace(dice=random.random(_LONGEST_WALK))
        space.frames[0] = 0
        task, found, stop = np.array([[item, 0, 1]]), np.zeros(1, np.int64), np.zeros(1, np.int64)
        self._space, rows = _mined(self._data, space, self._goal, task, found, 0, stop)
        weights = np.cumprod([promise.sum() / promise[item], *self._space.waits[:rows]])
        return float(weights[:rows] @ self._space.tree[:rows, IS_RESULT])


def _tasks(data: Database, shares: int) -> np.ndarray:
    """Rows of (item, part, parts), the heaviest first. An item's work grows about as the square
    of its count, and no task should have more than one share of it."""
    work = data.counts.astype(float) ** 2
    parts = np.ceil(work * shares / max(work.sum(), 1)).astype(np.int64)
    order = np.argsort(-work / np.maximum(parts, 1), kind="stable")
    items = np.repeat(order, parts[order])
    part = np.arange(len(items)) - np.repeat(offsets_of(parts[order])[:-1], parts[order])
    return np.column_stack([items, part, parts[items]])


def _space(data: Database) -> Space:
    codes, rows, depth = 2 * len(data.counts) + 1, 1 << 13, 32
    commonest = int(np.diff(data.item_offsets).max(initial=0))
    return Space(
        tree=np.empty((rows, arrays.TREE_FIELDS), np.int32),
        waits=np.empty(rows),
        frames=np.zeros((depth, arrays.FRAME_FIELDS), np.int64),
        path=np.empty(depth, np.int64),
        subpatterns=np.empty(depth),
        children=np.empty((2 * codes, 4), np.int64),
        occurrences=np.empty((commonest + (1 << 17), 4), np.int32),
        tokens=np.empty(1 << 18, np.int64),
        starts=np.empty(0, np.int64),
        votes=np.zeros(0, np.int64),
        tally=np.zeros(codes, np.int64),
        cursors=np.zeros(codes, np.int64),
        seen=np.zeros(codes, np.int64),
        touched=np.empty(codes, np.int64),
        customer_waits=np.empty(commonest),
        dice=np.empty(0),
        clock=np.zeros(1, np.int64),
        needs=np.zeros(arrays.VOTES + 1, np.int64),
    )


def _grown(space: Space, tokens: int) -> Space:
    if space.needs[arrays.CHILDREN :].max() > min(
        _STACK_ALLOWANCE + _STACK_A_TOKEN * tokens, UNLIMITED
    ):
        raise LimitError(
            f"Patterns of {space.needs[arrays.PATH] - 1:,} items and more take too much memory "
            "to follow. Set --max-length, or raise --min-support or --min-count."
        )
    larger = {}
    for name, array, needed in zip(space._fields, space, space.needs, strict=False):
        if needed > len(array):
            larger[name] = np.zeros((2 * needed, *array.shape[1:]), array.dtype)
            larger[name][: len(array)] = array
    return space._replace(**larger)
