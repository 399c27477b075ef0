"""Paths, globs, folders, archives and standard input as a list of files."""

import bz2
import glob
import io
import lzma
import os
import re
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import IO, Any

from zlib_ng import gzip_ng, zlib_ng

from textbasket.core.errors import DataError, LimitError, did_you_mean
from textbasket.core.run import current_run
from textbasket.reading.archives import open_archive

# An archive is refused when it expands past both of these.
MOST_EXPANSION = 200
FREE_EXPANSION_BYTES = 1 << 29

# zlib-ng unpacks nearly three times as fast as Python's zlib.
_UNPACKERS: dict[str, Callable[..., Any]] = {"gz": gzip_ng.open, "bz2": bz2.open, "xz": lzma.open}
_PACKED_STARTS = re.compile(rb"(?P<gz>\x1f\x8b)|(?P<bz2>BZh\d1AY&SY)|(?P<xz>\xfd7zXZ)")
_DAMAGE: tuple[Any, ...] = (
    EOFError,
    OSError,
    zlib.error,
    zlib_ng.error,
    lzma.LZMAError,
    zipfile.BadZipFile,
    NotImplementedError,
)
_ZIP_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)
# What desktops leave in a folder, and what Spark, Hadoop and Dask write beside their data.
_SYSTEM_FILES = re.compile(
    r"__MACOSX|Thumbs\.db|desktop\.ini|_SUCCESS(\.crc)?|_(common_|spark_)?metadata|_temporary"
    r"|_(started|committed)_\w+|.*_\$folder\$|.*\.parquet\.crc"
)
_TABLE_LOGS = {"_delta_log": "Delta Lake", ".hoodie": "Hudi"}


@dataclass(frozen=True)
class File:
    """Something with bytes. Compression is undone on reading."""

    name: str
    """What messages call it."""
    id: str
    """Its path below the source."""
    content: Path | bytes = field(repr=False)
    member: str | None = None
    """Its name inside the zip archive that `content` is."""

    @property
    def extension(self) -> str:
        """In lower case, with no dot, and looking past a compression's own."""
        path = PurePosixPath(self.id.lower())
        return (path.with_suffix("") if path.suffix[1:] in _UNPACKERS else path).suffix[1:]

    @property
    def stored_size(self) -> int:
        content = self.content
        return len(content) if isinstance(content, bytes) else content.stat().st_size

    @property
    def is_packed(self) -> bool:
        with _open_stored(self.content) as stream:
            return self.member is not None or bool(_PACKED_STARTS.match(stream.read(10)))

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        try:
            with ExitStack() as stack:
                stream: Any = stack.enter_context(
                    _open_stored(self.content)
                    if self.member is None
                    else open_archive(self.content).open(self.member)
                )
                packed = _PACKED_STARTS.match(stream.read(10))
                stream.seek(0)
                if packed:
                    stream = stack.enter_context(_UNPACKERS[str(packed.lastgroup)](stream))
                yield stream
        except PermissionError as error:
            raise DataError(f"Can't read {self.name}: permission denied.") from error
        except FileNotFoundError as error:
            if current_run().on_worker:
                raise DataError(
                    f"A worker can't find {self.content!s}. Every worker must see the source under "
                    "the same path as this machine does."
                ) from error
            raise DataError(f"Can't read {self.name}: it does not exist.") from error
        except _DAMAGE as error:
            raise _damaged(self.name, error) from error

    def chunks(self, size: int = 1 << 22) -> Iterator[bytes]:
        """Of about that size. Where it is cheap they end with a line, which spares copying them."""
        expanded = 0
        with self.open() as stream:
            can_look = not self.is_packed
            while chunk := stream.read(_to_line_end(stream, size) if can_look else size):
                expanded += len(chunk)
                if expanded > FREE_EXPANSION_BYTES:
                    check_expansion(self.name, self.stored_size, expanded)
                yield chunk

    def read_bytes(self) -> bytes:
        return b"".join(self.chunks())

    def start(self, size: int) -> bytes:
        with self.open() as stream:
            return stream.read(size)


def _to_line_end(stream: IO[bytes], size: int) -> int:
    start = stream.tell()
    stream.seek(start + size)
    rest = stream.readline(size // 8)
    stream.seek(start)
    return size + len(rest)


def _open_stored(content: Path | bytes) -> IO[bytes]:
    return io.BytesIO(content) if isinstance(content, bytes) else content.open("rb")


def _damaged(name: str, error: Exception) -> DataError:
    return DataError(f"{name} is truncated or damaged ({error}). Copy or download it again.")


def check_expansion(name: str, stored: int, expanded: int) -> None:
    if expanded > max(FREE_EXPANSION_BYTES, MOST_EXPANSION * stored):
        raise LimitError(
            f"{name} expands to more than {MOST_EXPANSION} times its size, and to more than "
            f"{FREE_EXPANSION_BYTES >> 20} MB. If you trust it, unpack it first."
        )


def zip_members(name: str, content: Path | bytes) -> list[zipfile.ZipInfo]:
    """What a zip archive holds, once it is known to be of a safe size. Office files are zips."""
    try:
        with _open_stored(content) as stream, zipfile.ZipFile(stream) as archive:
            members = archive.infolist()
            stored = stream.seek(0, os.SEEK_END)
    except _DAMAGE as error:
        raise _damaged(name, error) from error
    if any(member.flag_bits & 1 for member in members):
        raise DataError(f"{name} is protected by a password. Unpack it first.")
    if any(member.compress_type not in _ZIP_METHODS for member in members):
        raise DataError(
            f"{name} is compressed by a method that can't be read here, such as the Deflate64 "
            "that Windows uses for large files. Unpack it first."
        )
    check_expansion(name, stored, sum(member.file_size for member in members))
    return members


def is_paths(source: object) -> bool:
    """A list of strings is documents, so several files are a list of `Path`s."""
    if isinstance(source, list | tuple):
        return bool(source) and all(isinstance(one, os.PathLike | File) for one in source)
    return isinstance(source, str | os.PathLike)


def find_files(source: object) -> list[File]:
    """Every file of the source, once, in a fixed order. The list is a source too, pipes and all."""
    if isinstance(source, list) and source and isinstance(source[0], File):
        return source
    found: dict[str, tuple[Path, str]] = {}
    for one in source_paths(source):
        for path, below in _expand(one):
            found.setdefault(os.path.abspath(path), (path, below))
    ids_clash = len({below for _, below in found.values()}) < len(found)
    return [
        file
        for path, below in found.values()
        for file in _files_at(path, path.as_posix() if ids_clash else below)
    ]


def paths_read(sources: Iterable[Path]) -> Iterator[Path]:
    """The regular files that the sources would read."""
    for source in sources:
        yield from (path for path, _ in _expand(source) if path.is_file())


def _expand(path: Path) -> list[tuple[Path, str]]:
    """Paths, each with its name below the source."""
    path = Path(os.path.expanduser(path))
    if path == Path("-") or (os.path.exists(path) and not path.is_dir()):
        return [(path, path.name)]
    if os.path.isdir(path):
        root, paths = path, list(_walk(path))
        if not paths:
            raise DataError(f"The folder {path} holds no files.")
    else:
        matches = [Path(match) for match in glob.glob(str(path), recursive=True)]
        for match in matches:
            _refuse_logged_table(match.parent, [match.name])
        wanted = (match for match in matches if not _is_system_match(match, path))
        paths = list({one for match in wanted for one in _walk(match)})
        if not paths:
            beside = os.listdir(path.parent) if os.path.isdir(path.parent) else []
            raise DataError(f"No file matches {str(path)[:200]}.{did_you_mean(path.name, beside)}")
        root = next(parent for parent in path.parents if not glob.has_magic(str(parent)))
    return sorted(((one, one.relative_to(root).as_posix()) for one in paths), key=lambda p: p[1])


def _walk(path: Path) -> Iterator[Path]:
    def unreadable(error: OSError) -> None:
        raise DataError(f"Can't read the folder {error.filename}: {error.strerror}.")

    if not path.is_dir():
        yield path
        return
    seen = set()
    for folder, folders, names in os.walk(path, onerror=unreadable, followlinks=True):
        _refuse_logged_table(folder, folders)
        # Links may form a loop.
        seen.add(os.path.realpath(folder))
        folders[:] = sorted(
            name
            for name in folders
            if not _hidden(name) and os.path.realpath(Path(folder, name)) not in seen
        )
        yield from (Path(folder, name) for name in names if not _hidden(name))


def _hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or bool(_SYSTEM_FILES.fullmatch(name))


def _is_system_match(match: Path, pattern: Path) -> bool:
    """Whether a wildcard found something that a folder's reading would pass over."""
    found = (name for name in match.parts if name not in pattern.parts)
    return any(name.startswith("~$") or _SYSTEM_FILES.fullmatch(name) for name in found)


def _refuse_logged_table(folder: Path | str, names: Iterable[str]) -> None:
    for name in names:
        if name in _TABLE_LOGS:
            raise DataError(
                f"{folder} is a {_TABLE_LOGS[name]} table, whose files also hold rows that were "
                "changed or deleted. Export it as plain Parquet, or pass it as a DataFrame."
            )


def _files_at(path: Path, below: str) -> list[File]:
    # A name that is not UTF-8 must still fit in a table.
    name, below = (os.fsencode(text).decode(errors="backslashreplace") for text in (path, below))
    if path == Path("-"):
        return [File("standard input", "-", sys.stdin.buffer.read())]
    content = path.read_bytes() if path.is_fifo() else path.absolute()
    if path.suffix.lower() != ".zip":
        return [File(name, below, content)]
    members = sorted(
        member.filename
        for member in zip_members(name, content)
        if not member.is_dir() and not any(map(_hidden, PurePosixPath(member.filename).parts))
    )
    if not members:
        raise DataError(f"The archive {name} holds no files.")
    return [File(f"{name}/{member}", f"{below}/{member}", content, member) for member in members]


def source_paths(source: object) -> list[Path]:
    """Empty for a source that is in memory."""
    if isinstance(source, str | os.PathLike):
        return [Path(source)]
    several = source if isinstance(source, list | tuple) and is_paths(source) else ()
    return [Path(one.name if isinstance(one, File) else one) for one in several]
