"""`report` from end to end: read once, and ask each section for its findings."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from textbasket.core.blame import one_line
from textbasket.core.errors import PluginError, TextbasketError, UsageError, did_you_mean
from textbasket.core.notes import logger
from textbasket.core.options import declare_group, flag_of
from textbasket.core.registry import provided
from textbasket.core.result import Result
from textbasket.core.run import Source
from textbasket.core.sections import Findings, Section
from textbasket.kinds import Kind, settled_kind
from textbasket.reporting.options import (
    DocumentChoices,
    ReportOptions,
    ReportThresholds,
    least_support,
)
from textbasket.reporting.page.shown_sections import ShownSection
from textbasket.reporting.study import NothingToShow, Study

if TYPE_CHECKING:
    from textbasket.baskets.baskets import Baskets
    from textbasket.text.corpus.corpus import Corpus

_TITLES = {"baskets": "What sells, and what sells together", "documents": "What the texts say"}
_OWN_OPTIONS: dict[Kind, type] = {"baskets": ReportThresholds, "documents": DocumentChoices}


class Report(Result):
    """Its one table has the opening sentences."""

    def __init__(self, title: str, sections: Sequence[ShownSection]) -> None:
        rows = [
            {"section": section.name, "subject": subject, "finding": "".join(sentence)}
            for section in sections
            for subject, sentences in section.headlines.items()
            for sentence in sentences
        ]
        schema = pa.schema(dict.fromkeys(("section", "subject", "finding"), pa.string()))
        super().__init__({"findings": pa.Table.from_pylist(rows, schema)})
        self.title, self.sections = title, sections


def make_report(source: Source, options: ReportOptions) -> Report:
    sections = provided("sections")
    skipped = {name.strip() for names in options["skip"] for name in names.split(",")}
    if unknown := sorted(skipped - sections.keys()):
        raise UsageError(
            f"There is no section {unknown[0]!r}.{did_you_mean(unknown[0], sections)} "
            f"--skip takes {', '.join(sections)}."
        )
    if options["codebook"] is None:
        skipped.add("codes")
    flags = {kind: _first_given(group, options) for kind, group in _OWN_OPTIONS.items()}
    with settled_kind(source, options, flags) as (kind, source):
        study = open_study(kind, source, options)
    shown = [
        _shown(section, study)
        for name, section in sections.items()
        if section.source == kind and name not in skipped
    ]
    return Report(options["title"] or _TITLES[kind], shown)


def open_study(kind: Kind, source: Source, options: ReportOptions) -> Study[Any]:
    """Read the source, with the report's checked options."""
    return Study((_baskets if kind == "baskets" else _corpus)(source, options), options)


def _first_given(group: type, options: ReportOptions) -> str | None:
    given = (name for name in declare_group(group) if options.get(name) is not None)
    return next(map(flag_of, given), None)


def _baskets(source: Source, options: ReportOptions) -> "Baskets":
    from textbasket.baskets.advice import note_junk
    from textbasket.baskets.loading.loading import EVERY_ROLE, load_baskets
    from textbasket.baskets.thresholds import check_thresholds

    check_thresholds(least_support(options))
    baskets = load_baskets(source, options, EVERY_ROLE, held=True)
    note_junk(baskets)
    return baskets


def _corpus(source: Source, options: ReportOptions) -> "Corpus":
    from textbasket.stages.documents import corpus_and_words
    from textbasket.text.coding.codebooks import read_codebook

    if options["codebook"] is not None:
        read_codebook(options["codebook"])  # A faulty one should stop the run too.
    corpus = corpus_and_words(source, options)[0].held()
    if options["by"]:
        corpus.groups(options["by"])  # A misspelt column should stop the run, not one section.
    return corpus


def _shown(section: Section, study: Study[Any]) -> ShownSection:
    """Whatever goes wrong in one section, the others are still worth having."""
    try:
        if not len(study.source):
            raise NothingToShow("The options leave nothing of the source to look at.")
        findings = section.find(study if section.takes == "study" else study.source)
        if findings is None:
            raise NothingToShow("There is nothing of this kind to say about this source.")
        if not isinstance(findings, Findings):
            given = type(findings).__name__
            raise PluginError(f"A section gives Findings or None, not {given}.", public=True)
        return ShownSection.of(section.name, section.title, findings)
    except NothingToShow as why:
        return ShownSection(section.name, section.title, reason=str(why))
    except Exception as error:
        cause = str(error) if isinstance(error, TextbasketError) else one_line(error)
        logger.warning("The section %s could not be made. %s", section.name, cause)
        logger.debug("Where it failed:", exc_info=True)
        reason = f"This section could not be made. {_public_cause(error)}"
        return ShownSection(section.name, section.title, reason=reason)


def _public_cause(error: Exception) -> str:
    """An error's own message may quote a cell."""
    known = error.public if isinstance(error, TextbasketError) else ""
    return known or "The run that made this page said why."
