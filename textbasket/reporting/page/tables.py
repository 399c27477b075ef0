"""A table as the data that the page's script sorts, searches and downloads."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.core.result import as_arrow
from textbasket.reporting.blocks import Table
from textbasket.reporting.page.glossary import kind_of_name
from textbasket.writing.cells import is_list
from textbasket.writing.display import is_number, read_as, shown

PAGE_ROWS = 10
_MOST_CHARACTERS = 1_000_000
_MOST_COLUMNS = 100
_FEWEST_ROWS = 100
_BRIEF_DECIMALS = 5
_EXACT = 2**53
"""JavaScript's numbers would round a longer id."""
_CONCORDANCE = {"left", "match", "right"}


def table_data(block: Table, entire: bool = False) -> dict[str, Any]:
    """The rows stand in order of worth, so that any cut keeps the best."""
    whole = as_arrow(block.table)
    head = whole.select(range(min(whole.num_columns, _MOST_COLUMNS)))
    if block.choice:
        head = head.take(block.choice.rows[: block.most])
    elif not entire:
        head = head.slice(0, block.most)
    columns = [_column(block, head, place, entire) for place in range(head.num_columns)]
    data = {
        "columns": columns,
        "places": list(map(int, block.choice.rows[: len(head)])) if block.choice else None,
        "shape": whole.shape,
        "chosen": block.choice.how if block.choice else "the first {}",
        "entire": entire,
        "page_rows": PAGE_ROWS,
    }
    lengths = (np.array(list(map(len, one["labels"])), int)[one["codes"]] for one in columns)
    fitting = int(np.searchsorted(np.cumsum(sum(lengths)), _MOST_CHARACTERS)) + 1
    _cut(data, len(head) if entire else min(fitting, len(head)))
    return data


def shorten(tables: Sequence[dict[str, Any]]) -> bool:
    """Take a third off the longest tables, if any is long."""
    free = [table for table in tables if not table["entire"]]
    size = 2 * max((table["size"] for table in free), default=0) // 3
    if size < _FEWEST_ROWS:
        return False
    for table in free:
        _cut(table, min(size, table["size"]))
    return True


def _cut(data: dict[str, Any], size: int) -> None:
    for column in data["columns"]:
        del column["codes"][size:], column.get("values", [])[size:]
        del column["labels"][max(column["codes"], default=-1) + 1 :]
    del (data["places"] or [])[size:]
    (rows, width), kept = data["shape"], len(data["columns"])
    left_out = [data["chosen"].format(f"{size:,} of {rows:,} rows")] * (size < rows)
    left_out += [f"the first {kept:,} of {width:,} columns"] * (kept < width)
    cap = f"This page and its download hold {' and '.join(left_out)}." if left_out else ""
    order = np.argsort(data["places"] or range(size)).tolist()
    data.update(size=size, cap=cap, order=order)


def _column(block: Table, head: pa.Table, place: int, brief: bool) -> dict[str, Any]:
    """Each distinct text once; and for numbers, their values too: exact, unless `brief`."""
    name, column = head.column_names[place], head[place]
    texts = shown(read_as(head, name), column)
    if (block.stage, name) == ("entities", "label"):
        texts = list(map(kind_of_name, texts))
    encoded = pc.dictionary_encode(pa.array(texts, pa.string()))
    data = {
        "name": name,
        "heading": block.headings.get(name) or name.replace("_", " "),
        "labels": encoded.dictionary.to_pylist(),
        "codes": encoded.indices.to_pylist(),
        "is_list": is_list(column.type),
    }
    if name in _CONCORDANCE and _CONCORDANCE.issubset(head.column_names):
        data["in_context" if name == "match" else "hidden"] = True
    if is_number(column.type):
        data["values"] = _values(column, brief)
    return data


def _values(column: pa.ChunkedArray, brief: bool) -> list[float | str | None]:
    values = column.to_numpy()
    if not (np.abs(values) < _EXACT).all():
        return list(map(_in_json, column.to_pylist()))
    return list((np.round(values, _BRIEF_DECIMALS) if brief else values).tolist())


def _in_json(value: float | None) -> float | str | None:
    if value is None or value != value:
        return None
    if math.isinf(value):
        return "Infinity" if value > 0 else "-Infinity"
    return str(value) if isinstance(value, int) and abs(value) > _EXACT else value
