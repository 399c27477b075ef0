"""Which of a file's first rows is its header. A row that may be one is checked against the rest."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice, takewhile
from statistics import median_low

from textbasket.reading.names import header_key
from textbasket.reading.roles import are_dates
from textbasket.reading.table import SAMPLE_ROWS, cells_at, filled

HEADER_WITHIN = 30
_MOST_DETAILS = 8
_TITLE = re.compile(
    r"(?i)^(exported|generated|printed)(:|$| (on|at|by) |.*\d\d)"
    r"|\b(sales|shop|store|order|basket|transaction|survey|feedback|data)s? (report|export)\b"
    r"|^(report|export|sales|transactions|baskets|orders)( (for|of|from) |\W.*\d{4})"
)
_CAPTION = re.compile(r"[^a-z]\S* .{0,80}[^.!?]")
_NUMBER = re.compile(r"\D{0,3}\d[\d\W]*")

Row = Sequence[str]


def known_in(row: Iterable[str], expected: frozenset[str]) -> int:
    """How many of its cells are among these header keys."""
    return sum(n for cell, n in Counter(row).items() if header_key(cell[:80]) in expected)


def count_titles(cells: Iterable[Row]) -> int:
    """Where no width shows them: the first rows that speak of the file, or else a caption and any
    details above its only blank rows."""
    return _count_titles(*_filled_rows(cells))


def _filled_rows(cells: Iterable[Row]) -> tuple[list[int], list[Row]]:
    """The first rows that are not blank, after their numbers."""
    numbered = list(islice(((n, row) for n, row in enumerate(cells) if filled(row)), SAMPLE_ROWS))
    return [n for n, _ in numbered], [row for _, row in numbered]


def _count_titles(lines: list[int], rows: list[Row]) -> int:
    narrow = list(takewhile(lambda row: filled(row) < 3, rows[:-2][:_MOST_DETAILS]))
    gaps = [n for n in range(1, len(lines)) if lines[n] > lines[n - 1] + 1]
    if gaps and gaps[-1] <= len(narrow) and _CAPTION.fullmatch(rows[0][0]):
        details = (" ".join(row) for row in rows[1 : gaps[-1]])
        if all(re.search(r"[\d:]", detail) for detail in details):
            return gaps[-1]
    return len(list(takewhile(lambda row: _TITLE.search(row[0][:200]), narrow)))


def find_header(cells: Iterable[Row], expected: frozenset[str]) -> int:
    """Its place among the rows that are not blank. `expected` holds header keys."""
    lines, rows = _filled_rows(cells)
    known = [known_in(row, expected) for row in rows[:HEADER_WITHIN]]
    if max(known) >= 2:
        best = (number for number, count in enumerate(known) if count == max(known))
        return min(best, key=lambda number: _has_values(rows[number]))
    # A title, or a detail such as "Exported:,today", is narrower than the rows of the table.
    usual = median_low([filled(row) for row in rows[len(rows) // 2 :]])

    def may_head(number: int) -> bool:
        row = rows[number]
        # pandas and R leave the first header blank.
        is_wide = filled(row[1:]) + 1 >= usual or 2 * filled(row) > usual + 2
        if number:
            return is_wide or bool(known[number] and filled(row) == 1)
        lacks_one = 1 < filled(row) == usual - 1 and _has_values(rows[1]) and not _has_values(row)
        return is_wide or bool(known[0]) or lacks_one

    first = next(filter(may_head, range(len(known))), 0)
    # In a narrow table they are not, so a later row may show that it is the header.
    is_doubtful = (
        filled(rows[first][1:]) + 1 < usual
        or _has_values(rows[first])
        or (usual == 1 and not known[first])
    )
    for later in range(first + 1, min(first + _MOST_DETAILS, len(known), len(rows) - 2)):
        set_apart = lines[later] - lines[later - 1] > lines[later + 1] - lines[later]
        # In one column, a header needs more to tell it from one more word.
        shown = set_apart or (is_doubtful and (usual > 1 or known[later]))
        if shown and filled(rows[later]) >= usual and _heads(rows, later, expected):
            return later
        is_word = rows[later][0].strip().isidentifier()
        if usual == 1 and (set_apart or is_word) and _count_titles(lines, rows) == later:
            return later - bool(known[later - 1])
    return first


def _heads(rows: Sequence[Row], number: int, expected: frozenset[str]) -> bool:
    """It has only names. One is a usual header that doesn't come back, or is where values begin."""
    row, above, below = rows[number], rows[:number], rows[number + 1 :]

    def heads_column(place: int) -> bool:
        under = cells_at(below, place)
        if known_in([row[place]], expected):
            return row[place].strip() not in under
        kinds = set(map(_kind, under))
        return len(kinds) == 1 and kinds.isdisjoint(["words", *map(_kind, cells_at(above, place))])

    named = (place for place, cell in enumerate(row) if cell.strip())
    return not _has_values(row) and any(map(heads_column, named))


def _has_values(row: Row) -> bool:
    """Q1 may be a name, though a column of such cells holds ids."""
    cells = map(str.strip, row)
    return any(re.fullmatch(r"\W*\d[\d\W]*", cell) or are_dates([cell]) for cell in cells)


def _kind(cell: str) -> str:
    return "dates" if are_dates([cell]) else "numbers" if _NUMBER.fullmatch(cell) else "words"
