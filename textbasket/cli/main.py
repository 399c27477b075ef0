"""The `textbasket` command."""

import gc
import os
import signal
import sys
import threading
import traceback
from contextlib import suppress
from typing import Any

import click

from textbasket.cli.console import ProgressDisplay, report_error, say, show_notes
from textbasket.cli.models import models
from textbasket.cli.plugins import plugins
from textbasket.cli.run import run
from textbasket.cli.sample import sample
from textbasket.cli.stages import plugin_option, stage_command
from textbasket.cli.stopwords import stopwords
from textbasket.core.errors import PluginError, UsageError, did_you_mean
from textbasket.core.registry import load_plugin, provided
from textbasket.execution.cleanup import abandon
from textbasket.execution.startup import tune_process
from textbasket.stages.stage import find_stage

_ENDING_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP")


class _Commands(click.Group):
    """The fixed commands, and one for each registered stage."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Plugin files come first, since the command may be in one."""
        files, others = _without_plugin_files(args)
        # The list of plugins has every warning that loading them gives.
        listing = others[:1] == ["plugins"]
        show_notes(quiet=listing or not {"-q", "--quiet"}.isdisjoint(others))
        for file in () if ctx.resilient_parsing else files:
            try:
                load_plugin(file)
            except UsageError as error:
                ctx.exit(report_error(error, debug=False))
            except PluginError as error:
                if not listing:
                    trace = traceback.format_exception(error.__cause__) if "--debug" in args else []
                    say("".join([*trace, str(error)]), colour="yellow")
        return super().parse_args(ctx, others)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*provided("stages"), *self.commands]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in self.commands:
            return self.commands[cmd_name]
        with suppress(UsageError):
            return stage_command(find_stage(cmd_name), cmd_name)
        if not ctx.resilient_parsing:
            hint = did_you_mean(cmd_name, self.list_commands(ctx))
            ctx.fail(f"There is no command {cmd_name!r}.{hint}")
        return None

    def invoke(self, ctx: click.Context) -> Any:
        debug = "--debug" in ctx.args
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, click.Abort):
            raise
        except Exception as error:
            ctx.exit(report_error(error, debug))

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        entries = [(one.subject, name, one.help) for name, one in provided("stages").items()]
        entries += [("Other commands", name, one.help) for name, one in self.commands.items()]
        width = max(len(name) for _, name, _ in entries)
        subjects: dict[str, list[tuple[str, str]]] = {}
        for subject, name, text in entries:
            subjects.setdefault(subject, []).append((name.ljust(width), text.partition("\n")[0]))
        for subject, rows in subjects.items():
            with formatter.section(subject):
                formatter.write_dl(rows)


def _without_plugin_files(args: list[str]) -> tuple[list[str], list[str]]:
    files, others, rest = [], [], list(args)
    while rest and rest[0] != "--":
        argument = rest.pop(0)
        if argument.startswith("--plugin="):
            files.append(argument.partition("=")[2])
        elif argument == "--plugin" and rest:
            files.append(rest.pop(0))
        else:
            others.append(argument)
    return files, others + rest


@click.group(
    cls=_Commands,
    params=[plugin_option()],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="textbasket")
def cli() -> None:
    """Text mining and association rules.

    \b
    Try it on the bundled samples:
      textbasket sample shop.csv && textbasket rules shop.csv
      textbasket sample news.jsonl && textbasket tfidf news.jsonl --per-doc 3
    """


cli.add_command(run)
cli.add_command(plugins)
cli.add_command(sample)
cli.add_command(stopwords)
cli.add_command(models)


def _run_command(outcome: dict[str, Any]) -> None:
    try:
        # On Windows, click would expand --query "fear*" against the folder. Sources expand later.
        cli.main(prog_name="textbasket", windows_expand_args=False)
    except SystemExit as ended:
        outcome["status"] = ended.code


def main() -> None:
    """Run the command on a second thread, so that a signal can end even a long library call."""
    tune_process()
    outcome: dict[str, Any] = {"status": 1}
    worker = threading.Thread(target=_run_command, args=[outcome], daemon=True)
    display = ProgressDisplay()
    received: list[int] = []
    for name in _ENDING_SIGNALS:
        # Windows has no SIGHUP, and nohup has asked for it to be ignored.
        if (number := getattr(signal, name, None)) and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda number, _: received.append(number))
    worker.start()
    while worker.is_alive() and not received:
        display.refresh()
        worker.join(0.1)
    if received:
        abandon()
        with suppress(OSError):  # The terminal may be gone.
            display.close()
        os._exit(128 + received[0])
    display.close()
    gc.freeze()  # Or Python would collect every module's objects on its way out.
    sys.exit(outcome["status"])
