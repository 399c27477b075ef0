"""The tables of `sequences`. Patterns and rules are each mined only when they are wanted."""

from dataclasses import dataclass, replace
from functools import cache, lru_cache

import numpy as np
import pyarrow as pa

from textbasket.baskets.advice import note_junk
from textbasket.baskets.baskets import Baskets
from textbasket.baskets.grouping import per_group
from textbasket.baskets.measuring import best_first
from textbasket.baskets.options import MiningOptions
from textbasket.baskets.sequences.limits import Limits
from textbasket.baskets.sequences.patterns import labelled_events
from textbasket.baskets.sequences.population import Population, population_of, require_histories
from textbasket.baskets.sequences.rules import rules_table
from textbasket.baskets.sequences.search import find_patterns
from textbasket.baskets.thresholds import (
    TRIAL_LIMIT,
    given_count,
    least_sensible_count,
    lift_above_chance,
    note_nothing_found,
    note_threshold,
    readable_count,
    refusing_excess,
    thresholds_table,
)
from textbasket.core.notes import note
from textbasket.core.result import Result
from textbasket.reading.values.stacking import Tables


@dataclass(frozen=True)
class RuleChoice:
    min_confidence: float
    min_lift: float | None
    measures: list[str]
    sort: str | None


def sequence_tables(
    baskets: Baskets, limits: Limits, choice: RuleChoice, options: MiningOptions
) -> Result:
    require_histories(baskets)
    note_junk(baskets)

    @lru_cache(maxsize=1)
    def prepared(group: Baskets) -> tuple[Population, int]:
        population = population_of(group)
        given = given_count(options, len(population))
        count = given or automatic_count(population, limits)
        note_threshold(count, len(population), chosen=not given, unit="customer")
        return population, count

    def patterns_of(group: Baskets) -> Tables:
        return _pattern_tables(*prepared(group), limits, options["max_results"])

    def rules_of(group: Baskets) -> Tables:
        return _rule_tables(*prepared(group), limits, choice, options)

    patterns = cache(lambda: per_group(baskets, options["by"], patterns_of))
    return Result(
        {
            "sequences": lambda: patterns()["sequences"],
            "rules": lambda: per_group(baskets, options["by"], rules_of)["rules"],
            "thresholds": lambda: patterns()["thresholds"],
        }
    )


def automatic_count(population: Population, limits: Limits) -> int:
    """A count that gives a readable number of patterns."""
    several = replace(limits, min_length=max(2, limits.min_length or 1))

    def trial(min_count: int) -> np.ndarray:
        return find_patterns(population, several, min_count, TRIAL_LIMIT).counts

    ceiling = int(population.counts.max(initial=0))
    return readable_count(trial, least_sensible_count(len(population)), ceiling)


def _pattern_tables(population: Population, count: int, limits: Limits, limit: int) -> Tables:
    total = len(population)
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
    thresholds = thresholds_table(total, count, len(table), "customers")
    return {"sequences": table, "thresholds": thresholds}


def _rule_tables(
    population: Population, count: int, limits: Limits, choice: RuleChoice, options: MiningOptions
) -> Tables:
    total, limit, times = len(population), options["max_results"], population.times
    min_lift = choice.min_lift or 0.0
    if choice.min_lift is None and not given_count(options, total):
        min_lift = lift_above_chance()
    with refusing_excess("patterns to make rules from", limit, count):
        found = find_patterns(population, limits, count, limit, waits=times is not None)
    table = rules_table(population, found, choice.min_confidence, min_lift, choice.measures)
    if not len(table):
        flags = ["--min-confidence"] * bool(choice.min_confidence) + ["--min-lift"] * bool(min_lift)
        note_nothing_found("rules", count, total, *flags, *limits.flags)
    elif times is not None:
        unit = "days" if times.dated else f"the units of {times.column.name}"
        note(f"median_wait is in {unit}.", public=True)
    return {
        "rules": best_first(table, choice.sort) if choice.sort else table,
        "thresholds": thresholds_table(total, count, len(table), "customers"),
    }
