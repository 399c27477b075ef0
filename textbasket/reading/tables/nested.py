"""Records that hold other records, or lists of them, as flat columns of text."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pyarrow as pa

from textbasket.reading.cells import texts_of
from textbasket.reading.names import header_key
from textbasket.reading.table import (
    LIST_COLUMN,
)
from textbasket.writing.cells import is_list

_ORDER_LINES = ("lineitems", "orderitems", "items", "lines", "products")


def holds_order_lines(column: pa.Field) -> bool:
    nested = is_list(column.type) and pa.types.is_struct(column.type.value_type)
    return nested and header_key(column.name) in _ORDER_LINES


def _flattened(record: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    """A nested record as flat rows. Inner keys are joined with dots, and an order's list of
    lines gives a row for each."""
    flat = _dotted(record, "")
    for key, value in flat.items():
        if header_key(key) in _ORDER_LINES and isinstance(value, list):
            lines = [_dotted(line, f"{key}.") for line in value if isinstance(line, Mapping)]
            if lines:
                del flat[key]
                return [flat | line for line in lines]
    return [flat]


def _dotted(record: Mapping[str, Any], prefix: str) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in record.items():
        name = f"{prefix}{key}"
        flat |= _dotted(value, f"{name}.") if isinstance(value, Mapping) else {name: value}
    return flat


def record_columns(records: Iterable[Any], names: Sequence[str] | None = None) -> dict[str, Any]:
    """Records as text columns. A bare list is a row of items, and a bare string one of text."""
    rows: list[Mapping[str, Any]] = []
    for record in records:
        if isinstance(record, Mapping):
            rows += _flattened(record)
        else:
            rows.append({"text" if isinstance(record, str | bytes) else LIST_COLUMN: record})
    if names is None:
        names = list({key: None for row in rows for key in row})
    return {str(name): texts_of([row.get(name) for row in rows]) for name in names}
