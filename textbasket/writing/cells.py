"""Values as the text of one cell: `flour, sugar` and `printer → ink, paper`."""

import re
from collections.abc import Callable
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

_NEEDS_QUOTES = r'[,→]|^["\s]|\s$|^$'
_ITEM = re.compile(r'(?:"((?:[^"]|"")*)"|([^,→]+?))(, | → |\Z)')


def is_list(kind: pa.DataType) -> bool:
    return bool(pa.types.is_list(kind) or pa.types.is_large_list(kind))


def is_text(kind: pa.DataType) -> bool:
    if pa.types.is_dictionary(kind):
        return is_text(kind.value_type)
    return bool(pa.types.is_string(kind) or pa.types.is_large_string(kind))


def decoded(array: pa.Array, text_type: pa.DataType | None = None) -> pa.Array:
    """The array with dictionary labels written out, inside lists too."""
    if is_list(array.type):
        return map_lists(array, decoded)
    if not pa.types.is_dictionary(array.type):
        return array
    labels = array.dictionary
    return (labels.cast(text_type) if text_type and is_text(labels.type) else labels).take(
        array.indices
    )


def map_lists(array: pa.Array, change: Callable[[pa.Array], pa.Array]) -> pa.Array:
    """The same lists, with their members changed."""
    offsets = pc.subtract(array.offsets, array.offsets[0]).cast(pa.int32())
    members = array.values[array.offsets[0].as_py() : array.offsets[-1].as_py()]
    missing = array.is_null() if array.null_count else None
    return pa.ListArray.from_arrays(offsets, change(members), mask=missing)


def map_labels(array: pa.Array, change: Callable[[pa.Array], pa.Array]) -> pa.Array:
    """`change` of each value as text, computed once a distinct label where that is less work."""
    if pa.types.is_dictionary(array.type) and len(array.dictionary) <= len(array):
        return change(array.dictionary.cast(pa.string())).take(array.indices)
    return change(decoded(array).cast(pa.string()))


def quoted_where(texts: pa.Array, pattern: str) -> pa.Array:
    """Double quotes around the texts that match, with their own quotes doubled."""
    matches = pc.match_substring_regex(texts, pattern)
    if not matches.true_count:
        return texts
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(texts, '"', '""'), '"', "")
    return pc.if_else(matches, quoted, texts)


def list_text(array: pa.Array) -> pa.Array:
    """Items joined by commas, and events by arrows. `parse_list` undoes it exactly."""
    if is_list(array.type.value_type):
        return pc.binary_join(map_lists(array, list_text), " → ")

    def item_text(items: pa.Array) -> pa.Array:
        return map_labels(items, lambda texts: quoted_where(texts, _NEEDS_QUOTES))

    return pc.binary_join(map_lists(array, item_text), ", ")


def parse_list(cell: str, nested: bool = False) -> list[Any]:
    events: list[list[str]] = [[]]
    for match in _ITEM.finditer(cell):
        events[-1].append(match[2] or match[1].replace('""', '"'))
        if match[3] == " → ":
            events.append([])
    return events if nested else [item for event in events for item in event]


def time_text(array: pa.Array) -> pa.Array:
    """Timestamps in ISO form, without the zeros that say nothing."""
    return pc.replace_substring_regex(array.cast(pa.string()), r"\.0+($|[Z+-])", r"\1")


def joined_bytes(texts: pa.Array) -> pa.Buffer:
    """All the texts, end to end, with no copy."""
    offsets = pa.Array.from_buffers(
        pa.int32(), len(texts) + 1, [None, texts.buffers()[1]], offset=texts.offset
    )
    return texts.buffers()[2][offsets[0].as_py() : offsets[-1].as_py()]
