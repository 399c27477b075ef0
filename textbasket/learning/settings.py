"""The options of the learning stages, settled: what each step is given in their place."""

from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import cast

from textbasket.core.errors import UsageError
from textbasket.core.notes import note_unused
from textbasket.core.run import Source
from textbasket.learning.options import ModelOptions, WeightOptions
from textbasket.text.counting.pruning import Pruning
from textbasket.text.words.stop_lists import Keep

WORDS_SHARE = 1 / 3
"""Of the likeness of two documents, where both their words and their vectors count."""


@dataclass(frozen=True)
class Needs:
    """What a stage asks of the reading. The word options overrule the first three."""

    keep: Keep = None
    drop: tuple[str, ...] = ()
    pairs: bool = False
    """In short texts, count every word and every pair of words."""
    vectors: bool = False
    ties: bool = False
    """Find which rows must share a fold."""
    fold_by: str | None = None


@dataclass(frozen=True)
class Features:
    """Which features count, and how a document's counts are weighed."""

    pruning: Pruning = field(default_factory=Pruning)
    tf: str = "log"
    kind: str = "words"
    """Or embedding, or both."""

    @classmethod
    def of(cls, options: WeightOptions, default_tf: str = "log") -> "Features":
        """From checked options."""
        given = options.get("vectors") is not None
        kind = options.get("features") or ("embedding" if given else "words")
        if kind == "words" and (given or options.get("embedding_model")):
            flag = "--vectors" if given else "--embedding-model"
            note_unused(flag, "it needs --features embedding or --features both")
        return cls(Pruning.of(options), options.get("tf") or default_tf, kind)

    @property
    def has_words(self) -> bool:
        return self.kind != "embedding"

    @property
    def has_vectors(self) -> bool:
        return self.kind != "words"


@dataclass(frozen=True)
class Training:
    """How `classify` and `regress` fit a model, test it, and use it."""

    features: Features = field(default_factory=Features)
    folds: int | None = None
    """None leaves the number open."""
    holdout: Fraction | None = None
    tune: bool = False
    learning_curve: bool = False
    predict: Source = None
    save: Path | None = None

    @classmethod
    def of(cls, options: ModelOptions) -> "Training":
        """From checked options."""
        folds, predict = options.get("folds"), options.get("predict")
        holdout = cast(Fraction | None, options.get("holdout"))
        if isinstance(predict, str) and not predict:
            raise UsageError("--predict is empty. Give it the file or folder to label.")
        if holdout and folds:
            raise UsageError("--holdout and --folds are two ways to test. Choose one.")
        tune, curve = bool(options.get("tune")), bool(options.get("learning_curve"))
        features = Features.of(options)
        if predict is not None and features.has_vectors and options.get("vectors") is not None:
            raise UsageError(
                "--vectors has no rows for the documents of --predict. Use --save, and then "
                "--model with their own --vectors."
            )
        return cls(features, folds, holdout, tune, curve, predict, options.get("save"))
