"""Bins of about equal count at round edges, and their names."""

import math

import numpy as np


def round_edges(
    values: np.ndarray, counts: np.ndarray, bins: int, slack: float = 0.15
) -> np.ndarray:
    """Where each bin but the first starts. `values` rise, and `counts` are their rows.

    To be round, an edge may move by the share `slack` of a bin's rows. A value with very many rows
    gets a bin of its own, and the other bins share what is left.
    """
    before, start = np.append(0, np.cumsum(counts)).astype(float), 0
    edges: list[float] = []
    while start < len(values) - 1 and (left := bins - len(edges)) > 1:
        low = best = high = start + 1
        if len(values) - start > left:
            share = (before[-1] - before[start]) / left
            goal, room = before[start] + share, before[start + 1 : -1]
            low, best, high = np.searchsorted(room, goal + np.array([-slack, 0, slack]) * share)
            if best == len(room) or (best and goal - room[best - 1] < room[best] - goal):
                best -= 1
            low, best, high = (start + 1 + n for n in (min(low, best), best, max(high - 1, best)))
        edges.append(_roundest(*map(float, (values[low - 1], values[high], values[best]))))
        start = int(np.searchsorted(values, edges[-1]))
    return np.array(edges, float)


def _roundest(above: float, most: float, near: float) -> float:
    """The number in that span with the fewest digits, where a last 5 counts as half a digit."""
    # The span holds at most one multiple of a step that is wider than it, so start there.
    first = math.floor(math.log10(min(max(most - above, 1e-300), 1e300)))
    for power in (first, first - 1):
        for unit in (10, 5):
            below = math.floor(near / (unit * 10.0**power))
            both = (float(f"{count * unit}e{power}") for count in (below, below + 1))
            if fitting := [one for one in both if above < one <= most]:
                return min(fitting, key=lambda one: abs(one - near))
    return near


def range_name(column: str, low: float | None, high: float | None) -> str:
    if low is not None and high is not None:
        return f"{number_text(low)}≤{column}<{number_text(high)}"
    if low is not None:
        return f"{column}≥{number_text(low)}"
    return f"{column}=(any)" if high is None else f"{column}<{number_text(high)}"


def number_text(number: float) -> str:
    """The fewest digits that read back as the same number."""
    return np.format_float_positional(number + 0.0, trim="-")
