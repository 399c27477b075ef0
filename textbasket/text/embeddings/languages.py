"""An English model gives any text a vector, but for another language it means little."""

import numpy as np

from textbasket.core.errors import DataError
from textbasket.core.notes import counted, listed, warn
from textbasket.text.corpus.corpus import Corpus
from textbasket.text.embeddings.encoder import Encoder
from textbasket.text.embeddings.files import MULTILINGUAL
from textbasket.text.languages import NAMES, language_name

_ADVICE = f"Name a multilingual one, as in --embedding-model {MULTILINGUAL}."


def check_language(encoder: Encoder, corpus: Corpus, named: str | None) -> None:
    """Refuse a corpus that is mostly in other languages, and warn of one that is partly so."""
    if named == "en" or not encoder.is_english:
        return
    english_only = f"the sentence encoder {encoder.label} knows English only"
    if named:
        said = f"The texts are in {language_name(named)}, and {english_only}."
        raise DataError(f"{said} {_ADVICE}", public=True)
    found = corpus.languages
    counts = dict(zip(found.values.to_pylist(), np.bincount(found.codes).tolist(), strict=False))
    english = counts.pop("en", 0)
    if not (others := sum(counts.values())):
        return
    known = sorted(counts.keys() & NAMES.keys(), key=lambda code: (-counts[code], code))
    names = listed([NAMES[code] for code in known], 3) or "another language"
    some = f"{others:,} of {counted(others + english, 'document')} seem{'s' * (others == 1)}"
    said = f"{some} to be in {names}, and {english_only}. {_ADVICE}"
    if others > english:
        raise DataError(f"{said} If they are English, say --language en.", public=True)
    warn(f"{said} Or keep to English with --where language=en.", public=True)
