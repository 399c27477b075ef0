"""Words with a sign in them, which the scanner cuts short: C++, Lehrer:innen, EU:s, #one#two."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.execution.kernels import lean_kernel
from textbasket.text.words.characters import Utf8
from textbasket.text.words.forms import flags
from textbasket.text.words.scanning import Spans

# For the bytes of a word, a sign and the next word. Unicode's classes take too long to compile.
_LETTER = r"[a-z\x80-\xff]"
_ONE_WORD = [
    rf".*{_LETTER}(?:[:*(]|/-?)innen(?:{_LETTER}|-)*",
    rf".*{_LETTER}\*in",
    rf"{_LETTER}{{2,5}}:s",
    r"(?:.*[a-z]\+\+|#?[a-z]#)(?:['-]|\xe2\x80\x99)[a-z].*",
]
_SHORT_WORD, _VOWEL = r"[a-z\d\x80-\xff]{1,7}", r"(?:[aeiouy]|\xc3[\xa4\xb6])"
_ENDINGS = {
    "de": rf".*{_LETTER}(?:(?:[:*]|/-)(?:in|e[mnrs]?|[mnrs])|[/(]in)",
    "sv": rf"{_SHORT_WORD}:(?:[aenst]|[ae](?:n|r|t|rna)s?|[nt]s)",
    "fi": rf"{_SHORT_WORD}:i?(?:(?:ss|st|ll|lt|ks|[nt])?{_VOWEL}|[nt]|[dh]?{_VOWEL}{{1,2}}n)",
}
_BLANK, _HASH, _PLUS, _OPENING, _CLOSING = b" #+()"
# The two bytes after a word at which the rules need to look.
_SIGNS = np.zeros((256, 256), bool)
_SIGNS[np.ix_(list(b":*/("), list(b"-IS\xc3adehiklmnorstuy"))] = True
_SIGNS[_PLUS, _PLUS] = _SIGNS[_HASH] = True
_LONGEST_SIGN = len("++’".encode())


def with_signs(text: Utf8, spans: Spans, language: str) -> Spans:
    """The spans with those words made whole. The given ones are changed too."""
    starts, ends, firsts = spans
    found = np.empty(len(ends), np.int32)
    found = found[: _before_signs(text.bytes, ends, _SIGNS, found)]
    if not len(found):
        return spans
    following = np.searchsorted(firsts, found, "right")
    has_next = found + 1 < firsts[following]
    # The bytes between each word and the next, if that is in the same document.
    gaps = np.where(has_next, starts[found + has_next] - ends[found], _LONGEST_SIGN + 1)

    near = found[gaps <= _LONGEST_SIGN]
    pairs = text.stretches(starts[near], ends[near + 1]).view(pa.binary())
    either = "|".join(filter(None, [*_ONE_WORD, _ENDINGS.get(language)]))
    heads = near[flags(pc.match_substring_regex(pairs, f"(?i)^(?:{either})$"))]

    signs = text.bytes[ends[found]]
    if (closing := (signs == _HASH) | (signs == _PLUS)).any():
        _mark_hashtags(text, spans, found[(gaps == 1) & (signs == _HASH)])
        found, gaps, limits = found[closing], gaps[closing], text.bounds[following[closing]]
        room = limits - ends[found]
        ends[found] += _closing_signs(text.bytes, starts[found], ends[found], gaps, room)
    return _joined(text, spans, heads)


def _closing_signs(
    text: np.ndarray, starts: np.ndarray, ends: np.ndarray, gaps: np.ndarray, room: np.ndarray
) -> np.ndarray:
    """2 for C++ and 1 for C#, unless a letter or the same sign follows."""
    last = text[ends - 1] | 0x20  # In lower case.
    first, second, third = (np.where(room > step, text[ends + step], _BLANK) for step in range(3))
    is_letter = (last >= ord("a")) & (last <= ord("z"))
    pluses = (first == _PLUS) & (second == _PLUS) & (third != _PLUS)
    pluses &= (gaps != 2) | _are_digits(third)
    sharp = (first == _HASH) & (second != _HASH) & (ends - starts == 1 + (text[starts] == _HASH))
    sharp &= (gaps != 1) | _are_digits(second) & ((last == ord("c")) | (last == ord("f")))
    return np.asarray(is_letter * (2 * pluses + sharp))


def _are_digits(codes: np.ndarray) -> np.ndarray:
    return np.asarray((codes >= ord("0")) & (codes <= ord("9")))


def _follow_another(tokens: np.ndarray) -> np.ndarray:
    follows = np.zeros(len(tokens), bool)
    follows[1:] = tokens[1:] == tokens[:-1] + 1
    return follows


def _mark_hashtags(text: Utf8, spans: Spans, before: np.ndarray) -> None:
    """A # between two words begins a hashtag in #one#two and good#one#two, but not in page#top."""
    starts = spans.starts
    follows = _follow_another(before)
    in_a_row = follows | np.roll(follows, -1)
    tags = before[in_a_row | (text.bytes[starts[before]] == _HASH)] + 1
    starts[tags[~_are_digits(text.bytes[starts[tags]])]] -= 1


def _joined(text: Utf8, spans: Spans, heads: np.ndarray) -> Spans:
    """With each of these tokens and the next as one."""
    starts, ends, firsts = spans
    heads = heads[~_follow_another(heads)]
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
        if signs[text[end], text[end + np.uint64(1)]]:
            found[count] = token
            count += 1
    return count
