"""A source as `Baskets`, read no more often and no more widely than a stage needs."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import cast

from textbasket.baskets.baskets import Baskets
from textbasket.baskets.loading.cleaning import clean_baskets
from textbasket.baskets.options import BasketOptions
from textbasket.baskets.planning.plan import WIDE_LAYOUTS, make_plan
from textbasket.baskets.planning.roles import column_or_file
from textbasket.baskets.sources import Sources
from textbasket.core.errors import UsageError
from textbasket.core.notes import muted, recording
from textbasket.core.options import declare_group
from textbasket.core.run import RunOptions, Source, current_run, was_read
from textbasket.reading.names import first_present
from textbasket.reading.values.conditions import either
from textbasket.reading.values.keys import keys_of
from textbasket.reading.values.periods import period_named

MONEY = "money"
"""In place of a role: each line's quantity and amount, and the lines that are in no basket."""
EVERY_ROLE = ("customer", "time", MONEY)
_READING = {
    name: parameter
    for name, parameter in declare_group(BasketOptions).items()
    if name not in declare_group(RunOptions)
}


def load_baskets(
    source: Source,
    options: BasketOptions,
    roles: Collection[str] = (),
    columns: Collection[str | None] = (),
    flag: str = "--by",
    *,
    label: str | None = None,
    held: bool = False,
) -> Baskets:
    """Read no more than the stage needs: these optional roles, and the columns of `flag`.

    The column `label` never gives items. With `held`, the source is first copied into memory, so
    that later needs are met from the same data. `Baskets` are given back as they are, unless they
    lack something or an option is new.
    """
    given = {
        name: value
        for name, value in options.items()
        if name in _READING and value is not None and not _is_default(name, value)
    }
    wanted = [name for name in columns if name]
    if not isinstance(source, Baskets):
        options = _completed(given)
        return _read(Sources.of(source, options, held), options, roles, wanted, flag, label)
    about = source.lines.about
    earlier: Mapping[str, object] = about.options
    new = {name: value for name, value in given.items() if _differs(value, earlier[name])}
    relabelled = label and about.layout in WIDE_LAYOUTS
    if new or relabelled or current_run().cluster is not None:
        added = {
            name: (*either(before), *either(value)) if name == "where" else (*before, *value)
            for name, value in new.items()
            if isinstance(before := earlier[name], tuple) and isinstance(value, tuple)
        }
        sources = _sources_of(source).with_side_tables(_completed(new))
        return _read(sources, _completed({**earlier, **new, **added}), roles, wanted, flag, label)
    if not _lacks(source, roles, _each(wanted, about.columns, flag)):
        return was_read(source)
    roles = {*roles, *source.lines.roles, *[MONEY] * about.valued}
    with muted():
        wanted += source.lines.columns
        again = _read(_sources_of(source), about.options, roles, wanted, flag, label)
    return replace(again, notes=source.notes)


def load_like(source: Source, model: Baskets, roles: Collection[str] = ()) -> Baskets:
    """Other baskets, read so that their items have the same names as the model's."""
    if isinstance(source, Baskets):
        return was_read(source)
    about = model.lines.about
    options = _completed({**about.options, **about.settled, "where": None, "max_basket_size": None})
    sources = replace(_sources_of(model), main=Sources.of(source, {}).main)
    return _read(sources, options, roles, [], "--by", None)


def _sources_of(baskets: Baskets) -> Sources:
    if baskets.sources is None:
        raise UsageError(
            "These baskets are one group of a source, so they can't be read in another way. Give "
            "the reading options and columns when the whole source is read."
        )
    return baskets.sources


def _each(wanted: list[str], columns: Sequence[str], flag: str) -> list[str]:
    """--by may name several at once."""
    return [key for one in wanted for key in keys_of(one, columns)] if flag == "--by" else wanted


def _lacks(baskets: Baskets, roles: Collection[str], columns: list[str]) -> bool:
    lines, about = baskets.lines, baskets.lines.about
    names = [name for name in columns if not period_named(name, about.columns)]
    needed = {*roles, *["time"] * (len(names) < len(columns))}
    return (
        (MONEY in needed and not about.valued)
        or any(role in about.roles and role not in lines.roles for role in needed)
        or not all(first_present(list(lines.columns), [name]) for name in names)
    )


def _is_default(name: str, value: object) -> bool:
    return isinstance(value, bool | tuple) and value == _READING[name].default


def _differs(value: object, earlier: object) -> bool:
    if isinstance(value, tuple) and isinstance(earlier, tuple):
        return len(value) != len(earlier) or any(map(_differs, value, earlier))
    tables = hasattr(value, "iloc") or hasattr(earlier, "iloc")
    return value is not earlier and (tables or value != earlier)


def _completed(given: Mapping[str, object]) -> BasketOptions:
    return cast(BasketOptions, {name: one.check(given.get(name)) for name, one in _READING.items()})


def _read(
    sources: Sources,
    options: BasketOptions,
    roles: Collection[str],
    columns: list[str],
    flag: str,
    label: str | None,
) -> Baskets:
    """A period, such as month, among the columns is a need for the time."""
    with recording() as notes:
        plan = make_plan(sources, options, label)
        columns = _each(columns, plan.view.columns, flag)
        named = [name for name in columns if not period_named(name, plan.view.columns)]
        needed = {*roles, *["time"] * (len(named) < len(columns))}
        names = [column_or_file(plan.view, name, flag) for name in named]
        baskets = clean_baskets(plan, needed, list(dict.fromkeys(names)), MONEY in needed)
    return was_read(replace(baskets, notes=tuple(notes), sources=sources))
