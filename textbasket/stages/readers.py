"""The built-in table formats."""

from typing import Any

from textbasket.core.hooks import Reader, hookimpl


def _delimited(file: Any, options: Any) -> Any:
    from textbasket.reading.tables.delimited import delimited_table

    return delimited_table(file, options["encoding"], options["delimiter"], options["headers"])


def _lists(file: Any, options: Any) -> Any:
    from textbasket.reading.tables.lists import list_table

    return list_table(file, options["encoding"], options["delimiter"])


def _json(file: Any, options: Any) -> Any:
    from textbasket.reading.tables.json_tables import json_table

    return json_table(file, options["encoding"])


def _json_lines(file: Any, options: Any) -> Any:
    from textbasket.reading.tables.json_tables import json_lines_table

    return json_lines_table(file, options["encoding"])


def _parquet(file: Any, options: Any) -> Any:
    from textbasket.reading.tables.parquet import parquet_table

    return parquet_table(file)


def _workbook(file: Any, options: Any) -> Any:
    from textbasket.reading.tables.workbooks import workbook_table

    return workbook_table(file, options["sheet"], options["headers"])


@hookimpl
def textbasket_readers() -> list[Reader]:
    return [
        Reader("csv", ["csv", "tsv", "tab", "psv"], _delimited),
        Reader("fimi", ["dat", "spmf"], _lists),
        Reader("json", ["json"], _json),
        Reader("jsonl", ["jsonl", "ndjson"], _json_lines),
        Reader("parquet", ["parquet", "pq"], _parquet),
        Reader("workbook", ["xlsx", "xlsm", "xlsb", "xls", "ods"], _workbook),
    ]
