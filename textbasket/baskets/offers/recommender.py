"""A fitted model, which makes offers for one basket or for many."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from textbasket.baskets.baskets import Baskets
from textbasket.baskets.offers.catalogue import UNKNOWN, Catalogue
from textbasket.baskets.offers.fitting import fit
from textbasket.baskets.offers.reasons import REASONS, Offers, explained
from textbasket.baskets.offers.saving import Model, load_model
from textbasket.baskets.offers.signals import NO_ITEM, Shelf, candidates
from textbasket.baskets.offers.timeline import NOBODY, Histories, Timeline, customer_ids
from textbasket.baskets.ragged import Ragged
from textbasket.core.errors import UsageError
from textbasket.execution.threads import map_threads

_CANDIDATES_PER_TASK = 25_000


class Offer(NamedTuple):
    """A row of the table of `recommend`. `code` is None without --item-name."""

    item: str
    confidence: float
    lift: float
    because: tuple[str, ...]
    score: float
    code: str | None
    reason: str


@dataclass(frozen=True, repr=False, eq=False)
class Recommender:
    """What `recommend --save` wrote, ready to answer one basket at a time, on any thread.

    Example:
      model = textbasket.Recommender.load("shop.offers")
      model.offer(["pasta", "tomato sauce"], top=3)
    """

    model: Model
    allowed: np.ndarray

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Recommender":
        """The model in a file that `recommend --save` wrote."""
        model = load_model(path)
        return cls(model, model.items.products)

    @classmethod
    def fit(cls, baskets: Baskets) -> "Recommender":
        # The baskets' own numbers follow sales, of which some may have been held out.
        every = Catalogue.of(baskets)
        items = every.take(every.in_order(np.flatnonzero(baskets.counts)))
        customers = customer_ids(baskets)
        sales = Timeline.of(baskets, items, customers)
        histories = Histories.of(sales, len(customers), sales.period())
        model = Model(items, *fit(sales, items.products), sales.period(), customers, histories)
        return cls(model, items.products)

    def __repr__(self) -> str:
        model = self.model
        return (
            f"<Recommender: {len(model.items):,} items, from {model.shop.baskets:,} baskets; "
            f"{len(model.customers):,} customers>"
        )

    def only(self, items: Iterable[str]) -> "Recommender":
        """The same model, offering only these names or codes."""
        numbers = self.model.items.find(_texts(items))
        return self.within(np.isin(np.arange(len(self.allowed)), numbers))

    def within(self, allowed: np.ndarray) -> "Recommender":
        return replace(self, allowed=self.allowed & allowed)

    def remembering(self, baskets: Baskets) -> "Recommender":
        """The same model, with the customers and the histories of these baskets."""
        customers = customer_ids(baskets)
        sales = Timeline.of(baskets, self.model.items, customers)
        histories = Histories.of(sales, len(customers), self.model.period)
        return replace(self, model=self.model._replace(customers=customers, histories=histories))

    def offer(
        self, basket: Iterable[str] = (), customer: str | int | None = None, top: int = 5
    ) -> list[Offer]:
        """The best offers for a basket of names or codes. Unknown items and customers are passed
        over. With no basket, the offers are for the customer's next one."""
        if top < 1:
            raise UsageError(f"top must be at least 1, not {top}.")
        items = self.model.items
        found = self.offers(*self.question(_texts(basket), customer), top)
        return [
            Offer(
                items.names[item].as_py(),
                confidence,
                lift,
                () if because == NO_ITEM else (items.names[because].as_py(),),
                score,
                None if items.codes is None else items.codes[item].as_py(),
                REASONS[reason],
            )
            for _, item, confidence, lift, because, score, reason in zip(
                *(column.tolist() for column in found), strict=True
            )
        ]

    def question(self, basket: list[str], customer: str | int | None) -> tuple[Ragged, np.ndarray]:
        """One basket and its customer, as `offers` takes them."""
        numbers = np.unique(self.model.items.find(basket))
        numbers = numbers[numbers != UNKNOWN]
        who = NOBODY if customer is None else self._customers.get(str(customer).strip(), NOBODY)
        return Ragged(np.array([0, len(numbers)]), numbers), np.array([who], np.int32)

    def offers(self, contents: Ragged, customers: np.ndarray, most: int) -> Offers:
        """For baskets and customers that have the model's own numbers."""
        model, shelf = self.model, self._shelf
        step = _CANDIDATES_PER_TASK // max(most, 100) + 1

        def block(first: int) -> Offers:
            offsets = contents.offsets[first : first + step + 1]
            some = Ragged(offsets - offsets[0], contents.members[offsets[0] : offsets[-1]])
            asked = (some, customers[first : first + step], most)
            items, signals = candidates(model.shop, shelf, model.histories, *asked)
            scores = model.ranker.chances(items, signals)
            order = np.lexsort((items, -scores, items == NO_ITEM))[:, :most]
            best = (np.arange(len(some))[:, None], order)
            causes = some.keeping(model.items.products[some.members])
            found = explained(model.shop, shelf, causes, items[best], signals[best], scores[best])
            return found._replace(basket=found.basket + first)

        if len(contents) <= step:
            return block(0)
        blocks = map_threads(block, range(0, len(contents), step), "Making offers")
        return Offers(*map(np.concatenate, zip(*blocks, strict=True)))

    def table(self, offers: Offers) -> pa.Table:
        items, named = self.model.items, offers.because != NO_ITEM
        because = Ragged.of_lengths(named, offers.because[named])
        columns = {
            "item": pa.DictionaryArray.from_arrays(offers.item, items.names),
            "confidence": offers.confidence,
            "lift": offers.lift,
            "because": because.labelled(items.names),
            "score": offers.score,
        }
        if items.codes is not None:
            columns["code"] = pa.DictionaryArray.from_arrays(offers.item, items.codes)
        columns["reason"] = pa.DictionaryArray.from_arrays(offers.reason.astype(np.int32), REASONS)
        return pa.table(columns)

    @cached_property
    def _shelf(self) -> Shelf:
        return Shelf.of(self.model.shop, self.allowed)

    @cached_property
    def _customers(self) -> dict[str, int]:
        return {one: number for number, one in enumerate(self.model.customers.to_pylist())}


def _texts(items: Iterable[str]) -> list[str]:
    return [items] if isinstance(items, str) else [str(item) for item in items]
