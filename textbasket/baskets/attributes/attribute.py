"""How the cells of one column become items, and what that takes from the data."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from textbasket.baskets.attributes.bins import number_text, range_name, round_edges
from textbasket.baskets.options import BasketOptions


@dataclass(frozen=True)
class Attribute:
    """A cell is a float: its number or, in a column of texts, a number for its text. It is NaN
    for a blank, and infinite for a text among numbers."""

    name: str
    numeric: bool
    missing: str
    """skip, mark or fill."""
    bins: int | None = None
    """How many bins to learn."""
    edges: tuple[float, ...] | None = None
    """None where each value is an item."""
    fill: float = np.nan
    fill_text: str | None = None
    """What stands in a blank's place, as --missing would give it."""

    def learned(self, cells: np.ndarray, counts: np.ndarray) -> "Attribute":
        """With the edges and the fill that these cells give, each with its count of rows."""
        known = np.isfinite(cells)
        values, places = np.unique(cells[known], return_inverse=True)
        counts, learned = np.bincount(places, counts[known]), self
        if self.bins:
            learned = replace(self, edges=tuple(round_edges(values, counts, self.bins).tolist()))
        if self.missing == "fill" and len(values):
            median = np.searchsorted(np.cumsum(counts), counts.sum() / 2)
            learned = replace(learned, fill=values[median if self.numeric else counts.argmax()])
        return learned

    def filled(self, cells: np.ndarray) -> np.ndarray:
        return np.where(np.isnan(cells), self.fill, cells)

    def binned(self, cells: np.ndarray) -> np.ndarray:
        """With the number of its bin in each number's place."""
        if self.edges is None:
            return cells
        return np.where(np.isfinite(cells), np.searchsorted(self.edges, cells, "right"), cells)

    def bin_names(self) -> list[str]:
        edges = self.edges or ()
        spans = zip([None, *edges], [*edges, None], strict=True)
        return [range_name(self.name, low, high) for low, high in spans]


def settled_options(attributes: Sequence[Attribute]) -> BasketOptions:
    """The options that read other rows in just this way, and learn nothing from them."""
    if not attributes:
        return {}
    bins = [
        f"{one.name}={','.join(map(number_text, one.edges))}" for one in attributes if one.edges
    ]
    fills = [f"{one.name}={one.fill_text}" for one in attributes if one.fill_text is not None]
    marks = ["mark"] * any(one.missing == "mark" for one in attributes)
    return {"bins": ("none", *bins), "ignore": ("none",), "missing": (*marks, *fills)}
