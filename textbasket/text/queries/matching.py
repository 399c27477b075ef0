"""Queries, matched against the token stream."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.text.queries.parsing import Query, Word, parse_queries
from textbasket.text.queries.tries import glob_trie, matching_globs, matching_phrases, trie_of
from textbasket.text.words.forms import flags, plain_forms
from textbasket.text.words.scanning import ADJACENT, NEW_PARAGRAPH
from textbasket.text.words.settings import Words
from textbasket.text.words.tokens import NONE, Tokens, tokens_of

_TEXTS_AT_ONCE = 10_000


class Matches(NamedTuple):
    """In the order of their first tokens."""

    firsts: np.ndarray
    lasts: np.ndarray
    queries: np.ndarray

    def take(self, chosen: np.ndarray) -> "Matches":
        return Matches(*(one[chosen] for one in self))


class Matcher:
    """Its time grows with the text and the matches, and hardly with the number of queries."""

    def __init__(self, queries: Sequence[Query], words: Words) -> None:
        steps = [step for query in queries for step in query.steps]
        numbers: dict[Word, int] = {}
        path = [numbers.setdefault(step.word, len(numbers)) for step in steps]
        self.lengths = np.array([len(query.steps) for query in queries], np.int32)
        self._bounds = np.append(0, np.cumsum(self.lengths))
        self._phrases = trie_of(np.array(path), self._bounds)
        apart = [step.after_punctuation for step in steps]
        self._widest_gaps = np.where(apart, NEW_PARAGRAPH - 1, ADJACENT)
        self._signs = {
            sign: np.array([sign in step.signs for step in steps])
            for sign in set().union(*{step.signs for step in steps})
        }
        globs: dict[str, dict[int, str]] = {"form": {}, "spelt": {}, "term": {}}
        for word, number in numbers.items():
            if word.spelt != word.form:
                globs["spelt"][number] = word.spelt
            else:
                globs["form"][number] = word.form
                if (words.stem or words.lemma) and not word.is_glob:
                    globs["term"][number] = word.term
        self._words = {
            field: (glob_trie(list(some.values())), np.array(list(some)))
            for field, some in globs.items()
            if some
        }

    def matches(self, tokens: Tokens) -> Matches:
        """Of every query, though they may overlap."""
        spellings, words = self._fitting(tokens)
        starts = np.append(0, np.cumsum(np.bincount(spellings, minlength=len(tokens.forms))))
        firsts, queries = matching_phrases(self._phrases, tokens.ids, tokens.firsts, starts, words)
        found = Matches(firsts, firsts + self.lengths[queries] - 1, queries)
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
        for field, (trie, numbers) in self._words.items():
            spellings, globs = matching_globs(trie, _field(tokens, field))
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


def _field(tokens: Tokens, field: str) -> pa.Array:
    if field == "spelt":
        return plain_forms(tokens.spellings, tokens.words.language, tokens.words.keep_case)
    if field == "term":
        places = pa.array(tokens.term_of, mask=tokens.term_of == NONE)
        return tokens.terms.take(places).fill_null("")
    return tokens.forms


def fitting_terms(word: Word, terms: pa.Array) -> np.ndarray:
    """A boolean for each term."""
    fits = np.zeros(len(terms), bool)
    fits[matching_globs(glob_trie([word.form if word.is_glob else word.term]), terms)[0]] = True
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
