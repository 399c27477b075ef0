"""--by: a stage's tables for each store, country or month, each group with its own N."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from operator import methodcaller

import numpy as np
import pyarrow as pa

from textbasket.baskets.baskets import Baskets, united
from textbasket.baskets.lines import Key, Lines
from textbasket.baskets.ragged import Ragged
from textbasket.core.notes import counted, listed, note
from textbasket.reading.names import first_present
from textbasket.reading.values.column import BLANK, Column, places_in
from textbasket.reading.values.conditions import groups_of, naming_blanks
from textbasket.reading.values.keys import combinations, crossed, keys_at, keys_of
from textbasket.reading.values.periods import periods
from textbasket.reading.values.stacking import Tables, emptied, stacked

_MOST_LINES_COPIED = 10_000_000
_Key = tuple[Key, Column]
"""A column of the lines; and the group of each of its values, and last that of a blank."""


def per_group(
    baskets: Baskets,
    by: str | None,
    tables_of: Callable[[Baskets], Tables],
    *,
    whole_ledger: bool = False,
    pure: bool = True,
) -> Tables:
    """The groups' tables one under another, with the group as their first columns.

    `by` must have been among the columns given to `load_baskets`. With `whole_ledger`, a group that
    has only returns is a group too, so that revenue adds up. A `pure` function has no effect but
    its result, so other processes may run it.
    """
    if by is None:
        return tables_of(baskets)
    columns = list(baskets.lines.columns)
    names = {one: first_present(columns, [one]) for one in keys_of(by, columns)}
    if not len(baskets) and not (whole_ledger and any(baskets.shards.gather(_other_lines))):
        return emptied(tables_of(baskets), [name or one.lower() for one, name in names.items()])
    keys = [_key(baskets, one, name) for one, name in names.items()]
    present = np.unique(np.concatenate(baskets.shards.gather(partial(_used, keys, whole_ledger))))
    places = np.unravel_index(present, [len(one.values) for _, one in keys])
    groups = crossed([replace(one, codes=own) for (_, one), own in zip(keys, places, strict=True)])
    groups = groups.compacted()
    sorted_shards = baskets.shards.map(partial(_SortedByGroup, keys, present))
    found = stacked(
        groups,
        lambda number: tables_of(united(sorted_shards.map(methodcaller("group", number)))),
        portable=pure and not sorted_shards.spread and len(baskets.lines) <= _MOST_LINES_COPIED,
    )
    _note_groups(groups, found)
    return found


def _other_lines(baskets: Baskets) -> int:
    return len(baskets.others)


def _key(baskets: Baskets, by: str, name: str | None) -> _Key:
    """`name` is the column, or None for a period."""
    if name is None:
        baskets.lines.require("time", f"--by {by}")
    key: Key = "time" if name is None else (name,)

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
    return key, naming_blanks(groups)


def _combinations(keys: list[_Key], lines: Lines) -> np.ndarray:
    return combinations([groups.take(lines[key].codes) for key, groups in keys])


def _used(keys: list[_Key], whole_ledger: bool, shard: Baskets) -> np.ndarray:
    sides = (shard.lines, shard.others) if whole_ledger else (shard.lines,)
    return np.concatenate([pa.array(_combinations(keys, lines)).unique() for lines in sides])


class _SortedByGroup:
    """All the groups' baskets are made at once, so that taking one group is only slicing."""

    def __init__(self, keys: list[_Key], present: np.ndarray, baskets: Baskets) -> None:
        bought, self._others = (
            _Side(keys, present, one) for one in (baskets.lines, baskets.others)
        )
        basket, groups = baskets.lines["basket"], np.arange(len(present) + 1) * len(baskets)
        # A basket whose lines are in two groups is a basket of each.
        pairs = np.repeat(groups[:-1], np.diff(bought.ends)) + basket.codes[bought.order]
        pairs, codes = np.unique(pairs, return_inverse=True)
        self._bought, self._codes = bought, codes.astype(np.int32)
        self._firsts = np.searchsorted(pairs, groups).tolist()
        self._ids = basket.values.take(pairs % max(len(baskets), 1))
        items = baskets.lines["item"].codes[bought.order]
        self._contents = Ragged.of_pairs(self._codes, items, len(pairs))

    def group(self, number: int) -> Baskets:
        first, end = self._firsts[number : number + 2]
        lines = self._bought.group(number)
        codes = self._codes[slice(*self._bought.ends[number : number + 2])] - first
        basket = Column(lines["basket"].name, codes, self._ids[first:end])
        offsets = self._contents.offsets[first : end + 1]
        contents = Ragged(offsets - offsets[0], self._contents.members[offsets[0] : offsets[-1]])
        return Baskets(contents, lines.with_roles(basket=basket), self._others.group(number))


class _Side:
    """The purchases, or the other lines."""

    def __init__(self, keys: list[_Key], present: np.ndarray, lines: Lines) -> None:
        codes = places_in(pa.array(present), pa.array(_combinations(keys, lines)))
        order = np.argsort(codes, kind="stable")
        ends = np.searchsorted(codes[order], np.arange(len(present) + 1))
        self.order, self.ends = order[ends[0] :], (ends - ends[0]).tolist()
        self._lines = replace(lines, shared={})
        self._none = self._lines.take(order[:0])

    def group(self, number: int) -> Lines:
        rows = self.order[slice(*self.ends[number : number + 2])]
        return self._lines.take(rows) if len(rows) else self._none


def _note_groups(groups: Column, tables: Tables) -> None:
    note(
        f"Split the baskets into {counted(len(groups.values), 'group')} by {groups.name}.",
        public=True,
    )
    if "thresholds" not in tables:
        return
    rows = tables["thresholds"].to_pylist()
    headings = tables["thresholds"].column_names[: len(keys_at(groups, groups.codes))]
    each = [f"{' '.join(row[one] for one in headings)} {row['min_count']:,}" for row in rows]
    note(
        f"Minimum support as a count: {listed(each, 4)}. --table thresholds has them all.",
        public="Each group has its own minimum count; --table thresholds has them all.",
    )
    if empty := sum(not row["results"] for row in rows):
        note(
            f"Found nothing in {counted(empty, 'group')}; a lower --min-support may help.",
            public=True,
        )
