"""Everything that can be settled from a source's first rows, and the read that follows it."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate
from operator import attrgetter
from typing import Any, cast

from textbasket.baskets.loading.known_headers import (
    CANCELLED_HEADERS,
    KNOWN_HEADERS,
    STATUS_HEADERS,
    USUAL_HEADERS,
)
from textbasket.baskets.loading.layouts import (
    check_long,
    holds_marks,
    holds_only,
    item_columns,
    item_separator,
    recognise_layout,
    row_roles,
)
from textbasket.baskets.loading.part_lines import PartLines, Shape, merge_parts, read_part
from textbasket.baskets.loading.roles import ROLES, Roles, assign_roles
from textbasket.baskets.options import BasketOptions
from textbasket.core.errors import DataError
from textbasket.execution.shards import Shards, shards_of
from textbasket.execution.threads import map_threads
from textbasket.reading.files import File, find_files, is_paths
from textbasket.reading.lookup import Join, Lookup
from textbasket.reading.names import first_present, header_key
from textbasket.reading.sources import (
    Selection,
    as_table,
    name_of,
    open_side_tables,
    open_table,
    select,
)
from textbasket.reading.table import LIST_COLUMN, Table, note_remarks


@dataclass
class Plan:
    origin: Sequence[File | Table]
    """The source in a form that can be read again, even if it came through a pipe."""
    options: BasketOptions
    tables: list[Table]
    joins: list[Join]
    view: Table
    """The first table with the joined columns."""
    layout: str
    roles: Roles
    in_memory: bool = False
    """The source was a Python object, not a file."""
    wide_columns: list[str] | None = None
    """The item columns of a wide table, where they were chosen and not recognised."""

    @property
    def name(self) -> str:
        return name_of(self.tables)

    def present(self, headers: Sequence[str]) -> list[str]:
        if self.layout != "long":
            return []
        found = (first_present(self.view.columns, [header]) for header in headers)
        chosen = self.roles.columns.get("item", [])
        return [name for name in found if name and name not in chosen]

    @property
    def status_columns(self) -> list[str]:
        return self.present(STATUS_HEADERS)

    @property
    def cancelled_columns(self) -> list[str]:
        return self.present(CANCELLED_HEADERS)

    @property
    def bare_rows(self) -> bool:
        """Each row is a list of items, with no column for its time."""
        return self.layout in ("rows", "slots") and "time" not in self.roles.columns

    @property
    def separator(self) -> str | None:
        return item_separator(self.view, self.roles, self.options)

    @property
    def list_columns(self) -> list[str]:
        """The columns that hold the items, if a row may hold several."""
        if self.wide_columns is not None:
            return self.wide_columns
        if self.layout == "rows":
            return [LIST_COLUMN]
        if self.layout != "long":
            return item_columns(self.tables[0], self.roles, self.layout)
        item = self.roles.columns["item"]
        several = self.separator or self.roles.export.counted_items
        return item if several or item[0] in self.view.list_columns else []

    def _is_item_too(self, name: str) -> bool:
        """Of a one-hot column that rows are grouped or filtered by, such as a store or `tea>1`."""
        conditions: Any = self.options.get("where") or ()
        filtered = first_present([one.column for one in conditions], [name])
        counts = filtered and holds_only(self.view, name, r"[\d.]+")
        return bool(counts) or holds_marks(self.view, name)

    def outline(self) -> "Plan":
        """The decisions without the data, to send to workers."""
        options: Any = {**self.options, "join": (), "catalog": None}
        tables = [table.outline() for table in self.tables]
        view = self.view.outline()
        return replace(self, origin=(), options=options, tables=tables, joins=[], view=view)

    def read(self, wanted: Collection[str]) -> tuple[Shards[PartLines], list[int]]:
        """The items and the wanted columns of every line, and the rows before each shard."""
        needed = dict.fromkeys(wanted)
        for join in reversed(self.joins):
            if any(name in needed for name in join.adds):
                needed |= dict.fromkeys(join.keys.values())
        own = [name for name in needed if name in self.tables[0].columns]
        items = self.list_columns
        if self.layout == "onehot":
            items = [name for name in items if name not in own or self._is_item_too(name)]
        if not items and self.layout != "long":
            raise DataError(f"{self.name} has no columns left for items. {self.view.describe()}")
        shape = Shape(
            self.layout,
            tuple(items),
            tuple(own),
            self.separator,
            self.roles.export.counted_items,
        )
        lookups = [
            join.load(added, self.roles.columns.get("item", []))
            for join in self.joins
            if (added := [name for name in join.adds if name in needed])
        ]
        selections = select(self.tables, list(dict.fromkeys([*shape.item_columns, *own])))
        shards = shards_of(partial(_read_parts, shape, lookups), selections)
        rows, remarks = zip(*shards.gather(attrgetter("rows", "remarks"), "Reading"), strict=True)
        if not sum(rows):
            problem = "is empty" if self.layout == "rows" else "has no data rows"
            raise DataError(f"{self.name} {problem}.")
        note_remarks(sum(remarks, Counter()))
        return shards, [0, *accumulate(rows[:-1])]


def _read_parts(shape: Shape, lookups: list[Lookup], selections: Iterable[Selection]) -> PartLines:
    lines = merge_parts(map_threads(partial(read_part, shape), selections, "Reading"))
    for lookup in lookups if lines.columns else ():
        lookup.add_to(lines.columns, lines.remarks)
    return lines


def origin_of(source: Any) -> Sequence[File | Table]:
    if is_paths(source):
        return find_files(source)
    if isinstance(source, list) and source and isinstance(source[0], str):
        raise DataError(
            "A list of strings is documents. Baskets are a list of item lists, and several files "
            "are a list of pathlib.Path or a glob."
        )
    return [as_table("the DataFrame" if hasattr(source, "iloc") else "the list", source)]


def make_plan(origin: Sequence[File | Table], options: BasketOptions) -> Plan:
    named = [name for role in ROLES for name in (cast(Any, options).get(role) or "").split(",")]
    headers = [*KNOWN_HEADERS, *filter(None, named)]
    tables = [
        one if isinstance(one, Table) else open_table(one, options, headers) for one in origin
    ]
    view = tables[0]
    joins = []
    for other in options.get("join") or ():
        joins.append(
            Join(view.columns, open_side_tables(other, options, [*headers, *view.columns]))
        )
        view = joins[-1].widen(view)
    roles = assign_roles(view, options)
    layout = recognise_layout(view, roles, options)
    if layout == "rows":
        tables = [_as_lists(table) for table in tables]
        view, roles.columns = tables[0], {}
    elif layout == "long":
        check_long(view, roles, options)
        _check_quantities(tables, roles, options)
    else:
        roles = row_roles(view, roles, layout, options)
    if len(tables) > 1:
        optional = _optional_columns(tables, layout, roles)
        tables, view = [table.padded(optional) for table in tables], view.padded(optional)
    return Plan(origin, options, tables, joins, view, layout, roles, isinstance(origin[0], Table))


def _optional_columns(tables: list[Table], layout: str, roles: Roles) -> list[str]:
    """One month's file may have an item's column, or a status, that another lacks."""
    names = {header_key(name): name for table in tables[::-1] for name in table.columns}
    if layout == "long":
        flags = map(header_key, (*STATUS_HEADERS, *CANCELLED_HEADERS))
        return [names[key] for key in flags if key in names]
    needed = {name for some in roles.columns.values() for name in some}
    return [name for name in names.values() if name not in needed]


def _check_quantities(tables: list[Table], roles: Roles, options: BasketOptions) -> None:
    """Returns in a later file must not pass for purchases."""
    if "quantity" in roles.columns or options.get("quantity"):
        return
    for table in tables[1:]:
        if name := first_present(table.columns, USUAL_HEADERS["quantity"]):
            raise DataError(
                f"{table.name} has the column {name}, and {tables[0].name} has no quantities. "
                "Add that column, or --quantity none to count every line as a purchase."
            )


def _as_lists(table: Table) -> Table:
    if table.headerless:
        return table
    if table.as_lists is None:
        raise DataError(f"{table.name} has named columns, so --layout rows does not fit it.")
    return table.as_lists()
