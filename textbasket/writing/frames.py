"""Arrow results as plain pandas DataFrames."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pyarrow as pa

from textbasket.writing.cells import decoded, is_list


def to_frame(table: pa.Table) -> pd.DataFrame:
    """Labels become strings, and list columns Python lists."""
    columns = {}
    for name, column in zip(table.column_names, table.columns, strict=True):
        if is_list(column.type):
            with _collector_paused():
                lists = _python_objects(_one_piece(column))
            columns[name] = pd.Series(lists, dtype=object, copy=False)
        elif pa.types.is_dictionary(column.type):
            columns[name] = decoded(_one_piece(column), pa.large_string()).to_pandas()
        else:
            values = column.to_pandas()
            shared = values.dtype.kind in "iuf" and not np.asarray(values.array).flags.writeable
            columns[name] = values.copy() if shared else values
    return pd.DataFrame(columns, copy=False)


def _one_piece(column: pa.ChunkedArray) -> pa.Array:
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


@contextmanager
def _collector_paused() -> Iterator[None]:
    # A million new lists would start hundreds of collections that can free nothing.
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _python_objects(array: pa.Array) -> np.ndarray:
    """One object a row. Each label is made once, and lists of one length are made together."""
    if pa.types.is_string(array.type):
        return np.asarray(array.to_numpy(zero_copy_only=False))
    if array.null_count or not is_list(array.type):
        return np.fromiter(array.to_pylist(), object, len(array))
    inner = array.flatten()
    if pa.types.is_dictionary(inner.type) and not inner.null_count:
        labels, codes = _python_objects(inner.dictionary), inner.indices.to_numpy()
    else:
        labels, codes = _python_objects(inner), np.arange(len(inner))
    offsets = array.offsets.to_numpy()
    starts, lengths = offsets[:-1] - offsets[0], np.diff(offsets)
    lists = np.empty(len(array), object)
    # Small blocks stay in the processor's cache.
    for first in range(0, len(array), 1 << 15):
        block = lengths[first : first + (1 << 15)]
        for length in np.flatnonzero(np.bincount(block)):
            rows = first + np.flatnonzero(block == length)
            grid = labels.take(codes.take(starts[rows, None] + np.arange(length)))
            lists[rows] = np.fromiter(grid.tolist(), object, len(rows))
    return lists
