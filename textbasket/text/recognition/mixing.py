"""One token stream for documents in several languages."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from textbasket.execution.kernels import lean_kernel
from textbasket.text.recognition.evidence import UNKNOWN, known_languages
from textbasket.text.words.characters import Utf8
from textbasket.text.words.interning import Vocabulary
from textbasket.text.words.scanning import Spans
from textbasket.text.words.settings import Words
from textbasket.text.words.tokens import NONE, Tokens, tokens_of


def mixed_tokens(texts: pa.Array, words: Words, places: np.ndarray) -> Tokens:
    """Text i is read by the rules, stop words and stems of `known_languages()[places[i]]`.

    One in no known language is read as the corpus is. A spelling has a place for each language
    that it is in, and equal terms are one.
    """
    codes = known_languages()
    if words.language in codes:
        places = np.where(places == codes.index(UNKNOWN), codes.index(words.language), places)
    sizes = np.bincount(places)
    present = sorted(np.flatnonzero(sizes).tolist(), key=lambda place: -sizes[place])
    if len(present) < 2:
        return tokens_of(texts, words.in_language(codes[present[0]]) if present else words)
    documents = [np.flatnonzero(places == place) for place in present]
    parts = [
        tokens_of(texts.take(own), words.in_language(codes[place]))
        for place, own in zip(present, documents, strict=True)
    ]
    return _merged(parts, documents)


def _merged(parts: Sequence[Tokens], documents: Sequence[np.ndarray]) -> Tokens:
    """The parts' documents, each put back in its place."""
    order = np.argsort(np.concatenate(documents))
    shown = pa.concat_arrays([part.text.cut_at(part.text.bounds) for part in parts])
    text = Utf8.unscanned(shown.take(order))
    lengths = np.concatenate([np.diff(part.firsts) for part in parts])
    firsts = np.append(0, np.cumsum(lengths[order]))
    starts, ends, ids = np.empty((3, firsts[-1]), np.int32)
    terms, term_of, spellings = Vocabulary(len(parts[0].terms)), [], 0
    for part, own in zip(parts, documents, strict=True):
        shifts = text.bounds[own] - part.text.bounds[:-1]
        for values, added, merged in [
            (part.spans.starts, shifts, starts),
            (part.spans.ends, shifts, ends),
            (part.ids, np.full_like(shifts, spellings), ids),
        ]:
            _place(values, part.firsts, added, firsts[own], merged)
        spellings += len(part.spellings)
        term_of.append(np.append(terms.add(part.terms), np.int32(NONE))[part.term_of])
    return replace(
        parts[0],
        text=text,
        spans=Spans(starts, ends, firsts),
        ids=ids,
        spellings=pa.concat_arrays([part.spellings for part in parts]),
        forms=pa.concat_arrays([part.forms for part in parts]),
        terms=terms.words(),
        term_of=np.concatenate(term_of),
        is_stop=np.concatenate([part.is_stop for part in parts]),
    )


@lean_kernel
def _place(
    values: np.ndarray,
    firsts: np.ndarray,
    added: np.ndarray,
    places: np.ndarray,
    merged: np.ndarray,
) -> None:
    """Copy each document's values to its place, with something added."""
    for document in range(len(places)):
        first, place, more = (
            np.uint64(firsts[document]),
            np.uint64(places[document]),
            added[document],
        )
        for step in range(np.uint64(firsts[document + 1] - firsts[document])):
            merged[place + step] = values[first + step] + more
