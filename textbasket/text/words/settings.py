"""The word options, settled: one value that says what a word is."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.core.errors import UsageError, did_you_mean
from textbasket.core.registry import provided
from textbasket.text.options import TokenOptions
from textbasket.text.words.forms import changed_where, plain_forms
from textbasket.text.words.interning import Vocabulary
from textbasket.text.words.stemming import Stems, snowball
from textbasket.text.words.stop_lists import function_words, stop_words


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
    def of(cls, options: TokenOptions) -> "Words":
        """From checked options. Their faults are found here, before anything is read."""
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
            from textbasket.text.spacy_pipelines import default_pipeline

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

    def terms(self, forms: pa.Array) -> tuple[np.ndarray, pa.Array]:
        """Each form's place among the distinct terms, and those."""
        terms = Vocabulary(len(forms))
        return terms.add(self._stems.of(forms) if self.stem else forms), terms.words()

    @cached_property
    def _stop_array(self) -> pa.Array:
        return pa.array(self.stop, pa.string())

    @cached_property
    def _stems(self) -> Stems:
        return Stems(self.language, self.keep_case)
