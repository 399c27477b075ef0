"""One typed parameter as a command option, a checked Python argument and a recipe key."""

import inspect
import numbers
import os
import re
import types
import typing
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal

from textbasket.core.errors import UsageError, did_you_mean

REQUIRED = inspect.Parameter.empty
_SURROGATE = re.compile("[\ud800-\udfff]")
_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


def flag_of(name: str) -> str:
    """An option's name as the command line spells it."""
    key = name.rstrip("_")
    return ("-" if len(key) == 1 else "--") + key.replace("_", "-")


@dataclass(frozen=True)
class Option:
    """What a parameter's type and default leave unsaid. It goes inside `Annotated[...]`."""

    help: str = ""
    metavar: str | None = None
    short: str | None = None
    minimum: float | None = None
    maximum: float | None = None
    default: Any = None
    """For the fields of a TypedDict, which have no other place for one."""
    parse: Callable[[Any], Any] | None = None
    """Replaces the check by type. It raises ValueError with what it wanted, and must accept
    what it returned."""
    reads: bool = False
    """The value may name a file to read. True for every `Path` that is not marked `writes`."""
    writes: bool = False
    section: str = "Options"
    """Its heading in the help, and nothing more."""
    describes_source: bool = False
    """It says how to read the source, so a recipe keeps it from steps that read a step's table."""
    personal: bool = False
    """The value may name a customer, so a page does not show it."""


@dataclass(frozen=True)
class Parameter:
    """A declared option."""

    name: str
    option: Option
    default: Any
    kinds: tuple[type, ...]
    choices: tuple[str, ...]
    repeats: bool

    @property
    def key(self) -> str:
        """The name without the underscore that Python keywords need."""
        return self.name.rstrip("_")

    @property
    def flag(self) -> str:
        return flag_of(self.name)

    def switch_for(self, value: bool) -> str:
        return self.flag if value else f"--no-{self.flag[2:]}"

    @property
    def is_switch(self) -> bool:
        return self.kinds == (bool,)

    def check(self, value: Any) -> Any:
        """The value in its declared type. Text, as the shell gives it, is converted."""
        if value is None:
            return self.default
        try:
            if not self.repeats:
                return self._check_one(value)
            several = isinstance(value, list | tuple | set | frozenset)
            return tuple(self._check_one(one) for one in (value if several else [value]))
        except ValueError as wanted:
            raise UsageError(f"{self.flag} takes {wanted}, not {value!r}.") from None

    def _check_one(self, value: Any) -> Any:
        # A file's name may hold any bytes. Other text is compared with the data, which can't.
        names_file = self.option.reads or self.option.writes
        if isinstance(value, str) and not names_file and _SURROGATE.search(value):
            raise ValueError("text in UTF-8")
        if self.option.parse:
            return self.option.parse(value)
        if isinstance(value, str) and value in self.choices:
            return value
        for kind in self.kinds:
            converted = _convert(value, kind)
            if converted is not None and self._in_range(converted):
                return converted
        raise ValueError(self._wanted())

    def _in_range(self, value: Any) -> bool:
        if not isinstance(value, int | float):
            return True
        low, high = self.option.minimum, self.option.maximum
        return value == value and (low is None or value >= low) and (high is None or value <= high)

    def _wanted(self) -> str:
        low, high = self.option.minimum, self.option.maximum
        ends = (("from", low), ("to", high))
        span = "".join(f" {word} {end:.15g}" for word, end in ends if end is not None)
        kinds = [_KINDS.get(kind, "a path") + span for kind in self.kinds]
        return " or ".join([*kinds, *map(repr, self.choices)])


def _convert(value: Any, kind: type) -> Any:
    if kind is bool or isinstance(value, bool):
        return value if type(value) is kind else None
    accepted: Any = {
        int: (numbers.Integral, str),
        float: (numbers.Real, str),
        str: (str, numbers.Integral),
        Path: (str, os.PathLike),
    }[kind]
    if not isinstance(value, accepted):
        return None
    try:
        return Path(os.path.expanduser(value)) if kind is Path else kind(value)
    except ValueError:
        return None


def declare(name: str, annotation: Any, default: Any = None) -> Parameter:
    """The parameter that an annotation describes; TypeError if no option can hold that type."""
    option = Option()
    if typing.get_origin(annotation) is Annotated:
        annotation, *extras = typing.get_args(annotation)
        for extra in extras:
            if isinstance(extra, Option | str):
                option = extra if isinstance(extra, Option) else Option(extra)
    kinds: list[type] = []
    choices: list[str] = []
    repeats = False
    pending = [annotation]
    while pending:
        part = pending.pop(0)
        origin, inner = typing.get_origin(part), typing.get_args(part)
        if origin in (typing.Union, types.UnionType):
            pending += inner
        elif origin in (list, Sequence):
            repeats = True
            pending += inner
        elif origin is Literal and all(isinstance(choice, str) for choice in inner):
            choices += inner
        elif part in _KINDS or part is Path:
            kinds.append(part)
        elif part is not type(None) and not option.parse:
            raise TypeError(
                f"The option {name!r} has the type {annotation!r}, which a command line can't "
                "give. Use bool, int, float, str, Path, a Literal of strings or a list of "
                "those, or give Option(parse=...)."
            )
    if Path in kinds and not option.writes:
        option = replace(option, reads=True)
    if default is None:
        default = option.default
    if default is None and (repeats or kinds == [bool]):
        default = () if repeats else False
    return Parameter(name, option, default, tuple(dict.fromkeys(kinds)), tuple(choices), repeats)


@cache
def declare_group(group: type) -> dict[str, Parameter]:
    """The parameters that the fields of a TypedDict describe."""
    hints = typing.get_type_hints(group, include_extras=True)
    return {name: declare(name, annotation) for name, annotation in hints.items()}


class Declared(str):
    """The name of an option, as a key of the `**options` that a stage's function is given.

    That stage has checked it. So the function may hand all its options to a reader or to another
    stage, which takes those that concern it, while a name that a caller typed is always checked.
    """


def check_options(
    parameters: Mapping[str, Parameter], given: Mapping[str, object], owner: str
) -> Any:
    """A checked value for every parameter: the given one, or else its default."""
    for name in given:
        if name not in parameters and not isinstance(name, Declared):
            raise UsageError(f"{owner} has no option {name!r}.{did_you_mean(name, parameters)}")
    checked = {name: parameter.check(given.get(name)) for name, parameter in parameters.items()}
    for name, value in checked.items():
        if value is REQUIRED:
            raise UsageError(f"{owner} needs {parameters[name].flag}.")
    return checked
