"""CSV and TSV, a batch at a time."""

from typing import IO

import pyarrow as pa
import pyarrow.compute as pc

from textbasket.execution.threads import map_threads
from textbasket.writing.cells import (
    is_list,
    is_text,
    joined_bytes,
    list_text,
    map_labels,
    quoted_where,
    time_text,
)

BATCH_ROWS = 1 << 16
# A spreadsheet would run these. Text that already has the guard gets another, so that our
# reader can always take one off.
_LIKE_A_FORMULA = r"^'*[=+\-@\t\r]"


def batches_of(table: pa.Table) -> list[pa.RecordBatch]:
    return [batch for batch in table.to_batches(BATCH_ROWS) if len(batch)]


def write_delimited(table: pa.Table, sink: IO[bytes], delimiter: str) -> None:
    def guarded(texts: pa.Array) -> pa.Array:
        risky = pc.match_substring_regex(texts, _LIKE_A_FORMULA)
        if risky.true_count:
            texts = pc.if_else(risky, pc.binary_join_element_wise("'", texts, ""), texts)
        # Excel splits on semicolons or tabs in some regions, which could bare a formula.
        return quoted_where(texts, r'[",;\t\r\n]')

    def cells(column: pa.Array) -> pa.Array:
        if is_list(column.type):
            return guarded(list_text(column))
        if is_text(column.type):
            return map_labels(column, guarded)
        return time_text(column) if pa.types.is_timestamp(column.type) else column.cast(pa.string())

    def lines(columns: list[pa.Array]) -> pa.Buffer:
        *others, last = (cells(column).fill_null("") for column in columns)
        last = pc.binary_join_element_wise(last, "\n", "")
        return joined_bytes(pc.binary_join_element_wise(*others, last, delimiter))

    if not table.num_columns:
        return
    sink.write(lines([pa.array([name]) for name in table.column_names]))
    batches = [batch.columns for batch in batches_of(table)]
    for text in map_threads(lines, batches, "Writing"):
        sink.write(text)
