"""The options of `report`."""

from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal, TypedDict

from textbasket.baskets.options import Thresholds, threshold_option
from textbasket.core.options import Option
from textbasket.core.values import as_given, positive_share, share
from textbasket.kinds import EitherOptions

_for_texts = partial(Option, section="Documents")


class ReportThresholds(TypedDict, total=False):
    min_support: Annotated[
        float | str | Fraction | None,
        threshold_option("The least share of baskets for a rule.", "SHARE", parse=positive_share),
    ]
    min_count: Annotated[int | None, threshold_option("The same as a number.", minimum=1)]
    min_confidence: Annotated[
        float | str | None,
        threshold_option("The least confidence of a rule; 20% by default.", "SHARE", parse=share),
    ]


class DocumentChoices(TypedDict, total=False):
    by: Annotated[
        str | None, _for_texts("Compare documents by this column, or by year, month...", "COL")
    ]
    k: Annotated[
        int | Literal["auto"] | None,
        _for_texts("How many topics; auto tries a range.", minimum=1, maximum=60),
    ]
    codebook: Annotated[
        Any, _for_texts("Count these codes, as code does.", "FILE", parse=as_given, reads=True)
    ]
    model: Annotated[
        str | Path | None, _for_texts("The spaCy pipeline that finds names.", "NAME|FOLDER")
    ]
    entity_words: Annotated[
        int | None,
        _for_texts("Look for names in a sample of N words; 150,000 by default.", minimum=1),
    ]


class ReportOptions(EitherOptions, ReportThresholds, DocumentChoices, total=False):
    title: Annotated[str | None, Option("The heading of the page.", "TEXT")]
    skip: Annotated[
        str | Sequence[str], Option("Leave out this section, such as topics or entities.", "NAME")
    ]
    no_excerpts: Annotated[bool, Option("Leave all running text off the page.")]
    open_: Annotated[bool, Option("Show the page in a browser.")]


def least_support(options: ReportThresholds) -> Thresholds:
    return {"min_support": options["min_support"], "min_count": options["min_count"]}
