"""The words that are left out: our own lists, spaCy's, and the user's."""

import importlib
import re
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import cast

from textbasket.core.errors import DataError
from textbasket.core.notes import warn
from textbasket.reading.decoding import read_text
from textbasket.reading.files import File
from textbasket.text.languages import language_name
from textbasket.text.options import TokenOptions
from textbasket.text.words.forms import plain_form

_FOLDER = Path(__file__).parent / "stopwords"
OWN_LISTS = sorted(path.stem for path in _FOLDER.glob("*.txt"))


def stop_words(language: str, options: TokenOptions) -> frozenset[str]:
    """The list that --stopwords and --extra-stopwords ask for."""
    chosen = options.get("stopwords")
    if chosen is None and not function_words(language):
        warn(
            f"There is no stop list for {language_name(language)}, so every word counts. "
            "Check the --language code, or give a list with --stopwords FILE.",
            public=True,
        )
    lists = [] if chosen is None else [chosen]
    words = function_words(language) if chosen is None else frozenset()
    lists += cast(Sequence[str | Path], options.get("extra_stopwords") or ())
    for one in lists:
        if isinstance(one, Path):
            one = _listed_in(one, options.get("encoding"))
        words |= _as_matched(re.split(r"[,\s]+", one) if isinstance(one, str) else one, language)
    return words


@cache
def function_words(language: str) -> frozenset[str]:
    """Our own list, or else spaCy's, or else nothing."""
    if language in OWN_LISTS:
        words = _as_matched(_listed_in(_FOLDER / f"{language}.txt", None), language)
    else:
        try:
            module = importlib.import_module(f"spacy.lang.{language}.stop_words")
        except ModuleNotFoundError:
            return frozenset()
        words = _as_matched(module.STOP_WORDS, language)
        if language == "ca":
            words |= {f"{letter}'" for letter in "dlmnst"}  # spaCy's list lacks the elided forms.
    # The scanner leaves out an apostrophe at a word's edge, as in po' and 't.
    return words | {word.strip("'") for word in words} - {""}


def _listed_in(path: Path, encoding: str | None) -> list[str]:
    if not path.exists():
        raise DataError(
            f"The stop list {path} does not exist. Give a file with a word a line. --language "
            "chooses a built-in list, and --extra-stopwords takes words."
        )
    file = File(str(path), path.name, path.read_bytes())
    try:
        text = read_text(file)
    except DataError:
        # --encoding is about the corpus, so it is only the second choice for a list.
        text = read_text(file, encoding)
    return re.split(r"[,\s]+", re.sub(r"(?m)(^|\s)#([ \t#].*)?\r?$", "", text))


def _as_matched(words: Iterable[str], language: str) -> frozenset[str]:
    return frozenset(plain_form(word.strip(), language) for word in words) - {""}
