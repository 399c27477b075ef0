"""Files that are documents, several to a part; and a large text file, in several parts."""

import codecs
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

import pyarrow as pa

from textbasket.core.errors import DataError, LimitError
from textbasket.core.hooks import Reader
from textbasket.core.registry import provided
from textbasket.reading.cells import strings
from textbasket.reading.decoding import count_lines, first_lines
from textbasket.reading.documents.gutenberg import names_gutenberg, without_licence
from textbasket.reading.documents.pdf import PartialText
from textbasket.reading.files import File
from textbasket.reading.sources import named_reader
from textbasket.reading.tables.blocks import read_blocks
from textbasket.text.corpus.parts import ID, PART_BYTES, TEXT, RowPart, TextRows
from textbasket.text.options import CorpusOptions

FILE_COLUMNS = ("file", "folder")
LONGEST_DOCUMENT = 1 << 29
_MOST_FILES = 500
_NOT_READ = ("doc", "rtf", "odt", "pages", "ppt", "pptx", "odp")
_LICENCE = "Left out Project Gutenberg's header and licence."
_LAST_BLANK_LINE = re.compile(rb".*\n[ \t\r]*\n", re.DOTALL)


def _xml(file: File, options: CorpusOptions) -> str:
    from textbasket.reading.documents.xml_text import xml_text

    return xml_text(file, options.get("encoding"))


# Not registered, so that a plugin for one kind of XML can have the extension.
_XML = Reader("xml", ["xml"], _xml, "document")


def is_fatal(error: DataError) -> bool:
    """A wrong encoding is no reason to skip a file: one flag mends it."""
    return isinstance(error.__cause__, UnicodeError)


def file_parts(files: Sequence[File], options: CorpusOptions, lone: bool) -> Iterator[RowPart]:
    waiting: list[File] = []
    filled = 0
    for file in files:
        size = _size(file)
        streams = size > PART_BYTES and _can_stream(file, options)
        if waiting and (streams or filled + size > PART_BYTES or len(waiting) == _MOST_FILES):
            yield _Files(waiting, options, lone)
            waiting, filled = [], 0
        if streams:
            yield from _passages(file, options)
        else:
            waiting.append(file)
            filled += size
    if waiting:
        yield _Files(waiting, options, lone)


def _size(file: File) -> int:
    try:
        # The size of an archive says little of one member's.
        return PART_BYTES // 64 if file.member else file.stored_size
    except OSError:
        return 0  # Reading it will say what is wrong.


def _reader(file: File, options: CorpusOptions) -> Reader:
    if reader := named_reader(file, options):
        return reader
    return _XML if file.extension == "xml" else provided("readers")["text"]


def _can_stream(file: File, options: CorpusOptions) -> bool:
    if options.get("split") in (None, "page") or file.extension in _NOT_READ:
        return False
    encoding = options.get("encoding")
    plain = _reader(file, options).name == "text" and not _looks_binary(file, encoding)
    return plain and not names_gutenberg(first_lines(file, encoding))


def _looks_binary(file: File, encoding: str | None) -> bool:
    start = file.start(4096)
    wide = (encoding or "").startswith(("utf-16", "utf-32"))
    marked = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    if wide or marked or b"\0" not in start:
        return False
    # A stray zero byte does not make a text binary.
    return start.count(0) + start.decode(errors="replace").count("\ufffd") > len(start) // 100


def _row_a_file(files: Sequence[File], texts: pa.Array) -> dict[str, pa.Array]:
    ids = strings([file.id for file in files])
    folders = strings([str(PurePosixPath(file.id).parent) for file in files])
    return {TEXT: texts, ID: ids, "file": ids, "folder": folders}


@dataclass(frozen=True)
class _Files:
    files: list[File]
    options: CorpusOptions
    lone: bool

    def __call__(self, columns: Sequence[str]) -> TextRows:
        read, texts, unreadable = [], [], []
        for file in self.files:
            try:
                texts.append(self._text(file))
                read.append(file)
            except DataError as error:
                if self.lone or is_fatal(error):
                    raise
                unreadable.append(str(error))
        warnings = [text.warning for text in texts if isinstance(text, PartialText)]
        books = list(map(without_licence, texts))
        remarks = Counter({_LICENCE: books != texts})
        return TextRows(_row_a_file(read, strings(books)), remarks, unreadable, warnings)

    def _text(self, file: File) -> str:
        reader = _reader(file, self.options)
        plain = reader.name == "text"
        if file.extension in _NOT_READ and not named_reader(file, self.options):
            raise DataError(
                f"{file.name} can't be read as .{file.extension}. Save it as docx, PDF or text."
            )
        if plain and _looks_binary(file, self.options.get("encoding")):
            raise DataError(
                f"{file.name} is binary data. If it is text after all, add --encoding utf-16."
            )
        too_long = plain and _size(file) > LONGEST_DOCUMENT
        text: str | None = None if too_long else reader.read(file, self.options)
        if text is None or len(text) > LONGEST_DOCUMENT:
            raise LimitError(
                f"{file.name} is more than {LONGEST_DOCUMENT >> 20} MB, the limit for one "
                "document. Add --split line or --split paragraph."
            )
        return text


@dataclass(frozen=True)
class _Passage:
    file: File
    text: bytes
    lines_before: int

    def __call__(self, columns: Sequence[str]) -> TextRows:
        texts = pa.array([self.text], pa.string())
        return TextRows(_row_a_file([self.file], texts), lines_before=self.lines_before)


def _passages(file: File, options: CorpusOptions) -> Iterator[RowPart]:
    """Cut only where --split would cut too."""
    pending: list[bytes] = []
    lines = 0
    for block in read_blocks(file, options.get("encoding")):
        end = len(block.text)
        if options.get("split") != "line" and not block.last:
            blank_line = _LAST_BLANK_LINE.match(block.text)
            end = blank_line.end() if blank_line else 0
        if end or block.last:
            text = b"".join([*pending, block.text[:end]])
            yield _Passage(file, text, lines)
            lines += count_lines(text)
            pending = []
        pending.append(block.text[end:])
        if sum(map(len, pending)) > LONGEST_DOCUMENT:
            raise LimitError(
                f"{file.name} has more than {LONGEST_DOCUMENT >> 20} MB with no blank line. "
                "Use --split line."
            )
