"""Baskets, a table's rows or documents as `Sides`."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast

import numpy as np
import pyarrow as pa

from textbasket.baskets.baskets import Baskets
from textbasket.baskets.loading.loading import load_baskets
from textbasket.baskets.ragged import Ragged
from textbasket.core.errors import DataError, MayBeAttributes, UsageError
from textbasket.core.notes import counted, note
from textbasket.core.run import Source
from textbasket.core.values import Condition
from textbasket.kinds import EitherOptions, Kind, settled_kind
from textbasket.learning.contrasts.sides import Sides
from textbasket.reading.files import find_files, source_paths
from textbasket.reading.names import first_present
from textbasket.reading.values.column import BLANK, Column, places_in
from textbasket.reading.values.conditions import either, rows_that_meet
from textbasket.reading.values.periods import period_named, periods

_Marks = tuple[np.ndarray, np.ndarray]
"""Which rows meet a condition, and which have anything in its column."""


@dataclass(frozen=True)
class Question:
    target: Sequence[Condition]
    against: Sequence[Condition]

    @property
    def conditions(self) -> list[Condition]:
        return [*self.target, *self.against]

    def rows(self, marks: Callable[[Condition, str], _Marks], noun: str, source: str) -> _Marks:
        """Which rows take part, and which of those are the target."""
        target, known = _meeting(self.target, marks, "--target")
        reference = _meeting(self.against, marks, "--against")[0] if self.against else known
        asked = f"--target {' and '.join(map(str, self.target))}"
        if not target.any():
            raise DataError(f"No {noun} of {source} meets {asked}, so there is nothing to compare.")
        if not (reference & ~target).any():
            lack = f"Every {noun} of {source} meets {asked}"
            if self.against:
                others = " and ".join(map(str, self.against))
                lack = f"No {noun} of {source} outside the target meets --against {others}"
            raise DataError(f"{lack}, so there is nothing to compare.")
        kept = target | reference
        if self.against and (both := int(np.sum(target & reference))):
            note(f"Counted {counted(both, noun)} that meet both in the target alone.", public=True)
        if not self.against and (blank := int(np.sum(~kept))):
            note(f"Left out {counted(blank, noun)} with a blank for --target.", public=True)
        return kept, target[kept]


def _meeting(
    conditions: Sequence[Condition], marks: Callable[[Condition, str], _Marks], flag: str
) -> _Marks:
    """A basket with no line that is tea meets item!=tea, and a blank meets nothing but COL=."""
    met, known = [], []
    for one in either(conditions):
        meets, filled = marks(replace(one, operator=one.operator.lstrip("!")), flag)
        known.append(filled | ("" in (one.value, *one.alternatives)))
        met.append(known[-1] & ~meets if one.operator[0] == "!" else meets)
    return np.all(met, axis=0), np.all(known, axis=0)


def load_sides(
    source: Source, options: EitherOptions, question: Question, ngrams: int | None
) -> Sides:
    """A table that shows neither baskets nor texts is one of attributes."""
    if Path("-") in source_paths(source):
        source = find_files(source)  # A pipe can be read only once.
    elif isinstance(source, Iterator):
        source = list(source)
    try:
        return _of_either(source, options, question, ngrams)
    except MayBeAttributes:
        if options.get("layout") or options.get("item") or options.get("basket"):
            raise
    return _of_baskets(source, options | {"layout": "attributes"}, question)


def _of_either(
    source: Source, options: EitherOptions, question: Question, ngrams: int | None
) -> Sides:
    flags: dict[Kind, str | None] = {"documents": "--ngrams" if ngrams else None}
    with settled_kind(source, options, flags, question.target[0].column) as (kind, source):
        if kind == "documents":
            return _of_documents(source, options, question, ngrams or 1)
        return _of_baskets(source, options, question)


def _of_documents(source: Source, options: EitherOptions, question: Question, ngrams: int) -> Sides:
    from textbasket.text.corpus.corpus import open_corpus
    from textbasket.text.counting.matrix import count_matrix
    from textbasket.text.counting.pruning import Pruning
    from textbasket.text.words.settings import Words

    words, pruning = Words.of(options, keep="negations"), Pruning.of(options)
    corpus = open_corpus(source, options, options.get("language"))

    queries: list[Condition] = []

    def marks(condition: Condition, flag: str) -> _Marks:
        name = first_present(corpus.columns, [condition.column]) or condition.column.lower()
        is_text = name in corpus.text_columns or (name == "text" and name not in corpus.columns)
        if is_text and condition.operator == "~":
            queries.append(condition)
            return corpus.meeting([condition], flag), np.ones(len(corpus), bool)
        column = corpus.column(condition.column, flag)
        if is_text:
            raise UsageError(
                f"The column {column.name} is both in {flag} and part of the text. Name the other "
                "columns with --text."
            )
        return corpus.meeting([condition], flag), column.codes != BLANK

    kept, in_target = question.rows(marks, "document", corpus.name)
    words = corpus.settled(words)
    matrix = count_matrix(corpus, words, ngrams, real_words=True, narrow=True)
    matrix = matrix.pruned(pruning)
    terms = matrix.terms if matrix.real_words is None else matrix.real_words
    contents = Ragged(matrix.starts.astype(np.int64), matrix.columns)
    for query in queries:  # The words that chose the target would give the answer away.
        held = Column("term", contents.members, terms)
        contents = contents.keeping(~rows_that_meet(query, held, options, corpus.name))
    return Sides("document", contents.take(np.flatnonzero(kept)), terms, in_target)


def _of_baskets(source: Source, options: EitherOptions, question: Question) -> Sides:
    named = [one.column for one in question.conditions]
    wide = not isinstance(source, Baskets)
    flag = "--target or --against" if question.against else "--target"
    baskets = load_baskets(source, options, (), named, flag, label=named[0] if wide else None)
    lines, about = baskets.lines, baskets.lines.about
    basket, item = lines["basket"].codes, lines["item"]
    noun = "row" if about.attributes else "basket"
    telling = np.zeros(len(lines), bool)  # The lines that would give the answer away.

    def marks(condition: Condition, flag: str) -> _Marks:
        name = first_present(list(lines.columns), [condition.column])
        column = lines.columns[name] if name else _period(baskets, condition.column, flag)
        meets = rows_that_meet(condition, column, about.options, about.name)
        if name in about.item_columns and about.layout == "long":
            telling[meets] = True
        on_lines = (meets, column.codes != BLANK)
        met, known = (np.bincount(basket[some], minlength=len(baskets)) > 0 for some in on_lines)
        if partly := len(np.unique(basket[met[basket] & on_lines[1] & ~meets])):
            some = f"{counted(partly, noun)} only some lines meet {flag}"
            note(f"In {some} on {column.name}. One line is enough.", public=True)
        return met, known

    kept, in_target = question.rows(marks, noun, about.name)
    own = [first_present(about.columns, [name]) or name for name in named]
    if any(period_named(name, about.columns) for name in named):
        own += about.roles["time"]
    if about.layout == "onehot":
        telling |= np.isin(item.codes, places_in(item.values, pa.array(own, pa.string())))
    numbers: dict[str, np.ndarray] = {}
    columns = None
    if about.attributes:
        places = [place for place, one in enumerate(about.attributes) if one.name in own]
        telling |= np.isin(lines.figures["attribute"], places)
        columns = np.zeros(len(item.values), np.int64)
        columns[item.codes] = lines.figures["attribute"]
        numbers, binned = _numbers(baskets, own)
        telling |= binned
    chosen = kept[basket] & ~telling
    rows = (np.cumsum(kept, dtype=np.int32) - 1)[basket[chosen]]
    contents = Ragged.of_pairs(rows, item.codes[chosen], len(in_target))
    numbers = {name: values[kept] for name, values in numbers.items()}
    return Sides(noun, contents, item.values, in_target, numbers, columns)


def _period(baskets: Baskets, name: str, flag: str) -> Column:
    """A basket is in the period of its first line."""
    column = periods(baskets.lines.parse_times(f"{flag} {name}"), name.lower())
    return baskets.per_basket(column).take(baskets.lines["basket"].codes)


def _numbers(baskets: Baskets, own: Sequence[str]) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """The columns whose bins the user left open, and the lines that hold those bins."""
    lines, attributes = baskets.lines, baskets.lines.about.attributes
    fixed = any(map(str.isdigit, cast(Sequence[str], lines.about.options.get("bins") or ())))
    open_ = np.array([bool(one.bins) and one.name not in own for one in attributes])
    table = lines.cell_table(lines["basket"].codes, len(baskets))
    if fixed or table is None:
        return {}, np.zeros(len(lines), bool)
    filled = {place: attributes[place].filled(table[:, place]) for place in np.flatnonzero(open_)}
    numbers = {
        attributes[n].name: np.where(np.isinf(own), np.nan, own) for n, own in filled.items()
    }
    attribute, cell = lines.figures["attribute"], lines.figures["cell"]
    fills = np.isfinite([one.fill for one in attributes])
    return numbers, open_[attribute] & (np.isfinite(cell) | (np.isnan(cell) & fills[attribute]))
