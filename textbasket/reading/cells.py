"""Arrow columns of any type as text, which is all that ids and items ever are."""

import json
from collections.abc import Collection
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.core.errors import DataError, LimitError
from textbasket.writing.cells import is_list, map_lists, time_text

# What trimming takes off: white space of every kind, and the padding of fixed-width exports.
SPACES = "".join(filter(str.isspace, map(chr, range(0x3001)))) + "\x00\u200b\ufeff"
COLLECTION = (list, tuple, set, frozenset, np.ndarray)
DEEPEST = 100


def as_text(array: pa.Array | pa.ChunkedArray) -> pa.Array:
    """Strings or lists of strings. A whole number is written as one even if stored as a float."""
    if isinstance(array, pa.ChunkedArray):
        array = array.chunk(0) if array.num_chunks == 1 else array.combine_chunks()
    kind = array.type
    if pa.types.is_dictionary(kind):
        return as_text(array.dictionary).take(array.indices)
    if isinstance(kind, pa.BaseExtensionType):
        is_uuid = kind.extension_name == "arrow.uuid"
        return texts_of(array.to_pylist()) if is_uuid else as_text(array.storage)
    if is_list(kind):
        return map_lists(array, as_text)
    if pa.types.is_timestamp(kind):
        return pc.replace_substring_regex(time_text(array), " 00:00:00$", "")
    if pa.types.is_decimal(kind):
        # The column's scale pads each number with zeros, and writes 0 as 0E-18.
        digits = pc.replace_substring_regex(array.cast(pa.string()), r"^0E-\d+$", "0")
        return without_end_zeros(digits)
    if pa.types.is_float16(kind):
        halves = array.to_numpy(zero_copy_only=False)
        shortest = halves.astype(str).astype(float)
        return as_text(pa.array(np.where(halves == np.floor(halves), halves, shortest)))
    if pa.types.is_floating(kind):
        array = pc.if_else(pc.is_nan(array), None, array)
        whole = pc.and_(pc.equal(array, pc.floor(array)), pc.less(pc.abs(array), 2.0**63))
        digits = pc.if_else(whole, array, None).cast(pa.int64(), safe=False).cast(pa.string())
        return pc.coalesce(digits, array.cast(pa.string()))
    if pa.types.is_nested(kind):
        return texts_of(array.to_pylist())
    try:
        return array.cast(pa.string())
    except pa.ArrowInvalid:
        return strings([value and _text_or_hex(value) for value in array.to_pylist()])


def _text_or_hex(value: bytes) -> str:
    """Each value is judged alone, so that a binary id is the same in every part."""
    try:
        return value.decode()
    except UnicodeDecodeError:
        return value.hex()


def without_end_zeros(texts: pa.Array) -> pa.Array:
    """2.50 is 2.5, though 007 is not 7."""
    return pc.replace_substring_regex(texts, r"^(-?\d+)(?:(\.\d*[1-9])0*|\.0+)$", r"\1\2")


def text_of(value: object) -> str | None:
    """One Python value, written as `as_text` would write it."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, bytes):
        try:
            return value.decode()
        except UnicodeDecodeError:
            raise DataError(
                f"{value[:30]!r} is bytes, and not UTF-8. Decode it first, or for an id use .hex()."
            ) from None
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, dict | list):
        try:
            return json.dumps(value, ensure_ascii=False, default=str)
        except RecursionError:
            raise too_deep("A cell") from None
    if isinstance(value, Decimal):
        digits = f"{value:f}"
        return (
            None if value.is_nan() else digits.rstrip("0").rstrip(".") if "." in digits else digits
        )
    if isinstance(value, float | np.floating):
        return None if value != value else str(int(value) if value % 1 == 0 else value)
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    return str(value).removesuffix(" 00:00:00")


def texts_of(values: Collection[Any], depth: int = 0) -> pa.Array:
    """Python values of mixed types as strings; as lists of strings if any is a collection."""
    if depth > DEEPEST:
        raise too_deep("A cell")
    kinds = set(map(type, values))
    if kinds == {int} and max(map(abs, values)) < 2**63:
        return pa.array(values).cast(pa.string())
    if not any(issubclass(kind, COLLECTION) for kind in kinds):
        return strings(values if kinds == {str} else [text_of(value) for value in values])
    lists = [value if isinstance(value, COLLECTION) else [value] for value in values]
    offsets = np.cumsum([0, *map(len, lists)], dtype=np.int32)
    members = texts_of([member for one in lists for member in one], depth + 1)
    return pa.ListArray.from_arrays(offsets, members)


def too_deep(source: str) -> LimitError:
    return LimitError(
        f"{source} has lists or objects more than {DEEPEST} levels inside each other. Keep only "
        "the keys that you need."
    )


def in_lists(texts: pa.Array) -> pa.Array:
    """Each text as a list of one, unless these are lists already."""
    if is_list(texts.type):
        return texts
    return pa.ListArray.from_arrays(np.arange(len(texts) + 1, dtype=np.int32), texts)


def strings(texts: Collection[str | None]) -> pa.Array:
    try:
        return pa.array(texts, pa.string())
    except UnicodeEncodeError:
        return pa.array([text and whole_characters(text) for text in texts])


def whole_characters(text: str) -> str:
    """Half of an emoji, as truncated JSON has, is no character."""
    return text.encode(errors="replace").decode()


def trimmed(texts: pa.Array) -> pa.Array:
    return pc.utf8_trim(texts, SPACES)


def is_blank(array: pa.Array) -> np.ndarray:
    lengths = pc.list_value_length if is_list(array.type) else pc.binary_length
    kept = array if is_list(array.type) else trimmed(array)
    return np.asarray(lengths(kept).fill_null(0).to_numpy() == 0)
