"""Parquet, with plain strings and real lists."""

from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq

from textbasket.writing.cells import decoded


def write_parquet(table: pa.Table, sink: IO[bytes]) -> None:
    def plain(rows: pa.Table) -> pa.Table:
        columns = [decoded(column.combine_chunks()) for column in rows.columns]
        return pa.table(columns, names=table.column_names)

    with pq.ParquetWriter(sink, plain(table[:0]).schema) as writer:
        for first in range(0, len(table), 1 << 19):
            writer.write_table(plain(table.slice(first, 1 << 19)))
