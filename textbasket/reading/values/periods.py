"""Times as the hours, weeks, months and other periods that --by groups them in."""

from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.core.errors import DataError
from textbasket.reading.names import first_present
from textbasket.reading.values.column import BLANK, Column
from textbasket.reading.values.times import DAY, Times

PERIODS = ("hour", "day", "weekday", "week", "month", "quarter", "year", "decade")
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


def _week(thursday: np.datetime64) -> str:
    """In ISO 8601, a week belongs to the year of its Thursday."""
    year = thursday.astype("datetime64[Y]")
    return f"{year}-W{(thursday - year).astype(int) // 7 + 1:02}"


_NAMES: dict[str, Callable[..., str]] = {
    "weekday": WEEKDAYS.__getitem__,
    "week": _week,
    "quarter": lambda quarters: f"{1970 + quarters // 4}-Q{quarters % 4 + 1}",
}


def period_named(name: str, columns: Sequence[str]) -> str | None:
    """The period that --by, --where or --label means, unless a column has that name."""
    return name.lower() if name.lower() in PERIODS and not first_present(columns, [name]) else None


def periods(times: Times, period: str) -> Column:
    """Each row's period. The values are in calendar order."""
    known = ~np.isnan(times.clock) & (times.column.counts() > 0)
    if period != "hour" or not pc.any(pc.match_substring(times.column.values, ":")).as_py():
        times.require_dates(f"Grouping by {period}")
        if period == "hour" and known.any() and not (times.clock[known] % DAY).any():
            raise DataError(
                f"Grouping by hour needs times of day, and the column {times.column.name} holds "
                "only dates. Name a date column and a time column with --time."
            )
    seconds = np.floor(times.clock[known]).astype("datetime64[s]")
    days = seconds.astype("datetime64[D]")
    years = days.astype("datetime64[Y]").astype(int) + 1970
    weekdays = (days.astype(int) + 3) % 7
    keys = {
        "hour": (seconds - days).astype(int) // 3600,
        "day": days,
        "weekday": weekdays,
        "week": days + (3 - weekdays).astype("timedelta64[D]"),
        "quarter": days.astype("datetime64[M]").astype(int) // 3,
        "month": days.astype("datetime64[M]"),
        "year": years,
        "decade": years // 10 * 10,
    }[period]
    distinct, places = np.unique(keys, return_inverse=True)
    codes = np.full(len(known), BLANK, np.int32)
    codes[known] = places
    labels = [_NAMES.get(period, str)(key) for key in distinct]
    return Column(period, times.column.spread(codes, BLANK), pa.array(labels, pa.string()))
