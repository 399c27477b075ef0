"""The metrics of `classify`, for the tested rows under any weights."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from textbasket.learning.experiments.curves import Ranking
from textbasket.learning.experiments.evaluation import Tested
from textbasket.learning.rows import group_sums, membership

Stakes = tuple[float, float]
"""The benefit of a true positive, and the cost of a false one."""


@dataclass(frozen=True)
class ClassMetrics:
    tested: Tested
    sizes: np.ndarray
    """Of each class, among the rows that could be tested."""
    target: int | None
    stakes: Stakes | None

    def ranking(self, place: int) -> Ranking:
        return Ranking.of(self.tested.truth == place, self.tested.scores[:, place])

    def figures(self, weights: np.ndarray) -> dict[str, np.ndarray]:
        hits, actual, predicted = np.split(self._tallies @ weights, 3)
        total, largest = actual.sum(axis=0), self.sizes.argmax()
        accuracy, chance = hits.sum(axis=0) / total, (actual * predicted).sum(axis=0) / total**2
        # A hold-out's own share of the largest class may differ a little from that of all rows.
        shift = self.sizes[largest] / self.sizes.sum() - np.mean(self.tested.truth == largest)
        counted = (actual > 0) & self.averaged[:, None]
        figures = {
            "accuracy": accuracy,
            "baseline": np.clip(actual[largest] / total + shift, 0, 1),
            "kappa": (accuracy - chance) / (1 - chance),
            **{
                name: (values * counted).sum(axis=0) / counted.sum(axis=0)
                for name, values in _rates(hits, actual, predicted).items()
            },
        }
        areas, influence = self._areas
        moved = np.einsum("i,ij->j", influence, weights - 1)
        figures["auc"] = np.clip(areas[self.averaged].mean() + moved, 0, 1)
        return figures | self._profit(weights)

    def each_class(self) -> dict[str, np.ndarray]:
        hits, actual, predicted = np.split(self._tallies.sum(axis=1).astype(np.int64), 3)
        return {"count": actual, **_rates(hits, actual, predicted), "auc": self._areas[0]}

    @cached_property
    def averaged(self) -> np.ndarray:
        if self.target is None:
            return np.bincount(self.tested.truth, minlength=len(self.sizes)) > 0
        return np.asarray(np.arange(len(self.sizes)) == self.target)

    @cached_property
    def _tallies(self) -> csr_array:
        """Times the weights, it gives each class's hits, its rows, and its predictions."""
        truth, predicted, classes = self.tested.truth, self.tested.predicted, len(self.sizes)
        rows, right = np.arange(len(truth)), truth == predicted
        tallies = np.concatenate([truth[right], classes + truth, 2 * classes + predicted])
        counted = np.concatenate([rows[right], rows, rows])
        return membership(tallies, counted, (3 * classes, len(truth)))

    @cached_property
    def _areas(self) -> tuple[np.ndarray, np.ndarray]:
        """Each class's AUC, and how far one more copy of each row would move their mean.

        To rank every resample again would take longer than the fits. This is DeLong's first-order
        account of it.
        """
        truth = self.tested.truth
        areas, influence = np.full(len(self.sizes), np.nan), np.zeros(len(truth))
        for place in np.unique(truth).tolist() if truth.min() < truth.max() else ():
            own, ranking = truth == place, self.ranking(place)
            areas[place] = ranking.auc
            if self.averaged[place]:
                peers = np.where(own, ranking.hits[-1], ranking.misses[-1])
                influence += (ranking.placements(own) - areas[place]) / peers
        return areas, influence / self.averaged.sum()

    @cached_property
    def _target_ranking(self) -> Ranking:
        return self.ranking(self.target or 0)

    def _profit(self, weights: np.ndarray) -> dict[str, np.ndarray]:
        if self.stakes is None:
            return {}
        ranking, (benefit, cost) = self._target_ranking, self.stakes
        worth = np.where(self.tested.truth == self.target, benefit, -cost)[:, None]
        profits, targeted = (
            group_sums(one, ranking.steps, len(ranking.hits)).cumsum(axis=0)
            for one in (worth * weights, weights)
        )
        best = profits.argmax(axis=0), np.arange(weights.shape[1])
        return {"best_profit": profits[best], "best_share": targeted[best] / targeted[-1]}


def _rates(hits: np.ndarray, actual: np.ndarray, predicted: np.ndarray) -> dict[str, np.ndarray]:
    return {
        "precision": hits / np.maximum(predicted, 1),
        "recall": hits / np.maximum(actual, 1),
        "f1": 2 * hits / np.maximum(actual + predicted, 1),
    }
