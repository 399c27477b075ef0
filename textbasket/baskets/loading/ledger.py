"""Each line gets its net quantity and amount here, once. Every revenue figure is a sum of those."""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow.compute as pc

from textbasket.baskets.lines import Lines
from textbasket.baskets.loading.distinct import Distinct
from textbasket.baskets.loading.money_columns import Meanings, MoneyColumns, as_shares
from textbasket.baskets.planning.plan import Plan
from textbasket.baskets.planning.roles import named_columns
from textbasket.core.errors import DataError
from textbasket.core.notes import note
from textbasket.execution.shards import Shards
from textbasket.reading.names import first_present
from textbasket.reading.roles import GROSS_HEADERS, ROLES
from textbasket.reading.values.column import BLANK, Column
from textbasket.reading.values.numbers import currencies_of, parse_numbers, settle_decimal

Choice = Callable[[Lines], np.ndarray]


def valued(plan: Plan, shards: Shards[Lines], counts: Choice, stands: Choice) -> Shards[Lines]:
    """`counts` chooses the lines that the user will see, whose faults matter. `stands` chooses
    those that were not cancelled. A doubt about the money waits for a stage that needs it."""
    present = shards.first(lambda lines: list(lines.roles))
    roles = [role for role in present if role in ROLES and ROLES[role].holds == "number"]
    found: Meanings = {}
    try:
        found = _meanings(plan, shards, roles, counts)
    except DataError as doubt:
        shards = shards.map(partial(Lines.doubting, what="amount", question=doubt))
        with suppress(DataError):
            found = _parsed(plan, shards, {"quantity"} & set(roles), counts)
    _note_revenue(found)
    return shards.map(partial(_with_values, found, stands))


def _meanings(plan: Plan, shards: Shards[Lines], roles: list[str], counts: Choice) -> Meanings:
    if not {"price", "amount"} & set(roles):
        roles = [role for role in roles if not ROLES[role].of_money]
    found = _parsed(plan, shards, roles, counts)
    for role in ("discount", "refund"):
        if role in found and _has_a_row_for_each_order(plan, found[role].name):
            found[f"order_{role}"] = found.pop(role)
    columns = MoneyColumns(shards, found, plan.roles.sure)
    found, deductions = columns.found, {"discount", "discount_rate"}
    if rate := found.get("discount_rate"):
        found["discount_rate"] = as_shares(rate, shards.first(Lines.outline)[rate.key].values)
    if not (amount := found.get("amount")) or not deductions & set(found):
        return found
    gross = (
        plan.roles.export.gross
        or deductions & set(named_columns(plan.options))
        or first_present([amount.name], GROSS_HEADERS)
        or columns.total_is_gross()
    )
    return found if gross else {role: one for role, one in found.items() if role not in deductions}


def _has_a_row_for_each_order(plan: Plan, column: str) -> bool:
    """Of a column that is joined to the source."""
    basket = plan.roles.columns.get("basket")
    return any(column in join.adds and [*join.keys.values()] == basket for join in plan.joins)


def _parsed(plan: Plan, shards: Shards[Lines], roles: Collection[str], counts: Choice) -> Meanings:
    columns = {role: Distinct.of(shards, role, counts) for role in roles}
    if (discount := columns.get("discount")) and _are_percentages(discount.column):
        columns["discount_rate"] = columns.pop("discount")
    if rate := columns.get("discount_rate"):
        bare = replace(rate.column, values=pc.utf8_rtrim(rate.column.values, " %"))
        columns["discount_rate"] = replace(rate, column=bare)
    given = plan.options.get("decimal")
    implied = {table.name: table.decimal for table in plan.tables}
    sources = next((one.sources for one in columns.values()), [])
    marks = []
    for shape, source in enumerate(sources):
        own = [one.of_shape(shape) for one in columns.values()]
        # With several shapes, --decimal is for those that leave it open.
        shown = settle_decimal(own, None, None) if len(sources) > 1 else None
        marks.append(shown or settle_decimal(own, given, implied.get(source, plan.view.decimal)))

    def numbers(money: bool, shape: int, column: Column) -> np.ndarray:
        return np.append(parse_numbers(column, marks[shape], sources[shape], money=money), np.nan)

    return {role: one.each(partial(numbers, ROLES[role].of_money)) for role, one in columns.items()}


def _are_percentages(column: Column) -> bool:
    signed = pc.ends_with(column.values, "%")
    others = pc.match_substring_regex(column.values.filter(pc.invert(signed)), "[1-9]")
    return bool(signed.true_count and not others.true_count)


def _note_revenue(found: Meanings) -> None:
    names = {role: column.name for role, column in found.items()}
    factors = [names[role] for role in ("quantity", "price") if role in names]
    if "amount" not in names and "price" not in names:
        return
    value = f"{names['amount']}, a line's total" if "amount" in names else " × ".join(factors)
    less = ", ".join(
        name
        for role, name in names.items()
        if "discount" in role or "refund" in role or "back" in role
    )
    units = (
        f" The quantity is {names['quantity']}."
        if "amount" in names and "quantity" in names
        else ""
    )
    note(f"Revenue is {value}{', less ' * bool(less)}{less}.{units}", public=True)


def _with_values(found: Meanings, stands: Choice, lines: Lines) -> Lines:
    lines = replace(lines, about=replace(lines.about, valued=True))
    returned = lines.figures["returned"]
    units = found["quantity"](lines) if "quantity" in found else np.ones(len(lines))
    np.abs(units, out=units)
    back = (
        np.nan_to_num(np.abs(found["units_back"](lines))) * ~returned
        if "units_back" in found
        else None
    )
    if "quantity" in found:
        lines = lines.with_figures(quantity=np.subtract(0, units, out=units.copy(), where=returned))
    if "quantity" in found and back is not None:
        lines = lines.with_figures(quantity=lines.figures["quantity"] - back, units_back=back)
    if not (money := found.get("amount") or found.get("price")):
        return lines
    values = money(lines)
    if "amount" not in found:
        values *= units
    for role in ("price", "list_price"):
        if role in found and found[role] is not money and (blank := np.isnan(values)).any():
            values[blank] = (found[role](lines) * units)[blank]
    _clear_subtotals(lines, values)
    # Exports differ in which of a return's numbers have a minus. With no units, it is as written.
    paid_back = np.flatnonzero(returned & (units != 0))
    values[paid_back] = np.abs(values[paid_back])

    def deduction(role: str) -> np.ndarray:
        return np.nan_to_num(np.abs(found[role](lines)))

    if "discount_rate" in found:
        values *= 1 - deduction("discount_rate")
    for role in {"discount", "refund"} & set(found):
        values -= deduction(role) * ~(returned & (role == "refund"))
    values[paid_back] = 0 - values[paid_back]
    kept = (
        1 if back is None else 1 - np.divide(back, units, out=np.zeros(len(back)), where=units > 0)
    )
    if back is not None and not {"refund", "order_refund"} & set(found):
        values *= kept
    if {"order_discount", "order_refund"} & set(found):
        _share_out(found, lines, values, stands(lines) & ~returned)
    if cost := found.get("line_cost") or found.get("unit_cost"):
        costs = np.abs(cost(lines)) * (units != 0 if "line_cost" in found else units) * kept
        lines = lines.with_figures(margin=values - np.where(returned, -costs, costs))
    if "currency" not in lines.roles:
        lines = lines.with_roles(currency=replace(lines[money.key], name="currency"))
    currency = lines["currency"]
    currency = currency.renamed(currencies_of(currency.values))
    return lines.with_roles(currency=currency).with_figures(amount=values)


def _clear_subtotals(lines: Lines, values: np.ndarray) -> None:
    """A line with no item that comes to the sum of its basket's items only repeats them."""
    nameless = np.flatnonzero(lines["item"].codes == BLANK)
    nameless = nameless[(values[nameless] != 0) & (lines["basket"].codes[nameless] != BLANK)]
    if len(nameless):
        ids = lines["basket"].codes + 1
        own = np.flatnonzero(np.isin(ids, ids[nameless]) & (lines["item"].codes != BLANK))
        sums = np.bincount(ids[own], np.nan_to_num(values[own]), ids.max() + 1)
        values[nameless[np.isclose(values[nameless], sums[ids[nameless]])]] = 0


def _share_out(found: Meanings, lines: Lines, values: np.ndarray, sold: np.ndarray) -> None:
    """Takes an order's discount and refund off the values of its lines, in proportion."""
    basket = lines["basket"]
    keyed = basket.codes != BLANK

    def per_order(role: str) -> np.ndarray:
        stated = np.full(len(basket.values), np.nan)
        if role in found:
            np.fmax.at(stated, basket.codes[keyed], np.abs(found[role](lines))[keyed])
        return stated

    rows = np.flatnonzero(sold & keyed & (values > 0))
    ids = basket.codes[rows]
    totals = np.bincount(ids, values[rows], len(basket.values))
    # A discount may be of the postage, or be in the lines already. The subtotal shows the rest.
    discounts = np.fmin(np.nan_to_num(per_order("order_discount")), totals - per_order("subtotal"))
    # A refund may include postage and tax, which are no part of revenue.
    off = np.minimum(discounts.clip(0) + np.nan_to_num(per_order("order_refund")), totals)
    values[rows] = np.round(values[rows] * (1 - off[ids] / totals[ids]), 6)
    # What rounding left goes to each order's last line, so that the order adds up.
    last = np.full(len(totals), BLANK)
    last[ids] = rows
    left = totals - off - np.bincount(ids, values[rows], len(totals))
    values[last[last != BLANK]] += left[last != BLANK]
