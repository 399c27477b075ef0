"""--by: a stage's tables for each store, country or month, each group with its own N."""

from collections.abc import Callable, Iterator, Mapping

import numpy as np
import pyarrow as pa

from textbasket.baskets.baskets import Baskets
from textbasket.baskets.lines import Lines
from textbasket.core.errors import TextbasketError
from textbasket.core.notes import counted, listed, muted, note
from textbasket.execution.progress import progress
from textbasket.reading.column import Column
from textbasket.reading.conditions import groups_of, naming_blanks
from textbasket.reading.names import first_present
from textbasket.reading.spelling import spelling_keys
from textbasket.reading.times import periods

Tables = Mapping[str, pa.Table]


def group_column(lines: Lines, by: str) -> Column:
    """Each line's group. `by` must have been among the columns given to `load_baskets`."""
    if name := first_present(list(lines.columns), [by]):
        return naming_blanks(groups_of(lines.columns[name]))
    return naming_blanks(periods(lines.parse_times(f"--by {by}"), by.lower()))


def per_group(baskets: Baskets, by: str | None, tables_of: Callable[[Baskets], Tables]) -> Tables:
    """The groups' tables one under another, with the group as their first column."""
    if by is None or not len(baskets):
        return tables_of(baskets)
    groups = group_column(baskets.lines, by)
    pieces: dict[str, list[pa.Table]] = {}
    with muted(), progress(f"Each {groups.name}", len(groups.values)) as step:
        for label, part in _split(baskets, groups, by):
            try:
                tables = tables_of(part)
            except TextbasketError as error:
                raise type(error)(f"{groups.name} {label.as_py()}: {error}") from error
            for name, table in tables.items():
                heading = groups.name + "_group" * (groups.name in table.column_names)
                labelled = table.add_column(0, heading, pa.repeat(label, len(table)))
                pieces.setdefault(name, []).append(labelled)
            step.done += 1
    stacked = {name: pa.concat_tables(some).combine_chunks() for name, some in pieces.items()}
    _note_groups(groups, stacked)
    return stacked


def _split(baskets: Baskets, groups: Column, by: str) -> Iterator[tuple[pa.Scalar, Baskets]]:
    returns: dict[str, np.ndarray] = {}
    if len(baskets.returns):
        theirs = group_column(baskets.returns, by)
        returns = dict(zip(spelling_keys(theirs.values).to_pylist(), _rows(theirs), strict=True))
    keys = spelling_keys(groups.values).to_pylist()
    for label, key, rows in zip(groups.values, keys, _rows(groups), strict=True):
        returned = baskets.returns.take(returns.get(key, rows[:0]))
        yield label, Baskets.of(baskets.lines.take(rows), returned)


def _rows(groups: Column) -> list[np.ndarray]:
    return np.split(np.argsort(groups.codes, kind="stable"), np.cumsum(groups.counts())[:-1])


def _note_groups(groups: Column, tables: Tables) -> None:
    note(f"Split the baskets into {counted(len(groups.values), 'group')} by {groups.name}.")
    if "thresholds" not in tables:
        return
    rows = tables["thresholds"].to_pylist()
    each = [f"{row[groups.name]} {row['min_count']:,}" for row in rows if groups.name in row]
    note(f"Minimum support as a count: {listed(each, 4)}. --table thresholds has them all.")
    if empty := sum(not row["results"] for row in rows):
        note(f"Found nothing in {counted(empty, 'group')}; a lower --min-support may help.")
