"""A stage's declaration as a click command."""

import os
import re
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import IO, Any, cast

import click

from textbasket.cli.completion import completion_of
from textbasket.cli.console import TerminalSink, show_notes
from textbasket.core.errors import UsageError
from textbasket.core.help import under_headings
from textbasket.core.options import REQUIRED, Parameter
from textbasket.core.registry import registry
from textbasket.core.result import Call, Result
from textbasket.core.run import running
from textbasket.execution.startup import start_arrow_without_pandas
from textbasket.reporting.stage import PageStage, default_page
from textbasket.stages.stage import Stage
from textbasket.writing.formats import (
    BINARY_FORMATS,
    FORMATS,
    check_format,
    format_of,
    label_paths,
    save,
    write,
)


class _Option(click.Option):
    def __init__(self, flags: list[str], section: str, **settings: Any) -> None:
        super().__init__(flags, **settings)
        self.section = section


class _Command(click.Command):
    def __init__(self, name: str, common: Sequence[str], **settings: Any) -> None:
        super().__init__(name, **settings)
        self.common = common

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        entries = [
            (option.opts[0], getattr(option, "section", "Running"), record)
            for option in self.get_params(ctx)
            if isinstance(option, click.Option) and (record := option.get_help_record(ctx))
        ]
        for title, records in under_headings(entries, self.common).items():
            with formatter.section(title):
                formatter.write_dl(records, col_max=26)


def stage_command(stage: Stage[...], name: str) -> click.Command:
    def callback(
        source: tuple[str, ...],
        output: Path | None,
        format: str | None,
        quiet: bool,
        **options: object,
    ) -> None:
        show_notes(quiet)
        given = {name: value for name, value in options.items() if value not in (None, ())}
        output = output and Path(os.path.expanduser(output))
        _run_stage(stage, [Path(one) for one in source], given, output, format)

    tables = f"\n\nTables: {', '.join(stage.table_names)}." if stage.table_names[1:] else ""
    return _Command(
        name,
        stage.common,
        callback=callback,
        params=[
            click.Argument(["source"], nargs=-1, required=True, type=click.Path(readable=False)),
            *(
                declared_option(one, completion_of(stage, one.name))
                for one in stage.parameters.values()
            ),
            *_output_options(stage),
            *running_options(),
        ],
        # click rewraps a paragraph unless it opens with this mark.
        help=re.sub(r"\n\n(?=.*\n  )", "\n\n\b\n", stage.help) + tables,
    )


def declared_option(parameter: Parameter, completion: Any = None) -> click.Option:
    option, default = parameter.option, parameter.default
    flags = [parameter.name, parameter.flag, *([option.short] if option.short else [])]
    text = option.help + (" May be repeated." if parameter.repeats else "")
    if parameter.is_switch:
        flags[1] += f"/{parameter.switch_for(False)}" if default else ""
        return _Option(flags, option.section, is_flag=True, default=None, help=text)
    if default is REQUIRED:
        text += "  [required]"
    elif default not in (None, ()):
        text += f"  [default: {default}]"
    kind: Any = click.Path(readable=False) if option.reads or option.writes else str
    if parameter.choices and not parameter.kinds:
        kind = click.Choice(parameter.choices)
    kinds = ({int: "N", float: "X", Path: "FILE"}.get(kind, "TEXT") for kind in parameter.kinds)
    metavar = option.metavar or "|".join([*kinds, *parameter.choices])
    return _Option(
        flags,
        option.section,
        type=kind,
        multiple=True,
        callback=None if parameter.repeats else _only_one,
        metavar=metavar,
        shell_complete=completion,
        help=text,
    )


def _only_one(ctx: click.Context, option: click.Parameter, values: tuple[Any, ...]) -> Any:
    """click would keep the last, and the user would believe that all were used."""
    if len(set(values)) > 1 and not ctx.resilient_parsing:
        ctx.fail(f"{option.opts[0]} was given {len(values)} times, and takes one value.")
    return values[0] if values else None


def _output_options(stage: Stage[...]) -> list[click.Option]:
    usual = "html" if isinstance(stage, PageStage) else "a table on a terminal, and CSV in a pipe"
    return [
        _Option(
            ["--output", "-o"],
            "Output",
            type=click.Path(path_type=Path, readable=False),
            multiple=True,
            callback=_only_one,
            metavar="FILE",
            help="Write to this file, in the format of its extension.",
        ),
        _Option(
            ["--format"],
            "Output",
            type=click.Choice(FORMATS),
            metavar="NAME",
            help=f"{', '.join(FORMATS)}. By default {usual}.",
        ),
    ]


def running_options() -> list[click.Parameter]:
    return [
        _Option(["--quiet", "-q"], "Running", is_flag=True, help="Print no notes or progress."),
        _Option(
            ["--debug"],
            "Running",
            is_flag=True,
            expose_value=False,
            help="Show the traceback of an error.",
        ),
        plugin_option(),
    ]


def plugin_option() -> click.Option:
    """Only for the help: the main command takes --plugin out of the arguments, wherever it is."""
    text = "Load this Python file as a plugin. May be repeated."
    return _Option(["--plugin"], "Running", metavar="FILE.py", expose_value=False, help=text)


def _run_stage(
    stage: Stage[...],
    sources: list[Path],
    options: dict[str, object],
    output: Path | None,
    format_name: str | None,
) -> None:
    from textbasket.reading.files import paths_read
    from textbasket.writing.destination import check_destination

    checked = stage.check(options)
    inputs, outputs = stage.files(checked)
    if isinstance(stage, PageStage):
        if not output and (not format_name or (format_name == "html" and checked.get("open_"))):
            output = default_page(sources)
        elif output == Path("-"):
            format_name = format_name or "html"
    if output == Path("-"):
        output = None
    if output:
        format_name = format_name or format_of(output)
        outputs += [output, *label_paths(output, format_name)]
    elif format_name in BINARY_FORMATS and sys.stdout.isatty():
        raise UsageError(f"A terminal can't show {format_name}. Add -o FILE.{format_name}.")
    check_format(format_name, stage.may_give_matrix, checked["top"])
    if len({path.resolve() for path in outputs}) < len(outputs):
        raise UsageError(f"{output} would be written twice. Give -o another path.")
    for path in outputs:
        check_destination(path, paths_read([*sources, *inputs]))
    if not registry().plugins and not checked["scheduler"]:
        start_arrow_without_pandas()
    with redirect_stdout(sys.stderr):  # A stray print in a plugin must not end up in the data.
        result = stage.run(sources, **options)
    result.call = Call(stage, sources, options)
    with running(checked):
        if output and format_name:
            save(result, output, format_name, _page)
        else:
            print_result(result, format_name)


def _page(result: Result) -> bytes:
    from textbasket.reporting.pages import result_page  # Slow to import.

    return result_page(result)


def print_result(result: Result, format_name: str | None) -> None:
    format_name = format_name or ("table" if sys.stdout.isatty() else "csv")
    sink: IO[bytes] = sys.stdout.buffer
    if sys.stdout.isatty():
        sink = cast(IO[bytes], TerminalSink(trusted=format_name == "table"))
    try:
        write(result, sink, format_name, _page)
        sink.flush()
    except BrokenPipeError:
        # The reader has what it wanted. Python flushes again on exit, so give it somewhere to.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
