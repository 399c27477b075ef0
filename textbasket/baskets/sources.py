"""The files and tables that baskets come from: the source, and those that go with it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from textbasket.baskets.options import BasketOptions
from textbasket.core.errors import DataError
from textbasket.core.run import Source
from textbasket.reading.files import File, find_files, is_paths
from textbasket.reading.options import TableOptions
from textbasket.reading.sources import as_table, open_table
from textbasket.reading.table import Table

Origin = Sequence[File | Table]
"""A source in a form that can be read again, even if it came through a pipe."""


@dataclass(frozen=True)
class Sources:
    main: Origin
    joins: tuple[Origin, ...] = ()
    catalog: Origin = ()
    held: bool = False
    """They are copies in memory, which no change to a file or a DataFrame can reach."""

    @classmethod
    def of(cls, source: Source, options: BasketOptions, held: bool = False) -> "Sources":
        return cls(_origin_of(source, held), held=held).with_side_tables(options)

    def with_side_tables(self, options: BasketOptions) -> "Sources":
        joins = tuple(_origin_of(one, self.held) for one in options.get("join") or ())
        catalog = options.get("catalog")
        return replace(
            self,
            joins=self.joins + joins,
            catalog=self.catalog if catalog is None else _origin_of(catalog, self.held),
        )


def _origin_of(source: Source, held: bool) -> Origin:
    if is_paths(source):
        return _in_memory(find_files(source)) if held else find_files(source)
    if isinstance(source, list) and source and isinstance(source[0], str):
        raise DataError(
            "A list of strings is documents. Baskets are a list of item lists, and several files "
            "are a list of pathlib.Path or a glob."
        )
    if hasattr(source, "iloc"):
        return [as_table("the DataFrame", source.copy() if held else source)]
    return [as_table("the list", source)]


def _in_memory(files: list[File]) -> list[File]:
    stored = cache(Path.read_bytes)  # The members of an archive share its bytes.
    for file in files:
        file.start(1)  # A file that can't be read gets its usual error.
    return [
        replace(file, content=stored(file.content)) if isinstance(file.content, Path) else file
        for file in files
    ]


def tables_of(origin: Origin, options: TableOptions, headers: Sequence[str]) -> list[Table]:
    return [one if isinstance(one, Table) else open_table(one, options, headers) for one in origin]


def side_tables_of(origin: Origin, options: TableOptions, headers: Sequence[str]) -> list[Table]:
    """A table that goes with the source need not share its kind of file."""
    own = options.copy()
    own["sheet"] = own["delimiter"] = own["input_format"] = None
    own["no_header"] = False
    return tables_of(origin, own, headers)
