"""Queries, matched against the token stream."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.text.queries.parsing import Queries, parse_queries, spelt_of, terms_of
from textbasket.text.queries.tries import glob_trie, matching_globs, matching_phrases, trie_of
from textbasket.text.words.forms import flags
from textbasket.text.words.scanning import ADJACENT, NEW_PARAGRAPH
from textbasket.text.words.settings import Words
from textbasket.text.words.tokens import Tokens, tokens_of

_TEXTS_AT_ONCE = 10_000


class Matches(NamedTuple):
    """In the order of their first tokens."""

    firsts: np.ndarray
    lasts: np.ndarray
    queries: np.ndarray

    def take(self, places: np.ndarray) -> "Matches":
        return Matches(*(one.take(places) for one in self))


class Matcher:
    """Its time grows with the text and the matches, and hardly with the number of queries."""

    def __init__(self, queries: Queries, words: Words) -> None:
        self.lengths = np.diff(queries.firsts).astype(np.int32)
        self._bounds, self._signs = queries.firsts, queries.signs
        self._phrases = trie_of(queries.words, queries.firsts)
        self._widest_gaps = np.where(queries.after_punctuation, NEW_PARAGRAPH - 1, ADJACENT)
        is_bare = flags(pc.equal(queries.spelt, queries.forms))
        fields = [(_forms_of, queries.forms, is_bare), (spelt_of, queries.spelt, ~is_bare)]
        if words.stem or words.lemma:
            is_glob = flags(pc.match_substring_regex(queries.forms, "[*?]"))
            fields.append((terms_of, queries.terms, is_bare & ~is_glob))
        self._words = [
            (field, glob_trie(globs.filter(chosen)), np.flatnonzero(chosen))
            for field, globs, chosen in fields
            if chosen.any()
        ]

    def matches(self, tokens: Tokens) -> Matches:
        """Of every query, though they may overlap."""
        spellings, words = self._fitting(tokens)
        starts = np.append(0, np.cumsum(np.bincount(spellings, minlength=len(tokens.forms))))
        firsts, queries = matching_phrases(self._phrases, tokens.ids, tokens.firsts, starts, words)
        found = Matches(firsts, firsts + self.lengths.take(queries) - 1, queries)
        broken = self._broken(found, tokens)
        return found.take(np.delete(np.arange(len(firsts)), broken)) if len(broken) else found

    def spans(self, tokens: Tokens) -> tuple[np.ndarray, np.ndarray]:
        """The first and the last token of each stretch that matches, in the order of the text."""
        firsts, lasts, _ = self.matches(tokens)
        pairs = firsts.astype(np.int64) << 32 | lasts
        pairs = np.unique(pairs) if len(self.lengths) > 1 else pairs
        return pairs >> 32, pairs & 0xFFFFFFFF

    def _fitting(self, tokens: Tokens) -> tuple[np.ndarray, np.ndarray]:
        """Each spelling, in order, once for each word of the queries that fits it; and that."""
        pairs = []
        for field, trie, numbers in self._words:
            spellings, globs = matching_globs(trie, field(tokens))
            pairs.append((spellings, numbers[globs]))
        if len(pairs) == 1:
            return pairs[0]
        both = np.unique(np.concatenate([one.astype(np.int64) << 32 | word for one, word in pairs]))
        return both >> 32, both & 0xFFFFFFFF

    def _broken(self, found: Matches, tokens: Tokens) -> np.ndarray:
        """The matches that have the right words, but the wrong thing between two of them."""
        broken = [np.zeros(0, np.int64)]
        long, at = np.flatnonzero(found.lasts > found.firsts), 1
        while len(long):
            token, step = found.firsts[long] + at, self._bounds[found.queries[long]] + at
            broken.append(long[tokens.gaps[token] > self._widest_gaps[step]])
            for sign, needed in self._signs.items():
                after, (starts, ends, _) = token[needed[step]], tokens.spans
                between = tokens.text.stretches(ends[after - 1], starts[after])
                broken.append(long[needed[step]][~flags(pc.match_substring(between, sign))])
            long, at = long[found.lasts[long] > token], at + 1
        return np.concatenate(broken)


def _forms_of(tokens: Tokens) -> pa.Array:
    return tokens.forms


def fitting_terms(query: Queries, terms: pa.Array) -> np.ndarray:
    """A row for each step, with a boolean for each term."""
    fits = np.zeros((len(query.words), len(terms)), bool)
    places, steps = matching_globs(glob_trie(query.terms.take(query.words)), terms)
    fits[steps, places] = True
    return fits


def texts_holding(query: str, texts: pa.Array) -> np.ndarray:
    """A boolean for each text. No word option applies, so every stage keeps the same rows."""
    words = Words()
    matcher = Matcher(parse_queries([query], words, "The query"), words)
    holding = np.zeros(len(texts), bool)
    for first in range(0, len(texts), _TEXTS_AT_ONCE):
        tokens = tokens_of(texts[first : first + _TEXTS_AT_ONCE], words)
        holding[first + tokens.documents_of(matcher.matches(tokens).firsts)] = True
    return holding
