"""Fisher's exact test, one-sided, and the level that a rule must meet to be significant."""

import math
from functools import lru_cache

import numpy as np

from textbasket.execution.kernels import lean_kernel
from textbasket.uncertainty.fisher import log_factorials

LEVEL = 0.05
_log_factorials = lru_cache(maxsize=1)(log_factorials)


def log_p_values(
    both: np.ndarray, antecedent: np.ndarray, consequent: np.ndarray, total: int
) -> np.ndarray:
    """The logarithm of the chance of so many shared baskets, or more, by independence."""
    both, left, right = (np.array(one, np.float64) for one in (both, antecedent, consequent))
    logs = np.empty(len(both))
    _log_tails(both, left, right, float(total), _log_factorials(total), logs)
    return logs


def beats_chance(
    counts: list[np.ndarray],
    adjusted_lifts: np.ndarray,
    lengths: np.ndarray,
    total: int,
    items: int,
) -> np.ndarray:
    """Which rules are significant. `counts` are of both sides, the antecedent and the consequent.

    The consequent is taken to be as common as basket sizes make it beside the antecedent, and no
    rarer than it is. So one test rules out both independence and size.
    """
    both, left, right = counts
    # The slack keeps a rounding error from adding a basket.
    by_size = np.ceil(both * total / (left * adjusted_lifts) - 1e-6)
    chances = log_p_values(both, left, np.clip(by_size, right, total), total)
    return np.asarray(chances <= log_levels(lengths, items))


def log_levels(lengths: np.ndarray, items: int) -> np.ndarray:
    """The level shared among all the rules that could have been found (after Webb 2007):
    a rule of L items, among m, needs p <= 0.05 / (2^(L-1) L C(m, L))."""
    levels = [
        math.log(LEVEL) - math.log(2 ** (size - 1) * size * math.comb(items, size)) if size else 0
        for size in range(lengths.max(initial=0) + 1)
    ]
    return np.asarray(np.array(levels)[lengths])


@lean_kernel
def _log_tails(
    boths: np.ndarray,
    antecedents: np.ndarray,
    consequents: np.ndarray,
    total: float,
    factorials: np.ndarray,
    logs: np.ndarray,
) -> None:
    for rule in range(len(logs)):
        both, left, right = boths[rule], antecedents[rule], consequents[rule]
        # Terms shrink away from the mean, so sum the tail that lies away from it.
        upper = both * total > left * right
        if not upper:
            both, right = left - both + 1, total - right
        only_left, only_right, neither = left - both, right - both, total - left - right + both
        if only_left < 0 or only_right < 0:
            logs[rule] = 0.0
            continue
        log_first = (
            (factorials[int(left)] - factorials[int(both)] - factorials[int(only_left)])
            + (factorials[int(total - left)] - factorials[int(neither)])
            + (factorials[int(total - right)] - factorials[int(total)])
            + (factorials[int(right)] - factorials[int(only_right)])
        )
        term = tail = 1.0
        while term > 1e-13 * tail:
            both, neither = both + 1, neither + 1
            term *= only_left * only_right / (both * neither)
            only_left, only_right = only_left - 1, only_right - 1
            tail += term
        log_tail = min(log_first + math.log(tail), 0.0)
        logs[rule] = log_tail if upper else math.log1p(-math.exp(log_tail))
