"""Baskets in the order of their sale, and what each customer has bought."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from textbasket.baskets.baskets import Baskets
from textbasket.baskets.offers.catalogue import Catalogue
from textbasket.baskets.ragged import Ragged, offsets_of
from textbasket.baskets.shuffling import text_hashes
from textbasket.core.run import current_run
from textbasket.reading.values.column import BLANK, places_in

NOBODY = BLANK
REMEMBERED_BASKETS = 100
_TIMELESS = 1e18
"""The period of baskets with no times: so long that no history ages."""


@dataclass(frozen=True)
class Timeline:
    contents: Ragged
    """The oldest basket first."""
    times: np.ndarray
    """Rising. A basket with no time counts as one of the earliest."""
    customers: np.ndarray
    """A number for each basket, or NOBODY."""

    @classmethod
    def of(cls, baskets: Baskets, items: Catalogue, customers: pa.Array) -> "Timeline":
        """Ties are drawn by lot, so the order of the source's rows plays no part."""
        times, lines = np.full(len(baskets), np.nan), baskets.lines
        if "time" in lines.roles:
            np.fmax.at(times, lines["basket"].codes, lines.parse_times("recommend").per_row())
        dated = times[np.isfinite(times)]
        times[~np.isfinite(times)] = dated.min() if len(dated) else 0
        order = np.lexsort((text_hashes(baskets.ids, current_run().seed), times))
        return cls(items.contents_of(baskets), times, customers_of(baskets, customers)).take(order)

    def __len__(self) -> int:
        return len(self.contents)

    def take(self, rows: np.ndarray) -> "Timeline":
        return Timeline(self.contents.take(rows), self.times[rows], self.customers[rows])

    def later_baskets(self) -> np.ndarray:
        """Each basket's age for a shop, whose closed days and stray dates should not count."""
        return len(self) - np.searchsorted(self.times, self.times, "right")

    def period(self) -> float:
        """About the time from the first basket to the last, whatever a few stray dates say."""
        if not len(self):
            return _TIMELESS
        places = np.arange(len(self))
        early, late = np.interp([0.05 * places[-1], 0.95 * places[-1]], places, self.times)
        return float(late - early) / 0.9 or _TIMELESS


class Histories(NamedTuple):
    """Each customer's latest baskets, the oldest first."""

    starts: np.ndarray
    """Customer n has the baskets starts[n]:starts[n + 1]."""
    offsets: np.ndarray
    members: np.ndarray
    ages: np.ndarray
    """Of each basket, as a share of the period that the model learned from."""

    @classmethod
    def of(cls, sales: Timeline, customers: int, period: float) -> "Histories":
        known = np.flatnonzero(sales.customers != NOBODY)
        rows = known[np.argsort(sales.customers[known], kind="stable")]
        owners = sales.customers[rows]
        from_end = np.searchsorted(owners, owners, "right") - np.arange(len(rows))
        rows = rows[from_end <= REMEMBERED_BASKETS]
        now = sales.times[math.ceil(0.999 * (len(sales) - 1))] if len(sales) else 0
        ages = np.maximum(now - sales.times[rows], 0) / period
        kept = sales.contents.take(rows)
        starts = offsets_of(np.bincount(sales.customers[rows], minlength=customers))
        return cls(starts, kept.offsets, kept.members, ages.astype(np.float32))

    @classmethod
    def none(cls) -> "Histories":
        start = np.zeros(1, np.int64)
        return cls(start, start, np.empty(0, np.int32), np.empty(0, np.float32))


def customer_ids(baskets: Baskets) -> pa.Array:
    """Of those who have a basket, in code-point order."""
    if "customer" not in baskets.lines.roles:
        return pa.array([], pa.string())
    return baskets.per_basket(baskets.lines["customer"]).compacted().values.sort()


def customers_of(baskets: Baskets, ids: pa.Array) -> np.ndarray:
    """Each basket's place among the ids, or NOBODY."""
    if "customer" not in baskets.lines.roles:
        return np.full(len(baskets), NOBODY, np.int32)
    column = baskets.per_basket(baskets.lines["customer"])
    return column.spread(places_in(ids, column.values), NOBODY).astype(np.int32)
