"""The basket report's section on when things sold."""

from calendar import month_abbr, month_name
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.baskets.baskets import Baskets
from textbasket.baskets.grouping import per_group
from textbasket.baskets.sales import sales_tables
from textbasket.core.errors import DataError
from textbasket.core.notes import counted, muted, note
from textbasket.core.sections import Chart
from textbasket.reading.values.conditions import NO_GROUP
from textbasket.reading.values.periods import periods
from textbasket.reading.values.times import DAY, Times
from textbasket.reporting.blocks import Layout, Sentence, Table, Text
from textbasket.reporting.sections.sales import sales
from textbasket.reporting.study import NothingToShow, Study
from textbasket.reporting.wording import date_advice, money

_PERIODS = {"day": ("D", 92), "month": ("M", 8 * 366), "year": ("Y", np.inf)}
"""NumPy's unit for each, and the most days that it suits."""
_MOST_BARS = 400


def purchase_times(study: Study[Baskets]) -> Times:
    if "time" not in study.source.lines.roles:
        raise NothingToShow(
            "This needs the date of each purchase, and the source shows no column of dates. If it "
            "has one, --time names it."
        )
    try:
        return study.source.lines.parse_times("This section")
    except DataError as error:
        note(str(error))
        raise NothingToShow(f"The dates could not be read. {date_advice(error)}") from error


def over_time(study: Study[Baskets]) -> Layout:
    times = study.once(purchase_times)
    clock = times.clock[~np.isnan(times.clock) & (times.column.counts() > 0)]
    if not (times.dated and len(clock)):
        raise NothingToShow(f"This needs dates, and the column {times.column.name} holds none.")
    first, last = (np.datetime64(int(one // DAY), "D") for one in (clock.min(), clock.max()))
    days = int((last - first).astype(int)) + 1
    period = next(name for name, (_, most) in _PERIODS.items() if days <= most)
    whole = (
        _baskets_by(study, period) if study.once(sales).unclear_money else _sales_by(study, period)
    )
    table = whole.filter(pc.not_equal(whole[0], NO_GROUP))
    unit = f"datetime64[{_PERIODS[period][0]}]"
    one_day = np.timedelta64(1, "D")
    # A refund may come before the first purchase or after the last.
    known = np.array(table[0].to_pylist(), unit)
    one = np.timedelta64(1, _PERIODS[period][0])
    steps = np.arange(known.min(), known.max() + one, one)
    every = list(map(str, steps if len(steps) <= _MOST_BARS else known))
    ends = {"first": (first, -one_day), "last": (last, one_day)}.items()
    partial = [end for end, (day, step) in ends if (day + step).astype(unit) == day.astype(unit)]
    span = f"The purchases run from {_spelt(str(first))} to {_spelt(str(last))}"
    span += f", so the {' and '.join(partial)} {period} may be incomplete." if partial else "."

    measures = ["baskets", "revenue"] if "revenue" in table.column_names else ["baskets"]
    trends = [_chart(table, one, every) for one in measures] if len(every) > 1 else []
    cycles = [_baskets_by(study, "weekday")] if days >= 7 else []
    if len(np.unique(clock % DAY // 3600)) > 1:
        cycles.append(_baskets_by(study, "hour"))
    busiest = [_busiest(one) for one in (table, *cycles) if _has_one_peak(one)]
    headings = {"median_size": "typical size", "median_value": "typical value"}
    wanted = (period, "baskets", "customers", "revenue", *headings)
    brief = whole.select([name for name in wanted if name in whole.column_names])
    blocks = [
        Text(span),
        *map(_undated, whole.filter(pc.equal(whole[0], NO_GROUP)).to_pylist()),
        *trends,
        *(_chart(one, "baskets") for one in cycles),
        Table(f"Figures for each {period}", brief, "items", headings, folded=True),
    ]
    return Layout(blocks=blocks, headlines={"Busiest times": _one_sentence(busiest)})


def _sales_by(study: Study[Baskets], period: str) -> pa.Table:
    with muted():
        return per_group(study.source, period, sales_tables, whole_ledger=True)["summary"]


def _undated(row: dict[str, Any]) -> Text:
    revenue = f" and a revenue of {money(row['revenue'])}" if row.get("revenue") else ""
    baskets = counted(row["baskets"], "basket")
    return Text(f"The charts leave out what has no date: {baskets}{revenue}.", aside=True)


def _baskets_by(study: Study[Baskets], period: str) -> pa.Table:
    """Where only the number of baskets is shown, a whole summary of each group would be waste."""
    groups = study.source.per_basket(periods(study.once(purchase_times), period))
    return pa.table({period: groups.values, "baskets": groups.counts()})


def _chart(table: pa.Table, measure: str, every: list[str] | None = None) -> Chart:
    """`every` has the periods without a sale too."""
    period = table.column_names[0]
    values = dict(zip(table[0].to_pylist(), table[measure].to_pylist(), strict=True))
    steps = every or list(values)
    labels = [one[:3] if period == "weekday" else _spelt(one, short=True) for one in steps]
    series = {measure: [values.get(one) or 0 for one in steps]}
    return Chart("bar", f"{measure.capitalize()} by {period}", labels, series, y_label=measure)


def _has_one_peak(table: pa.Table) -> bool:
    counts = table["baskets"].to_numpy()
    return len(counts) > 1 and int(np.count_nonzero(counts == counts.max())) == 1


def _busiest(table: pa.Table) -> tuple[str, str]:
    period = table.column_names[0]
    label = max(table.to_pylist(), key=lambda row: row["baskets"])[period]
    if period == "hour":
        return "hour", f"{int(label)}:00 to {int(label) + 1}:00"
    return ("day of the week", label) if period == "weekday" else (period, _spelt(label))


def _one_sentence(busiest: list[tuple[str, str]]) -> list[Sentence]:
    pieces: list[str] = []
    for period, label in busiest:
        pieces += [f"; the busiest {period}, " if pieces else f"The busiest {period} is ", label]
    return [(*pieces, ".")] if pieces else []


def _spelt(iso: str, short: bool = False) -> str:
    """2025-03-01 as 1 March 2025, and 2025-03 as March 2025."""
    year, month, day = [*map(int, iso.split("-")), 0, 0][:3]
    return f"{day or ''} {(month_abbr if short else month_name)[month]} {year}".strip()
