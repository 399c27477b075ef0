"""The word options, settled: one value that says what a word is."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.core.errors import UsageError, did_you_mean
from textbasket.core.registry import provided
from textbasket.text.options import BUILT_IN, TokenOptions
from textbasket.text.words.forms import changed_where, flags, plain_forms
from textbasket.text.words.interning import Vocabulary
from textbasket.text.words.stemming import Stems, has_stemmer, snowball
from textbasket.text.words.stop_lists import (
    Keep,
    function_words,
    glob_pattern,
    listed_words,
    stop_words,
    warn_of_no_list,
)

EDITION = 2
_LANGUAGES_OWN = "(the language's own pipeline)"
_DROPPED = {
    "mentions": "@.",
    "hashtags": "#.",
    "urls": r"(?i:www\.|[\w+-]+://)",
    "emails": r"[^@/]+@[^@/]+\.",
}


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
    drop: tuple[str, ...] = ()
    """The kinds of token that are no words."""
    recognition: Literal["off", "pending", "on"] = "off"
    """Whether each document has its own language. `language` is then the corpus's, which is
    pending until `Corpus.settled` has looked."""
    keep: Keep = None
    listed: tuple[str, ...] = ()
    """The user's own stop words. With `keep`, they give `stop` for any other language."""
    edition: int = EDITION
    """Of the rules. A model saved by 0.2.0 has 1: no markup, and no signs in words."""

    @classmethod
    def of(cls, options: TokenOptions, *, drop: Sequence[str] = (), keep: Keep = None) -> "Words":
        """From checked options. Their faults are found here, before anything is read.

        `drop` and `keep` are a stage's defaults, which --drop and --stopwords overrule.
        """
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
            snowball(language)
        if options.get("lemma") and not lemma:
            lemma = _own_pipeline(language) if options.get("language") else _LANGUAGES_OWN
        if (chosen := options.get("stopwords")) is not None:
            keep = None if chosen == BUILT_IN else "stopwords"
        if keep != "stopwords":
            warn_of_no_list(language)
        listed, dropped = listed_words(options), options.get("drop")
        return cls(
            language,
            stop_words(language, keep, listed),
            stem,
            lemma,
            bool(options.get("keep_case")),
            bool(options.get("keep_numbers")),
            tokenizer,
            tuple(sorted(drop if dropped is None else dropped)),
            "off" if options.get("language") else "pending",
            keep,
            listed,
        )

    def for_corpus(self, language: str) -> "Words":
        """Pending words, now that the corpus's language is known."""
        lemma = _own_pipeline(language) if self.lemma == _LANGUAGES_OWN else self.lemma
        stop = stop_words(language, self.keep, self.listed)
        return replace(self, language=language, stop=stop, lemma=lemma, recognition="on")

    def in_language(self, language: str) -> "Words":
        """For documents in any language. Only the corpus's has lemmas, which take a pipeline."""
        if language == self.language:
            return self
        if language not in self._others:
            stop = stop_words(language, self.keep, self.listed)
            self._others[language] = replace(self, language=language, stop=stop, lemma=None)
        return self._others[language]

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

    def are_stop_words(self, forms: pa.Array) -> np.ndarray:
        small = plain_forms(forms, self.language) if self.keep_case else forms
        found = flags(pc.is_in(small, self._stop_array))
        if self._globs:
            found |= flags(pc.match_substring_regex(small, self._globs))
        return found

    def are_dropped(self, forms: pa.Array) -> np.ndarray:
        kinds = "|".join(_DROPPED[kind] for kind in self.drop)
        return flags(pc.match_substring_regex(forms, f"^(?:{kinds})"))

    def terms(self, forms: pa.Array) -> tuple[np.ndarray, pa.Array]:
        """Each form's place among the distinct terms, and those."""
        terms = Vocabulary(len(forms))
        return terms.add(self._stems.of(forms) if self._stems else forms), terms.words()

    @cached_property
    def _stop_array(self) -> pa.Array:
        stop = list(self.stop)
        if self.language == "de" and self.edition > 1:  # As in ein:e and jede*r.
            cuts = product(self.stop, (":", "*", "/-"), (-1, -2))
            stop += [word[:at] + sign + word[at:] for word, sign, at in cuts if word[:at]]
        return pa.array(stop, pa.string())

    @cached_property
    def _globs(self) -> str:
        # Only the user's own words can be globs.
        return glob_pattern(stop_words(self.language, "stopwords", self.listed))

    @cached_property
    def _stems(self) -> Stems | None:
        stems = self.stem and has_stemmer(self.language)
        return Stems(self.language, self.keep_case) if stems else None

    @cached_property
    def _others(self) -> "dict[str, Words]":
        return {}


def _own_pipeline(language: str) -> str:
    from textbasket.text.spacy_pipelines import default_pipeline

    return default_pipeline(language)
