"""The tables of `sequences`. Patterns and rules are each mined only when they are wanted."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

import numpy as np
import pyarrow as pa

from textbasket.baskets.advice import mined_per_group, note_junk
from textbasket.baskets.baskets import Baskets
from textbasket.baskets.measuring import best_first
from textbasket.baskets.options import MiningOptions
from textbasket.baskets.sequences.limits import Limits
from textbasket.baskets.sequences.patterns import labelled_events
from textbasket.baskets.sequences.population import Population, population_of, require_histories
from textbasket.baskets.sequences.rules import RuleChoice, rules_table
from textbasket.baskets.sequences.search import find_patterns
from textbasket.baskets.thresholds import (
    READABLE_PATTERNS,
    TRIAL_LIMIT,
    TooManyResults,
    given_count,
    least_sensible_count,
    lift_above_chance,
    note_nothing_found,
    note_shortened,
    note_threshold,
    readable_count,
    refusing_excess,
    thresholds_table,
)
from textbasket.core.notes import note
from textbasket.core.options import flag_of
from textbasket.core.result import Result
from textbasket.reading.values.stacking import Tables


def sequence_tables(
    baskets: Baskets, limits: Limits, choice: RuleChoice, options: MiningOptions, rules_wanted: bool
) -> Result:
    """`rules_wanted` says that an option for rules was given."""
    require_histories(baskets)
    note_junk(baskets)

    def prepared(group: Baskets) -> tuple[Population, int, Limits]:
        population = population_of(group)
        given = given_count(options, len(population))
        count, chosen = (given, limits) if given else _automatic(population, limits)
        note_threshold(count, len(population), chosen=not given, unit="customer")
        return population, count, chosen

    # Without groups, both tables come from one population.
    once = prepared if options["by"] else cache(prepared)

    def tables_of(mine: Callable[[Population, int, Limits], Tables], group: Baskets) -> Tables:
        population, count, chosen = once(group)
        ((name, table),) = mine(population, count, chosen).items()
        narrowed = {"max_length": chosen.max_length or 0} if chosen != limits else {}
        thresholds = thresholds_table(len(population), count, len(table), "customers", **narrowed)
        return {name: table, "thresholds": thresholds}

    patterns_of = partial(tables_of, partial(_pattern_tables, limit=options["max_results"]))
    rules_of = partial(tables_of, partial(_rule_tables, choice=choice, options=options))
    patterns = cache(lambda: mined_per_group(baskets, options["by"], patterns_of))

    def main_table() -> pa.Table:
        if rules_wanted:
            note(
                "Confidence, lift, --significant, --measure and --sort apply to --table rules.",
                public=True,
            )
        return patterns()["sequences"]

    return Result(
        {
            "sequences": main_table,
            "rules": lambda: mined_per_group(baskets, options["by"], rules_of)["rules"],
            "thresholds": lambda: patterns()["thresholds"],
        }
    )


def _automatic(population: Population, limits: Limits) -> tuple[int, Limits]:
    """A count that gives a readable number of patterns.

    Customers who share one large order share countless patterns. Where the count that hides
    those would hide the others too, the length is limited instead.
    """
    count, flooded = _readable(population, limits)
    lengths = [n for n in (3, 2) if (limits.min_length or 1) <= n < (limits.max_length or n + 1)]
    for length in lengths if flooded else ():
        shorter = replace(limits, max_length=length)
        lower, _ = _readable(population, shorter)
        if lower < count - 1 or length == lengths[-1]:
            note_shortened(length)
            return lower, shorter
    return count, limits


def _readable(population: Population, limits: Limits) -> tuple[int, bool]:
    """The count, and whether a flood of patterns keeps it far from where it could be."""
    several = replace(limits, min_length=max(2, limits.min_length or 1))
    found: dict[int, int] = {}
    is_small = population.counts.sum() < READABLE_PATTERNS

    def trial(min_count: int) -> np.ndarray:
        # A small group's first trial is mostly its result too, if it has the single items.
        patterns = find_patterns(
            population, limits if is_small else several, min_count, TRIAL_LIMIT
        )
        if is_small:
            population.searched[limits, min_count] = patterns
        counts = patterns.counts[patterns.codes.lengths > 1]
        found[min_count] = len(counts)
        return counts

    floor = least_sensible_count(len(population))
    first_guess = floor if is_small else None
    count = readable_count(trial, floor, int(population.counts.max(initial=0)), first_guess)
    try:
        most = max(found.values()) if found else len(trial(count))
    except TooManyResults:
        return count, True
    return count, count > floor and (not most or (most < READABLE_PATTERNS and count > 2 * floor))


def _pattern_tables(population: Population, count: int, limits: Limits, limit: int) -> Tables:
    total = len(population)
    found = population.searched.get((limits, count))
    if found is None or len(found) > limit:
        with refusing_excess("patterns", limit, count):
            found = find_patterns(population, limits, count, limit)
    if not len(found):
        note_nothing_found("patterns", count, total, *limits.flags)
    order = found.order()
    codes, counts = found.codes.take(order), found.counts[order]
    table = pa.table(
        {
            "pattern": labelled_events(codes, population.items.take(found.items)),
            "length": codes.lengths,
            "count": counts,
            "support": counts / max(total, 1),
        }
    )
    return {"sequences": table}


def _rule_tables(
    population: Population, count: int, limits: Limits, choice: RuleChoice, options: MiningOptions
) -> Tables:
    total, limit, times = len(population), options["max_results"], population.times
    if choice.min_lift is None and not given_count(options, total):
        choice = replace(choice, min_lift=lift_above_chance())
    with refusing_excess("patterns to make rules from", limit, count):
        found = find_patterns(population, limits, count, limit, waits=times is not None)
    table = rules_table(population, found, limits, choice)
    if not len(table):
        demands = ("min_confidence", "min_lift", "significant")
        flags = [flag_of(name) for name in demands if vars(choice)[name]]
        note_nothing_found("rules", count, total, *flags, *limits.flags)
    elif times is not None:
        unit = "days" if times.dated else f"the units of {times.column.name}"
        note(f"median_wait is in {unit}.", public=True)
    return {"rules": best_first(table, choice.sort) if choice.sort else table}
