"""What a column holds, judged by all its distinct values: numbers, ids or free text."""

import re
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.baskets.options import BasketOptions
from textbasket.baskets.planning.contents import kind_of
from textbasket.core.notes import muted
from textbasket.reading.names import header_words
from textbasket.reading.values.column import Column
from textbasket.reading.values.conditions import numbers_in
from textbasket.reading.values.numbers import are_numbers, signs_of

_CODE = re.compile(r"(^| )(id|uuid|key|code|zip|zipcode|postcode|sku|phone|\w+(?<=user|omer)id)$")
_ROW_NAME = re.compile(
    r"(^| )(no|nr|number)$"
    r"|^(row|case|record|respondent|participant|patient|passenger|customer|user)$"
)
_ROWS_TO_TELL = 20
_ROWS_TO_TELL_A_COUNTER = 200
_MOST_TEXTS_AMONG_NUMBERS = 0.1


def is_code(name: str, values: pa.Array) -> bool:
    """Its numbers are names, as postal codes are."""
    padded = pc.match_substring_regex(values, r"^0\d{3,}$").true_count
    return bool(_CODE.search(header_words(name)) or padded)


def numbers_of(name: str, values: pa.Array, options: BasketOptions, source: str) -> np.ndarray:
    """Each value as an `Attribute`'s cell."""
    if options.get("decimal") != "comma":
        with suppress(pa.ArrowInvalid):
            return np.asarray(values.cast(pa.float64()).to_numpy(zero_copy_only=False))
    values = pc.utf8_rtrim(values, "% ")
    readable = ~np.isnan(signs_of(values))
    column = Column(name, np.arange(readable.sum(), dtype=np.int32), values.filter(readable))
    cells = np.full(len(values), np.inf)
    with muted():
        cells[readable] = numbers_in(column, options, source)
    for place in np.flatnonzero(~readable):
        if are_numbers(values[place : place + 1]):  # It says that it has none, as NA does.
            cells[place] = np.nan
    return cells


def holds_numbers(values: pa.Array) -> bool:
    """In one unit, but for a few words such as "unknown"."""
    with suppress(pa.ArrowInvalid):
        values.cast(pa.float64())
        return True
    values = pc.utf8_rtrim(values, "% ")
    readable = ~np.isnan(signs_of(values))
    units = pc.replace_substring_regex(values.filter(readable), r"\PL|\d[eE][+-]?\d|s$", "")
    others = values.filter(~readable)
    return bool(
        readable.any()
        and len(pc.unique(units.filter(pc.not_equal(units, "")))) <= 1
        and (len(others) <= _MOST_TEXTS_AMONG_NUMBERS * len(values) or are_numbers(others))
    )


def tells_rows_apart(
    name: str, values: pa.Array, counts: np.ndarray, *, numeric: bool, first: bool
) -> bool:
    """As ids and free text do, so that few of their items could be in any pattern. The `first`
    column of a table may just count its rows."""
    rows, words = int(counts.sum()), header_words(name)
    if len(values) == rows > 2 and _CODE.search(words):
        return True
    if len(values) < _ROWS_TO_TELL:
        return False
    if not numeric:
        sample = values.take(pc.bottom_k_unstable(values, 200)).to_pylist()
        mostly_once = 2 * np.count_nonzero(counts == 1) > len(values)
        return bool(2 * len(values) > rows or (mostly_once and kind_of(sample) == "prose"))
    if len(values) < rows or pc.match_substring_regex(values, r"\D").true_count:
        return False
    counter = rows > _ROWS_TO_TELL_A_COUNTER and pc.max(values.cast(pa.float64())).as_py() <= rows
    return bool((first and counter) or _ROW_NAME.search(words))
