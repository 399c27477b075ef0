"""Warnings for a corpus that is plainly not prose in the chosen language."""

import re
import unicodedata
from collections import Counter

from textbasket.core.notes import warn
from textbasket.text.languages import NAMES, SCRIPTS, language_name
from textbasket.text.words.settings import Words
from textbasket.text.words.stop_lists import OWN_LISTS, function_words

_FEWEST_LETTERS = 8
_WORDS_TO_NAME_A_LANGUAGE = 12
_WORDS_TO_RULE_ONE_OUT = 100


def check_language(sample: str, words: Words) -> None:
    language = words.language
    uses_its_list = bool(words.stop) and words.stop >= (function_words(language) or {""})
    if not (uses_its_list or words.stem or words.lemma):
        return
    name = language_name(language)
    if suggested := _by_script(sample, language) or _by_function_words(sample, language):
        fix = f"It looks like {NAMES[suggested]}: add --language {suggested}."
        if suggested not in OWN_LISTS:
            fix = f"Name its language with --language, such as {suggested} for {NAMES[suggested]}."
        warn(f"The text was read as {name}, which it does not seem to be. {fix}", public=True)
    elif suggested == "":
        warn(
            f"The text has few of the function words of {name}. If it is in another language, "
            "name that with --language.",
            public=True,
        )


def _by_script(sample: str, language: str) -> str | None:
    if sample.isascii():
        return None
    scripts: Counter[str] = Counter()
    for character, count in Counter(sample).items():
        if character.isalpha():
            scripts[unicodedata.name(character, "?").split()[0]] += count
    if scripts.total() < _FEWEST_LETTERS or language not in NAMES:
        return None
    script = "HIRAGANA" if scripts["HIRAGANA"] > scripts["CJK"] / 4 else None
    script = script if scripts["CJK"] > scripts["LATIN"] else None
    languages = SCRIPTS.get(script or scripts.most_common(1)[0][0], "").split()
    return languages[0] if languages and language not in languages else None


def _by_function_words(sample: str, language: str) -> str | None:
    """A likelier language; or "" if this one is unlikely and no other is known."""
    found = Counter(re.findall(r"[^\W\d_]+(?:'[^\W\d_]+)?", sample.lower().replace("’", "'")))
    if found.total() < _WORDS_TO_NAME_A_LANGUAGE:
        return None
    # One or two short words are in every language by chance, so no word may count for much.
    most = max(2, found.total() // 25)
    shares = {
        code: sum(min(found[word], most) for word in found.keys() & function_words(code))
        / found.total()
        for code in (language, *OWN_LISTS)
    }
    best = max(shares, key=shares.__getitem__)
    if shares[best] > max(0.3, 1.5 * shares[language]):
        return best
    unlikely = language in OWN_LISTS and shares[language] < 0.15
    return "" if unlikely and found.total() >= _WORDS_TO_RULE_ONE_OUT else None
