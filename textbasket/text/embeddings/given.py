"""--vectors: an array that was made earlier, checked against the corpus."""

import os
from typing import Any

import numpy as np

from textbasket.core.errors import DataError
from textbasket.core.notes import counted
from textbasket.text.corpus.corpus import Corpus


def given_vectors(given: Any, corpus: Corpus) -> np.ndarray:
    """A .npy file or an array, in the order of the documents; or the table that `embed` gave."""
    if isinstance(given, str | os.PathLike):
        given = _read(os.path.expanduser(given))
    elif "doc" in getattr(given, "columns", ()) and hasattr(given, "iloc"):
        given = _by_id(given, corpus)
    try:
        with np.errstate(over="ignore"):
            is_column = getattr(given, "ndim", 0) == 1  # Such as a Series of arrays.
            vectors = np.array(list(given) if is_column else given, np.float32, order="C")
    except (TypeError, ValueError):
        vectors = np.zeros(0, np.float32)
    if vectors.ndim != 2 or not vectors.shape[1] or not np.isfinite(vectors).all():
        raise DataError(
            "--vectors takes a matrix of finite numbers, with a row for each document.", public=True
        )
    if len(vectors) != len(corpus):
        raise DataError(
            f"--vectors has {counted(len(vectors), 'row')}, for {len(corpus):,} documents. It "
            "needs one for each, in their order, after any --where, --split or --distinct.",
            public=True,
        )
    if len(vectors) and not vectors.any():
        raise DataError("--vectors holds only zeros.", public=True)
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors, dtype=np.float64))
    # Those that `embed` wrote stay as they are, to the last digit.
    lengths[(lengths == 0) | (np.abs(lengths - 1) < 1e-5)] = 1
    vectors /= lengths[:, None]
    vectors.flags.writeable = False
    return vectors


def _read(path: str) -> np.ndarray:
    try:
        return np.asarray(np.lib.format.open_memmap(path, "r"))
    except OSError as error:
        raise DataError(f"Can't read {path}: {error.strerror}.") from None
    except ValueError:
        raise DataError(
            f"{path} is damaged, or is no .npy file of numbers. `embed -o FILE.npy` writes one."
        ) from None


def _by_id(table: Any, corpus: Corpus) -> Any:
    rows = {str(name): row for row, name in enumerate(table["doc"])}
    ids = list(map(str, corpus.ids.to_pylist()))
    if missing := [name for name in ids if name not in rows]:
        said = f"--vectors has no row for {counted(len(missing), 'document')}"
        raise DataError(f"{said}, such as {missing[0]!r}.", public=f"{said}.")
    return table.drop(columns="doc").iloc[[rows[name] for name in ids]]
