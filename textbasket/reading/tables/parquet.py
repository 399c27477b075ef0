"""Parquet, a row group at a time."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice

import pyarrow as pa
import pyarrow.parquet as pq

from textbasket.core.errors import DataError
from textbasket.reading.cells import as_text
from textbasket.reading.files import File
from textbasket.reading.table import SAMPLE_ROWS, Part, Rows, Table
from textbasket.reading.tables.in_memory import arrow_table, sampled_table
from textbasket.reading.tables.nested import holds_order_lines


@contextmanager
def _opened(file: File) -> Iterator[pq.ParquetFile]:
    try:
        with file.open() as stream:
            yield pq.ParquetFile(stream)
    except pa.ArrowException as error:
        raise DataError(f"{file.name} is not a whole Parquet file ({error}).") from error


def parquet_table(file: File) -> Table:
    with _opened(file) as parquet:
        groups = parquet.num_row_groups
        first = islice(parquet.iter_batches(SAMPLE_ROWS), 1)
        head = pa.Table.from_batches(first, parquet.schema_arrow)
        if any(map(holds_order_lines, head.schema)):
            return arrow_table(file.name, parquet.read())

    def parts() -> Iterator[Part]:
        return (_RowGroup(file, number) for number in range(groups))

    return sampled_table(file.name, head, parts)


@dataclass(frozen=True)
class _RowGroup:
    file: File
    number: int

    def __call__(self, columns: Sequence[str]) -> Rows:
        with _opened(self.file) as parquet:
            rows = parquet.read_row_group(self.number, list(columns), use_threads=False)
            return Rows({name: as_text(rows[name]) for name in columns})
