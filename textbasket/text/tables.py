"""What the text stages' tables have in common."""

from collections.abc import Collection

import numpy as np
import pyarrow as pa

from textbasket.reading.column import Column


def labels(places: np.ndarray, values: pa.Array) -> pa.DictionaryArray:
    return pa.DictionaryArray.from_arrays(
        np.ascontiguousarray(places, np.int32), values, safe=False
    )


def with_groups(groups: Column | None, places: np.ndarray, columns: dict[str, object]) -> pa.Table:
    """The columns, after one that names each row's group if there are groups."""
    if groups is None:
        return pa.table(columns)
    return pa.table({_free_name(groups.name, columns): labels(places, groups.values)} | columns)


def _free_name(name: str, taken: Collection[str]) -> str:
    return f"by_{name}" if name in taken else name


def largest_first(groups: np.ndarray, values: np.ndarray, most: int | None = None) -> np.ndarray:
    """An order: by group, then by falling value, then as they stand. Groups must be in order."""
    order = np.lexsort((-values, groups))
    if most is None:
        return order
    return order[np.arange(len(order)) - np.searchsorted(groups, groups) < most]
