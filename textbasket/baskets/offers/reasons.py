"""Why an item is offered: a link from the basket, the customer's own history, or its sales."""

from typing import NamedTuple

import numpy as np

from textbasket.baskets.offers.links import Links
from textbasket.baskets.offers.shop import Shop
from textbasket.baskets.offers.signals import CANDIDATES, NEARNESS, NO_ITEM, OWN_SHARE, Shelf
from textbasket.baskets.ragged import Ragged
from textbasket.execution.kernels import helper, kernel

REASONS = ("basket", "history", "similar", "popular")
_DOUBT = 5
"""So many baskets are added below a confidence, so that one of 1 in 1 does not always win."""


class Offers(NamedTuple):
    """A value for each offer. A basket's offers are together, the best first."""

    basket: np.ndarray
    item: np.ndarray
    confidence: np.ndarray
    lift: np.ndarray
    because: np.ndarray
    """An item of the basket, or NO_ITEM."""
    score: np.ndarray
    reason: np.ndarray
    """A place in REASONS."""


def explained(
    shop: Shop,
    shelf: Shelf,
    causes: Ragged,
    items: np.ndarray,
    signals: np.ndarray,
    scores: np.ndarray,
) -> Offers:
    """`items` has a row of offers for each basket, and `causes` its items that may be named."""
    because, both = np.full(items.shape, NO_ITEM, np.int32), np.zeros(items.shape, np.int64)
    lists = (causes.offsets, causes.members)
    _best_links(*lists, items, shop.links, shop.counts, shop.baskets, because, both)
    real = items != NO_ITEM
    item, because, both, signals = items[real], because[real], both[real], signals[real]
    own_share = signals[:, OWN_SHARE] ** 2
    linked = (because != NO_ITEM) & (both / (shop.counts[because] + _DOUBT) >= own_share)
    least_popular = shop.rates[shelf.best_sellers[:CANDIDATES]].min(initial=1)
    similar = (signals[:, NEARNESS] > 0) & (shop.rates[item] < least_popular)
    reason = np.select([linked, own_share > 0, similar], [0, 1, 2], 3)
    # With nothing on its left, a rule holds in every basket that has the item.
    both = np.where(linked, both, shop.counts[item])
    left = np.where(linked, shop.counts[because], shop.baskets)
    lift = both * shop.baskets / (left * shop.counts[item])
    because = np.where(linked, because, NO_ITEM)
    score = scores[real].astype(float).round(6)
    return Offers(np.nonzero(real)[0], item, both / left, lift, because, score, reason)


@kernel
def _best_links(
    offsets: np.ndarray,
    members: np.ndarray,
    items: np.ndarray,
    links: Links,
    counts: np.ndarray,
    total: int,
    because: np.ndarray,
    both: np.ndarray,
) -> None:
    """For each offer, the basket's item that raises its chance the most, if any does."""
    columns = np.full(len(counts), -1, np.int32)
    for basket in range(len(items)):
        gains = np.zeros(items.shape[1])
        for column, item in enumerate(items[basket]):
            if item != NO_ITEM:
                columns[item] = column
        for cause in members[offsets[basket] : offsets[basket + 1]]:
            for link in range(links.offsets[cause], links.offsets[cause + 1]):
                item, shared = links.targets[link], links.both[link]
                column = columns[item]
                if column < 0:
                    continue
                gain = _gain(shared, counts[cause], counts[item] / total)
                if gain > gains[column]:
                    gains[column] = gain
                    because[basket, column], both[basket, column] = cause, shared
        for item in items[basket]:
            if item != NO_ITEM:
                columns[item] = -1


@helper
def _gain(shared: int, baskets: int, usual: float) -> float:
    """How far a link's confidence is above the usual rate; 0 if it is too weak to be a reason."""
    expected = baskets * usual
    strong = shared >= 1.5 * expected or shared - expected >= 2 * np.sqrt(expected * (1 - usual))
    # One basket in common says something only of a rare item.
    seen = shared > 1 or baskets <= 4 * _DOUBT
    return (shared - expected) / (baskets + _DOUBT) if strong and seen else 0.0
