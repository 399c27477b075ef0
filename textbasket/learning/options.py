"""The options that the stages over either kind of source share. Nothing heavy is imported."""

from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

from textbasket.core.options import Option
from textbasket.core.values import as_given, inner_share
from textbasket.kinds import EitherOptions
from textbasket.reading.options import reading_option
from textbasket.text.embeddings.options import EmbeddingOptions, meaning_option
from textbasket.text.options import LONGEST_NGRAM, word_option

test_option = partial(Option, section="Testing")


def is_given(checked: object) -> bool:
    """An option's value may be a table or an array, which has no truth of its own."""
    return bool(checked) if isinstance(checked, bool | tuple) else checked is not None


class MatrixOptions(EitherOptions, total=False):
    per: Annotated[
        Literal["basket", "customer"] | None,
        reading_option("A row for each basket (the default), or for all that a customer bought."),
    ]
    ngrams: Annotated[
        int | None,
        word_option(
            "Count runs of 1 to N words that stand side by side; 1 by default, or 2 for a model "
            "of short texts.",
            minimum=1,
            maximum=LONGEST_NGRAM,
        ),
    ]


class WeightOptions(MatrixOptions, EmbeddingOptions, total=False):
    features: Annotated[
        Literal["words", "embedding", "both"] | None,
        meaning_option("Go by the words (the default), by a sentence encoder's vector, or both."),
    ]
    tf: Annotated[
        Literal["count", "relative", "log", "binary"] | None,
        word_option("TF-IDF's first factor: by default count for similar, and otherwise log."),
    ]


class ModelOptions(WeightOptions, total=False):
    predict: Annotated[
        Any,
        Option(
            "Learn from all the rows, then label this source's.",
            "SOURCE",
            parse=as_given,
            reads=True,
        ),
    ]
    save: Annotated[Path | None, Option("Write the model of all the rows here.", writes=True)]
    model: Annotated[Path | None, Option("Label the source with a saved model; learn nothing.")]
    tune: Annotated[bool, Option("Try a few settings inside each fold, and use the best.")]
    folds: Annotated[int | None, test_option("Folds of cross-validation; 5 by default.", minimum=2)]
    fold_by: Annotated[
        str | None,
        test_option(
            "Rows with one value in this column share a fold, as copies of a text and a "
            "customer's baskets do by default. 'none' deals out every row singly.",
            "COL",
        ),
    ]
    holdout: Annotated[
        float | str | Fraction | None,
        test_option(
            "Test once, on this share of the rows, drawn at random.", "SHARE", parse=inner_share
        ),
    ]
    learning_curve: Annotated[
        bool, test_option("Add the table learning: the score with less and less to learn from.")
    ]
