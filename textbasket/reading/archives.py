"""A zip archive's directory, read once for all its members and with no file left open."""

import io
import os
import threading
import zipfile
from pathlib import Path
from typing import Any, cast


class _Unheld(io.RawIOBase):
    """A file that is open only during each read, so that nothing need close it."""

    def __init__(self, path: Path) -> None:
        self._path, self._place = path, 0

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        start = self._path.stat().st_size if whence == os.SEEK_END else self._place * whence
        if start + offset < 0:
            raise OSError("before the start of the file")
        self._place = start + offset
        return self._place

    def readinto(self, buffer: Any) -> int:
        with self._path.open("rb") as stream:
            stream.seek(self._place)
            size = stream.readinto(buffer)
        self._place += size
        return size


_last_archive = threading.local()


def open_archive(content: Path | bytes) -> zipfile.ZipFile:
    """Each thread keeps the last that it opened. Callers leave it open."""
    if isinstance(content, bytes):
        return zipfile.ZipFile(io.BytesIO(content))
    status = content.stat()
    key = (content, status.st_mtime_ns, status.st_size)
    if getattr(_last_archive, "key", None) != key:
        _last_archive.zip, _last_archive.key = zipfile.ZipFile(_Unheld(content)), key
    return cast(zipfile.ZipFile, _last_archive.zip)
