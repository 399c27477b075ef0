"""The report, and its built-in sections."""

import importlib
from functools import partial
from typing import Any, Unpack

from textbasket.core.hooks import hookimpl
from textbasket.core.result import Result
from textbasket.core.run import Source
from textbasket.core.sections import Findings, Section
from textbasket.kinds import Kind
from textbasket.reporting.options import ReportOptions
from textbasket.reporting.stage import page_stage
from textbasket.reporting.study import Study
from textbasket.stages.learning import SUBJECT
from textbasket.stages.stage import Stage

_SECTIONS: list[tuple[str, str, Kind, str]] = [
    ("figures", "In figures", "baskets", "sales.figures"),
    ("items", "Best sellers", "baskets", "sales.best_sellers"),
    ("rules", "Bought together", "baskets", "patterns.rules"),
    ("pairs", "Pairs", "baskets", "patterns.pairs"),
    ("changes", "What changed", "baskets", "changes.changes"),
    ("time", "Over time", "baskets", "timing.over_time"),
    ("next", "Bought next", "baskets", "following.bought_next"),
    ("look-up", "Pick a product", "baskets", "products.look_up"),
    ("size", "In figures", "documents", "vocabulary.size"),
    ("codes", "Codes", "documents", "codes.codes"),
    ("words", "Words and phrases", "documents", "vocabulary.words"),
    ("groups", "Groups compared", "documents", "grouping.groups"),
    ("topics", "Topics", "documents", "subjects.topics"),
    ("entities", "People, places and organisations", "documents", "entities.entities"),
]


@page_stage(SUBJECT, "findings", ["--title", "--by", "--codebook", "--skip", "--open", "--output"])
def report(source: Source, **options: Unpack[ReportOptions]) -> Result:
    """Write one page of findings, ready to send on.

    The page is one HTML file that works offline: NAME-report.html, unless -o names another. A
    sales export gives best sellers, rules and what is bought next; texts give words, topics and
    names. Any other format holds just the opening sentences. In Python, the page's path is the
    second argument: report(source, output).

    Example:
      textbasket report shop.csv
      textbasket report news.jsonl --title 'Local news' -o news.html
    """
    from textbasket.reporting.building import make_report

    return make_report(source, options)


def _find(place: str, study: Study[Any]) -> Findings:
    """Sections are imported on use, so that --help stays quick."""
    module, function = place.split(".")
    sections = importlib.import_module(f"textbasket.reporting.sections.{module}")
    findings: Findings = getattr(sections, function)(study)
    return findings


@hookimpl
def textbasket_stages() -> list[Stage[...]]:
    return [report]


@hookimpl
def textbasket_sections() -> list[Section]:
    return [
        Section(name, title, kind, partial(_find, place), takes="study")
        for name, title, kind, place in _SECTIONS
    ]
