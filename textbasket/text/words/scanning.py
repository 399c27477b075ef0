"""Where the words of UTF-8 text are, and what stands between them.

The rules follow Unicode's word boundaries (UAX #29) in spirit; docs/words.md lists them.
"""

# numba compiles `in` on a tuple to a loop, which is slower both to build and to run.
# ruff: noqa: SIM109

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros, trailing_zeros

from textbasket.execution.kernels import lean_helper, lean_kernel
from textbasket.text.words.characters import (
    CLOSER,
    DIGIT,
    FULL_STOP,
    JOINER,
    KINDS,
    LETTER,
    MARK,
    NEWLINE,
    SPACE,
    TERMINATOR,
    Utf8,
)

# What stands before a word, from the weakest break to the strongest.
ADJACENT, PUNCTUATION, AFTER_FULL_STOP, NEW_SENTENCE, NEW_PARAGRAPH = range(5)

_DOT, _COMMA, _COLON, _SLASH, _AT, _HASH, _PLUS, _QUOTE, _LESS, _MORE = b'.,:/@#+"<>'
_BLANK, _LINE_FEED, _RETURN, _W, _SMALL_A, _SMALL_Z = b" \n\rwaz"
_LOWER_CASE_BIT = 32
_ELLIPSIS_START = "…".encode()[0]
_NINE = ord("9")
# Eight bytes of a row of bits hold this many from any offset.
_WINDOW = 56


class Spans(NamedTuple):
    """Token i is `bytes[starts[i] : ends[i]]`. Text d has the tokens from `firsts[d]`."""

    starts: np.ndarray
    ends: np.ndarray
    firsts: np.ndarray


def find_spans(text: Utf8, *, chunks: bool = False) -> Spans:
    """The words and numbers; or, with `chunks`, whatever stands between white space."""
    # Pages that are never written cost nothing.
    starts, ends = np.empty((2, len(text.bytes) // 2 + len(text.bounds)), np.int32)
    firsts = np.zeros(len(text.bounds), np.int64)
    if chunks:
        _scan_chunks(text.bytes, text.bounds, KINDS, starts, ends, firsts)
    else:
        _scan_words(text.bytes, _classes(text), text.bounds, KINDS, starts, ends, firsts)
    return Spans(starts[: firsts[-1]], ends[: firsts[-1]], firsts)


def find_gaps(text: Utf8, spans: Spans, *, chunks: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """What stands before each token, and the offset at which a new sentence would begin there.

    With `chunks`, the punctuation at a token's end counts as standing after it.
    """
    gaps, cuts = np.empty(len(spans.starts), np.uint8), np.empty(len(spans.starts), np.int32)
    _read_gaps(text.bytes, KINDS, spans.starts, spans.ends, spans.firsts, chunks, gaps, cuts)
    return gaps, cuts


def _classes(text: Utf8) -> np.ndarray:
    """A row of bits, one a byte, for each of: ASCII letters, blanks, and what always needs the
    rules. `[row, i]` is the 64 bits from that of byte `8 * i`."""
    marks = np.empty((3, len(text.bytes) + 64), np.bool_)
    _classify(text.bytes, *marks)
    bits = np.packbits(marks, axis=1, bitorder="little")
    return np.ndarray((3, bits.shape[1] - 7), "<i8", bits, strides=(bits.shape[1], 1))


@lean_kernel
def _classify(text: np.ndarray, letters: np.ndarray, blanks: np.ndarray, odd: np.ndarray) -> None:
    for at in range(len(text)):
        byte = text[at]
        small = np.uint8(byte | _LOWER_CASE_BIT)
        letters[at] = (small >= _SMALL_A) & (small <= _SMALL_Z)
        blanks[at] = byte <= _BLANK
        odd[at] = (
            (byte >= 0x80) | (byte >= _SLASH) & (byte <= _NINE) | (byte == _HASH) | (byte == _AT)
        )


@lean_helper
def _at(array: np.ndarray, at: int) -> int:
    # An unsigned index spares the test for a negative one.
    return np.int64(array[np.uint64(at)])  # type: ignore[return-value]


@lean_helper
def _plain_chunks(classes: np.ndarray, at: int, end: int) -> tuple[int, int]:
    """Most chunks between blanks are ASCII letters, perhaps with punctuation around them, and need
    no rule. Gives the length of those ahead, and a bit for each start and end of a word in them."""
    letters, blanks = classes[0, at >> 3] >> (at & 7), classes[1, at >> 3] >> (at & 7)
    inner_signs = letters << 1 & ~letters & ~blanks & ~(blanks >> 1 | blanks >> 2 & ~letters >> 1)
    odd = classes[2, at >> 3] >> (at & 7) | inner_signs
    blanks &= (1 << trailing_zeros(odd | 1 << min(end - at, _WINDOW))) - 1
    length = 64 - leading_zeros(blanks)
    return length, (letters ^ letters << 1) & (1 << length) - 1


@lean_helper
def _character(text: np.ndarray, kinds: np.ndarray, at: int) -> tuple[int, int]:
    """The kind of the character at this offset, and the offset of the next."""
    code = _at(text, at)
    if code < 0x80:
        return _at(kinds, code), at + 1
    width = 2 if code < 0xE0 else 3 if code < 0xF0 else 4
    code &= 0xFF >> (width + 1)
    for following in range(at + 1, at + width):
        code = code << 6 | _at(text, following) & 0x3F
    return _at(kinds, code), at + width


@lean_helper
def _kind(text: np.ndarray, kinds: np.ndarray, at: int, end: int) -> int:
    return _character(text, kinds, at)[0] if at < end else SPACE


@lean_helper
def _word_end(text: np.ndarray, kinds: np.ndarray, at: int, end: int) -> int:
    """Past letters, digits and marks, and past a joiner that has one on either side."""
    before = LETTER
    while at < end:
        kind, following = _character(text, kinds, at)
        if kind > MARK:
            if kind == JOINER:
                if _kind(text, kinds, following, end) > DIGIT:
                    break
            elif not (
                before == DIGIT
                and (kind == FULL_STOP or _at(text, at) == _COMMA)
                and _kind(text, kinds, following, end) == DIGIT
            ):
                break
        at, before = following, kind
    return at


@lean_helper
def _initials_end(text: np.ndarray, kinds: np.ndarray, at: int, end: int) -> int:
    """From the dot after a lone letter, past the rest of U.S.A. or e.g."""
    first = at
    while _at(text, at) == _DOT and _kind(text, kinds, at + 1, end) == LETTER:
        following = _character(text, kinds, at + 1)[1]
        if _kind(text, kinds, following, end) <= MARK:
            break
        at = following
    closed = at > first and at < end and _at(text, at) == _DOT
    return at + 1 if closed else at


@lean_helper
def _link_end(text: np.ndarray, kinds: np.ndarray, at: int, end: int) -> int:
    """Past a URL, but not past the punctuation that follows it."""
    last = at
    while at < end:
        byte = _at(text, at)
        kind, at = _character(text, kinds, at)
        if kind <= MARK or byte == _SLASH:
            last = at
        elif byte <= _BLANK or byte >= 0x80 or byte == _QUOTE or byte == _LESS or byte == _MORE:
            break
    return last


@lean_helper
def _domain_end(text: np.ndarray, kinds: np.ndarray, at: int, end: int) -> int:
    """From an @, past a name with a dot in it; or nowhere."""
    first, labels = at, 0
    while _kind(text, kinds, at + 1, end) <= DIGIT and (at == first or _at(text, at) == _DOT):
        at, labels = _word_end(text, kinds, at + 1, end), labels + 1
    return at if labels > 1 else first


@lean_helper
def _is_www(text: np.ndarray, start: int, end: int) -> bool:
    same = end - start == 3
    for at in range(start, start + 3):
        same &= _at(text, at) | _LOWER_CASE_BIT == _W
    return same


@lean_kernel
def _scan_words(
    text: np.ndarray,
    classes: np.ndarray,
    bounds: np.ndarray,
    kinds: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    firsts: np.ndarray,
) -> None:
    count = 0
    for document in range(len(bounds) - 1):
        at, end = _at(bounds, document), _at(bounds, document + 1)
        last_end, may_be_plain = at - 1, True
        while at < end:
            if may_be_plain and _at(text, at) < 0x80:
                length, edges = _plain_chunks(classes, at, end)
                while edges:
                    starts[np.uint64(count)] = at + trailing_zeros(edges)
                    edges &= edges - 1
                    ends[np.uint64(count)] = at + trailing_zeros(edges)
                    edges &= edges - 1
                    count += 1
                at += length
                may_be_plain = length > _WINDOW - 16
                continue
            start = at
            kind, second = _character(text, kinds, start)
            if kind > DIGIT:
                at, may_be_plain = second, kind == SPACE or kind == NEWLINE
                continue
            if kind == LETTER and start - 1 > last_end:
                sign = _at(text, start - 1)
                start -= (sign == _HASH) | (sign == _AT)
            if second == at + 1:
                others = ~(classes[0, at >> 3] >> (at & 7))
                at += trailing_zeros(others | 1 << min(end - at, _WINDOW))
            at = _word_end(text, kinds, at, end)
            following = _at(text, at) if at < end else _BLANK
            if following == _DOT:
                if at == second and kind == LETTER:
                    at = _initials_end(text, kinds, at, end)
                    if at > second and _kind(text, kinds, at, end) == JOINER:
                        at = _word_end(text, kinds, at, end)  # As in U.S.-based.
                elif _is_www(text, start, at):
                    at = _link_end(text, kinds, at, end)
            elif (
                following == _COLON
                and at + 2 < end
                and _at(text, at + 1) == _at(text, at + 2) == _SLASH
            ):
                at = _link_end(text, kinds, at, end)
            elif following == _AT and _domain_end(text, kinds, at, end) > at:
                at = _domain_end(text, kinds, at, end)
                # The words of jane.doe+shop@ belong to the address too.
                while count > firsts[document] and ends[count - 1] == start - 1:
                    if _at(text, start - 1) != _DOT and _at(text, start - 1) != _PLUS:
                        break
                    count -= 1
                    start = _at(starts, count)
            starts[count], ends[count] = start, at
            count += 1
            last_end = at
            may_be_plain = _at(text, at) <= _BLANK
            at += may_be_plain
        firsts[document + 1] = count


@lean_kernel
def _scan_chunks(
    text: np.ndarray,
    bounds: np.ndarray,
    kinds: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    firsts: np.ndarray,
) -> None:
    count = 0
    for document in range(len(bounds) - 1):
        at, inside = _at(bounds, document), False
        while at < bounds[document + 1]:
            kind, following = _character(text, kinds, at)
            was_inside, inside = inside, kind != SPACE and kind != NEWLINE
            if inside:
                if not was_inside:
                    starts[count] = at
                    count += 1
                ends[count - 1] = following
            at = following
        firsts[document + 1] = count


@lean_helper
def _gap(text: np.ndarray, kinds: np.ndarray, at: int, end: int) -> tuple[int, int]:
    gap, cut = ADJACENT, end
    ending, ending_at, newlines, marks = ADJACENT, end, 0, 0
    while at < end:
        byte = _at(text, at)
        kind, following = _character(text, kinds, at)
        if kind == SPACE or kind == NEWLINE:
            if ending > gap:
                gap, cut = ending, ending_at
            if kind == NEWLINE and not (byte == _RETURN and _at(text, following) == _LINE_FEED):
                newlines += 1
                if newlines > 1:
                    gap, cut = NEW_PARAGRAPH, following
        elif kind != MARK:
            gap, newlines = max(gap, PUNCTUATION), 0
            if kind == FULL_STOP or kind == TERMINATOR:
                marks += 1 + (byte == _ELLIPSIS_START)
                ending = AFTER_FULL_STOP if kind == FULL_STOP and marks == 1 else NEW_SENTENCE
                ending_at = following
                if byte >= 0x80 and gap < NEW_PARAGRAPH:
                    gap, cut = NEW_SENTENCE, following  # These need no space after them.
            elif (kind == CLOSER or kind == JOINER) and at == ending_at:
                marks += 1
                ending_at = following
                cut = following if cut == at else cut
            elif at == ending_at:
                ending = ADJACENT
        at = following
    # As in: "Why?" he asked... and left.
    small = _at(text, end) >= _SMALL_A and _at(text, end) <= _SMALL_Z
    if small and marks > 1 and gap != NEW_PARAGRAPH:
        gap = PUNCTUATION
    return gap, cut


@lean_kernel
def _read_gaps(
    text: np.ndarray,
    kinds: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    firsts: np.ndarray,
    chunks: bool,
    gaps: np.ndarray,
    cuts: np.ndarray,
) -> None:
    for document in range(len(firsts) - 1):
        for token in range(firsts[document], firsts[document + 1]):
            if token == firsts[document]:
                gaps[token], cuts[token] = NEW_PARAGRAPH, starts[token]
                continue
            at, end = _at(ends, token - 1), _at(starts, token)
            while chunks and at > starts[token - 1]:
                before = at - 1
                while _at(text, before) & 0xC0 == 0x80:
                    before -= 1
                if _character(text, kinds, before)[0] <= MARK:
                    break
                at = before
            if end - at == 1 and _at(text, at) == _BLANK:
                gaps[token], cuts[token] = ADJACENT, end
            else:
                gaps[token], cuts[token] = _gap(text, kinds, at, end)
