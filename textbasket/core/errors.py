"""The errors that users see. Each message names the cause and the fix."""

import difflib
from collections.abc import Iterable

from textbasket.core.notes import public_wording


class TextbasketError(Exception):
    """An error that the command line prints without a traceback.

    Where it stops one section of a report, the page shows only its `public` wording, as for a note.
    """

    exit_status = 1

    def __init__(self, *args: object, public: bool | str = False) -> None:
        super().__init__(*args)
        self.public = public_wording(str(self), public)


class DataError(TextbasketError, ValueError):
    """The input is missing, damaged or ambiguous."""


class UnclearColumns(DataError):
    """A table does not show which of its columns to use. It may be of the other kind."""


class MayBeAttributes(UnclearColumns):
    """A table has no sign of baskets or of texts, so its rows may be cases with attributes."""


class LimitError(TextbasketError):
    """The input or the result is past a stated limit."""


class PluginError(TextbasketError):
    """A plugin's own code failed. The exception that it raised is the cause of this one."""


class UsageError(TextbasketError, ValueError):
    """An option is unknown, out of range, or at odds with another."""

    exit_status = 2


def did_you_mean(wrong: str, known: Iterable[str]) -> str:
    """A sentence, with a leading space, that names the nearest known word; or nothing."""
    by_case = {name.casefold(): name for name in known}
    close = difflib.get_close_matches(wrong.casefold(), by_case, n=1)
    return f" Did you mean {by_case[close[0]]!r}?" if close else ""
