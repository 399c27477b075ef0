"""Versioned model files for any stage: a zip archive of JSON and NumPy arrays, with no pickle.

Stage declarations import this module, so NumPy and zipfile are imported on use.
"""

import math
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from textbasket.core.errors import DataError, LimitError, TextbasketError

if TYPE_CHECKING:
    from zipfile import ZipFile

    import numpy as np
    from numpy.typing import ArrayLike

T = TypeVar("T")

MOST_JSON_BYTES = 1 << 28
MOST_ARRAY_BYTES = 1 << 33
_HEADER = "model.json"
_FAMILY = "textbasket-"
_NUMBERS = "biuf"
_MOST_DEFLATION = 1032
# What code raises when it is given values of the wrong shape.
_MISFITS = (LookupError, ValueError, TypeError, ArithmeticError, AttributeError)


@dataclass(frozen=True)
class ModelFormat:
    """One kind of model file, which a stage can save and load.

    `kind` names the model, as a rule after its stage. `version` counts from 1: raise it when the
    contents change. Files of every version up to it are opened, and newer ones are refused.

        GAPS = ModelFormat("gaps", version=1)
        GAPS.save(path, fields={"items": ["tea", "jam"]}, arrays={"days": [7.0, 30.5]})
        with GAPS.open(path) as saved:
            items = saved.texts("items")
            days = saved.array("days", len(items))
    """

    kind: str
    version: int = 1

    def save(
        self,
        path: str | os.PathLike[str],
        fields: Mapping[str, object] | None = None,
        arrays: "Mapping[str, ArrayLike] | None" = None,
    ) -> None:
        """Write the file whole or not at all. Equal models give equal bytes.

        `fields` are JSON values, lists of text among them. `arrays` hold numbers or booleans.
        """
        import json
        import zipfile

        import numpy as np

        from textbasket.writing.destination import replacing

        label = {"format": _FAMILY + self.kind, "version": self.version}
        if taken := sorted(label.keys() & (fields or {}).keys()):
            raise ValueError(f"A model's field can't be named {taken[0]!r}, which the file uses.")
        header = json.dumps({**label, **(fields or {})}, ensure_ascii=False).encode()
        members = {name: np.asarray(array) for name, array in (arrays or {}).items()}
        for name, array in members.items():
            if array.dtype.kind not in _NUMBERS:
                raise TypeError(f"The array {name!r} must hold numbers. Save text as a field.")
        _check_size(path, len(header), sum(array.nbytes for array in members.values()))
        # A member that is opened by name has a fixed date.
        with replacing(Path(path)) as sink, zipfile.ZipFile(sink, "w", zipfile.ZIP_DEFLATED) as out:
            with out.open(_HEADER, "w") as member:
                member.write(header)
            for name, array in members.items():
                with out.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.save(member, array, allow_pickle=False)

    @contextmanager
    def open(self, path: str | os.PathLike[str]) -> "Iterator[SavedModel]":
        """The file's contents, for a `with` block that builds the model from them.

        A file that is missing, damaged, of another kind or newer raises `DataError`. So does a
        KeyError, ValueError or the like from the block, where it means that the parts don't fit.
        """
        if not os.path.isfile(path):
            raise DataError(f"There is no model file {path}. --save FILE writes one.")
        try:
            saved = self._read(Path(path))
        except TextbasketError:
            raise
        except PermissionError:
            raise DataError(f"Can't read {path}: permission denied.") from None
        except MemoryError:
            raise LimitError(f"The model in {path} does not fit in memory.") from None
        except Exception as error:  # zipfile, zlib, json and NumPy each have errors of their own.
            raise self._damaged(path) from error
        try:
            yield saved
        except TextbasketError:
            raise
        except _MISFITS as error:
            raise self._damaged(path) from error

    def _read(self, path: Path) -> "SavedModel":
        import json
        import zipfile

        with zipfile.ZipFile(path) as archive:
            sizes = {one.filename: one.file_size for one in archive.infolist()}
            _require(sum(sizes.values()) <= _MOST_DEFLATION * path.stat().st_size)
            _check_size(path, sizes[_HEADER], 0)
            fields = json.loads(archive.read(_HEADER))
            version = fields.pop("version")
            self._check_label(path, fields.pop("format"), version)
            names = [name for name in sizes if name.endswith(".npy")]
            # A member's own header takes a little room beside its numbers.
            _check_size(path, 0, sum(max(sizes[name] - 1024, 0) for name in names))
            arrays = {name.removesuffix(".npy"): _array(archive, name) for name in names}
        return SavedModel(version, fields, arrays)

    def _check_label(self, path: Path, label: str, version: int) -> None:
        _require(label.startswith(_FAMILY) and type(version) is int and version >= 1)
        if (kind := label.removeprefix(_FAMILY)) != self.kind:
            raise DataError(
                f"{path} holds a model of the kind {kind[:40]!r}, and this needs one of the kind "
                f"{self.kind!r}. Give it to the stage that saved it."
            )
        if version > self.version:
            raise DataError(
                f"{path} is from a newer release: its format is version {version}, and this one "
                f"reads up to {self.version}. Upgrade textbasket, or the plugin that saved it."
            )

    def _damaged(self, path: str | os.PathLike[str]) -> DataError:
        return DataError(
            f"{path} is damaged, or is not a saved {self.kind} model. Copy it again, or write a "
            "new one with --save FILE."
        )


@dataclass(frozen=True)
class SavedModel:
    """What `ModelFormat.open` found. The methods check each part, and refuse a file that misfits.

    `version` is the one that the file was saved with. `fields` and `arrays` are as they were
    given to `save`, unchecked.
    """

    version: int
    fields: dict[str, Any]
    arrays: "dict[str, np.ndarray]"

    def field(self, name: str, kind: type[T]) -> T:
        """A field of that type: str, int, float, bool, list or dict. An int passes for a float."""
        value = self.fields[name]
        checked: T = float(value) if kind is float and type(value) is int else value  # type: ignore[assignment]
        _require(type(checked) is kind)
        return checked

    def texts(self, name: str) -> list[str]:
        """A field that is a list of text."""
        texts: list[str] = self.field(name, list)
        "".join(texts).encode()  # Fails on all but text, and on half a surrogate pair.
        return texts

    def array(self, name: str, *shape: int | None, finite: bool = True) -> "np.ndarray":
        """An array, of this shape if one is given; None stands for any length.

        NaN and infinity count as damage, unless `finite` is False.
        """
        import numpy as np

        array = self.arrays[name]
        if shape:
            pairs = zip(shape, array.shape, strict=True)
            _require(all(wanted in (None, found) for wanted, found in pairs))
        _require(not finite or np.isfinite(array).all())
        return array

    def require(self, condition: object) -> None:
        """Refuse the file as damaged unless the condition holds."""
        _require(condition)


def _array(archive: "ZipFile", name: str) -> "np.ndarray":
    from numpy.lib import format as npy

    with archive.open(name) as member:
        # NumPy sets room aside for the shape that the member claims, so that is checked first.
        _require(npy.read_magic(member) == (1, 0))
        shape, _, dtype = npy.read_array_header_1_0(member)
        room = archive.getinfo(name).file_size - member.tell()
        _require(dtype.kind in _NUMBERS and math.prod(shape) * dtype.itemsize == room)
        member.seek(0)
        array: np.ndarray = npy.read_array(member, allow_pickle=False)
        _require(not member.read(1))  # The checksum is tested at the end.
    return array.astype(dtype.newbyteorder("="), copy=False)


def _check_size(path: str | os.PathLike[str], json_bytes: int, array_bytes: int) -> None:
    if json_bytes > MOST_JSON_BYTES or array_bytes > MOST_ARRAY_BYTES:
        raise LimitError(
            f"The model of {path} is too large: a model file holds up to {MOST_JSON_BYTES >> 20} "
            f"MB of text and {MOST_ARRAY_BYTES >> 30} GB of numbers. Fit a smaller one."
        )


def _require(condition: object) -> None:
    if not condition:
        raise ValueError("The parts of the model do not fit together.")
