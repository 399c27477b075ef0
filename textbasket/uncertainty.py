"""How far a share can be trusted, and whether two differ.

The interval is Wilson's (1927). For cases that come in clusters it is taken at their effective
number, which the scatter between the clusters gives.
"""

import math
from dataclasses import astuple, dataclass

import numpy as np

from textbasket.execution.kernels import helper, kernel

Z = 1.959963984540054
"""The standard errors to each side of a 95% interval."""
_TIE = 1e-7
"""Two tables this close in log probability are equally likely."""


def wilson(share: np.ndarray, n: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The 95% interval of a share of n cases. With none, it is 0 to 1."""
    centre = n * share + Z**2 / 2
    reach = Z * np.sqrt(n * share * (1 - share) + Z**2 / 4)
    low, high = (centre - reach) / (n + Z**2), (centre + reach) / (n + Z**2)
    return np.where(share > 0, low, 0.0), np.where(share < 1, high, 1.0)


@dataclass(frozen=True)
class Shares:
    """Sums over independent units, each of which has some `hits` among its `cases`."""

    hits: np.ndarray
    cases: np.ndarray
    units: np.ndarray
    hits_squared: np.ndarray
    hits_by_cases: np.ndarray
    cases_squared: np.ndarray

    @classmethod
    def of_single_cases(cls, hits: np.ndarray, cases: np.ndarray) -> "Shares":
        return cls(hits, cases, cases, hits, hits, cases)

    @property
    def share(self) -> np.ndarray:
        return np.asarray(self.hits / np.maximum(self.cases, 1))

    def interval(self, *, graded: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """`graded` says that a case can be a hit in part, which tells more than yes or no."""
        return wilson(self.share, self.effective_cases(graded=graded))

    def effective_cases(self, *, graded: bool = False) -> np.ndarray:
        """So many independent cases would tell as much."""
        if not graded and np.array_equal(self.cases, self.units):
            return self.cases
        share, cases = self.share, np.maximum(self.cases, 1).astype(float)
        scatter = self.hits_squared - 2 * share * self.hits_by_cases + share**2 * self.cases_squared
        # A few units may agree by luck, so one more is imagined that varies as much as can be.
        worst = share * (1 - share) / np.maximum(self._fewest, 1)
        variance = scatter / cases**2 + worst / np.maximum(self.units, 1)
        seen = np.divide(share * (1 - share), variance, np.zeros(len(share)), where=worst > 1e-12)
        return np.asarray(np.clip(seen, self._fewest, None if graded else self.cases))

    @property
    def _fewest(self) -> np.ndarray:
        """The effective cases if those of a unit always agree."""
        return np.asarray(self.cases.astype(float) ** 2 / np.maximum(self.cases_squared, 1))

    def p_against(self, others: "Shares") -> np.ndarray:
        """Fisher's two-sided test, on their parts of the effective cases of both."""
        both = Shares(*map(np.add, astuple(self), astuple(others)))
        effective, sizes = both.effective_cases(), []
        for one in (self, others):
            parts = one.cases / np.maximum(both.cases, 1), one._fewest / np.maximum(both._fewest, 1)
            sizes.append(np.rint(effective * np.minimum(*parts)))
        hits = np.rint(self.share * sizes[0]), np.rint(others.share * sizes[1])
        return fisher(hits[0], sizes[0], hits[1], sizes[1])


def fisher(
    hits: np.ndarray, cases: np.ndarray | int, other_hits: np.ndarray, other_cases: np.ndarray | int
) -> np.ndarray:
    """Fisher's exact two-sided p: the chance of a table that is no likelier than this one."""
    cells = np.array(np.broadcast_arrays(hits, cases, other_hits, other_cases), np.int64)
    logs = log_factorials(int((cells[1] + cells[3]).max(initial=0)))
    return np.asarray(np.exp(fisher_log_p(cells[::2].T.copy(), cells[1::2].T.copy(), logs)))


@kernel
def log_factorials(most: int) -> np.ndarray:
    logs = np.empty(most + 1)
    for number in range(most + 1):
        logs[number] = math.lgamma(number + 1)
    return logs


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
