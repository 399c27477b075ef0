"""The text of an EPUB book, in reading order."""

import io
import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from urllib.parse import unquote
from xml.etree import ElementTree

from textbasket.core.errors import DataError
from textbasket.reading.documents.markup import page_source, seen_text
from textbasket.reading.files import File, zip_members

# Each chapter's <title> repeats the book's.
_NOT_THE_BOOK = "head, nav"


def epub_text(file: File) -> str:
    content = file.read_bytes()
    zip_members(file.name, content)
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as book:
            paths = list(_chapters(book))
            if _encrypted(book).intersection(paths):
                raise DataError(f"{file.name} is locked by DRM. Use a copy that has none.")
            chapters = [File(f"{file.name}/{path}", path, book.read(path)) for path in paths]
    except (KeyError, ElementTree.ParseError, zipfile.BadZipFile, zlib.error) as error:
        raise DataError(f"{file.name} is not a whole EPUB. Copy or download it again.") from error
    texts = (
        seen_text(page_source(chapter, None), file.name, _NOT_THE_BOOK) for chapter in chapters
    )
    if not (text := "\n\n".join(filter(None, texts))):
        raise DataError(f"{file.name} has no text. If it holds scans, run OCR on them first.")
    return text


def _chapters(book: zipfile.ZipFile) -> Iterator[str]:
    """The paths of the spine's pages, without a table of contents."""
    container = ElementTree.fromstring(book.read("META-INF/container.xml"))
    for root in container.findall(".//{*}rootfile")[:1]:
        path = root.attrib["full-path"]
        package = ElementTree.fromstring(book.read(path))
        items = {item.get("id"): item for item in package.iterfind(".//{*}item")}
        contents = {one.get("href") for one in package.iterfind(".//{*}reference[@type='toc']")}
        for name in dict.fromkeys(one.get("idref") for one in package.iterfind(".//{*}itemref")):
            item, href = items[name], items[name].attrib["href"]
            is_contents = "nav" in item.get("properties", "").split() or href in contents
            if "html" in item.get("media-type", "") and not is_contents:
                yield posixpath.normpath(posixpath.join(posixpath.dirname(path), unquote(href)))


def _encrypted(book: zipfile.ZipFile) -> set[str]:
    """Books with no DRM may still list their fonts here."""
    if "META-INF/encryption.xml" not in book.namelist():
        return set()
    listing = ElementTree.fromstring(book.read("META-INF/encryption.xml"))
    return {unquote(one.get("URI", "")) for one in listing.iterfind(".//{*}CipherReference")}
