"""The text of a PDF or a Word file, with a blank line between paragraphs."""

import io
import re
import threading
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from itertools import pairwise
from typing import Any

from textbasket.core.errors import DataError
from textbasket.core.notes import counted, listed
from textbasket.reading.files import File, zip_members

# PDFium must never be called from two threads at once.
_pdfium = threading.Lock()
# PDFium joins two lines that a hyphen parts, and leaves one of these marks in its place.
_LINE_END = "\ufffe\x02"
_PARTED_WORD = re.compile(rf"(?<![\w-])[\w-]*[{_LINE_END}][\w{_LINE_END}-]*")
_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_WORD_MARKS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Text boxes are stored twice, moved text in both of its places, and a word beside its reading.
_WORD_COPIES = ("}Fallback", "}moveFrom", "}pPr", "}rt")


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
                    pages.append(_page_text(page.get_textpage()))
                    if not pages[-1] and any(page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])):
                        scans.append(str(number))
    except pypdfium2.PdfiumError as error:
        if "password" in str(error).lower():
            raise DataError(f"{file.name} needs a password. Save a copy without one.") from error
        raise DataError(f"{file.name} is not a whole PDF. Copy or download it again.") from error
    text = _rejoined("\n\n".join(filter(None, pages)).strip())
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


def _page_text(page: Any) -> str:
    """A PDF knows only lines, so a step down that is longer than usual ends a paragraph."""
    import pypdfium2.raw

    lines, heights = [], []
    for line in re.finditer(r"[^\r\n]+", page.get_text_range()):
        first = pypdfium2.raw.FPDFText_GetCharIndexFromTextIndex(page, line.start())
        last = pypdfium2.raw.FPDFText_GetCharIndexFromTextIndex(page, line.end() - 1)
        if line[0].strip():
            lines.append(line[0])
            heights.append([page.get_charbox(max(at, 0), loose=True) for at in (first, last)])
    steps = [above[1][1] - below[0][1] for above, below in pairwise(heights)]
    downward = sorted(step for step in steps if step > 1)
    usual = downward[len(downward) // 4] if downward else 0
    ends = ["\n\n" if step > 1.3 * usual else "\n" for step in steps]
    return "".join(line + end for line, end in zip(lines, [*ends, ""], strict=False))


def word_text(file: File) -> str:
    """The body, with its tables and text boxes, then the footnotes and endnotes."""
    import docx
    from docx.oxml import parse_xml

    content = file.read_bytes()
    if content.startswith(_OLD_OFFICE):
        raise DataError(f"{file.name} has a password, or is an old .doc. Save it again as .docx.")
    zip_members(file.name, content)
    try:
        document = docx.Document(io.BytesIO(content))
        notes = [
            parse_xml(link.target_part.blob)
            for link in document.part.rels.values()
            if link.reltype.endswith(("/footnotes", "/endnotes"))
        ]
    except (KeyError, ValueError, SyntaxError, zipfile.BadZipFile, zlib.error) as error:
        raise DataError(f"{file.name} is not a whole Word file. Save it again.") from error
    text = "".join(piece for root in (document.element, *notes) for piece in _word_pieces(root))
    if not text.strip():
        raise DataError(f"{file.name} has no text. If it holds scans, run OCR on them first.")
    return re.sub(r"\n{3,}", "\n\n", text).strip()


def _word_pieces(element: Any) -> Iterator[str]:
    for child in element:
        name = str(child.tag).removeprefix(_WORD)
        if name == "t":
            yield child.text or ""
        elif name in _WORD_MARKS:
            yield _WORD_MARKS[name]
        elif not str(child.tag).endswith(_WORD_COPIES):
            edge = "\n\n" if name == "p" else ""
            yield from (edge, *_word_pieces(child), edge)
