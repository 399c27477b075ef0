"""In a table with a column for each item or attribute, the label's column is no item."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from textbasket.baskets.loading.known_headers import KNOWN_HEADERS
from textbasket.baskets.loading.plan import Plan, make_plan
from textbasket.baskets.options import BasketOptions
from textbasket.core.errors import DataError
from textbasket.reading.files import File
from textbasket.reading.names import first_present
from textbasket.reading.sources import open_table
from textbasket.reading.table import Table

WIDE_LAYOUTS = ("onehot", "attributes")


def plan_without(origin: Sequence[File | Table], options: BasketOptions, label: str | None) -> Plan:
    """A plan that can read the label's column, but never takes items from it."""
    if label and options.get("layout") in (None, *WIDE_LAYOUTS):
        # Whatever is wrong with the source, the ordinary plan says it with every column shown.
        with suppress(DataError):
            if plan := _wide_plan(origin, options, label):
                return plan
    return make_plan(origin, options)


def _wide_plan(origin: Sequence[File | Table], options: BasketOptions, label: str) -> Plan | None:
    headers = [*KNOWN_HEADERS, label]
    tables = [
        one if isinstance(one, Table) else open_table(one, options, headers) for one in origin
    ]
    view = tables[0]
    name = first_present(view.columns, [label])
    if name is None or len(view.columns) == 1:
        return None
    place = view.columns.index(name)
    columns, *sample = (row[:place] + row[place + 1 :] for row in [view.columns, *view.sample])
    blind = make_plan([replace(view, columns=columns, sample=sample)], options)
    if blind.layout not in WIDE_LAYOUTS:
        return None
    for join in blind.joins:
        view = join.widen(view)
    return replace(blind, origin=origin, tables=tables, view=view, wide_columns=blind.list_columns)
