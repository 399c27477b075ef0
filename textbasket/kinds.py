"""Whether a source is documents or baskets, for the stages that take either.

Stage declarations import this module, so the readers are imported on use.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Literal

from textbasket.baskets.options import BasketOptions
from textbasket.core.errors import DataError, MayBeAttributes, UnclearColumns, UsageError
from textbasket.core.options import declare_group
from textbasket.core.run import Source
from textbasket.reading.options import TableOptions, reading_option
from textbasket.text.options import WordOptions

if TYPE_CHECKING:
    from textbasket.reading.table import Table

Kind = Literal["documents", "baskets"]
_GROUPS: dict[Kind, type] = {"documents": WordOptions, "baskets": BasketOptions}


class EitherOptions(BasketOptions, WordOptions, total=False):
    as_: Annotated[Kind | None, reading_option("What the source holds, where it leaves that open.")]


@contextmanager
def settled_kind(
    source: Source,
    options: EitherOptions,
    flags: Mapping[Kind, str | None] | None = None,
    label: str | None = None,
) -> Iterator[tuple[Kind, Source]]:
    """The kind, and the source to read from now on, since a pipe can be read only once.

    `options` are checked. `flags` names a stage's own option that was given and
    fits only that kind. The column `label` is to be predicted, so it says nothing of the kind.
    """
    from textbasket.baskets.baskets import Baskets
    from textbasket.text.corpus.corpus import Corpus

    reasons: dict[Kind, str] = {}
    if isinstance(source, Corpus | Baskets):
        kind: Kind = "documents" if isinstance(source, Corpus) else "baskets"
        reasons[kind] = f"the source is {kind}"
    for kind in _GROUPS:
        if options.get("as_") == kind:
            reasons.setdefault(kind, f"--as says {kind}")
        if flag := _first_flag(kind, options) or (flags or {}).get(kind):
            reasons.setdefault(kind, f"{flag} is for {kind}")
    if len(reasons) > 1:
        first, second = reasons.values()
        raise UsageError(f"{first[0].upper()}{first[1:]}, but {second}. Choose one kind.")
    kind, source = (next(iter(reasons)), source) if reasons else _recognise(source, options, label)
    try:
        yield kind, source
    except UnclearColumns as error:
        if kind in reasons:
            error.args = (f"The source was read as {kind}, since {reasons[kind]}. {error}",)
        raise


def _first_flag(kind: Kind, options: EitherOptions) -> str | None:
    for name, parameter in declare_group(_GROUPS[kind]).items():
        value = options.get(name)
        unset = value is None or value is False or (isinstance(value, tuple) and not value)
        if not unset and name not in declare_group(TableOptions):
            return parameter.flag
    return None


def _recognise(source: Source, options: EitherOptions, label: str | None) -> tuple[Kind, Source]:
    from textbasket.baskets.planning.roles import KNOWN_HEADERS
    from textbasket.reading.decoding import first_lines
    from textbasket.reading.documents.gutenberg import names_gutenberg
    from textbasket.reading.documents.recognising import RECORD_FORMATS
    from textbasket.reading.files import find_files, is_paths
    from textbasket.reading.sources import open_table, open_tables, reader_for
    from textbasket.text.corpus.columns import ID_HEADERS, TEXT_HEADERS

    if not is_paths(source):
        source = list(source) if isinstance(source, Iterator) else source
        if isinstance(source, list | tuple) and (not source or isinstance(source[0], str)):
            return "documents", source
        table = open_tables(source, options)[0]
        return _kind_of_table(table, options, label), table
    files = find_files(source)
    readers = [reader_for(file, options) for file in files]
    tables = [
        file
        for file, reader in zip(files, readers, strict=True)
        if reader and reader.gives == "table" and reader.name not in RECORD_FORMATS
    ]
    plain = readers[0] is None or "txt" in readers[0].extensions
    plain = plain and not names_gutenberg(first_lines(files[0], options.get("encoding")))
    piped = any(isinstance(file.content, bytes) and not file.member for file in files)
    if piped and len(files) > 1:
        raise _open_question("a pipe and other files")
    source = files if piped else source
    if 2 * len(tables) < len(files) and (len(files) > 1 or not plain):
        return "documents", source
    headers = [*KNOWN_HEADERS, *TEXT_HEADERS, *ID_HEADERS]
    try:
        table = open_table((tables or files)[0], options, headers)
    except DataError as error:
        if tables or isinstance(error.__cause__, UnicodeError):
            raise
        raise _open_question(files[0].name) from error
    return _kind_of_table(table, options, label, bool(tables)), source


def _kind_of_table(
    table: "Table", options: EitherOptions, label: str | None, surely_table: bool = True
) -> Kind:
    from textbasket.baskets.planning.plan import make_plan
    from textbasket.baskets.sources import Sources
    from textbasket.reading.names import first_present
    from textbasket.text.corpus.columns import TEXT_HEADERS

    if table.headerless:
        return "baskets"
    if not table.sample and surely_table:
        raise DataError(f"{table.name} has no data rows.")
    if not table.sample:
        raise _open_question(table.name)
    text = first_present(table.columns, TEXT_HEADERS)
    prose = [name for name in table.columns if _is_prose(table, name)]
    try:
        plan = make_plan(Sources([table]).with_side_tables(options), options, label)
    except DataError as error:
        if text or (prose and surely_table):
            return "documents"
        if isinstance(error, MayBeAttributes) and (surely_table or table.columns[2:]):
            columns = f"\n{table.describe()}"
            raise MayBeAttributes(*_open_question(table.name, columns).args) from None
    else:
        roles = plan.roles.columns
        sales = plan.layout == "onehot" or bool({"basket", "quantity"} & set(roles))
        if text and not sales and (text in prose or plan.layout == "rows"):
            return "documents"
        if plan.layout == "rows":
            if not prose or surely_table:
                return "documents" if prose else "baskets"
        elif text not in prose or [text] == roles.get("item"):
            return "baskets"
    raise _open_question(table.name, f"\n{table.describe()}" if surely_table else "")


def _is_prose(table: "Table", column: str) -> bool:
    from textbasket.baskets.planning.contents import kind_of

    cells = table.sample_of(column)
    return 2 * len(cells) > len(table.sample) and kind_of(cells) == "prose"


def _open_question(name: str, columns: str = "") -> DataError:
    return DataError(
        f"Can't tell whether to read {name} as documents or as baskets. Add --as documents (with "
        "--text COL for a table, or --split line for a document a line) or --as baskets (with "
        f"--layout attributes for column=value items).{columns}"
    )
