"""The terms that set one body of text apart from another."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple, TypeVar

import numpy as np
import pyarrow as pa

from textbasket.core.errors import DataError, LimitError
from textbasket.core.notes import counted, note
from textbasket.core.run import Source
from textbasket.core.values import Condition
from textbasket.reading.values.conditions import either
from textbasket.text.analyses.association import chi_squared, log_likelihood
from textbasket.text.analyses.frequencies import at_least
from textbasket.text.analyses.shares import Units
from textbasket.text.corpus.corpus import Corpus, open_corpus
from textbasket.text.counting.pruning import Pruning, note_no_words
from textbasket.text.counting.tally import Tally, labelled, merge_tallies, summed, tally_part
from textbasket.text.options import CorpusOptions
from textbasket.text.tables import with_groups
from textbasket.text.words.settings import Words
from textbasket.text.words.tokens import Tokens
from textbasket.uncertainty.fisher import fisher

R = TypeVar("R")
_TARGET = 0
_MOST_ROWS = 20_000_000
_OF_DOCUMENTS = ("target_documents", "reference_documents", "p_value")


class _Side(NamedTuple):
    counts: np.ndarray
    """Of each term."""
    holders: np.ndarray
    """The whole documents that have each term."""
    total: int
    wholes: int

    def without(self, part: "_Side") -> "_Side":
        counts, holders = self.counts - part.counts, self.holders - part.holders
        return _Side(counts, holders, self.total - part.total, self.wholes - part.wholes)


def open_reference(source: Source, options: CorpusOptions, language: str | None) -> Corpus:
    """With the source's options; but it need not have the source's columns, or any."""
    options = options | {"where": None}
    try:
        return open_corpus(source, options, language)
    except DataError:
        if not (options.get("text") or options.get("id")) or str(source) == "-":
            raise
    return open_corpus(source, options | {"text": None, "id": None}, language)


def key_terms(
    corpus: Corpus,
    words: Words,
    pruning: Pruning,
    target: Sequence[Condition],
    reference: Corpus | None,
    length: int,
    min_count: int,
    by: str | None,
) -> pa.Table:
    """Each group's target is a side. So is its reference, unless that is all the other sides."""
    groups = corpus.groups(by) if by else None
    size = 1 if groups is None else len(groups.values)
    sides = None if groups is None else groups.codes
    if target:
        sides = size * ~_chosen(corpus, target) + (0 if sides is None else sides)
    elif reference is None and size < 2:
        raise DataError(f"--by {by} gives fewer than two groups, so there is nothing to compare.")
    corpora = [(corpus, _TARGET if sides is None else sides)]
    corpora += [] if reference is None else [(reference, size)]
    tally, wholes = _counted(corpora, words, length, 2 * max(size, 1))
    totals = summed(tally.groups, tally.counts, len(wholes))
    documents = sum(len(one) for one, _ in corpora)
    if groups is None:
        _note_sides(wholes, totals, length)
    if not totals.any() or (groups is None and not totals.all()):
        note_no_words(words, documents, length)
        tally = tally.take(np.zeros(0, int))
    tally = at_least(tally.pruned(documents, pruning), min_count)
    if size * len(np.unique(tally.places)) > _MOST_ROWS:
        raise LimitError(
            f"A row for each term in each of {size:,} groups comes to more than {_MOST_ROWS:,}. "
            "Raise --min-count, or use fewer groups."
        )

    def side(number: int | None) -> _Side:
        """Of one side, or of all."""
        own, chosen = tally, slice(None)
        if number is not None:
            own = tally.take(np.arange(*np.searchsorted(tally.groups, [number, number + 1])))
            chosen = slice(number, number + 1)
        holders = own.per_phrase(own.sums.get("wholes", own.sums["documents"]))
        return _Side(
            own.per_phrase(own.counts), holders, totals[chosen].sum(), wholes[chosen].sum()
        )

    everything, pieces = side(None), []
    for group in range(max(size, 1)):
        own = side(group)
        if target or reference is not None:
            other = side(size + group * bool(target))
        else:
            other = everything.without(own)
        pieces.append(_compared(own, other))
    columns = {name: np.concatenate([one[name] for one in pieces]) for name in pieces[0]}
    term, word = labelled(tally.phrases.take(columns.pop("term")), "term", tally.real_words)
    added = {name: columns.pop(name) for name in _OF_DOCUMENTS}
    places = np.arange(len(pieces)).repeat([len(one["term"]) for one in pieces])
    added |= {} if groups is None else {"n": wholes[places]}
    return with_groups(groups, places, term | columns | word | added)


def _chosen(corpus: Corpus, target: Sequence[Condition]) -> np.ndarray:
    chosen = corpus.meeting(target, "--target")
    if chosen.all() or not chosen.any():
        raise DataError(
            f"{'Every' if chosen.any() else 'No'} document of {corpus.name} meets --target "
            f"{' and '.join(map(str, either(target)))}, so there is nothing to compare."
        )
    return chosen


def _counted(
    corpora: Sequence[tuple[Corpus, np.ndarray | int]], words: Words, length: int, size: int
) -> tuple[Tally, np.ndarray]:
    """A tally by side, and each side's whole documents. A corpus, or each document, has a side."""

    def sides() -> np.ndarray:
        return np.concatenate([np.broadcast_to(side, len(one)) for one, side in corpora])

    if not any(one.is_split for one, _ in corpora):
        return _tally(corpora, words, length, size), np.bincount(sides(), minlength=size)
    units = Units.of(np.concatenate([one.wholes for one, _ in corpora]), sides(), size)
    each = np.split(units.of_documents, [len(corpora[0][0])])
    by_unit = [(one, own) for (one, _), own in zip(corpora, each, strict=False)]
    tally = _tally(by_unit, words, length, max(len(units.groups), 1))
    return units.grouped(tally), np.bincount(units.groups, minlength=size)


def _tally(
    corpora: Sequence[tuple[Corpus, np.ndarray | int]], words: Words, length: int, size: int
) -> Tally:
    count = partial(tally_part, (length, length), size, False)
    return merge_tallies(
        chain.from_iterable(
            one.map_tokens(partial(_on_one_side, count, side), words, "Counting")
            if isinstance(side, int)
            else one.map_tokens(count, words, "Counting", side.astype(np.int32))
            for one, side in corpora
        )
    )


def _on_one_side(count: Callable[..., R], side: int, tokens: Tokens) -> R:
    return count(tokens, np.full(len(tokens.firsts) - 1, side, np.int32))


def _note_sides(wholes: np.ndarray, totals: np.ndarray, length: int) -> None:
    unit = "counted word" if length == 1 else "n-gram"
    sides = [
        f"{counted(size, 'document')} with {counted(total, unit)}"
        for size, total in zip(wholes.tolist(), totals.tolist(), strict=True)
    ]
    note(f"The target is {sides[0]}, and the reference {sides[1]}.", public=True)


def _compared(own: _Side, other: _Side) -> dict[str, np.ndarray]:
    """A row for each term that either has. With no words on one side, there are none."""
    used = np.flatnonzero((own.counts + other.counts) * bool(own.total and other.total))
    target, reference = own.counts[used], other.counts[used]
    table = target, target + reference, np.array(own.total), own.total + other.total
    g2 = log_likelihood(*table)
    # A term that one side lacks counts a half there, which keeps the ratio finite.
    ratio = np.maximum(target, 0.5) * other.total / (np.maximum(reference, 0.5) * own.total)
    holders = own.holders[used], other.holders[used]
    p_values = fisher(holders[0], own.wholes, holders[1], other.wholes)
    columns = {"term": used, "target": target, "reference": reference}
    columns |= {"g2": g2, "chi2": chi_squared(*table), "log_ratio": np.log2(ratio)}
    columns |= dict(zip(_OF_DOCUMENTS, (*holders, p_values), strict=True))
    order = np.argsort(-g2, kind="stable")
    return {name: values[order] for name, values in columns.items()}
