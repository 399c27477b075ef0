"""Whether a sequential rule is more than chance. It must pass two tests.

Customers who come often and buy much will buy anything later, and an autumn item follows every
spring one. So the consequent must beat its rate in other purchases of the same time and size.

Customers who like both sides buy them in either order. So more of them must match the rule as
they shopped than with their visits reversed.
"""

import math
from functools import partial, reduce

import numpy as np

from textbasket.baskets.ragged import Ragged
from textbasket.baskets.rules.fisher import LEVEL
from textbasket.baskets.sequences.arrays import OPENS
from textbasket.baskets.sequences.histories import Histories
from textbasket.baskets.sequences.limits import Limits
from textbasket.baskets.sequences.population import Population
from textbasket.execution.kernels import lean_helper, lean_kernel
from textbasket.execution.threads import map_threads

_MOST_PERIODS, _EVENTS_A_PERIOD = 50, 50
_LONGEST_RULE = 62
"""Each of a rule's items takes one bit."""
_UNIT = 1 << 30
"""Chances are added as integers, so that the order of the customers does not matter."""
_RULES_PER_TASK = 64
_FORWARDS, _BACKWARDS, _EXPECTED = range(3)


def against_chance(
    population: Population,
    limits: Limits,
    codes: Ragged,
    consequents: Ragged,
    both: np.ndarray,
    antecedents: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Each rule's adjusted lift, and whether it is significant. The lists are of item numbers;
    `both` and `antecedents` count customers."""
    from scipy.special import bdtrc

    if not len(codes):
        return np.empty(0), np.empty(0, bool)
    numbers: dict[tuple[int, ...], int] = {}
    lists = np.split(consequents.members, consequents.offsets[1:-1])
    kinds = np.array([numbers.setdefault(tuple(one.tolist()), len(numbers)) for one in lists])
    shards, edges = population.shards, _period_edges(population)
    held, room = np.sum(shards.gather(partial(_by_period, edges, list(numbers))), axis=0)
    rates = held / np.maximum(room, 1)
    tally = partial(_tally, limits, codes, edges, rates, kinds)
    forwards, backwards, units = np.sum(shards.gather(tally, "Testing"), axis=0).T
    expected = np.where(codes.lengths > _LONGEST_RULE, np.nan, np.maximum(units, 1) / _UNIT)
    # Unequal chances vary less than equal ones of the same mean, so the binomial is cautious.
    by_rate = bdtrc(both - 1, antecedents, np.minimum(expected / antecedents, 1))
    by_order = bdtrc(forwards - 1, forwards + backwards, 0.5)
    # m items make at most m^L 2^(L-1) patterns of L items, which share 1 / 2^(L-1) of the level.
    items = np.count_nonzero(population.counts)
    levels = np.exp(math.log(4 * LEVEL) - codes.lengths * math.log(4 * items))
    return both / expected, (by_rate < levels) & (by_order < levels)


def _clock(histories: Histories) -> np.ndarray:
    """Each event's time or, with no times, its place in its history."""
    if histories.times is None:
        return np.arange(len(histories.events)) - histories.firsts
    return np.asarray(histories.instants[histories.moments])


def _period_edges(population: Population) -> np.ndarray:
    found = population.shards.gather(lambda one: np.unique(_clock(one), return_counts=True))
    moments, events = map(np.concatenate, zip(*found, strict=True))
    order = np.argsort(moments)
    periods = min(_MOST_PERIODS, events.sum() // _EVENTS_A_PERIOD + 1)
    shares = np.arange(1, periods) * events.sum() // periods
    return np.unique(moments[order][np.searchsorted(np.cumsum(events[order]), shares, "right")])


def _by_period(edges: np.ndarray, sets: list[tuple[int, ...]], histories: Histories) -> np.ndarray:
    """For each set and period: the events that hold the set, and the room for it in all events,
    which is the number of ways to pick so many of their items."""
    periods, holders = np.searchsorted(edges, _clock(histories), "right"), histories.holders
    size, ways, rooms = len(edges) + 1, np.ones(len(periods)), []
    for taken in range(max(map(len, sets))):
        ways = ways * np.maximum(histories.events.lengths - taken, 0)
        rooms.append(np.bincount(periods, ways, size))

    def held(items: tuple[int, ...]) -> np.ndarray:
        each = (holders.members[holders.offsets[one] : holders.offsets[one + 1]] for one in items)
        events = reduce(partial(np.intersect1d, assume_unique=True), each)
        return np.bincount(periods[events], minlength=size)

    return np.array([list(map(held, sets)), [rooms[len(items) - 1] for items in sets]], float)


def _tally(
    limits: Limits,
    codes: Ragged,
    edges: np.ndarray,
    rates: np.ndarray,
    kinds: np.ndarray,
    histories: Histories,
) -> np.ndarray:
    holders, finals = histories.holders, histories.finals
    by_event = (
        histories.firsts,
        finals,
        histories.reach(limits.max_gap, "--max-gap"),
        histories.reach(limits.max_span, "--max-span"),
        histories.events.lengths,
        np.searchsorted(edges, _clock(histories), "right"),
    )
    tallies = np.zeros((len(codes), 3), np.int64)

    def count(first: int) -> None:
        rules = (codes.offsets[first:], codes.members, kinds[first:], rates)
        scratch = np.zeros((2, len(finals)), np.int64)
        own, needs = tallies[first : first + _RULES_PER_TASK], np.empty(_LONGEST_RULE, np.int64)
        _count(*rules, holders.offsets, holders.members, *by_event, needs, scratch, own)

    list(map_threads(count, range(0, len(codes), _RULES_PER_TASK), "Testing"))
    return tallies


@lean_helper
def _keep(starts: np.ndarray, held: np.ndarray, need: int, first: int, last: int, way: int) -> bool:
    """Close the open events that lack the needed items. Says whether any is left."""
    found = False
    for event in range(first, last + 1):
        if held[first + last - event if way == _BACKWARDS else event] & need != need:
            starts[event] = -1
        found |= starts[event] >= 0
    return found


@lean_helper
def _open(starts: np.ndarray, gaps: np.ndarray, spans: np.ndarray, first: int, last: int) -> None:
    """From where matches end to where they may go on. The latest match reaches farthest."""
    start = reach = -1
    for event in range(first, last + 1):
        ending = starts[event]
        starts[event] = start if event <= reach else -1
        if ending >= 0:
            start, reach = ending, min(gaps[event], spans[ending])


@lean_kernel
def _count(
    offsets: np.ndarray,
    codes: np.ndarray,
    kinds: np.ndarray,
    rates: np.ndarray,
    item_offsets: np.ndarray,
    item_events: np.ndarray,
    firsts: np.ndarray,
    finals: np.ndarray,
    gaps: np.ndarray,
    spans: np.ndarray,
    sizes: np.ndarray,
    periods: np.ndarray,
    needs: np.ndarray,
    scratch: np.ndarray,
    tallies: np.ndarray,
) -> None:
    """For each rule: the customers who match it only forwards, those who do only backwards, and
    the number expected to. `starts` has the latest start of a match at each event, or -1."""
    held, starts = scratch[0], scratch[1]
    for rule in range(len(tallies)):
        own = codes[offsets[rule] : offsets[rule + 1]]
        if len(own) > _LONGEST_RULE:
            continue
        steps = width = 0
        for bit in range(len(own)):
            if own[bit] & OPENS:
                needs[steps], steps, width = 0, steps + 1, 0
            needs[steps - 1] |= 1 << bit
            width += 1
            for index in range(item_offsets[own[bit] >> 1], item_offsets[(own[bit] >> 1) + 1]):
                held[item_events[index]] |= 1 << bit
        last = -1
        for index in range(item_offsets[own[0] >> 1], item_offsets[(own[0] >> 1) + 1]):
            if item_events[index] <= last:
                continue
            first, last = firsts[item_events[index]], finals[item_events[index]]
            lead, never = 0, 1.0
            for way in (_FORWARDS, _BACKWARDS):
                for event in range(first, last + 1):
                    starts[event] = event
                step = 0
                while step < steps - 1 and _keep(starts, held, needs[step], first, last, way):
                    _open(starts, gaps, spans, first, last)
                    step += 1
                if step < steps - 1:
                    continue
                for event in range(first, last + 1 if way == _FORWARDS else first):
                    chance = rates[kinds[rule], periods[event]] * (starts[event] >= 0)
                    for taken in range(width):
                        chance *= max(sizes[event] - taken, 0)
                    never *= max(1 - chance, 0.0)
                if _keep(starts, held, needs[step], first, last, way):
                    lead += 1 if way == _FORWARDS else -1
            tallies[rule, _FORWARDS] += lead > 0
            tallies[rule, _BACKWARDS] += lead < 0
            tallies[rule, _EXPECTED] += int((1 - never) * _UNIT)
        for code in own:
            for index in range(item_offsets[code >> 1], item_offsets[(code >> 1) + 1]):
                held[item_events[index]] = 0
