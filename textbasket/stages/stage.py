"""One typed function as a command, a Python function and a recipe step."""

import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, ParamSpec, overload

from textbasket.core.blame import blaming
from textbasket.core.declaration import Declaration
from textbasket.core.errors import UsageError, did_you_mean
from textbasket.core.notes import recording
from textbasket.core.options import Declared
from textbasket.core.pictures import Picture
from textbasket.core.registry import provided
from textbasket.core.result import Result
from textbasket.core.run import OF_RESULTS, RunOptions, Source, running
from textbasket.stages.finishing import Finishing
from textbasket.text.queries.binding import with_matcher

if TYPE_CHECKING:
    import pandas as pd

P = ParamSpec("P")


class Stage(Declaration, Generic[P]):
    """Call it for the main table, or call `tables` for all of them."""

    def __call__(self, *args: P.args, **options: P.kwargs) -> "pd.DataFrame":
        from textbasket.writing.frames import to_frame

        return to_frame(self.run(*args, **options).table())

    def tables(self, *args: P.args, **options: P.kwargs) -> "dict[str, pd.DataFrame]":
        """Every table of one run, by name."""
        from textbasket.writing.frames import to_frame

        result = self.run(*args, **options)
        # The main one last: --keep is remarked on there, if no table has had a use for it.
        frames = {name: to_frame(result.table(name)) for name in reversed(result.names)}
        return dict(reversed(frames.items()))

    def check(self, options: Mapping[str, object]) -> RunOptions:
        checked = with_matcher(super().check(options))
        if checked["scheduler"] is not None and not self.distributes:
            able = [name for name, one in provided("stages").items() if one.distributes]
            raise UsageError(
                f"{self.name} runs on one machine, so it takes no --scheduler. "
                f"These stages do: {', '.join(able)}."
            )
        return checked

    def run(self, source: Source, **options: object) -> Result:
        """The result as Arrow tables, with its notes."""
        checked = self.check(options)
        _spare_inputs(source, *self.files(checked))
        applied = set(OF_RESULTS).difference(self._named)
        own = {
            Declared(name): value
            for name, value in checked.items()
            if name in self._own and name not in applied
        }
        guard = functools.partial(blaming, self.plugin, f"stage {self.name}")
        finishing = Finishing(self, source, checked, applied)
        with (
            running(checked, stage=self.name, read=finishing.read),
            recording() as notes,
            _on_cluster(checked["scheduler"], checked.get("tokenizer")),
            guard(),
        ):
            returned = self.function(source, **own)
            if not isinstance(returned, Result):
                named = isinstance(returned, Mapping)
                returned = Result(returned if named else {self.name: returned})
            returned.choose(checked["table"], checked["top"] if "top" in applied else None)
            finishing.attach(returned)
            # The connection ends with this block, so no table can be left for later.
            for name in returned.names if checked["scheduler"] is not None else ():
                returned.table(name)
        returned.notes, returned.guard = notes, guard
        return returned


def _spare_inputs(source: Source, reads: list[Path], writes: list[Path]) -> None:
    for path in writes:
        from textbasket.reading.files import paths_read, source_paths
        from textbasket.writing.destination import check_not_input

        check_not_input(path, paths_read([*source_paths(source), *reads]))


@contextmanager
def _on_cluster(scheduler: object, tokenizer: object) -> Iterator[None]:
    if scheduler is None:
        yield
        return
    from textbasket.execution.cluster import connected

    with (
        connected(scheduler, tokenizer) as cluster,
        running({}, cluster=cluster),
    ):
        yield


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
    picture: Picture | None = ...,
    rows_from: Mapping[str, str] | None = ...,
    common: Sequence[str] = ...,
) -> Callable[[Callable[P, Any]], Stage[P]]: ...
def stage(
    function: Callable[P, Any] | None = None,
    *,
    subject: str = "Plugins",
    tables: Sequence[str] = (),
    distributes: bool = False,
    needs: Mapping[str, str] | None = None,
    matrix: bool = False,
    picture: Picture | None = None,
    rows_from: Mapping[str, str] | None = None,
    common: Sequence[str] = (),
) -> Any:
    """Declare a stage.

    The first parameter is the source, the others are options, and the docstring is the help.
    The function returns a table (a DataFrame, an Arrow table or a list of dicts), a dict of
    tables, or a `Result`.
    `subject` is its heading in `--help`; `tables` names its tables, the main one first.
    `distributes` says that all its work on the source can run on a Dask cluster.
    `needs` has the option that a table depends on, as in {"groups": "--by"}.
    `matrix` says that its `Result` has one.
    `picture` is drawn above its tables on a page: `Bars`, or a function that gives a `Chart`.
    `rows_from` has, for a table about another file than the source, the option that names that
    file, as in {"predictions": "--predict"}. --keep then takes its columns.
    `common` has the few options that most people need, as in ["--by", "--top"]. They lead the help.

    Example:
      @textbasket.stage
      def sizes(source, by: textbasket.By = None, **options: Unpack[textbasket.BasketOptions]):
          "Count the baskets."
          baskets = textbasket.read_baskets(source, **options)
          return textbasket.per_group(baskets, by, lambda group: [{"baskets": len(group)}])
    """
    declare_stage = functools.partial(
        Stage,
        subject=subject,
        tables=tables,
        distributes=distributes,
        needs=needs,
        matrix=matrix,
        picture=picture,
        rows_from=rows_from,
        common=common,
    )
    return declare_stage(function) if function else declare_stage


def find_stage(name: str) -> Stage[...]:
    """A stage by the name of its command, or a plugin's as PLUGIN:NAME."""
    named: dict[str, Stage[...]] = provided("stages")
    qualified = {f"{one.plugin}:{one.name}": one for one in named.values() if one.plugin}
    for spelling in (name, name.replace("_", "-")):
        if found := named.get(spelling) or qualified.get(spelling):
            return found
    raise UsageError(f"There is no stage {name!r}.{did_you_mean(name, named)}")
