"""What is said about a corpus's languages, once its words have been counted."""

import re
from collections import Counter

import numpy as np
import pyarrow as pa

from textbasket.core.notes import counted, listed, note, warn
from textbasket.text.languages import language_name
from textbasket.text.recognition.choosing import overruling
from textbasket.text.recognition.evidence import UNKNOWN, known_languages
from textbasket.text.words.settings import Words
from textbasket.text.words.stemming import has_stemmer
from textbasket.text.words.stop_lists import OWN_LISTS, function_words

_WORDS_TO_RULE_ONE_OUT, _LEAST_SHARE_OF_FUNCTION_WORDS = 100, 0.15
_MOST_NAMED, _NOTABLE_SHARE = 6, 0.1


def remark_on_languages(sample: str, words: Words, documents: np.ndarray) -> None:
    """`documents` has the number that were read in each known language, if any was recognised."""
    found = Counter(dict(zip(known_languages(), documents.tolist(), strict=True)))
    unknown = found.pop(UNKNOWN)
    if sizes := dict((+found).most_common()):
        _note_recognised(sizes, words)
    language = next(iter(sizes), words.language)
    uses_its_list = words.keep != "stopwords" and bool(function_words(language))
    if not (uses_its_list or words.stem or words.lemma):
        return
    name = language_name(language)
    if unknown > _NOTABLE_SHARE * documents.sum():
        warn(
            f"No language was recognised in {counted(unknown, 'document')}, so the rules of "
            f"{language_name(words.language)} were used. If that is wrong, give --language.",
            public=True,
        )
    elif len(sizes) > 1:
        return
    elif not sizes and (likelier := overruling(pa.array(sample.split("\n")), language)) != language:
        warn(
            f"The text was read as {name}, which it does not seem to be. It looks like "
            f"{language_name(likelier)}: give --language {likelier}, or leave --language out.",
            public=True,
        )
    elif _lacks_function_words(sample, language):
        warn(
            f"The text has few of the function words of {name}. If it is in another language, "
            "name that with --language.",
            public=True,
        )


def _note_recognised(sizes: dict[str, int], words: Words) -> None:
    if len(sizes) > 1:
        each = [f"{language_name(code)} ({size:,})" for code, size in sizes.items()]
        note(
            f"Recognised documents in {listed(each, _MOST_NAMED)}. --by language keeps them "
            "apart, and --language CODE reads all as one.",
            public=True,
        )
    elif "en" not in sizes:
        note(f"Recognised the language as {language_name(*sizes)}.", public=True)

    def lacking(what: str, codes: list[str], so: str) -> None:
        if codes:
            names = listed(list(map(language_name, codes)), _MOST_NAMED)
            size = counted(sum(sizes[code] for code in codes), "document")
            warn(f"There {what} for {names}, so {so} in {size}.", public=True)

    if words.keep != "stopwords":
        unlisted = [code for code in sizes if not function_words(code)]
        lacking("is no stop list", unlisted, "every word counts")
    if words.stem:
        unstemmed = [code for code in sizes if not has_stemmer(code)]
        lacking("is no stemmer", unstemmed, "words stay whole")
    if words.lemma:
        others = [code for code in sizes if code != words.language]
        lacking(f"are no lemmas in {words.lemma}", others, "words stay as they are")


def _lacks_function_words(sample: str, language: str) -> bool:
    if language not in OWN_LISTS:
        return False
    found = Counter(re.findall(r"[^\W\d_]+(?:'[^\W\d_]+)?", sample.lower().replace("’", "'")))
    # One or two short words are in every language by chance, so no word may count for much.
    most = max(2, found.total() // 25)
    known = sum(min(found[word], most) for word in found.keys() & function_words(language))
    enough = found.total() >= _WORDS_TO_RULE_ONE_OUT
    return enough and known < _LEAST_SHARE_OF_FUNCTION_WORDS * found.total()
