"""Baskets, or all that each customer bought, as `Rows`."""

from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.baskets.baskets import Baskets
from textbasket.baskets.loading.loading import load_baskets
from textbasket.baskets.options import BasketOptions
from textbasket.baskets.personal import ids_are_personal
from textbasket.core.errors import DataError, UsageError
from textbasket.core.notes import counted, note
from textbasket.core.run import Source
from textbasket.learning.options import MatrixOptions
from textbasket.learning.rows import Rows, membership, over
from textbasket.reading.names import first_present
from textbasket.reading.values.column import BLANK, Column
from textbasket.reading.values.conditions import groups_of
from textbasket.reading.values.periods import periods
from textbasket.reading.values.spelling import spelling_keys


def basket_rows(source: Source, options: MatrixOptions, label: str | None) -> Rows:
    per_customer = options.get("per") == "customer"
    roles = ["customer"] * per_customer
    baskets = load_baskets(source, options, roles, [label], "--label", label=label)
    about = baskets.lines.about
    ids, owner, counts = _owned_items(baskets, per_customer)
    sold = np.flatnonzero(baskets.counts)
    sold = sold[np.argsort(baskets.alphabetical[sold])]
    items, counts = baskets.items.take(sold), counts[:, sold].sorted_indices()
    noun = "customer" if per_customer else "basket"
    column = _one_label_each(_line_labels(baskets, label), owner, ids, noun) if label else None

    def others(new: Source) -> Rows:
        like: BasketOptions = about.options | about.settled
        like["where"] = like["max_basket_size"] = like["sheet"] = None
        if isinstance(new, list | Baskets):
            like = {"catalog": like["catalog"], "level": like["level"]}
        read = load_baskets(new, like, roles, label=label)
        its_ids, _, its_counts = _owned_items(read, per_customer)
        exact = about.options.get("case_sensitive", False)
        known = over(its_counts, spelling_keys(read.items, exact), spelling_keys(items, exact))
        known.data[:] = 1
        name = read.lines.about.name
        return replace(rows, source=name, ids=its_ids, counts=known, label=None)

    personal = ("id", "neighbour", "typical") if per_customer or ids_are_personal(baskets) else ()
    rows = Rows(about.name, noun, ids, items, items, counts, column, others, personal=personal)
    return rows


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


def _line_labels(baskets: Baskets, label: str) -> Column:
    lines = baskets.lines
    name = first_present(list(lines.columns), [label])
    if name is None:
        return periods(lines.parse_times(f"--label {label}"), label.lower())
    level = lines.about.options.get("level") or ""
    if name in lines.about.item_columns or first_present([name], [level]):
        raise UsageError(
            f"The column {name} is both the label and the items, which would give the answer "
            "away. Choose another --label, or other items."
        )
    return groups_of(lines.columns[name])


def _one_label_each(labels: Column, owner: np.ndarray, ids: pa.Array, noun: str) -> Column:
    stated = (owner != BLANK) & (labels.codes != BLANK)
    lowest = np.full(len(ids), len(labels.values), np.int32)
    highest = np.full(len(ids), BLANK, np.int32)
    np.minimum.at(lowest, owner[stated], labels.codes[stated])
    np.maximum.at(highest, owner[stated], labels.codes[stated])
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
