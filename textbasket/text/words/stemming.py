"""Snowball stems. A word is stemmed once, however many parts of the corpus have it."""

import os
import threading
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import Stemmer

from textbasket.core.errors import UsageError
from textbasket.text.languages import language_name
from textbasket.text.words.characters import Utf8
from textbasket.text.words.forms import changed_where
from textbasket.text.words.interning import Vocabulary

_MOST_REMEMBERED = 1 << 19
# Where the codes of Snowball differ from spaCy's.
_SNOWBALL_CODES = {"nb": "no", "nn": "no"}
# The last two bytes of each suffix that the English algorithm acts on.
_ENGLISH_ENDINGS = np.zeros((256, 256), bool)
_ENGLISH_ENDINGS[:, list(b"'eisy")] = True
_ENGLISH_ENDINGS[tuple(zip(*b"al ed er ic ll ng nt on or sm st ul".split(), strict=True))] = True


def snowball(language: str) -> Any:
    try:
        return Stemmer.Stemmer(_SNOWBALL_CODES.get(language, language), 0)
    except KeyError:
        raise UsageError(
            f"Snowball has no stemmer for {language_name(language)}. Leave out --stem, or try "
            "--lemma."
        ) from None


def has_stemmer(language: str) -> bool:
    try:
        snowball(language)
    except UsageError:
        return False
    return True


class Stems:
    _stems: pa.Array
    """One for each word in `_forms`."""

    def __init__(self, language: str, keep_case: bool) -> None:
        self._stem_all, self._keep_case = snowball(language).stemWords, keep_case
        self._english = language == "en" and not keep_case
        self._one_at_a_time = threading.Lock()
        self._forget()

    def of(self, forms: pa.Array) -> pa.Array:
        with self._one_at_a_time:
            if len(self._forms) > _MOST_REMEMBERED:
                self._forget()
            try:
                ids = self._forms.add(forms)
                new = self._forms.words()[len(self._stems) :]
                if self._english:
                    found = changed_where(new, _english_may_change(new), self._stemmed)
                else:
                    found = self._stemmed(new)
                stems = self._stems = pa.concat_arrays([self._stems, found])
            except BaseException:
                self._forget()  # After Ctrl-C in a notebook, the table may be half made.
                raise
        return stems.take(ids)

    def _forget(self) -> None:
        self._forms = Vocabulary()
        self._stems = pa.array([], pa.string())

    def _stemmed(self, forms: pa.Array) -> pa.Array:
        if self._keep_case:
            words = forms.to_pylist()
            found = list(map(_in_the_case_of, words, self._stem_all(map(str.lower, words))))
        else:
            found = self._stem_all(forms.cast(pa.binary()).to_pylist())
        stems = pa.array(found, pa.binary()).view(pa.string())
        return pc.if_else(pc.equal(stems, ""), forms, stems)


def _english_may_change(forms: pa.Array) -> pa.Array:
    """Snowball holds the GIL, and most names, codes and addresses need not wait for it."""
    text = Utf8.unscanned(forms)
    starts, ends = text.bounds[:-1], text.bounds[1:]
    has_suffix = _ENGLISH_ENDINGS[text.bytes[ends - 2], text.bytes[ends - 1]]
    return pa.array(has_suffix | (text.bytes[starts] == ord("'")))


def _in_the_case_of(word: str, stem: str) -> str:
    shared = len(os.path.commonprefix([word.lower(), stem]))  # noqa: RUF071
    return word[:shared] + (stem[shared:].upper() if word.isupper() else stem[shared:])
