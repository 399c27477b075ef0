"""Arrow columns of any type as text, which is all that ids and items ever are."""

import json
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.core.errors import DataError
from textbasket.writing.cells import is_list, map_lists, time_text

# What trimming takes off: white space of every kind, and the padding of fixed-width exports.
SPACES = "".join(filter(str.isspace, map(chr, range(0x3001)))) + "\x00\u200b\ufeff"


def as_text(array: pa.Array | pa.ChunkedArray) -> pa.Array:
    """Strings or lists of strings. A whole number is written as one even if stored as a float."""
    if isinstance(array, pa.ChunkedArray):
        array = array.chunk(0) if array.num_chunks == 1 else array.combine_chunks()
    kind = array.type
    if pa.types.is_dictionary(kind):
        return as_text(array.dictionary).take(array.indices)
    if is_list(kind):
        return map_lists(array, as_text)
    if pa.types.is_timestamp(kind):
        return pc.replace_substring_regex(time_text(array), " 00:00:00$", "")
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
        # Bytes that are not text, such as binary ids.
        return strings([value and value.hex() for value in array.to_pylist()])


def text_of(value: Any) -> str | None:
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
        return json.dumps(value, ensure_ascii=False, default=str)
    if isinstance(value, float | np.floating):
        return None if value != value else str(int(value) if value % 1 == 0 else value)
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    return str(value).removesuffix(" 00:00:00")


def texts_of(values: Any) -> pa.Array:
    """Python values of mixed types as strings; as lists of strings if any is a collection."""
    collection = list | tuple | set | frozenset | np.ndarray
    kinds = set(map(type, values))
    if kinds == {int} and max(map(abs, values)) < 2**63:
        return pa.array(values).cast(pa.string())
    if not any(issubclass(kind, collection) for kind in kinds):
        return strings(values if kinds == {str} else [text_of(value) for value in values])
    lists = [value if isinstance(value, collection) else [value] for value in values]
    offsets = np.cumsum([0, *map(len, lists)], dtype=np.int32)
    members = texts_of([member for one in lists for member in one])
    return pa.ListArray.from_arrays(offsets, members)


def strings(texts: Any) -> pa.Array:
    try:
        return pa.array(texts, pa.string())
    except UnicodeEncodeError:
        # Half of an emoji, as truncated JSON has, is no character.
        return pa.array([text and text.encode(errors="replace").decode() for text in texts])


def trimmed(texts: pa.Array) -> pa.Array:
    return pc.utf8_trim(texts, SPACES)


def is_blank(array: pa.Array) -> np.ndarray:
    lengths = pc.list_value_length if is_list(array.type) else pc.binary_length
    kept = array if is_list(array.type) else trimmed(array)
    return np.asarray(lengths(kept).fill_null(0).to_numpy() == 0)
