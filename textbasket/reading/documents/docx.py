"""The text of a Word file, with a blank line between paragraphs."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any

from textbasket.core.errors import DataError
from textbasket.reading.files import File, zip_members

_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_WORD_MARKS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Text boxes are stored twice, moved text in both of its places, and a word beside its reading.
_WORD_COPIES = ("}Fallback", "}moveFrom", "}pPr", "}rt")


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
