"""The inner loops: counting sets on both sides.

A set is a row of places in `bits`, which has a bitset of the rows for each item. A side is 0 for
the target and 1 for the reference. `logs[n]` is the logarithm of n factorial.
"""

import numpy as np

from textbasket.execution.instructions import popcount
from textbasket.execution.kernels import helper, kernel


@kernel
def set_bits(offsets: np.ndarray, rows: np.ndarray, items: np.ndarray, bits: np.ndarray) -> None:
    for place, item in enumerate(items):
        for row in rows[offsets[item] : offsets[item + 1]]:
            bits[place, row >> 6] |= np.uint64(1) << np.uint64(row & 63)


@helper
def _intersect(bits: np.ndarray, places: np.ndarray, shared: np.ndarray) -> None:
    shared.fill(~np.uint64(0))
    for place in places:
        own = bits[place]
        for word in range(len(shared)):
            shared[word] &= own[word]


@helper
def _list_rows(shared: np.ndarray, rows: np.ndarray) -> np.ndarray:
    size, one = 0, np.uint64(1)
    for word in range(len(shared)):
        left = shared[word]
        while left:
            rows[size] = 64 * word + np.int64(popcount(~left & (left - one)))
            left &= left - one
            size += 1
    return rows[:size]


@kernel
def side_counts(bits: np.ndarray, sets: np.ndarray, target: np.ndarray) -> np.ndarray:
    counts, shared = np.empty((len(sets), 2), np.int64), np.empty_like(target)
    for number in range(len(sets)):
        _intersect(bits, sets[number], shared)
        inside = both = np.int64(0)
        for word in range(len(shared)):
            inside += np.int64(popcount(shared[word] & target[word]))
            both += np.int64(popcount(shared[word]))
        counts[number, 0], counts[number, 1] = inside, both - inside
    return counts


@kernel
def cell_counts(bits: np.ndarray, sets: np.ndarray, cells: np.ndarray, size: int) -> np.ndarray:
    """For each set, how often its rows have each cell. `cells` has a few for each row."""
    counts = np.zeros((len(sets), size), np.int32)
    shared, rows = np.empty(bits.shape[1], np.uint64), np.empty(len(cells), np.uint32)
    for number in range(len(sets)):
        _intersect(bits, sets[number], shared)
        own = counts[number]
        for row in _list_rows(shared, rows):
            for column in range(cells.shape[1]):
                own[cells[row, column]] += 1
    return counts


@helper
def _log_chance(logs: np.ndarray, target: int, reference: int, targets: int, others: int) -> float:
    """As in uncertainty/fisher.py. Only an edit to a kernel's own file refreshes its cache."""
    drawn, total = target + reference, targets + others
    return float(
        (logs[targets] - logs[target] - logs[targets - target])
        + (logs[others] - logs[reference] - logs[others - reference])
        - (logs[total] - logs[drawn] - logs[total - drawn])
    )


@kernel
def extensions(
    bits: np.ndarray,
    sets: np.ndarray,
    below: np.ndarray,
    offsets: np.ndarray,
    members: np.ndarray,
    sides: np.ndarray,
    logs: np.ndarray,
    level: float,
    next_level: float,
) -> np.ndarray:
    """Each set with one more item, numbered `below` its own, where that may matter.

    Gives rows of: set, item, target, reference, whether it may meet `level`, and whether a set
    that holds it may meet `next_level`. No p-value is less than its own table's chance.
    """
    others = int(sides.sum())
    targets = len(sides) - others
    shared, rows = np.empty(bits.shape[1], np.uint64), np.empty(len(sides), np.uint32)
    tally, seen = np.zeros((below.max(), 2), np.int64), np.empty(below.max(), np.int64)
    found = [(0, 0, 0, 0, 0, 0)][:0]
    for number in range(len(sets)):
        _intersect(bits, sets[number], shared)
        own = _list_rows(shared, rows)
        kinds = own_others = 0
        for row in own:
            own_others += sides[row]
            for place in range(offsets[row], offsets[row + 1]):
                item = members[place]
                if item >= below[number]:
                    break
                if tally[item, 0] + tally[item, 1] == 0:
                    seen[kinds] = item
                    kinds += 1
                tally[item, sides[row]] += 1
        for item in seen[:kinds]:
            target, reference = tally[item, 0], tally[item, 1]
            tally[item, 0] = tally[item, 1] = 0
            stands_out = (
                _log_chance(logs, target, reference, targets, others) <= level
                and _log_chance(logs, target, reference, len(own) - own_others, own_others) <= level
            )
            # At best, a further item keeps all the rows of one side and none of the other.
            promises = _log_chance(logs, target, 0, target, reference) <= next_level and (
                _log_chance(logs, target, 0, targets, others) <= next_level
                or _log_chance(logs, 0, reference, targets, others) <= next_level
            )
            if stands_out or promises:
                found.append((number, item, target, reference, int(stands_out), int(promises)))
    table = np.empty((len(found), 6), np.int64)
    for place, one in enumerate(found):
        for column in range(6):
            table[place, column] = one[column]
    return table
