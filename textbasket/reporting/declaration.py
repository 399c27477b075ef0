"""The report, and its built-in sections."""

import importlib
from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal, Unpack

from textbasket.baskets.options import threshold_option
from textbasket.core.hooks import hookimpl
from textbasket.core.options import Option
from textbasket.core.result import Result
from textbasket.core.run import Source
from textbasket.core.sections import Findings, Section
from textbasket.core.stage import Stage
from textbasket.core.values import positive_share, share
from textbasket.kinds import EitherOptions, Kind
from textbasket.reporting.stage import page_stage
from textbasket.stages.learning import SUBJECT

_SECTIONS: list[tuple[str, str, Kind, str]] = [
    ("figures", "In figures", "baskets", "sales.figures"),
    ("items", "Best sellers", "baskets", "sales.best_sellers"),
    ("pairs", "Pairs", "baskets", "patterns.pairs"),
    ("rules", "Bought together", "baskets", "patterns.rules"),
    ("look-up", "Pick a product", "baskets", "patterns.look_up"),
    ("time", "Over time", "baskets", "sales.over_time"),
    ("next", "Bought next", "baskets", "following.bought_next"),
    ("size", "In figures", "documents", "vocabulary.size"),
    ("words", "Words and phrases", "documents", "vocabulary.words"),
    ("groups", "Groups compared", "documents", "vocabulary.groups"),
    ("topics", "Topics", "documents", "subjects.topics"),
    ("entities", "People, places and organisations", "documents", "subjects.entities"),
]
_for_texts = partial(Option, section="Documents")


class ReportOptions(EitherOptions, total=False):
    title: Annotated[str | None, Option("The heading of the page.", "TEXT")]
    skip: Annotated[
        str | Sequence[str], Option("Leave out this section, such as topics or entities.", "NAME")
    ]
    open_: Annotated[bool, Option("Show the page in a browser.")]
    min_support: Annotated[
        float | str | Fraction | None,
        threshold_option("The least share of baskets for a rule.", "SHARE", parse=positive_share),
    ]
    min_count: Annotated[int | None, threshold_option("The same as a number.", minimum=1)]
    min_confidence: Annotated[
        float | str | None,
        threshold_option("The least confidence of a rule; 20% by default.", "SHARE", parse=share),
    ]
    by: Annotated[
        str | None, _for_texts("Compare documents by this column, or by year, month...", "COL")
    ]
    k: Annotated[
        int | Literal["auto"] | None,
        _for_texts("How many topics; auto tries a range.", minimum=1, maximum=60),
    ]
    model: Annotated[
        str | Path | None, _for_texts("The spaCy pipeline that finds names.", "NAME|FOLDER")
    ]
    entity_words: Annotated[
        int | None,
        _for_texts("Look for names in a sample of N words; 150,000 by default.", minimum=1),
    ]


@page_stage(SUBJECT, "findings")
def report(source: Source, **options: Unpack[ReportOptions]) -> Result:
    """Write one page of findings, ready to send on.

    The page is one HTML file that works offline: NAME-report.html, unless -o names another. A
    sales export gives best sellers, rules and what is bought next; texts give words, topics and
    names. Any other format holds just the opening sentences.

    Example:
      textbasket report shop.csv
      textbasket report news.jsonl --title 'Local news' -o news.html
    """
    from textbasket.reporting.building import make_report

    return make_report(source, options)


def _find(place: str, read: Any) -> Findings:
    from textbasket.reporting.study import current_study

    module, function = place.split(".")
    sections = importlib.import_module(f"textbasket.reporting.sections.{module}")
    findings: Findings = getattr(sections, function)(current_study())
    return findings


@hookimpl
def textbasket_stages() -> list[Stage[...]]:
    return [report]


@hookimpl
def textbasket_sections() -> list[Section]:
    return [
        Section(name, title, kind, partial(_find, place)) for name, title, kind, place in _SECTIONS
    ]
