"""What a stage's function declares: its name, help, options and tables. Nothing runs here."""

import functools
import inspect
import os
import typing
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from textbasket.core.errors import UsageError, did_you_mean
from textbasket.core.help import options_text, signature_of
from textbasket.core.options import Parameter, check_options, declare, declare_group
from textbasket.core.pictures import Picture
from textbasket.core.run import RunOptions

# The command line and recipes give these their own meaning.
_RESERVED = ("source", "stage", "table", "output", "format", "plugin", "quiet", "debug", "help")
_RESERVED_FLAGS = ("-o", "-q", "-h")


class Declaration:
    """The part of a `Stage` that the registry, the help and a recipe's check need."""

    def __init__(
        self,
        function: Callable[..., Any],
        subject: str,
        tables: Sequence[str],
        distributes: bool = False,
        needs: Mapping[str, str] | None = None,
        matrix: bool = False,
        picture: Picture | None = None,
        rows_from: Mapping[str, str] | None = None,
        common: Sequence[str] = (),
    ) -> None:
        functools.update_wrapper(self, function)  # type: ignore[arg-type]
        self.function = function
        self.name = function.__name__.rstrip("_").replace("_", "-")
        self.help = inspect.getdoc(function) or ""
        self.subject = subject
        self.built_in = str(function.__module__).startswith("textbasket.")
        # A plugin need not declare its tables or its matrix, so only its result can tell.
        self.table_names = tuple(tables or [self.name] * self.built_in)
        self.may_give_matrix = matrix or not self.built_in
        self.distributes = distributes
        self.picture = picture
        self.needs = dict(needs or {})
        self.rows_from = dict(rows_from or {})
        self.plugin: str | None = None
        self._named = list(inspect.signature(function).parameters)[1:]
        self._own = _own_parameters(function)
        self.parameters = self._own | declare_group(RunOptions) | self._own
        if "by" not in self._own and "per_group" not in self._named:
            del self.parameters["per_group"]
        self.__signature__ = signature_of(function, self.parameters)
        self.common = tuple(dict.fromkeys(common))
        flags = ["--output", "--format", *(one.flag for one in self.parameters.values())]
        for flag in self.common:
            if flag not in flags:
                raise TypeError(
                    f"{function.__name__} has no option {flag!r} to list in common=[...]."
                    f"{did_you_mean(flag, flags)}"
                )
        listed = options_text(self.parameters.values(), self.common)
        self.__doc__ = f"{self.help}\n\n{self._usage()}\n\n{listed}"

    def _usage(self) -> str:
        call = f"textbasket.{self.function.__name__}"
        tables = f": {', '.join(self.table_names)}" if self.table_names else ""
        return (
            "In Python:\n"
            f"  {call}(source, **options) gives the main table as a DataFrame.\n"
            f"  {call}.tables(source, **options) gives every table, by name{tables}.\n"
            "  The source is a path, a glob, a list of Paths, a DataFrame, a list of texts or of\n"
            "  baskets, or what read_baskets or read_corpus gave. --a-flag is the option a_flag."
        )

    def __repr__(self) -> str:
        return f"<textbasket stage {self.name}>"

    def check(self, options: Mapping[str, object]) -> RunOptions:
        """Every option's checked value: those of all stages, and this one's. Nothing is read."""
        checked: RunOptions = check_options(self.parameters, options, self.name)
        self.check_table(checked["table"], checked)
        return checked

    def check_table(self, table: str | None, checked: Mapping[str, object]) -> None:
        if table and self.table_names and table not in self.table_names:
            raise UsageError(
                f"{self.name} has no table {table!r}.{did_you_mean(table, self.table_names)} "
                f"Its tables: {', '.join(self.table_names)}."
            )
        if need := self.needs.get(table or ""):
            flag, _, wanted = need.partition(" ")
            [given] = (checked[name] for name, one in self.parameters.items() if one.flag == flag)
            if given is None or given is False or (wanted and str(given) != wanted):
                raise UsageError(f"The table {table} of {self.name} needs {need}.")

    def files(self, checked: Mapping[str, object]) -> tuple[list[Path], list[Path]]:
        """The paths that the checked options name for reading, and those for writing."""
        reads: list[Path] = []
        writes: list[Path] = []
        for name, parameter in self.parameters.items():
            given = checked[name]
            values = given if isinstance(given, tuple | list) else [given]
            named = [value for value in values if isinstance(value, str | Path)]
            if parameter.option.writes:
                writes += map(Path, named)
            elif parameter.option.reads:
                # Where an option takes text or a file, text that names no file is just text.
                # So is a list of strings that stands for one source.
                either = str in parameter.kinds or (values is given and not parameter.repeats)
                reads += [
                    Path(one)
                    for one in named
                    if isinstance(one, Path) or not either or os.path.exists(one)
                ]
        return reads, writes


def _own_parameters(function: Callable[..., Any]) -> dict[str, Parameter]:
    declared = list(inspect.signature(function).parameters.values())
    if not declared or declared.pop(0).kind > inspect.Parameter.POSITIONAL_OR_KEYWORD:
        raise TypeError(
            f"The stage {function.__name__} must take the source as its first argument."
        )
    # Only options are resolved: the other annotations may name what is imported for mypy alone.
    written = {one.name: one.annotation for one in declared if one.annotation is not one.empty}
    hints = typing.get_type_hints(
        SimpleNamespace(__annotations__=written), function.__globals__, include_extras=True
    )
    parameters: dict[str, Parameter] = {}
    for one in declared:
        hint = hints.get(one.name)
        if one.kind is one.VAR_KEYWORD and typing.get_origin(hint) is typing.Unpack:
            parameters = parameters | declare_group(typing.get_args(hint)[0]) | parameters
        elif hint is None or one.kind in (one.VAR_KEYWORD, one.VAR_POSITIONAL):
            raise TypeError(
                f"The option {one.name!r} of {function.__name__} needs a type, as in "
                "`size: int = 3` or `**options: Unpack[BasketOptions]`."
            )
        else:
            parameters[one.name] = parameter = declare(one.name, hint, one.default)
            flags = {parameter.flag, parameter.option.short}
            if parameter.key in _RESERVED or flags.intersection(_RESERVED_FLAGS):
                raise TypeError(
                    f"The option {one.name!r} of {function.__name__} takes a name or flag that "
                    "every stage has already. Give it another."
                )
    return parameters
