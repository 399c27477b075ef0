"""Dates and times in their usual spellings. The whole column settles day and month order."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.core.errors import DataError, UsageError
from textbasket.reading.values.column import BLANK, Column, combine
from textbasket.reading.values.spelling import normalized
from textbasket.reading.values.zones import zone_offsets

DAY = 86400

_CLOCK = (
    r"(?P<hour>\d{1,2})[:.h](?P<minute>\d\d)(?:[:.](?P<second>\d\d(?:\.\d+)?))?"
    r"\s*(?:(?P<half>[ap])(?:\.? ?m\b\.?|\b)|(?:uhr|hrs?|h)\b)?"
    r"\s*(?P<name>[a-z]{1,5}|[a-z]+/[a-z_/\-]*[a-z])?"
    r"(?:\s*(?P<sign>[+\-])(?P<ahead>\d\d?):??(?P<more>\d\d)?(?: [a-z]{3,5}| ?[\[(].*[\])])?)?"
)
_DATE = (
    r"^(?:\pL{2,}\.?,\s+|(?:mon|tue|wed|thu|fri|sat|sun)\pL*\s+)?"
    r"(?P<a>\d{1,4}|\pL{3,})(?:st|nd|rd|th)?[\-/., 年]+(?:of |de )?"
    r"(?P<b>\d{1,2}|\pL{3,})(?:st|nd|rd|th)?[\-/., 月]+(?:de )?(?P<c>\d{1,4})[日.]?"
    rf"(?:(?:t|,?\s+(?:at |- )?){_CLOCK})?$"
)
_MONTH_NAMES = (
    "jan|ene|gen|jän", "feb|fév|fev", "mar|mär|mrz|mrt|maa", "apr|avr|abr", "may|mai|mag|mei",
    "jun|juin|giu", "jul|juil|lug", "aug|aoû|ago", "sep|set", "oct|okt|ott|out", "nov",
    "dec|dez|déc|dic",
)  # fmt: skip
_MISSING = pa.array(["na", "n/a", "nan", "nat", "null", "none", "-", "\\n", "0000-00-00"])
_ORDERS = {"ymd": (0, 1, 2), "dmy": (2, 1, 0), "mdy": (2, 0, 1)}
_EXCEL_EPOCH = -25569
_MIDNIGHT = r"[ T]0?0:00(:00(\.0+)?)?Z?$"
_COMPACT_DATE = r"^((?:19|20)\d\d)(0[1-9]|1[0-2])([0-3]\d)"
# Spellings that a whole column may have, and how to write them as `_DATE` expects.
_RESPELLINGS = (
    (rf"{_COMPACT_DATE}[ t]?([0-2]\d)([0-5]\d)([0-5]\d)(z?)$", r"\1-\2-\3 \4:\5:\6"),
    (rf"{_COMPACT_DATE}($|[ t]\d)", r"\1-\2-\3\4"),
    (r"^\pL{3} (\pL{3}) +(\d\d?) (\d\d:.*) (\d{4})$", r"\1 \2 \4 \3"),
    (r"^(\d\d?)(\pL{3})(\d{4})\b:?", r"\1 \2 \3 "),
    (r"^(\pL{3,})\.? (\d{4})$", r"1 \1 \2"),
    (r"(:\d\d:\d\d),(\d+)", r"\1.\2"),
    (r"( \d\d?) ?([ap]m)$", r"\1:00 \2"),
)


@dataclass(frozen=True)
class Times:
    """Seconds since 1970 for each distinct value of a column, or the plain numbers it holds."""

    column: Column
    clock: np.ndarray
    """As the local clock showed it. Hours, days and months come from this."""
    instant: np.ndarray
    """With any UTC offset applied. Order and gaps come from this."""
    dated: bool

    def per_row(self, *, local: bool = False) -> np.ndarray:
        """NaN where a row has no time."""
        return self.column.spread(self.clock if local else self.instant, np.nan)

    def require_dates(self, need: str) -> None:
        if not self.dated:
            raise DataError(
                f"{need} needs dates, and the column {self.column.name} holds none. If its "
                "numbers stand for dates, add --date-format excel or --date-format unix."
            )


def time_column(columns: Sequence[Column]) -> Column:
    """One column, or a date column and a time column as one."""
    if len(columns) == 1:
        return columns[0]
    # Databases write a date at midnight, and a time on their first day.
    date, clock = (
        column.renamed(pc.replace_substring_regex(column.values, padding, ""))
        for column, padding in zip(columns, (_MIDNIGHT, r"^1(899|900|970)-..-..[ T]"), strict=False)
    )
    # A row with a date and no time is still dated.
    codes = np.where(clock.codes == BLANK, len(clock.values), clock.codes).astype(np.int32)
    midnight = pa.concat_arrays([clock.values, pa.array(["00:00"])])
    return combine([date, Column(clock.name, codes, midnight), *columns[2:]])


def parse_times(
    column: Column, date_format: str | None, source: str, *, any_order: bool = False
) -> Times:
    """`any_order` is for a caller that only compares days, so need not know which they are."""
    try:
        return _parse(column, date_format, source, any_order)
    except DataError:
        # Rows that were dropped help to settle the order, but their faults don't count.
        return _parse(column.compacted(), date_format, source, any_order)


def _parse(column: Column, date_format: str | None, source: str, any_order: bool) -> Times:
    texts = pc.utf8_lower(normalized(column.values, "NFKC"))
    texts = pc.if_else(pc.is_in(texts, _MISSING), None, texts)
    if date_format and "%" in date_format:
        return _by_pattern(column, texts, date_format, source)
    if date_format not in (None, "excel", "unix", *_ORDERS):
        raise UsageError(
            "--date-format takes dmy, mdy, ymd, excel, unix or a pattern such as %d/%m/%Y, "
            f"not {date_format!r}."
        )
    for pattern, usual in _RESPELLINGS:
        if _all_match(texts, pattern):
            texts = pc.ascii_trim_whitespace(pc.replace_substring_regex(texts, pattern, usual))
    if _all_match(texts, r"^\d{4}-\d\d$") or _are_years(column, texts):
        texts = pc.utf8_slice_codeunits(pc.binary_join_element_wise(texts, "-01-01", ""), 0, 10)
    elif _all_match(texts, r"^-?\d+(\.\d+)?(e\+?\d+)?$"):
        return _from_numbers(column, _floats(texts), date_format)
    elif _all_match(texts, rf"^{_CLOCK}$"):
        pieces = pc.extract_regex(texts, rf"^{_CLOCK}$")
        seconds = _time_of_day(pieces)
        if (bad := np.isnan(seconds) & texts.is_valid().to_numpy(False)).any():
            raise _refusal(column, bad.argmax(), source, "is not a time of day")
        instant = seconds - _utc_offsets(column, pieces, seconds, source)
        return Times(column, seconds, instant, dated=False)
    return _from_dates(column, texts, date_format, source, any_order)


def _all_match(texts: pa.Array, pattern: str) -> bool:
    # The first few settle most columns, at no cost.
    return all(
        pc.all(pc.match_substring_regex(some, pattern), min_count=0).as_py()
        for some in (texts[:8], texts)
    )


def _are_years(column: Column, texts: pa.Array) -> bool:
    named = any(word in column.name.lower() for word in ("year", "date"))
    return named and _all_match(texts, r"^[12]\d{3}$")


def _floats(texts: pa.Array) -> np.ndarray:
    numbers = pc.if_else(pc.equal(texts, ""), "0", texts).cast(pa.float64())
    return np.asarray(numbers.to_numpy(zero_copy_only=False))


def _from_numbers(column: Column, numbers: np.ndarray, date_format: str | None) -> Times:
    if date_format == "excel":
        numbers = np.round((numbers + _EXCEL_EPOCH) * DAY)
    while date_format == "unix" and 1e11 < np.nanmax(numbers, initial=0) < np.inf:
        numbers = numbers / 1000  # Milliseconds, or a finer unit.
    return Times(column, numbers, numbers, dated=date_format in ("excel", "unix"))


def _by_pattern(column: Column, texts: pa.Array, pattern: str, source: str) -> Times:
    clock, instant = np.full((2, len(texts)), np.nan)
    values = column.values.to_pylist()
    for index in np.flatnonzero(texts.is_valid().to_numpy(False)):
        try:
            moment = datetime.datetime.strptime(values[index], pattern)
        except ValueError:
            raise _refusal(column, index, source, f"does not fit {pattern}") from None
        clock[index] = moment.replace(tzinfo=datetime.UTC).timestamp()
        instant[index] = moment.timestamp() if moment.tzinfo else clock[index]
    return Times(column, clock, instant, dated=True)


def _from_dates(
    column: Column, texts: pa.Array, date_format: str | None, source: str, any_order: bool
) -> Times:
    if _all_match(texts, r"^\d{4}-\d\d-\d\d([ t]\d\d:\d\d(:\d\d(\.\d{1,6})?)?)?$"):
        try:
            moments = pc.ascii_upper(texts).cast(pa.timestamp("us")).cast(pa.int64())
            seconds = moments.to_numpy(zero_copy_only=False) / 1e6
            return Times(column, seconds, seconds, dated=True)
        except pa.ArrowInvalid:
            pass  # The general way finds the day that does not exist.
    pieces = pc.extract_regex(texts, _DATE)
    present = texts.is_valid().to_numpy(False)
    readings = {order: _days(pieces, order) for order in _ORDERS}
    faults = {order: np.isnan(days) & present for order, days in readings.items()}
    orders = [date_format] if date_format in _ORDERS else list(_ORDERS)
    if not date_format and not _all_match(texts, r"^\d\d-\d\d-\d\d\b"):
        orders.remove("ymd")  # With a short year first, only 24-01-31 is ever written.
    order = min(orders, key=lambda one: faults[one].sum())
    seconds = _time_of_day(pieces)
    if faults[order].any():
        raise _refusal(column, faults[order].argmax(), source, "is not a date like the others")
    if (bad := np.isnan(seconds) & present).any():
        raise _refusal(column, bad.argmax(), source, "has a time of day that does not exist")
    for other in orders:
        differs = (readings[other] != readings[order]) & present
        if differs.any() and not faults[other].any() and not any_order:
            raise DataError(
                f"{source}: {column.values[differs.argmax()].as_py()!r} in the column "
                f"{column.name} could be read in two orders, and no other date settles it. "
                f"Add --date-format {order} or --date-format {other}."
            )
    clock = readings[order] * DAY + seconds
    return Times(column, clock, clock - _utc_offsets(column, pieces, clock, source), dated=True)


def _days(pieces: pa.StructArray, order: str) -> np.ndarray:
    """Days since 1970, or NaN. A long year or a month's name overrules the order."""
    fields = [pc.struct_field(pieces, name) for name in "abc"]
    numbers = np.array([_number_or_month(field) for field in fields])
    named = [pc.utf8_is_alpha(field).fill_null(False).to_numpy(False) for field in fields]
    places = np.tile(np.array(_ORDERS[order])[:, None], len(pieces))
    if order != "ymd":
        places[:, named[1]] = np.array(_ORDERS["dmy"])[:, None]
    places[:, named[0]] = np.array(_ORDERS["mdy"])[:, None]
    places[:, numbers[0] > 99] = np.array(_ORDERS["ymd"])[:, None]
    year, month, day = np.take_along_axis(numbers, places, axis=0)
    year = np.where(year < 100, year + np.where(year < 69, 2000, 1900), year)
    months = np.nan_to_num((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    first, following = (
        m.astype("datetime64[D]").astype(float) for m in (months, months + np.timedelta64(1, "M"))
    )
    real = (year >= 1000) & (month >= 1) & (month <= 12) & (day >= 1) & (day <= following - first)
    return np.where(real, first + day - 1, np.nan)


def _number_or_month(field: pa.Array) -> np.ndarray:
    encoded = field.dictionary_encode()
    words = encoded.dictionary
    for number, names in enumerate(_MONTH_NAMES, 1):
        words = pc.replace_substring_regex(words, f"^({names}).*", str(number))
    return _floats(pc.if_else(pc.ascii_is_decimal(words), words, None).take(encoded.indices))


def _time_of_day(pieces: pa.StructArray) -> np.ndarray:
    hour, minute, second = (
        _floats(pc.struct_field(pieces, name)) for name in ("hour", "minute", "second")
    )
    half = pc.struct_field(pieces, "half").fill_null("").to_numpy(zero_copy_only=False)
    # 13:30 pm says one thing twice, and 13:30 am two things.
    latest = np.select([half == "a", half == "p"], [12, 23], 24)
    real = (hour <= latest) & (minute < 60) & (second < 61)
    hour = np.where(half == "", hour, hour % 12 + 12 * (half == "p"))
    return np.where(real, hour * 3600 + minute * 60 + second, np.nan)


def _utc_offsets(
    column: Column, pieces: pa.StructArray, clock: np.ndarray, source: str
) -> np.ndarray:
    """A time with no zone is in the column's usual one."""
    sign, names = (pc.struct_field(pieces, one).fill_null("") for one in ("sign", "name"))
    hours, minutes = (_floats(pc.struct_field(pieces, one)) for one in ("ahead", "more"))
    signs = np.select([pc.equal(sign, one).to_numpy(False) for one in "+-"], [1, -1], np.nan)
    offsets = signs * (hours * 3600 + minutes * 60)
    encoded = pc.if_else(pc.equal(sign, ""), names, "").dictionary_encode()
    zones = encoded.dictionary.to_pylist()
    for code, name in enumerate(zones):
        if name:
            own = encoded.indices.to_numpy() == code
            others = set(zones) - {name, ""}
            if (found := zone_offsets(name, clock[own], others)) is not None:
                offsets[own] = found
            elif others or not np.isnan(signs).all():
                raise DataError(
                    f"{source}: the column {column.name} has several time zones, and "
                    f"{name.upper()} does not name just one. Write it as an offset, such as +05:30."
                )
    known = offsets[~np.isnan(offsets)]
    return np.nan_to_num(offsets, nan=np.quantile(known, 0.5, method="lower") if len(known) else 0)


def _refusal(column: Column, index: int | np.integer, source: str, problem: str) -> DataError:
    return DataError(
        f"{source}: {column.values[int(index)].as_py()[:60]!r} in the column {column.name} "
        f"{problem}. Mend it, or describe the dates with --date-format, as in %d/%m/%Y."
    )
