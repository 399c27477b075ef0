"""--by: the tables of each group, one under another."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pyarrow as pa

from textbasket.core.errors import TextbasketError
from textbasket.core.notes import muted
from textbasket.execution.progress import progress
from textbasket.reading.values.column import Column
from textbasket.reading.values.keys import group_heading, keys_at

Tables = Mapping[str, pa.Table]


def stacked(groups: Column, tables_of: Callable[[int], Tables]) -> Tables:
    """`tables_of` each place in `groups.values`, with the group as their first columns."""
    pieces: dict[str, dict[int, pa.Table]] = {}
    with muted(), progress(f"Each {groups.name}", len(groups.values)) as step:
        for number in range(len(groups.values)):
            try:
                tables = tables_of(number)
            except TextbasketError as error:
                error.args = (f"{groups.name} {groups.values[number].as_py()}: {error}",)
                raise
            for name, table in tables.items():
                pieces.setdefault(name, {})[number] = table
            step.done += 1
    return {name: _joined(groups, some) for name, some in pieces.items()}


def _joined(groups: Column, pieces: Mapping[int, pa.Table]) -> pa.Table:
    # One group may have no rows, or whole numbers where another has fractions.
    table = pa.concat_tables(pieces.values(), promote_options="permissive").combine_chunks()
    keys = keys_at(groups, np.repeat(list(pieces), list(map(len, pieces.values()))))
    return _headed(table, {key.name: key.values.take(key.codes) for key in keys})


def emptied(tables: Tables, keys: Sequence[str]) -> Tables:
    """With no groups there are no rows, but the columns stay."""
    nothing = dict.fromkeys(keys, pa.array([], pa.string()))
    return {name: _headed(table[:0], nothing) for name, table in tables.items()}


def _headed(table: pa.Table, keys: Mapping[str, pa.Array]) -> pa.Table:
    headings = [group_heading(name, table.column_names) for name in keys]
    return pa.table([*keys.values(), *table.columns], [*headings, *table.column_names])
