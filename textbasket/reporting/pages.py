"""The page of one result, and the page that gathers a recipe's."""

import logging
from collections.abc import Sequence
from pathlib import Path

from textbasket.core.notes import Note, counted, listed, note
from textbasket.core.result import Call, Result
from textbasket.reading.files import source_paths
from textbasket.reporting.blocks import Layout, Text
from textbasket.reporting.building import Report
from textbasket.reporting.page.rendering import Page, Remark, render
from textbasket.reporting.page.shown_sections import ShownSection
from textbasket.reporting.privacy import asked, filters
from textbasket.reporting.stage_views import stage_blocks
from textbasket.writing.destination import replacing


def result_page(result: Result) -> bytes:
    call = result.call
    sections = _sections(call.stage.name if call else result.main, result)
    title = result.title if isinstance(result, Report) else _summary(call) or sections[0].title
    calls = [call] if call else []
    choices = _narrowing(calls) if isinstance(result, Report) else "".join(map(_question, calls))
    return render(Page(title, _sources(calls), choices, sections, _public_notes(result), calls))


class RecipePage:
    """It keeps what each step shows, and lets go of the step's whole tables."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._sections: list[ShownSection] = []
        self._first_said: dict[str, Remark] = {}
        self._calls: list[Call] = []

    def add(self, name: str, result: Result) -> None:
        self._sections += _sections(name, result, described=True)
        for text, warns in _public_notes(result):
            self._first_said.setdefault(text, Remark(f"{_capital(name)}: {text}", warns))
        self._calls += [result.call] if result.call else []

    def save(self) -> None:
        notes = list(self._first_said.values())
        title, calls = _capital(self._path.stem), self._calls
        page = render(Page(title, _sources(calls), _narrowing(calls), self._sections, notes, calls))
        with replacing(self._path) as sink:
            sink.write(page)
        note(f"Wrote a page of all the steps to {self._path}.")


def _question(call: Call) -> str:
    return f"Asked with {' '.join(options)}" if (options := asked(call)) else ""


def _narrowing(calls: Sequence[Call]) -> str:
    """The filters that all the calls share."""
    each = list(map(filters, calls)) or [[]]
    shared = [one for one in each[0] if all(one in other for other in each)]
    return f"Only a part of the source: {' '.join(shared)}" if shared else ""


def _public_notes(result: Result) -> list[Remark]:
    """A warning that may not be shown is counted, so that the reader knows to ask."""
    notes = [one for one in dict.fromkeys(result.notes) if isinstance(one, Note)]
    shown = [Remark(one.public, one.level >= logging.WARNING) for one in notes if one.public]
    if hidden := sum(one.level >= logging.WARNING and not one.public for one in notes):
        said = f"The run gave {counted(hidden, 'warning')} that this page does not repeat."
        shown.append(Remark(said))
    if result.personal:
        said = "Ids that may name a customer are shown as #1, #2... Other formats keep them."
        shown.append(Remark(said))
    return shown


def _sections(name: str, result: Result, described: bool = False) -> Sequence[ShownSection]:
    """A report's sections, or the one section of any other stage."""
    lead = []
    if described and (call := result.call):
        step = f"{_summary(call)}. Source: {_sources([call]) or 'given in Python'}."
        lead = [Text(f"{step} {_question(call)}".strip(), aside=True)]
    if isinstance(result, Report):
        step_sections = [ShownSection.of(name, _capital(name), Layout(blocks=lead))] if lead else []
        return [*step_sections, *result.sections]
    return [ShownSection.of(name, _capital(name), Layout(blocks=[*lead, *stage_blocks(result)]))]


def _summary(call: Call | None) -> str:
    return call.stage.help.partition("\n")[0].rstrip(".") if call else ""


def _capital(name: str) -> str:
    return (name[:1].upper() + name[1:]).replace("_", " ").replace("-", " ")


def _sources(calls: Sequence[Call]) -> str:
    paths = (path for call in calls for path in source_paths(call.source))
    names = (path.absolute().name if str(path) != "-" else "standard input" for path in paths)
    return listed(list(dict.fromkeys(names)), 3)
