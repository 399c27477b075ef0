"""What `help()` and an editor show of options, which are declared as types."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

from textbasket.core.options import REQUIRED, Option, Parameter
from textbasket.core.run import reading_parameters

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")
_LAST_HEADINGS = {"Words": 1, "Columns": 2, "Reading": 3, "Output": 4, "Running": 5}


def under_headings(
    entries: Iterable[tuple[str, str, T]], common: Sequence[str] = ()
) -> dict[str, list[T]]:
    """Each (flag, section, entry) in its place: the common ones, a stage's own, the shared."""
    entries = sorted(entries, key=lambda entry: _LAST_HEADINGS.get(entry[1], 0))
    first = [entry for wanted in common for flag, _, entry in entries if flag == wanted]
    headings = {"Common options": first} if first else {}
    for flag, section, entry in entries:
        if flag not in common:
            heading = "More options" if first and section == Option.section else section
            headings.setdefault(heading, []).append(entry)
    return headings


def options_text(parameters: Iterable[Parameter], common: Sequence[str] = ()) -> str:
    """Each option as Python spells it, with its default and help, under its heading."""
    entries = []
    for one in parameters:
        default = " (required)" if one.default is REQUIRED else f"={one.default!r}"
        choices = f" One of {', '.join(one.choices)}." if one.choices and not one.kinds else ""
        repeats = " May be a list." if one.repeats else ""
        line = f"  {one.name}{default}\n      {one.option.help}{choices}{repeats}"
        entries.append((one.flag, one.option.section, line.rstrip()))
    headings = under_headings(entries, common)
    return "\n\n".join("\n".join([f"{heading}:", *lines]) for heading, lines in headings.items())


def signature_of(
    function: Callable[..., Any], parameters: Mapping[str, Parameter]
) -> inspect.Signature:
    """The function's signature, with its `**options` written out."""
    written = inspect.signature(function).parameters
    named = [
        one.replace(annotation=one.empty)
        for one in written.values()
        if one.kind is not one.VAR_KEYWORD
    ]
    named += [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=one.default)
        for name, one in parameters.items()
        if name not in written
    ]
    return inspect.Signature(named)


def listing_options(group: type) -> Callable[[F], F]:
    """For a function that reads: add the options of this TypedDict to its help."""

    def extend(function: F) -> F:
        listed = options_text(reading_parameters(group).values())
        function.__doc__ = f"{inspect.getdoc(function)}\n\n{listed}"
        return function

    return extend
