"""The lines of a source: a row for each item that was bought or brought back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from operator import itemgetter
from typing import TypeVar, cast

import numpy as np
import pyarrow as pa

from textbasket.baskets.attributes.attribute import Attribute, settled_options
from textbasket.baskets.options import BasketOptions
from textbasket.core.errors import DataError
from textbasket.execution.threads import map_threads
from textbasket.reading.values.column import Column
from textbasket.reading.values.times import Times, parse_times

_ROWS_WORTH_THREADS = 1 << 20
T = TypeVar("T")
Key = str | tuple[str]
"""A role, or a tuple of the name of another column."""


@dataclass(frozen=True)
class About:
    """What is known of the source as a whole."""

    name: str
    options: BasketOptions
    layout: str
    columns: list[str]
    description: str
    """The columns with sample values, for an error that asks the user to choose."""
    roles: Mapping[str, list[str]]
    """The columns of each role that the source has, whether or not they were read."""
    item_columns: list[str]
    in_memory: bool
    """The source was a Python object, not a file."""
    date_format: str | None
    item_codes: pa.Array | None = None
    """With --item-name and no catalog: the code of each item."""
    valued: bool = False
    """The lines have their quantities and amounts, as far as the source gives them."""
    doubts: Mapping[str, DataError] = field(default_factory=dict)
    """What to ask if the `time` or the `amount` is needed. Other work goes on without."""
    attributes: tuple[Attribute, ...] = ()
    """With --layout attributes: how each column gave its items."""

    @property
    def settled(self) -> BasketOptions:
        """The options that give other rows the same bins and fills."""
        settled = settled_options(self.attributes)
        # In a few new rows, any column may look like an id.
        if settled and "basket" not in self.roles:
            settled["basket"] = "none"
        if settled and "customer" not in self.roles:
            settled["customer"] = "none"
        return settled

    @property
    def bare_rows(self) -> bool:
        """Each row is a list of items, with no column for its time."""
        return self.layout in ("rows", "slots") and "time" not in self.roles


@dataclass(frozen=True)
class Lines:
    about: About
    roles: dict[str, Column]
    """Always `basket` and `item`; where known, `customer`, `time` and `currency`."""
    columns: dict[str, Column]
    """Other columns of the source that were asked for."""
    figures: dict[str, np.ndarray] = field(default_factory=dict)
    """A value for each line: `returned` and, where known, the net `quantity`, `amount` and
    `margin`. NaN where a cell is blank. In a table of attributes, also the number of the line's
    `attribute`, and its `cell`."""
    shared: dict[str, tuple[pa.Array, object]] | None = None
    """What the groups of --by have worked out from distinct values that they all have."""

    def __len__(self) -> int:
        return len(self.roles["item"])

    def once(self, name: str, values: pa.Array, work: Callable[[], T]) -> T:
        """`work`, which depends on `values` alone, unless an earlier group has done it."""
        if self.shared is None:
            return work()
        if name not in self.shared or self.shared[name][0] is not values:
            self.shared[name] = values, work()
        return cast(T, self.shared[name][1])

    def take(self, rows: np.ndarray) -> "Lines":
        arrays = [one.codes for one in (*self.roles.values(), *self.columns.values())]
        each = map if len(rows) < _ROWS_WORTH_THREADS else partial(map_threads, label="Choosing")
        taken = iter(list(each(itemgetter(rows), [*arrays, *self.figures.values()])))
        roles, columns = (
            {key: replace(one, codes=next(taken)) for key, one in some.items()}
            for some in (self.roles, self.columns)
        )
        figures = dict(zip(self.figures, taken, strict=True))
        return Lines(self.about, roles, columns, figures, self.shared)

    def outline(self) -> "Lines":
        """No rows, and no basket ids; but all the distinct values of the other columns."""
        empty = self.take(np.empty(0, int))
        if "basket" not in self.roles:
            return empty
        return empty.with_roles(basket=replace(empty["basket"], values=pa.array([], pa.string())))

    def changed(self, change: Callable[[Key, Column], Column]) -> "Lines":
        """`change(key, column)` of each column."""
        return replace(
            self,
            roles={role: change(role, one) for role, one in self.roles.items()},
            columns={name: change((name,), one) for name, one in self.columns.items()},
        )

    def with_roles(self, **columns: Column) -> "Lines":
        return replace(self, roles=self.roles | columns)

    def with_figures(self, **figures: np.ndarray) -> "Lines":
        return replace(self, figures=self.figures | figures)

    def doubting(self, what: str, question: DataError) -> "Lines":
        about = replace(self.about, doubts={**self.about.doubts, what: question})
        return replace(self, about=about)

    def __getitem__(self, key: Key) -> Column:
        return self.roles[key] if isinstance(key, str) else self.columns[key[0]]

    def cell_table(self, owner: np.ndarray, rows: int) -> np.ndarray | None:
        """The cells of a table of attributes, given each line's row. None if the items are not
        those cells: where a row has several in one column, or a catalog has replaced them."""
        width, owned = len(self.about.attributes), owner >= 0
        places = (owner * np.int64(width) + self.figures["attribute"])[owned]
        if np.bincount(places).max(initial=0) > 1 or self.about.options.get("catalog") is not None:
            return None
        table = np.full(rows * width, np.nan)
        table[places] = self.figures["cell"][owned]
        return table.reshape(rows, width)

    def require(self, role: str, need: str) -> Column:
        if role not in self.roles:
            lack = f"{need} needs a {role} column, and {self.about.name} shows none."
            columns = "" if self.about.layout == "rows" else f" {self.about.description}"
            raise DataError(f"{lack} Name it with --{role}.{columns}", public=lack)
        return self.roles[role]

    def parse_times(self, need: str, any_order: bool = False) -> Times:
        """`any_order` is for a caller that only compares days, so need not know which they are."""
        column = self.require("time", need)
        if not any_order and "time" in self.about.doubts:
            raise self.about.doubts["time"]
        about = self.about
        parse = partial(parse_times, column, about.date_format, about.name, any_order=any_order)
        if self.shared is None or any_order:
            return parse()
        times = self.once("times", column.values, parse)
        # Where some value is no time, a group's times are of its own values alone.
        return replace(times, column=column) if times.column.values is column.values else parse()
