"""--holdout: how often offers that were learned from earlier baskets come true in later ones."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from textbasket.baskets.baskets import Baskets
from textbasket.baskets.offers.catalogue import Catalogue
from textbasket.baskets.offers.timeline import NOBODY, Timeline, customer_ids, customers_of
from textbasket.baskets.ragged import Ragged
from textbasket.baskets.shuffling import text_hashes
from textbasket.core.notes import counted, note, warn
from textbasket.core.run import current_run
from textbasket.reading.values.keys import places_in_group
from textbasket.uncertainty.intervals import Z

_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Questions(NamedTuple):
    """By the source's item numbers."""

    shown: Ragged
    wanted: Ragged
    """An offer of any of these is a hit."""
    customers: np.ndarray
    """Places among the ids of the earlier baskets' customers."""


Offered = tuple[np.ndarray, np.ndarray]
"""The question and the item of each offer. A question's offers are together, the best first."""
Method = Callable[[Baskets, Questions, int], Offered]
"""From the earlier baskets, at most so many offers for each question."""


def hidden_items(earlier: Baskets, later: Baskets, allowed: np.ndarray) -> Questions:
    """Each later basket of two or more items, less one that is drawn by lot from those allowed."""
    contents, rows, seed = later.contents, later.contents.rows(), current_run().seed
    lots = text_hashes(later.ids, seed)[rows] ^ text_hashes(later.items, seed)[contents.members]
    eligible = np.flatnonzero(allowed[contents.members] & (contents.lengths[rows] > 1))
    eligible = eligible[np.lexsort((lots[eligible] * _MIXER, rows[eligible]))]
    asked, firsts = np.unique(rows[eligible], return_index=True)
    hidden = np.zeros(len(rows), bool)
    hidden[eligible[firsts]] = True
    shown, wanted = (contents.keeping(some).take(asked) for some in (~hidden, hidden))
    return Questions(shown, wanted, customers_of(later, customer_ids(earlier))[asked])


def next_baskets(earlier: Baskets, later: Baskets, allowed: np.ndarray) -> Questions:
    """Each earlier customer's first later basket, with all of it hidden."""
    sales = Timeline.of(later, Catalogue.of(later), customer_ids(earlier))
    customers, firsts = np.unique(sales.customers, return_index=True)
    wanted = sales.contents.keeping(allowed[sales.contents.members])
    asked = (customers != NOBODY) & (wanted.lengths[firsts] > 0)
    wanted = wanted.take(firsts[asked])
    return Questions(wanted.keeping(np.zeros(len(wanted.members), bool)), wanted, customers[asked])


def popular(allowed: np.ndarray, earlier: Baskets, questions: Questions, most: int) -> Offered:
    """The best sellers that a basket lacks."""
    order = np.lexsort((earlier.alphabetical, -earlier.counts))
    order = order[(allowed & (earlier.counts > 0))[order]]
    shown = questions.shown
    tried = np.minimum(shown.lengths + most, len(order))
    rows = np.repeat(np.arange(len(shown)), tried)
    items = order[places_in_group(rows)]
    lacking = ~_holds(shown, rows, items)
    rows, items = rows[lacking], items[lacking]
    return rows[places_in_group(rows) < most], items[places_in_group(rows) < most]


def metrics_table(
    name: str,
    method: Method,
    earlier: Baskets,
    questions: Questions,
    allowed: np.ndarray,
    most: int,
) -> pa.Table:
    """A row for the method, and one for the best sellers."""
    size, stocked = len(questions.wanted), np.count_nonzero(allowed & (earlier.counts > 0))
    if not (size and stocked):
        warn(
            "--holdout has nothing to test. It needs earlier baskets to learn from, and later ones "
            "of two or more items or, with --per customer, of customers who came back.",
            public=True,
        )
        figures = dict.fromkeys(
            ("hit_rate", "mrr", "coverage", "answered"), pa.nulls(2, pa.float64())
        )
        return pa.table({"method": [name, "popular"], **figures, "baskets": [0, 0]})
    answers = {
        name: method(earlier, questions, most),
        "popular": popular(allowed, earlier, questions, most),
    }
    table, hits = [], []
    for label, (rows, items) in answers.items():
        right = _holds(questions.wanted, rows, items)
        reciprocals = np.zeros(size)
        np.maximum.at(reciprocals, rows[right], 1 / (places_in_group(rows)[right] + 1))
        hits.append(reciprocals > 0)
        table.append(
            {
                "method": label,
                "hit_rate": hits[-1].mean(),
                "mrr": np.sort(reciprocals).mean(),
                "coverage": np.count_nonzero(allowed[np.unique(items)]) / stocked,
                "answered": len(np.unique(rows)) / size,
                "baskets": size,
            }
        )
    _note_verdict(hits[0], hits[1], most)
    return pa.Table.from_pylist(table)


def _note_verdict(ours: np.ndarray, theirs: np.ndarray, most: int) -> None:
    # McNemar's test at 5%, on the baskets where just one of the two was right.
    gap, differing = abs(int(ours.sum()) - int(theirs.sum())), np.count_nonzero(ours != theirs)
    doubt = " Chance could explain the difference." * bool(0 < gap <= 1 + Z * differing**0.5)
    note(
        f"With {counted(most, 'offer')} each, {ours.mean():.1%} of {counted(len(ours), 'basket')} "
        f"got a hit; with the best sellers, {theirs.mean():.1%}.{doubt}",
        public=True,
    )


def _holds(lists: Ragged, rows: np.ndarray, items: np.ndarray) -> np.ndarray:
    held = lists.rows().astype(np.int64) << 32 | lists.members
    return np.isin(rows.astype(np.int64) << 32 | items, held)
