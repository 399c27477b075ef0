"""Everything that can be settled from a source's first rows, and the read that follows it."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate
from operator import attrgetter
from typing import cast

from textbasket.baskets.lines import About
from textbasket.baskets.options import BasketOptions
from textbasket.baskets.planning.layouts import (
    check_long,
    holds_marks,
    holds_only,
    item_columns,
    item_separator,
    marked_columns,
    recognise_layout,
    row_roles,
    rows_above_lists,
)
from textbasket.baskets.planning.part_lines import PartLines, RowForm, merge_parts, read_part
from textbasket.baskets.planning.roles import (
    FILE,
    KNOWN_HEADERS,
    Roles,
    assign_roles,
    named_columns,
)
from textbasket.baskets.sources import Origin, Sources, side_tables_of, tables_of
from textbasket.core.errors import DataError, UsageError
from textbasket.core.notes import listed, note
from textbasket.core.values import Condition
from textbasket.execution.shards import Shards, shards_of
from textbasket.execution.threads import map_threads
from textbasket.reading.lookup import Join, Lookup
from textbasket.reading.names import first_present, header_key
from textbasket.reading.roles import ROLES
from textbasket.reading.sources import (
    Selection,
    name_of,
    select,
)
from textbasket.reading.table import LIST_COLUMN, Table, note_remarks
from textbasket.reading.tables.lists import below, keyed_lists

WIDE_LAYOUTS = ("onehot", "attributes")


@dataclass
class Plan:
    options: BasketOptions
    tables: list[Table]
    joins: list[Join]
    catalog: Origin
    view: Table
    """The first table with the joined columns."""
    layout: str
    roles: Roles
    in_memory: bool
    wide_columns: list[str] | None = None
    """The item columns of a wide table, where they were chosen and not recognised."""
    other_columns: Sequence[str] = ()
    """Those of a one-hot table that hold no marks."""

    @property
    def name(self) -> str:
        return name_of(self.tables)

    def about(self, spread: bool) -> About:
        """Workers are not sent the tables that options may hold."""
        options = self.options.copy()
        if spread:
            options["join"], options["catalog"] = (), None
        roles = self.roles.columns
        items = [*roles.get("item", []), *roles.get("item_name", []), *self.list_columns]
        return About(
            self.name,
            options,
            self.layout,
            self.view.columns,
            self.view.describe(),
            roles,
            items,
            self.in_memory,
            options.get("date_format"),
        )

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

    @property
    def item_columns(self) -> list[str]:
        """Those, less --ignore."""
        if self.layout in ("long", "rows"):
            return self.list_columns
        ignored = _ignored(self.view, self.options)
        return [name for name in self.list_columns if name not in ignored]

    def _is_item_too(self, name: str) -> bool:
        """Of a one-hot column that rows are grouped or filtered by, such as a store or `tea>1`."""
        conditions = cast(Sequence[Condition], self.options.get("where") or ())
        filtered = first_present([one.column for one in conditions], [name])
        counts = filtered and holds_only(self.view, name, r"[\d.]+")
        return bool(counts) or holds_marks(self.view, name)

    def read(self, wanted: Collection[str]) -> tuple[Shards[PartLines], list[int]]:
        """The items and the wanted columns of every line, and the rows before each shard."""
        needed = dict.fromkeys(wanted)
        for join in reversed(self.joins):
            if any(name in needed for name in join.adds):
                needed |= dict.fromkeys(join.keys.values())
        own = [name for name in needed if name in self.tables[0].places]
        items = self.item_columns
        if self.layout == "onehot":
            items = [name for name in items if name not in own or self._is_item_too(name)]
        if not items and self.layout != "long":
            raise DataError(f"{self.name} has no columns left for items. {self.view.describe()}")
        if self.other_columns:
            others = listed(self.other_columns)
            note(f"Took no items from {others}, which hold more than yes and no.", public=True)
        if self.layout == "attributes":  # Their items wait until all the rows are known.
            items, own = [], list(dict.fromkeys([*own, *items]))
        form = RowForm(
            self.layout,
            tuple(items),
            tuple(own),
            self.separator,
            self.roles.export.counted_items,
            FILE in needed,
        )
        lookups = [
            join.load(added, self.roles.columns.get("item", []))
            for join in self.joins
            if (added := [name for name in join.adds if name in needed])
        ]
        selections = select(self.tables, list(dict.fromkeys([*form.item_columns, *own])))
        shards = shards_of(partial(_read_parts, form, lookups), selections)
        rows, remarks = zip(*shards.gather(attrgetter("rows", "remarks"), "Reading"), strict=True)
        if not sum(rows):
            problem = "is empty" if self.layout == "rows" else "has no data rows"
            raise DataError(f"{self.name} {problem}.")
        note_remarks(sum(remarks, Counter()))
        return shards, [0, *accumulate(rows[:-1])]


def _read_parts(form: RowForm, lookups: list[Lookup], selections: Iterable[Selection]) -> PartLines:
    lines = merge_parts(map_threads(partial(read_part, form), selections, "Reading"))
    for lookup in lookups if lines.columns else ():
        lookup.add_to(lines.columns, lines.remarks)
    return lines


def make_plan(sources: Sources, options: BasketOptions, label: str | None = None) -> Plan:
    """The plan can read the column `label`, but never takes items from it."""
    options = _with_layout(options)
    named = [name for names in named_columns(options).values() for name in names.split(",")]
    headers = [*KNOWN_HEADERS, *filter(None, [*named, label])]
    tables = tables_of(sources.main, options, headers)
    if label and options.get("layout") in (None, *WIDE_LAYOUTS):
        # Whatever is wrong with the source, the ordinary plan says it with every column shown.
        with suppress(DataError):
            if plan := _wide_plan(tables, sources, options, label):
                return replace(plan, in_memory=isinstance(sources.main[0], Table))
    view = tables[0]
    joins = []
    for other in sources.joins:
        joins.append(Join(view.columns, side_tables_of(other, options, [*headers, *view.columns])))
        view = joins[-1].widen(view)
    heeded = _without(view, _ignored(view, options))
    roles = assign_roles(heeded, options)
    layout = recognise_layout(heeded, roles, options)
    if layout == "rows":
        tables = [below(rows_above_lists(table), _as_lists(table)) for table in tables]
        view, roles.columns = tables[0], {}
    elif layout == "keyed":
        headed = not options.get("no_header")
        key = "row" if headed else "1"
        tables = [keyed_lists(below([one.columns] * headed, _as_lists(one)), key) for one in tables]
        view, layout, roles = tables[0], "long", Roles({"basket": [key], "item": [LIST_COLUMN]})
    elif layout == "long":
        check_long(view, roles, options)
        _check_quantities(tables, roles, options)
    else:
        roles = row_roles(view, roles, layout, options)
    if len(tables) > 1:
        optional = _optional_columns(tables, layout, roles)
        tables, view = [table.padded(optional) for table in tables], view.padded(optional)
        heeded = _without(view, _ignored(view, options))
        roles = assign_roles(heeded, options) if layout == "long" else roles
    in_memory = isinstance(sources.main[0], Table)
    plan = Plan(options, tables, joins, sources.catalog, view, layout, roles, in_memory)
    if layout == "onehot" and not options.get("layout"):
        marked = marked_columns(tables[0], roles)
        plan.other_columns = sorted(set(plan.item_columns) - set(marked))
        plan.wide_columns = marked
    return plan


def _with_layout(options: BasketOptions) -> BasketOptions:
    """Only a table of attributes has bins and blanks, so to ask for them is to say so."""
    flags = [f"--{name}" for name in ("bins", "missing") if options.get(name)]
    if flags and (layout := options.get("layout")) not in (None, "attributes"):
        raise UsageError(f"{flags[0]} is for --layout attributes, and not for --layout {layout}.")
    return options | {"layout": "attributes"} if flags else options


def _ignored(table: Table, options: BasketOptions) -> set[str]:
    names: list[str] = []
    for given in options.get("ignore") or ():
        names += [given] if first_present(table.columns, [given]) else given.split(",")
    return {table.column(name.strip(), "--ignore") for name in names if name != "none"}


def _without(table: Table, names: Collection[str]) -> Table:
    if not names:
        return table
    gone = {table.places[name] for name in names}
    columns, *sample = (
        [cell for place, cell in enumerate(row) if place not in gone]
        for row in [table.columns, *table.sample]
    )
    return replace(table, columns=columns, sample=sample)


def _wide_plan(
    tables: list[Table], sources: Sources, options: BasketOptions, label: str
) -> Plan | None:
    view = tables[0]
    name = first_present(view.columns, [label])
    if name is None or len(view.columns) == 1:
        return None
    without = _without(view, {name, *_ignored(view, options)})
    blind = make_plan(replace(sources, main=[without]), options | {"ignore": ()})
    if blind.layout not in WIDE_LAYOUTS:
        return None
    for join in blind.joins:
        view = join.widen(view)
    return replace(
        blind, options=options, tables=tables, view=view, wide_columns=blind.list_columns
    )


def _optional_columns(tables: list[Table], layout: str, roles: Roles) -> list[str]:
    """One month's file may have an item's column, a status or a discount that another lacks."""
    names = {header_key(name): name for table in tables[::-1] for name in table.columns}
    if layout == "long":
        essential = ["basket", "item", "customer", "time", "quantity", "price", "amount", "product"]
        essential += ["other_amount", "paid_price"]
        others = (one for role in ROLES if role not in essential for one in ROLES[role].usual)
        return [names[key] for key in map(header_key, others) if key in names]
    needed = {name for some in roles.columns.values() for name in some}
    return [name for name in names.values() if name not in needed]


def _check_quantities(tables: list[Table], roles: Roles, options: BasketOptions) -> None:
    """Returns in a later file must not pass for purchases."""
    if "quantity" in roles.columns or options.get("quantity"):
        return
    for table in tables[1:]:
        if name := first_present(table.columns, ROLES["quantity"].usual):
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
