"""Fisher's exact two-sided test, and the correction for making many."""

import math

import numpy as np

from textbasket.execution.kernels import helper, kernel

_TIE = 1e-7
"""Two tables this close in log probability are equally likely."""


def fisher(
    hits: np.ndarray, cases: np.ndarray | int, other_hits: np.ndarray, other_cases: np.ndarray | int
) -> np.ndarray:
    """Fisher's exact two-sided p: the chance of a table that is no likelier than this one."""
    cells = np.array(np.broadcast_arrays(hits, cases, other_hits, other_cases), np.int64)
    logs = log_factorials(int((cells[1] + cells[3]).max(initial=0)))
    return np.asarray(np.exp(fisher_log_p(cells[::2].T.copy(), cells[1::2].T.copy(), logs)))


def log_factorials(total: int) -> np.ndarray:
    exact = np.array([math.lgamma(n + 1) for n in range(min(total + 1, 256))])
    # From there on, Stirling's series is as exact as a float.
    n = np.arange(256.0, total + 1)
    series = (
        (n + 0.5) * np.log(n) - n + math.log(2 * math.pi) / 2 + (1 - 1 / (30 * n * n)) / (12 * n)
    )
    return np.concatenate([exact, series])


@helper
def _log_chance(logs: np.ndarray, target: int, reference: int, targets: int, others: int) -> float:
    """Of drawing just so many of the targets and of the others."""
    drawn, total = target + reference, targets + others
    return float(
        (logs[targets] - logs[target] - logs[targets - target])
        + (logs[others] - logs[reference] - logs[others - reference])
        - (logs[total] - logs[drawn] - logs[total - drawn])
    )


@helper
def _tail(target: int, reference: int, targets: int, others: int) -> float:
    """The chance of so many targets or more, as a multiple of the chance of just so many."""
    term = tail = 1.0
    while term > 1e-13 * tail:
        term *= (targets - target) * reference / ((target + 1) * (others - reference + 1))
        target, reference = target + 1, reference - 1
        tail += term
    return tail


@kernel
def fisher_log_p(counts: np.ndarray, among: np.ndarray, logs: np.ndarray) -> np.ndarray:
    """The logarithm of `fisher`, for `counts[test, side]` hits `among` so many cases on each side.
    `logs` are the `log_factorials` of both sides' cases together."""
    found = np.empty(len(counts))
    for number in range(len(counts)):
        rises = counts[number, 0] * among[number, 1] > counts[number, 1] * among[number, 0]
        side = 0 if rises else 1
        many, few = counts[number, side], counts[number, 1 - side]
        own, others = among[number, side], among[number, 1 - side]
        chance, tails = _log_chance(logs, many, few, own, others), _tail(many, few, own, others)
        # Bisect for where the other tail starts.
        drawn, low, end = many + few, few + 1, min(many + few, others) + 1
        high = end
        while low < high:
            middle = (low + high) // 2
            if _log_chance(logs, drawn - middle, middle, own, others) > chance + _TIE:
                low = middle + 1
            else:
                high = middle
        if low < end:
            first = _log_chance(logs, drawn - low, low, own, others)
            tails += math.exp(first - chance) * _tail(low, drawn - low, others, own)
        log_p = chance + math.log(tails)
        found[number] = log_p if log_p < -_TIE else 0.0
    return found


def holm(p_values: np.ndarray) -> np.ndarray:
    """Each p, corrected for there being so many (Holm, 1979)."""
    order = np.argsort(p_values, kind="stable")
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.asarray(np.minimum(corrected, 1))
