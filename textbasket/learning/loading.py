"""Documents or baskets as `Rows`."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.baskets.baskets import Baskets
from textbasket.baskets.loading import load_baskets, read_planned
from textbasket.baskets.plan import origin_of
from textbasket.core.errors import DataError, UsageError
from textbasket.core.notes import counted, note
from textbasket.kinds import settle_kind
from textbasket.learning.label_column import WIDE_LAYOUTS, plan_without
from textbasket.learning.rows import Rows, membership, over
from textbasket.reading.column import BLANK, Column
from textbasket.reading.conditions import groups_of
from textbasket.reading.names import first_present
from textbasket.reading.spelling import spelling_keys
from textbasket.reading.times import periods
from textbasket.text.corpus import Corpus, open_corpus
from textbasket.text.matrix import count_matrix
from textbasket.text.words import Words


def load_rows(source: Any, options: Mapping[str, Any], label: str | None = None) -> Rows:
    """By checked `MatrixOptions`. Nothing is pruned or weighted yet."""
    if label == "":
        raise UsageError("--label is empty. Give it the name of a column.")
    for_text = next((f"--{name}" for name in ("ngrams", "tf") if options.get(name)), None)
    kind, source = settle_kind(
        source,
        {**options, "label": label},
        {"documents": for_text, "baskets": options.get("per") and "--per"},
    )
    read = _document_rows if kind == "documents" else _basket_rows
    return read(source, options, label).by_id()


def _document_rows(source: Any, options: Mapping[str, Any], label: str | None) -> Rows:
    words, ngrams = Words.of(options), options.get("ngrams") or 1
    corpus = open_corpus(source, options)
    column = _document_labels(corpus, label) if label else None
    matrix = count_matrix(corpus, words, ngrams, real_words=True)
    terms = matrix.terms

    def others(new: Any) -> Rows:
        opened = _open_like(new, options)
        counts = count_matrix(opened, words, ngrams).over(terms).sparse()
        return replace(rows, source=opened.name, ids=opened.ids, counts=counts, label=None)

    shown = terms if matrix.real_words is None else matrix.real_words
    rows = Rows(corpus.name, "document", corpus.ids, terms, shown, matrix.sparse(), column, others)
    return rows


def _document_labels(corpus: Corpus, label: str) -> Column:
    column = corpus.column(label, "--label")
    if column.name in corpus.text_columns:
        raise UsageError(
            f"The column {column.name} is both the label and part of the text, which would give "
            "the answer away. Name the other columns with --text."
        )
    return groups_of(column) if column.name in corpus.columns else column


def _open_like(source: Any, options: Mapping[str, Any]) -> Corpus:
    """New documents need not be in a table with the same columns."""
    if isinstance(source, Corpus):
        return source
    options = {**options, "where": None, "sheet": None}
    if isinstance(source, list):
        options |= {"split": None}
    # A pipe can be read only once, so it gets no second try.
    for name in () if str(source) == "-" else ("id", "input_format", "delimiter", "text"):
        if options[name]:
            with suppress(DataError):
                return open_corpus(source, options)
            options[name] = None
    return open_corpus(source, options)


def _basket_rows(source: Any, options: Any, label: str | None) -> Rows:
    per_customer = options.get("per") == "customer"
    roles = ["customer"] * per_customer
    baskets = _load_baskets(source, options, roles, label, [label])
    plan = baskets.lines.plan
    ids, owner, counts = _owned_items(baskets, per_customer)
    sold = np.flatnonzero(baskets.counts)
    sold = sold[np.argsort(baskets.alphabetical[sold])]
    items, counts = baskets.items.take(sold), counts[:, sold].sorted_indices()
    noun = "customer" if per_customer else "basket"
    column = _one_label_each(_line_labels(baskets, label), owner, ids, noun) if label else None

    def others(new: Any) -> Rows:
        like = {**plan.options, "where": None, "max_basket_size": None, "sheet": None}
        if isinstance(new, list | Baskets):
            like = dict.fromkeys(like) | {key: like[key] for key in ("catalog", "level")}
        read = _load_baskets(new, like, roles, label, [])
        its_ids, _, its_counts = _owned_items(read, per_customer)
        exact = plan.options.get("case_sensitive", False)
        known = over(its_counts, spelling_keys(read.items, exact), spelling_keys(items, exact))
        known.data[:] = 1
        name = read.lines.plan.name
        return replace(rows, source=name, ids=its_ids, counts=known, label=None)

    rows = Rows(plan.name, noun, ids, items, items, counts, column, others)
    return rows


def _load_baskets(
    source: Any, options: Any, roles: list[str], label: str | None, columns: list[str | None]
) -> Baskets:
    if not label or isinstance(source, Baskets):
        baskets = load_baskets(source, options, roles, columns)
        plan = baskets.lines.plan
        if not label or plan.layout not in WIDE_LAYOUTS:
            return baskets
        return read_planned(plan_without(plan.origin, plan.options, label), roles, columns)
    return read_planned(plan_without(origin_of(source), options, label), roles, columns)


def _owned_items(baskets: Baskets, per_customer: bool) -> tuple[pa.Array, np.ndarray, Any]:
    """The rows' ids, each line's row, and a 1 for each item that a row has."""
    lines = baskets.lines
    owner = lines.roles["basket"]
    if per_customer:
        owner = lines.require("customer", "--per customer").compacted()
        unowned = int(np.sum(baskets.per_basket(owner).codes == BLANK))
        left_out = f", leaving out {counted(unowned, 'basket')} with no customer" * bool(unowned)
        note(f"Joined the baskets of each of {counted(len(owner.values), 'customer')}{left_out}.")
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
    plan, roles = lines.plan, lines.plan.roles.columns
    item_columns = [*roles.get("item", []), *roles.get("item_name", []), *plan.list_columns]
    if name in item_columns or first_present([name], [plan.options.get("level") or ""]):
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
