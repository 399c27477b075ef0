"""A source as `Baskets`: the lines that are no purchases go, and each loss is counted."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.baskets.baskets import Baskets
from textbasket.baskets.exports import DEAD_STATUSES, NO
from textbasket.baskets.lines import MONEY, Lines
from textbasket.baskets.naming import name_items
from textbasket.baskets.options import BasketOptions
from textbasket.baskets.orders import read_lines
from textbasket.baskets.plan import Plan, make_plan, origin_of
from textbasket.core.errors import DataError
from textbasket.core.notes import counted, muted, note, recording
from textbasket.core.options import declare_group
from textbasket.core.run import RunOptions
from textbasket.reading.column import BLANK, Column
from textbasket.reading.conditions import rows_that_meet
from textbasket.reading.names import first_present
from textbasket.reading.numbers import parse_signs
from textbasket.reading.times import PERIODS

EVERY_ROLE = ("customer", "time", *MONEY)
_READING = {
    name: parameter
    for name, parameter in declare_group(BasketOptions).items()
    if name not in declare_group(RunOptions)
}


def load_baskets(
    source: Any,
    options: BasketOptions,
    roles: Collection[str] = (),
    columns: Collection[str | None] = (),
) -> Baskets:
    """Read no more than the stage needs: these optional roles, and these other columns.

    `Baskets` are given back as they are, unless they lack something or an option is new.
    """
    given = {
        name: value
        for name, value in options.items()
        if name in _READING and value is not None and not _is_default(name, value)
    }
    if not isinstance(source, Baskets):
        return _read(make_plan(origin_of(source), _completed(given)), roles, columns)
    plan = source.lines.plan
    earlier = cast(dict[str, Any], plan.options)
    if any(_differs(value, earlier[name]) for name, value in given.items()):
        added = {name: earlier[name] + given[name] for name in given if _READING[name].repeats}
        return _read(make_plan(plan.origin, _completed(earlier | given | added)), roles, columns)
    roles, names = _resolved(plan, roles, columns)
    lacking = {role for role in roles if role in plan.roles.columns} - set(source.lines.roles)
    if (lacking and not plan.list_columns) or set(names) - set(source.lines.columns):
        with muted():
            again = _read(plan, {*roles, *source.lines.roles}, [*names, *source.lines.columns])
        return replace(again, notes=source.notes)
    return source


def load_like(source: Any, model: Baskets) -> Baskets:
    """Other baskets, read so that their items have the same names as the model's."""
    if isinstance(source, Baskets):
        return source
    options: Any = {**model.lines.plan.options, "where": None, "max_basket_size": None}
    return load_baskets(source, options)


def _is_default(name: str, value: Any) -> bool:
    return isinstance(value, bool | tuple) and value == _READING[name].default


def _differs(value: Any, earlier: Any) -> bool:
    if isinstance(value, tuple):
        return len(value) != len(earlier) or any(map(_differs, value, earlier))
    return value is not earlier and (hasattr(value, "iloc") or value != earlier)


def _completed(given: dict[str, Any]) -> Any:
    return {name: parameter.check(given.get(name)) for name, parameter in _READING.items()}


def _resolved(
    plan: Plan, roles: Collection[str], columns: Collection[str | None]
) -> tuple[set[str], list[str]]:
    """Columns under their real names. A period, such as month, is a need for the time."""
    needed, names = set(roles), []
    for name in filter(None, columns):
        if name.lower() in PERIODS and not first_present(plan.view.columns, [name]):
            needed.add("time")
        else:
            names.append(plan.view.column(name, "grouping or labelling"))
    return needed, names


def _read(plan: Plan, roles: Collection[str], columns: Collection[str | None]) -> Baskets:
    roles, kept_columns = _resolved(plan, roles, columns)
    conditions: Any = plan.options.get("where") or ()
    tested = [plan.view.column(condition.column, "--where") for condition in conditions]
    with recording() as notes:
        flags = [*plan.status_columns, *plan.cancelled_columns]
        lines = read_lines(plan, roles, dict.fromkeys([*kept_columns, *tested, *flags]))
        _note_columns(lines)
        sieve = _Sieve(len(lines))
        for condition, name in zip(conditions, tested, strict=True):
            meets = rows_that_meet(condition, lines.columns[name], plan.options, plan.name)
            sieve.drop(~meets, f"outside --where {condition}")
        sieve.drop(_cancelled(lines), "of cancelled, voided or refunded orders")
        lines = replace(lines, columns={name: lines.columns[name] for name in kept_columns})
        baskets = _purchases(lines, sieve)
        items = int(np.count_nonzero(baskets.counts))
        note(f"That leaves {counted(len(baskets), 'basket')} of {counted(items, 'item')}.")
    return replace(baskets, notes=tuple(notes))


class _Sieve:
    """Which lines are still in, and why the others went. A line is counted once."""

    def __init__(self, size: int) -> None:
        self.kept = np.ones(size, bool)
        self.reasons: list[str] = []

    def drop(self, lines: np.ndarray | None, reason: str) -> None:
        if lines is not None and (count := int(np.count_nonzero(lines & self.kept))):
            self.reasons.append(f"{counted(count, 'line')} {reason}")
            self.kept &= ~lines


def _cancelled(lines: Lines) -> np.ndarray | None:
    def marked(column: Column, values: pa.Array) -> np.ndarray:
        return column.spread(values.to_numpy(zero_copy_only=False), False)

    statuses = [lines.columns[name] for name in lines.plan.status_columns]
    flags = [lines.columns[name] for name in lines.plan.cancelled_columns]
    masks = [marked(one, pc.match_substring_regex(one.values, DEAD_STATUSES)) for one in statuses]
    for flag in flags:
        masks.append(marked(flag, pc.invert(pc.is_in(pc.utf8_lower(flag.values), pa.array(NO)))))
    return np.any(masks, axis=0) if masks else None


def _purchases(lines: Lines, sieve: _Sieve) -> Baskets:
    plan, roles = lines.plan, lines.roles
    unplaced = (roles["item"].codes == BLANK, roles["basket"].codes == BLANK)
    returned = np.zeros(len(lines), bool)
    if "quantity" in roles:
        # A row of units under the header has no basket, and must not count as a bad number.
        counted_lines = sieve.kept & ~(unplaced[0] & unplaced[1])
        quantity = roles["quantity"]
        signs = parse_signs(
            quantity if counted_lines.all() else quantity.take(counted_lines), plan.name
        )
        returned = quantity.spread(signs <= 0, False) & sieve.kept
    sieve.drop(returned, "with a quantity of zero or less (returns)")
    sieve.drop(unplaced[0], "with no item")
    keyed = "basket" in plan.roles.columns and not plan.options.get("window")
    sieve.drop(unplaced[1], "with no basket" if keyed else "with no customer or no time")
    returned &= ~unplaced[0]
    named = sieve.kept | returned
    item, excluded = name_items(_blanked(lines, named))
    sieve.drop(excluded, "of excluded items")
    if sieve.reasons:
        note(f"Dropped {'; '.join(sieve.reasons)}.")
    if not sieve.kept.any() and not (plan.options.get("where") or plan.options.get("exclude")):
        raise DataError(
            f"{plan.name} holds no purchases: {'; '.join(sieve.reasons) or 'no items'}."
        )
    roles = {role: column for role, column in roles.items() if role != "item_name"}
    lines = replace(lines, roles=roles | {"item": _by_frequency(item, sieve.kept)})
    returns = lines.take(
        np.flatnonzero(returned & ~excluded & (lines.roles["item"].codes != BLANK))
    )
    baskets = Baskets.of(lines if sieve.kept.all() else lines.take(sieve.kept), returns)
    return _without_outsize(baskets, plan.options.get("max_basket_size"))


def _blanked(lines: Lines, kept: np.ndarray) -> Lines:
    """With no item on the other lines, so that their spellings have no say."""
    if kept.all():
        return lines
    item = lines.roles["item"]
    blanked = replace(item, codes=np.where(kept, item.codes, BLANK))
    return replace(lines, roles=lines.roles | {"item": blanked})


def _by_frequency(item: Column, bought: np.ndarray) -> Column:
    """Renumbered from the commonest, which is the order that the miners want."""
    counts = (item if bought.all() else item.take(bought)).counts()
    order = np.lexsort((pc.rank(item.values).to_numpy(), -counts))[: np.count_nonzero(counts)]
    numbers = np.full(len(counts), BLANK, np.int32)
    numbers[order] = np.arange(len(order))
    return Column(item.name, item.spread(numbers, BLANK), item.values.take(order))


def _without_outsize(baskets: Baskets, largest: int | None) -> Baskets:
    if not largest or not (outsize := baskets.contents.lengths > largest).any():
        return baskets
    note(f"Dropped {counted(int(outsize.sum()), 'basket')} of more than {largest:,} items.")
    kept = ~outsize[baskets.lines.roles["basket"].codes]
    return Baskets.of(baskets.lines.take(kept), baskets.returns)


def _note_columns(lines: Lines) -> None:
    plan = lines.plan
    if plan.layout == "long":
        kind = f" (a {plan.roles.export.name} export)" if plan.roles.export.name else ""
        used = [f"{role.replace('_', ' ')} = {column.name}" for role, column in lines.roles.items()]
        note(f"Read {counted(len(lines), 'line')} of {plan.name}{kind}: {', '.join(used)}.")
        return
    how = {
        "rows": "a sequence a row" if "time" in lines.roles else "a basket a row, with no header",
        "onehot": "a column an item",
        "attributes": "column=value items",
    }[plan.layout]
    note(f"Read {plan.name} as {how}.")
