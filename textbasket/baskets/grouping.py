"""--by: a stage's tables for each store, country or month, each group with its own N."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from operator import methodcaller

import numpy as np
import pyarrow as pa

from textbasket.baskets.baskets import Baskets, united
from textbasket.baskets.lines import Key
from textbasket.core.notes import counted, listed, note
from textbasket.reading.names import first_present
from textbasket.reading.values.column import BLANK, Column
from textbasket.reading.values.conditions import groups_of, naming_blanks
from textbasket.reading.values.periods import periods
from textbasket.reading.values.stacking import Tables, headed, stacked


def per_group(
    baskets: Baskets,
    by: str | None,
    tables_of: Callable[[Baskets], Tables],
    *,
    whole_ledger: bool = False,
) -> Tables:
    """The groups' tables one under another, with the group as their first column.

    `by` must have been among the columns given to `load_baskets`. With `whole_ledger`, a group that
    has only returns is a group too, so that revenue adds up.
    """
    if by is None:
        return tables_of(baskets)
    name = first_present(list(baskets.lines.columns), [by])
    if not len(baskets) and not (whole_ledger and any(baskets.shards.gather(_other_lines))):
        nothing = pa.scalar("")
        tables = tables_of(baskets)
        return {
            one: headed(table[:0], name or by.lower(), nothing) for one, table in tables.items()
        }
    if name is None:
        baskets.lines.require("time", f"--by {by}")
    key: Key = "time" if name is None else (name,)
    groups = _groups(baskets, by, key, whole_ledger)
    sorted_shards = baskets.shards.map(partial(_SortedByGroup, key, groups))
    found = stacked(
        groups, lambda number: tables_of(united(sorted_shards.map(methodcaller("group", number))))
    )
    _note_groups(groups, found)
    return found


def _other_lines(baskets: Baskets) -> int:
    return len(baskets.others)


def _groups(baskets: Baskets, by: str, key: Key, whole_ledger: bool) -> Column:
    """The group of each distinct value of the column, and last that of a blank."""

    def uses(shard: Baskets) -> np.ndarray:
        counts = np.array([lines[key].counts() for lines in (shard.lines, shard.others)])
        return np.column_stack([counts, [len(shard.lines), len(shard.others)] - counts.sum(axis=1)])

    bought, returned = np.sum(baskets.shards.gather(uses), axis=0)
    column = baskets.lines[key]
    codes = np.append(np.arange(len(column.values)), BLANK)
    distinct = replace(column, codes=np.where(bought + returned, codes, BLANK).astype(np.int32))
    if key == "time":
        groups = periods(replace(baskets.lines, roles={key: distinct}).parse_times(by), by.lower())
    else:
        groups = groups_of(distinct, bought)
    groups = naming_blanks(groups)
    shown = groups.counts(bought + returned * whole_ledger) > 0
    codes = np.where(groups.spread(shown, False), groups.codes, BLANK)
    return replace(groups, codes=codes).compacted()


class _SortedByGroup:
    def __init__(self, key: Key, groups: Column, baskets: Baskets) -> None:
        self._sides = []
        for lines in (baskets.lines, baskets.others):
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
    note(
        f"Minimum support as a count: {listed(each, 4)}. --table thresholds has them all.",
        public="Each group has its own minimum count; --table thresholds has them all.",
    )
    if empty := sum(not row["results"] for row in rows):
        note(
            f"Found nothing in {counted(empty, 'group')}; a lower --min-support may help.",
            public=True,
        )
