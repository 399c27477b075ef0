"""--by: the tables of each group, one under another."""

from collections.abc import Callable, Mapping

import pyarrow as pa

from textbasket.core.errors import TextbasketError
from textbasket.core.notes import muted
from textbasket.execution.progress import progress
from textbasket.reading.values.column import Column
from textbasket.reading.values.conditions import group_heading

Tables = Mapping[str, pa.Table]


def stacked(groups: Column, tables_of: Callable[[int], Tables]) -> Tables:
    """`tables_of` each place in `groups.values`, with the group as their first column."""
    pieces: dict[str, list[pa.Table]] = {}
    with muted(), progress(f"Each {groups.name}", len(groups.values)) as step:
        for number, label in enumerate(groups.values):
            try:
                tables = tables_of(number)
            except TextbasketError as error:
                error.args = (f"{groups.name} {label.as_py()}: {error}",)
                raise
            for name, table in tables.items():
                pieces.setdefault(name, []).append(headed(table, groups.name, label))
            step.done += 1
    # One group may have no rows, or whole numbers where another has fractions.
    return {
        name: pa.concat_tables(some, promote_options="permissive").combine_chunks()
        for name, some in pieces.items()
    }


def headed(table: pa.Table, name: str, label: pa.Scalar) -> pa.Table:
    heading = group_heading(name, table.column_names)
    return pa.table([pa.repeat(label, len(table)), *table.columns], [heading, *table.column_names])
