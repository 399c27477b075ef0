"""Learning: the ranker from how earlier baskets foretold later ones, and then the shop from all."""

from functools import cache

import numpy as np
from threadpoolctl import ThreadpoolController

from textbasket.baskets.offers.ranker import Ranker, train_ranker
from textbasket.baskets.offers.shop import Shop
from textbasket.baskets.offers.signals import Shelf, candidates
from textbasket.baskets.offers.timeline import NOBODY, Histories, Timeline
from textbasket.baskets.ragged import Ragged
from textbasket.core.run import current_run
from textbasket.execution.threads import map_threads

_LATER_SHARE = 0.15
_MOST_QUESTIONS = 30_000
_QUESTIONS_PER_BASKET = 8
_QUESTIONS_PER_TASK = 500
_SHORT_SHARE = 0.2
_NAMELESS_SHARE = 0.1


def fit(sales: Timeline, products: np.ndarray) -> tuple[Shop, Ranker]:
    """`products` marks the items that may be offered."""
    # Sums that are split among threads would round differently from one machine to the next.
    with _thread_pools().limit(limits=1):
        ranker = _learn_ranker(sales, products)
        return Shop.of(sales, len(products), len(sales)), ranker


@cache
def _thread_pools() -> ThreadpoolController:
    """Finding them takes longer than fitting a small group."""
    import scipy.linalg  # noqa: F401 - its threads can be limited only once it is loaded.

    return ThreadpoolController()


def _learn_ranker(sales: Timeline, products: np.ndarray) -> Ranker:
    random = np.random.default_rng(current_run().seed)
    border = len(sales) - int(_LATER_SHARE * len(sales))
    earlier = sales.take(np.arange(border))
    shop = Shop.of(earlier, len(products), len(sales))
    shelf = Shelf.of(shop, products)
    histories = Histories.of(earlier, sales.customers.max(initial=-1) + 1, sales.period())
    later = border + np.flatnonzero(sales.contents.lengths[border:] > 0)
    rows = np.resize(
        random.permutation(later), min(_QUESTIONS_PER_BASKET * len(later), _MOST_QUESTIONS)
    )
    if not len(rows):
        return Ranker.untrained()
    shown, hidden = _questions(sales.contents.take(rows), random)
    # Even a shop that knows all its customers will be asked about a stranger.
    customers = np.where(random.random(len(rows)) < _NAMELESS_SHARE, NOBODY, sales.customers[rows])

    def answerable(first: int) -> tuple[np.ndarray, ...]:
        some = np.arange(first, min(first + _QUESTIONS_PER_TASK, len(rows)))
        items, signals = candidates(shop, shelf, histories, shown.take(some), customers[some])
        found, answers = np.nonzero(items == hidden[some, None])
        return items[found], signals[found], answers, rows[some[found]]

    tasks = range(0, len(rows), _QUESTIONS_PER_TASK)
    parts = zip(*map_threads(answerable, tasks, "Trying offers"), strict=True)
    items, signals, answers, baskets = map(np.concatenate, parts)
    return train_ranker(items, signals, answers, len(np.unique(baskets)), random)


def _questions(contents: Ragged, random: np.random.Generator) -> tuple[Ragged, np.ndarray]:
    """Each basket with an item hidden, and that item. Some keep only a few items or none, as a
    shopper's who has just begun."""
    sizes, rows = contents.lengths, contents.rows()
    shuffled = contents.members[np.argsort(rows + random.random(len(rows)), kind="stable")]
    short = random.random(len(sizes)) < _SHORT_SHARE
    most = np.where(short, random.choice([0, 0, 1, 2], len(sizes)), sizes)
    places = np.arange(len(rows)) - contents.offsets[rows]
    shown = Ragged(contents.offsets, shuffled).keeping((places > 0) & (places <= most[rows]))
    return shown, shuffled[contents.offsets[:-1]]
