"""A source as `Baskets`, read no more often and no more widely than a stage needs."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any, cast

from textbasket.baskets.baskets import Baskets
from textbasket.baskets.lines import MONEY
from textbasket.baskets.loading.cleaning import sifted_baskets
from textbasket.baskets.loading.plan import Plan, make_plan, origin_of
from textbasket.baskets.options import BasketOptions
from textbasket.core.notes import muted, recording
from textbasket.core.options import declare_group
from textbasket.core.run import RunOptions, current_run
from textbasket.reading.values.periods import period_named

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
    flag: str = "--by",
) -> Baskets:
    """Read no more than the stage needs: these optional roles, and the columns of `flag`.

    `Baskets` are given back as they are, unless they lack something or an option is new.
    """
    given = {
        name: value
        for name, value in options.items()
        if name in _READING and value is not None and not _is_default(name, value)
    }
    if not isinstance(source, Baskets):
        return read_planned(make_plan(origin_of(source), _completed(given)), roles, columns, flag)
    plan = source.lines.plan
    earlier = cast(dict[str, Any], plan.options)
    differs = any(_differs(value, earlier[name]) for name, value in given.items())
    if differs or current_run().cluster is not None:
        added = {
            name: earlier[name] + given[name]
            for name in given
            if _READING[name].repeats and _differs(given[name], earlier[name])
        }
        return read_planned(
            make_plan(plan.origin, _completed(earlier | given | added)), roles, columns, flag
        )
    roles, names = _resolved(plan, roles, columns, flag)
    lacking = {role for role in roles if role in plan.roles.columns} - set(source.lines.roles)
    if (lacking and not plan.list_columns) or set(names) - set(source.lines.columns):
        with muted():
            again = read_planned(
                plan, {*roles, *source.lines.roles}, [*names, *source.lines.columns], flag
            )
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
    plan: Plan, roles: Collection[str], columns: Collection[str | None], flag: str
) -> tuple[set[str], list[str]]:
    """Columns under their real names. A period, such as month, is a need for the time."""
    needed, names = set(roles), []
    for name in filter(None, columns):
        if period_named(name, plan.view.columns):
            needed.add("time")
        else:
            names.append(plan.view.column(name, flag))
    return needed, names


def read_planned(
    plan: Plan, roles: Collection[str], columns: Collection[str | None], flag: str
) -> Baskets:
    with recording() as notes:
        baskets = sifted_baskets(plan, *_resolved(plan, roles, columns, flag))
    return replace(baskets, notes=tuple(notes))
