"""The text of a PDF, with a blank line between paragraphs and a form feed between pages."""

import re
import threading
from collections import Counter
from contextlib import closing
from itertools import pairwise
from typing import Any

from textbasket.core.errors import DataError
from textbasket.core.notes import counted, listed
from textbasket.reading.documents.margins import Line, Page, without_margins
from textbasket.reading.files import File

# PDFium must never be called from two threads at once.
_pdfium = threading.Lock()
# PDFium joins two lines that a hyphen parts, and leaves one of these marks in its place.
_LINE_END = "\ufffe\x02"
_PARTED_WORD = re.compile(rf"(?<![\w-])[\w-]*[{_LINE_END}][\w{_LINE_END}-]*")


class PartialText(str):
    """What could be read of a file, with a warning about the rest."""

    warning: str


def pdf_text(file: File) -> str:
    import pypdfium2

    content = file.read_bytes()
    try:
        with _pdfium, pypdfium2.PdfDocument(content) as pdf:
            pages, scans = [], []
            for number, page in enumerate(pdf, 1):
                # A page that is left to the garbage collector would be closed outside the lock.
                with closing(page):
                    pages.append(_read_page(page))
                    pictures = page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])
                    if not pages[-1].lines and any(pictures):
                        scans.append(str(number))
    except pypdfium2.PdfiumError as error:
        if "password" in str(error).lower():
            raise DataError(f"{file.name} needs a password. Save a copy without one.") from error
        raise DataError(f"{file.name} is not a whole PDF. Copy or download it again.") from error
    paged = "\f".join(map(_paragraphs, without_margins(pages))).rstrip()
    text = _rejoined(re.sub(r"(?<=[^\f])\f+", "\n\\g<0>\n", paged))
    if not text:
        raise DataError(f"{file.name} has no text, and may be a scan. Run OCR on it first.")
    if scans:
        text = PartialText(text)
        text.warning = (
            f"{file.name} has {counted(len(scans), 'page')} with a picture and no text "
            f"({listed(scans)}). Run OCR on any that is a scan."
        )
    return text


def _rejoined(text: str) -> str:
    """A hyphen at a line's end goes, unless the word shows that it has one of its own."""
    spellings = Counter(re.findall(r"\w[\w-]*", text.lower()))

    def word(parted: re.Match[str]) -> str:
        whole, *pieces = re.split(f"[{_LINE_END}]", parted[0])
        for piece in pieces:
            with_it, without = (spellings[(whole + one + piece).lower()] for one in ("-", ""))
            # As in state-of-the-art, COVID-19 and Anglo-Saxon.
            compound = "-" in whole + piece or piece[:1].isdigit() or piece.istitle()
            whole += "-" * (with_it > without if with_it or without else compound) + piece
        return whole

    return _PARTED_WORD.sub(word, text)


def _read_page(page: Any) -> Page:
    import pypdfium2.raw

    _, foot, _, head = page.get_bbox()
    characters, lines = page.get_textpage(), []
    for line in re.finditer(r"[^\r\n\f]+", characters.get_text_range()):
        if line[0].strip():
            places = (
                pypdfium2.raw.FPDFText_GetCharIndexFromTextIndex(characters, at)
                for at in (line.start(), line.end() - 1)
            )
            first, last = (characters.get_charbox(max(at, 0), loose=True) for at in places)
            lines.append(Line(line[0], first[1] - foot, first[3] - foot, last[1] - foot))
    return Page(lines, max(head - foot, 1))


def _paragraphs(lines: list[Line]) -> str:
    """A PDF knows only lines, so a step down that is longer than usual ends a paragraph."""
    steps = [above.last_bottom - below.bottom for above, below in pairwise(lines)]
    downward = sorted(step for step in steps if step > 1)
    usual = downward[len(downward) // 4] if downward else 0
    ends = ["\n\n" if step > 1.3 * usual else "\n" for step in steps]
    return "".join(line.text + end for line, end in zip(lines, [*ends, ""], strict=False)).strip()
