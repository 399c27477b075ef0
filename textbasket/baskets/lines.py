"""Purchases and returns, a row a line, with numbers and dates parsed on first use."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from textbasket.baskets.loading.plan import Plan
from textbasket.core.errors import DataError
from textbasket.reading.values.column import Column
from textbasket.reading.values.numbers import parse_numbers, settle_decimal
from textbasket.reading.values.times import Times, parse_times

MONEY = ("quantity", "price", "amount")


@dataclass(frozen=True)
class Lines:
    plan: Plan
    roles: dict[str, Column]
    """Always `basket` and `item`; where known, `customer`, `time` and those of MONEY."""
    columns: dict[str, Column]
    """Other columns of the source that were asked for."""

    def __len__(self) -> int:
        return len(self.roles["item"])

    def take(self, rows: np.ndarray) -> "Lines":
        return self.changed(lambda _, column: column.take(rows))

    def outline(self) -> "Lines":
        """No rows, and no basket ids; but all the distinct values of the other columns."""
        empty = self.take(np.empty(0, int))
        own = (
            {"basket": replace(empty["basket"], values=pa.array([], pa.string()))}
            if "basket" in self.roles
            else {}
        )
        return replace(empty, roles=empty.roles | own)

    def changed(self, change: Callable[[Any, Column], Column]) -> "Lines":
        """`change(key, column)` of each column. A key is a role, or a tuple of another's name."""
        return replace(
            self,
            roles={role: change(role, one) for role, one in self.roles.items()},
            columns={name: change((name,), one) for name, one in self.columns.items()},
        )

    def __getitem__(self, key: Any) -> Column:
        return self.roles[key] if isinstance(key, str) else self.columns[key[0]]

    def require(self, role: str, need: str) -> Column:
        if role not in self.roles:
            columns = "" if self.plan.layout == "rows" else f" {self.plan.view.describe()}"
            raise DataError(
                f"{need} needs a {role} column, and {self.plan.name} shows none. Name it with "
                f"--{role}.{columns}"
            )
        return self.roles[role]

    def parse_times(self, need: str, any_order: bool = False) -> Times:
        date_format = self.plan.options.get("date_format")
        column = self.require("time", need)
        return parse_times(column, date_format, self.plan.name, any_order=any_order)

    def numbers(self, role: str) -> np.ndarray | None:
        """A float for each line, NaN where its cell is blank; None with no such column."""
        if role not in self.roles:
            return None
        column = self.roles[role].compacted()
        return column.spread(parse_numbers(column, self._decimal, self.plan.name), np.nan)

    @cached_property
    def _decimal(self) -> str | None:
        columns = [self.roles[role] for role in MONEY if role in self.roles]
        return settle_decimal(columns, self.plan.options.get("decimal"), self.plan.view.decimal)

    def amounts(self) -> np.ndarray | None:
        """Each line's money, without regard to whether it was paid or paid back."""
        if "amount" in self.roles:
            return self.numbers("amount")
        price, quantity = self.numbers("price"), self.numbers("quantity")
        return price if price is None or quantity is None else price * quantity
