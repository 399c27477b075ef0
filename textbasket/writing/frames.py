"""Arrow results as plain pandas DataFrames."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from textbasket.execution.threads import map_threads
from textbasket.writing.cells import decoded, is_list

_ROWS_WORTH_THREADS = 1 << 17


def to_frame(table: pa.Table) -> pd.DataFrame:
    """Labels become strings, and list columns Python lists."""
    if len(table) < _ROWS_WORTH_THREADS:
        flat = list(map(_flat_column, table.columns))
    else:
        flat = list(map_threads(_flat_column, table.columns, "Making a DataFrame"))
    columns = {
        name: pd.Series(_python_objects(_one_piece(column)), dtype=object, copy=False)
        if values is None
        else values
        for name, column, values in zip(table.column_names, table.columns, flat, strict=True)
    }
    return pd.DataFrame(columns, copy=False)


def _flat_column(column: pa.ChunkedArray) -> Any:
    if is_list(column.type):
        return None
    if pa.types.is_dictionary(column.type):
        return decoded(_one_piece(column), pa.large_string()).to_pandas()
    if pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
        values = column.to_numpy()
        return values if values.flags.writeable else values.copy()
    return column.to_pandas()


def _one_piece(column: pa.ChunkedArray) -> pa.Array:
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def _python_objects(array: pa.Array) -> np.ndarray:
    """One object a row. Each label is made once."""
    if pa.types.is_string(array.type):
        return np.asarray(array.to_numpy(zero_copy_only=False))
    if array.null_count or not is_list(array.type):
        return np.fromiter(array.to_pylist(), object, len(array))
    inner, offsets = array.flatten(), array.offsets.to_numpy()
    if pa.types.is_dictionary(inner.type) and not inner.null_count:
        members = _python_objects(inner.dictionary)[inner.indices.to_numpy()]
    else:
        members = _python_objects(inner)
    return _lists(members, offsets - offsets[0])


def _lists(members: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Lists of one length are the rows of a matrix, which NumPy turns into lists in one call."""
    sizes = np.diff(offsets)
    lists = np.empty(len(sizes), object)
    by_size = np.argsort(sizes, kind="stable")
    for rows in (
        np.split(by_size, np.flatnonzero(np.diff(sizes[by_size])) + 1) if len(sizes) else ()
    ):
        matrix = members[offsets[rows, None] + np.arange(sizes[rows[0]])]
        lists[rows] = np.fromiter(matrix.tolist(), object, len(rows))
    return lists
