"""What the baskets say about each item. None of it is about one customer."""

from typing import NamedTuple

import numpy as np

from textbasket.baskets.offers.links import Links, find_links
from textbasket.baskets.offers.timeline import NOBODY, Timeline

# Half-lives, as shares of all the baskets.
_TRENDS = (0.15, 0.04, 0.01)
_LINK_HALF_LIFE = 0.15
_LEAST_WEIGHT = 0.05
_SIZE_POWER = 0.25
TRAITS = 6


class Shop(NamedTuple):
    baskets: int
    counts: np.ndarray
    """How many baskets hold each item."""
    totals: np.ndarray
    """The sum of those baskets' weights, in which recent and small ones count for more."""
    rates: np.ndarray
    """The share of recent baskets that hold each item."""
    traits: np.ndarray
    """A row for each item: the logarithms of its share of all baskets, of three ever more recent
    shares over that, of the size of its baskets, and of how often it is bought again."""
    links: Links

    @classmethod
    def of(cls, sales: Timeline, items: int, scale: int) -> "Shop":
        """Ages are measured against `scale` baskets."""
        contents = sales.contents
        rows, sizes = contents.rows(), np.maximum(contents.lengths, 1)
        ages = sales.later_baskets() / max(scale, 1)

        def summed(weights: np.ndarray) -> np.ndarray:
            return np.bincount(contents.members, weights[rows], items)

        counts = contents.occurrences(items)
        shares = [(counts + 0.5) / (len(sales) + 1)]
        for half_life in _TRENDS:
            recency = 0.5 ** (ages / half_life)
            # Each share leans on the slower one, by a tenth or by 20 baskets.
            lean = max(recency.sum() / 10, 20)
            shares.append((summed(recency) + lean * shares[-1]) / (recency.sum() + lean))
        usual_size = np.log(sizes) @ sizes / max(sizes.sum(), 1)
        traits = [
            np.log(shares[0]),
            *(np.log(share / shares[0]) for share in shares[1:]),
            (summed(np.log(sizes)) + 3 * usual_size) / (counts + 3),
            np.log(_repeat_rates(sales, items)),
        ]
        weights = (0.5 ** (ages / _LINK_HALF_LIFE) + _LEAST_WEIGHT) / sizes**_SIZE_POWER
        weights = (weights * len(sales) / (weights.sum() or 1)).astype(np.float32)
        totals = summed(weights).astype(np.float32)
        return cls(
            len(sales),
            counts,
            totals,
            shares[2].astype(np.float32),
            np.column_stack(traits).astype(np.float32),
            find_links(contents, weights, totals),
        )


def _repeat_rates(sales: Timeline, items: int) -> np.ndarray:
    """The share of each item's sales that went to someone who had bought it before."""
    owners = np.repeat(sales.customers, sales.contents.lengths).astype(np.int64)
    pairs = np.sort((owners << 32 | sales.contents.members)[owners != NOBODY])
    again = pairs[1:][pairs[1:] == pairs[:-1]]
    sold, repeated = (np.bincount(some & 0xFFFFFFFF, minlength=items) for some in (pairs, again))
    usual = (len(again) + 1) / (len(pairs) + 2)
    return np.asarray((repeated + 10 * usual) / (sold + 10))
