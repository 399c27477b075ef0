"""A word, a phrase or a glob as steps, cut up as the texts are."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.core.errors import UsageError
from textbasket.core.notes import listed, note
from textbasket.text.words.forms import flags, plain_forms
from textbasket.text.words.scanning import ADJACENT
from textbasket.text.words.settings import Words
from textbasket.text.words.tokens import NONE, Tokens, tokens_of

# Letters that are long out of use stand in for the wildcards while a query is cut into words.
_WILDCARDS = {"*": "\u052b", "?": "\u052d"}


@dataclass(frozen=True)
class Queries:
    """Query q is the steps from `firsts[q]` up to `firsts[q + 1]`. A step is one word."""

    firsts: np.ndarray
    words: np.ndarray
    """Each step's place in `forms`, `terms` and `spelt`."""
    forms: pa.Array
    """They may hold * and ?."""
    terms: pa.Array
    """A glob's is the glob."""
    spelt: pa.Array
    """With any possessive ending."""
    after_punctuation: np.ndarray
    signs: dict[str, np.ndarray]
    """Whether a sign must stand before each step, as & does in AT&T."""
    faults: dict[int, str]
    """Why a query can't be matched."""


def parse_queries(queries: Sequence[str], words: Words, flag: str = "--query") -> Queries:
    """What a user gave as that option. A query with a fault is refused."""
    parsed = as_queries(pa.array(queries, pa.string()), words)
    for number, fault in parsed.faults.items():
        raise UsageError(f"{flag} {queries[number]!r} {fault}. To find signs, use kwic --regex.")
    return parsed


def as_queries(texts: pa.Array, words: Words) -> Queries:
    for sign, letter in _WILDCARDS.items():
        texts = pc.replace_substring(texts, sign, letter)
    tokens = tokens_of(texts, words)
    starts, ends, firsts = tokens.spans
    # Each query has a gap before each of its tokens, and one at its end.
    bounds, numbers = tokens.text.bounds, np.arange(len(texts))
    gaps = tokens.text.stretches(
        np.insert(ends, firsts[:-1], bounds[:-1]), np.insert(starts, firsts[1:], bounds[1:])
    )
    signs = {}
    faults: dict[int, str] = {}
    for sign in filter(_is_sign, sorted(set("".join(gaps.unique().to_pylist())))):
        has_sign = flags(pc.match_substring(gaps, sign))
        signs[sign] = np.delete(has_sign, firsts[1:] + numbers)
        outside = np.flatnonzero(has_sign[firsts[:-1] + numbers] | has_sign[firsts[1:] + numbers])
        fault = f"would match without {sign!r} too, which is no part of a word"
        faults |= dict.fromkeys(outside.tolist(), fault)
    faults |= dict.fromkeys(np.flatnonzero(np.diff(firsts) == 0).tolist(), "holds no word")
    apart = tokens.gaps != ADJACENT
    return Queries(
        firsts, tokens.ids, *_spellings(tokens), apart, signs, dict(sorted(faults.items()))
    )


def _spellings(tokens: Tokens) -> tuple[pa.Array, pa.Array, pa.Array]:
    forms, terms, spelt = tokens.forms, terms_of(tokens), spelt_of(tokens)
    for sign, letter in _WILDCARDS.items():
        forms, spelt = (pc.replace_substring(one, letter, sign) for one in (forms, spelt))
    return forms, pc.if_else(pc.equal(forms, tokens.forms), terms, forms), spelt


def terms_of(tokens: Tokens) -> pa.Array:
    """Each spelling's term, or its form if it has none."""
    places = pa.array(tokens.term_of, mask=tokens.term_of == NONE)
    return pc.coalesce(tokens.terms.take(places), tokens.forms)


def spelt_of(tokens: Tokens) -> pa.Array:
    return plain_forms(tokens.spellings, tokens.words.language, tokens.words.keep_case)


def _is_sign(character: str) -> bool:
    return unicodedata.category(character).startswith("S") or character in "#%&@"


def note_no_match(queries: Sequence[str]) -> None:
    shown = listed(list(map(repr, queries)))
    note(
        f"Nothing matches {shown}. Check the spelling, or try a glob such as 'govern*'.",
        public=True,
    )
