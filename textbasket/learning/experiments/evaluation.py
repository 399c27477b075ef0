"""Cross-validation, the same for classes and for numbers."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.core.errors import DataError
from textbasket.core.notes import muted
from textbasket.core.run import current_run
from textbasket.learning.experiments.units import units_of
from textbasket.learning.fitting import map_fits, map_quietly
from textbasket.learning.models.methods import Method
from textbasket.learning.models.model import Inputs, Learner, Model
from textbasket.learning.rows import Rows
from textbasket.learning.settings import Features, Training
from textbasket.learning.splits import Split, folds_of, held_out
from textbasket.learning.weighting import Weighting
from textbasket.text.words.forms import flags

FOLDS = 5
_LEARNING_SHARES = (0.05, 0.1, 0.2, 0.4, 0.7, 1)


@dataclass(frozen=True)
class Tested:
    """What models said of rows that they had not seen."""

    places: np.ndarray
    folds: np.ndarray
    truth: np.ndarray
    predicted: np.ndarray
    scores: np.ndarray
    training_means: np.ndarray
    settings: list[Any]
    """Each fold's."""


class Experiment:
    """One method on one set of labelled rows. Each part is run when it is first needed."""

    def __init__(
        self, rows: Rows, truth: np.ndarray, classes: int, method: Method, training: Training
    ) -> None:
        features = training.features
        if features.has_words:
            _require_features(rows, features)
        self.rows, self.truth, self.training = rows, truth, training
        self.holdout = training.holdout
        phrases = flags(pc.match_substring(rows.features, " ")) if rows.is_text else None
        seed = current_run().seed
        self.learner = Learner(method, classes, features, phrases, training.tune, seed)
        self.measure = "accuracy" if classes else "mae"
        self._order = rows.content_order()
        self.units = units_of(rows, self.learner.strata(truth), self._order)
        self._map = map_fits if method.needs_scikit_learn(rows.is_text, classes) else map_quietly

    def describe(self) -> str:
        how = f"{self.folds}-fold cross-validation"
        if self.holdout:
            how = f"a hold-out of {self.rows.several(len(self.tested.places))}"
        return f"Tested {self.learner.method.title} by {how}"

    @cached_property
    def folds(self) -> int:
        """A few documents in many pieces get a fold each, unless --folds says otherwise."""
        units = len(np.unique(self.units))
        return self.training.folds or (min(units, FOLDS) if 1 < units < len(self.rows) else FOLDS)

    @cached_property
    def too_small(self) -> np.ndarray:
        """The classes that have fewer rows than folds, or only rows that are tied together."""
        classes = self.learner.classes
        apart = np.unique(self.units * classes + self.truth) % classes
        needed = 2 if self.holdout else self.folds
        return np.asarray((np.bincount(self.truth) < needed) | (np.bincount(apart) < 2))

    @cached_property
    def splits(self) -> list[Split]:
        """Classes that are too small are always learned from, as the final model does."""
        order, seed = self._order, self.learner.seed
        dealt = order[~self.too_small[self.truth[order]]] if self.learner.classes else order
        strata, units = self.learner.strata(self.truth[dealt]), self.units[dealt]
        count = len(np.unique(units))
        if self.holdout:
            splits = [held_out(strata, units, self.holdout, seed)]
        else:
            splits = folds_of(strata, units, min(self.folds, count + 1), seed)
        if not all(len(train) and len(test) for train, test in splits):
            flag = f"--holdout {float(self.holdout):g}" if self.holdout else f"--folds {self.folds}"
            tied = ", counting those that are tested together as one" * (count < len(dealt))
            raise DataError(
                f"{self.rows.source} has {self.rows.several(count)} with a label, too few "
                f"for {flag}{tied}. Change that, or give more rows."
            )
        tests = (dealt[test] for _, test in splits)
        return [(order[~np.isin(self.units[order], self.units[test])], test) for test in tests]

    @cached_property
    def tested(self) -> Tested:
        splits = self.splits

        def run(fold: int) -> tuple[Any, ...]:
            train, test = splits[fold]
            model, inputs = self._fit(train)
            predicted, scores = model.apply(inputs[test])
            folds, means = np.full(len(test), fold + 1), np.full(len(test), model.centre)
            return test, folds, self.truth[test], predicted, scores, means, model.setting

        *columns, settings = zip(*self._map(run, range(len(splits)), "Testing"), strict=True)
        places, folds, truth, predicted, scores, means = map(np.concatenate, columns)
        return Tested(places, folds, truth, predicted, scores, means, list(settings))

    @cached_property
    def model(self) -> Model:
        """Fitted to all the rows. No reported score comes from it."""
        inputs, order = Inputs(self.rows.counts, self.rows.vectors), self._order
        fit = partial(self.learner.fit, truth=self.truth[order], units=self.units[order])
        return self._map(fit, [inputs[order]], "Learning")[0]

    def fold_table(self) -> pa.Table:
        tested, rows = self.tested, []
        for fold, setting in enumerate(tested.settings, 1):
            own = tested.folds == fold
            score = self._score(tested.truth[own], tested.predicted[own])
            shown = f"{self.learner.method.setting} = {setting}"
            rows.append({"fold": fold, "rows": own.sum(), self.measure: score, "setting": shown})
        return pa.Table.from_pylist(rows)

    def learning_curve(self) -> pa.Table:
        """The same test rows throughout, with a growing part of each fold's training rows."""

        def run(task: tuple[float, Split]) -> tuple[int, float, float]:
            share, (train, test) = task
            strata = self.learner.strata(self.truth[train])
            train = train[held_out(strata, np.arange(len(train)), share, self.learner.seed)[1]]
            model, inputs = self._fit(train)
            seen, unseen = (
                self._score(self.truth[some], model.apply(inputs[some])[0])
                for some in (train, test)
            )
            return len(train), unseen, seen

        fewest = min(len(train) for train, _ in self.splits)
        shares = [
            s for s in _LEARNING_SHARES if s == 1 or s * fewest >= max(self.learner.classes, 2)
        ]
        tasks = [(share, split) for share in shares for split in self.splits]
        found = np.reshape(self._map(run, tasks, "Learning curve"), (len(shares), -1, 3))
        rows, unseen, seen = found.mean(axis=1).T
        columns = {"rows": np.rint(rows).astype(np.int64), self.measure: unseen}
        return pa.table(columns | {f"training_{self.measure}": seen})

    def _fit(self, train: np.ndarray) -> tuple[Model, Inputs]:
        """And all the rows, with any bins and fills learned from those alone."""
        rows = self.rows
        inputs = Inputs(
            rows.counts if rows.cells is None else rows.cells.counts(train), rows.vectors
        )
        return self.learner.fit(inputs[train], self.truth[train], self.units[train]), inputs

    def _score(self, truth: np.ndarray, predicted: np.ndarray) -> float:
        return float(
            np.mean(truth == predicted if self.learner.classes else abs(truth - predicted))
        )


def _require_features(rows: Rows, features: Features) -> None:
    if not rows.counts.nnz:
        raise DataError(f"{rows.source} has no {rows.feature_noun}s to learn from.")
    with muted():
        if features.pruning and not len(Weighting.fit(rows.counts, None, features.pruning).kept):
            raise DataError("No term is left to learn from. Lower --min-df or raise --max-df.")
