"""What a stage gives back."""

from collections.abc import Mapping
from contextvars import copy_context
from typing import TYPE_CHECKING, Any

from textbasket.core.errors import UsageError, did_you_mean

if TYPE_CHECKING:
    import pyarrow as pa


class Result:
    """Named tables, the main one first.

    A table is an Arrow table, a DataFrame, or a function that gives either and is called only
    when that table is wanted. `matrix` is the main table as a labelled sparse matrix, if it is one.
    """

    def __init__(self, tables: Mapping[str, Any], matrix: Any = None) -> None:
        self._tables = dict(tables)
        self.matrix = matrix
        self._context = copy_context()
        self.main = next(iter(self._tables))
        self.top: int | None = None
        self.notes: list[str] = []

    @property
    def names(self) -> list[str]:
        """The main table's name, then the others."""
        return sorted(self._tables, key=lambda name: name != self.main)

    def choose(self, name: str | None, top: int | None) -> None:
        """Apply --table and --top."""
        if name is not None and name not in self._tables:
            raise UsageError(
                f"This run has no table {name!r}.{did_you_mean(name, self._tables)} "
                f"Its tables: {', '.join(self._tables)}."
            )
        self.main, self.top = name or self.main, top

    def table(self, name: str | None = None) -> "pa.Table":
        """The named table, or the main one, as Arrow."""
        import pyarrow as pa

        name = name or self.main
        table = self._tables[name]
        if callable(table):
            table = self._context.copy().run(table)
        if not isinstance(table, pa.Table):
            labelled = any(level is not None for level in table.index.names)
            frame = table.reset_index() if labelled else table
            table = pa.Table.from_pandas(frame, preserve_index=False).replace_schema_metadata()
        self._tables[name] = table
        return table.slice(0, self.top) if name == self.main and self.top is not None else table
