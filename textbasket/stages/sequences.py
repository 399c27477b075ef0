"""The stage over customers' histories."""

from datetime import timedelta
from typing import Annotated, Any, Unpack

from textbasket.baskets.options import MiningOptions, threshold_option
from textbasket.baskets.sequences.limits import Limits, distance
from textbasket.core.hooks import hookimpl
from textbasket.core.options import Option
from textbasket.core.pictures import Bars
from textbasket.core.run import Source
from textbasket.stages.baskets import (
    MIN_CONFIDENCE,
    RULE_MEASURES,
    Items,
    MaxLength,
    MinConfidence,
    MinLength,
    MinLift,
    Sort,
    check_lengths,
    measures_and_sort,
)
from textbasket.stages.stage import Stage, stage


@stage(
    subject="Baskets",
    tables=["sequences", "rules", "thresholds"],
    picture=[Bars("pattern", "count"), "rules"],
    distributes=True,
    common=[
        "--table",
        "--significant",
        "--max-gap",
        "--min-support",
        "--max-length",
        "--top",
        "--output",
    ],
)
def sequences(
    source: Source,
    *,
    closed: Annotated[bool, "Only patterns that lose a customer if any item is added."] = False,
    new_items: Annotated[bool, "No repurchases: no item comes twice in a pattern."] = False,
    significant: Annotated[
        bool, "Only rules that busy customers, the season and chance can't explain."
    ] = False,
    measure: Annotated[Items, Option(f"Add a column: adjusted_lift, {RULE_MEASURES}", "NAME")] = (),
    sort: Sort = None,
    max_gap: Annotated[
        int | str | timedelta | None,
        threshold_option(
            "The farthest from one event of a pattern to the next: 1 for adjacent events, a "
            "time such as 30d, or 5t where times are numbers.",
            "GAP",
            parse=distance,
        ),
    ] = None,
    max_span: Annotated[
        int | str | timedelta | None,
        threshold_option("The same, from its first event to its last.", "GAP", parse=distance),
    ] = None,
    min_length: MinLength = None,
    max_length: MaxLength = None,
    min_confidence: MinConfidence = MIN_CONFIDENCE,
    min_lift: MinLift = None,
    **options: Unpack[MiningOptions],
) -> Any:
    """What customers buy next: sequential patterns and rules.

    A basket is one event; with no basket column, so are a customer's lines with the same time.
    `count` is the number of customers who had a pattern's events in that order, `support` their
    share, and `length` counts items.

    The table `rules` splits off each pattern's last event. Of the customers with the antecedent,
    the share `confidence` went on to the consequent, typically after `median_wait` days. The
    options for confidence, lift, significance, measures and sorting apply to that table.

    Example:
      textbasket sequences shop.csv --min-length 2 --max-gap 30d
      textbasket sequences shop.csv --table rules --new-items --max-length 2
      textbasket sequences shop.csv --table rules --significant
    """
    from textbasket.baskets.loading.loading import load_baskets
    from textbasket.baskets.sequences.rules import RuleChoice
    from textbasket.baskets.sequences.tables import sequence_tables
    from textbasket.baskets.thresholds import check_thresholds

    check_lengths(min_length, max_length)
    gap, span = (None if one is None else distance(one) for one in (max_gap, max_span))
    limits = Limits(gap, span, min_length, max_length, closed, new_items)
    usual = ["confidence", "lift", *["adjusted_lift"] * significant]
    measures = measures_and_sort(usual, measure, sort, ["adjusted_lift"])
    choice = RuleChoice(float(min_confidence), min_lift, significant, *measures)
    check_thresholds(options)
    baskets = load_baskets(source, options, ["customer", "time"], [options["by"]])
    plain = RuleChoice(MIN_CONFIDENCE, None, False, ["confidence", "lift"], None)
    return sequence_tables(baskets, limits, choice, options, rules_wanted=choice != plain)


@hookimpl
def textbasket_stages() -> list[Stage[...]]:
    return [sequences]
