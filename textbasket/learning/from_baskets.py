"""Baskets, or all that each customer bought, as `Rows`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Final, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from textbasket.baskets.baskets import Baskets
from textbasket.baskets.loading.loading import load_baskets
from textbasket.baskets.options import BasketOptions
from textbasket.baskets.personal import ids_are_personal
from textbasket.core.errors import DataError, UsageError
from textbasket.core.notes import counted, muted, note, warn
from textbasket.core.options import declare_group
from textbasket.core.run import Source
from textbasket.learning.cells import Cells
from textbasket.learning.options import MatrixOptions, is_given
from textbasket.learning.rows import Rows, Ties, membership, over
from textbasket.learning.settings import Needs
from textbasket.reading.files import is_paths
from textbasket.reading.names import first_present
from textbasket.reading.options import TableOptions
from textbasket.reading.values.column import BLANK, Column, places_in
from textbasket.reading.values.conditions import groups_of
from textbasket.reading.values.periods import periods
from textbasket.reading.values.spelling import spelling_keys
from textbasket.writing.model_files import SavedModel

_TABLES: Final = ("catalog", "join")
_SAVED: Final = (
    "time",
    *(
        name
        for name in declare_group(BasketOptions)
        if name not in (*declare_group(TableOptions), *_TABLES, "max_basket_size")
    ),
)


@dataclass(frozen=True)
class BasketReading:
    items: pa.Array
    options: BasketOptions
    per_customer: bool
    label: str | None

    def __call__(self, source: Source, label: str | None = None) -> Rows:
        like = self.options
        if isinstance(source, list | Baskets) and not is_paths(source):
            like = {"catalog": like.get("catalog"), "level": like.get("level")}
        read = load_baskets(source, like, ["customer"] * self.per_customer, label=self.label)
        ids, _, counts = _owned_items(read, self.per_customer)
        exact = self.options.get("case_sensitive", False)
        known = over(counts, spelling_keys(read.items, exact), spelling_keys(self.items, exact))
        known.data[:] = 1
        rows = self.rows(read, ids, known)
        if not label or not first_present(read.lines.about.columns, [label]):
            return rows
        try:
            return replace(rows, label=self._labels(read, label, rows))
        except (DataError, UsageError) as error:
            warn(f"The labels are not read. {error}", public="The labels are not read.")
            return rows

    def _labels(self, read: Baskets, label: str, rows: Rows) -> Column:
        """Only a first reading shows that the source has the column, so this is a second."""
        with muted():
            roles = ["customer"] * self.per_customer
            again = load_baskets(read, {}, roles, [label], "--label", label=label)
            ids, owner, _ = _owned_items(again, self.per_customer)
        column = _one_label_each(_line_labels(again, label), owner, ids, rows.noun)
        return column.take(places_in(ids, rows.ids))

    def rows(self, baskets: Baskets, ids: pa.Array, counts: csr_array) -> Rows:
        name, noun = baskets.lines.about.name, "customer" if self.per_customer else "basket"
        private = self.per_customer or ids_are_personal(baskets)
        personal = ("id", "neighbour", "typical") if private else ()
        return Rows(name, noun, ids, self.items, self.items, counts, None, self, personal=personal)

    def fields(self) -> dict[str, object]:
        options: Mapping[str, object] = self.options
        return {
            "rows": "customers" if self.per_customer else "baskets",
            "reading": {name: options[name] for name in _SAVED if options.get(name)},
            "tables": [name for name in _TABLES if is_given(options.get(name))],
        }

    @classmethod
    def saved(cls, saved: SavedModel, items: pa.Array, given: BasketOptions) -> "BasketReading":
        """Options that are given overrule the model's."""
        declared, options = declare_group(BasketOptions), saved.field("reading", dict)
        saved.require(set(options) <= set(_SAVED) and set(saved.texts("tables")) <= set(_TABLES))
        options = {name: declared[name].check(value) for name, value in options.items()}
        options |= {name: one for name, one in given.items() if name in declared and is_given(one)}
        for name in saved.texts("tables"):
            if name not in options:
                raise UsageError(f"The model was fitted with --{name}, so give that file again.")
        per_customer = saved.field("rows", str) == "customers"
        return cls(items, cast(BasketOptions, options), per_customer, saved.field("label", str))


def basket_rows(source: Source, options: MatrixOptions, needs: Needs, label: str | None) -> Rows:
    per_customer = options.get("per") == "customer"
    by_customer = needs.ties and not needs.fold_by and not per_customer
    roles = ["customer"] * (per_customer or by_customer)
    flag = "--label or --fold-by" if needs.fold_by else "--label"
    baskets = load_baskets(source, options, roles, [label, needs.fold_by], flag, label=label)
    about = baskets.lines.about
    ids, owner, counts = _owned_items(baskets, per_customer)
    sold = np.flatnonzero(baskets.counts)
    sold = sold[np.argsort(baskets.alphabetical[sold])]
    like: BasketOptions = about.options | about.settled
    like["where"] = like["max_basket_size"] = like["sheet"] = None
    reading = BasketReading(baskets.items.take(sold), like, per_customer, label)
    rows = reading.rows(baskets, ids, counts[:, sold].sorted_indices())
    if not label:
        return rows
    column = _one_label_each(_line_labels(baskets, label), owner, ids, rows.noun)
    ties = None
    if needs.fold_by:
        shared = _line_values(baskets, needs.fold_by, "--fold-by")
        ties = Ties(_highest(shared, owner, len(ids)), f"{rows.noun}s of one {shared.name}", True)
    elif by_customer and "customer" in baskets.lines.roles:
        ties = Ties(
            _highest(baskets.lines.roles["customer"], owner, len(ids)), "baskets of a customer"
        )
    cells = Cells.of(baskets.lines, owner, len(ids)) if about.attributes else None
    return replace(rows, label=column, ties=ties, cells=cells)


def _owned_items(baskets: Baskets, per_customer: bool) -> tuple[pa.Array, np.ndarray, Any]:
    """The rows' ids, each line's row, and a 1 for each item that a row has."""
    lines = baskets.lines
    owner = lines.roles["basket"]
    if per_customer:
        owner = lines.require("customer", "--per customer").compacted()
        unowned = int(np.sum(baskets.per_basket(owner).codes == BLANK))
        left_out = f", leaving out {counted(unowned, 'basket')} with no customer" * bool(unowned)
        note(
            f"Joined the baskets of each of {counted(len(owner.values), 'customer')}{left_out}.",
            public=True,
        )
    owned = owner.codes != BLANK
    shape = (len(owner.values), len(baskets.items))
    counts = membership(owner.codes[owned], lines.roles["item"].codes[owned], shape)
    counts.data[:] = 1
    return owner.values, owner.codes, counts


def _line_values(baskets: Baskets, wanted: str, flag: str) -> Column:
    lines = baskets.lines
    if name := first_present(list(lines.columns), [wanted]):
        return groups_of(lines.columns[name])
    return periods(lines.parse_times(f"{flag} {wanted}"), wanted.lower())


def _highest(values: Column, owner: np.ndarray, rows: int) -> np.ndarray:
    """For each row, the highest code among its lines."""
    highest = np.full(rows, BLANK, np.int32)
    np.maximum.at(highest, owner[owner != BLANK], values.codes[owner != BLANK])
    return highest


def _line_labels(baskets: Baskets, label: str) -> Column:
    lines = baskets.lines
    name = first_present(list(lines.columns), [label])
    level = lines.about.options.get("level") or ""
    if name and (name in lines.about.item_columns or first_present([name], [level])):
        raise UsageError(
            f"The column {name} is both the label and the items, which would give the answer "
            "away. Choose another --label, or other items."
        )
    return _line_values(baskets, label, "--label")


def _one_label_each(labels: Column, owner: np.ndarray, ids: pa.Array, noun: str) -> Column:
    stated = (owner != BLANK) & (labels.codes != BLANK)
    lowest = np.full(len(ids), len(labels.values), np.int32)
    highest = _highest(labels, owner, len(ids))
    np.minimum.at(lowest, owner[stated], labels.codes[stated])
    if (mixed := lowest < highest).any():
        example = pc.min(ids.filter(mixed))
        row = pc.index(ids, example).as_py()
        first, second = labels.values.take([lowest[row], highest[row]]).to_pylist()
        fix = ", or leave out --per customer" * (noun == "customer")
        raise DataError(
            f"The column {labels.name} gives conflicting labels to "
            f"{counted(int(mixed.sum()), noun)}: {example.as_py()} has both {first!r} and "
            f"{second!r}. Choose a --label with one value for each {noun}, keep the lines that "
            f"count with --where{fix}."
        )
    return replace(labels, codes=highest)
