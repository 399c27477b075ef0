"""The two groups that are compared, whatever their source."""

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from textbasket.baskets.ragged import Ragged


@dataclass(frozen=True)
class Sides:
    noun: str
    """basket, row or document."""
    contents: Ragged
    """Each row's items."""
    items: pa.Array
    in_target: np.ndarray
    """A boolean for each row. The others are the reference."""
    numbers: dict[str, np.ndarray] = field(default_factory=dict)
    """The columns whose cut points are to be searched for. NaN is a blank."""
    columns: np.ndarray | None = None
    """In a table of attributes: a number for each item's column."""

    @property
    def totals(self) -> np.ndarray:
        """The rows of the target, and of the reference. Every pair of counts is in this order."""
        target = np.count_nonzero(self.in_target)
        return np.array([target, len(self.in_target) - target])

    @property
    def item_noun(self) -> str:
        return "term" if self.noun == "document" else "item"

    def differences(self, counts: np.ndarray) -> np.ndarray:
        """The target's share less the reference's, which is proportional to the weighted relative
        accuracy. It is worked out in integers, so that a set and its complement tie."""
        target, reference = self.totals
        return np.asarray((counts[:, 0] * reference - counts[:, 1] * target) / (target * reference))
