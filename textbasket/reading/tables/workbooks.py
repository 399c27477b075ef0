"""Excel and OpenDocument sheets."""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from textbasket.core.errors import DataError, LimitError, did_you_mean
from textbasket.core.notes import listed, note
from textbasket.reading.cells import text_of
from textbasket.reading.files import File, zip_members
from textbasket.reading.names import first_present, header_key
from textbasket.reading.table import Table
from textbasket.reading.tables.in_memory import cells_table

MOST_CELLS = 100_000_000


def workbook_table(file: File, sheet: str | None, expected: frozenset[str]) -> Table:
    content = file.read_bytes()
    members = zip_members(file.name, content) if content.startswith(b"PK") else []
    is_xlsx = any(member.filename == "xl/workbook.xml" for member in members)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        name = _choose_sheet(file, book, sheet, expected)
        cells = book.get_sheet_by_name(name, load_merged_cells=is_xlsx)
        if cells.total_height * cells.total_width > MOST_CELLS:
            raise LimitError(f"{file.name} spans more than {MOST_CELLS:,} cells. Save it as CSV.")
        values = cells.to_python(skip_empty_area=False)
    except CalamineError as error:
        raise DataError(
            f"{file.name} is not a workbook that can be read ({error}). Save it again, with no "
            "password."
        ) from error
    rows = [[_cell_text(value) for value in row] for row in values]
    if is_xlsx:
        for row, column, digits in _zero_padded_cells(content, book.sheet_names.index(name)):
            if row < len(rows) and column < len(rows[row]) and rows[row][column].isdigit():
                rows[row][column] = rows[row][column].zfill(digits)
        _repeat_merged_cells(rows, cells.merged_cell_ranges or [])
    return cells_table(file.name, rows, expected)


def _repeat_merged_cells(rows: list[list[str]], ranges: list[Any]) -> None:
    """An order's number, merged over its lines, stands on each. Its total must not."""
    for (top, column), (bottom, _) in ranges:
        if top < len(rows) and column < len(rows[top]):
            above = " ".join(row[column] for row in rows[: min(top, 30)])
            if not re.search("total|amount", above, re.IGNORECASE):
                for row in rows[top + 1 : bottom + 1]:
                    row[column] = rows[top][column]


def _cell_text(value: Any) -> str:
    # A sheet shows 15 digits, which hides the noise of binary fractions.
    return text_of(float(f"{value:.15g}") if isinstance(value, float) else value) or ""


def _choose_sheet(
    file: File, book: CalamineWorkbook, wanted: str | None, expected: frozenset[str]
) -> str:
    names = book.sheet_names
    if wanted is not None:
        by_number = {str(number): name for number, name in enumerate(names, 1)}
        if found := first_present(names, [wanted]) or by_number.get(wanted):
            return found
        raise DataError(
            f"{file.name} has no sheet {wanted!r}.{did_you_mean(wanted, names)} "
            f"Its sheets: {listed(names, 20)}."
        )
    shown = [one.name for one in book.sheets_metadata if one.visible == SheetVisibleEnum.Visible]
    if len(shown) == 1:
        return shown[0]
    heads = {
        name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(nrows=30)
        for name in shown
    }
    with_data = [name for name, rows in heads.items() if rows] or names[:1]
    with_headers = [
        name
        for name, rows in heads.items()
        if any(sum(header_key(str(cell)) in expected for cell in row) > 1 for row in rows)
    ]
    chosen, *others = with_headers or with_data
    if others:
        raise DataError(
            f"{file.name} has data on several sheets: {listed([chosen, *others], 20)}. "
            f"Choose one, as in --sheet {chosen!r}."
        )
    if len(with_data) > 1:
        note(f"{file.name}: read the sheet {chosen!r}; --sheet chooses another.")
    return chosen


def _zero_padded_cells(content: bytes, sheet_index: int) -> Iterator[tuple[int, int, int]]:
    """Row, column and width of each xlsx cell that shows 7 as 007. calamine gives no formats."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if "xl/styles.xml" not in archive.namelist():
            return
        styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
        padded = {
            one.get("numFmtId"): len(one.get("formatCode", ""))
            for one in styles.iterfind("{*}numFmts/{*}numFmt")
            if re.fullmatch("00+", one.get("formatCode", ""))
        }
        if not padded:
            return
        widths = {
            str(number): padded[one.get("numFmtId")]
            for number, one in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
            if one.get("numFmtId") in padded
        }
        for _, cell in ElementTree.iterparse(archive.open(_sheet_path(archive, sheet_index))):
            place = re.fullmatch(r"([A-Z]+)(\d+)", cell.get("r", ""))
            if place and cell.get("t", "n") == "n" and cell.get("s") in widths:
                letters = reversed(place[1].encode())
                column = sum((letter - 64) * 26**power for power, letter in enumerate(letters))
                yield int(place[2]) - 1, column - 1, widths[cell.attrib["s"]]
            cell.clear()


def _sheet_path(archive: zipfile.ZipFile, index: int) -> str:
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).findall("{*}sheets/{*}sheet")
    link = next(value for key, value in sheets[index].items() if key.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(one.attrib["Target"] for one in links if one.get("Id") == link)
    return target[1:] if target.startswith("/") else f"xl/{target}"
