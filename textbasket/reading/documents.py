"""The text of a PDF or a Word file, with a blank line between paragraphs."""

import io
import re
import threading
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from textbasket.core.errors import DataError
from textbasket.reading.files import File, zip_members

# PDFium must never be called from two threads at once.
_pdfium = threading.Lock()
_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_WORD_MARKS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Text boxes are stored twice, and moved text in both of its places.
_WORD_COPIES = ("}Fallback", "}moveFrom", "}pPr")


def pdf_text(file: File) -> str:
    import pypdfium2

    content = file.read_bytes()
    try:
        with _pdfium, pypdfium2.PdfDocument(content) as pdf:
            pages = [_page_text(page.get_textpage()) for page in pdf]
    except pypdfium2.PdfiumError as error:
        if "password" in str(error).lower():
            raise DataError(f"{file.name} needs a password. Save a copy without one.") from error
        raise DataError(f"{file.name} is not a whole PDF. Copy or download it again.") from error
    text = "\n\n".join(pages).strip()
    if not text:
        raise DataError(f"{file.name} has no text, and may be a scan. Run OCR on it first.")
    return text


def _page_text(page: Any) -> str:
    """A PDF knows only lines, so a step down that is longer than usual ends a paragraph."""
    import pypdfium2.raw

    lines, heights = [], []
    for line in re.finditer(r"[^\r\n]+", page.get_text_range()):
        first = pypdfium2.raw.FPDFText_GetCharIndexFromTextIndex(page, line.start())
        last = pypdfium2.raw.FPDFText_GetCharIndexFromTextIndex(page, line.end() - 1)
        if line[0].strip():
            # PDFium marks a hyphen at a line's end, and joins the two lines.
            lines.append(re.sub("[\ufffe\x02]", "", line[0]))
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
    zip_members(file.name, content)
    try:
        document = docx.Document(io.BytesIO(content))
        notes = [
            parse_xml(link.target_part.blob)
            for link in document.part.rels.values()
            if link.reltype.endswith(("/footnotes", "/endnotes"))
        ]
    except (KeyError, ValueError, SyntaxError) as error:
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
