"""A learner and its weighting, fitted together to some rows and to nothing else."""

import threading
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from textbasket.learning.models.methods import METHODS, Method, Problem
from textbasket.learning.splits import folds_of
from textbasket.learning.weighting import Weighting
from textbasket.text.counting.pruning import Pruning

_INNER_FOLDS = 3
# LIBLINEAR has one random stream for the whole process, so fits side by side would not repeat.
_LIBLINEAR = threading.Lock()


@dataclass(frozen=True)
class Model:
    weighting: Weighting
    estimator: Any
    setting: Any
    classes: int
    centre: float
    spread: float
    """A numeric label is learned as (label - centre) / spread, so that its unit has no say."""

    def apply(self, counts: csr_array) -> tuple[np.ndarray, np.ndarray]:
        """Each row's prediction, and its score for every class."""
        matrix, estimator = self.weighting(counts), self.estimator
        if not self.classes:
            predicted = estimator.predict(matrix) * self.spread + self.centre
            return predicted, np.empty((len(predicted), 0))
        if hasattr(estimator, "predict_proba"):
            known, floor = estimator.predict_proba(matrix), 0.0
        else:
            known = estimator.decision_function(matrix)
            known = np.column_stack([-known, known]) if known.ndim == 1 else known
            floor = known.min()
        scores = np.full((len(known), self.classes), floor)
        scores[:, estimator.classes_] = known
        return estimator.classes_[known.argmax(axis=1)], scores + 0.0  # Never -0.


@dataclass(frozen=True)
class Learner:
    method: Method
    classes: int
    """0 for a numeric label."""
    tf: str | None
    pruning: Pruning
    tune: bool
    seed: int

    def fit(self, counts: csr_array, truth: np.ndarray) -> Model:
        tunable = self.tune and len(truth) >= 2 * _INNER_FOLDS
        setting = self._best_setting(counts, truth) if tunable else self.method.values[0]
        return self._fit(counts, truth, setting)

    def _best_setting(self, counts: csr_array, truth: np.ndarray) -> Any:
        losses = np.zeros(len(self.method.values))
        for train, test in folds_of(self.strata(truth), _INNER_FOLDS, self.seed):
            for place, setting in enumerate(self.method.values):
                predicted, _ = self._fit(counts[train], truth[train], setting).apply(counts[test])
                errors = predicted - truth[test]
                losses[place] += np.count_nonzero(errors) if self.classes else np.sum(errors**2)
        return self.method.values[losses.argmin()]

    def strata(self, truth: np.ndarray) -> np.ndarray:
        return truth if self.classes else np.zeros(len(truth), int)

    def _fit(self, counts: csr_array, truth: np.ndarray, setting: Any) -> Model:
        weighting = Weighting.fit(
            counts, None if self.method.on_presence else self.tf, self.pruning
        )
        problem = Problem(len(truth), len(weighting.kept), self.classes, self.seed)
        if problem.features and truth.min() < truth.max():
            estimator = self.method.build(problem, setting)
        else:
            estimator = problem.estimator("dummy", "Dummy")
        centre, spread = (0, 1) if self.classes else (truth.mean(), truth.std() or 1)
        matrix = weighting(counts)
        with _LIBLINEAR if self.method is METHODS["svm"] else nullcontext():
            estimator.fit(matrix, truth if self.classes else (truth - centre) / spread)
        return Model(weighting, estimator, setting, self.classes, centre, spread)
