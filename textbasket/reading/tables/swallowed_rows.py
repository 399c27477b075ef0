"""Two stray quotes make one well-formed cell of all the rows between them.

Only its content tells such a cell from real text of several lines: each line is built like the
row that the cell starts in.
"""

import re

import numpy as np

_QUOTED = re.compile(rb'"[^"]*"')
_REST_OF_LINE = re.compile(rb'(?:"[^"\r\n]*"|[^\r\n])*+')
_DIGIT = re.compile(rb"\d")
_MOST_LINES = 50
_SURE_LINES = 3


def swallowing_quote(text: bytes, suspects: np.ndarray, long_cells: int, delimiter: bytes) -> int:
    """The offset of a quote that opens a cell full of rows, or -1.

    `suspects` and `long_cells` are as `scan_quotes` gives them. Among many real cells of several
    lines, a short one may look like rows by chance.
    """
    found = [
        (opening, rows)
        for record, opening, closing in suspects.tolist()
        if (rows := _rows_within(text, record, opening, closing, delimiter))
    ]
    usual = 2 * len(found) >= long_cells
    return next((opening for opening, rows in found if usual or rows >= _SURE_LINES), -1)


def _rows_within(text: bytes, record: int, opening: int, closing: int, delimiter: bytes) -> int:
    """How many rows the cell holds after its first line; 0 if it holds text."""
    inside = text[opening + 1 : closing - 1]
    if b'""' in inside:
        return 0  # Whatever wrote this knew how to quote.
    rest = _REST_OF_LINE.match(text, closing)
    before, after = (
        _QUOTED.sub(b'""', one) for one in (text[record:opening], rest[0] if rest else b"")
    )
    lines = [line for line in (before + inside + after).splitlines() if line.strip()]
    if len(lines) < 2:
        return 0
    first, *others = (line.split(delimiter) for line in lines[:_MOST_LINES])
    own = before.count(delimiter)
    likeness = [_likeness(first, other, own) for other in others]
    rows = sum(one > 0 for one in likeness)
    return rows if 4 * rows >= 3 * len(others) and sum(likeness) >= 2 else 0


def _likeness(row: list[bytes], line: list[bytes], own: int) -> int:
    """Above 0 if the line's cells are of the row's kinds. Two numbers say more than two words."""
    if len(line) != len(row):
        return 0
    pairs = [
        (_kind(ours), _kind(theirs))
        for column, (ours, theirs) in enumerate(zip(row, line, strict=True))
        if column != own and ours and theirs
    ]
    return sum(1 + ours[0] if ours == theirs else -1 for ours, theirs in pairs)


def _kind(cell: bytes) -> tuple[bool, bool, bool]:
    return bool(_DIGIT.search(cell)), cell.startswith(b" "), cell.startswith(b'"')
