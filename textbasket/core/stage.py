"""One typed function as a command, a Python function and a recipe step."""

import functools
import inspect
import os
import typing
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, Generic, ParamSpec, overload

from textbasket.core.blame import blaming
from textbasket.core.errors import UsageError, did_you_mean
from textbasket.core.notes import recording
from textbasket.core.options import (
    REQUIRED,
    Parameter,
    check_options,
    declare,
    declare_group,
    handing_on,
)
from textbasket.core.result import Result
from textbasket.core.run import RunOptions, Source, running

if TYPE_CHECKING:
    import pandas as pd

P = ParamSpec("P")
# The command line and recipes give these their own meaning.
_RESERVED = ("source", "stage", "table", "output", "format", "plugin", "quiet", "debug", "help")
_RESERVED_FLAGS = ("-o", "-q", "-h")


class Stage(Generic[P]):
    """Call it for the main table, or call `tables` for all of them."""

    def __init__(
        self,
        function: Callable[P, Any],
        subject: str,
        tables: Sequence[str],
        distributes: bool = False,
        needs: Mapping[str, str] | None = None,
        matrix: bool = False,
    ) -> None:
        functools.update_wrapper(self, function)
        self.function: Callable[..., Any] = function
        self.name = function.__name__.rstrip("_").replace("_", "-")
        self.help = inspect.getdoc(function) or ""
        self.subject = subject
        self.built_in = str(function.__module__).startswith("textbasket.")
        # A plugin need not declare its tables or its matrix, so only its result can tell.
        self.table_names = tuple(tables or [self.name] * self.built_in)
        self.may_give_matrix = matrix or not self.built_in
        self.distributes = distributes
        self.needs = dict(needs or {})
        self.plugin: str | None = None
        self._named = list(inspect.signature(function).parameters)[1:]
        self._own = _own_parameters(function)
        self.parameters = self._own | declare_group(RunOptions) | self._own

    def __repr__(self) -> str:
        return f"<textbasket stage {self.name}>"

    def __call__(self, *args: P.args, **options: P.kwargs) -> "pd.DataFrame":
        from textbasket.writing.frames import to_frame

        return to_frame(self.run(*args, **options).table())

    def tables(self, *args: P.args, **options: P.kwargs) -> "dict[str, pd.DataFrame]":
        """Every table of one run, by name."""
        from textbasket.writing.frames import to_frame

        result = self.run(*args, **options)
        return {name: to_frame(result.table(name)) for name in result.names}

    def check(self, options: Mapping[str, Any]) -> dict[str, Any]:
        """Every option's checked value. Nothing is read."""
        checked: dict[str, Any] = check_options(self.parameters, options, self.name)
        self.check_table(checked["table"], checked)
        if checked["scheduler"] is not None and not self.distributes:
            from textbasket.core.registry import provided

            able = [name for name, one in provided("stages").items() if one.distributes]
            raise UsageError(
                f"{self.name} runs on one machine, so it takes no --scheduler. "
                f"These stages do: {', '.join(able)}."
            )
        return checked

    def check_table(self, table: str | None, checked: Mapping[str, Any]) -> None:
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

    def files(self, checked: Mapping[str, Any]) -> tuple[list[Path], list[Path]]:
        """The paths that the checked options name for reading, and those for writing."""
        reads: list[Path] = []
        writes: list[Path] = []
        for name, parameter in self.parameters.items():
            values = checked[name] if parameter.repeats else [checked[name]]
            named = [value for value in values if isinstance(value, str | Path)]
            if parameter.option.writes:
                writes += map(Path, named)
            elif parameter.option.reads:
                # Where an option takes text or a file, text that names no file is just text.
                either = str in parameter.kinds
                reads += [
                    Path(one)
                    for one in named
                    if isinstance(one, Path) or not either or os.path.exists(one)
                ]
        return reads, writes

    def run(self, source: Source, **options: Any) -> Result:
        """The result as Arrow tables, with its notes."""
        checked = self.check(options)
        _spare_inputs(source, *self.files(checked))
        # Table and top apply to the result; the function must not pass them to an inner stage.
        applied = {name: checked[name] for name in ("table", "top") if name not in self._named}
        own = {name: checked[name] for name in self._own if name not in applied}
        guard = functools.partial(blaming, self.plugin, f"stage {self.name}")
        with (
            running(checked | {"stage": self.name}),
            recording() as notes,
            _on_cluster(checked),
            handing_on(own.keys() - self._named),
            guard(),
        ):
            returned = self.function(source, **own)
            if not isinstance(returned, Result):
                named = isinstance(returned, Mapping)
                returned = Result(returned if named else {self.name: returned})
            # The connection ends with this block, so no table can be left for later.
            for name in returned.names if checked["scheduler"] is not None else ():
                returned.table(name)
        returned.notes, returned.guard = notes, guard
        returned.choose(applied.get("table"), applied.get("top"))
        return returned


def _spare_inputs(source: Source, reads: list[Path], writes: list[Path]) -> None:
    for path in writes:
        from textbasket.reading.files import paths_read, source_paths
        from textbasket.writing.destination import check_not_input

        check_not_input(path, paths_read([*source_paths(source), *reads]))


@contextmanager
def _on_cluster(checked: Mapping[str, Any]) -> Iterator[None]:
    if checked["scheduler"] is None:
        yield
        return
    from textbasket.execution.cluster import connected

    with (
        connected(checked["scheduler"], checked.get("tokenizer")) as cluster,
        running({"cluster": cluster}),
    ):
        yield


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
            parameters |= declare_group(typing.get_args(hint)[0])
        elif hint is None or one.kind in (one.VAR_KEYWORD, one.VAR_POSITIONAL):
            raise TypeError(
                f"The option {one.name!r} of {function.__name__} needs a type, as in "
                "`size: int = 3` or `**options: Unpack[BasketOptions]`."
            )
        else:
            default = REQUIRED if one.default is one.empty else one.default
            parameters[one.name] = parameter = declare(one.name, hint, default)
            flags = {parameter.flag, parameter.option.short}
            if parameter.key in _RESERVED or flags.intersection(_RESERVED_FLAGS):
                raise TypeError(
                    f"The option {one.name!r} of {function.__name__} takes a name or flag that "
                    "every stage has already. Give it another."
                )
    return parameters


@overload
def stage(function: Callable[P, Any], /) -> Stage[P]: ...
@overload
def stage(
    *,
    subject: str = ...,
    tables: Sequence[str] = ...,
    distributes: bool = ...,
    needs: Mapping[str, str] | None = ...,
    matrix: bool = ...,
) -> Callable[[Callable[P, Any]], Stage[P]]: ...
def stage(
    function: Callable[P, Any] | None = None,
    *,
    subject: str = "Plugins",
    tables: Sequence[str] = (),
    distributes: bool = False,
    needs: Mapping[str, str] | None = None,
    matrix: bool = False,
) -> Any:
    """Declare a stage.

    The first parameter is the source, the others are options, and the docstring is the help.
    The function returns a table (a DataFrame, an Arrow table or a list of dicts), a dict of
    tables, or a `Result`.
    `subject` is its heading in `--help`; `tables` names its tables, the main one first.
    `distributes` says that all its work on the source can run on a Dask cluster.
    `needs` has the option that a table depends on, as in {"groups": "--by"}.
    `matrix` says that its `Result` has one.
    """
    declare_stage = functools.partial(
        Stage, subject=subject, tables=tables, distributes=distributes, needs=needs, matrix=matrix
    )
    return declare_stage(function) if function else declare_stage
