"""Files that are written whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from textbasket.core.errors import DataError, UsageError
from textbasket.execution.cleanup import cleaning_up


def check_destination(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse, before any work, a path that is an input or can't be written."""
    if path.is_dir():
        raise UsageError(f"{path} is a folder. Give the name of a file to write.")
    check_not_input(path, inputs)
    if path.exists() and not os.access(path, os.W_OK):
        raise DataError(f"Can't write {path}: it is read-only. Choose another path.")
    if not _is_stream(path):
        with _draft(path):
            pass


def check_not_input(path: Path, inputs: Iterable[Path]) -> None:
    if path.is_file() and any(path.samefile(source) for source in inputs):
        raise UsageError(f"{path} is also an input, and would be lost. Write to another path.")


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` only if the block ends well."""
    if _is_stream(path):
        with path.open("wb") as sink:
            yield sink
        return
    with _draft(path) as draft:
        if path.exists():
            shutil.copymode(path, draft)
        with draft.open("r+b") as sink:  # "wb" would bring back a draft that was abandoned.
            yield sink
            sink.flush()
            os.fsync(sink.fileno())
        draft.replace(path.resolve())


def _is_stream(path: Path) -> bool:
    return path.exists() and not path.is_file()


@contextmanager
def _draft(path: Path) -> Iterator[Path]:
    draft = path.resolve().with_name(f".textbasket-{secrets.token_hex(6)}.part")
    try:
        with cleaning_up(lambda: draft.unlink(missing_ok=True)):
            draft.touch(exist_ok=False)
            yield draft
    except OSError as error:
        missing = isinstance(error, FileNotFoundError)
        cause = "its folder does not exist" if missing else (error.strerror or str(error)).lower()
        raise DataError(f"Can't write {path}: {cause}. Nothing was changed.") from error
