"""Charts over time, whose axis has a place for every period, with or without data."""

from calendar import month_abbr
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import date
from typing import Any, Literal

from textbasket.core.sections import Chart
from textbasket.reading.values.conditions import NO_GROUP
from textbasket.reading.values.periods import WEEKDAYS

_MOST_BARS, _MOST_STEPS = 400, 20_000


def _day(step: int) -> str:
    day = date.fromordinal(step)
    return f"{day.day} {month_abbr[day.month]} {day.year}"


def _week(step: int) -> str:
    return "{}-W{:02}".format(*date.fromordinal(7 * step + 1).isocalendar())


_SCALES: dict[str, tuple[Callable[[str], int], Callable[[int], str]]] = {
    "hour": (int, str),
    "day": (lambda label: date.fromisoformat(label).toordinal(), _day),
    "weekday": (WEEKDAYS.index, lambda step: WEEKDAYS[step][:3]),
    "week": (lambda label: date.fromisoformat(label).toordinal() // 7, _week),
    "month": (
        lambda label: 12 * int(label[:-3]) + range(1, 13).index(int(label[-2:])),
        lambda step: f"{month_abbr[step % 12 + 1]} {step // 12}",
    ),
    "quarter": (
        lambda label: 4 * int(label[:-3]) + ("-Q1", "-Q2", "-Q3", "-Q4").index(label[-3:]),
        lambda step: f"{step // 4}-Q{step % 4 + 1}",
    ),
    "year": (int, str),
    "decade": (lambda label: int(label) // 10, lambda step: f"{10 * step}s"),
}
"""For each period, a label's place on the axis, and a place's label."""


def period_chart(
    title: str,
    by: str,
    labels: Sequence[str],
    series: Mapping[str, Sequence[float]],
    y_label: str = "",
    kind: Literal["bar", "line"] = "bar",
    missing: float | None = None,
) -> Chart:
    return on_true_axis(Chart(kind, title, labels, series, y_label=y_label), by, missing)


def on_true_axis(chart: Chart, by: str, missing: float | None = None) -> Chart:
    """`chart.x` has the groups of `by`. Unless those are periods, the chart stays as it is."""
    dated = {str(label): row for row, label in enumerate(chart.x) if label != NO_GROUP}
    try:
        place_of, label_of = _SCALES[by.lower()]
        rows = {place_of(label): row for label, row in dated.items()}
    except (KeyError, ValueError):  # A column of the source may have a period's name.
        return chart
    if not rows or len(rows) < len(dated):
        return chart
    steps: Sequence[int] = range(7) if by.lower() == "weekday" else range(min(rows), max(rows) + 1)
    remarks = ["what has no date is left out"] * (len(dated) < len(chart.x))
    if len(steps) > _MOST_STEPS:
        steps, remarks = sorted(rows), [*remarks, "not to scale"]

    def spread(values: Sequence[float]) -> list[Any]:
        return [values[rows[step]] if step in rows else missing for step in steps]

    return replace(
        chart,
        kind="line" if len(steps) > _MOST_BARS else chart.kind,
        x=list(map(label_of, steps)),
        x_label="; ".join(remarks).capitalize(),
        series={name: spread(values) for name, values in chart.series.items()},
        bounds={name: (spread(low), spread(high)) for name, (low, high) in chart.bounds.items()},
    )
