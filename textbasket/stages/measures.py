"""The built-in rule measures.

Each takes four counts of baskets: with both sides, with the antecedent, with the consequent,
and in all. Counts are multiplied before one division, so a value on a threshold meets it.
"""

from typing import Any, TypeAlias

from textbasket.core.hooks import Measure, hookimpl

Counts: TypeAlias = Any
MEASURES: list[Measure] = []


def _measure(function: Any) -> Any:
    lower_is_better = function.__name__ in ("p_value", "imbalance")
    MEASURES.append(Measure(function.__name__, function, function.__doc__, lower_is_better))
    return function


def _or_zero(top: Counts, bottom: Counts) -> Counts:
    """For measures whose top is 0 wherever their bottom is."""
    return top / (bottom + (bottom == 0))


@_measure
def confidence(both: Counts, left: Counts, right: Counts, total: Counts) -> Counts:
    """The share of baskets with the antecedent that also hold the consequent."""
    return both / left


@_measure
def lift(both: Counts, left: Counts, right: Counts, total: Counts) -> Counts:
    """How many times the usual rate that is; 1 means no connection."""
    return both * total / (left * right)


@_measure
def leverage(both: Counts, left: Counts, right: Counts, total: Counts) -> Counts:
    """The share of all baskets that hold both sides, less the share expected by chance."""
    return (both * total - left * right) / (total * total)


@_measure
def conviction(both: Counts, left: Counts, right: Counts, total: Counts) -> Counts:
    """How many times more often the rule would fail by chance; infinite if it never fails."""
    ratio = left * (total - right) / (total * (left - both))
    ratio[left == both] = float("inf")
    return ratio


@_measure
def p_value(both: Counts, left: Counts, right: Counts, total: Counts) -> Counts:
    """The chance of so many shared baskets if the sides were unconnected (Fisher, one-sided)."""
    import numpy as np

    from textbasket.baskets.rules.fisher import log_p_values

    return np.exp(log_p_values(both, left, right, int(total.max(initial=0))))


@_measure
def jaccard(both: Counts, left: Counts, right: Counts, total: Counts) -> Counts:
    """The share of baskets with either side that hold both."""
    return both / (left + right - both)


@_measure
def cosine(both: Counts, left: Counts, right: Counts, total: Counts) -> Counts:
    """The geometric mean of the confidences in the two directions."""
    return both / (left * right) ** 0.5


@_measure
def kulczynski(both: Counts, left: Counts, right: Counts, total: Counts) -> Counts:
    """The mean of the confidences in the two directions."""
    return both * (left + right) / (2 * left * right)


@_measure
def imbalance(both: Counts, left: Counts, right: Counts, total: Counts) -> Counts:
    """How unequally common the sides are, from 0 to 1."""
    return abs(left - right) / (left + right - both)


@_measure
def zhang(both: Counts, left: Counts, right: Counts, total: Counts) -> Counts:
    """Association from -1 (the sides exclude each other) to 1."""
    bottom = (both * (total - left)).clip(min=left * (right - both))
    return _or_zero(both * total - left * right, bottom)


@_measure
def odds_ratio(both: Counts, left: Counts, right: Counts, total: Counts) -> Counts:
    """The odds of the consequent with the antecedent, over its odds without."""
    return both * (total - left - right + both) / ((left - both) * (right - both))


@_measure
def phi(both: Counts, left: Counts, right: Counts, total: Counts) -> Counts:
    """The correlation between the two sides."""
    spread = (left * right * (total - left) * (total - right)) ** 0.5
    return _or_zero(both * total - left * right, spread)


@_measure
def certainty(both: Counts, left: Counts, right: Counts, total: Counts) -> Counts:
    """How much of the way from the consequent's usual rate to 100% the antecedent goes."""
    return _or_zero(both * total - left * right, left * (total - right))


@_measure
def all_confidence(both: Counts, left: Counts, right: Counts, total: Counts) -> Counts:
    """The lower of the confidences in the two directions."""
    return both / left.clip(min=right)


@_measure
def laplace(both: Counts, left: Counts, right: Counts, total: Counts) -> Counts:
    """Confidence, pulled towards one half when few baskets stand behind it."""
    return (both + 1) / (left + 2)


@_measure
def missed(both: Counts, left: Counts, right: Counts, total: Counts) -> Counts:
    """The baskets with the antecedent that lack the consequent."""
    return left - both


@hookimpl
def textbasket_measures() -> list[Measure]:
    return MEASURES
