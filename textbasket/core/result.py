"""What a stage gives back."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from contextvars import copy_context
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from textbasket.core.declaration import Declaration
from textbasket.core.errors import UsageError, did_you_mean

if TYPE_CHECKING:
    import pyarrow as pa


@dataclass(frozen=True)
class Call:
    """How a result was asked for, with the options as they were given."""

    stage: Declaration
    source: Any
    options: Mapping[str, Any]
    recipe: Path | None = None
    """Of which it is a step."""


class Result:
    """Named tables, the main one first.

    A table is an Arrow table, a DataFrame, a list of dicts, or a function that gives one of those
    and is called only when that table is wanted.

    `matrix` is the main table as a labelled sparse matrix, if it is one.
    `personal` names the columns that may name a customer. A page shows numbers in their place.
    """

    def __init__(
        self, tables: Mapping[str, Any], matrix: Any = None, personal: Sequence[str] = ()
    ) -> None:
        self._tables = dict(tables)
        self.matrix = matrix
        self.personal = tuple(personal)
        self._context = copy_context()
        self.main = next(iter(self._tables))
        self.top: int | None = None
        self.finish: Callable[[str, pa.Table], pa.Table] = lambda name, table: table
        """Applies --per-group and --keep to a table, given its name."""
        self.kept: dict[str, str] = {}
        """The columns that --keep added, each with its name in the source."""
        self._finished: dict[str, pa.Table] = {}
        self.notes: list[str] = []
        self.call: Call | None = None
        """For a page, which says how to make it again."""
        self.guard: Callable[[], AbstractContextManager[None]] = nullcontext
        """Surrounds the making of a table, which may run a plugin's code."""

    @property
    def names(self) -> list[str]:
        """The main table's name, then the others."""
        return sorted(self._tables, key=lambda name: name != self.main)

    def choose(self, name: str | None, top: int | None) -> None:
        """Apply --table and --top."""
        self.main, self.top = self._known(name), top
        self._finished.clear()

    def _known(self, name: str | None) -> str:
        if name is not None and name not in self._tables:
            raise UsageError(
                f"This run has no table {name!r}.{did_you_mean(name, self._tables)} "
                f"Its tables: {', '.join(self._tables)}."
            )
        return name or self.main

    def table(self, name: str | None = None) -> "pa.Table":
        """The named table, or the main one, as Arrow."""
        name = self._known(name)
        table = self._tables[name]
        with self.guard():
            table = as_arrow(self._context.copy().run(table) if callable(table) else table)
        self._tables[name] = table
        if name not in self._finished:
            self._finished[name] = self._context.copy().run(self.finish, name, table)
        table = self._finished[name]
        return table.slice(0, self.top) if name == self.main and self.top is not None else table


def as_arrow(table: Any) -> "pa.Table":
    """An index that holds labels becomes columns; one that only numbers the rows goes."""
    import pyarrow as pa

    if isinstance(table, pa.Table):
        return table
    if isinstance(table, list) and all(isinstance(row, Mapping) for row in table):
        names = {name: None for row in table for name in row}
        return pa.table({str(name): [row.get(name) for row in table] for name in names})
    if not hasattr(table, "iloc"):
        raise TypeError(
            "a table is a DataFrame, an Arrow table or a list of dicts, "
            f"not this {type(table).__name__}"
        )
    frame = table.to_frame() if table.ndim == 1 else table
    named = any(level is not None for level in frame.index.names)
    if named or (len(frame) and frame.index.dtype.kind not in "iu"):
        frame = frame.reset_index(drop=set(frame.index.names) <= set(frame.columns))
    # Periods, intervals and categories are types that only pandas can read back.
    foreign = ("period", "interval", "category")
    frame = frame.astype(
        {n: "str" for n, kind in frame.dtypes.items() if kind.name.startswith(foreign)}
    )
    return pa.Table.from_pandas(
        frame.rename(columns=str), preserve_index=False
    ).replace_schema_metadata()
