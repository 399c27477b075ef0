"""Standard error: notes, errors and the progress bar."""

import io
import logging
import shutil
import sys
import textwrap
import threading
import time
import traceback
from typing import Any

import click

from textbasket.core.errors import TextbasketError
from textbasket.core.notes import logger
from textbasket.execution.progress import steps_under_way
from textbasket.writing.harmless import harmless

_PATIENCE = 0.5
_CLEAR_LINE = "\r\x1b[K"
_writing = threading.Lock()


def say(message: str, *, colour: str | None = None, dim: bool = False) -> None:
    message = harmless(message)
    if sys.stderr.isatty():
        width = shutil.get_terminal_size().columns
        lines = [
            line if line.startswith(" ") else textwrap.fill(line, width, break_on_hyphens=False)
            for line in message.split("\n")
        ]
        message = _CLEAR_LINE + click.style("\n".join(lines), fg=colour, dim=dim)
    with _writing:
        click.echo(message, err=True)


class _NoteHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        serious = record.levelno >= logging.WARNING
        say(record.getMessage(), colour="yellow" if serious else None, dim=not serious)


class TerminalSink(io.BufferedIOBase):
    """Standard output when it is a terminal: data there must not act as control codes."""

    def __init__(self, trusted: bool) -> None:
        self._trusted = trusted

    def isatty(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        text = bytes(data).decode()
        with _writing:
            if ProgressDisplay.drawn:
                sys.stderr.write(_CLEAR_LINE)
                sys.stderr.flush()
            sys.stdout.buffer.write((text if self._trusted else harmless(text)).encode())
            sys.stdout.flush()
        return len(data)


def show_notes(quiet: bool) -> None:
    logger.handlers = [_NoteHandler()]
    logger.propagate = False
    logger.setLevel(logging.CRITICAL if quiet else logging.INFO)


def report_error(error: BaseException, debug: bool) -> int:
    """Print the error, and give the exit status."""
    if debug:
        say("".join(traceback.format_exception(error)))
    if isinstance(error, TextbasketError):
        say(f"Error: {error}", colour="red")
        return error.exit_status
    if isinstance(error, MemoryError):
        say("Error: out of memory. Raise the thresholds, or use less data.", colour="red")
    elif isinstance(error, OSError):
        say(f"Error: {error}", colour="red")
    else:
        cause = f"{type(error).__name__}: {error}"
        say(f"Error: unexpected {cause}\n--debug shows where it happened.", colour="red")
    return 1


class ProgressDisplay:
    """One line on a terminal for the innermost step that has taken a while."""

    drawn = False

    def refresh(self) -> None:
        now = time.monotonic()
        slow = [step for step in steps_under_way[:] if now - step.started > _PATIENCE]
        if not (slow and sys.stderr.isatty() and logger.isEnabledFor(logging.INFO)):
            self.close()
            return
        step = slow[-1]
        from rich.console import Console
        from rich.progress_bar import ProgressBar

        console = Console(stderr=True)
        with console.capture() as bar:
            console.print(ProgressBar(step.total, step.done, width=30), end="")
        share = f" {step.done / step.total:.0%}" if step.total else ""
        self._write(f"{step.label} {bar.get()}{share} {now - step.started:.0f}s")
        ProgressDisplay.drawn = True

    def close(self) -> None:
        if self.drawn:
            self._write("")
            ProgressDisplay.drawn = False

    @staticmethod
    def _write(line: str) -> None:
        with _writing:
            sys.stderr.write(_CLEAR_LINE + line)
            sys.stderr.flush()
