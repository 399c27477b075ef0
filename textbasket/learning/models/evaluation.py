"""Cross-validation, the same for classes and for numbers."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from textbasket.core.errors import DataError
from textbasket.core.notes import muted, note, warn
from textbasket.core.run import current_run
from textbasket.learning.fitting import map_fits
from textbasket.learning.models.methods import METHODS
from textbasket.learning.models.model import Learner, Model
from textbasket.learning.rows import Rows
from textbasket.learning.settings import Training
from textbasket.learning.splits import Split, folds_of, held_out
from textbasket.learning.weighting import Weighting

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
        self, rows: Rows, truth: np.ndarray, classes: int, method: str, training: Training
    ) -> None:
        if not rows.counts.nnz:
            raise DataError(f"{rows.source} has no {rows.feature_noun}s to learn from.")
        with muted():
            if not len(Weighting.fit(rows.counts, None, training.features.pruning).kept):
                raise DataError("No term is left to learn from. Lower --min-df or raise --max-df.")
        self.rows, self.truth, self.training = rows, truth, training
        self.holdout = training.holdout
        tf, pruning = training.features.tf if rows.is_text else None, training.features.pruning
        seed = current_run().seed
        self.learner = Learner(METHODS[method], classes, tf, pruning, training.tune, seed)
        self.measure = "accuracy" if classes else "mae"
        self._order = rows.content_order()

    def describe(self) -> str:
        how = f"{self.folds}-fold cross-validation"
        if self.holdout:
            how = f"a hold-out of {self.rows.several(len(self.tested.places))}"
        return f"Tested {self.learner.method.title} by {how}"

    @cached_property
    def folds(self) -> int:
        """A few documents in many pieces get a fold each, unless --folds says otherwise."""
        units = len(self._units[1])
        return self.training.folds or (min(units, FOLDS) if 1 < units < len(self.rows) else FOLDS)

    @cached_property
    def splits(self) -> list[Split]:
        units, firsts = self._units
        strata, seed = self.learner.strata(self.truth[self._order[firsts]]), self.learner.seed
        if self.holdout:
            splits = [held_out(strata, self.holdout, seed)]
        else:
            splits = folds_of(strata, min(self.folds, len(strata) + 1), seed)
        if not all(len(train) and len(test) for train, test in splits):
            flag = f"--holdout {float(self.holdout):g}" if self.holdout else f"--folds {self.folds}"
            raise DataError(
                f"{self.rows.source} has {self.rows.several(len(strata))} with a label, too few "
                f"for {flag}. Change that, or give more rows."
            )
        tests = (np.isin(units, test) for _, test in splits)
        return [(self._order[~tested], self._order[tested]) for tested in tests]

    @cached_property
    def _units(self) -> tuple[np.ndarray, np.ndarray]:
        """What is dealt into folds: the unit of each row in order, and each unit's first row."""
        if self.rows.are_pieces:
            wholes = self.rows.wholes().take(self._order).dictionary_encode().indices.to_numpy()
            firsts = np.unique(wholes, return_index=True)[1]
            strata = self.learner.strata(self.truth[self._order[firsts]])
            sizes = np.unique(strata, return_counts=True)[1]
            if 2 * sizes[sizes > 1].sum() > len(firsts):
                note(
                    "The pieces of a document are tested together, by a model that saw none of it.",
                    public=True,
                )
                return wholes, firsts
            # As with a file for each class and a text a line, where the pieces are the subject.
            warn(
                "Half the documents or more are alone in their class, so pieces are tested singly. "
                "That can flatter the score: it holds for new pieces of these documents, not for "
                "new documents.",
                public=True,
            )
        return (np.arange(len(self.rows)),) * 2

    @cached_property
    def tested(self) -> Tested:
        def run(fold: int) -> tuple[Any, ...]:
            train, test = self.splits[fold]
            model = self._fit(train)
            predicted, scores = model.apply(self.rows.counts[test])
            folds, means = np.full(len(test), fold + 1), np.full(len(test), model.centre)
            return test, folds, self.truth[test], predicted, scores, means, model.setting

        *columns, settings = zip(*map_fits(run, range(len(self.splits)), "Testing"), strict=True)
        places, folds, truth, predicted, scores, means = map(np.concatenate, columns)
        return Tested(places, folds, truth, predicted, scores, means, list(settings))

    @cached_property
    def model(self) -> Model:
        """Fitted to all the rows. No reported score comes from it."""
        return map_fits(self._fit, [self._order], "Learning")[0]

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
            train = train[held_out(strata, share, self.learner.seed)[1]]
            model = self._fit(train)
            seen, unseen = (
                self._score(self.truth[some], model.apply(self.rows.counts[some])[0])
                for some in (train, test)
            )
            return len(train), unseen, seen

        fewest = min(len(train) for train, _ in self.splits)
        shares = [
            s for s in _LEARNING_SHARES if s == 1 or s * fewest >= max(self.learner.classes, 2)
        ]
        tasks = [(share, split) for share in shares for split in self.splits]
        found = np.reshape(map_fits(run, tasks, "Learning curve"), (len(shares), -1, 3))
        rows, unseen, seen = found.mean(axis=1).T
        columns = {"rows": np.rint(rows).astype(np.int64), self.measure: unseen}
        return pa.table(columns | {f"training_{self.measure}": seen})

    def _fit(self, places: np.ndarray) -> Model:
        return self.learner.fit(self.rows.counts[places], self.truth[places])

    def _score(self, truth: np.ndarray, predicted: np.ndarray) -> float:
        return float(
            np.mean(truth == predicted if self.learner.classes else abs(truth - predicted))
        )
