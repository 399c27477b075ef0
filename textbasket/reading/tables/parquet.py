"""Parquet, a row group at a time."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice

import pyarrow as pa
import pyarrow.parquet as pq

from textbasket.core.errors import DataError
from textbasket.reading.cells import as_text, texts_of
from textbasket.reading.files import File
from textbasket.reading.table import SAMPLE_ROWS, Part, Rows, Table
from textbasket.reading.tables.in_memory import arrow_table, sampled_table
from textbasket.reading.tables.nested import holds_order_lines


@contextmanager
def _opened(file: File) -> Iterator[pq.ParquetFile]:
    try:
        with file.open() as stream:
            yield pq.ParquetFile(stream, arrow_extensions_enabled=True)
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

    return sampled_table(file.name, _with_periods_as_text(head), parts)


def _with_periods_as_text(rows: pa.Table) -> pa.Table:
    """pandas stores a period or an interval as bare numbers, which only it can read back."""
    for column in (rows.schema.pandas_metadata or {}).get("columns", ()):
        name = column["field_name"]
        if column["numpy_type"].startswith(("period", "interval")) and name in rows.column_names:
            values = rows.select([name]).to_pandas().reset_index().iloc[:, -1].to_numpy()
            rows = rows.set_column(rows.column_names.index(name), name, texts_of(values))
    return rows


@dataclass(frozen=True)
class _RowGroup:
    file: File
    number: int

    def __call__(self, columns: Sequence[str]) -> Rows:
        with _opened(self.file) as parquet:
            rows = parquet.read_row_group(self.number, list(columns), use_threads=False)
            rows = _with_periods_as_text(rows)
            return Rows({name: as_text(rows[name]) for name in columns})
