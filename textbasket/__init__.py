"""Text mining and association rules."""

from textbasket.core.errors import DataError, LimitError, TextbasketError, UsageError
from textbasket.core.hooks import Measure, Reader, hookimpl
from textbasket.core.notes import note, warn
from textbasket.core.options import Option
from textbasket.core.result import Result
from textbasket.core.run import Source
from textbasket.core.stage import Stage, stage
from textbasket.samples import sample_path

__all__ = [
    "DataError",
    "LimitError",
    "Measure",
    "Option",
    "Reader",
    "Result",
    "Source",
    "Stage",
    "TextbasketError",
    "UsageError",
    "hookimpl",
    "note",
    "sample_path",
    "stage",
    "warn",
]
