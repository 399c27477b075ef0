"""What a table's first rows look like, whatever its header says."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Literal

from textbasket.reading.roles import are_dates
from textbasket.reading.table import cells_at

Kind = Literal["blank", "dates", "ids", "numbers", "words", "prose", "mixed"]
Row = Sequence[str]
_FILLERS = frozenset(["nan", "na", "n/a", "<na>", "null", "none", "0", "-", "?"])
PADDING = f"(?i)^({'|'.join(map(re.escape, sorted(_FILLERS)))})$"
"""What may fill a short row up to the width of the longest."""
_ID = re.compile(r"\D{0,4}\d[\d-]*|[\da-fA-F-]{16,}")
_NUMBER = re.compile(r"[^\w\s]{0,2} ?\d[\d.,: ]*[^\w\s]?")
_WORDS_IN_PROSE = 7


def kind_of(cells: Sequence[str]) -> Kind:
    """Of cells that are not blank. Whole numbers are ids."""
    if not cells:
        return "blank"
    if are_dates(cells):
        return "dates"
    uses = Counter(cells)
    if all(map(_ID.fullmatch, uses)):
        return "ids"
    if all(map(_NUMBER.fullmatch, uses)):
        return "numbers"
    words = sum(n * len(cell.split(maxsplit=50)) for cell, n in uses.items())
    if words >= _WORDS_IN_PROSE * len(cells):
        return "prose"
    coded = sum(n for cell, n in uses.items() if _ID.fullmatch(cell) or _NUMBER.fullmatch(cell))
    return "words" if 5 * coded < len(cells) else "mixed"


def members(row: Row) -> list[str]:
    """Its cells as a basket would hold them."""
    cells = map(str.casefold, map(str.strip, row))
    return [cell for cell in cells if cell and cell not in _FILLERS]


def comes_in_runs(cells: Sequence[str]) -> bool:
    """As a basket's id does: it repeats, and mostly on the next line."""
    repeats = len(cells) - len(set(cells))
    return len(set(cells)) > 1 and 0 < repeats <= 2 * sum(a == b for a, b in pairwise(cells))


def are_row_ids(rows: Sequence[Row]) -> bool:
    """Each row begins with an id of its own."""
    ids = cells_at(rows, 0)
    return len(set(ids)) == len(rows) > 1 and kind_of(ids) == "ids"


def ids_open_lists(rows: Sequence[Row]) -> bool:
    """Each row is an id, and then any number of names."""
    others = [members(row[1:]) for row in rows]
    return (
        are_row_ids(rows)
        and len(set(map(len, others))) > 1
        and kind_of([cell for row in others for cell in row]) == "words"
    )


def items_move(rows: Sequence[Row]) -> bool:
    """In a table a value keeps to its column. In lists, it comes first here and third there."""
    places: dict[str, set[int]] = {}
    for row in rows:
        for place, cell in enumerate(members(row)):
            places.setdefault(cell, set()).add(place)
    return any(len(seen) > 1 and not cell[0].isdigit() for cell, seen in places.items())


def keeps_to_columns(rows: Sequence[Row]) -> bool:
    """Whether these are the rows of a table, and not lists of items."""
    widths = [len(members(row)) for row in rows]
    columns = [list(map(str.strip, cells)) for cells in zip(*rows, strict=False)]
    whole = {kind_of(cells) for cells in columns if all(cells) and len(rows) > 1}
    if len(columns) > 1 and ("dates" in whole or (whole & {"ids", "numbers"} and "words" in whole)):
        return True
    if len(set(widths)) > 1 or widths[0] < 2 or len(set(map(tuple, rows))) < 5:
        return False
    repeats = sum(len(set(members(row))) < width for row, width in zip(rows, widths, strict=True))
    return 2 * repeats > len(rows) or not items_move(rows)
