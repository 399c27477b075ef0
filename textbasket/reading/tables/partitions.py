"""Columns that Spark, pandas and DuckDB keep in folder names, as in `store=North/part-0`."""

import re
from itertools import takewhile
from pathlib import PurePath
from urllib.parse import unquote

from textbasket.reading.files import File

_PARTITION = re.compile(r"[^=]+=[^=]*")
_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"


def partition_values(file: File) -> dict[str, str | None]:
    """By column, from the folders right above the file."""
    folders = list(takewhile(_PARTITION.fullmatch, reversed(PurePath(file.name).parent.parts)))
    pairs = (map(unquote, folder.split("=")) for folder in reversed(folders))
    return {column: None if value == _NO_VALUE else value for column, value in pairs}
