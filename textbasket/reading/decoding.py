"""Bytes to text, strictly, with an error that gives the line and the flag."""

import codecs
import threading
from array import array
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa

from textbasket.core.errors import DataError
from textbasket.reading.files import File

_WHICH_ENCODING = """Name its encoding with --encoding. The usual ones:
  Western European  cp1252      Central European  cp1250      Cyrillic  cp1251
  Greek             cp1253      Turkish           cp1254      Hebrew    cp1255
  Arabic            cp1256      Baltic            cp1257      Thai      cp874
  Chinese           gb18030, or big5 if traditional
  Japanese          cp932       Korean            cp949
  Excel's Unicode Text, in any script: utf-16"""


def read_text(file: File, encoding: str | None = None) -> str:
    return b"".join(utf8_chunks(file, encoding)).decode()


def first_lines(file: File, encoding: str | None) -> str:
    """Enough to recognise a format by. Reading the file will report any bytes that are wrong."""
    return plainly(file.start(4096).decode(encoding or "utf-8", "ignore"))


def plainly(text: str) -> str:
    """With plain line ends and spaces, and no byte-order marks from files that were joined."""
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ").replace("\ufeff", "")


@contextmanager
def only_utf8(path: Path) -> Iterator[None]:
    """Around the reading of a stop list or the like, to which --encoding does not apply."""
    try:
        yield
    except DataError as error:
        if not isinstance(error.__cause__, UnicodeError):
            raise
        raise DataError(
            f"{path} is not UTF-8 text. Save it as UTF-8: --encoding applies only to the source."
        ) from error.__cause__


def utf8_chunks(file: File, encoding: str | None, size: int = 1 << 22) -> Iterator[bytes]:
    """The file as valid UTF-8 with no byte-order mark, cut between characters."""
    encoding = encoding or "utf-8"
    decoder = codecs.getincrementaldecoder(encoding)()
    sound = 0
    try:
        for number, chunk in enumerate(file.chunks(size)):
            if encoding != "utf-8":
                chunk = decoder.decode(chunk).encode()
            elif (begun := decoder.getstate()[0]) or not _is_utf8(chunk):
                decoder.decode(chunk)
                chunk = (begun + chunk).removesuffix(decoder.getstate()[0])
            if number == 0:
                chunk = chunk.removeprefix(codecs.BOM_UTF8)
                _refuse_binary(file, chunk[:4096])
            yield chunk
            sound += len(chunk)
        decoder.decode(b"", final=True)
    except UnicodeError as error:
        line = line_at(file, encoding, sound)
        if isinstance(error, UnicodeDecodeError):
            line += count_lines(error.object[: error.start].decode(encoding, "replace").encode())
        raise DataError(
            f"{file.name}, line {line:,}: this is not {encoding.upper()} text. {_WHICH_ENCODING}"
        ) from error


def _is_utf8(chunk: bytes) -> bool:
    """Unlike Python's decoder, Arrow makes no copy and lets other threads run."""
    bounds = pa.py_buffer(array("i", [0, len(chunk)]))
    try:
        pa.StringArray.from_buffers(1, bounds, pa.py_buffer(chunk)).validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True


def _refuse_binary(file: File, start: bytes) -> None:
    if start.count(0) > max(len(start) // 5, 2):
        raise DataError(
            f"{file.name}, line 1: this is binary data, or text in another encoding. "
            + _WHICH_ENCODING
        )


def count_lines(text: bytes) -> int:
    """Line ends of any kind."""
    return text.count(b"\n") + text.count(b"\r") - text.count(b"\r\n")


def line_at(file: File, encoding: str | None, offset: int) -> int:
    """The line, from 1, of an offset into the file as UTF-8. Only errors pay for counting."""
    line = 1
    for chunk in utf8_chunks(file, encoding) if offset else ():
        line += count_lines(chunk[:offset])
        offset -= len(chunk)
        if offset <= 0:
            break
    return line


_cursor = threading.local()


def read_range(file: File, encoding: str | None, offset: int, size: int) -> bytes:
    """A stretch of the file as UTF-8."""
    with file.open() as stream:
        if encoding in (None, "utf-8") and not file.is_packed:
            stream.seek(offset + 3 * (stream.read(3) == codecs.BOM_UTF8))
            return stream.read(size)
    # Other files can only be read from the start. A thread's stretches mostly come in order, so
    # it keeps its place.
    assert isinstance(file.content, Path)
    key = (file, encoding, file.content.stat().st_mtime_ns)
    if getattr(_cursor, "key", None) != key or _cursor.start > offset:
        _cursor.key, _cursor.chunks = key, utf8_chunks(file, encoding)
        _cursor.start, _cursor.text = 0, b""
    while _cursor.start + len(_cursor.text) < offset + size:
        passed = min(offset - _cursor.start, len(_cursor.text))
        _cursor.start, _cursor.text = (
            _cursor.start + passed,
            _cursor.text[passed:] + next(_cursor.chunks),
        )
    return bytes(_cursor.text[offset - _cursor.start :][:size])
