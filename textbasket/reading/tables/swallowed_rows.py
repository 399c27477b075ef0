"""Two stray quotes make one well-formed cell of all the rows between them.

Only its content tells such a cell from real text of several lines: each line is built like the
row that the cell starts in.
"""

import re

import numpy as np

_QUOTED = re.compile(rb'"[^"]*"')
_REST_OF_LINE = re.compile(rb"[^\r\n]*")
_DIGIT = re.compile(rb"\d")
_MOST_LINES = 50
_NEARBY = 1 << 14
_SURE_LINES = 3
_TWO_NUMBERS = 2
"""What two cells with digits add to a likeness. Two words add 1."""


def swallowing_quote(text: bytes, suspects: np.ndarray, long_cells: int, delimiter: bytes) -> int:
    """The offset of a quote that opens a cell full of rows, or -1.

    `suspects` and `long_cells` are as `scan_quotes` gives them. Among many real cells of several
    lines, one may look like rows by chance, so there it takes several rows with numbers in place.
    """
    found = [
        (opening, likeness)
        for record, opening, closing in suspects.tolist()
        if _are_rows(likeness := _line_likeness(text, record, opening, closing, delimiter))
    ]
    usual = 2 * len(found) >= long_cells
    for opening, likeness in found:
        if usual or (len(likeness) >= _SURE_LINES and min(likeness) >= _TWO_NUMBERS):
            return int(opening)
    return -1


def _are_rows(likeness: list[int]) -> bool:
    rows = sum(one > 0 for one in likeness)
    return sum(likeness) >= _TWO_NUMBERS and likeness[-1] > 0 and 4 * rows >= 3 * len(likeness)


def _line_likeness(
    text: bytes, record: int, opening: int, closing: int, delimiter: bytes
) -> list[int]:
    """How like the record's first line each of its others is, if the quotes were only letters."""
    inside = text[opening + 1 : closing - 1]
    if b'""' in inside:
        return []  # Whatever wrote this knew how to quote.
    rest = _REST_OF_LINE.match(text, closing)
    before, after = (
        _QUOTED.sub(b'""', one) for one in (text[record:opening], rest[0] if rest else b"")
    )
    lines = [line for line in (before + inside + after).splitlines() if line.strip()]
    del lines[_MOST_LINES:-1]
    rows, own = [line.split(delimiter) for line in lines], before.count(delimiter)
    # Quotes in two columns leave the record too short, so its neighbours are asked too.
    end = rest.end() if rest else closing
    around = text[max(record - _NEARBY, 0) : record].rstrip(b"\r\n").splitlines()[-1:]
    around += text[end : end + _NEARBY].lstrip(b"\r\n").splitlines()[:1]
    widths = [_QUOTED.sub(b"", line).count(delimiter) + 1 for line in (before + after, *around)]
    if not rows or len(rows[0]) not in widths:
        return []  # A table inside a text has a width of its own.
    # Code and tables inside a text are indented, and rows are not.
    indented = [line[:1].isspace() and not before[:1].isspace() for line in lines]
    return [0 if indented[at] else _likeness(rows[0], rows[at], own) for at in range(1, len(rows))]


def _likeness(row: list[bytes], line: list[bytes], own: int) -> int:
    """Above 0 if the line's cells, other than the quoted one, are of the row's kinds."""
    if len(line) != len(row):
        return 0
    pairs = enumerate(zip(row, line, strict=True))
    return sum(_cell_likeness(*pair) for column, pair in pairs if column != own and all(pair))


def _cell_likeness(ours: bytes, theirs: bytes) -> int:
    if _kind(ours) != _kind(theirs):
        return -1
    if len(ours.split()) != len(theirs.split()):
        return 0
    return _TWO_NUMBERS if _DIGIT.search(ours) else 1


def _kind(cell: bytes) -> tuple[bool, bool, bool]:
    return bool(_DIGIT.search(cell)), cell[:1].isspace(), cell.startswith(b'"')
