"""Exports that were pasted together keep each one's header."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.core.errors import DataError
from textbasket.reading.table import Rows
from textbasket.writing.cells import is_list

_REPEATED = "Dropped {rows} repeating the header."


def drop_repeated_headers(rows: Rows, header: Sequence[str], file: str) -> None:
    """Under a header in another order, every cell would land in the wrong column."""
    if len(rows.columns) < 2 or any(is_list(array.type) for array in rows.columns.values()):
        return
    spellings, meant = _spelled(tuple(header))
    arrays = list(rows.columns.values())
    # One of a header's names may be new, but not two.
    suspects = pc.is_in(arrays[0], spellings)
    if len(arrays) > 2:
        suspects = pc.or_(suspects, pc.is_in(arrays[1], spellings))
    if not suspects.true_count:
        return
    places = np.flatnonzero(suspects.to_numpy(zero_copy_only=False))
    numbers = {name: number for number, name in enumerate(header)}
    named = np.array(
        [meant[pc.index_in(one.take(places), spellings).fill_null(-1).to_numpy()] for one in arrays]
    )
    in_place = named == np.array([[numbers[name]] for name in rows.columns])
    distinct = (np.diff(np.sort(named, axis=0), axis=0, prepend=-1) > 0).sum(axis=0)
    moved = (distinct >= max(2, len(arrays) - 1)) & ((named >= 0) & ~in_place).any(axis=0)
    if moved.any():
        column = int(((named >= 0) & ~in_place)[:, moved.argmax()].argmax())
        raise DataError(
            f"{file} has a second header further down, with its columns in another order "
            f"({header[named[column, moved.argmax()]]} under {list(rows.columns)[column]}). Save "
            "each export as a file of its own, and give them all.",
            public=True,
        )
    kept = np.ones(len(rows), bool)
    kept[places[in_place.all(axis=0)]] = False
    rows.remarks[_REPEATED] += int(np.count_nonzero(~kept))
    rows.columns = {name: array.filter(kept) for name, array in rows.columns.items()}


@lru_cache(maxsize=1)
def _spelled(header: tuple[str, ...]) -> tuple[pa.Array, np.ndarray]:
    """Every spelling of the names; and the place of the name that each means, then -1."""
    places = {one: place for place, name in enumerate(header) for one in _spellings(name)}
    places |= {name: place for place, name in enumerate(header)}
    return pa.array(places, pa.string()), np.array([*places.values(), -1])


def _spellings(name: str) -> list[str]:
    """Files that were joined end to end also keep each one's byte-order mark."""
    cases = (name, name.lower(), name.upper(), name.title())
    return [*cases, f" {name}", f"{name} ", f"\ufeff{name}", f'\ufeff"{name}"']
