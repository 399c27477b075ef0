"""The stretches of time that make a customer's purchases one basket: days, or --window."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.core.errors import UsageError
from textbasket.core.values import seconds
from textbasket.reading.cells import as_text
from textbasket.reading.values.column import Column
from textbasket.reading.values.periods import periods
from textbasket.reading.values.times import DAY, Times

CLOCK_TIME = r"[ T,]+\d\d?:\d\d.*"
_FIRST_MONDAY = 4 * DAY


def days(times: Times) -> Column:
    if not times.dated:
        return times.column
    # Named as the file spells them, since day and month may be the other way round.
    _, first, day = np.unique(times.clock // DAY, return_index=True, return_inverse=True)
    spellings = pc.replace_substring_regex(times.column.values, CLOCK_TIME, "")
    names = pc.if_else(np.isnan(times.clock), None, spellings.take(first[day]))
    return times.column.renamed(names)


def windows(times: Times, window: str) -> Column:
    length = seconds(window)
    if window in ("month", "year") or length:
        times.require_dates(f"--window {window}")
    elif times.dated:
        raise UsageError(f"--window {window} needs a unit, as in {window}d or {window}h.")
    if window in ("month", "year"):
        return periods(times, window)
    origin, length = (_FIRST_MONDAY, length) if length else (0, float(window))
    starts = pa.array((times.clock - origin) // length * length + origin, from_pandas=True)
    if times.dated:
        starts = starts.cast(pa.int64(), safe=False).cast(pa.timestamp("s"))
    return replace(times.column.renamed(as_text(starts)), name=window)
