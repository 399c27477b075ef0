"""--per-group and --keep, which work on any stage's tables. Nothing heavy is imported."""

from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, cast

from textbasket.core.declaration import Declaration
from textbasket.core.notes import note_unused
from textbasket.core.result import Result
from textbasket.core.run import Source

if TYPE_CHECKING:
    import pyarrow as pa


class Finishing:
    """`applied` names the options that the stage's function does not see to itself."""

    def __init__(
        self,
        stage: Declaration,
        source: Source,
        checked: Mapping[str, object],
        applied: Collection[str],
    ) -> None:
        self._stage, self._source, self._checked = stage, source, checked
        own = {name: checked.get(name) for name in applied}
        self._most = cast(int | None, own.get("per_group"))
        self._keep = cast(Sequence[str], own.get("keep") or ())
        self.read: list[object] | None = [] if self._keep else None

    def attach(self, result: Result) -> None:
        def finish(name: str, table: "pa.Table") -> "pa.Table":
            if self._most and name == result.main:
                table = self._first_rows(name, table, self._most)
            return self._with_kept(name, table, result) if self._keep else table

        if self._most or self._keep:
            result.finish = finish

    def _first_rows(self, name: str, table: "pa.Table", most: int) -> "pa.Table":
        from textbasket.reading.values.keys import first_of_each, group_columns

        if not (by := self._checked["by"]):
            return table.slice(0, most)
        if columns := group_columns(table, str(by)):
            return first_of_each(table, columns, most)
        note_unused("--per-group", f"the table {name} has no groups. Choose another with --table")
        return table

    def _with_kept(self, name: str, table: "pa.Table", result: Result) -> "pa.Table":
        from textbasket.keeping import kept_columns

        read, source = list(self.read or ()), self._source
        for option, parameter in self._stage.parameters.items():
            other = self._checked[option]
            if parameter.flag == self._stage.rows_from.get(name) and other is not None:
                read, source = [other, *read[-1:]], other
        per_customer = self._checked.get("per") == "customer"
        found = kept_columns(table, self._keep, read, source, per_customer)
        if found is None and name == result.main and not result.kept:
            note_unused("--keep", f"no row of the table {name} is one document or one basket")
        for column, values in (found or {}).items():
            heading = f"source_{column}" if column in table.column_names else column
            table = table.append_column(heading, values)
            result.kept[heading] = column
        return table
