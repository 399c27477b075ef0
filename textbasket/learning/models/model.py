"""A learner and its weighting, fitted together to some rows and to nothing else."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array, hstack

from textbasket.algebra import unit_rows
from textbasket.learning.models.methods import Method, Problem, constant
from textbasket.learning.models.predictors import Predictor
from textbasket.learning.settings import Features
from textbasket.learning.splits import folds_of
from textbasket.learning.weighting import Weighting

_INNER_FOLDS = 3
# A text has as many pairs as words, and each is rarer, so at full weight they would drown them.
_PHRASE_WEIGHT = 0.6
# With more rows than this, a phrase of just one row is most of the model and none of its skill.
_ROWS_FOR_LONE_PHRASES = 5000
# How long a row's vector is, beside its words' 1.
_VECTOR_LENGTH = 2.0


@dataclass(frozen=True)
class Inputs:
    """What a model sees of some rows."""

    counts: csr_array
    vectors: np.ndarray | None

    def __getitem__(self, rows: np.ndarray) -> "Inputs":
        return Inputs(self.counts[rows], None if self.vectors is None else self.vectors[rows])


@dataclass(frozen=True)
class Encoding:
    """Inputs as one matrix: the weighted words or items, and then any vector."""

    weighting: Weighting
    origin: np.ndarray | None
    """The fitted rows' mean vector. What they all share tells none of them apart."""
    length: float = _VECTOR_LENGTH

    def __call__(self, inputs: Inputs, sparse: bool) -> Any:
        words = self.weighting(inputs.counts)
        if self.origin is None or inputs.vectors is None:
            return words
        vectors = (inputs.vectors - self.origin) * inputs.vectors.any(axis=1, keepdims=True)
        vectors = unit_rows(vectors) * self.length
        if not sparse and not words.shape[1]:
            return vectors
        rows, width = vectors.shape
        index = np.int32 if vectors.size < 2**31 else np.int64
        columns = np.tile(np.arange(width, dtype=np.int32), rows)
        full = (vectors.ravel(), columns, np.arange(rows + 1, dtype=index) * width)
        return hstack([words.astype(np.float32), csr_array(full, vectors.shape)], format="csr")


@dataclass(frozen=True)
class Model:
    method: Method
    setting: Any
    encoding: Encoding
    predictor: Predictor
    classes: int
    known: np.ndarray
    """The classes that it saw, which are the predictor's columns."""
    centre: float
    spread: float
    """A numeric label is learned as (label - centre) / spread, so that its unit has no say."""

    def apply(self, inputs: Inputs) -> tuple[np.ndarray, np.ndarray]:
        """Each row's prediction, and its score for every class."""
        outputs = self.predictor.outputs(self.encoding(inputs, self.method.is_linear))
        if not self.classes:
            return outputs[:, 0] * self.spread + self.centre, np.empty((len(outputs), 0))
        scores = np.full((len(outputs), self.classes), outputs.min(initial=0))
        scores[:, self.known] = outputs
        return self.known[outputs.argmax(axis=1)], scores + 0.0  # Never -0.


@dataclass(frozen=True)
class Learner:
    method: Method
    classes: int
    """0 for a numeric label."""
    features: Features
    phrases: np.ndarray | None
    """For documents: which terms have several words."""
    tune: bool
    seed: int

    def fit(self, inputs: Inputs, truth: np.ndarray, units: np.ndarray) -> Model:
        tunable = self.tune and len(np.unique(units)) >= 2 * _INNER_FOLDS
        setting = self._best_setting(inputs, truth, units) if tunable else self.method.values[0]
        return self._fit(inputs, truth, setting)

    def _best_setting(self, inputs: Inputs, truth: np.ndarray, units: np.ndarray) -> Any:
        losses = np.zeros(len(self.method.values))
        for train, test in folds_of(self.strata(truth), units, _INNER_FOLDS, self.seed):
            for place, setting in enumerate(self.method.values):
                predicted, _ = self._fit(inputs[train], truth[train], setting).apply(inputs[test])
                errors = predicted - truth[test]
                losses[place] += np.count_nonzero(errors) if self.classes else np.sum(errors**2)
        return self.method.values[losses.argmin()]

    def strata(self, truth: np.ndarray) -> np.ndarray:
        return truth if self.classes else np.zeros(len(truth), int)

    def _fit(self, inputs: Inputs, truth: np.ndarray, setting: Any) -> Model:
        vectors, is_text = inputs.vectors, self.phrases is not None
        origin = None if vectors is None else vectors.mean(axis=0, dtype=float).astype(np.float32)
        encoding = Encoding(self._weighting(inputs.counts), origin)
        matrix = encoding(inputs, self.method.is_linear)
        if self.classes:
            known, learned = np.unique(truth, return_inverse=True)
            centre, spread = 0.0, 1.0
        else:
            centre, spread = float(truth.mean()), float(truth.std() or 1)
            known, learned = np.zeros(0, int), (truth - centre) / spread
        problem = Problem(matrix, learned, len(known), is_text, vectors is not None, self.seed)
        can_learn = matrix.shape[1] and truth.min() < truth.max()
        predictor = self.method.fit(problem, setting) if can_learn else constant(problem)
        return Model(self.method, setting, encoding, predictor, self.classes, known, centre, spread)

    def _weighting(self, counts: csr_array) -> Weighting:
        pruning = self.features.pruning
        if not self.features.has_words:
            return Weighting(np.zeros(0, int), None, np.zeros(0))
        if self.phrases is None or self.method.name == "tree":
            return Weighting.fit(counts, None, pruning)
        is_large = counts.shape[0] > _ROWS_FOR_LONE_PHRASES and pruning.min_df is None
        fitted = Weighting.fit(counts, self.features.tf, pruning, 1 + (self.phrases & is_large))
        return replace(
            fitted, idf=fitted.idf * np.where(self.phrases[fitted.kept], _PHRASE_WEIGHT, 1)
        )
