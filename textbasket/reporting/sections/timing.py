"""The basket report's section on when things sold."""

from calendar import month_abbr, month_name
from dataclasses import dataclass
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
from textbasket.reading.values.column import Column
from textbasket.reading.values.conditions import NO_GROUP
from textbasket.reading.values.periods import periods
from textbasket.reading.values.times import DAY, Times
from textbasket.reporting.axes import period_chart
from textbasket.reporting.blocks import Layout, Sentence, Table, Text
from textbasket.reporting.sections.sales import sales
from textbasket.reporting.study import NothingToShow, Study
from textbasket.reporting.trends import has_peak
from textbasket.reporting.wording import date_advice, money

PERIODS = {"day": ("D", 92), "month": ("M", 8 * 366), "year": ("Y", np.inf)}
"""NumPy's unit for each, and the most days that it suits."""


@dataclass(frozen=True)
class Span:
    """The days of the first and the last purchase."""

    baskets: Baskets
    times: Times
    first: np.datetime64
    last: np.datetime64
    has_hours: bool

    @property
    def days(self) -> int:
        return int((self.last - self.first).astype(int)) + 1

    @property
    def period(self) -> str:
        return next(name for name, (_, most) in PERIODS.items() if self.days <= most)

    def steps(self, period: str) -> list[str]:
        """Every period's label, with or without a sale."""
        first, last = (int(_within(period, day).astype(int)) for day in (self.first, self.last))
        return list(map(str, _within(period, np.arange(first, last + 1))))

    def partial_ends(self, period: str) -> list[str]:
        one_day = np.timedelta64(1, "D")
        ends = {"first": (self.first, -one_day), "last": (self.last, one_day)}
        return [
            end
            for end, (day, step) in ends.items()
            if _within(period, day + step) == _within(period, day)
        ]

    def incomplete(self, period: str, wording: str) -> str:
        ends = " and ".join(self.partial_ends(period))
        return wording.format(f"the {ends} {period} may be incomplete") if ends else ""

    def of_baskets(self, period: str) -> Column:
        """A basket is in the period of its first line."""
        return self.baskets.per_basket(periods(self.times, period))


def _within(period: str, day: np.datetime64 | np.ndarray) -> np.ndarray:
    return np.array(day).astype(f"datetime64[{PERIODS[period][0]}]")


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


def selling_span(study: Study[Baskets]) -> Span:
    times = study.once(purchase_times)
    clock = times.clock[~np.isnan(times.clock) & (times.column.counts() > 0)]
    if not (times.dated and len(clock)):
        raise NothingToShow(f"This needs dates, and the column {times.column.name} holds none.")
    first, last = (np.datetime64(int(one // DAY), "D") for one in (clock.min(), clock.max()))
    return Span(study.source, times, first, last, len(np.unique(clock % DAY // 3600)) > 1)


def over_time(study: Study[Baskets]) -> Layout:
    span = study.once(selling_span)
    period = span.period
    whole = (
        _baskets_by(span, period) if study.once(sales).unclear_money else _sales_by(study, period)
    )
    table = whole.filter(pc.not_equal(whole[0], NO_GROUP))
    lead = f"The purchases run from {spelt(str(span.first))} to {spelt(str(span.last))}"
    lead += f"{span.incomplete(period, ', so {}')}."
    measures = ["baskets", "revenue"] if "revenue" in table.column_names else ["baskets"]
    trends = [_chart(table, one) for one in measures] if len(table) > 1 else []
    wanted_cycles = {"weekday": span.days >= 7, "hour": span.has_hours}
    cycles = [_baskets_by(span, name) for name in filter(wanted_cycles.get, wanted_cycles)]
    busiest = [_busiest(one) for one in (table, *cycles) if has_peak(one["baskets"].to_numpy())]
    headings = {"median_size": "typical size", "median_value": "typical value"}
    wanted = (period, "baskets", "customers", "revenue", *headings)
    brief = whole.select([name for name in wanted if name in whole.column_names])
    blocks = [
        Text(lead),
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


def _baskets_by(span: Span, period: str) -> pa.Table:
    """Where only the number of baskets is shown, a whole summary of each group would be waste."""
    groups = span.of_baskets(period)
    return pa.table({period: groups.values, "baskets": groups.counts()})


def _chart(table: pa.Table, measure: str) -> Chart:
    period = table.column_names[0]
    series = {measure: table[measure].fill_null(0).to_pylist()}
    title = f"{measure.capitalize()} by {period}"
    return period_chart(title, period, table[0].to_pylist(), series, measure, missing=0)


def _busiest(table: pa.Table) -> tuple[str, str]:
    period = table.column_names[0]
    label = max(table.to_pylist(), key=lambda row: row["baskets"])[period]
    if period == "hour":
        return "hour", f"{int(label)}:00 to {int(label) + 1}:00"
    return ("day of the week", label) if period == "weekday" else (period, spelt(label))


def _one_sentence(busiest: list[tuple[str, str]]) -> list[Sentence]:
    pieces: list[str] = []
    for period, label in busiest:
        pieces += [f"; the busiest {period}, " if pieces else f"The busiest {period} is ", label]
    return [(*pieces, ".")] if pieces else []


def spelt(iso: str, short: bool = False) -> str:
    """2025-03-01 as 1 March 2025, and 2025-03 as March 2025."""
    if "W" in iso:
        return "Week {1} of {0}".format(*map(int, iso.split("-W")))
    year, month, day = [*map(int, iso.split("-")), 0, 0][:3]
    return f"{day or ''} {(month_abbr if short else month_name)[month]} {year}".strip()
