"""A word, a phrase or a glob as steps, cut up as the texts are."""

import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.core.errors import UsageError
from textbasket.core.notes import listed, note
from textbasket.text.words.forms import plain_forms
from textbasket.text.words.scanning import ADJACENT
from textbasket.text.words.settings import Words
from textbasket.text.words.tokens import NONE, Tokens, tokens_of

# Letters that no text has stand in for the wildcards while the query is cut into words.
_WILDCARDS = {"*": "\U00010600", "?": "\U00010601"}


class Word(NamedTuple):
    form: str
    """May hold * and ?."""
    term: str
    spelt: str
    """With any possessive ending."""

    @property
    def is_glob(self) -> bool:
        return "*" in self.form or "?" in self.form


class Step(NamedTuple):
    word: Word
    after_punctuation: bool
    signs: str
    """Those that must stand between it and the word before, as & does in AT&T."""


class Query(NamedTuple):
    steps: list[Step]
    outer_signs: str
    """Before the first word or after the last, where nothing could match them."""

    @property
    def fault(self) -> str | None:
        if not self.steps:
            return "holds no word"
        if self.outer_signs:
            return f"would match without {self.outer_signs[0]!r} too, which is no part of a word"
        return None


def parse_queries(queries: Sequence[str], words: Words, flag: str = "--query") -> list[Query]:
    """What a user gave as that option. A query with a fault is refused."""
    parsed = as_queries(queries, words)
    for text, query in zip(queries, parsed, strict=True):
        if query.fault:
            raise UsageError(f"{flag} {text!r} {query.fault}. To find signs, use kwic --regex.")
    return parsed


def as_queries(queries: Sequence[str], words: Words) -> list[Query]:
    texts = pa.array(queries, pa.string())
    for sign, letter in _WILDCARDS.items():
        texts = pc.replace_substring(texts, sign, letter)
    tokens = tokens_of(texts, replace(words, recognition="off"))
    known, (starts, ends, firsts) = _words_of(tokens), tokens.spans
    # Each query has a gap before each of its tokens, and one at its end.
    bounds = tokens.text.bounds
    gaps = np.insert(ends, firsts[:-1], bounds[:-1]), np.insert(starts, firsts[1:], bounds[1:])
    texts = tokens.text.stretches(*gaps).to_pylist()
    signs = ["".join(filter(_is_sign, gap)) if gap.strip() else "" for gap in texts]
    ids, apart = tokens.ids.tolist(), (tokens.gaps != ADJACENT).tolist()
    return [
        Query(
            [Step(known[ids[at]], apart[at], signs[at + number]) for at in range(first, end)],
            signs[first + number] + signs[end + number],
        )
        for number, (first, end) in enumerate(pairwise(firsts.tolist()))
    ]


def _words_of(tokens: Tokens) -> list[Word]:
    """One for each spelling."""
    terms = tokens.terms.take(pa.array(tokens.term_of, mask=tokens.term_of == NONE))
    spelt = plain_forms(tokens.spellings, tokens.words.language, tokens.words.keep_case)
    fields = [tokens.forms, pc.coalesce(terms, tokens.forms), spelt]
    for sign, letter in _WILDCARDS.items():
        fields = [pc.replace_substring(field, letter, sign) for field in fields]
    return list(map(Word, *(field.to_pylist() for field in fields)))


def _is_sign(character: str) -> bool:
    return unicodedata.category(character).startswith("S") or character in "#%&@"


def note_no_match(queries: Sequence[str]) -> None:
    shown = listed(list(map(repr, queries)))
    note(
        f"Nothing matches {shown}. Check the spelling, or try a glob such as 'govern*'.",
        public=True,
    )
