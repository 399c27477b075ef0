"""What the text stages' tables have in common."""

import numpy as np
import pyarrow as pa

from textbasket.reading.values.column import Column
from textbasket.reading.values.keys import group_heading, keys_at, places_in_group


def labels(places: np.ndarray, values: pa.Array) -> pa.DictionaryArray:
    return pa.DictionaryArray.from_arrays(
        np.ascontiguousarray(places, np.int32), values, safe=False
    )


def with_groups(groups: Column | None, places: np.ndarray, columns: dict[str, object]) -> pa.Table:
    """The columns, after those that name each row's group if there are groups."""
    if groups is None:
        return pa.table(columns)
    keys = keys_at(groups, places)
    named = {group_heading(key.name, columns): labels(key.codes, key.values) for key in keys}
    return pa.table(named | columns)


def largest_first(groups: np.ndarray, values: np.ndarray, most: int | None = None) -> np.ndarray:
    """An order: by group, then by falling value, then as they stand. Groups must be in order."""
    order = np.lexsort((-values, groups))
    if most is None:
        return order
    return order[places_in_group(groups) < most]


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[:most].rsplit(" ", 1)[0] + " …"
