"""Scanned words that hold several: elided articles, hyphenated pronouns, unspaced scripts."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.text.words.forms import APOSTROPHES, are_beyond_ascii, flags, plain_form
from textbasket.text.words.stop_lists import function_words

# Thai and Lao, Myanmar, Khmer, kana, and the blocks of Han.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u31f0-\u31ff"
    "\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U000323af"
)
_UNSPACED_RUN = re.compile(f"([{_UNSPACED}]+)")
_ELIDED = {
    "fr": rf"(?:[cdjlmnst]|(?:jus|lors|puis|quoi)?qu)[{APOSTROPHES}]",
    "it": rf"[^\W\d]+[{APOSTROPHES}]",
    "ca": rf"[dlmnst][{APOSTROPHES}]",
}
_PRONOUNS = {
    "fr": "t|je|tu|ils?|elles?|on|nous|vous|ce|moi|toi|les?|la|lui|leur|y|en|ci|là",
    "pt": "me|te|se|lhes?|[nv]os|[ln]?[oa]s?",
}
_WHOLE = {"rendez-vous", "qu'en-dira-t-on"}


def hold_several(spellings: pa.Array, language: str) -> np.ndarray:
    """Which spellings `segment` may cut."""
    if language in _ELIDED or language in _PRONOUNS:
        return flags(pc.match_substring_regex(spellings, f"[{APOSTROPHES}\\-{_UNSPACED}]"))
    found = are_beyond_ascii(spellings)
    if found.any():
        found[found] = flags(pc.match_substring_regex(spellings.filter(found), f"[{_UNSPACED}]"))
    return found


def segment(spelling: str, language: str) -> list[str]:
    spaced, *others = _UNSPACED_RUN.split(spelling)
    if not others:
        return _without_clitics(spelling, language)
    from icu4py.breakers import WordBreaker

    words = [spaced.rstrip("-_·")]
    for unspaced, spaced in zip(others[::2], others[1::2], strict=True):
        words += [*WordBreaker(unspaced, "und"), spaced.strip("-_·")]
    return words


def _without_clitics(spelling: str, language: str, elisions: int = 3) -> list[str]:
    form = plain_form(spelling, language)
    if form in _WHOLE or form in function_words(language) or "/" in form or "@" in form:
        return [spelling]
    may_elide = elisions and language in _ELIDED
    if may_elide and (elided := re.match(_ELIDED[language], spelling, re.IGNORECASE)):
        return [elided[0], *_without_clitics(spelling[elided.end() :], language, elisions - 1)]
    if language in _PRONOUNS:
        pronouns = re.search(f"(?:-(?:{_PRONOUNS[language]})){{1,3}}$", spelling, re.IGNORECASE)
        if pronouns:
            return [spelling[: pronouns.start()], *pronouns[0].split("-")]
    return [spelling]
