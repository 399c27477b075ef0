"""Which terms a topic model sees when --min-df and --max-df leave it open."""

import numpy as np
import pyarrow.compute as pc

from textbasket.core.notes import counted, listed, note
from textbasket.text.counting.matrix import TermMatrix
from textbasket.text.counting.pruning import Pruning
from textbasket.text.words.forms import flags

_FEWEST_TO_PRUNE = 10
_MOST_OF_THE_VOCABULARY = 0.15
"""Past this share of the terms, the common or the short ones are the subject and not noise."""


def pruned_for_topics(counts: TermMatrix, pruning: Pruning) -> TermMatrix:
    frequencies = counts.document_frequencies()
    documents = int(np.count_nonzero(np.diff(counts.starts)))
    kept = pruning.kept(frequencies, len(counts.docs))
    if documents < _FEWEST_TO_PRUNE or not kept.any():
        return counts.keeping(kept)
    if pruning.min_df is None:
        fewest = _fewest_documents(documents, frequencies[kept])
        kept &= Pruning(min_df=fewest).kept(np.where(kept, frequencies, fewest), documents)
        letters = kept & flags(pc.match_substring_regex(counts.terms, "^[A-Za-z]$"))
        if _are_few(letters, kept):
            kept &= ~letters
            note(
                f"Dropped {counted(int(letters.sum()), 'single letter')} (--min-df keeps them).",
                public=True,
            )
    percent = _commonest_percent(frequencies[kept], documents)
    common = kept & (frequencies * 100 > documents * percent)
    if pruning.max_df is None and _are_few(common, kept):
        kept &= ~common
        places = np.flatnonzero(common)
        names = counts.terms.take(places[np.argsort(-frequencies[places], kind="stable")])
        note(
            f"Dropped {counted(len(names), 'term')} in more than {percent}% of the documents "
            f"(--max-df): {listed(names.to_pylist())}.",
            public=True,
        )
    return counts.keeping(kept)


def _fewest_documents(documents: int, frequencies: np.ndarray) -> int:
    """2 for a hundred documents, 5 for thousands, 10 for 100,000; less if most text would go."""
    fewest = max(min(2 + documents // 1000, 5), documents // 10_000)
    while fewest > 1 and frequencies[frequencies >= fewest].sum() < frequencies.sum() / 3:
        fewest //= 2
    return fewest


def _commonest_percent(frequencies: np.ndarray, documents: int) -> int:
    """Long documents share much of their words, "war" and "peace" too, so they keep more."""
    widespread = frequencies[2 * frequencies > documents].sum()
    return 80 if widespread > frequencies.sum() / 10 else 50


def _are_few(some: np.ndarray, kept: np.ndarray) -> bool:
    return bool(0 < some.sum() <= _MOST_OF_THE_VOCABULARY * kept.sum())
