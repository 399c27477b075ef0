"""One step of the search: from a pattern's occurrences to those of its extensions.

Of two matches that end at one event, the one that starts later serves for both; and a match
that ends later never has to start earlier. So an event need only be tried after the nearest
occurrence before it, and each token is read once, whatever the gap and the span.

These are compiled into prefixspan.py's kernel: touch that file after an edit here.
"""

import numpy as np

from textbasket.baskets.sequences.arrays import (
    EVENT,
    FINAL,
    LOW,
    OPENS,
    PLACE,
    SENTINEL,
    START,
    Database,
    Goal,
    Space,
)
from textbasket.execution.kernels import lean_helper

u64 = np.uint64


@lean_helper
def _reach(data: Database, goal: Goal, found: np.ndarray, index: int) -> int:
    """The last event that may follow an occurrence."""
    if goal.has_gap or goal.has_span:
        by_gap = data.gap_last[u64(found[u64(index), EVENT])]
        return int(min(by_gap, data.span_last[u64(found[u64(index), START])]))
    return int(found[u64(index), FINAL])


@lean_helper
def _bounds(data: Database, goal: Goal, found: np.ndarray, index: int, end: int) -> tuple[int, int]:
    """Tokens below the first bound join the occurrence's event; below the second, follow it."""
    last = _reach(data, goal, found, index)
    if index + 1 < end:
        last = min(last, found[u64(index + 1), EVENT])
    return (found[u64(index), EVENT] + 1) << 32, (last + 1) << 32


@lean_helper
def _new_pass(data: Database, space: Space) -> int:
    """A customer's stamp for this pass is this plus their last event."""
    first = space.clock[0] + 1
    space.clock[0] = first + len(data.finals)
    return first


@lean_helper
def count_extensions(
    data: Database, space: Space, goal: Goal, tokens: np.ndarray, first: int, end: int
) -> int:
    """Fill `tally`, and list the codes that were met in `touched`. Gives their number."""
    found, tally, seen = space.occurrences, space.tally, space.seen
    this_pass, distinct = _new_pass(data, space), 0
    for index in range(first, end):
        place, stamp = found[u64(index), PLACE] + 1, this_pass + found[u64(index), FINAL]
        joining, following = _bounds(data, goal, found, index, end)
        while tokens[u64(place)] < following:
            token = tokens[u64(place)]
            code = u64(2 * (token & LOW) + (token >= joining))
            before = tally[code]
            space.touched[u64(distinct)] = code
            distinct += before == 0
            tally[code] = before + (1 << 32) + (seen[code] != stamp)
            seen[code] = stamp
            place += 1
    return distinct


@lean_helper
def project(
    data: Database, space: Space, goal: Goal, tokens: np.ndarray, first: int, end: int, top: int
) -> int:
    """Copy what lies after the occurrences to the stack, without the items that extend nothing,
    and point the occurrences at the copy. Gives the new top of the stack."""
    found, tally, copy = space.occurrences, space.tally, space.tokens
    for index in range(first, end):
        place, bound = found[u64(index), PLACE] + 1, (_reach(data, goal, found, index) + 1) << 32
        if index + 1 < end:
            bound = min(bound, tokens[u64(found[u64(index + 1), PLACE])])
        copy[u64(top)], found[u64(index), PLACE] = tokens[u64(place - 1)], top
        top += 1
        while tokens[u64(place)] < bound:
            token = tokens[u64(place)]
            code = 2 * (token & LOW)
            copy[u64(top)] = token
            top += tally[u64(code)] | tally[u64(code + OPENS)] != 0
            place += 1
    copy[u64(top)] = SENTINEL
    return top + 1


@lean_helper
def deliver(
    data: Database, space: Space, goal: Goal, tokens: np.ndarray, first: int, end: int
) -> None:
    """Write each extension's occurrences at its cursor. To save a branch, unwanted ones are
    written too: to row 0, or to the spare row after each list."""
    found, cursors, seen = space.occurrences, space.cursors, space.seen
    this_pass, every_match = _new_pass(data, space), not goal.first_match_only
    for index in range(first, end):
        place = found[u64(index), PLACE] + 1
        start, final = found[u64(index), START], found[u64(index), FINAL]
        joining, following = _bounds(data, goal, found, index, end)
        while tokens[u64(place)] < following:
            token = tokens[u64(place)]
            code = u64(2 * (token & LOW) + (token >= joining))
            row = cursors[code]
            found[u64(row), PLACE], found[u64(row), EVENT] = place, token >> 32
            found[u64(row), START], found[u64(row), FINAL] = start, final
            cursors[code] = row + ((row != 0) & (every_match | (seen[code] != this_pass + final)))
            seen[code] = this_pass + final
            place += 1


@lean_helper
def median_wait(
    data: Database, space: Space, goal: Goal, cause: int, first: int, end: int
) -> float:
    """From the antecedent, whose occurrences start at `cause`, to each customer's first match."""
    found, waits, size = space.occurrences, space.customer_waits, 0
    for index in range(first, end):
        if index == first or found[index, FINAL] != found[index - 1, FINAL]:
            while _reach(data, goal, found, cause) < found[index, EVENT]:
                cause += 1
            waits[size] = data.times[found[index, EVENT]] - data.times[found[cause, EVENT]]
            size += 1
    _select(waits, size, size // 2)
    below = waits[0]
    for index in range((size + 1) // 2):
        below = max(below, waits[index])
    return (below + waits[size // 2]) / 2


@lean_helper
def _select(values: np.ndarray, size: int, rank: int) -> None:
    """Hoare's Find: put the value of this rank in its place, with none greater before it."""
    low, high = 0, size - 1
    while low < high:
        pivot, left, right = values[rank], low, high
        while left <= right:
            while values[u64(left)] < pivot:
                left += 1
            while pivot < values[u64(right)]:
                right -= 1
            if left <= right:
                values[u64(left)], values[u64(right)] = values[u64(right)], values[u64(left)]
                left, right = left + 1, right - 1
        low, high = (left if right < rank else low), (right if rank < left else high)
