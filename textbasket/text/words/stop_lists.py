"""The words that are left out: our own lists, spaCy's, and the user's."""

import importlib.util
import re
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Literal, cast

from textbasket.core.errors import DataError
from textbasket.core.notes import warn
from textbasket.reading.decoding import only_utf8, read_text
from textbasket.reading.files import File
from textbasket.text.languages import language_name
from textbasket.text.options import BUILT_IN, TokenOptions
from textbasket.text.words.forms import plain_form

_FOLDER = Path(__file__).parent / "stopwords"
OWN_LISTS = sorted(path.stem for path in _FOLDER.glob("*.txt"))

Keep = Literal["negations", "stopwords"] | None
"""What is counted of a built-in list."""

_NEGATIONS = {
    "en": "no not nor never neither none nobody nothing nowhere cannot without",
    "de": "nicht nichts nie niemals nein kein keine keinem keinen keiner keines weder niemand "
    "nirgends ohne",
    "fr": "ne n' n pas non ni jamais rien aucun aucune guère nul nulle sans",
    "es": "no ni nunca jamás nada nadie ningún ninguno ninguna tampoco sin",
    "it": "no non né mai niente nulla nessun nessuno nessuna neanche nemmeno neppure senza",
    "pt": "não nem nunca jamais nada ninguém nenhum nenhuma tampouco sem",
    "nl": "niet niets nee geen nooit niemand nergens noch zonder",
}


def listed_words(options: TokenOptions) -> tuple[str, ...]:
    """The user's own stop words, from --stopwords and --extra-stopwords, as they were typed."""
    chosen = options.get("stopwords")
    lists = [] if chosen in (None, BUILT_IN) else [chosen]
    words: set[str] = set()
    for one in [*lists, *cast(Sequence[str | Path], options.get("extra_stopwords") or ())]:
        if isinstance(one, Path):
            one = _listed_in(one)
        words.update(re.split(r"[,\s]+", one) if isinstance(one, str) else one)
    return tuple(sorted(words - {""}))


def stop_words(language: str, keep: Keep, listed: Iterable[str]) -> frozenset[str]:
    """The language's list, less what is kept of it, and the user's words."""
    built_in = frozenset() if keep == "stopwords" else function_words(language)
    if keep == "negations":
        negations = _NEGATIONS.get(language, "").split()
        built_in = frozenset(w for w in built_in if w not in negations and not w.endswith("n't"))
    return built_in | _as_matched(listed, language)


def warn_of_no_list(language: str) -> None:
    if not function_words(language):
        warn(
            f"There is no stop list for {language_name(language)}, so every word counts. "
            "Check the --language code, or give a list with --stopwords FILE.",
            public=True,
        )


def glob_pattern(stop: Iterable[str]) -> str:
    """A regular expression for the stop words that have wildcards; empty if none has.

    Lists also hold punctuation and starred-out words, such as ? and f***, which are no globs.
    """
    globs = [
        "".join({"*": ".*", "?": "."}.get(sign) or f"\\x{{{ord(sign):x}}}" for sign in word)
        for word in sorted(stop)
        if ("*" in word or "?" in word) and "**" not in word and re.search(r"[\w@#]", word)
    ]
    return f"^(?:{'|'.join(globs)})$" if globs else ""


@cache
def function_words(language: str) -> frozenset[str]:
    """Our own list, or else spaCy's, or else nothing."""
    if language in OWN_LISTS:
        words = _as_matched(_listed_in(_FOLDER / f"{language}.txt"), language)
    else:
        words = _as_matched(_listed_by_spacy(language), language)
        if language == "ca":
            words |= {f"{letter}'" for letter in "dlmnst"}  # spaCy's list lacks the elided forms.
    # The scanner leaves out an apostrophe at a word's edge, as in po' and 't.
    return words | {word.strip("'") for word in words} - {""}


def _listed_by_spacy(language: str) -> Iterable[str]:
    """Without importing spaCy, for which one foreign document would cost a second or two."""
    spacy = importlib.util.find_spec("spacy")
    if spacy is None or spacy.origin is None:
        return ()
    path = Path(spacy.origin).with_name("lang") / language / "stop_words.py"
    spec = importlib.util.spec_from_file_location(f"spacy.lang.{language}.stop_words", path)
    if spec is None or spec.loader is None or not path.exists():
        return ()
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return cast(Iterable[str], module.STOP_WORDS)


def _listed_in(path: Path) -> list[str]:
    if not path.exists():
        raise DataError(
            f"The stop list {path} does not exist. Give a file with a word a line. --language "
            "chooses a built-in list, and --extra-stopwords takes words."
        )
    file = File(str(path), path.name, path.read_bytes())
    with only_utf8(path):
        text = read_text(file)
    return re.split(r"[,\s]+", re.sub(r"(?m)(^|\s)#([ \t#].*)?\r?$", "", text))


def _as_matched(words: Iterable[str], language: str) -> frozenset[str]:
    return frozenset(plain_form(word.strip(), language) for word in words) - {""}
