"""A table for reading."""

import io
import re
from typing import IO

import pyarrow as pa
from rich import box
from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.table import Table
from rich.text import Text

from textbasket.writing.display import is_number, read_as, shown
from textbasket.writing.harmless import harmless

FIRST_ROWS = 25
_NARROWEST_TEXT = 18
_GAP = 2


def write_readable(table: pa.Table, sink: IO[bytes], most_rows: int | None) -> None:
    """The first rows. Field metadata may set a column's `justify` and its rich `style`, and
    `crop` to `start` or `end` for text that should lose that side rather than wrap. Columns
    that have a number as `spare` are left out in that order, if the terminal is narrow."""
    head = table.slice(0, most_rows)
    cells = {
        name: [
            harmless(re.sub(r"\s+", " ", text)) for text in shown(read_as(head, name), head[name])
        ]
        for name in head.column_names
    }
    page = io.StringIO()
    on_terminal = sink.isatty()
    console = Console(file=page, force_terminal=on_terminal, width=None if on_terminal else 10_000)
    _crop(head.schema, cells, console.width)
    fields = _fields_that_fit(head.schema, cells, console.width)
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for field in fields:
        hints = {key.decode(): value.decode() for key, value in (field.metadata or {}).items()}
        numeric = is_number(field.type)
        grid.add_column(
            Text(harmless(field.name)),
            justify=hints.get("justify", "right" if numeric else "left"),
            style=hints.get("style"),
            no_wrap=numeric,
            overflow="fold",
        )
    for row in zip(*(cells[field.name] for field in fields), strict=True):
        grid.add_row(*map(Text, row))
    console.print(grid)
    left_out = []
    if len(head) < len(table):
        left_out.append(f"The first {len(head):,} of {len(table):,} rows; --top N shows more.")
    if hidden := [field.name for field in head.schema if field not in fields]:
        left_out.append(f"Too wide to show: {harmless(', '.join(hidden))}.")
    if left_out:
        console.print(Text(" ".join([*left_out, "-o FILE saves everything."]), style="dim"))
    sink.write(re.sub(r" +\n", "\n", page.getvalue()).encode())


def _crop(schema: pa.Schema, cells: dict[str, list[str]], width: int) -> None:
    """Narrow the widest of the columns that allow it, until each row fits on a line."""
    sides = {field.name: (field.metadata or {}).get(b"crop") for field in schema}
    widths = {name: max(map(cell_len, [name, *texts])) for name, texts in cells.items()}
    croppable = [name for name in sides if sides[name]]
    for _ in range(sum(widths.values()) + _GAP * (len(widths) - 1) - width if croppable else 0):
        widest = max(croppable, key=widths.__getitem__)
        widths[widest] = max(widths[widest] - 1, len(widest))
    for name in croppable:
        room, step = widths[name], -1 if sides[name] == b"start" else 1
        cells[name] = [
            text
            if cell_len(text) <= room
            else (set_cell_size(text[::step], room - 1) + "…")[::step]
            for text in cells[name]
        ]


def _fields_that_fit(schema: pa.Schema, cells: dict[str, list[str]], width: int) -> list[pa.Field]:
    """Spare columns go first, and then the last ones. Text may wrap, but a number is never cut."""

    def room(field: pa.Field) -> int:
        widest = max(map(cell_len, [field.name, *cells[field.name]]))
        return _GAP + (widest if is_number(field.type) else min(widest, _NARROWEST_TEXT))

    fields, excess = list(schema), sum(map(room, schema)) - _GAP - width
    places = range(len(fields) - 1, 0, -1)
    hidden = set()
    for place in sorted(
        places, key=lambda at: float((fields[at].metadata or {}).get(b"spare", "inf"))
    ):
        if excess > 0:
            excess -= room(fields[place])
            hidden.add(place)
    return [field for place, field in enumerate(fields) if place not in hidden]
