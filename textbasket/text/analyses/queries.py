"""--query: a word, a phrase or a glob, matched against the token stream."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.core.errors import UsageError
from textbasket.core.notes import listed, note
from textbasket.text.words.forms import flags, plain_form, plain_forms
from textbasket.text.words.scanning import ADJACENT, NEW_PARAGRAPH
from textbasket.text.words.settings import Words
from textbasket.text.words.tokens import NONE, Tokens, tokens_of

# Letters that no text has stand in for the wildcards while the query is cut into words.
_WILDCARDS = {"*": "\U00010600", "?": "\U00010601"}
_HIDE = str.maketrans(_WILDCARDS)
_REVEAL = str.maketrans({letter: sign for sign, letter in _WILDCARDS.items()})


@dataclass(frozen=True)
class Step:
    """One word of a query."""

    form: str
    """May hold * and ?."""
    term: str
    spelt: str
    """With any possessive ending."""
    after_punctuation: bool
    signs: str
    """Those that must stand between it and the word before, as & does in AT&T."""

    @property
    def is_glob(self) -> bool:
        return "*" in self.form or "?" in self.form


def parse_query(query: str, words: Words) -> list[Step]:
    tokens = tokens_of(pa.array([query.translate(_HIDE)]), words)
    if not len(tokens.ids):
        raise UsageError(f"--query {query!r} holds no word. To find signs, use kwic --regex.")
    starts, ends, _ = tokens.spans
    around = tokens.text.stretches(np.append(0, ends), np.append(starts, tokens.text.bounds[-1]))
    signs = ["".join(filter(_is_sign, gap)) for gap in around.to_pylist()]
    if outside := signs[0] + signs[-1]:
        raise UsageError(
            f"{outside[0]!r} is no part of a word, so --query {query!r} would match without it "
            "too. Leave it out, or find signs with kwic --regex."
        )
    steps = []
    for spelling, gap, before in zip(
        tokens.ids.tolist(), tokens.gaps.tolist(), signs, strict=False
    ):
        form = tokens.forms[spelling].as_py().translate(_REVEAL)
        place = tokens.term_of[spelling]
        term = form if place == NONE else tokens.terms[place].as_py()
        spelt = plain_form(tokens.spellings[spelling].as_py(), words.language, words.keep_case)
        steps.append(Step(form, term, spelt.translate(_REVEAL), gap != ADJACENT, before))
    return steps


def note_no_match(queries: Sequence[str]) -> None:
    shown = listed(list(map(repr, queries)))
    note(
        f"Nothing matches {shown}. Check the spelling, or try a glob such as 'govern*'.",
        public=True,
    )


def _is_sign(character: str) -> bool:
    return unicodedata.category(character).startswith("S") or character in "#%&@"


def matching(step: Step, terms: pa.Array) -> np.ndarray:
    return _like(terms, step.form) if step.is_glob else flags(pc.equal(terms, step.term))


def _like(texts: pa.Array, glob: str) -> np.ndarray:
    pattern = re.sub(r"([\\%_])", r"\\\1", glob).replace("*", "%").replace("?", "_")
    return flags(pc.match_like(texts, pattern))


def find_matches(tokens: Tokens, queries: Sequence[list[Step]]) -> tuple[np.ndarray, np.ndarray]:
    """The first and the last token of each match, in the order of the text."""
    found = []
    for steps in queries:
        firsts = np.flatnonzero(_spellings_that_fit(steps[0], tokens).take(tokens.ids))
        firsts = firsts[firsts + len(steps) <= len(tokens.ids)]
        for at, step in enumerate(steps[1:], 1):
            widest_gap = NEW_PARAGRAPH - 1 if step.after_punctuation else ADJACENT
            fits = _spellings_that_fit(step, tokens)[tokens.ids[firsts + at]]
            firsts = firsts[fits & (tokens.gaps[firsts + at] <= widest_gap)]
            for sign in step.signs:
                starts, ends, _ = tokens.spans
                between = tokens.text.stretches(ends[firsts + at - 1], starts[firsts + at])
                firsts = firsts[flags(pc.match_substring(between, sign))]
        found.append(firsts << 32 | firsts + len(steps) - 1)
    pairs = found[0] if len(found) == 1 else np.unique(np.concatenate(found))
    return pairs >> 32, pairs & 0xFFFFFFFF


def _spellings_that_fit(step: Step, tokens: Tokens) -> np.ndarray:
    words = tokens.words
    if step.spelt != step.form:
        return _like(plain_forms(tokens.spellings, words.language, words.keep_case), step.spelt)
    if step.is_glob:
        return _like(tokens.forms, step.form)
    same_term = np.append(matching(step, tokens.terms), False)[tokens.term_of]
    return np.asarray(same_term | flags(pc.equal(tokens.forms, step.form)))
