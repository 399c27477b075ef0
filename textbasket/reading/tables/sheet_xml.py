"""What calamine does not give of an xlsx or ods sheet: numbers as the sheet shows them, and the
merged cells of ods. Rows and columns count from 0."""

import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree import ElementTree

Place = tuple[int, int]
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_WORTH_PARSING = re.compile(rb"rows-spanned=.(?!1\D)|>0\d+<|value=.\d{16}")
_LONG_NUMBER = re.compile(r"\d{16,}")
_PADDED_FORMAT = re.compile(r"(00+)(?:;.*)?")


@dataclass
class Shown:
    digits: dict[Place, str] = field(default_factory=dict)
    """Whole numbers with leading zeros, or with more digits than a float holds."""
    merged: list[tuple[Place, Place]] = field(default_factory=list)


def xlsx_shown(archive: zipfile.ZipFile, sheet: int, has_long_numbers: bool) -> Shown:
    shown = Shown()
    widths = _padded_styles(archive)
    if not widths and not has_long_numbers:
        return shown
    for _, element in ElementTree.iterparse(archive.open(_sheet_path(archive, sheet))):
        place = re.fullmatch(r"([A-Z]+)(\d+)", element.get("r", ""))
        if place and element.get("t", "n") == "n":
            digits = element.findtext("{*}v", "").removesuffix(".0")
            width = widths.get(element.get("s", "0"), 0)
            if digits.isdigit() and (width or _LONG_NUMBER.fullmatch(digits)):
                letters = reversed(place[1].encode())
                column = sum((letter - 64) * 26**power for power, letter in enumerate(letters))
                shown.digits[int(place[2]) - 1, column - 1] = digits.zfill(width)
        if element.tag.endswith("}row"):
            element.clear()
    return shown


def _padded_styles(archive: zipfile.ZipFile) -> dict[str, int]:
    """The width of each style that shows 7 as 007."""
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    padded = {
        one.get("numFmtId"): len(zeros[1])
        for one in styles.iterfind("{*}numFmts/{*}numFmt")
        if (zeros := _PADDED_FORMAT.fullmatch(one.get("formatCode", "")))
    }
    return {
        str(number): padded[one.get("numFmtId")]
        for number, one in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
        if one.get("numFmtId") in padded
    }


def _sheet_path(archive: zipfile.ZipFile, index: int) -> str:
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).findall("{*}sheets/{*}sheet")
    link = next(value for key, value in sheets[index].items() if key.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(one.attrib["Target"] for one in links if one.get("Id") == link)
    return target[1:] if target.startswith("/") else f"xl/{target}"


def ods_shown(archive: zipfile.ZipFile, sheet: int) -> Shown:
    shown = Shown()
    if not _WORTH_PARSING.search(archive.read("content.xml")):
        return shown
    for rows, columns, cell in _ods_cells(archive, sheet):
        if (spanned := int(cell.get(f"{_TABLE}number-rows-spanned", 1))) > 1:
            top = rows[0]
            shown.merged += [((top, column), (top + spanned - 1, column)) for column in columns]
        value = cell.get(f"{_OFFICE}value", "").removesuffix(".0")
        text = "".join("".join(line.itertext()) for line in cell.iterfind("{*}p"))
        padded = text.isdigit() and text != value and text.lstrip("0") == value.lstrip("0")
        if value.isdigit() and (padded or _LONG_NUMBER.fullmatch(value)):
            digits = text if padded else value
            shown.digits |= {(row, column): digits for row in rows for column in columns}
    return shown


def _ods_cells(
    archive: zipfile.ZipFile, sheet: int
) -> Iterator[tuple[range, range, ElementTree.Element]]:
    """Cells that are not empty. Equal neighbours are stored once, with a count."""
    table = top = 0
    for _, element in ElementTree.iterparse(archive.open("content.xml")):
        if element.tag == f"{_TABLE}table":
            table += 1
        elif element.tag == f"{_TABLE}table-row":
            if table == sheet:
                rows = range(top, top + int(element.get(f"{_TABLE}number-rows-repeated", 1)))
                top, left = rows.stop, 0
                for cell in element:
                    count = int(cell.get(f"{_TABLE}number-columns-repeated", 1))
                    if f"{_OFFICE}value-type" in cell.attrib:
                        yield rows, range(left, left + count), cell
                    left += count
            element.clear()
