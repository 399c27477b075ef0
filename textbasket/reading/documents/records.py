"""What the formats that hold many documents in one file have in common."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

import pyarrow as pa

from textbasket.core.errors import DataError
from textbasket.reading.cells import strings
from textbasket.reading.decoding import plainly, read_text
from textbasket.reading.files import File
from textbasket.reading.table import Table
from textbasket.reading.tables.in_memory import arrow_table


class DocumentTable(Table):
    """A table that was made of such a file."""


def read_export(file: File, encoding: str | None) -> str:
    """As `plainly` spells it, with no space at the end of a line."""
    lines = plainly(read_text(file, encoding)).split("\n")
    source = "\n".join(line.rstrip(" ") for line in lines).strip()
    if not source:
        raise DataError(f"{file.name} is empty.")
    return source


def documents_table(
    file: File,
    columns: Mapping[str, Sequence[str]],
    remarks: Counter[str] | None = None,
    *,
    with_folder: bool = True,
) -> Table:
    """`columns` has the `text`. Each row gets an id, such as `chat.txt:12`, and its file."""
    count = len(columns["text"])
    ids = [f"{file.id}:{number}" for number in range(1, count + 1)]
    whole = {"id": ids, **columns, "file": [file.id] * count}
    if with_folder:
        whole["folder"] = [str(PurePosixPath(file.id).parent)] * count
    arrays = {name: strings(cells) for name, cells in whole.items()}
    table = arrow_table(file.name, pa.table(arrays), remarks)
    return DocumentTable(table.name, table.columns, table.sample, table.parts)
