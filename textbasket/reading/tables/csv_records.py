"""CSV records one at a time, for the first rows of a file and for untidy blocks.

The csv module can't do this: its limit on a cell's size belongs to the whole process, and it
drops the quotes of `"Best" tea`, which are part of the name.
"""

import re
from collections.abc import Iterator

_UNQUOTED_LINE = re.compile(r'([^"\r\n]*+)(?:\r\n?|\n|\Z)')


def split_records(text: str, delimiter: str) -> Iterator[tuple[list[str], int]]:
    """Each record's cells, less the spaces before them, with the offset of its end."""
    mark = re.escape(delimiter)
    cell = re.compile(rf' *+((?:"((?>(?:[^"]++|"")*))"?)?([^{mark}\r\n]*+))({mark}|\r\n?|\n|\Z)')
    end = 0
    while end < len(text):
        if delimiter != " " and (line := _UNQUOTED_LINE.match(text, end)):
            end = line.end()
            row = line[1].split(delimiter) if line[1] else []
            yield [one.lstrip(" ") for one in row] if " " in line[1] else row, end
            continue
        row = []
        for found in cell.finditer(text, end):
            whole, quoted, rest, closer = found.groups()
            row.append(whole if quoted is None or rest.strip(" ") else quoted.replace('""', '"'))
            if closer != delimiter:
                end = found.end()
                break
        yield row, end
