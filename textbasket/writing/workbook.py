"""An Excel workbook with one sheet a table."""

import datetime
import math
import re
import tempfile
from collections.abc import Mapping
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc
import xlsxwriter

from textbasket.core.errors import LimitError
from textbasket.execution.cleanup import cleaning_up
from textbasket.execution.progress import progress
from textbasket.writing.cells import is_text
from textbasket.writing.display import flat, is_number, number_format, read_as, shown

MOST_ROWS = 1_048_575
MOST_COLUMNS = 16_384
MOST_CHARACTERS = 32_767
_OTHER_FORMATS = "Write .csv or .parquet instead"


def write_workbook(tables: Mapping[str, pa.Table], sink: IO[bytes]) -> None:
    sheets = {name: _within_limits(name, table) for name, table in tables.items()}
    scratch = tempfile.TemporaryDirectory()
    with cleaning_up(scratch.cleanup):
        book = xlsxwriter.Workbook(
            sink, {"constant_memory": True, "remove_timezone": True, "tmpdir": scratch.name}
        )
        # A fixed date, so that the same result gives the same bytes.
        book.set_properties({"created": datetime.datetime(2000, 1, 1)})
        for name, table in sheets.items():
            _write_sheet(book, re.sub(r"[\[\]:*?/\\']", "_", name)[:31], table)
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as failure:
            raise failure.args[0] from None


def _within_limits(name: str, table: pa.Table) -> pa.Table:
    if len(table) > MOST_ROWS or table.num_columns > MOST_COLUMNS:
        raise LimitError(
            f"The table {name!r} has {len(table):,} rows and {table.num_columns:,} columns, and "
            f"a sheet holds {MOST_ROWS:,} and {MOST_COLUMNS:,}. {_OTHER_FORMATS}, or use --top."
        )
    table = pa.table([flat(column) for column in table.columns], names=table.column_names)
    for header, column in zip(table.column_names, table.columns, strict=True):
        if is_text(column.type) and (pc.max(pc.utf8_length(column)).as_py() or 0) > MOST_CHARACTERS:
            raise LimitError(
                f"The column {header!r} holds a text longer than the {MOST_CHARACTERS:,} "
                f"characters that fit in a cell. {_OTHER_FORMATS}."
            )
    return table


def _write_sheet(book: Any, name: str, table: pa.Table) -> None:
    sheet = book.add_worksheet(name)
    bold = book.add_format({"bold": True, "bottom": 1})
    styles = []
    for index, header in enumerate(table.column_names):
        kind = read_as(table, header)
        styles.append(book.add_format({"num_format": _excel_format(kind, table[index])}))
        widest = max(map(len, shown(kind, table[index][:1000])), default=0)
        sheet.set_column(index, index, min(max(widest + 2, len(header) + 4), 70))
        sheet.write_string(0, index, header, bold)
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, len(table), table.num_columns - 1)
    with progress("Writing", len(table)) as step:
        for batch in table.to_batches(10_000):
            rows = zip(*(column.to_pylist() for column in batch.columns), strict=True)
            for number, row in enumerate(rows, int(step.done) + 1):
                for index, value in enumerate(row):
                    _write_cell(sheet, number, index, value, styles[index])
            step.done += len(batch)


def _write_cell(sheet: Any, row: int, column: int, value: Any, style: Any) -> None:
    if isinstance(value, str):
        if value.startswith("<r>") and value.endswith("</r>"):
            # XlsxWriter would take this for its own markup; as two runs it is escaped.
            sheet.write_rich_string(row, column, value[:1], value[1:2], value[2:], style)
        else:
            sheet.write_string(row, column, value, style)
    elif isinstance(value, float) and not math.isfinite(value):
        if not math.isnan(value):
            sheet.write_string(row, column, str(value))
    elif value is not None:
        sheet.write(row, column, value, style)


def _excel_format(name: str, column: pa.ChunkedArray) -> str:
    if pa.types.is_temporal(column.type):
        return "yyyy-mm-dd" if pa.types.is_date(column.type) else "yyyy-mm-dd hh:mm:ss"
    if not is_number(column.type):
        return "@"
    style = number_format(name, column.combine_chunks())
    places = int(re.sub(r"\D", "", style) or 0)
    digits = ("#,##0" if "," in style else "0") + ("." + "0" * places if places else "")
    return digits + {"%": "%", "e": "E+00"}.get(style[-1], "")
