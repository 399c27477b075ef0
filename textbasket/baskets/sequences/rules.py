"""Sequential rules: a pattern's last event is the consequent, and the rest its antecedent."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa

from textbasket.baskets.itemsets.ordering import commonest_first, lexical_order
from textbasket.baskets.measuring import measure_columns
from textbasket.baskets.ragged import Ragged
from textbasket.baskets.rules.ranking import rule_scores, varied_order
from textbasket.baskets.sequences.arrays import OPENS
from textbasket.baskets.sequences.chance import against_chance
from textbasket.baskets.sequences.histories import Histories
from textbasket.baskets.sequences.limits import Limits
from textbasket.baskets.sequences.patterns import Patterns, labelled_events
from textbasket.baskets.sequences.population import Population
from textbasket.execution.kernels import lean_kernel
from textbasket.execution.threads import map_threads
from textbasket.reading.values.times import DAY


@dataclass(frozen=True)
class RuleChoice:
    min_confidence: float
    min_lift: float | None
    significant: bool
    measures: list[str]
    sort: str | None


def rules_table(
    population: Population, patterns: Patterns, limits: Limits, choice: RuleChoice
) -> pa.Table:
    """Strong and varied rules come first."""
    rows = np.flatnonzero(patterns.antecedent_counts)
    rows = rows[patterns.counts[rows] / patterns.antecedent_counts[rows] >= choice.min_confidence]
    rows = rows[commonest_first(patterns.counts[rows], patterns.codes.take(rows))]
    codes = patterns.codes.take(rows)
    antecedents, consequents = _sides(codes)
    both, left, total = patterns.counts[rows], patterns.antecedent_counts[rows], len(population)
    right = np.sum(
        population.shards.gather(partial(_customers_with, consequents, patterns.items)), axis=0
    )
    columns = measure_columns(choice.measures, both, left, right, total)
    kept = np.flatnonzero(columns["lift"] >= (choice.min_lift or 0))
    baselines = right / max(total, 1)
    if "adjusted_lift" in choice.measures:
        tested = _of_items(codes.take(kept), patterns.items)
        lifts, significant = against_chance(
            population, limits, tested, _sides(tested)[1], both[kept], left[kept]
        )
        columns["adjusted_lift"] = np.empty(len(rows))
        columns["adjusted_lift"][kept] = lifts
        if choice.significant:
            baselines[kept] = both[kept] / (left[kept] * lifts)
            kept = kept[significant]
    columns = {name: columns[name] for name in choice.measures}
    scores = rule_scores(both[kept], left[kept], baselines[kept])
    lists = codes.take(kept)
    items = Ragged.of_pairs(lists.rows(), lists.members >> 1, len(lists))
    order = kept[varied_order(scores, np.arange(len(kept)), items)] if len(kept) else kept
    if population.times is not None:
        columns["median_wait"] = patterns.waits[rows] / (DAY if population.times.dated else 1)
    labels = population.items.take(patterns.items)
    return pa.table(
        {
            "antecedent": labelled_events(antecedents.take(order), labels),
            "consequent": consequents.labelled(labels, order),
            "count": both[order],
            "support": both[order] / max(total, 1),
            **{name: values[order] for name, values in columns.items()},
        }
    )


def _of_items(codes: Ragged, items: np.ndarray) -> Ragged:
    """With item numbers in place of places in `items`."""
    members = items[codes.members >> 1] << 1 | codes.members & OPENS
    return Ragged(codes.offsets, members.astype(np.int32))


def _sides(codes: Ragged) -> tuple[Ragged, Ragged]:
    """The antecedents as codes, and the consequents as items."""
    events = np.cumsum(codes.members & OPENS, dtype=np.int32)
    in_last = events == np.repeat(events[codes.offsets[1:] - 1], codes.lengths)
    return codes.keeping(~in_last), Ragged(codes.offsets, codes.members >> 1).keeping(in_last)


def _customers_with(wanted: Ragged, items: np.ndarray, histories: Histories) -> np.ndarray:
    """How many customers have an event with all of each list's items."""
    members = items[wanted.members].astype(np.int32)
    counts = histories.counts[members[wanted.offsets[:-1]]]
    several = np.flatnonzero(wanted.lengths > 1)
    if not len(several):
        return np.asarray(counts)
    lists = Ragged(wanted.offsets, members).take(several)
    order = lexical_order(lists.lengths, lists)
    lists = lists.take(order)
    holders = histories.holders
    found, stop = np.zeros(len(lists), np.int64), np.zeros(1, np.int64)

    def count(_: int) -> None:
        shared = np.empty(len(histories.events), np.int32)
        arguments = (lists.offsets, lists.members, holders.offsets, holders.members)
        _count_customers(*arguments, histories.customers, shared, found, stop)

    list(map_threads(count, [0], "Counting consequents", stop))
    counts[several[order]] = found
    return np.asarray(counts)


@lean_kernel
def _count_customers(
    offsets: np.ndarray,
    members: np.ndarray,
    item_offsets: np.ndarray,
    item_events: np.ndarray,
    customers: np.ndarray,
    shared: np.ndarray,
    counts: np.ndarray,
    stop: np.ndarray,
) -> None:
    """Intersect each list's items' events. Equal lists are neighbours, and are counted once."""
    for row in range(len(counts)):
        first, end = offsets[row], offsets[row + 1]
        repeats = row > 0 and first - offsets[row - 1] == end - first
        for place in range(first, end if repeats else first):
            repeats &= members[place] == members[place - (end - first)]
        if repeats or stop[0]:
            counts[row] = counts[max(row - 1, 0)]
            continue
        size = 0
        for index in range(item_offsets[members[first]], item_offsets[members[first] + 1]):
            shared[size] = item_events[index]
            size += 1
        for place in range(first + 1, end):
            index, last = item_offsets[members[place]], item_offsets[members[place] + 1]
            read = kept = 0
            while read < size and index < last:
                ours, theirs = shared[read], item_events[index]
                shared[kept] = ours
                kept += ours == theirs
                read, index = read + (ours <= theirs), index + (theirs <= ours)
            size = kept
        for index in range(size):
            counts[row] += index == 0 or customers[shared[index]] != customers[shared[index - 1]]
