"""ROC, cumulative response, lift and profit: all from one ranking of the rows by score."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

_POINTS = 200


@dataclass(frozen=True)
class Ranking:
    """At each threshold, from one that targets nothing: the rows that score at least that."""

    thresholds: np.ndarray
    hits: np.ndarray
    misses: np.ndarray
    steps: np.ndarray
    """Each row's threshold."""

    @classmethod
    def of(cls, is_positive: np.ndarray, scores: np.ndarray) -> "Ranking":
        negated, step = np.unique(-scores, return_inverse=True)
        hits, misses = (
            np.bincount(step[some] + 1, minlength=len(negated) + 1).cumsum()
            for some in (is_positive, ~is_positive)
        )
        return cls(np.append(np.inf, -negated), hits, misses, step + 1)

    @property
    def auc(self) -> float:
        pairs = float(self.hits[-1]) * self.misses[-1]
        return float(np.trapezoid(self.hits, self.misses) / pairs) if pairs else np.nan

    @property
    def targeted(self) -> np.ndarray:
        return np.asarray((self.hits + self.misses) / (self.hits[-1] + self.misses[-1]))

    def placements(self, is_positive: np.ndarray) -> np.ndarray:
        """For each row, the share of the other side that it is rightly ranked against."""
        hits, misses = (
            (one[self.steps] + one[self.steps - 1]) / (2 * one[-1])
            for one in (self.hits, self.misses)
        )
        return np.where(is_positive, 1 - misses, hits)

    def profits(self, benefit: float, cost: float) -> np.ndarray:
        return np.asarray(self.hits * benefit - self.misses * cost, float)

    def table(self, name: str, profits: np.ndarray | None) -> pa.Table:
        """Points spread evenly along the ROC curve, and the most profitable one."""
        with np.errstate(invalid="ignore"):
            response, alarms = self.hits / self.hits[-1], self.misses / self.misses[-1]
            lift = response / self.targeted
        columns = {
            "threshold": self.thresholds,
            "targeted_share": self.targeted,
            "true_positive_rate": response,
            "false_positive_rate": alarms,
            "lift": lift,
        }
        points = np.arange(len(response))
        if len(points) > _POINTS + 1:
            points = np.searchsorted(response + alarms, np.linspace(0, 2, _POINTS + 1))
        if profits is not None:
            columns["profit"] = profits
            points = np.append(points, profits.argmax())
        points = np.unique(points)
        kept = {key: pa.array(values[points], from_pandas=True) for key, values in columns.items()}
        return pa.table({"class": pa.repeat(name, len(points))} | kept)
