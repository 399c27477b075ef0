"""Whether an item can be added to a pattern at no loss: the tests of BIDE (Wang and Han 2004),
widened to events of several items, gaps and spans.

A pattern of n events has 2n + 1 *slots*: slot 2i is a new event before event i, and slot 2i + 1
is event i itself. Each customer votes for the (slot, item) pairs that fit their history, and
a pair stays in the running while it has had every vote.

These are compiled into prefixspan.py's kernel: touch that file after an edit here.
"""

import numpy as np

from textbasket.baskets.sequences.arrays import (
    EVENT,
    FINAL,
    LOW,
    OPENS,
    START,
    Database,
    Goal,
    Space,
)
from textbasket.execution.kernels import lean_helper

_NONE = -1
u64 = np.uint64


@lean_helper
def _holds(data: Database, event: int, path: np.ndarray, first: int, end: int) -> bool:
    for place in range(data.event_offsets[u64(event)], data.event_offsets[u64(event + 1)]):
        first += data.tokens[u64(place)] & LOW == path[u64(first)] >> 1
        if first == end:
            return True
    return False


@lean_helper
def _match_forwards(data: Database, space: Space, length: int, low: int, width: int) -> None:
    """Row i of `starts`: for each event from `low`, the latest start of a match of the pattern's
    first i events that it may follow."""
    starts, row, first = space.starts, 0, 0
    for step in range(width):
        starts[u64(step)] = low + step
    for end in range(1, length + 1):
        if end < length and not space.path[end] & OPENS:
            continue
        start = reach = _NONE
        for step in range(width):
            starts[u64(row + width + step)] = start if low + step <= reach else _NONE
            if starts[u64(row + step)] != _NONE and _holds(
                data, low + step, space.path, first, end
            ):
                start, reach = starts[u64(row + step)], data.gap_last[u64(low + step)]
        row, first = row + width, end


@lean_helper
def _vote(data: Database, space: Space, slot: int, event: int, bound: int, banned: int) -> int:
    """Vote for an event's items below `bound`. Gives how many of them are in the running."""
    stamp, running = space.clock[0], 0
    for place in range(data.event_offsets[u64(event)], data.event_offsets[u64(event + 1)]):
        item = data.tokens[u64(place)] & LOW
        key = u64(slot * len(data.counts) + item)
        last = space.votes[key]
        has_all = last != banned if stamp == banned + 1 else last == stamp - 1
        if has_all and item < bound and space.seen[u64(2 * item)] != stamp:
            space.votes[key] = stamp
            running += 1
    return running


@lean_helper
def _vote_backwards(
    data: Database, space: Space, length: int, events: int, low: int, width: int, banned: int,
    pinned: bool,
) -> int:  # fmt: skip
    """Match from the last event to the first, and vote wherever the two directions meet.
    If `pinned`, matches must end at the window's last event."""
    starts, path, ends = space.starts, space.path, (events + 1) * width
    running, end = 0, length
    for step in range(width):
        event, start = low + step, starts[u64(events * width + step)]
        starts[u64(ends + step)] = _NONE if pinned and step < width - 1 else event
        if not pinned and start != _NONE and event <= data.span_last[u64(start)]:
            running += _vote(data, space, 2 * events, event, LOW, banned)
    for first in range(length - 1, -1, -1):
        if not path[first] & OPENS:
            continue
        events -= 1
        # A later item in the last event is for the search itself to add.
        bound = path[length - 1] >> 1 if pinned and end == length else LOW
        nearest = finish = _NONE
        for step in range(width - 1, -1, -1):
            event, start = low + step, starts[u64(events * width + step)]
            latest = _NONE if start == _NONE else data.span_last[u64(start)]
            as_member = starts[u64(ends + step)]
            as_new = finish if nearest <= data.gap_last[u64(event)] else _NONE
            starts[u64(ends + step)] = as_new
            if _NONE < as_new <= latest:
                running += _vote(data, space, 2 * events, event, LOW, banned)
            if as_member != _NONE and _holds(data, event, path, first, end):
                nearest, finish = event, as_member
                if as_member <= latest:
                    running += _vote(data, space, 2 * events + 1, event, bound, banned)
        end = first
    return running


@lean_helper
def _ban_own_items(space: Space, goal: Goal, items: int, length: int) -> int:
    """Gives the number of events in the pattern."""
    space.clock[0] += 1
    events = 0
    for place in range(length):
        events += space.path[place] & OPENS
        space.votes[(2 * events - 1) * items + (space.path[place] >> 1)] = space.clock[0]
    for place in range(length if goal.new_items else 0):
        for slot in range(2 * events + 1):
            space.votes[slot * items + (space.path[place] >> 1)] = space.clock[0]
    return events


@lean_helper
def _ban_later_items(data: Database, space: Space, event: int, item: int) -> None:
    """An extension might use these, and then they could not be added a second time."""
    for place in range(data.event_offsets[event], data.event_offsets[data.finals[event] + 1]):
        if data.tokens[place] > event << 32 | item:
            space.seen[2 * (data.tokens[place] & LOW)] = space.clock[0]


@lean_helper
def takes_an_item(
    data: Database, space: Space, goal: Goal, length: int, first: int, end: int, pinned: bool,
    stop: np.ndarray,
) -> bool:  # fmt: skip
    """Whether one item fits one slot for all the pattern's customers: then it is not closed.

    If `pinned`, the item must fit every occurrence without moving its end: then no extension of
    the pattern is closed either.
    """
    found = space.occurrences
    events = _ban_own_items(space, goal, len(data.counts), length)
    banned = space.clock[0]
    for index in range(first, end):
        if not pinned and index > first and found[index, FINAL] == found[index - 1, FINAL]:
            continue
        space.clock[0] += 1
        low, high = int(data.firsts[found[index, EVENT]]), int(found[index, FINAL])
        if pinned:
            low = high = int(found[index, EVENT])
            for _ in range(events):
                low = int(data.gap_first[low])
            if goal.has_span:
                low = int(found[index, START])
            if goal.new_items:
                _ban_later_items(data, space, high, space.path[length - 1] >> 1)
        if data.event_offsets[high + 1] - data.event_offsets[low] <= length:
            return False
        width = high + 1 - low
        _match_forwards(data, space, length, low, width)
        if stop[0] or not _vote_backwards(data, space, length, events, low, width, banned, pinned):
            return False
    return True
