"""Numbers and rules in plain words."""

from collections.abc import Mapping, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from textbasket.baskets.thresholds import support_text
from textbasket.core.errors import DataError
from textbasket.core.notes import counted
from textbasket.reporting.blocks import Sentence


def percent(share: float) -> str:
    """Never rounded to none or to all."""
    if 0 < share < 0.001:
        return "under 0.1%"
    if 0.995 <= share < 1:
        return "over 99%"
    return f"{share:.1%}" if 0 < share < 0.095 else f"{share:.0%}"


def times(lift: float) -> str:
    return f"{lift:,.0f}" if lift >= 9.95 else f"{lift:.1f}"


def money(amount: float) -> str:
    return f"{amount:,.0f}" if abs(amount) >= 10_000 else f"{amount:,.2f}"


def date_advice(error: DataError) -> str:
    """The error's own message quotes the dates, or whatever stands in their place."""
    return error.public or "--time names their column, and --date-format says how they are written."


def names(some: Sequence[str]) -> Sentence:
    """'a, b and c', to follow a piece of plain text."""
    pieces = [piece for name in some for piece in (", ", name)][1:]
    if len(some) > 1:
        pieces[-2] = " and "
    return tuple(pieces)


def leaders(table: pa.Table, label: str, value: str) -> list[str]:
    """All that share the highest value."""
    return list(table[label].filter(pc.equal(table[value], pc.max(table[value]))).to_pylist())


def clear_lead(labels: Sequence[str], values: Sequence[float], most: int) -> Sequence[str]:
    """Up to so many of the first, with none that ties with one that is left out."""
    if len(labels) <= most:
        return labels
    return [label for label, value in zip(labels, values, strict=True) if value > values[most]]


def above_chance(rule: Mapping[str, Any]) -> str:
    if "adjusted_lift" in rule:
        return f"{times(rule['adjusted_lift'])} times what chance would give"
    return f"{times(rule['lift'])} times the usual rate"  # A plugin's rules may have no other.


def rule_sentence(rule: Mapping[str, Any]) -> Sentence:
    return (
        f"{percent(rule['confidence'])} of baskets with ",
        *names(rule["antecedent"]),
        " also hold ",
        *names(rule["consequent"]),
        f", {above_chance(rule)}; {counted(rule['count'], 'basket')}.",
    )


def least(thresholds: Mapping[str, Any], unit: str = "basket") -> str:
    """A row of a stage's table `thresholds`, as 'at least 10 baskets (0.5%)'."""
    count = thresholds["min_count"]
    return f"at least {counted(count, unit)} ({support_text(count, thresholds[unit + 's'])})"
