"""Result frames in the shapes that other Python code wants."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd


def as_text(frame: "pd.DataFrame") -> "pd.DataFrame":
    """A copy with list columns as text, so that pandas can group and sort by them."""
    import numpy as np
    import pyarrow as pa

    from textbasket.writing.cells import list_text

    frame = frame.copy()
    for name, column in frame.items():
        if len(column) and isinstance(column.iloc[0], list | np.ndarray):
            frame[name] = list_text(pa.array(column)).to_pandas().set_axis(frame.index)
    return frame


def as_lists(column: "pd.Series", *, events: bool = False) -> "pd.Series":
    """The lists that `as_text` or a CSV file wrote as text; with `events`, as patterns."""
    from textbasket.writing.cells import parse_list

    return column.map(lambda cell: parse_list(cell, events))


def to_mlxtend(itemsets: "pd.DataFrame") -> "pd.DataFrame":
    """A result of `itemsets`, as mlxtend's `association_rules` takes it."""
    return itemsets[["support"]].assign(itemsets=itemsets["items"].map(frozenset))
