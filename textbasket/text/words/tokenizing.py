"""Texts as tokens, by any tokenizer. Python sees only the distinct spellings that need it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.core.hooks import Tokenizer
from textbasket.text.words.characters import Utf8
from textbasket.text.words.interning import intern
from textbasket.text.words.scanning import Spans, find_spans
from textbasket.text.words.segmenting import hold_several, segment
from textbasket.text.words.signs import with_signs


@dataclass(frozen=True)
class Spelt:
    """Token i is spelt `spellings[ids[i]]`."""

    spans: Spans
    ids: np.ndarray
    spellings: pa.Array


def tokenize(text: Utf8, tokenizer: Tokenizer, language: str, *, signs: bool = True) -> Spelt:
    if tokenizer.within == "text":
        numbers = np.arange(len(text.bounds))
        spans = Spans(text.bounds[:-1], text.bounds[1:], numbers)
        spelt = Spelt(spans, numbers[:-1].astype(np.int32), text.cut_at(text.bounds))
    else:
        spans = find_spans(text, chunks=tokenizer.within == "chunk")
        if signs and tokenizer.within == "word":
            spans = with_signs(text, spans, language)
        spelt = Spelt(spans, *intern(text, spans))
    if tokenizer.within == "word":
        several = hold_several(spelt.spellings, language)
        spelt = _cut(spelt, several, lambda word: segment(word, language))
    if split := tokenizer.split:
        spelt = _cut(spelt, np.ones(len(spelt.spellings), bool), lambda one: split(one, language))
    return spelt


def _cut(spelt: Spelt, chosen: np.ndarray, split: Callable[[str], Iterable[str]]) -> Spelt:
    """With each token of a chosen spelling replaced by its pieces."""
    if not chosen.any():
        return spelt
    kept = spelt.spellings.filter(~chosen)
    located = [
        list(_located(one, split(one))) for one in spelt.spellings.filter(chosen).to_pylist()
    ]
    pieces = [piece for one in located for piece in one]
    # A table of pieces, in which a spelling that was not chosen is its own one piece.
    texts = pa.concat_arrays([kept, pa.array([piece[0] for piece in pieces], pa.string())])
    places = np.zeros((len(texts), 2), np.int32)
    places[: len(kept), 1] = pc.binary_length(kept)
    places[len(kept) :] = np.array([piece[1:] for piece in pieces]).reshape(-1, 2)
    sizes, first_piece = np.ones(len(chosen), np.int64), np.cumsum(~chosen) - 1
    sizes[chosen] = list(map(len, located))
    first_piece[chosen] = len(kept) + np.cumsum(sizes[chosen]) - sizes[chosen]

    repeats = sizes[spelt.ids]
    before = np.concatenate([[0], np.cumsum(repeats)])
    rows = np.repeat(first_piece[spelt.ids] - before[:-1], repeats) + np.arange(before[-1])
    origins = np.repeat(spelt.spans.starts, repeats)
    spans = Spans(origins + places[rows, 0], origins + places[rows, 1], before[spelt.spans.firsts])
    encoded = texts.dictionary_encode()
    return Spelt(spans, encoded.indices.to_numpy()[rows], encoded.dictionary)


def _located(whole: str, pieces: Iterable[str]) -> Iterator[tuple[str, int, int]]:
    """The pieces that are not just punctuation, each with its byte offsets in the whole."""
    # A tokenizer may have changed the case. One that changed more gets an empty span.
    small = whole.replace("İ", "i").lower()
    absent: set[str] = set()
    at = offset = 0
    for piece in pieces:
        if not (piece.isalnum() or any(map(str.isalnum, piece))):
            continue
        found = -1 if piece in absent else small.find(piece.replace("İ", "i").lower(), at)
        start = offset
        if found < 0:
            absent.add(piece)
        else:
            start += len(whole[at:found].encode())
            at = found + len(piece)
            offset = start + len(whole[found:at].encode())
        yield piece, start, offset
