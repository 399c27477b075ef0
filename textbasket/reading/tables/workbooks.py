"""Excel and OpenDocument sheets."""

import io
import re
import zipfile
from dataclasses import replace
from itertools import islice
from xml.etree.ElementTree import ParseError

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from textbasket.core.errors import DataError, LimitError, did_you_mean
from textbasket.core.notes import listed, note
from textbasket.reading.cells import text_of
from textbasket.reading.files import File, zip_members
from textbasket.reading.header import HEADER_WITHIN, find_header, known_in
from textbasket.reading.names import first_present
from textbasket.reading.table import Table, filled
from textbasket.reading.tables.in_memory import cells_table
from textbasket.reading.tables.sheet_xml import Place, Shown, ods_shown, xlsx_shown

MOST_CELLS = 100_000_000
_SHEET_DIGITS = 15
_EXACT_FLOATS = 2.0**53
_ONCE_AN_ORDER = re.compile(
    r"total|amount|summe|gesamt|betrag|totaal|importe|montant|discount|shipping|\b(sum|tax|tip)\b",
    re.IGNORECASE,
)


def workbook_table(
    file: File, sheet: str | None, expected: frozenset[str], headed: bool = True
) -> Table:
    content = file.read_bytes()
    members = zip_members(file.name, content) if content.startswith(b"PK") else []
    parts = {member.filename for member in members}
    is_xlsx, is_ods = "xl/workbook.xml" in parts, "content.xml" in parts
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        name = _choose_sheet(file, book, sheet, expected)
        cells = book.get_sheet_by_name(name, load_merged_cells=not is_ods)
        if cells.total_height * cells.total_width > MOST_CELLS:
            raise LimitError(f"{file.name} spans more than {MOST_CELLS:,} cells. Save it as CSV.")
        values = cells.to_python(skip_empty_area=False)
        long_numbers = {
            (row, column): value
            for row, line in enumerate(values)
            for column, value in enumerate(line)
            if isinstance(value, float | int) and value >= 10**_SHEET_DIGITS
        }
        shown = Shown()
        if is_xlsx or is_ods:
            archive, index = zipfile.ZipFile(io.BytesIO(content)), book.sheet_names.index(name)
            shown = (
                ods_shown(archive, index)
                if is_ods
                else xlsx_shown(archive, index, bool(long_numbers))
            )
    except (CalamineError, ParseError) as error:
        raise DataError(
            f"{file.name} is not a workbook that can be read ({error}). Save it again, with no "
            "password."
        ) from error
    rows = [[_cell_text(value) for value in row] for row in values]
    for (row, column), digits in shown.digits.items():
        if row < len(rows) and column < len(rows[row]) and rows[row][column].isdigit():
            rows[row][column] = digits
    rounded = _rounded_columns(rows, long_numbers, shown)
    _repeat_merged_cells(rows, shown.merged if is_ods else cells.merged_cell_ranges, expected)
    table = cells_table(file.name, rows, expected, headed)
    return replace(table, rounded_columns=frozenset(table.columns[one] for one in rounded))


def _rounded_columns(
    rows: list[list[str]], long_numbers: dict[Place, float], shown: Shown
) -> set[int]:
    """The columns whose long numbers lost their last digits when they were typed or saved."""
    whole, inexact = set(), set()
    for (row, column), value in long_numbers.items():
        if value >= _EXACT_FLOATS and (row, column) not in shown.digits:
            inexact.add(column)
        elif len(rows[row][column].strip("0")) > _SHEET_DIGITS:
            whole.add(column)
    return {column for _, column in long_numbers} - whole | inexact


def _repeat_merged_cells(
    rows: list[list[str]], ranges: list[tuple[Place, Place]], expected: frozenset[str]
) -> None:
    """An order's number, merged over its lines, stands on each. Its total must not."""
    first = list(islice(filter(filled, rows), HEADER_WITHIN))
    header = first[find_header(rows, expected)] if first else []
    for (top, column), (bottom, _) in ranges:
        if top < len(rows) and column < len(header):
            cell = rows[top][column]
            if not (_ONCE_AN_ORDER.search(header[column]) and re.search(r"\d", cell)):
                for row in rows[top + 1 : bottom + 1]:
                    row[column] = cell


def _cell_text(value: object) -> str:
    # A sheet shows 15 digits, which hides the noise of binary fractions. An id needs them all.
    if isinstance(value, float) and abs(value) < 10**_SHEET_DIGITS:
        value = float(f"{value:.15g}")
    return text_of(value) or ""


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
        name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(nrows=HEADER_WITHIN)
        for name in shown
    }
    with_data = [name for name, rows in heads.items() if rows] or names[:1]
    with_headers = [
        name
        for name, rows in heads.items()
        if any(known_in(map(str, row), expected) > 1 for row in rows)
    ]
    chosen, *others = with_headers or with_data
    if others:
        raise DataError(
            f"{file.name} has data on several sheets: {listed([chosen, *others], 20)}. "
            f"Choose one, as in --sheet {chosen!r}."
        )
    if len(with_data) > 1:
        note(f"{file.name}: read the sheet {chosen!r}; --sheet chooses another.", public=True)
    return chosen
