"""The search for sequential patterns: PrefixSpan (Pei et al. 2001), depth first.

A task is an item, and finds the patterns that begin with it; a common item is cut into several
tasks that share out its extensions. Frame n holds the pattern of n items that is being extended.
"""

import numpy as np

from textbasket.baskets.sequences import arrays
from textbasket.baskets.sequences.arrays import (
    CODE,
    COUNT,
    EVENT,
    FINAL,
    FRAME_FIELDS,
    IS_RESULT,
    LENGTH,
    LOW,
    OPENS,
    PARENT,
    PLACE,
    START,
    Database,
    Goal,
    Space,
)
from textbasket.baskets.sequences.closure import takes_an_item
from textbasket.baskets.sequences.projection import count_extensions, deliver, median_wait, project
from textbasket.execution.kernels import lean_helper, lean_kernel

(
    _NEXT,  # The next child to visit,
    _END,  # and the end of the children.
    _ROW,
    _FOUND,  # The number of results before this pattern.
    _OWN,  # Its first occurrence,
    _CAUSE,  # and that of the pattern before its last event.
    _OCCURRENCE_TOP,
    _TOKEN_TOP,  # 0 while the children's occurrences point at the whole database.
    _TASK,  # These three are in frame 0 alone, and let a search go on where it paused.
    _DEPTH,
    _ROWS,
) = range(FRAME_FIELDS)
_CODE, _COUNT, _FIRST, _LAST = range(4)
_WORTH_COPYING = 0.75
u64 = np.uint64


@lean_helper
def _open_task(data: Database, space: Space, goal: Goal, item: int) -> None:
    """Make the item the one child of the empty pattern."""
    found, row = space.occurrences, 1
    for index in range(data.item_offsets[item], data.item_offsets[item + 1]):
        place = data.item_places[u64(index)]
        event = data.tokens[u64(place)] >> 32
        final = data.finals[u64(event)]
        found[u64(row), PLACE], found[u64(row), EVENT] = place, event
        found[u64(row), START], found[u64(row), FINAL] = event, final
        row += row == 1 or not goal.first_match_only or final != found[u64(row - 1), FINAL]
    child, frame = space.children[0], space.frames[0]
    child[_CODE], child[_COUNT] = 2 * item + OPENS, data.counts[item]
    child[_FIRST], child[_LAST] = 1, row
    frame[_NEXT], frame[_END], frame[_ROW], frame[_OCCURRENCE_TOP] = 0, 1, -1, row
    frame[_OWN] = frame[_CAUSE] = frame[_TOKEN_TOP] = 0


@lean_helper
def _lacks(space: Space, which: int, size: int, needed: int) -> bool:
    space.needs[which] = needed
    return size < needed


@lean_helper
def _lacks_room_to_enter(data: Database, space: Space, goal: Goal, length: int, rows: int) -> bool:
    children = space.frames[length - 1, _END] + len(space.tally)
    starts = (length + 2) * goal.longest_history * goal.closed
    votes = (2 * length + 1) * len(data.counts) * goal.closed
    space.needs[arrays.PATH] = space.needs[arrays.SUBPATTERNS] = length + 1
    space.needs[arrays.WAITS] = rows + 1
    return (
        _lacks(space, arrays.TREE, len(space.tree), rows + 1)
        | _lacks(space, arrays.FRAMES, len(space.frames), length + 1)
        | _lacks(space, arrays.CHILDREN, len(space.children), children)
        | _lacks(space, arrays.STARTS, len(space.starts), starts)
        | _lacks(space, arrays.VOTES, len(space.votes), votes)
    )


@lean_helper
def _proves_excess(space: Space, goal: Goal, length: int) -> bool:
    """Parts of a frequent pattern are frequent, so one long pattern shows that there are too many.
    This counts its distinct subsequences; under a gap, only those that keep every event."""
    if goal.closed:
        return False
    parts, path = space.subpatterns, space.path
    parts[0] = 1
    if goal.has_gap:
        opening, subsets = length - 1, 2.0
        while not path[opening] & OPENS:
            opening, subsets = opening - 1, 2 * subsets
        parts[length] = parts[opening] * (subsets - 1)
    else:
        earlier = length - 2
        while earlier >= 0 and path[earlier] >> 1 != path[length - 1] >> 1:
            earlier -= 1
        parts[length] = 2 * parts[length - 1] - (parts[earlier] if earlier >= 0 else 0)
    if parts[length] <= goal.limit:
        return False
    too_short, ways = 0.0, 1.0
    for size in range(min(goal.min_length, length + 1)):
        too_short, ways = too_short + ways, ways * (length - size) / (size + 1)
    return parts[length] - 1.001 * too_short > goal.limit


@lean_helper
def _keep_frequent(space: Space, goal: Goal, length: int, distinct: int) -> tuple[int, int, int]:
    """Leave only the extensions in `touched` and `tally`. Gives their number, the tokens that
    they stand for, and the tokens that were read."""
    tally, frequent, kept, read = space.tally, 0, 0, 0
    for place in range(length if goal.new_items else 0):
        tally[space.path[place] | OPENS] &= ~LOW
        tally[space.path[place] & ~OPENS] &= ~LOW
    for index in range(distinct):
        code = space.touched[u64(index)]
        cell = tally[u64(code)]
        is_frequent = cell & LOW >= goal.min_count
        space.touched[u64(frequent)], tally[u64(code)] = code, cell * is_frequent
        frequent += is_frequent
        kept, read = kept + (cell >> 32) * is_frequent, read + (cell >> 32)
    return frequent, kept, read


@lean_helper
def _extend(
    data: Database, space: Space, goal: Goal, length: int, first: int, end: int, part: int,
    parts: int,
) -> bool:  # fmt: skip
    """List the pattern's children with their occurrences. False if memory is short."""
    frame, children = space.frames[length], space.children
    tokens = space.tokens if frame[_TOKEN_TOP] else data.tokens
    distinct = count_extensions(data, space, goal, tokens, first, end)
    frequent, kept, read = _keep_frequent(space, goal, length, distinct)
    for index in range(part, frequent, parts):
        code, child = space.touched[index], children[frame[_END]]
        child[_CODE], child[_COUNT] = code, space.tally[code] & LOW
        child[_FIRST] = space.cursors[code] = frame[_OCCURRENCE_TOP]
        size = child[_COUNT] if goal.first_match_only else space.tally[code] >> 32
        child[_LAST] = child[_FIRST] + size
        frame[_OCCURRENCE_TOP] += size + 1
        frame[_END] += 1
    has_room = True
    if frequent and (length + 1 < goal.max_length or goal.closed or len(data.times)):
        # Under a gap, an item that is rare just after this pattern may be common later on.
        copies = not goal.has_gap and kept < _WORTH_COPYING * read
        top = frame[_TOKEN_TOP] + (read + end - first + 1) * copies
        has_room = not (
            _lacks(space, arrays.OCCURRENCES, len(space.occurrences), frame[_OCCURRENCE_TOP])
            | _lacks(space, arrays.TOKENS, len(space.tokens), top)
        )
        if has_room and copies:
            frame[_TOKEN_TOP] = project(data, space, goal, tokens, first, end, frame[_TOKEN_TOP])
            tokens = space.tokens
        if has_room:
            deliver(data, space, goal, tokens, first, end)
    for index in range(frequent):
        space.tally[space.touched[index]] = space.cursors[space.touched[index]] = 0
    return has_room


@lean_helper
def _enter(
    data: Database, space: Space, goal: Goal, length: int, row: int, part: int, parts: int,
    stop: np.ndarray, closed: bool | None, timed: bool | None,
) -> bool:  # fmt: skip
    """Make a frame and a row for the next child of the frame above. False if memory is short."""
    above, frame = space.frames[length - 1], space.frames[length]
    child = space.children[above[_NEXT]]
    code, count, first, end = child[_CODE], child[_COUNT], child[_FIRST], child[_LAST]
    space.path[length - 1] = code
    frame[_NEXT] = frame[_END] = above[_END]
    frame[_OCCURRENCE_TOP], frame[_TOKEN_TOP] = above[_OCCURRENCE_TOP], above[_TOKEN_TOP]
    frame[_ROW], frame[_OWN] = row, first
    frame[_CAUSE] = above[_OWN] if code & OPENS else above[_CAUSE]
    is_result, is_fertile = part == 0 and length >= goal.min_length, length < goal.max_length
    if (
        closed is not None
        and is_fertile
        and takes_an_item(data, space, goal, length, first, end, True, stop)
    ):
        is_result = is_fertile = False
    if is_fertile and not _extend(data, space, goal, length, first, end, part, parts):
        return False
    if closed is not None:
        for index in range(frame[_NEXT], frame[_END]):
            is_result &= space.children[index, _COUNT] < count
        is_result = is_result and not takes_an_item(
            data, space, goal, length, first, end, False, stop
        )
    node = space.tree[row]
    node[PARENT], node[CODE], node[COUNT] = above[_ROW], code, count
    node[LENGTH], node[IS_RESULT] = length, is_result
    if timed is not None and is_result and frame[_CAUSE]:
        space.waits[row] = median_wait(data, space, goal, frame[_CAUSE], first, end)
    above[_NEXT] += 1
    return True


@lean_helper
def _keep_one_child(space: Space, goal: Goal, length: int) -> float:
    """A step of a random walk, which favours common children. Gives 1 over the step's chance."""
    frame, children = space.frames[length], space.children
    first, last = frame[_NEXT], frame[_END] - 1
    if first > last or length >= len(space.dice):
        frame[_NEXT] = frame[_END]
        return 0.0
    total = 0.0
    for child in range(first, last + 1):
        total += _promise(children[child, _COUNT], goal)
    chosen, left = first, space.dice[length] * total - _promise(children[first, _COUNT], goal)
    while left >= 0 and chosen < last:
        chosen += 1
        left -= _promise(children[chosen, _COUNT], goal)
    for field in range(children.shape[1]):
        children[last, field] = children[chosen, field]
    frame[_NEXT] = last
    return total / _promise(children[last, _COUNT], goal)


@lean_helper
def _promise(count: int, goal: Goal) -> float:
    share = count / goal.min_count
    return share * share * share


@lean_kernel
def mine_tasks(
    data: Database,
    space: Space,
    goal: Goal,
    tasks: np.ndarray,
    found: np.ndarray,
    share: int,
    stop: np.ndarray,
    closed: bool | None,
    timed: bool | None,
) -> tuple[bool, int]:
    """Add the patterns of each task (item, part, parts) to the tree.

    Gives whether the search has ended, and the rows of the tree. If it has not, the caller
    grows the arrays to `space.needs` and calls again. `found[share]` counts this thread's
    results, so that all threads stop when their sum passes the limit.
    """
    frames, results, steps, ended = space.frames, found[share], 0, True
    task, depth, rows = frames[0, _TASK], frames[0, _DEPTH], frames[0, _ROWS]
    while not stop[0]:
        if frames[depth, _NEXT] == frames[depth, _END]:
            if depth:
                rows = frames[depth, _ROW] if results == frames[depth, _FOUND] else rows
                depth -= 1
                continue
            if task == len(tasks):
                break
            _open_task(data, space, goal, tasks[task, 0])
            task += 1
        part, parts = (0, 1) if depth else (tasks[task - 1, 1], tasks[task - 1, 2])
        if _lacks_room_to_enter(data, space, goal, depth + 1, rows) or not _enter(
            data, space, goal, depth + 1, rows, part, parts, stop, closed, timed
        ):
            ended = False
            break
        depth += 1
        frames[depth, _FOUND] = results
        results += space.tree[rows, IS_RESULT]
        if closed is not None and len(space.dice):
            space.waits[rows] = _keep_one_child(space, goal, depth)
        if _proves_excess(space, goal, depth):
            results = goal.limit + 1
        rows, steps = rows + 1, steps + 1
        if steps & 255 == 0 or results > goal.limit:
            found[share], total = results, 0
            for other in range(len(found)):
                total += found[other]
            if total > goal.limit:
                stop[0] = 1
    found[share] = results
    frames[0, _TASK], frames[0, _DEPTH], frames[0, _ROWS] = task, depth, rows
    return ended, rows
