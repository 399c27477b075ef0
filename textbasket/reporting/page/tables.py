"""A table as the data that the page's script sorts, searches and downloads."""

import math
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.core.result import as_arrow
from textbasket.reporting.blocks import Table
from textbasket.writing.display import is_number, read_as, shown

PAGE_ROWS = 10
_MOST_CHARACTERS = 1_000_000
_MOST_COLUMNS = 100


def heading(block: Table, name: str) -> str:
    return block.headings.get(name) or name.replace("_", " ")


def table_data(block: Table) -> dict[str, Any]:
    whole = as_arrow(block.table)
    head = whole.slice(0, block.most).select(range(min(whole.num_columns, _MOST_COLUMNS)))
    texts = [shown(read_as(head, name), head[at]) for at, name in enumerate(head.column_names)]
    sizes = np.cumsum([sum(map(len, row)) for row in zip(*texts, strict=True)])
    size = len(head) if block.pick else int(np.searchsorted(sizes, _MOST_CHARACTERS)) + 1
    head = head.slice(0, size)
    columns = [
        {"name": name, "heading": heading(block, name), **_cells(column, cells[:size])}
        for name, column, cells in zip(head.column_names, head, texts, strict=True)
    ]
    left_out = [
        f"the first {kept:,} of {total:,} {what}"
        for what, kept, total in zip(("rows", "columns"), head.shape, whole.shape, strict=True)
        if kept < total
    ]
    cap = f"This page and its download hold {' and '.join(left_out)}." if left_out else ""
    return {"columns": columns, "size": len(head), "cap": cap, "page_rows": PAGE_ROWS}


def _cells(column: pa.ChunkedArray, texts: list[str]) -> dict[str, Any]:
    """Each distinct text once; and for numbers, their exact values too."""
    encoded = pc.dictionary_encode(pa.array(texts, pa.string()))
    cells = {"labels": encoded.dictionary.to_pylist(), "codes": encoded.indices.to_pylist()}
    if is_number(column.type):
        cells["values"] = [_in_json(value) for value in column.to_pylist()]
    return cells


def _in_json(value: float | None) -> float | str | None:
    if value is None or value != value:
        return None
    if math.isinf(value):
        return "Infinity" if value > 0 else "-Infinity"
    # JavaScript's numbers would round a long id.
    return str(value) if isinstance(value, int) and abs(value) > 2**53 else value
