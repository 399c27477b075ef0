"""Each document's runs of three words (its shingles), as 64-bit hashes."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from textbasket.core.registry import provided
from textbasket.execution.kernels import lean_helper, lean_kernel
from textbasket.reading.cells import trimmed
from textbasket.text.words.characters import Utf8
from textbasket.text.words.forms import plain_forms
from textbasket.text.words.markup import without_markup
from textbasket.text.words.tokenizing import tokenize

_WORDS = 3
_NO_LANGUAGE = "und"
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


class Shingles(NamedTuple):
    hashes: np.ndarray
    """Of one document after another."""
    sizes: np.ndarray


def shingles_of(texts: pa.Array) -> Shingles:
    """Stop words and numbers count. Case, punctuation and markup do not.

    A text of one or two words is one shingle, and so is one of signs alone. A blank one has none.
    """
    texts = without_markup(texts)
    spelt = tokenize(Utf8.of(texts), provided("tokenizers")["words"], _NO_LANGUAGE)
    words = _hashes(plain_forms(spelt.spellings, _NO_LANGUAGE))
    lengths = np.diff(spelt.spans.firsts)
    whole = np.zeros(len(texts), np.uint64)
    whole[lengths == 0] = _hashes(trimmed(texts.filter(lengths == 0)))
    sizes = np.where(lengths, np.maximum(lengths - _WORDS + 1, 1), whole != 0)
    hashes = np.empty(sizes.sum(), np.uint64)
    _combine(words, spelt.ids, spelt.spans.firsts, whole, hashes)
    return Shingles(hashes, sizes.astype(np.int32))


def _hashes(texts: pa.Array) -> np.ndarray:
    """0 for an empty text."""
    text = Utf8.unscanned(texts)
    hashes = np.zeros(len(texts), np.uint64)
    _hash_each(text.bytes, text.bounds, hashes)
    return hashes


@lean_helper
def _mixed(state: np.uint64, value: np.uint64) -> np.uint64:
    state = (state * _GOLDEN + value + np.uint64(1)) * _GOLDEN
    state = (state ^ state >> np.uint64(32)) * _GOLDEN
    return state ^ state >> np.uint64(29)


@lean_kernel
def _hash_each(text: np.ndarray, bounds: np.ndarray, hashes: np.ndarray) -> None:
    for one in range(len(hashes)):
        for at in range(bounds[one], bounds[one + 1]):
            hashes[one] = _mixed(hashes[one], np.uint64(text[at]))


@lean_kernel
def _combine(
    words: np.ndarray, ids: np.ndarray, firsts: np.ndarray, whole: np.ndarray, hashes: np.ndarray
) -> None:
    count = 0
    for document in range(len(whole)):
        first, end = firsts[document], firsts[document + 1]
        if first == end and not whole[document]:
            continue
        for start in range(first, max(end - _WORDS, first) + 1):
            state = whole[document]
            for token in range(start, min(start + _WORDS, end)):
                state = _mixed(state, words[ids[token]])
            hashes[count] = state
            count += 1
