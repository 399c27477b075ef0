"""From a plan to baskets: lines that are no purchases are set apart, and each loss is counted."""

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
from textbasket.baskets.loading.distinct import Distinct
from textbasket.baskets.loading.fates import Fate, fated, in_ledger, not_cancelled, with_fates
from textbasket.baskets.loading.ledger import valued
from textbasket.baskets.loading.naming import Spellings, commonest_spellings, name_items
from textbasket.baskets.loading.orders import in_windows, read_lines
from textbasket.baskets.planning.plan import Plan
from textbasket.baskets.planning.questions import refuse_lists
from textbasket.baskets.planning.roles import column_or_file
from textbasket.core.errors import DataError
from textbasket.core.notes import counted, listed, note
from textbasket.core.values import Condition
from textbasket.execution.shards import Shards
from textbasket.reading.values.column import BLANK, Column
from textbasket.reading.values.conditions import NO_GROUP, dated, either, rows_that_meet
from textbasket.reading.values.numbers import require_numbers
from textbasket.reading.values.periods import period_named, periods

_KEPT_ROLES = ("basket", "item", "customer", "time", "currency")


def clean_baskets(plan: Plan, roles: Collection[str], columns: list[str], money: bool) -> Baskets:
    """With these optional roles and other columns and, for `money`, the whole ledger."""
    conditions = either(cast(Sequence[Condition], plan.options.get("where") or ()))
    tested = {
        one: column_or_file(plan.view, one.column, "--where")
        for one in conditions
        if not period_named(one.column, plan.view.columns)
    }
    needed = {*roles, *["time"] * any(one not in tested for one in conditions)}
    shards = read_lines(plan, needed, [*columns, *tested.values()], money)
    sizes = shards.gather(lambda lines: (len(lines), len(lines["basket"].values)))
    line_count, basket_count = map(sum, zip(*sizes, strict=True))
    _note_columns(plan, shards.first(Lines.outline), line_count)
    if line_count <= 1.02 * basket_count and (plan.layout == "rows" or not plan.list_columns):
        _check_for_lists(plan, shards)
    shards = shards.map(partial(with_fates, plan.roles))
    for number, condition in enumerate(reversed(conditions)):
        shards = _filtered(plan, shards, condition, tested.get(condition), Fate.FILTERED + number)
    if money:
        shards = valued(plan, shards, in_ledger, not_cancelled)
    elif shards.first(lambda lines: "quantity" in lines.roles):
        quantities = Distinct.of(shards, "quantity", in_ledger)
        for shape, source in enumerate(quantities.sources):
            require_numbers(quantities.of_shape(shape), source)
    if plan.options.get("window"):
        shards = in_windows(shards).map(_without_basket_fated)
    fates, bought, spellings = (
        reduce(add, some) for some in zip(*shards.gather(_summary), strict=True)
    )
    item, excluded = name_items(spellings, plan.options, plan.catalog)
    _note_losses(plan, conditions, fates, int(bought[excluded].sum()))
    item = _by_frequency(replace(item, codes=np.where(excluded, BLANK, item.codes)), bought)
    sold = int(np.count_nonzero(item.counts(bought)))
    if spellings.names is not None and not plan.catalog:
        shards = shards.map(partial(_with_codes, commonest_spellings(item, spellings)[:sold]))
    baskets = united(shards.map(partial(_as_baskets, item, sold, columns)))
    del shards
    if largest := plan.options.get("max_basket_size"):
        whole, baskets = len(baskets), baskets.derived(partial(_no_larger_than, largest))
        dropped = counted(whole - len(baskets), "basket")
        note(f"Dropped {dropped} of more than {largest:,} items.", public=True)
    items = int(np.count_nonzero(baskets.counts))
    note(f"That leaves {counted(len(baskets), 'basket')} of {counted(items, 'item')}.", public=True)
    if conditions and not len(baskets):
        note("No basket is left. Loosen --where.", public=True)
    return baskets


def _check_for_lists(plan: Plan, shards: Shards[Lines]) -> None:
    """Where each basket has one line, that line may hold them all."""
    settled = plan.options.get("item_separator") or (
        plan.layout == "rows" and (plan.in_memory or plan.options.get("layout"))
    )
    if not settled:
        item = shards.first(Lines.outline)["item"]
        uses = np.sum(shards.gather(lambda one: one["item"].counts()), axis=0)
        refuse_lists(plan.name, item.name if plan.layout == "long" else None, item.values, uses)


def _filtered(
    plan: Plan, shards: Shards[Lines], condition: Condition, name: str | None, fate: int
) -> Shards[Lines]:
    """`name` is the column, or None for a period."""
    if name is None:
        shards.first(Lines.outline).require("time", f"--where {condition.column}")
    values = Distinct.of(shards, (name,) if name else "time")
    columns = [values.of_shape(shape) for shape in range(len(values.sources))]
    if name is None:
        columns = _as_periods(shards.first(Lines.outline), columns, condition.column)
    condition = dated(condition, zip(values.sources, columns, strict=True), plan.options)
    meets = values.each(
        lambda shape, _: rows_that_meet(
            condition, columns[shape], plan.options, values.sources[shape]
        )
    )
    return shards.map(lambda lines: fated(lines, fate, ~meets(lines)))


def _as_periods(outline: Lines, times: list[Column], period: str) -> list[Column]:
    parsed = (outline.with_roles(time=one).parse_times(f"--where {period}") for one in times)
    return [periods(one, period.lower()) for one in parsed]


def _without_basket_fated(lines: Lines) -> Lines:
    fates = lines.figures["fate"]
    open_ = lines.with_figures(fate=np.where(fates == Fate.NO_BASKET, np.uint8(Fate.BOUGHT), fates))
    return fated(open_, Fate.NO_BASKET, lines["basket"].codes == BLANK)


def _summary(lines: Lines) -> tuple[np.ndarray, np.ndarray, Spellings]:
    """The lines of each fate, each spelling's purchases, and the spellings in the ledger."""
    fates, item = lines.figures["fate"], lines["item"]
    others = np.flatnonzero(fates)
    counts = np.bincount(fates[others], minlength=Fate.CANCELLED + 1)
    counts[Fate.BOUGHT] = len(lines) - len(others)
    spellings = Spellings.of(lines, in_ledger(lines) & (item.codes != BLANK))
    unbought = item.take(others[fates[others] <= Fate.RETURNED]).counts()
    return counts, spellings.lines - unbought, spellings


def _note_losses(
    plan: Plan, conditions: Sequence[Condition], fates: np.ndarray, excluded: int
) -> None:
    keyed = "basket" in plan.roles.columns and not plan.options.get("window")
    filtered = fates[Fate.FILTERED :][: len(conditions)][::-1]

    def losses(shown: Sequence[object]) -> str:
        reasons = [
            *((n, f"outside --where {one}") for n, one in zip(filtered, shown, strict=True)),
            (fates[Fate.CANCELLED], "of cancelled, voided, refunded or unpaid orders"),
            (fates[Fate.BOOKKEEPING], "of fees and transfers"),
            (fates[Fate.RETURNED], "of returns and refunds"),
            (fates[Fate.NO_ITEM] + fates[Fate.NO_LINE], "with no item"),
            (fates[Fate.NO_BASKET], "with no basket" if keyed else "with no customer or no time"),
            (excluded, "of excluded items"),
        ]
        return "; ".join(f"{counted(int(n), 'line')} {reason}" for n, reason in reasons if n)

    if lost := losses(conditions):
        public = losses([f"on {one.column}" for one in conditions])
        note(f"Left out of the baskets: {lost}.", public=f"Left out of the baskets: {public}.")
    if not fates[Fate.BOUGHT] and not conditions:
        raise DataError(f"{plan.name} holds no purchases: {lost or 'no items'}.")


def _by_frequency(item: Column, bought: np.ndarray) -> Column:
    """Renumbered from the commonest, which is the order that the miners want. Items that were
    never bought come last."""
    item = item.compacted()
    order = np.lexsort((pc.rank(item.values).to_numpy(), -item.counts(bought)))
    numbers = np.argsort(order).astype(np.int32)
    return Column(item.name, item.spread(numbers, BLANK), item.values.take(order))


def _with_codes(codes: pa.Array, lines: Lines) -> Lines:
    return replace(lines, about=replace(lines.about, item_codes=codes))


def _as_baskets(item: Column, sold: int, columns: list[str], lines: Lines) -> Baskets:
    """`item` has a row for each spelling, and the first `sold` of its values were bought."""
    spelt, fates = lines["item"], lines.figures["fate"]
    codes = spelt.spread(item.codes, len(item.values))
    roles = {role: lines[role] for role in _KEPT_ROLES if role in lines.roles}
    roles["item"] = Column(spelt.name, codes, pa.concat_arrays([item.values, pa.array([NO_GROUP])]))
    figures = {name: values for name, values in lines.figures.items() if name != "fate"}
    lines = Lines(lines.about, roles, {name: lines.columns[name] for name in columns}, figures)
    bought = (fates == Fate.BOUGHT) & (codes != BLANK)
    others = np.flatnonzero(~bought)
    others = others[(fates[others] <= Fate.RETURNED) & (codes[others] != BLANK)]
    # A line with no item matters only for its money.
    amounts = figures["amount"][others] if "amount" in figures else 0
    others = others[(codes[others] < len(item.values)) | (np.nan_to_num(amounts) != 0)]
    purchases = lines if bought.all() else lines.take(bought)
    purchases = purchases.with_roles(item=replace(purchases["item"], values=item.values[:sold]))
    return Baskets.of(purchases, lines.take(others))


def _no_larger_than(largest: int, baskets: Baskets) -> Baskets:
    return baskets.of_lines((baskets.contents.lengths <= largest)[baskets.lines["basket"].codes])


def _note_columns(plan: Plan, lines: Lines, count: int) -> None:
    names = {role: column.name for role, column in lines.roles.items()}
    if plan.layout == "long":
        kind = f" (a {plan.roles.export.name} export)" if plan.roles.export.name else ""
        shown = ("basket", "item", "item_name", "customer", "time", "quantity")
        used = [f"{role.replace('_', ' ')} = {names[role]}" for role in shown if role in names]
        note(f"Read {counted(count, 'line')} of {plan.name}{kind}: {', '.join(used)}.", public=True)
        return
    how = {
        "rows": "a sequence a row" if "time" in names else "a basket a row, with no header",
        "onehot": "a column an item",
        "attributes": "column=value items",
        "slots": f"a basket a row, with items in {listed(plan.list_columns, 3)}",
    }[plan.layout]
    keyed = f": basket = {names['basket']}" if names["basket"] not in ("row", "event") else ""
    note(f"Read {plan.name} as {how}{keyed}.", public=True)
