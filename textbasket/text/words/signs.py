"""Words with a sign in them, which the scanner cuts short: C++, Lehrer:innen, EU:s, #one#two."""

import numpy as np
import pyarrow.compute as pc

from textbasket.execution.kernels import lean_kernel
from textbasket.text.words.characters import Utf8
from textbasket.text.words.forms import flags
from textbasket.text.words.scanning import Spans

# Each pattern sees a word, what follows it, and the document's next word.
_PLUSES, _SHARP = r"#?[\w-]*\pL\+\+", r"#?[a-z]#"
_ONE_WORD = [
    r"\S*\pL(?:[:*(]|/-?)innen(?:\pL|-)*",
    r"\S*\pL\*in",
    r"\pL{2,5}:s",
    rf"(?:{_PLUSES}|{_SHARP})['’-]\pL.*",
]
_ENDINGS = {
    "de": r"\S*\pL(?:(?:[:*]|/-)(?:in|e[mnrs]?|[mnrs])|[/(]in)",
    "sv": r"[\pL\d]{1,6}:(?:[aenst]|[ae](?:n|r|t|rna)s?|[nt]s)",
    "fi": r"[\pL\d]{1,6}:i?(?:(?:ss|st|ll|lt|n|t)?[aä]|lle|ksi|[nt]|[dh]?[aeiouyäö]{1,2}n)",
}
_SIGNS = np.zeros(256, bool)
_SIGNS[list(b"+#:*/(")] = True
_BLANK, _HASH, _OPENING, _CLOSING = b" #()"


def with_signs(text: Utf8, spans: Spans, language: str) -> Spans:
    """The spans with those words made whole. The given ones are changed too."""
    starts, ends, firsts = spans
    found = np.empty(len(ends), np.int32)
    found = found[: _before_signs(text.bytes, ends, _SIGNS, found)]
    documents = np.searchsorted(firsts, found, "right") - 1
    has_next = found + 1 < firsts[documents + 1]
    pairs = text.stretches(
        starts[found], np.where(has_next, ends[found + has_next], text.bounds[documents + 1])
    )
    patterns = {
        "one word": f"(?:{'|'.join(filter(None, [*_ONE_WORD, _ENDINGS.get(language)]))})$",
        "pluses": rf"{_PLUSES}(?:[^\pL+]|$)",
        "sharp": rf"{_SHARP}(?:[^\pL\pN#]|$)|[cf]#\d",
        "hash": r"[^#]*#\pL|#[^#]*#\pL",
    }
    some = flags(pc.match_substring_regex(pairs, f"(?i)^(?:{'|'.join(patterns.values())})"))
    if not some.any():
        return spans
    found, pairs, has_next = found[some], pairs.filter(some), has_next[some]
    fits = {
        name: flags(pc.match_substring_regex(pairs, f"(?i)^(?:{pattern})"))
        for name, pattern in patterns.items()
    }
    _mark_hashtags(text, spans, found[fits["hash"] & has_next])
    ends[found] += 2 * fits["pluses"] + fits["sharp"]
    return _joined(text, spans, found[fits["one word"] & has_next])


def _mark_hashtags(text: Utf8, spans: Spans, before: np.ndarray) -> None:
    """A # between two words begins a hashtag in #one#two and good#one#two, but not in page#top."""
    starts, ends, _ = spans
    before = before[starts[before + 1] == ends[before] + 1]
    in_a_row = np.isin(before + 1, before) | np.isin(before - 1, before)
    starts[before[in_a_row | (text.bytes[starts[before]] == _HASH)] + 1] -= 1


def _joined(text: Utf8, spans: Spans, heads: np.ndarray) -> Spans:
    """With each of these tokens and the next as one."""
    starts, ends, firsts = spans
    heads = heads[~np.isin(heads - 1, heads)]
    if not len(heads):
        return spans
    tails = heads + 1
    limits = text.bounds[np.searchsorted(firsts, heads, "right")]
    bracketed = (text.bytes[ends[heads]] == _OPENING) & (text.bytes[ends[tails]] == _CLOSING)
    ends[heads] = np.minimum(ends[tails] + bracketed, limits)
    return Spans(
        np.delete(starts, tails), np.delete(ends, tails), firsts - np.searchsorted(tails, firsts)
    )


@lean_kernel
def _before_signs(text: np.ndarray, ends: np.ndarray, signs: np.ndarray, found: np.ndarray) -> int:
    count = 0
    for token in range(len(ends)):
        end = np.uint64(ends[token])
        if signs[text[end]] and (text[end] == _HASH or text[end + np.uint64(1)] > _BLANK):
            found[count] = token
            count += 1
    return count
