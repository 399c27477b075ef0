"""Which writer serves which format."""

from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

from textbasket.core.errors import UsageError
from textbasket.core.notes import counted, note
from textbasket.core.result import Result

_MATRIX_FORMATS = ("mtx", "npz", "npy")
FORMATS = ("table", "csv", "tsv", "json", "jsonl", "parquet", "xlsx", "html", *_MATRIX_FORMATS)
BINARY_FORMATS = ("parquet", "xlsx", "html", "npz", "npy")
_OTHER_EXTENSIONS = {"htm": "html", "ndjson": "jsonl", "txt": "table"}
PageMaker = Callable[[Result], bytes]
"""Makes the html format. The caller brings it, since pages are built on top of the writers."""


def format_of(path: Path) -> str:
    extension = path.suffix.lower().removeprefix(".")
    name = _OTHER_EXTENSIONS.get(extension, extension)
    if name not in FORMATS:
        raise UsageError(
            f"The name {path} does not say which format to write. End it in "
            f"{', '.join('.' + known for known in FORMATS[1:])}, or add --format."
        )
    return name


def label_paths(path: Path, format_name: str) -> list[Path]:
    """The files that go beside a matrix, and name its rows and its columns."""
    if format_name not in _MATRIX_FORMATS:
        return []
    sides = ("rows",) if format_name == "npy" else ("rows", "columns")
    return [path.with_name(f"{path.name}.{side}.csv") for side in sides]


def save(result: Result, path: Path, format_name: str, page: PageMaker | None = None) -> None:
    """Write a file, whole or not at all, and say so."""
    from textbasket.writing.destination import replacing

    if labels := label_paths(path, format_name):
        from textbasket.writing.matrices import save_matrix

        save_matrix(_matrix(result, format_name), path, labels, format_name)
        rows, columns = result.matrix.shape
        note(
            f"Wrote a matrix of {counted(rows, 'row')} and {counted(columns, 'column')} to {path}, "
            f"and its labels to {' and '.join(map(str, labels))}."
        )
        return
    with replacing(path) as sink:
        write(result, sink, format_name, page)
    written = "a page" if format_name == "html" else counted(len(result.table()), "row")
    note(f"Wrote {written} to {path}.")
    if format_name == "html" and result.call and result.call.options.get("open_"):
        import webbrowser

        if not webbrowser.open(path.resolve().as_uri()):
            note("There is no browser to open it in.")


def check_format(format_name: str | None, has_matrix: bool, top: int | None) -> None:
    if format_name in _MATRIX_FORMATS and not has_matrix:
        owner = "the vectors of embed" if format_name == "npy" else "the matrix of bow or tfidf"
        raise UsageError(f".{format_name} is for {owner}. Write .csv instead.")
    if format_name in _MATRIX_FORMATS and top is not None:
        raise UsageError("--top does not apply to a matrix. Use --min-df or --where instead.")


def _matrix(result: Result, format_name: str) -> Any:
    check_format(format_name, result.matrix is not None, result.top)
    if format_name == "npy" and not hasattr(result.matrix, "dense"):
        raise UsageError(".npy is for the vectors of embed. Write this sparse matrix as .npz.")
    return result.matrix


def write(result: Result, sink: IO[bytes], format_name: str, page: PageMaker | None = None) -> None:
    """Each writer is imported when it is needed: most of them are slow to import."""
    if format_name in ("csv", "tsv"):
        from textbasket.writing.delimited import write_delimited

        write_delimited(result.table(), sink, "," if format_name == "csv" else "\t")
    elif format_name in ("json", "jsonl"):
        from textbasket.writing.json_tables import write_json, write_json_lines

        (write_json if format_name == "json" else write_json_lines)(result.table(), sink)
    elif format_name == "parquet":
        from textbasket.writing.parquet import write_parquet

        write_parquet(result.table(), sink)
    elif format_name in _MATRIX_FORMATS:
        from textbasket.writing.matrices import write_matrix

        write_matrix(_matrix(result, format_name), sink, format_name)
        note(f"A stream has no room for the labels. -o FILE.{format_name} writes them too.")
    elif format_name == "xlsx":
        from textbasket.writing.workbook import write_workbook

        write_workbook({name: result.table(name) for name in result.names}, sink)
    elif format_name == "html":
        if page is None:
            raise TypeError("The html format needs a `page` function.")
        sink.write(page(result))
    else:
        from textbasket.writing.terminal import FIRST_ROWS, write_readable

        glance = sink.isatty() and result.top is None
        write_readable(result.table(), sink, FIRST_ROWS if glance else None)
