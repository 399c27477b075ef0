"""Shares of cases that come in clusters. Intervals and tests are taken at their effective number,
which the scatter between the clusters gives."""

from dataclasses import astuple, dataclass

import numpy as np

from textbasket.uncertainty.fisher import fisher
from textbasket.uncertainty.intervals import wilson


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
