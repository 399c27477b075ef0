"""Numbers as people write them: 1,234.50, 1 234,5, €3, (2.00), 4 kg."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.core.errors import DataError
from textbasket.core.notes import note
from textbasket.reading.values.column import Column
from textbasket.reading.values.spelling import normalized

_CURRENCY = r"(?:[A-Z]{0,3}\p{Sc}|[A-Z]{3}|[Kk]r\.?|Fr\.?|Rs\.?|R|x|×)"
_NUMBER = (
    rf"^(?P<before>[(+\-−–]?\s*{_CURRENCY}?\s*[(+\-−–]?)\s*"
    r"(?P<digits>\d+(?:[.,'’ ]\d+)*\.?|[.,]\d+)(?P<exponent>[eE][+\-]?\d+)?(?:[.,]-)?"
    r"\s*(?P<unit>[\pL\p{Sc}×]+\.?)?\s*(?P<after>[)\-]?)$"
)
# Unicode's classes take longer to compile than a small file takes to read.
_ASCII_NUMBER = _NUMBER.replace(r"\pL", "A-Za-z").replace(r"\p{Sc}", r"\$")
_MISSING = r"(?i)^(n/?a|nan|null|none|not (available|applicable)|\\N|[\-–—?]+|#[A-Z/0]+[!?]?)$"
_LONGEST_UNIT = 11
_MULTIPLIERS = ["k", "K", "M", "bn", "mn", "Mio", "million", "thousand", "dozen"]
# After a sum of money, any other word may scale it, as in 50p and 1.2m.
_MONEY_UNITS = (
    r"^(|[^\PS¢]|[A-Z]{3}|[A-Z]{1,2}\$|(?i:eur|usd|gbp|euros?|dollars?|pounds?|kr|fr|rs|zł|kč|ft|lei"
    r"|tl|руб|грн|лв|円|元|원|each|ea)\.?)$"
)
_CURRENCY_NAMES = {"€": "EUR", "£": "GBP", "US$": "$", "USD": "$"}
# Digits that can only have the decimal mark that the key names.
_ONLY = {
    "point": r"^(\d+([,' ’]\d{2,3})*)?\.(\d{0,2}|\d{4,})$|^(0|\d{4,})?\.\d+$|[,' ’].*\.|,.*,",
    "comma": r"^(\d+([.' ’]\d{3})*)?,(\d{1,2}|\d{4,})$|^(0|\d{4,})?,\d+$|[.' ’].*,|\..*\.",
}
_WELL_GROUPED = {
    "point": r"^(\d*|\d{1,3}([,' ’]\d{2,3})*[,' ’]\d{3})(\.\d*)?$",
    "comma": r"^(\d*|\d{1,3}([.' ’]\d{3})+)(,\d*)?$",
}


def _pieces(values: pa.Array) -> pa.StructArray:
    if pc.string_is_ascii(values).false_count:
        pieces = pc.extract_regex(normalized(values, "NFKC"), _NUMBER)
    else:
        pieces = pc.extract_regex(values, _ASCII_NUMBER)
    scaled = pc.is_in(pc.struct_field(pieces, "unit"), pa.array(_MULTIPLIERS))
    # The pattern could limit the length, but would then take ten times as long to compile.
    wordy = pc.greater(pc.utf8_length(pc.struct_field(pieces, "unit")), _LONGEST_UNIT)
    return pc.if_else(pc.or_(scaled, wordy), None, pieces)


def _is_negative(pieces: pa.StructArray) -> np.ndarray:
    marks = pc.binary_join_element_wise(
        pc.struct_field(pieces, "before"), pc.struct_field(pieces, "after"), ""
    )
    return _matches(marks, r"[(\-−–]")


def _matches(texts: pa.Array, pattern: str) -> np.ndarray:
    found = pc.match_substring_regex(texts, pattern).fill_null(False)
    return np.asarray(found.to_numpy(zero_copy_only=False))


def are_numbers(values: pa.Array) -> bool:
    """Whether every value that is not missing is a number."""
    return bool((_pieces(values).is_valid().to_numpy(False) | _matches(values, _MISSING)).all())


def settle_decimal(columns: Sequence[Column], given: str | None, implied: str | None) -> str | None:
    """The decimal mark of a file's numbers, or None if nothing shows it.

    `implied` is the mark that the kind of file suggests. It settles 1.250, but not 1,250,
    which a spreadsheet writes in either sense.
    """
    if given:
        return given
    digits = [pc.struct_field(_pieces(column.values), "digits") for column in columns]
    shown = [mark for mark, only in _ONLY.items() if any(_matches(d, only).any() for d in digits)]
    if len(shown) == 1:
        return shown[0]
    return None if shown or any(_matches(one, ",").any() for one in digits) else implied


def parse_numbers(
    column: Column, decimal: str | None, source: str, *, money: bool = False
) -> np.ndarray:
    """A float for each of the column's distinct values; NaN where it says that it has none.

    A value that no row has is never refused, and is NaN if it can't be read.
    """
    pieces, used = _checked_pieces(column, source), column.counts() > 0
    digits, units = pc.struct_field(pieces, "digits"), pc.struct_field(pieces, "unit")
    readable = digits.is_valid().to_numpy(False)
    decimal = decimal or settle_decimal([column], None, None)

    def refuse(bad: np.ndarray, problem: str, fix: str) -> None:
        if (bad & used & readable).any():
            raise _refusal(column, bad & used & readable, source, problem, fix)
        readable[bad] = False

    worded = _matches(units, ".")
    if worded.any() and (money or _matches(column.values, r"\p{Sc}").any()):
        scaled = worded & ~_matches(units, _MONEY_UNITS)
        refuse(scaled, "is not a plain sum of money", "Write it in full, as 0.50 for 50p.")
    for small in ("g", "m?l") if worded.any() else ():
        if len(set(pc.ascii_lower(units.filter(_matches(units, f"(?i)^k?{small}$"))).tolist())) > 1:
            refuse(worded, "is in another unit than others", "Write them all in one.")
    if decimal is None:
        problem = "could have a decimal point or a decimal comma"
        refuse(_matches(digits, "[.,]"), problem, "Add --decimal point or --decimal comma.")
    decimal = decimal or "point"
    odd = ~_matches(digits, _WELL_GROUPED[decimal])
    refuse(odd, f"is not a number with a decimal {decimal}", "Mend it.")
    bare = pc.replace_substring_regex(digits, r"[^\d.]" if decimal == "point" else r"[^\d,]", "")
    plain = pc.binary_join_element_wise(
        pc.replace_substring(bare, ",", "."), pc.struct_field(pieces, "exponent"), ""
    )
    numbers = pc.if_else(readable, plain, None).cast(pa.float64()).to_numpy(zero_copy_only=False)
    return np.where(_is_negative(pieces), -numbers, numbers)


def signs_of(values: pa.Array) -> np.ndarray:
    """1, 0, -1, or NaN for what is no number. A sign needs no decimal mark, so is never
    ambiguous."""
    pieces = _pieces(values)
    nonzero = _matches(pc.struct_field(pieces, "digits"), "[1-9]")
    signs = np.where(_is_negative(pieces), -1.0, 1.0) * nonzero
    return np.where(pieces.is_valid().to_numpy(False), signs, np.nan)


def require_numbers(column: Column, source: str) -> None:
    _checked_pieces(column, source)


def currencies_of(values: pa.Array) -> pa.Array:
    """The currency that each value names, as in €3, 3 SEK or just EUR; null if it names none."""
    marks = pc.replace_substring_regex(values, r"[\d\s\pZ.,'’()+\-−–]|(?i:\b(each|ea)$)", "")
    marks = pc.if_else(pc.or_(_matches(values, _MISSING), _matches(marks, "^[eE]?$")), None, marks)
    found = pc.utf8_upper(marks).dictionary_encode()
    names = [_CURRENCY_NAMES.get(mark, mark) for mark in found.dictionary.to_pylist()]
    return pa.array(names, pa.string()).take(found.indices)


def _checked_pieces(column: Column, source: str) -> pa.StructArray:
    pieces = _pieces(column.values)
    if pieces.null_count:
        used, missing = column.counts() > 0, _matches(column.values, _MISSING)
        unreadable = pieces.is_null().to_numpy(False) & ~missing & used
        if unreadable.any():
            raise _refusal(column, unreadable, source, "is not a number", "Mend that cell.")
        if (missing & used).any():
            example = column.values.filter(missing & used)[0].as_py()
            note(f"Took the cells of {column.name} like {example!r} as blank.", public=True)
    return pieces


def _refusal(column: Column, bad: np.ndarray, source: str, problem: str, fix: str) -> DataError:
    value = column.values[int(bad.argmax())].as_py()
    fault = f"in the column {column.name} {problem}. {fix}"
    return DataError(f"{source}: {value[:60]!r} {fault}", public=f"A cell {fault}")
