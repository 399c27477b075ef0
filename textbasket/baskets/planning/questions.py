"""What to ask when a table does not show how to read it. A command is offered only if the first
rows support it."""

import re
import shlex

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.baskets.options import BasketOptions
from textbasket.baskets.planning.contents import (
    Kind,
    Row,
    comes_in_runs,
    ids_open_lists,
    kind_of,
)
from textbasket.baskets.planning.roles import Roles
from textbasket.core.errors import DataError, MayBeAttributes, UnclearColumns
from textbasket.core.options import declare_group
from textbasket.core.registry import provided
from textbasket.core.run import current_run, typed_options
from textbasket.reading.documents.records import DocumentTable
from textbasket.reading.names import header_key
from textbasket.reading.table import Table, cells_at

_SEPARATORS = (";", "|", ",")
_FOR_DOCUMENTS = "which terms, topics and the other stages over documents read."
_LAYOUTS = (
    "With a basket on each line and no header, add --layout rows; with a column for each item, "
    "--layout onehot; for column=value items, --layout attributes."
)


def _command(table: Table, options: BasketOptions, choice: list[str]) -> str:
    """With the options that were given, but for those that the choice replaces."""
    run = current_run()
    stage = provided("stages").get(run.stage)
    parameters = stage.parameters if stage else declare_group(BasketOptions)
    given = typed_options(parameters, {**options, **run.options})
    kept = (word for option in given if option[0] not in choice for word in option)
    words = ["textbasket", run.stage, table.name, *kept, *choice]
    return f"Its first rows suggest:\n  {shlex.join(words)}"


def no_header(table: Table, rows: list[Row], options: BasketOptions) -> DataError:
    """Its ids would pass for items, and its first row for names."""
    columns = {str(place + 1): cells_at(rows, place) for place in range(max(map(len, rows)))}
    choice = ["--basket", "1"] if ids_open_lists(rows) else _choice(columns, {})
    advice = (
        _command(table, options, ["--no-header", *choice])
        if choice
        else "Add --no-header, and name its columns by number, as in --basket N --item N."
    )
    return UnclearColumns(
        f"{table.name} seems to be a table with no header: its first row is "
        f"{', '.join(rows[0])[:80]!r}. {advice}\nIf every cell is an item, add --layout rows."
    )


def unsettled(table: Table, roles: Roles, role: str, options: BasketOptions) -> DataError:
    if isinstance(table, DocumentTable):
        return UnclearColumns(f"{table.name} holds documents, {_FOR_DOCUMENTS}")
    columns = {name: table.sample_of(name) for name in table.columns}
    has_prose = "prose" in map(kind_of, columns.values())
    if choice := _choice(columns, roles.columns):
        advice = _command(table, options, choice)
    elif has_prose:
        advice = f"It holds prose, {_FOR_DOCUMENTS}"
    else:
        advice = "Name the columns with --basket COL and --item COL."
    if (
        "basket" not in roles.columns
        and "time" not in roles.columns
        and "customer" in roles.columns
    ):
        advice += (
            "\nA basket may also be a customer's day, if --time names the date; or all that they "
            f"bought, with --basket {shlex.quote(','.join(roles.columns['customer']))}."
        )
    keys = (name for role in ("basket", "customer") for name in roles.columns.get(role, []))
    has_cases = not (choice or has_prose or any(comes_in_runs(columns[key]) for key in keys))
    error = MayBeAttributes if "--layout" in choice or has_cases else UnclearColumns
    return error(
        f"{table.name}: can't tell which column is the {role}. {table.describe()}\n"
        f"{advice}\n{_LAYOUTS}"
    )


def _choice(columns: dict[str, list[str]], known: dict[str, list[str]]) -> list[str]:
    """The options that fit, if just one reading does."""
    hints = ("product", "kind", "store", "status")
    taken = {name for role, names in known.items() if role not in hints for name in names}
    kinds: dict[str, Kind] = {n: kind_of(cells) for n, cells in columns.items() if n not in taken}

    def of_kind(*wanted: Kind) -> list[str]:
        return [name for name, kind in kinds.items() if kind in wanted]

    counts = [
        name for name in kinds if all(re.fullmatch(r"\d{1,3}(\.\d+)?", c) for c in columns[name])
    ]
    labels = [name for name in kinds if name not in counts]
    rows = max(map(len, columns.values()))
    empty = sum(rows - sum(float(cell) > 0 for cell in columns[name]) for name in counts)
    if len(counts) > 2 and len(labels) < 2 and 4 * empty > rows * len(counts):
        return ["--layout", "onehot", *(word for name in labels for word in ("--basket", name))]
    items = known.get("item") or of_kind("words", "mixed")
    if len(items) == 1 and (separator := _separator(columns[items[0]])):
        return ["--item", items[0], "--item-separator", separator]
    keys = [name for name in of_kind("ids") if comes_in_runs(columns[name])]
    # A quantity comes in runs too, but of few values.
    keys = [n for n in keys if 2 * len(set(columns[n])) >= max(len(set(columns[k])) for k in keys)]
    baskets = known.get("basket") or keys
    if not baskets and len(columns) == 2 == len(items):
        baskets = [name for name in items if comes_in_runs(columns[name])]
    if len(baskets) == 1 and len(items) > 1:
        items = [name for name in items if not comes_in_runs(columns[name])]
    if len(baskets) == len(items) == 1:
        return ["--basket", baskets[0], "--item", items[0]]
    if len(items) == 1 and {"customer", "time"} <= set(known):
        return ["--item", items[0]]
    answers = [name for name in of_kind("words", "mixed") if len(set(columns[name])) < rows]
    one_row_each = not any(comes_in_runs(columns[name]) for name in known.get("basket", []))
    if (
        len(answers) > 1
        and one_row_each
        and "item" not in known
        and not (keys and len(answers) < 3)
    ):
        return ["--layout", "attributes"]
    return []


def _separator(cells: list[str]) -> str | None:
    marks = (mark for mark in _SEPARATORS if 2 * sum(mark in cell for cell in cells) >= len(cells))
    return next(marks, None) if cells else None


def refuse_lists(source: str, column: str | None, cells: pa.Array, uses: np.ndarray) -> None:
    """Ask about items that seem to be lists. `uses` counts each one's rows. With no column, each
    is a whole line, and spaces may part its members too."""
    plural = header_key(column or "") in ("items", "products")
    for separator in (*_SEPARATORS, *[" "] * (column is None)) if uses.sum() > 1 else ():
        marked = pc.match_substring(cells, separator).to_numpy(zero_copy_only=False)
        lists = cells.filter(marked)
        members = pc.utf8_trim(pc.split_pattern(lists, separator).flatten(), " []'\"")
        also_alone = 2 * pc.is_in(members, cells).true_count >= len(members)
        if len(lists) and (plural or also_alone or 2 * uses[marked].sum() >= uses.sum()):
            where = f"the column {column} seems" if column else "its lines seem"
            raise DataError(
                f"{source}: {where} to hold lists, such as {lists[0].as_py()[:60]!r}. Add "
                f"{'--layout rows ' * (not column)}--item-separator {separator!r}, or "
                "--item-separator none if that is one item."
            )
