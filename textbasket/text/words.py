"""The word options, settled: one value that says what a word is."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import Stemmer

from textbasket.core.errors import UsageError, did_you_mean
from textbasket.core.registry import provided
from textbasket.text.forms import changed_where, plain_forms
from textbasket.text.languages import language_name
from textbasket.text.stop_lists import function_words, stop_words

_MOST_REMEMBERED_STEMS = 150_000
# Where the codes of Snowball differ from spaCy's.
_SNOWBALL_CODES = {"nb": "no", "nn": "no"}


@dataclass(frozen=True)
class Words:
    """Every field is plain data, so a saved model can hold it and a worker can be sent it."""

    language: str = "en"
    stop: frozenset[str] = frozenset()
    """In lower case, and matched before stemming."""
    stem: bool = False
    lemma: str | None = None
    """The spaCy pipeline that gives lemmas."""
    keep_case: bool = False
    keep_numbers: bool = False
    tokenizer: str = "words"

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "Words":
        """From checked `TokenOptions`."""
        language = options.get("language") or "en"
        tokenizer = options.get("tokenizer") or "words"
        if tokenizer not in (known := provided("tokenizers")):
            raise UsageError(
                f"There is no tokenizer {tokenizer!r}.{did_you_mean(tokenizer, known)} "
                f"--tokenizer takes {', '.join(known)}."
            )
        stem, lemma = bool(options.get("stem")), options.get("lemma_model")
        if stem and (lemma or options.get("lemma")):
            raise UsageError("--stem and --lemma are two ways to do one thing. Choose one.")
        if stem:
            _stemmer(language)
        if options.get("lemma") and not lemma:
            from textbasket.text.pipelines import default_pipeline

            lemma = default_pipeline(language)
        keep_case, keep_numbers = bool(options.get("keep_case")), bool(options.get("keep_numbers"))
        stop = stop_words(language, options)
        return cls(language, stop, stem, lemma, keep_case, keep_numbers, tokenizer)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    def forms(self, spellings: pa.Array) -> pa.Array:
        """Each spelling as a word, before any stemming."""
        forms = plain_forms(spellings, self.language, self.keep_case)
        if self.language != "en" or self.tokenizer != "words":
            return forms

        def without_possessive(some: pa.Array) -> pa.Array:
            contractions = pc.is_in(pc.ascii_lower(some), pa.array(function_words("en")))
            return pc.if_else(contractions, some, pc.utf8_slice_codeunits(some, 0, -2))

        endings = pc.ends_with(pc.ascii_lower(forms) if self.keep_case else forms, "'s")
        return changed_where(forms, endings, without_possessive)

    def are_stop_words(self, forms: pa.Array) -> pa.Array:
        small = plain_forms(forms, self.language) if self.keep_case else forms
        return pc.is_in(small, self._stop_array)

    def stems(self, forms: pa.Array) -> pa.Array:
        """The stems of distinct forms."""
        known_forms, known_stems = self._remembered[0]
        # This way round, only the smaller of the two lists is hashed.
        found = pc.index_in(known_forms, forms).fill_null(len(forms)).to_numpy()
        places = np.full(len(forms) + 1, -1)
        places[found] = np.arange(len(found))
        is_new = places[:-1] < 0
        new = forms.filter(is_new)
        places[:-1][is_new] = len(known_forms) + np.arange(len(new))
        stems = pa.concat_arrays([known_stems, self._stemmed(new)])
        if len(known_forms) < _MOST_REMEMBERED_STEMS:
            self._remembered[0] = pa.concat_arrays([known_forms, new]), stems
        return stems.take(places[:-1])

    def _stemmed(self, forms: pa.Array) -> pa.Array:
        stem_all, words = _stemmer(self.language).stemWords, forms.to_pylist()
        if self.keep_case:
            found = list(map(_in_the_case_of, words, stem_all([word.lower() for word in words])))
        else:
            found = stem_all(words)
        stems = pa.array(found, pa.string())
        return pc.if_else(pc.equal(stems, ""), forms, stems)

    @cached_property
    def _stop_array(self) -> pa.Array:
        return pa.array(self.stop, pa.string())

    @cached_property
    def _remembered(self) -> list[tuple[pa.Array, pa.Array]]:
        """Forms and their stems, since parts share most of their words. Threads swap it whole."""
        return [(pa.array([], pa.string()), pa.array([], pa.string()))]


def _stemmer(language: str) -> Any:
    try:
        return Stemmer.Stemmer(_SNOWBALL_CODES.get(language, language), 0)
    except KeyError:
        raise UsageError(
            f"Snowball has no stemmer for {language_name(language)}. Leave out --stem, or try "
            "--lemma."
        ) from None


def _in_the_case_of(word: str, stem: str) -> str:
    shared = len(os.path.commonprefix([word.lower(), stem]))  # noqa: RUF071
    return word[:shared] + (stem[shared:].upper() if word.isupper() else stem[shared:])
