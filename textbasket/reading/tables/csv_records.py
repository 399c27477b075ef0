"""CSV records one at a time, for the first rows of a file and for untidy blocks."""

import csv
import io
import re
import sys
from collections.abc import Iterator

csv.field_size_limit(min(sys.maxsize, 2**31 - 1))


def split_records(text: str, delimiter: str) -> Iterator[tuple[list[str], int]]:
    """Each record's cells, with the offset of its end."""
    stream = io.StringIO(text, newline="")
    lines = iter(stream.readline, "")
    start = 0
    for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True):
        end = stream.tell()
        record = text[start:end]
        start = end
        yield (_keeping_quotes(record, delimiter, row) if '"' in record else row), end


def _keeping_quotes(record: str, delimiter: str, row: list[str]) -> list[str]:
    """In `"Best" tea`, the quotes are part of the name. The csv module would drop them."""
    mark = re.escape(delimiter)
    cell = rf' *(?:"(?:[^"]|"")*+"( *[^{mark}\r\n ][^{mark}\r\n]*)?)?[^{mark}\r\n]*(?:{mark}|)'
    cells = re.finditer(cell, record)
    return [
        raw[0].removesuffix(delimiter).lstrip() if raw[1] else parsed
        for parsed, raw in zip(row, cells, strict=False)
    ]
