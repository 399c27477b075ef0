"""From lines to baskets: those that are no purchases go, and each loss is counted."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial, reduce
from operator import add
from typing import cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.baskets.baskets import Baskets, united
from textbasket.baskets.lines import Lines
from textbasket.baskets.loading.known_headers import DEAD_STATUSES, NO, NOT_CANCELLED
from textbasket.baskets.loading.naming import Spellings, name_items
from textbasket.baskets.loading.orders import read_lines
from textbasket.baskets.loading.plan import Plan
from textbasket.baskets.loading.roles import ROLES
from textbasket.core.errors import DataError
from textbasket.core.notes import counted, listed, note
from textbasket.core.values import Condition
from textbasket.reading.values.column import BLANK, Column
from textbasket.reading.values.conditions import rows_that_meet
from textbasket.reading.values.numbers import parse_signs
from textbasket.reading.values.periods import period_named, periods


def sifted_baskets(plan: Plan, roles: Collection[str], columns: list[str]) -> Baskets:
    conditions = cast(Sequence[Condition], plan.options.get("where") or ())
    on_time = [one for one in conditions if period_named(one.column, plan.view.columns)]
    tests = [
        (one, None if one in on_time else plan.view.column(one.column, "--where"))
        for one in conditions
    ]
    tested = [name for _, name in tests if name]
    flags = [*plan.status_columns, *plan.cancelled_columns]
    shards = read_lines(
        plan, [*roles, *["time"] * bool(on_time)], dict.fromkeys([*columns, *tested, *flags])
    )
    _note_columns(plan, shards.first(_column_names), sum(shards.gather(len)))
    sieves = shards.map(partial(_Sieve, tests, columns, "quantity" in roles))
    del shards
    reasons, bought, spellings = (
        reduce(add, some) for some in zip(*sieves.gather(_Sieve.summary), strict=True)
    )
    item, excluded = name_items(spellings, plan.options)
    reasons["of excluded items"] = int(bought[excluded].sum())
    losses = "; ".join(f"{counted(n, 'line')} {reason}" for reason, n in reasons.items() if n)
    if losses:
        note(f"Dropped {losses}.")
    if not bought.any() and not conditions:
        raise DataError(f"{plan.name} holds no purchases: {losses or 'no items'}.")
    item = _by_frequency(replace(item, codes=np.where(excluded, BLANK, item.codes)), bought)
    baskets = united(sieves.map(partial(_Sieve.baskets, item=item)))
    del sieves
    if largest := plan.options.get("max_basket_size"):
        whole, baskets = len(baskets), baskets.derived(partial(_no_larger_than, largest))
        note(
            f"Dropped {counted(whole - len(baskets), 'basket')} of more than {largest:,} items.",
            public=True,
        )
    items = int(np.count_nonzero(baskets.counts))
    note(f"That leaves {counted(len(baskets), 'basket')} of {counted(items, 'item')}.", public=True)
    if conditions and not len(baskets):
        note("No basket is left. Loosen --where.", public=True)
    return baskets


class _Sieve:
    """Which lines are purchases, which are returns, and why the others went."""

    def __init__(
        self,
        tests: list[tuple[Condition, str | None]],
        columns: list[str],
        keep_quantity: bool,
        lines: Lines,
    ) -> None:
        plan, roles = lines.plan, lines.roles
        self.lines = replace(lines, columns={name: lines.columns[name] for name in columns})
        self.kept = np.ones(len(lines), bool)
        self.reasons: Counter[str] = Counter()
        for condition, name in tests:
            if name is None:
                column = periods(
                    lines.parse_times(f"--where {condition}"), condition.column.lower()
                )
            else:
                column = lines.columns[name]
            meets = rows_that_meet(condition, column, plan.options, plan.name)
            self._drop(~meets, f"outside --where {condition}")
        self._drop(_cancelled(lines), "of cancelled, voided or refunded orders")
        no_item, no_basket = roles["item"].codes == BLANK, roles["basket"].codes == BLANK
        self.returned = np.zeros(len(lines), bool)
        if (quantity := roles.get("quantity")) is not None:
            # A row of units under the header has neither, and must not count as a bad number.
            real = self.kept & ~(no_item & no_basket)
            signs = parse_signs(quantity if real.all() else quantity.take(real), plan.name)
            self.returned = quantity.spread(signs <= 0, False) & self.kept
        self._drop(self.returned, "with a quantity of zero or less (returns)")
        self._drop(no_item, "with no item")
        keyed = "basket" in plan.roles.columns and not plan.options.get("window")
        self._drop(no_basket, "with no basket" if keyed else "with no customer or no time")
        self.returned &= ~no_item
        if not keep_quantity:
            others = {role: column for role, column in roles.items() if role != "quantity"}
            self.lines = replace(self.lines, roles=others)

    def _drop(self, lines: np.ndarray | None, reason: str) -> None:
        """A line is counted once, under the first reason."""
        if lines is not None and lines.any():
            self.reasons[reason] += int(np.count_nonzero(lines & self.kept))
            self.kept &= ~lines

    def summary(self) -> tuple[Counter[str], np.ndarray, Spellings]:
        """The reasons, each spelling's purchases, and the spellings of purchases and returns."""
        spellings = Spellings.of(self.lines, self.kept | self.returned)
        returns = self.lines.roles["item"].take(self.returned).counts()
        return self.reasons, spellings.lines - returns, spellings

    def baskets(self, item: Column) -> Baskets:
        """`item` has a row for each spelling."""
        roles = {role: one for role, one in self.lines.roles.items() if role != "item_name"}
        codes = roles["item"].spread(item.codes, BLANK)
        roles["item"] = Column(roles["item"].name, codes, item.values)
        lines, known = replace(self.lines, roles=roles), codes != BLANK
        returns, kept = lines.take(np.flatnonzero(self.returned & known)), self.kept & known
        return Baskets.of(lines if kept.all() else lines.take(kept), returns)


def _cancelled(lines: Lines) -> np.ndarray | None:
    def marked(column: Column, values: pa.Array) -> np.ndarray:
        return column.spread(values.to_numpy(zero_copy_only=False), False)

    statuses = [lines.columns[name] for name in lines.plan.status_columns]
    flags = [lines.columns[name] for name in lines.plan.cancelled_columns]
    masks = [marked(one, pc.match_substring_regex(one.values, DEAD_STATUSES)) for one in statuses]
    for flag in flags:
        no = pc.is_in(pc.utf8_lower(flag.values), pa.array(NO))
        no = pc.or_(no, pc.match_substring_regex(flag.values, NOT_CANCELLED))
        masks.append(marked(flag, pc.invert(no)))
    if voided := lines.plan.roles.export.voided_items:
        item = lines.roles["item"]
        masks.append(marked(item, pc.match_substring_regex(item.values, voided)))
    return np.any(masks, axis=0) if masks else None


def _by_frequency(item: Column, bought: np.ndarray) -> Column:
    """Renumbered from the commonest, which is the order that the miners want."""
    counts = item.counts(bought)
    order = np.lexsort((pc.rank(item.values).to_numpy(), -counts))[: np.count_nonzero(counts)]
    numbers = np.full(len(counts), BLANK, np.int32)
    numbers[order] = np.arange(len(order))
    return Column(item.name, item.spread(numbers, BLANK), item.values.take(order))


def _no_larger_than(largest: int, baskets: Baskets) -> Baskets:
    return baskets.of_lines(
        (baskets.contents.lengths <= largest)[baskets.lines.roles["basket"].codes]
    )


def _column_names(lines: Lines) -> dict[str, str]:
    return {role: column.name for role, column in lines.roles.items()}


def _note_columns(plan: Plan, names: dict[str, str], lines: int) -> None:
    if plan.layout == "long":
        kind = f" (a {plan.roles.export.name} export)" if plan.roles.export.name else ""
        used = [f"{role.replace('_', ' ')} = {names[role]}" for role in ROLES if role in names]
        note(f"Read {counted(lines, 'line')} of {plan.name}{kind}: {', '.join(used)}.", public=True)
        return
    how = {
        "rows": "a sequence a row" if "time" in names else "a basket a row, with no header",
        "onehot": "a column an item",
        "attributes": "column=value items",
        "slots": f"a basket a row, with items in {listed(plan.list_columns, 3)}",
    }[plan.layout]
    keyed = f": basket = {names['basket']}" if names["basket"] not in ("row", "event") else ""
    note(f"Read {plan.name} as {how}{keyed}.", public=True)
