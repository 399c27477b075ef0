"""The options of the learning stages, settled: what each step is given in their place."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import cast

from textbasket.core.errors import UsageError
from textbasket.core.run import Source
from textbasket.learning.options import ModelOptions, WeightOptions
from textbasket.text.counting.pruning import Pruning


@dataclass(frozen=True)
class Features:
    """Which features count, and how a document's counts are weighed."""

    pruning: Pruning = field(default_factory=Pruning)
    tf: str = "log"

    @classmethod
    def of(cls, options: WeightOptions, default_tf: str = "log") -> "Features":
        """From checked options."""
        return cls(Pruning.of(options), options.get("tf") or default_tf)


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
        return cls(Features.of(options), folds, holdout, tune, curve, predict)
