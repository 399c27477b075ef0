"""Association rules from baskets."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from textbasket.baskets.baskets import Baskets
from textbasket.baskets.itemsets.constraints import itemsets_around
from textbasket.baskets.itemsets.search import UNLIMITED, Itemsets, find_itemsets, goal_of
from textbasket.baskets.measuring import measure_columns
from textbasket.baskets.options import MOST_RESULTS
from textbasket.baskets.rules import splits
from textbasket.baskets.rules.fisher import log_levels, log_p_values
from textbasket.baskets.rules.likeness import share_a_word, words_of
from textbasket.baskets.rules.ranking import rule_scores, varied_order
from textbasket.baskets.rules.splits import ANTECEDENT, CONSEQUENT, WHOLE
from textbasket.baskets.thresholds import TooManyResults
from textbasket.execution.threads import map_threads

_ITEMSETS_PER_TASK = 1 << 13


@dataclass(frozen=True)
class RuleSearch:
    """Everything that decides which rules are kept, but for the least count."""

    min_confidence: float
    min_lift: float | None = None
    min_leverage: float | None = None
    min_length: int | None = None
    max_length: int | None = None
    max_consequent: int | None = None
    antecedent: tuple[int, ...] = ()
    consequent: tuple[int, ...] = ()
    non_redundant: bool = False
    significant: bool = False
    unlike: bool = False
    ranked: bool = True

    @property
    def required(self) -> list[int]:
        return [*self.antecedent, *self.consequent]


@dataclass(frozen=True)
class Rules:
    itemsets: Itemsets
    sets: np.ndarray
    """For each rule, the rows in `itemsets` of the whole, the antecedent and the consequent."""
    scores: np.ndarray

    def __len__(self) -> int:
        return len(self.sets)

    def counts(self, counts: np.ndarray | None = None) -> list[np.ndarray]:
        """The counts of the three sets: as mined, or as given for each itemset."""
        counts = self.itemsets.counts if counts is None else counts
        return [counts[self.sets[:, side]] for side in (WHOLE, ANTECEDENT, CONSEQUENT)]

    def ranked(self) -> "Rules":
        order = varied_order(self.scores, self.sets[:, WHOLE], self.itemsets.lists)
        return replace(self, sets=self.sets.take(order, axis=0), scores=self.scores[order])

    def table(self, baskets: Baskets, measures: list[str]) -> pa.Table:
        both, left, right = self.counts()
        return pa.table(
            {
                "antecedent": self.itemsets.labelled(baskets, self.sets[:, ANTECEDENT]),
                "consequent": self.itemsets.labelled(baskets, self.sets[:, CONSEQUENT]),
                "count": both,
                "support": both / max(len(baskets), 1),
                **measure_columns(measures, both, left, right, len(baskets)),
            }
        )


def itemsets_for_rules(
    baskets: Baskets, search: RuleSearch, min_count: int, limit: int
) -> Itemsets:
    # A low limit on rules should not refuse the itemsets that a few rules come from.
    goal = goal_of(min_count, max(limit, MOST_RESULTS), max_length=search.max_length)
    if search.required:
        found = itemsets_around(baskets, search.required, goal)
    else:
        found = find_itemsets(baskets, goal)
    return found.take(found.order())


def find_rules(baskets: Baskets, itemsets: Itemsets, search: RuleSearch, limit: int) -> Rules:
    """In the order of their itemsets."""
    index = splits.build_index(itemsets)
    demands = splits.Demands(
        len(baskets),
        search.min_confidence,
        search.min_lift or 0.0,
        -1.0 if search.min_leverage is None else search.min_leverage,
        min(max(search.min_length or 2, 2), UNLIMITED),
        min(search.max_consequent or UNLIMITED, UNLIMITED),
        len(search.required),
        search.non_redundant,
        search.ranked,
    )
    sides = np.full(len(itemsets.items), splits.FREE, np.int8)
    sides[np.isin(itemsets.items, search.antecedent)] = splits.IN_ANTECEDENT
    sides[np.isin(itemsets.items, search.consequent)] = splits.IN_CONSEQUENT
    lengths = itemsets.lists.lengths
    longest, items = lengths.max(initial=0), int(np.count_nonzero(baskets.counts))
    words = words_of(baskets.items.take(itemsets.items)) if search.unlike else None
    stop = np.zeros(1, np.int64)
    tallies: list[int] = []

    def sifted(sets: np.ndarray, baselines: np.ndarray) -> Rules:
        both, with_left, with_right = itemsets.counts[sets].T
        scores, kept = rule_scores(both, with_left, baselines), np.ones(len(sets), bool)
        if search.significant:
            chances = log_p_values(both, with_left, with_right, len(baskets))
            kept &= chances <= log_levels(lengths[sets[:, WHOLE]], items)
        if words is not None:
            left, right = (itemsets.lists.take(sets[:, side]) for side in (ANTECEDENT, CONSEQUENT))
            kept &= ~share_a_word(words, left, right)
        return Rules(itemsets, np.compress(kept, sets, axis=0), scores[kept])

    def split(first: int) -> list[Rules]:
        end = min(first + _ITEMSETS_PER_TASK, len(itemsets))
        scratch = np.empty((3, longest + 1), np.int64)
        batches, room = [], 1 << 16
        while first < end and not stop[0]:
            sets, baselines = np.empty((room, 3), np.int32), np.empty(room)
            reached, size = splits.split_itemsets(
                index, demands, sides, first, end, scratch, sets, baselines, stop
            )
            room *= 4 if reached == first else 1
            first = reached
            batches.append(sifted(sets[:size], baselines[:size]))
            tallies.append(len(batches[-1]))
            if sum(tallies) > limit:
                stop[0] = 1
        return batches

    tasks = range(0, max(len(itemsets), 1), _ITEMSETS_PER_TASK)
    batches = [one for some in map_threads(split, tasks, "Making rules", stop) for one in some]
    if stop[0]:
        raise TooManyResults
    return Rules(
        itemsets,
        np.concatenate([np.empty((0, 3), np.int32), *(one.sets for one in batches)]),
        np.concatenate([np.empty(0), *(one.scores for one in batches)]),
    )
