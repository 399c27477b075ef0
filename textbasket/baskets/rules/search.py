"""Association rules from baskets."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from textbasket.baskets.baskets import Baskets
from textbasket.baskets.itemsets.chance import excess_over_chance
from textbasket.baskets.itemsets.constraints import itemsets_around
from textbasket.baskets.itemsets.recounting import recounted
from textbasket.baskets.itemsets.search import UNLIMITED, Itemsets, Miner, goal_of
from textbasket.baskets.itemsets.worth import worth_columns
from textbasket.baskets.measuring import measure_columns
from textbasket.baskets.options import MOST_RESULTS
from textbasket.baskets.rules import splits
from textbasket.baskets.rules.fisher import beats_chance
from textbasket.baskets.rules.likeness import share_a_word, words_of
from textbasket.baskets.rules.ranking import rule_scores, short_first, varied_order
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
    adjusted_lifts: np.ndarray

    def __len__(self) -> int:
        return len(self.sets)

    def counts(self) -> list[np.ndarray]:
        """Of the three sets."""
        return [
            self.itemsets.counts[self.sets[:, side]] for side in (WHOLE, ANTECEDENT, CONSEQUENT)
        ]

    def take(self, rows: np.ndarray) -> "Rules":
        arrays = (self.sets, self.scores, self.adjusted_lifts)
        return Rules(self.itemsets, *(one.take(rows, axis=0) for one in arrays))

    def counted_in(self, baskets: Baskets) -> "Rules":
        """The same rules and scores, with the figures of other baskets."""
        itemsets = recounted(baskets, self.itemsets)
        lifts = _adjusted_lifts(excess_over_chance(baskets, itemsets), self.sets)
        return replace(self, itemsets=itemsets, adjusted_lifts=lifts)

    def significant(self, baskets: Baskets) -> np.ndarray:
        wholes, offsets = self.sets[:, WHOLE], self.itemsets.lists.offsets
        lengths, items = (
            offsets[wholes + 1] - offsets[wholes],
            int(np.count_nonzero(baskets.counts)),
        )
        return beats_chance(self.counts(), self.adjusted_lifts, lengths, len(baskets), items)

    def ranked(self, consequent: tuple[int, ...]) -> "Rules":
        """Rules for exactly the consequent that was asked for lead, and short ones among them."""
        wholes, lists = self.sets[:, WHOLE], self.itemsets.lists
        if not consequent:
            return self.take(varied_order(self.scores, wholes, lists))
        exact = lists.lengths[self.sets[:, CONSEQUENT]] == len(consequent)
        first, rest = np.flatnonzero(exact), np.flatnonzero(~exact)
        leading = short_first(self.scores[first], lists.lengths[self.sets[first, ANTECEDENT]])
        following = varied_order(self.scores[rest], wholes[rest], lists)
        return self.take(np.concatenate([first[leading], rest[following]]))

    def table(self, baskets: Baskets, measures: list[str]) -> pa.Table:
        both, left, right = self.counts()
        columns = measure_columns(measures, both, left, right, len(baskets))
        columns["adjusted_lift"] = self.adjusted_lifts
        if {"revenue", "margin"} & set(measures):
            wholes, of_rule = np.unique(self.sets[:, WHOLE], return_inverse=True)
            worth = worth_columns(baskets, self.itemsets.take(wholes), measures)
            columns |= {name: values.take(of_rule) for name, values in worth.items()}
        lists, names = self.itemsets.lists, baskets.items.take(self.itemsets.items)
        return pa.table(
            {
                "antecedent": lists.labelled(names, self.sets[:, ANTECEDENT]),
                "consequent": lists.labelled(names, self.sets[:, CONSEQUENT]),
                "count": both,
                "support": both / max(len(baskets), 1),
                **{name: columns[name] for name in measures},
            }
        )


def _adjusted_lifts(excess: np.ndarray, sets: np.ndarray) -> np.ndarray:
    """The lift over the lift that chance gives. So a side of several items gets no credit for
    how well they go with each other."""
    whole, left, right = excess.take(sets).T
    with np.errstate(invalid="ignore"):
        return np.asarray(whole / (left * right))


def itemsets_for_rules(miner: Miner, search: RuleSearch, min_count: int, limit: int) -> Itemsets:
    # A low limit on rules should not refuse the itemsets that a few rules come from.
    goal = goal_of(min_count, max(limit, MOST_RESULTS), max_length=search.max_length)
    if search.required:
        return itemsets_around(miner.baskets, search.required, goal)
    return miner.find(goal)


def find_rules(
    baskets: Baskets, itemsets: Itemsets, search: RuleSearch, limit: int, *, trial: bool = False
) -> Rules:
    """In the order of their itemsets. A `trial` is only counted, so it allows for no chance."""
    excess = np.ones(len(itemsets)) if trial else excess_over_chance(baskets, itemsets)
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
    for item in search.required:
        side = splits.IN_CONSEQUENT if item in search.consequent else splits.IN_ANTECEDENT
        sides[itemsets.items == item] = side
    longest = itemsets.lists.lengths.max(initial=0)
    words = words_of(baskets.items.take(itemsets.items)) if search.unlike else None
    stop = np.zeros(1, np.int64)
    tallies: list[int] = []

    def sifted(sets: np.ndarray, baselines: np.ndarray) -> Rules:
        both, with_left = (itemsets.counts.take(sets[:, side]) for side in (WHOLE, ANTECEDENT))
        lifts = _adjusted_lifts(excess, sets)
        scores = rule_scores(both, with_left, np.maximum(baselines, both / (with_left * lifts)))
        rules = Rules(itemsets, sets.copy(), scores, lifts)
        if not (search.significant or search.unlike):
            return rules
        kept = rules.significant(baskets) if search.significant else np.ones(len(sets), bool)
        if words is not None:
            left, right = (itemsets.lists.take(sets[:, side]) for side in (ANTECEDENT, CONSEQUENT))
            kept &= ~share_a_word(words, left, right)
        return rules.take(np.flatnonzero(kept))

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
    found = map_threads(split, tasks, "Making rules", stop if len(tasks) > 1 else None)
    batches = [one for some in found for one in some]
    if stop[0]:
        raise TooManyResults
    return Rules(
        itemsets,
        np.concatenate([np.empty((0, 3), np.int32), *(one.sets for one in batches)]),
        np.concatenate([np.empty(0), *(one.scores for one in batches)]),
        np.concatenate([np.empty(0), *(one.adjusted_lifts for one in batches)]),
    )
