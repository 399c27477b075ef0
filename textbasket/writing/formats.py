"""Which writer serves which format."""

from pathlib import Path
from typing import IO

from textbasket.core.errors import UsageError
from textbasket.core.result import Result

FORMATS = ("table", "csv", "tsv", "json", "jsonl", "parquet", "xlsx")
BINARY_FORMATS = ("parquet", "xlsx")
_OTHER_EXTENSIONS = {"ndjson": "jsonl", "txt": "table"}


def format_of(path: Path) -> str:
    extension = path.suffix.lower().removeprefix(".")
    name = _OTHER_EXTENSIONS.get(extension, extension)
    if name not in FORMATS:
        raise UsageError(
            f"The name {path} does not say which format to write. End it in "
            f"{', '.join('.' + known for known in FORMATS[1:])}, or add --format."
        )
    return name


def write(result: Result, sink: IO[bytes], format_name: str) -> None:
    """Each writer is imported when it is needed: most of them are slow to import."""
    if format_name in ("csv", "tsv"):
        from textbasket.writing.delimited import write_delimited

        write_delimited(result.table(), sink, "," if format_name == "csv" else "\t")
    elif format_name in ("json", "jsonl"):
        from textbasket.writing.records import write_json, write_json_lines

        (write_json if format_name == "json" else write_json_lines)(result.table(), sink)
    elif format_name == "parquet":
        from textbasket.writing.parquet import write_parquet

        write_parquet(result.table(), sink)
    elif format_name == "xlsx":
        from textbasket.writing.workbook import write_workbook

        write_workbook({name: result.table(name) for name in result.names}, sink)
    else:
        from textbasket.writing.terminal import FIRST_ROWS, write_readable

        glance = sink.isatty() and result.top is None
        write_readable(result.table(), sink, FIRST_ROWS if glance else None)
