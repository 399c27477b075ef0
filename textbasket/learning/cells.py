"""The cells of a table of attributes, to learn bins and fills from some rows alone."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from textbasket.baskets.attributes.attribute import Attribute
from textbasket.baskets.lines import Lines


@dataclass(frozen=True)
class Cells:
    attributes: tuple[Attribute, ...]
    table: np.ndarray
    """A column for each attribute."""

    @classmethod
    def of(cls, lines: Lines, owner: np.ndarray, rows: int) -> "Cells | None":
        """`owner` is each line's row. None if the items took nothing from the data."""
        attributes = lines.about.attributes
        learns = any(one.bins or one.missing == "fill" for one in attributes)
        table = lines.cell_table(owner, rows) if learns else None
        return None if table is None else cls(attributes, table)

    def take(self, rows: np.ndarray) -> "Cells":
        return replace(self, table=self.table[rows])

    def counts(self, train: np.ndarray) -> csr_array:
        """The items of all the rows, by the bins and fills of the rows `train`."""
        items, width = np.full(self.table.shape, -1, np.int32), 0
        for place, (attribute, cells) in enumerate(zip(self.attributes, self.table.T, strict=True)):
            seen = cells[train]
            learned = attribute.learned(seen, np.ones(len(seen)))
            cells = learned.binned(learned.filled(cells))
            present = ~np.isnan(cells) | (attribute.missing == "mark")
            values, codes = np.unique(cells[present], return_inverse=True)
            items[present, place], width = width + codes, width + len(values)
        starts = np.append(0, np.cumsum((items >= 0).sum(axis=1))).astype(np.int32)
        ones = np.ones(starts[-1], np.int32)
        return csr_array((ones, items[items >= 0], starts), (len(items), width))
