"""The itemset search: Eclat (Zaki 2000) on bitsets, with LCM's closure test (Uno et al. 2004).

Each item is a task: it finds the itemsets whose rarest item it is, using bitsets over its own
baskets alone. An item that is in every basket of an itemset is a *perfect extension*: it is set
aside and added to the results afterwards, not searched. For closed and maximal itemsets, items
that another branch owns are carried along as *blockers*.

Results form a tree: a row is its parent's itemset plus one item. Indices are cast to unsigned
in the inner loops, where numba's handling of negative indices would prevent vectorising.
"""

from typing import Any, NamedTuple

import numpy as np

from textbasket.baskets.itemsets.database import LENGTH_BITS, SHIFT_BITS, Database
from textbasket.execution.instructions import popcount, prefetch
from textbasket.execution.kernels import lean_helper, lean_kernel

ALL, CLOSED, MAXIMAL = range(3)
DONE, TREE_FULL, BITS_FULL, STOPPED = range(4)
PARENT, ITEM, COUNT, LENGTH = range(4)
FRAME_FIELDS = 8
_FIRST, _NEXT, _END, _ROW, _START, _PERFECT_FROM, _PERFECT_END, _FOUND = range(FRAME_FIELDS)
_BLOCKED, _NO_ROOM = -1, -2
_LOW = (1 << 32) - 1
_AHEAD = 8
# Casts for numba. To the type checker, all these integers are alike.
u32: Any = np.uint32
u64: Any = np.uint64
i64: Any = np.int64


class Goal(NamedTuple):
    min_count: int
    kind: int
    min_length: int
    max_length: int
    limit: int


class Space(NamedTuple):
    """One thread's working memory."""

    tree: np.ndarray
    bits: np.ndarray
    """A stack of bitsets, one for each slot."""
    entries: np.ndarray
    """A stack of count << 32 | slot. Each level has its blockers, then its candidates."""
    slot_items: np.ndarray
    perfect: np.ndarray
    frames: np.ndarray
    tally: np.ndarray
    """By item. All zero between tasks."""
    probe: np.ndarray
    partners: np.ndarray
    gathered: np.ndarray
    basket_of_bit: np.ndarray
    word_shifts: np.ndarray


@lean_helper
def _sort(keys: np.ndarray, first: int, end: int) -> None:
    """Shell sort: most of these ranges are short."""
    gap = 1
    while gap * 9 < end - first:
        gap = gap * 3 + 1
    while gap:
        for place in range(first + gap, end):
            key = keys[u64(place)]
            while place >= first + gap and keys[u64(place - gap)] > key:
                keys[u64(place)] = keys[u64(place - gap)]
                place -= gap
            keys[u64(place)] = key
        gap //= 3


@lean_helper
def _intersect(space: Space, words: int, left: int, right: int, into: int) -> int:
    bits, count = space.bits, 0
    for word in range(words):
        both = bits[u64(left * words + word)] & bits[u64(right * words + word)]
        bits[u64(into * words + word)] = both
        count += i64(u64(popcount(both)) << (space.word_shifts[u64(word)] & u64(63)))
    return count


@lean_helper
def _places(occurrence: int) -> tuple[int, int]:
    start = occurrence >> (LENGTH_BITS + SHIFT_BITS)
    return start, start + (occurrence >> SHIFT_BITS & ((1 << LENGTH_BITS) - 1))


@lean_helper
def _shift(occurrence: int) -> int:
    return occurrence & ((1 << SHIFT_BITS) - 1)


@lean_helper
def _add_up(data: Database, occurrence: int, tally: np.ndarray) -> int:
    """Count a basket's items. Gives how many they are."""
    (start, end), weight = _places(occurrence), 1 << _shift(occurrence)
    for place in range(start, end):
        tally[u32(data.members[u64(place)])] += weight
    return end - start


@lean_helper
def _frequent_partners(data: Database, space: Space, goal: Goal, item: int) -> tuple[int, int]:
    """Write count << 32 | item to `partners`. Gives their number, and the items visited."""
    tally, first, last = space.tally, data.firsts[item], data.ends[item]
    bound = item if goal.kind == ALL else len(data.counts)
    size = visits = 0
    for index in range(first, last):
        prefetch(data.members, _places(data.occurrences[u64(min(index + _AHEAD, last - 1))])[0])
        visits += _add_up(data, data.occurrences[u64(index)], tally)
    # Clear the tally by whichever is shorter: all the items, or the baskets again.
    by_basket = 4 * visits < bound
    for index in range(first, last if by_basket else first + 1):
        start, end = _places(data.occurrences[u64(index)]) if by_basket else (0, bound)
        for place in range(start, end):
            other = i64(data.members[u64(place)]) if by_basket else place
            if tally[u64(other)] >= goal.min_count:
                space.partners[size] = i64(tally[u64(other)]) << 32 | other
                size += 1
            tally[u64(other)] = 0
    return size, visits


@lean_helper
def _open_item(data: Database, space: Space, goal: Goal, item: int) -> tuple[int, int, int, int]:
    """Make an item's first level. Gives the first candidate, the end of the entries, the number
    of perfect extensions, and the usual number of items that a basket adds."""
    distinct, visits = _frequent_partners(data, space, goal, item)
    blockers = size = perfect = 0
    blocked = False
    for index in range(distinct):
        count, other = space.partners[index] >> 32, space.partners[index] & _LOW
        if other == item:
            continue
        if count == data.counts[item]:
            blocked |= other > item
            space.perfect[perfect] = other
            perfect += 1
            continue
        space.slot_items[size] = other
        space.entries[size] = count << 32 | size
        if other > item:
            space.entries[size], space.entries[blockers] = (
                space.entries[blockers],
                space.entries[size],
            )
            blockers += 1
        size += 1
    breadth = visits // max(data.ends[item] - data.firsts[item], 1)
    return (_BLOCKED if blocked else blockers), size, perfect, breadth


@lean_helper
def _build_bitsets(data: Database, space: Space, item: int, size: int) -> int:
    """Gives the words in a bitset, or _NO_ROOM. All the bits of one word have the same shift."""
    bit = shift = 0
    for index in range(data.firsts[item], data.ends[item]):
        occurrence = data.occurrences[u64(index)]
        while _shift(occurrence) != shift and bit & 63:
            space.basket_of_bit[u64(bit)] = 0  # An empty basket.
            bit += 1
        shift = _shift(occurrence)
        space.basket_of_bit[u64(bit)], space.word_shifts[u64(bit >> 6)] = occurrence, shift
        bit += 1
    words = (bit + 63) >> 6
    if (size + 1) * words > len(space.bits):
        return _NO_ROOM
    # A word at a time is gathered for every item, in a table small enough to stay in the cache.
    # Items with no slot write to it too, which saves a branch; nobody reads theirs.
    for word in range(words):
        for slot in range(size):
            space.gathered[u32(space.slot_items[u64(slot)])] = 0
        for position in range(64 * word, min(64 * word + 64, bit)):
            prefetch(
                data.members, _places(space.basket_of_bit[u64(min(position + _AHEAD, bit - 1))])[0]
            )
            (start, end), mask = (
                _places(space.basket_of_bit[u64(position)]),
                u64(1) << u64(position & 63),
            )
            for place in range(start, end):
                space.gathered[u32(data.members[u64(place)])] |= mask
        for slot in range(size):
            space.bits[u64(slot * words + word)] = space.gathered[u32(space.slot_items[u64(slot)])]
    return words


@lean_helper
def _count_by_basket(data: Database, space: Space, words: int, slot: int) -> None:
    """Add up in `probe` the items of the baskets that a bitset marks."""
    for word in range(words):
        left = space.bits[u64(slot * words + word)]
        while left:
            rest = left & (left - u64(1))
            position = word * 64 + i64(popcount((left ^ rest) - u64(1)))
            _add_up(data, space.basket_of_bit[u64(position)], space.probe)
            left = rest


@lean_helper
def _is_blocked(space: Space, words: int, first: int, chosen: int) -> bool:
    """Whether a blocker is in all of a candidate's baskets. The commonest are tried first, and
    one word rules out most, so this is far quicker than intersecting."""
    own = (space.entries[chosen] & _LOW) * words
    for entry in range(chosen - 1, first - 1, -1):
        other, word = (space.entries[u64(entry)] & _LOW) * words, 0
        while word < words and not space.bits[u64(own + word)] & ~space.bits[u64(other + word)]:
            word += 1
        if word == words:
            return True
    return False


@lean_helper
def _open_candidate(
    data: Database, space: Space, goal: Goal, depth: int, words: int, breadth: int,
    blocking: bool | None,
) -> tuple[int, int, int]:  # fmt: skip
    """Intersect a level's next candidate with its other entries, to make the level below.
    Gives that level's first candidate and end, and the end of the perfect extensions."""
    frames, entries = space.frames, space.entries
    chosen, end, perfect = frames[depth, _NEXT], frames[depth, _END], frames[depth, _PERFECT_END]
    first = chosen + 1 if goal.kind == ALL else frames[depth, _FIRST]
    needed = 2 * end - first + 2
    if needed * words > len(space.bits) or needed > len(entries):
        return _NO_ROOM, 0, 0
    if blocking is not None and _is_blocked(space, words, first, chosen):
        return _BLOCKED, 0, 0
    count, slot = entries[chosen] >> 32, entries[chosen] & _LOW
    # In sparse data most intersections are empty, and reading the baskets finds that sooner.
    by_basket = 3 * count * (breadth + 8) < (end - first) * (words + 4)
    if by_basket:
        for entry in range(first, end):
            space.probe[u32(space.slot_items[entries[u64(entry)] & _LOW])] = 0
        _count_by_basket(data, space, words, slot)
    size = candidates = end
    for entry in range(first, end):
        if entry == chosen:
            candidates = size
            continue
        other_slot = entries[u64(entry)] & _LOW
        other = space.slot_items[u64(other_slot)]
        if by_basket and space.probe[u32(other)] < goal.min_count:
            continue
        together = _intersect(space, words, slot, other_slot, size)
        if together == count:
            space.perfect[u64(perfect)] = other
            perfect += 1
        elif together >= goal.min_count:
            space.slot_items[u64(size)] = other
            entries[u64(size)] = together << 32 | size
            size += 1
    return candidates, size, perfect


@lean_helper
def _count_with_all(space: Space, goal: Goal, words: int, first: int, start: int, end: int) -> int:
    """The count with every candidate added: 0 if that is not frequent, and _BLOCKED if a blocker
    can be added too. Unless it is 0, nothing else below this level can be maximal."""
    count, slot = space.entries[start] >> 32, space.entries[start] & _LOW
    for entry in range(start + 1, end):
        count, slot = _intersect(space, words, slot, space.entries[entry] & _LOW, end), end
        if count < goal.min_count:
            return 0
    for entry in range(first, start):
        if _intersect(space, words, slot, space.entries[entry] & _LOW, end + 1) >= goal.min_count:
            return _BLOCKED
    return count


@lean_helper
def _add_row(tree: np.ndarray, row: int, parent: int, item: int, count: int) -> None:
    tree[u64(row), PARENT], tree[u64(row), ITEM], tree[u64(row), COUNT] = parent, item, count
    tree[u64(row), LENGTH] = tree[u64(parent), LENGTH] + 1 if parent >= 0 else 1


@lean_helper
def _is_over(goal: Goal, found: np.ndarray, stop: np.ndarray) -> bool:
    total = 0
    for share in range(len(found)):
        total += found[share]
    return total > goal.limit or stop[0] != 0


@lean_helper
def _add_perfect(space: Space, goal: Goal, depth: int, rows: int, results: int) -> tuple[int, int]:
    """Double a level's rows for each of its perfect extensions. Gives the new number of rows,
    or _NO_ROOM, and of results."""
    tree, frames = space.tree, space.frames
    start = frames[depth, _START]
    for remaining in range(frames[depth, _PERFECT_END], frames[depth, _PERFECT_FROM], -1):
        if results > goal.limit:
            break
        if 2 * rows - start > len(tree):
            return _NO_ROOM, results
        item = space.perfect[remaining - 1]
        for row in range(start, rows):
            length = tree[u64(row), LENGTH]
            if length < goal.max_length and length + remaining >= goal.min_length:
                _add_row(tree, rows, row, item, tree[u64(row), COUNT])
                rows += 1
                results += length + 1 >= goal.min_length
    return rows, results


@lean_helper
def _enter(
    space: Space, goal: Goal, depth: int, words: int, item: int, count: int, rows: int,
    blocking: bool | None,
) -> tuple[int, bool]:  # fmt: skip
    """Write the itemset of a level that was just opened, and drop its candidates if they can
    give nothing. Gives the new number of rows, and whether the itemset is a result."""
    tree, frames = space.tree, space.frames
    first, start, end = frames[depth, _FIRST], frames[depth, _NEXT], frames[depth, _END]
    spare = frames[depth, _PERFECT_END]
    _add_row(tree, rows, frames[depth - 1, _ROW] if depth else -1, item, 0)
    if blocking is not None:
        for index in range(frames[depth, _PERFECT_FROM], spare):
            rows += 1
            _add_row(tree, rows, rows - 1, space.perfect[index], 0)
        spare = 0
    length = tree[rows, LENGTH]
    hopeless = length >= goal.max_length or length + spare + end - start < goal.min_length
    if not hopeless:
        _sort(space.entries, start, end)
    if blocking is not None and goal.kind == MAXIMAL and end > first:
        count = 0
        if end > start and not hopeless:
            count = _count_with_all(space, goal, words, first, start, end)
            hopeless = count != 0
        for entry in range(start, end if count > 0 else start):
            rows += 1
            _add_row(tree, rows, rows - 1, space.slot_items[space.entries[entry] & _LOW], 0)
    if hopeless:
        frames[depth, _NEXT] = end
    frames[depth, _ROW] = rows
    tree[rows, COUNT] = max(count, 0)
    return rows + 1, count > 0 and goal.min_length <= tree[rows, LENGTH] <= goal.max_length


@lean_kernel
def mine_items(
    data: Database,
    space: Space,
    goal: Goal,
    items: np.ndarray,
    rows: int,
    found: np.ndarray,
    share: int,
    stop: np.ndarray,
    blocking: bool | None,
) -> tuple[int, int, int]:
    """Add each item's itemsets to the first `rows` rows of the tree.

    Gives a status, the number of items finished, and the rows that those fill. When memory is
    full, the caller gives more and goes on from there. `found[share]` counts this thread's
    results, so that all threads stop when their sum passes the limit. `blocking` is the `switch`
    for closed and maximal itemsets.
    """
    frames, results, steps = space.frames, found[share], 0
    for task in range(len(items)):
        rows_before, results_before = rows, results
        root = item = i64(items[task])
        count = data.counts[root]
        start, end, perfect, breadth = _open_item(data, space, goal, root)
        words = depth = first = perfect_from = 0
        if end > start >= 0 and (goal.kind != ALL or (end > 1 and goal.max_length > 2)):
            words = _build_bitsets(data, space, root, end)
        status = BITS_FULL if words < 0 or (end + 2) * words > len(space.bits) else DONE
        while status == DONE:
            if rows + len(space.tally) + 1 > len(space.tree):
                status = TREE_FULL
                break
            if start >= 0:
                frames[depth, _FIRST], frames[depth, _NEXT], frames[depth, _END] = first, start, end
                frames[depth, _PERFECT_FROM], frames[depth, _PERFECT_END] = perfect_from, perfect
                frames[depth, _START], frames[depth, _FOUND] = rows, results
                rows, is_result = _enter(space, goal, depth, words, item, count, rows, blocking)
                results += is_result
                depth += 1
            while depth and rows >= 0 and frames[depth - 1, _NEXT] == frames[depth - 1, _END]:
                depth -= 1
                if goal.kind == ALL:
                    rows, results = _add_perfect(space, goal, depth, rows, results)
                spare = frames[depth, _PERFECT_FROM] if goal.kind == ALL else 0
                if rows >= 0 and results == frames[depth, _FOUND] and not spare:
                    rows = frames[depth, _START]
            steps += 1
            if steps & 255 == 0 or depth == 0 or results > goal.limit:
                found[share] = results
                status = STOPPED if _is_over(goal, found, stop) else DONE
            if rows < 0 and status == DONE:
                status = TREE_FULL
            if depth == 0 or status != DONE:
                break
            level = depth - 1
            entry = space.entries[frames[level, _NEXT]]
            count, item = entry >> 32, i64(space.slot_items[entry & _LOW])
            first = start = end = frames[level, _END]
            perfect = perfect_from = frames[level, _PERFECT_END]
            if goal.kind != ALL or depth + 1 < goal.max_length:
                start, end, perfect = _open_candidate(
                    data, space, goal, level, words, breadth, blocking
                )
                status = BITS_FULL if start == _NO_ROOM else DONE
            frames[level, _NEXT] += 1
        if status != DONE:
            found[share] = results if status == STOPPED else results_before
            return status, task, rows_before
    return DONE, len(items), rows
