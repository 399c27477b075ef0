"""The items that are worth ranking for a basket, and what speaks for each of them."""

from typing import NamedTuple

import numpy as np

from textbasket.baskets.offers.links import Links
from textbasket.baskets.offers.shop import TRAITS, Shop
from textbasket.baskets.offers.timeline import NOBODY, Histories
from textbasket.baskets.ragged import Ragged
from textbasket.execution.kernels import kernel, lean_helper

CANDIDATES = 100
NO_ITEM = -1
SIGNALS = 22 + TRAITS
"""A saved ranker has a weight for each, so any change to them needs a new version of the file."""
NEARNESS, OWN_SHARE = 8, 10
"""The places of two signals that an offer's reason depends on."""

# What is added up for each item that a basket leads to.
_PULL, _TOP_PULL, _CONFIDENCE, _BEST, _LATELY, _REVERSE, _TOP_REVERSE, _LINKED, _NEAR = range(9)
_BOUGHT, _SLOW, _FAST, _ALIKE, _FRESH, _HELD, _SUMS = range(9, 16)
_SLOW_HALF_LIFE, _FAST_HALF_LIFE = 0.4, 0.08
_NEIGHBOURS = 4


class Shelf(NamedTuple):
    """The items that may be offered."""

    allowed: np.ndarray
    best_sellers: np.ndarray

    @classmethod
    def of(cls, shop: Shop, allowed: np.ndarray) -> "Shelf":
        allowed = allowed & (shop.counts > 0)
        order = np.argsort(-shop.rates, kind="stable")
        return cls(allowed, order[allowed[order]].astype(np.int32))


def candidates(
    shop: Shop,
    shelf: Shelf,
    histories: Histories,
    contents: Ragged,
    customers: np.ndarray,
    wanted: int = 0,
) -> tuple[np.ndarray, np.ndarray]:
    """A row of items for each basket, filled up with NO_ITEM, and the signals of each item.

    The first signal is the logarithm of a rough chance, which needs no learning.
    """
    width = max(min(max(CANDIDATES, wanted), len(shelf.best_sellers)), 1)
    items = np.full((len(contents), width), NO_ITEM, np.int32)
    signals = np.zeros((len(contents), width, SIGNALS), np.float32)
    baskets = (contents.offsets, contents.members, customers)
    about_items = (shop.counts, shop.totals, shop.rates, shop.traits)
    _gather(*baskets, *about_items, shop.links, shelf, histories, items, signals)
    return items, signals


class _Tally(NamedTuple):
    """Sums for the items that one basket has met so far."""

    slots: np.ndarray
    """Each item's row of `sums`, or 0. Row 0 is not used."""
    met: np.ndarray
    """How many items there are, and then the item of each row."""
    sums: np.ndarray


@lean_helper
def _slot(slots: np.ndarray, met: np.ndarray, sums: np.ndarray, item: int) -> int:
    if slots[item] == 0:
        met[0] += 1
        slots[item], met[met[0]] = met[0], item
        for column in range(_SUMS):
            sums[met[0], column] = 0
    return np.uint32(slots[item])  # type: ignore[return-value]


@kernel
def _gather(
    offsets: np.ndarray,
    members: np.ndarray,
    customers: np.ndarray,
    counts: np.ndarray,
    totals: np.ndarray,
    rates: np.ndarray,
    traits: np.ndarray,
    links: Links,
    shelf: Shelf,
    histories: Histories,
    items: np.ndarray,
    signals: np.ndarray,
) -> None:
    rows, width = len(counts) + 1, items.shape[1]
    slots, met = np.zeros(rows, np.int32), np.zeros(rows, np.int32)
    sums = np.empty((rows, _SUMS))
    tally = _Tally(slots, met, sums)
    open_slots, doubts = np.empty(rows, np.int32), np.empty(rows)
    for basket in range(len(customers)):
        own = members[offsets[basket] : offsets[basket + 1]]
        size = max(len(own), 1)
        _follow_links(own, counts, totals, links, tally)
        visits, slow, fast, absence = _recall(customers[basket], size, histories, tally)
        # The rarer the basket's items are, the more the best sellers have to stand in.
        familiar, fallback = 0, 0.05 if len(own) else 0.3
        for item in own:
            familiar += sums[slots[item], _BOUGHT] > 0
            fallback += 2.5 / (counts[item] + 10) / size
        for item in shelf.best_sellers[: width + len(own)]:
            _slot(slots, met, sums, item)

        count, top_pull = 0, 0.0
        for slot in range(1, met[0] + 1):
            if shelf.allowed[met[slot]] and not sums[slot, _HELD]:
                linked = max(sums[slot, _PULL], 0) + sums[slot, _LATELY] / size
                habit = sums[slot, _SLOW] / (slow + 2) + sums[slot, _ALIKE]
                rough = (
                    linked + 0.3 * habit + fallback * rates[met[slot]] + 0.01 * sums[slot, _NEAR]
                )
                open_slots[count], doubts[count] = slot, -rough
                top_pull = max(top_pull, sums[slot, _PULL])
                count += 1
        best = np.argpartition(doubts[:count], width)[:width] if count > width else np.arange(count)
        for column in range(len(best)):
            slot = open_slots[best[column]]
            item, found = met[slot], sums[slot]
            items[basket, column] = item
            values = (
                np.log(-doubts[best[column]]),
                np.sign(found[_PULL]) * np.log(1 + 100 * abs(found[_PULL])),
                found[_PULL] / (top_pull + 0.01),
                np.log(found[_CONFIDENCE] / size + 0.001),
                np.log(found[_BEST] + 0.003),
                np.log(found[_LATELY] / size + 0.001),
                np.log(found[_REVERSE] + 0.003),
                np.sqrt(found[_LINKED] / size),
                np.sqrt(found[_NEAR]),
                np.log(1.0 + found[_BOUGHT]),
                np.sqrt(found[_SLOW] / (slow + 1)),
                np.sqrt(found[_FAST] / (fast + 1)),
                np.sqrt(found[_ALIKE]),
                found[_FRESH],
                1.0 * (found[_BOUGHT] > 0),
                np.log(1.0 + len(own)),
                1.0 * (len(own) == 0),
                np.log(1.0 + visits),
                familiar / size,
                absence,
                np.log(1 + 100 * found[_TOP_PULL]),
                np.log(found[_TOP_REVERSE] + 0.003),
            )
            for number in range(len(values)):
                signals[basket, column, number] = values[number]
            for number in range(TRAITS):
                signals[basket, column, len(values) + number] = traits[item, number]
        for item in met[1 : met[0] + 1]:
            slots[item] = 0
        met[0] = 0


@lean_helper
def _follow_links(
    own: np.ndarray, counts: np.ndarray, totals: np.ndarray, links: Links, tally: _Tally
) -> None:
    slots, met, sums = tally
    for item in own:
        sums[_slot(slots, met, sums, item), _HELD] = 1
        sold, total = counts[item] + 10, totals[item] + 10
        for link in range(np.uint64(links.offsets[item]), np.uint64(links.offsets[item + 1])):
            target = links.targets[link]
            both, weighted, pull = links.both[link], links.weighted[link], links.pulls[link]
            found, confidence = sums[_slot(slots, met, sums, target)], both / sold
            found[_PULL] += pull
            found[_CONFIDENCE] += confidence
            found[_BEST] = max(found[_BEST], confidence)
            found[_LATELY] += weighted / total
            found[_REVERSE] += weighted / (totals[target] + 10)
            found[_LINKED] += both > 0
            found[_TOP_PULL] = max(found[_TOP_PULL], pull)
            found[_TOP_REVERSE] = max(found[_TOP_REVERSE], both / (counts[target] + 5))
        # Items are numbered by code or name, so the next ones are often other sizes or flavours.
        for other in range(max(item - _NEIGHBOURS, 0), min(item + _NEIGHBOURS + 1, len(counts))):
            if other != item:
                sums[_slot(slots, met, sums, other), _NEAR] += 1 / abs(other - item)


@lean_helper
def _recall(
    customer: int, size: int, histories: Histories, tally: _Tally
) -> tuple[int, float, float, float]:
    """Add the customer's purchases. Gives their baskets, counted plainly and at both rates of
    decay, and how long they have been away, from 0 to 1."""
    if customer == NOBODY:
        return 0, 0.0, 0.0, 1.0
    slots, met, sums = tally
    first, last = histories.starts[customer], histories.starts[customer + 1]
    all_slow, all_fast, absence = 0.0, 0.0, 1.0
    for basket in range(first, last):
        bought = histories.members[histories.offsets[basket] : histories.offsets[basket + 1]]
        slow = 0.5 ** (histories.ages[basket] / _SLOW_HALF_LIFE)
        fast = 0.5 ** (histories.ages[basket] / _FAST_HALF_LIFE)
        all_slow, all_fast, absence = all_slow + slow, all_fast + fast, 1 - slow
        shared = 0.0
        for item in bought:
            slot = _slot(slots, met, sums, item)
            shared += sums[slot, _HELD]
        likeness = shared * shared / (size * max(len(bought), 1))
        for item in bought:
            slot = slots[item]
            sums[slot, _BOUGHT] += 1
            sums[slot, _SLOW] += slow
            sums[slot, _FAST] += fast
            sums[slot, _ALIKE] += likeness * slow
            sums[slot, _FRESH] = slow
    return last - first, all_slow, all_fast, absence
