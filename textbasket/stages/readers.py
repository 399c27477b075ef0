"""The built-in table formats."""

from __future__ import annotations

from typing import TYPE_CHECKING

from textbasket.core.hooks import Reader, hookimpl

if TYPE_CHECKING:
    from textbasket.reading.files import File
    from textbasket.reading.options import ReaderOptions
    from textbasket.reading.table import Table


def _delimited(file: File, options: ReaderOptions) -> Table:
    from textbasket.reading.tables.delimited import delimited_table

    return delimited_table(
        file,
        options["encoding"],
        options["delimiter"],
        options["headers"],
        not options.get("no_header"),
    )


def _lists(file: File, options: ReaderOptions) -> Table:
    from textbasket.reading.tables.lists import list_table

    return list_table(file, options["encoding"], options["delimiter"])


def _orange(file: File, options: ReaderOptions) -> Table:
    from textbasket.reading.tables.lists import orange_table

    return orange_table(file, options["encoding"])


def _arff(file: File, options: ReaderOptions) -> Table:
    from textbasket.reading.tables.arff import arff_table

    return arff_table(file, options["encoding"])


def _json(file: File, options: ReaderOptions) -> Table:
    from textbasket.reading.tables.json_tables import json_table

    return json_table(file, options["encoding"])


def _json_lines(file: File, options: ReaderOptions) -> Table:
    from textbasket.reading.tables.json_tables import json_lines_table

    return json_lines_table(file, options["encoding"])


def _parquet(file: File, options: ReaderOptions) -> Table:
    from textbasket.reading.tables.parquet import parquet_table

    return parquet_table(file)


def _workbook(file: File, options: ReaderOptions) -> Table:
    from textbasket.reading.tables.workbooks import workbook_table

    return workbook_table(file, options["sheet"], options["headers"], not options.get("no_header"))


@hookimpl
def textbasket_readers() -> list[Reader]:
    return [
        Reader("csv", ["csv", "tsv", "tab", "psv"], _delimited),
        Reader("fimi", ["dat", "spmf"], _lists),
        Reader("orange", ["basket", "bsk"], _orange),
        Reader("arff", ["arff"], _arff),
        Reader("json", ["json"], _json),
        Reader("jsonl", ["jsonl", "ndjson"], _json_lines),
        Reader("parquet", ["parquet", "pq"], _parquet),
        Reader("workbook", ["xlsx", "xlsm", "xlsb", "xls", "ods"], _workbook),
    ]
