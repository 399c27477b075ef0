"""The terms that set one body of text apart from another."""

from collections.abc import Sequence
from functools import partial
from itertools import chain

import numpy as np
import pyarrow as pa

from textbasket.core.errors import DataError
from textbasket.core.notes import counted, note
from textbasket.core.run import Source
from textbasket.core.values import Condition
from textbasket.text.analyses.association import chi_squared, log_likelihood
from textbasket.text.analyses.frequencies import at_least
from textbasket.text.corpus.corpus import Corpus, open_corpus
from textbasket.text.counting.pruning import Pruning, note_no_words
from textbasket.text.counting.tally import Tally, labelled, merge_tallies, tally_part
from textbasket.text.options import CorpusOptions
from textbasket.text.words.settings import Words
from textbasket.text.words.tokens import Tokens

_TARGET, _REFERENCE = 0, 1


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
) -> pa.Table:
    if reference is None:
        chosen = corpus.meeting(target, "--target")
        sizes = int(chosen.sum()), int((~chosen).sum())
        if not all(sizes):
            raise DataError(
                f"{'Every' if sizes[0] else 'No'} document of {corpus.name} meets --target "
                f"{' and '.join(map(str, target))}, so there is nothing to compare."
            )
        count = partial(tally_part, (length, length), 2, False)
        tally = merge_tallies(
            corpus.map_tokens(count, words, "Counting", (~chosen).astype(np.int32))
        )
    else:
        tally = merge_tallies(
            chain.from_iterable(
                one.map_tokens(partial(_one_side, length, side), words, "Counting")
                for side, one in ((_TARGET, corpus), (_REFERENCE, reference))
            )
        )
        sizes = len(corpus), len(reference)
    totals = [int(tally.counts[tally.groups == side].sum()) for side in (_TARGET, _REFERENCE)]
    unit = "counted word" if length == 1 else "n-gram"
    sides = [
        f"{counted(size, 'document')} with {counted(total, unit)}"
        for size, total in zip(sizes, totals, strict=True)
    ]
    note(f"The target is {sides[0]}, and the reference {sides[1]}.", public=True)
    if not all(totals):
        note_no_words(words, sum(sizes), length)
        tally = tally.take(np.zeros(0, int))
    return _table(at_least(tally.pruned(sum(sizes), pruning), min_count), *totals)


def _one_side(length: int, side: int, tokens: Tokens) -> tuple[Tally, pa.Table | None]:
    groups = np.full(len(tokens.firsts) - 1, side, np.int32)
    return tally_part((length, length), 2, False, tokens, groups)


def _table(tally: Tally, target_total: int, reference_total: int) -> pa.Table:
    counts = np.zeros((2, len(tally.phrases)), np.int64)
    counts[tally.groups, tally.places] = tally.counts
    used = np.flatnonzero(counts.any(axis=0))
    target, reference = counts[:, used]
    table = target, target + reference, np.array(target_total), target_total + reference_total
    g2 = log_likelihood(*table)
    # A term that one side lacks counts a half there, which keeps the ratio finite.
    ratio = np.maximum(target, 0.5) * reference_total / (np.maximum(reference, 0.5) * target_total)
    term, word = labelled(tally.phrases.take(used), "term", tally.real_words)
    measures = {"g2": g2, "chi2": chi_squared(*table), "log_ratio": np.log2(ratio)}
    columns = term | {"target": target, "reference": reference} | measures | word
    return pa.table(columns).take(np.argsort(-g2, kind="stable"))
