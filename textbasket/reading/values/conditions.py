"""--where and --by, on whole columns."""

import operator
import re
from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.core.errors import DataError, UsageError, did_you_mean
from textbasket.core.notes import note
from textbasket.core.values import Condition, seconds
from textbasket.reading.cells import without_end_zeros
from textbasket.reading.names import header_key
from textbasket.reading.options import TableOptions
from textbasket.reading.values.column import BLANK, Column, encode
from textbasket.reading.values.numbers import are_numbers, parse_numbers, settle_decimal
from textbasket.reading.values.spelling import merge_spellings, spelling_keys
from textbasket.reading.values.times import DAY, parse_times

NO_GROUP = "(blank)"
_COMPARISONS: dict[str, Callable[[np.ndarray, float | str], np.ndarray]] = {
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
    "=": operator.eq,
}
_ISO_DATE = r"\d{4}-\d\d-\d\d"
_SPAN = re.compile(r"-(\d{1,6}) ?(s|min|h|d|w|mo|y)")
_PERIOD_NAMES = (r"\d{4}-\d\d", r"\d{4}-W\d\d", r"\d{4}-Q\d")
_NUMBERING = re.compile("version|release|section|chapter|paragraph|code|sku", re.IGNORECASE)


def either(conditions: Iterable[Condition]) -> tuple[Condition, ...]:
    """With several = on one column as one condition, which any of their values meets."""
    joined: dict[object, Condition] = {}
    for number, one in enumerate(conditions):
        key = header_key(one.column) if one.operator == "=" and not one.is_final else number
        if first := joined.get(key):
            one = replace(first, alternatives=(*first.alternatives, one.value))
        joined[key] = replace(one, is_final=True)
    return tuple(joined.values())


def dated(
    condition: Condition, columns: Iterable[tuple[str, Column]], options: TableOptions
) -> Condition:
    """With a span such as -7d as the date that long before the latest one in the columns.

    Each column comes after the name of its source.
    """
    span = _SPAN.fullmatch(condition.value.lower())
    if not span or condition.operator[0] not in "<>":
        return condition
    latest = -np.inf
    for source, column in columns:
        times = parse_times(column, options.get("date_format"), source)
        times.require_dates(f"--where {condition}")
        latest = np.fmax.reduce(times.per_row(local=True), initial=latest)
    moment = _before(latest if latest > -np.inf else 0, int(span[1]), span[2])
    note(
        f"{condition} stands for {condition.column}{condition.operator}{moment}.",
        public=f"A span of {condition.value} from the latest date goes back to {moment}.",
    )
    return replace(condition, value=moment)


def _before(clock: float, count: int, unit: str) -> str:
    """Days and longer spans end on a whole day. A month before 31 March is February's last day."""
    moment = np.datetime64(int(clock // 1), "s")
    if length := seconds(f"{count}{unit}"):
        moment -= np.timedelta64(int(length), "s")
    else:
        month = moment.astype("M8[M]") - np.timedelta64(count * (12 if unit == "y" else 1), "M")
        last = month + np.timedelta64(1, "M") - np.timedelta64(1, "s")
        moment = min(month + (moment - moment.astype("M8[M]")), last)
    moment = max(moment, np.datetime64("1000-01-01T00:00:00"))
    return str(moment if unit in ("s", "min", "h") else moment.astype("M8[D]"))


def rows_that_meet(
    condition: Condition, column: Column, options: TableOptions, source: str
) -> np.ndarray:
    """A boolean for each row."""
    if condition.alternatives:
        values = (condition.value, *condition.alternatives)
        each = (Condition(condition.column, "=", value) for value in values)
        return np.any([rows_that_meet(one, column, options, source) for one in each], axis=0)
    if condition.operator[0] == "!":
        opposite = replace(condition, operator=condition.operator[1])
        return ~rows_that_meet(opposite, column, options, source)
    if condition.operator == "~":
        assert condition.matcher
        return column.spread(condition.matcher(condition.value, column.values), False)
    condition = dated(condition, [(source, column)], options)
    wanted = encode("--where", pa.array([condition.value]))
    if not condition.value and condition.operator == "=":
        return np.asarray(column.codes == BLANK)
    is_date = pc.match_substring_regex(wanted.values, f"^{_ISO_DATE}").true_count > 0
    if condition.operator == "=" and not is_date:
        return _equal_text(column, wanted)
    compare = _COMPARISONS[condition.operator]
    if is_date:
        times = parse_times(column, options.get("date_format"), source)
        times.require_dates(f"--where {condition}")
        moment = parse_times(wanted, None, "--where").clock[0]
        clock = times.per_row(local=True)
        # A date with no time stands for its whole day.
        return np.asarray(compare(clock if ":" in condition.value else clock // DAY * DAY, moment))
    if _names_periods(condition.value.upper(), column):
        names = column.values.to_numpy(zero_copy_only=False)
        return column.spread(compare(names, condition.value.upper()), False)
    try:
        bound = float(condition.value)
    except ValueError:
        raise UsageError(
            f"--where {condition}: {condition.operator} compares with a number such as 2.5, a "
            "date such as 2024-03-31, or a span back from the latest date: -12h, -7d, -4w, -3mo "
            "or -1y."
        ) from None
    if not are_numbers(column.values[:100]):
        raise DataError(
            f"--where {condition}: the column {column.name} of {source} does not hold numbers. "
            "To compare dates, write a whole one, such as 2024-03-31."
        )
    return np.asarray(compare(column.spread(numbers_in(column, options, source), np.nan), bound))


def _names_periods(value: str, column: Column) -> bool:
    """Months, weeks and quarters sort as their names do."""
    form = next((one for one in _PERIOD_NAMES if re.fullmatch(one, value)), None)
    return bool(form) and not pc.match_substring_regex(column.values, f"^{form}$").false_count


def numbers_in(column: Column, options: TableOptions, source: str) -> np.ndarray:
    """A float for each distinct value of a column that stands alone."""
    return parse_numbers(column, settle_decimal([column], options.get("decimal"), "point"), source)


def _equal_text(column: Column, wanted: Column) -> np.ndarray:
    text = wanted.values[0].as_py()
    same = pc.is_in(spelling_keys(column.values), spelling_keys(wanted.values))
    if re.fullmatch(r"-?\d[\d.,]*", text) and not _is_numbering(column):
        same = pc.or_(same, pc.is_in(_plain_numbers(column.values), _plain_numbers(wanted.values)))
    if not same.true_count:
        hint = did_you_mean(text, column.values[:2000].to_pylist())
        note(
            f"No row has {text!r} in the column {column.name}.{hint}",
            public=f"No row has the value that was asked for in the column {column.name}.",
        )
    return column.spread(same.to_numpy(zero_copy_only=False), False)


def _is_numbering(column: Column) -> bool:
    """As prices 3.1 and 3.10 are one, and as versions two."""
    three_parts = pc.match_substring_regex(column.values, r"^\d+\.\d\d?\.\d+$")
    return bool(_NUMBERING.search(column.name) or three_parts.true_count)


def _plain_numbers(texts: pa.Array) -> pa.Array:
    """`$2.50` and `2,50` as 2.5. Other texts stay as they are."""
    bare = pc.replace_substring_regex(texts, r"^[$€£¥] ?([\d.,]+)$|^([\d.,]+) ?[$€£¥]$", r"\1\2")
    return without_end_zeros(pc.replace_substring_regex(bare, r"^(-?\d+),(\d\d?)$", r"\1.\2"))


def groups_of(column: Column, weights: np.ndarray | int = 1) -> Column:
    """A column's values as groups: spellings merged, in numeric or else alphabetical order."""
    column = merge_spellings(column.compacted(), weights=weights)
    keys = column.values
    if pc.all(pc.match_substring_regex(keys, r"^-?\d+(\.\d+)?$")).as_py():
        keys = keys.cast(pa.float64())
    order = pc.sort_indices(keys).to_numpy()
    codes = column.spread(np.argsort(order).astype(np.int32), BLANK)
    return Column(column.name, codes, column.values.take(order))


def naming_blanks(groups: Column) -> Column:
    """With the rows of no group as one more group, so that none is lost."""
    blank = groups.codes == BLANK
    if not blank.any():
        return groups
    codes = np.where(blank, len(groups.values), groups.codes).astype(np.int32)
    return Column(groups.name, codes, pa.concat_arrays([groups.values, pa.array([NO_GROUP])]))
