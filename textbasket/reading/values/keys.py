"""--by with several keys, and the columns that name a result's groups."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.core.errors import UsageError
from textbasket.reading.names import first_present, header_key
from textbasket.reading.values.column import Column


@dataclass(frozen=True)
class Crossed(Column):
    """Groups by several keys. A value joins theirs, as in `red, 2025-W01`."""

    keys: tuple[Column, ...]
    """Each has a row for each group."""


def keys_of(given: str, columns: Sequence[str]) -> list[str]:
    """The names between the commas, unless a column has that whole name."""
    if first_present(columns, [given]):
        return [given]
    keys = [key.strip() for key in given.split(",")]
    if len(keys) > 1 and len(set(map(header_key, keys)) - {""}) < len(keys):
        raise UsageError(f"{given!r} has a blank or repeated name. Write names as in store,month.")
    return keys


def combinations(keys: Sequence[Column]) -> np.ndarray:
    """A number for each row, which sorts by the first key and then by the next. None is blank."""
    numbers = np.zeros(len(keys[0]), np.int64)
    for key in keys:
        numbers = numbers * len(key.values) + key.codes
    return numbers


def crossed(keys: Sequence[Column]) -> Column:
    """The combinations that some row has, in order."""
    return keys[0] if len(keys) == 1 else reduce(_crossed_with, keys)


def _crossed_with(first: Column, second: Column) -> Crossed:
    _, rows, codes = np.unique(
        combinations([first, second]), return_index=True, return_inverse=True
    )
    keys = (*keys_at(first, first.codes[rows]), second.take(rows))
    values = pc.binary_join_element_wise(*(key.values.take(key.codes) for key in keys), ", ")
    return Crossed(f"{first.name} and {second.name}", codes.astype(np.int32), values, keys)


def keys_at(groups: Column, places: np.ndarray) -> list[Column]:
    """Each key's value for these groups."""
    if isinstance(groups, Crossed):
        return [key.take(places) for key in groups.keys]
    return [Column(groups.name, np.asarray(places, np.int32), groups.values)]


def group_heading(name: str, taken: Collection[str]) -> str:
    """What a result calls a column of groups."""
    return f"by_{name}" if name in taken else name


def group_columns(table: pa.Table, by: str) -> list[str]:
    """The first columns of a result, if they are its groups."""
    for keys in ([by], by.split(",")):
        names = table.column_names[: len(keys)]
        spellings = [(header_key(key), header_key(f"by_{key}")) for key in keys]
        if len(names) == len(keys) and all(
            header_key(name) in own for name, own in zip(names, spellings, strict=True)
        ):
            return list(names)
    return []


def first_of_each(table: pa.Table, columns: Sequence[str], most: int) -> pa.Table:
    """The first rows of each group, in the order that they had."""
    groups = np.zeros(len(table), np.int64)
    for name in columns:
        values = table[name].cast(pa.string()).combine_chunks().fill_null("").dictionary_encode()
        groups = groups * len(values.dictionary) + values.indices.to_numpy()
    order = np.argsort(groups, kind="stable")
    return table.take(np.sort(order[places_in_group(groups[order]) < most]))


def places_in_group(groups: np.ndarray) -> np.ndarray:
    """Each one's place among its equals, from 0. They must be rising."""
    return np.arange(len(groups)) - np.searchsorted(groups, groups)
