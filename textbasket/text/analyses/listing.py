"""`tokens`: a row for each word."""

import numpy as np
import pyarrow as pa

from textbasket.text.corpus.corpus import Corpus
from textbasket.text.counting.pruning import Pruning, note_no_words
from textbasket.text.counting.sparse_counts import count_cells
from textbasket.text.tables import labels
from textbasket.text.words.interning import Vocabulary
from textbasket.text.words.ranks import alphabetical
from textbasket.text.words.settings import Words
from textbasket.text.words.tokens import NONE, Tokens


def token_table(corpus: Corpus, words: Words, pruning: Pruning) -> pa.Table:
    seen, sizes, rows = Vocabulary(), [], []
    for own_terms, own_sizes, own_rows in corpus.map_tokens(_listed, words, "Finding words"):
        own_rows[2] = seen.add(own_terms).take(own_rows[2])
        sizes.append(own_sizes)
        rows.append(own_rows)
    vocabulary, places = alphabetical(seen.words())
    sentences, positions, terms = np.concatenate(rows, axis=1)
    terms[:] = places.take(terms)
    lengths = np.concatenate(sizes)
    if not len(terms):
        note_no_words(words, len(corpus))
    table = pa.table(
        {
            "doc": labels(np.repeat(np.arange(len(lengths), dtype=np.int32), lengths), corpus.ids),
            "sentence": sentences.astype(np.int64),
            "position": positions.astype(np.int64),
            "token": labels(terms, vocabulary),
        }
    )
    if not pruning:
        return table
    cells = count_cells(terms, np.append(0, np.cumsum(lengths)), len(vocabulary))
    frequencies = np.bincount(cells.columns, minlength=len(vocabulary))
    kept = frequencies > 0
    kept[kept] = pruning.kept(frequencies[kept], len(lengths))
    return table.filter(kept[terms])


def _listed(tokens: Tokens) -> tuple[pa.Array, np.ndarray, np.ndarray]:
    """The part's terms, each document's number of rows, and each row's sentence, position, term."""
    terms = tokens.counted_term_of.take(tokens.ids)
    kept = np.flatnonzero(terms != NONE)
    sizes = np.diff(np.searchsorted(kept, tokens.firsts))
    firsts = np.repeat(tokens.firsts[:-1], sizes)
    sentences = np.cumsum(tokens.sentence_starts(), dtype=np.int32)
    rows = [sentences[kept] - sentences[firsts] + 1, kept - firsts + 1, terms[kept]]
    return tokens.terms, sizes, np.array(rows, np.int32)
