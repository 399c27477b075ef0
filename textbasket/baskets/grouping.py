"""--by: a stage's tables for each store, country or month, each group with its own N."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from operator import methodcaller
from typing import Any

import numpy as np
import pyarrow as pa

from textbasket.baskets.baskets import Baskets, united
from textbasket.core.errors import TextbasketError
from textbasket.core.notes import counted, listed, muted, note
from textbasket.execution.progress import progress
from textbasket.reading.names import first_present
from textbasket.reading.values.column import BLANK, Column
from textbasket.reading.values.conditions import group_heading, groups_of, naming_blanks
from textbasket.reading.values.periods import periods

Tables = Mapping[str, pa.Table]


def per_group(baskets: Baskets, by: str | None, tables_of: Callable[[Baskets], Tables]) -> Tables:
    """The groups' tables one under another, with the group as their first column.

    `by` must have been among the columns given to `load_baskets`.
    """
    if by is None:
        return tables_of(baskets)
    name = first_present(list(baskets.lines.columns), [by])
    if not len(baskets):
        nothing = pa.scalar("")
        tables = tables_of(baskets)
        return {
            one: _headed(table[:0], name or by.lower(), nothing) for one, table in tables.items()
        }
    if name is None:
        baskets.lines.require("time", f"--by {by}")
    key = "time" if name is None else (name,)
    groups = _groups(baskets, by, key)
    sorted_shards = baskets.shards.map(partial(_SortedByGroup, key, groups))
    pieces: dict[str, list[pa.Table]] = {}
    with muted(), progress(f"Each {groups.name}", len(groups.values)) as step:
        for number, label in enumerate(groups.values):
            try:
                tables = tables_of(united(sorted_shards.map(methodcaller("group", number))))
            except TextbasketError as error:
                raise type(error)(f"{groups.name} {label.as_py()}: {error}") from error
            for table_name, table in tables.items():
                pieces.setdefault(table_name, []).append(_headed(table, groups.name, label))
            step.done += 1
    stacked = {one: pa.concat_tables(some).combine_chunks() for one, some in pieces.items()}
    _note_groups(groups, stacked)
    return stacked


def _headed(table: pa.Table, name: str, label: pa.Scalar) -> pa.Table:
    heading = group_heading(name, table.column_names)
    return table.add_column(0, heading, pa.repeat(label, len(table)))


def _groups(baskets: Baskets, by: str, key: Any) -> Column:
    """The group of each distinct value of the column, and last that of a blank."""

    def uses(shard: Baskets) -> np.ndarray:
        counts = np.array([lines[key].counts() for lines in (shard.lines, shard.returns)])
        return np.column_stack(
            [counts, [len(shard.lines), len(shard.returns)] - counts.sum(axis=1)]
        )

    bought, returned = np.sum(baskets.shards.gather(uses), axis=0)
    column = baskets.lines[key]
    codes = np.append(np.arange(len(column.values)), BLANK)
    distinct = replace(column, codes=np.where(bought + returned, codes, BLANK).astype(np.int32))
    if key == "time":
        groups = periods(replace(baskets.lines, roles={key: distinct}).parse_times(by), by.lower())
    else:
        groups = groups_of(distinct, bought)
    groups = naming_blanks(groups)
    # Returns alone make no group.
    return replace(
        groups, codes=np.where(groups.spread(groups.counts(bought) > 0, False), groups.codes, BLANK)
    ).compacted()


class _SortedByGroup:
    def __init__(self, key: Any, groups: Column, baskets: Baskets) -> None:
        self._sides = []
        for lines in (baskets.lines, baskets.returns):
            codes = groups.codes[lines[key].codes]
            order = np.argsort(codes, kind="stable")
            self._sides.append(
                (lines, order, np.searchsorted(codes[order], np.arange(len(groups.values) + 1)))
            )

    def group(self, number: int) -> Baskets:
        bought, returned = (
            lines.take(order[ends[number] : ends[number + 1]]) for lines, order, ends in self._sides
        )
        return Baskets.of(bought, returned)


def _note_groups(groups: Column, tables: Tables) -> None:
    note(
        f"Split the baskets into {counted(len(groups.values), 'group')} by {groups.name}.",
        public=True,
    )
    if "thresholds" not in tables:
        return
    rows = tables["thresholds"].to_pylist()
    heading = tables["thresholds"].column_names[0]
    each = [f"{row[heading]} {row['min_count']:,}" for row in rows]
    note(f"Minimum support as a count: {listed(each, 4)}. --table thresholds has them all.")
    if empty := sum(not row["results"] for row in rows):
        note(
            f"Found nothing in {counted(empty, 'group')}; a lower --min-support may help.",
            public=True,
        )
