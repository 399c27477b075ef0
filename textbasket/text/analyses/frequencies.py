"""`terms` and `ngrams`: frequency lists."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from textbasket.core.errors import UsageError
from textbasket.core.notes import note
from textbasket.reading.values.column import Column
from textbasket.text.analyses.shares import Units, share_columns, shares_of
from textbasket.text.corpus.corpus import Corpus
from textbasket.text.counting.pruning import Pruning
from textbasket.text.counting.tally import Tally, count_tally
from textbasket.text.queries.matching import fitting_terms
from textbasket.text.queries.parsing import parse_queries
from textbasket.text.tables import largest_first, with_groups
from textbasket.text.words.settings import Words


def frequency_list(
    corpus: Corpus,
    words: Words,
    pruning: Pruning,
    name: str,
    length: int,
    by: str | None,
    queries: Sequence[str],
    min_count: int,
) -> pa.Table:
    groups = corpus.groups(by) if by else None
    codes = None if groups is None else groups.codes
    units = None if groups is None else Units.of_pieces(corpus, groups)
    codes = codes if units is None else units.of_documents
    tally = count_tally(corpus, words, (length, length), codes, dispersion=name == "term")
    tally = tally if units is None else units.grouped(tally)
    tally = tally.pruned(len(corpus), pruning)
    if queries:
        tally = _only(tally, queries, words)
    tally = at_least(tally, min_count)
    if queries and groups is not None:
        tally = _with_zeros(tally, groups)
    tally = tally.take(largest_first(tally.groups, tally.counts))
    phrase, real_words = tally.labelled(name, "word" if name == "term" else "words")
    columns = phrase | {"count": tally.counts, "documents": tally.sums["documents"]}
    if groups is not None:
        columns["per_10k"] = tally.rates()
    if name == "term":
        columns["dispersion"] = tally.dispersion()
    if groups is not None:
        real_words |= share_columns(shares_of(tally, groups, units))
    return with_groups(groups, tally.groups, columns | real_words)


def at_least(tally: Tally, min_count: int) -> Tally:
    """The phrases that the whole corpus has so often."""
    if min_count <= 1:
        return tally
    totals = tally.per_phrase(tally.counts)[tally.places]
    if len(totals) and totals.max() < min_count:
        note(
            f"Nothing occurs {min_count:,} times; the most is {totals.max():,}. Lower --min-count.",
            public=True,
        )
    return tally.take(totals >= min_count)


def _only(tally: Tally, queries: Sequence[str], words: Words) -> Tally:
    """The entries whose phrases hold one of the queries."""
    rows = tally.phrases.rows[tally.places]
    wanted = np.zeros(len(rows), bool)
    for query in queries:
        parsed = parse_queries([query], words)
        if signs := list(parsed.signs):
            raise UsageError(
                f"No term or n-gram holds {signs[0]!r}, so --query {query!r} can't be counted "
                "here. kwic finds it."
            )
        steps = fitting_terms(parsed, tally.phrases.words)
        found = np.zeros(len(rows), bool)
        for first in range(rows.shape[1] - len(steps) + 1):
            found |= np.all([fits[rows[:, first + at]] for at, fits in enumerate(steps)], axis=0)
        if len(steps) > rows.shape[1]:
            note(
                f"{query!r} is {len(steps)} words. Count it with ngrams -n {len(steps)}, or give "
                "each word a --query of its own.",
                public=True,
            )
        elif not found.any() and words.stem and "*" in query:
            note(f"No stem matches {query!r}. Shorten it, or give a whole word.", public=True)
        elif not found.any():
            note(
                f"Nothing matches {query!r}. If it is a stop word, add --stopwords none.",
                public=True,
            )
        wanted |= found
    return tally.take(wanted)


def _with_zeros(tally: Tally, groups: Column) -> Tally:
    """A trend needs the years in which a word is not used, too."""
    used, places = np.unique(tally.places, return_inverse=True)
    numbers = np.arange(len(groups.values))
    keys = np.stack([np.repeat(numbers, len(used)), np.tile(used, len(numbers))], axis=1)
    sums = {name: np.zeros(len(keys), np.int64) for name in tally.sums}
    for name, values in tally.sums.items():
        sums[name][tally.groups.astype(np.int64) * len(used) + places] = values
    return replace(tally, keys=keys, sums=sums)
