"""A score for each language in each document, from its common words, letters and script."""

# numba compiles `in` on a tuple to a loop, which is slower both to build and to run.
# ruff: noqa: SIM109

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pyarrow as pa

from textbasket.execution.kernels import lean_helper, lean_kernel
from textbasket.reading.normal_forms import normal_form
from textbasket.text.words.characters import Utf8
from textbasket.text.words.stop_lists import function_words

# A script's letters, and the languages that use it, the likeliest first.
_SCRIPTS = {
    "A-Za-z\xc0-\xd6\xd8-\xf6\xf8-\u02af\u0300-\u036f\u1e00-\u1eff": "",
    "\u3041-\u30fa\u30fc-\u30fe\u3400-\u9fff": "zh ja",
    "\u0400-\u052f": "ru uk bg sr mk",
    "\u0620-\u065f\u066e-\u06d3": "ar fa ur",
    "\u0900-\u0963": "hi mr ne",
    "\u0386-\u03ff\u1f00-\u1fff": "el",
    "\u0531-\u0587": "hy", "\u0591-\u05ea": "he", "\u0980-\u09e3": "bn", "\u0a00-\u0a75": "pa",
    "\u0a80-\u0ae3": "gu", "\u0b80-\u0bd7": "ta", "\u0c00-\u0c63": "te", "\u0c80-\u0ce3": "kn",
    "\u0d00-\u0d7f": "ml", "\u0d80-\u0ddf": "si", "\u0e01-\u0e4e": "th", "\u0e81-\u0ecd": "lo",
    "\u0f40-\u0fbc": "bo", "\u1000-\u103f": "my", "\u10a0-\u10fa": "ka", "\u1200-\u135a": "am",
    "\u1780-\u17d3": "km", "\uac00-\ud7a3": "ko",
}  # fmt: skip
UNKNOWN = "und"
_LATIN, _HAN = 1, 2
_FIRST_WORD, _WORD, _SLIGHT = 3, 2, 1
_MOST_REPEATS, _MOST_FOR_A_SCRIPT, _MOST_SCORE = 2, 80, 255
# A long text is read in windows that are spread over it, until one language is far ahead.
_WINDOWS, _WINDOW_STEP, _WINDOW_BYTES, _FAR_AHEAD = 8, 3, 128, 14
_SLOTS, _BASE, _GOLDEN = 1 << 13, np.uint64(0x110001), np.uint64(0x9E3779B97F4A7C15)
_CASED, _CODES = 0x530, 0x10000
_BLANK, _APOSTROPHE, _QUOTE, _BRACKET, _DOT, _HYPHEN = b" '\"(.-"
_TONE = "[\u0300\u0301\u0303\u0309\u0323]"
_CURLY_APOSTROPHE = ord("’")


@dataclass(frozen=True)
class Evidence:
    scores: np.ndarray
    """A row for each document, and a column for each of `known_languages()`."""
    best: np.ndarray
    words: np.ndarray
    """How many different ones were read of each document."""


def known_languages() -> tuple[str, ...]:
    """English is the first, and UNKNOWN the last."""
    return _tables()[0]


def evidence_of(texts: pa.Array) -> Evidence:
    languages, tables = _tables()
    text = Utf8.unscanned(texts)
    scores = np.zeros((len(texts), len(languages)), np.uint8)
    best, words = np.zeros((2, len(texts)), np.int32)
    sums = np.zeros(len(languages), np.int64)
    # For a slot: the last document in which it voted, how often, and the last with a word there.
    seen = np.full((_SLOTS, 3), -1, np.int32)
    letters = np.zeros(len(_SCRIPTS) + 1, np.int64)
    _score(text.bytes, text.bounds, tables, sums, letters, seen, scores, best, words)
    return Evidence(scores, best, words)


@cache
def _tables() -> tuple[tuple[str, ...], tuple[np.ndarray, ...]]:
    signatures = tomllib.loads(Path(__file__).with_name("signatures.toml").read_text("utf-8"))
    languages = tuple(dict.fromkeys([*signatures, *" ".join(_SCRIPTS.values()).split(), UNKNOWN]))
    scripts, language_scripts = np.zeros(_CODES, np.uint8), np.full(len(languages), _LATIN)
    for script, (ranges, codes) in enumerate(_SCRIPTS.items(), _LATIN):
        for first, last in re.findall("(.)-(.)", ranges):
            scripts[ord(first) : ord(last) + 1] = script
        language_scripts[[languages.index(code) for code in codes.split()]] = script
    small = np.arange(_CODES, dtype=np.uint16)
    small[:_CASED] = [ord(chr(code).lower()[0]) for code in range(_CASED)]
    small[_CURLY_APOSTROPHE] = _APOSTROPHE

    entries = [
        (sign, number, weight)
        for number, code in enumerate(signatures)
        for sign, weight in _weights(code, signatures[code]).items()
    ]
    signs, numbers, weights = zip(*entries, strict=True)
    text = Utf8.unscanned(pa.array(signs))
    keys, slots = np.zeros(_SLOTS, np.uint64), np.empty(len(signs), np.int64)
    _enter(text.bytes, text.bounds, keys, slots)
    order = np.argsort(slots, kind="stable")
    firsts = np.searchsorted(slots[order], np.arange(_SLOTS + 1)).astype(np.int32)
    votes = np.array([numbers, weights], np.uint8).T[order].copy()
    return languages, (scripts, small, language_scripts, keys, firsts, votes)


def _weights(language: str, signature: dict[str, str]) -> dict[str, int]:
    """For words, and for letters with a space before them."""
    further = signature.get("then", "").split()
    if language == "en":  # Of a contraction, only what is up to the apostrophe is looked at.
        further += ["".join(word.partition("'")[:2]) for word in function_words(language)]
    weights = dict.fromkeys(further, _WORD)
    weights |= dict.fromkeys(signature.get("first", "").split(), _FIRST_WORD)
    weights |= {word: _SLIGHT for word in weights if len(word) == 1 and word.isascii()}
    weights |= {other: weights[word] for word in weights for other in _decomposed(word)}
    return weights | {f" {letter}": _SLIGHT for letter in signature.get("letters", "")}


def _decomposed(word: str) -> tuple[str, ...]:
    """With its accents apart from their letters: all of them, or only the tones of Vietnamese."""
    if word.isascii():
        return ()
    apart = normal_form("NFD", word)
    late_tones = re.sub(f"({_TONE})([\u0302\u0306])", r"\2\1", apart)
    pieces = re.split(f"({_TONE})", late_tones)
    return apart, "".join(normal_form("NFC", piece) for piece in pieces)


@lean_helper
def _character(text: np.ndarray, at: int) -> tuple[int, int]:
    """The code point here, or a space's for one past the basic plane, and the next offset."""
    code = np.int64(text[np.uint64(at)])
    if code < 0x80:
        return code, at + 1  # type: ignore[return-value]
    if code < 0xE0:
        return (code & 0x1F) << 6 | text[at + 1] & 0x3F, at + 2
    if code < 0xF0:
        return (code & 0xF) << 12 | (text[at + 1] & 0x3F) << 6 | text[at + 2] & 0x3F, at + 3
    return _BLANK, at + 4


@lean_helper
def _extended(key: np.uint64, code: int) -> np.uint64:
    return key * _BASE + np.uint64(code)


@lean_helper
def _first_slot(key: np.uint64) -> int:
    return np.int64(key * _GOLDEN >> np.uint64(40)) & _SLOTS - 1  # type: ignore[return-value]


@lean_helper
def _slot(keys: np.ndarray, key: np.uint64) -> int:
    """The key's place, or else the empty one that it would get."""
    slot = _first_slot(key)
    while keys[slot] != key and keys[slot]:
        slot = slot + 1 & _SLOTS - 1
    return slot


@lean_kernel
def _enter(text: np.ndarray, bounds: np.ndarray, keys: np.ndarray, slots: np.ndarray) -> None:
    for sign in range(len(slots)):
        at, key = int(bounds[sign]), np.uint64(0)
        while at < bounds[sign + 1]:
            code, at = _character(text, at)
            key = _extended(key, code)
        slots[sign] = _slot(keys, key)
        keys[slots[sign]] = key


@lean_helper
def _vote(
    key: np.uint64,
    most: int,
    document: int,
    tables: tuple[np.ndarray, ...],
    sums: np.ndarray,
    seen: np.ndarray,
) -> None:
    """A word or a letter votes only so often in a document."""
    keys, firsts, votes = tables[3:]
    slot = _slot(keys, key)
    if keys[slot]:
        if seen[slot, 0] != document:
            seen[slot, 0], seen[slot, 1] = document, 0
        if seen[slot, 1] < _MOST_REPEATS:
            seen[slot, 1] += 1
            for vote in range(firsts[slot], firsts[slot + 1]):
                sums[votes[vote, 0]] += min(votes[vote, 1], most)


@lean_helper
def _read(
    text: np.ndarray,
    at: int,
    stop: int,
    bounds: np.ndarray,
    document: int,
    tables: tuple[np.ndarray, ...],
    sums: np.ndarray,
    letters: np.ndarray,
    seen: np.ndarray,
) -> int:
    """Add up the words that start between two offsets, and count the new ones.

    A word votes only if it stands as in prose, which the de of example.de/la does not.
    """
    scripts, small = tables[:2]
    end, words = bounds[document + 1], 0
    while text[at] & 0xC0 == 0x80:
        at += 1
    before = _BLANK if at == bounds[document] or text[at - 1] <= _BLANK else _DOT
    while at < stop:
        code, at = _character(text, at)
        if not scripts[code]:
            before = code
            continue
        key, most, script, length = np.uint64(0), _FIRST_WORD, scripts[code], 0
        if small[code] != code:
            most = _SLIGHT  # It may be a name, as in Los Angeles.
        while scripts[code]:
            key, length = _extended(key, small[code]), length + 1
            if code >= 0x80:
                letter = _extended(np.uint64(_BLANK), small[code])
                _vote(letter, _SLIGHT, document, tables, sums, seen)
            code, at = _character(text, at) if at < min(end, stop + 32) else (_BLANK, at)
        letters[script] += length
        opens = before <= _BLANK or before == _QUOTE or before == _BRACKET
        opens |= before >= 0x80 and before != _CURLY_APOSTROPHE
        if opens:
            words += seen[_first_slot(key), 2] != document
            seen[_first_slot(key), 2] = document
        if small[code] == _APOSTROPHE:
            key = _extended(key, _APOSTROPHE)
        elif _BLANK < code < 0x80 and at < end and text[at] > _BLANK:
            opens &= not scripts[_character(text, at)[0]] and not 0x2F <= code <= 0x39
        if opens:
            _vote(key, most, document, tables, sums, seen)
        before = code
    return words


@lean_helper
def _lead(sums: np.ndarray) -> int:
    first = second = 0
    for score in sums:
        first, second = max(first, score), max(second, min(first, score))
    return first - second


@lean_kernel
def _score(
    text: np.ndarray,
    bounds: np.ndarray,
    tables: tuple[np.ndarray, ...],
    sums: np.ndarray,
    letters: np.ndarray,
    seen: np.ndarray,
    scores: np.ndarray,
    best: np.ndarray,
    words: np.ndarray,
) -> None:
    language_scripts = tables[2]
    for document in range(len(best)):
        start, length = np.int64(bounds[document]), bounds[document + 1] - bounds[document]
        windows = 1 if length <= 2 * _WINDOW_BYTES else _WINDOWS
        for turn in range(1, windows + 1):
            window = turn * _WINDOW_STEP % windows
            at = start + length * window // windows
            stop = start + length * (window + 1) // windows
            if windows > 1:
                stop = min(stop, at + _WINDOW_BYTES)
            words[document] += _read(text, at, stop, bounds, document, tables, sums, letters, seen)
            if turn > 1 and _lead(sums) >= _FAR_AHEAD:
                break
        letters[_HAN] *= 3  # One says as much as a few letters of an alphabet.
        script, most = _LATIN, 0
        for other in range(_LATIN, len(letters)):
            if letters[other] > most:
                script, most = other, letters[other]
            letters[other] = 0
        bonus = 0 if script == _LATIN else min(2 * most, _MOST_FOR_A_SCRIPT)
        top = 0
        for language in range(len(sums)):
            score = min(
                sums[language] + bonus * (language_scripts[language] == script), _MOST_SCORE
            )
            scores[document, language], sums[language] = score, 0
            if score > top:
                best[document], top = language, score
