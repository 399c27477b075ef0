"""--by: the tables of each group, one under another."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np
import pyarrow as pa

from textbasket.core.errors import TextbasketError
from textbasket.core.notes import muted
from textbasket.core.run import current_run, running
from textbasket.execution.processes import working
from textbasket.execution.progress import progress
from textbasket.execution.threads import map_threads
from textbasket.reading.values.column import Column
from textbasket.reading.values.keys import group_heading, keys_at

Tables = Mapping[str, pa.Table]
_Piece = tuple[pa.Table, np.ndarray]
"""Some rows, and the group of each."""
_GROUPS_A_PROCESS, _GROUPS_A_TASK = 1000, 40


def stacked(
    groups: Column, tables_of: Callable[[int], Tables], *, portable: bool = False
) -> Tables:
    """`tables_of` each place in `groups.values`, with the group as their first columns.

    Small groups cost mostly Python's own time, which threads can't share. So thousands of them go
    to other processes too, if `tables_of` is `portable`: small enough to copy, with no effect but
    its result.
    """
    count = len(groups.values)
    shared = portable and count >= _GROUPS_A_PROCESS and current_run().jobs > 1
    size = _GROUPS_A_TASK if shared else 1
    tasks = [range(first, min(first + size, count)) for first in range(0, count, size)]
    work = partial(_batch, groups, tables_of, current_run().seed)
    pieces: dict[str, list[_Piece]] = {}
    with working(work, range(0)) as workers, progress(f"Each {groups.name}", len(tasks)) as step:
        workers.expect(shared * count / _GROUPS_A_PROCESS)
        for batch in map_threads(workers.run, tasks, step.label) if shared else map(work, tasks):
            for name, piece in batch.items():
                pieces.setdefault(name, []).append(piece)
            step.done += 1
    tables = {}
    for name, some in pieces.items():
        table, numbers = _joined(some)
        keys = {key.name: key.values.take(key.codes) for key in keys_at(groups, numbers)}
        tables[name] = _headed(table, keys)
    return tables


def _batch(
    groups: Column, tables_of: Callable[[int], Tables], seed: int, numbers: range
) -> dict[str, _Piece]:
    pieces: dict[str, list[_Piece]] = {}
    with running({"seed": seed}), muted():
        for number in numbers:
            try:
                tables = tables_of(number)
            except TextbasketError as error:
                error.args = (f"{groups.name} {groups.values[number].as_py()}: {error}",)
                raise
            for name, table in tables.items():
                pieces.setdefault(name, []).append((table, np.full(len(table), number, np.int32)))
    return {name: _joined(some) for name, some in pieces.items()}


def _joined(pieces: Sequence[_Piece]) -> _Piece:
    if len(pieces) == 1:
        return pieces[0]
    tables, numbers = zip(*pieces, strict=True)
    # One group may have no rows, or whole numbers where another has fractions.
    table = pa.concat_tables(tables, promote_options="permissive").combine_chunks()
    return table, np.concatenate(numbers)


def emptied(tables: Tables, keys: Sequence[str]) -> Tables:
    """With no groups there are no rows, but the columns stay."""
    nothing = dict.fromkeys(keys, pa.array([], pa.string()))
    return {name: _headed(table[:0], nothing) for name, table in tables.items()}


def _headed(table: pa.Table, keys: Mapping[str, pa.Array]) -> pa.Table:
    headings = [group_heading(name, table.column_names) for name in keys]
    return pa.table([*keys.values(), *table.columns], [*headings, *table.column_names])
