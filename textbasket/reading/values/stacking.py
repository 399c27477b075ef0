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
    pieces: dict[str, list[pa.Table]] = {}
    with muted(), progress(f"Each {groups.name}", len(groups.values)) as step:
        for number, label in enumerate(groups.values):
            try:
                tables = tables_of(number)
            except TextbasketError as error:
                error.args = (f"{groups.name} {label.as_py()}: {error}",)
                raise
            keys = {
                key.name: key.values[key.codes[0]] for key in keys_at(groups, np.array([number]))
            }
            for name, table in tables.items():
                pieces.setdefault(name, []).append(headed(table, keys))
            step.done += 1
    # One group may have no rows, or whole numbers where another has fractions.
    return {
        name: pa.concat_tables(some, promote_options="permissive").combine_chunks()
        for name, some in pieces.items()
    }


def emptied(tables: Tables, keys: Sequence[str]) -> Tables:
    """With no groups there are no rows, but the columns stay."""
    nothing = dict.fromkeys(keys, pa.scalar(""))
    return {name: headed(table[:0], nothing) for name, table in tables.items()}


def headed(table: pa.Table, keys: Mapping[str, pa.Scalar]) -> pa.Table:
    headings = [group_heading(name, table.column_names) for name in keys]
    labels = [pa.repeat(label, len(table)) for label in keys.values()]
    return pa.table([*labels, *table.columns], [*headings, *table.column_names])
