"""For a plugin's tests: does it behave as users expect every stage to?"""

import io
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from typing import Any, cast

import pandas as pd
from click.testing import CliRunner

from textbasket.cli.stages import stage_command
from textbasket.core.notes import logger
from textbasket.core.result import Result, as_arrow
from textbasket.core.run import typed_options
from textbasket.core.sections import Findings, Section
from textbasket.recipes.sharing import kinds_read, reading_names
from textbasket.reporting.building import open_study
from textbasket.reporting.declaration import report
from textbasket.reporting.options import ReportOptions
from textbasket.reporting.study import NothingToShow
from textbasket.stages.baskets import read_baskets
from textbasket.stages.documents import read_corpus
from textbasket.stages.stage import Stage
from textbasket.writing.formats import write
from textbasket.writing.frames import to_frame

__all__ = ["check_section", "check_stage"]

_FORMATS = ("table", "csv", "tsv", "json", "jsonl", "parquet", "xlsx")
_READERS: dict[str, Any] = {"baskets": read_baskets, "documents": read_corpus}


def check_stage(stage: Stage[...], source: Any, **options: object) -> pd.DataFrame:
    """Run the stage in each way that users can, and give its main table.

    Raises AssertionError, naming the promise that was broken. Give the source as a path, and
    options as plain values, to have the command line checked too.
    """
    __tracebackhide__ = True
    _require(isinstance(stage, Stage), f"{stage!r} needs the decorator @textbasket.stage.")
    _check_help(stage)
    before = source.copy() if isinstance(source, pd.DataFrame) else None
    with redirect_stdout(io.StringIO()) as printed:
        result = stage.run(source, **options)
        _check_tables(stage, result)
    _require(not printed.getvalue(), "It prints, which would spoil a pipe. Use textbasket.note.")
    _require(before is None or before.equals(source), "It changes the DataFrame that it is given.")
    expected = {name: _written(result, "csv", name) for name in result.names}
    for jobs in (1, 3):
        again = stage.run(source, **options | {"jobs": jobs})
        _require(
            {name: _written(again, "csv", name) for name in again.names} == expected,
            f"Another run, with jobs={jobs}, gave other tables. Seed random choices, and sort.",
        )
    _check_read_source(stage, source, options, expected[result.main])
    if isinstance(source, str | os.PathLike):
        typed = (word for option in typed_options(stage.parameters, options) for word in option)
        printed_csv = _command(stage, str(source), *typed, "--format=csv")
        _require(printed_csv == expected[result.main], "The command gives another table.")
    return to_frame(result.table())


def check_section(section: Section, source: Any, **options: object) -> Findings | None:
    """Run a report section on a source, read with these options, and give what it found."""
    __tracebackhide__ = True
    _require(section.source in _READERS, "A section's source is 'documents' or 'baskets'.")
    if section.takes == "study":
        given = open_study(section.source, source, cast(ReportOptions, report.check(options)))
    else:
        given = _READERS[section.source](source, **options)
    try:
        findings = section.find(given)
    except NothingToShow:
        findings = None
    if findings is None:
        return None
    _require(isinstance(findings, Findings), "A section gives Findings, or None.")
    sentences = findings.sentences
    _require(
        not isinstance(sentences, str) and all(isinstance(one, str) for one in sentences),
        "The sentences must be a list of strings.",
    )
    for caption, table in findings.tables.items():
        with _promising(f"The table {caption!r} can't be shown"):
            as_arrow(table)
    for chart in findings.charts:
        with _promising(f"The chart {chart.title!r} must hold lists of strings and finite numbers"):
            json.dumps([chart.x, dict(chart.series)], allow_nan=False)
        even = all(len(values) == len(chart.x) for values in chart.series.values())
        _require(even, f"Each series of the chart {chart.title!r} needs one value for each x.")
    return findings


def _require(kept: bool, broken: str) -> None:
    __tracebackhide__ = True
    if not kept:
        raise AssertionError(broken)


@contextmanager
def _promising(broken: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise AssertionError(f"{broken}: {error}") from error


def _check_help(stage: Stage[...]) -> None:
    _require(bool(stage.help), f"{stage.name} needs a docstring, which is its help.")
    for name, parameter in stage.parameters.items():
        _require(
            bool(parameter.option.help),
            f'The option {name} needs help, as in Annotated[int, "What it does."].',
        )
    _command(stage, "--help")


def _check_tables(stage: Stage[...], result: Result) -> None:
    declared = stage.table_names or result.names[:1]
    undeclared = [name for name in result.names if name not in declared]
    _require(not undeclared, f"Name all its tables in @stage(tables=[...]): {undeclared}.")
    for name in result.names:
        with _promising(f"The table {name} can't be made"):
            to_frame(result.table(name))
        for format_name in _FORMATS:
            with _promising(f"The table {name} can't be written as {format_name}"):
                _written(result, format_name, name)


def _written(result: Result, format_name: str, name: str) -> bytes:
    sink = io.BytesIO()
    write(Result({name: result.table(name)}), sink, format_name)
    return sink.getvalue()


def _check_read_source(
    stage: Stage[...], source: Any, options: Mapping[str, object], expected: bytes
) -> None:
    """A recipe reads the source itself when several steps share it."""
    kinds = kinds_read(stage)
    kind = kinds[0] if len(kinds) == 1 else str(options.get("as_"))
    if kind not in kinds:
        return
    names = {*reading_names(kind)} & {*options}
    read = _READERS[kind](source, **{name: options[name] for name in names})
    promise = f"It must give the same table for {kind} that were read already, as in a recipe"
    with _promising(promise):
        again = stage.run(read, **options)
    _require(_written(again, "csv", again.main) == expected, f"{promise}.")


def _command(stage: Stage[...], *arguments: str) -> bytes:
    # The command takes over the logger, which is the host's to set.
    settings = logger.handlers, logger.propagate, logger.level
    try:
        ran = CliRunner().invoke(stage_command(stage, stage.name), arguments)
    finally:
        logger.handlers, logger.propagate, level = settings
        logger.setLevel(level)
    _require(ran.exit_code == 0, f"The command failed: {ran.exception} {ran.stderr}")
    return ran.stdout_bytes
