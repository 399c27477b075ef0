"""A matrix as Matrix Market, SciPy's .npz or NumPy's .npy, with its labels beside it."""

from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa

from textbasket.writing.delimited import write_delimited
from textbasket.writing.destination import replacing


def write_matrix(matrix: Any, sink: IO[bytes], format_name: str) -> None:
    if format_name == "npy":
        np.lib.format.write_array_header_1_0(
            sink, np.lib.format.header_data_from_array_1_0(matrix.dense)
        )
        sink.write(matrix.dense.reshape(-1).data)  # np.save would seek, which a pipe can't.
    elif format_name == "npz":
        from scipy.sparse import save_npz

        # Compressing would take longer than counting did.
        save_npz(sink, matrix.sparse(), compressed=False)
    else:
        from scipy.io import mmwrite

        # Left to itself, SciPy would write half of a matrix that happens to be symmetric.
        mmwrite(sink, matrix.sparse(), symmetry="general")


def save_matrix(matrix: Any, path: Path, labels: list[Path], format_name: str) -> None:
    """No file takes its place until all are written."""
    tables = [pa.table({"doc": matrix.docs}), pa.table({"term": matrix.terms})]
    with ExitStack() as stack:
        sinks = [stack.enter_context(replacing(one)) for one in (path, *labels)]
        write_matrix(matrix, sinks[0], format_name)
        for table, sink in zip(tables, sinks[1:], strict=False):
            write_delimited(table, sink, ",")
        for sink in sinks:
            sink.flush()
