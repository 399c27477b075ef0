"""The options that say what a document is, and what a word is. Nothing heavy is imported."""

import numbers
import os
import re
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

from textbasket.core.options import Option, declare_group
from textbasket.core.values import share
from textbasket.reading.options import TableOptions, column_option, reading_option
from textbasket.text.languages import language_code

LONGEST_NGRAM = 10
NO_SUBJECTS = ("mentions", "urls", "emails")
COPY_SCORE = 0.8
DROPPABLE = ("mentions", "urls", "emails", "hashtags")
BUILT_IN = "built-in"
word_option = partial(Option, section="Words")


def _documents_or_share(value: Any) -> int | Fraction:
    whole = isinstance(value, numbers.Integral | str) and re.fullmatch(r"\d+", str(value))
    try:
        return int(value) if whole else share(value)
    except ValueError:
        raise ValueError("a number of documents, or a share such as 0.5 or 50%") from None


def _whole_text(value: object) -> str:
    if re.search("[\ud800-\udfff]", text := str(value)):
        raise ValueError("words in valid Unicode")
    return text


def _stop_list(value: Any) -> Path | frozenset[str] | str:
    if isinstance(value, str) and value.lower() == BUILT_IN:
        return BUILT_IN
    if isinstance(value, str | os.PathLike):
        return frozenset() if str(value).lower() == "none" else Path(value)
    if isinstance(value, Iterable):
        return frozenset(map(_whole_text, value))
    raise ValueError("none, built-in, a file, or in Python a list of words")


def _token_kinds(value: object) -> tuple[str, ...]:
    listed = value if isinstance(value, list | tuple | set | frozenset) else [value]
    named = {name for one in listed for name in re.findall(r"[^,\s]+", str(one).lower())}
    kinds = {name.removesuffix("s") + "s" for name in named}
    if named != {"none"} and not kinds <= set(DROPPABLE):
        raise ValueError(f"none, or some of {','.join(DROPPABLE)}")
    return tuple(sorted(kinds.intersection(DROPPABLE)))


def _file_or_words(value: Any) -> str | Path:
    if isinstance(value, os.PathLike) or os.path.isfile(str(value)):
        return Path(value)
    return Path(value) if str(value).endswith((".txt", ".csv")) else _whole_text(value)


class CorpusOptions(TableOptions, total=False):
    text: Annotated[
        str | None, column_option("The text; several columns are joined.", metavar="COL[,COL]")
    ]
    id: Annotated[str | None, column_option("What names a document; else its row number.")]
    split: Annotated[
        Literal["line", "paragraph", "sentence", "page"] | None,
        reading_option("Make each such piece a document."),
    ]
    distinct: Annotated[bool, reading_option("Keep only the first of each group of copies.")]


class TokenOptions(CorpusOptions, total=False):
    language: Annotated[
        str | None,
        word_option(
            "For stop words, stems and lemmas; by default each document's own.",
            "CODE",
            parse=language_code,
        ),
    ]
    stopwords: Annotated[
        Any,
        word_option(
            "The words to leave out; built-in is the language's function words.",
            "built-in|none|FILE",
            parse=_stop_list,
            reads=True,
        ),
    ]
    extra_stopwords: Annotated[
        str | Path | Sequence[str | Path] | None,
        word_option(
            "More words or globs to leave out, with commas between them, or a file of them.",
            "WORDS|FILE",
            parse=_file_or_words,
        ),
    ]
    drop: Annotated[
        Any,
        word_option(
            "Leave out mentions, urls, emails or hashtags; or none of them.",
            "KIND[,KIND]",
            parse=_token_kinds,
        ),
    ]
    stem: Annotated[bool, word_option("Cut words to their Snowball stems.")]
    lemma: Annotated[bool, word_option("Use dictionary forms, from a spaCy pipeline. Slow.")]
    lemma_model: Annotated[
        str | None, word_option("The pipeline for --lemma, if not the language's own.", "NAME")
    ]
    keep_case: Annotated[bool, word_option("Keep capitals apart from small letters.")]
    keep_numbers: Annotated[bool, word_option("Count numbers as words.")]
    tokenizer: Annotated[
        str | None, word_option("words (the default), spacy, whitespace, or a plugin's.", "NAME")
    ]


class WordOptions(TokenOptions, total=False):
    min_df: Annotated[
        int | float | str | None,
        word_option("Drop terms in fewer documents.", "N|SHARE", parse=_documents_or_share),
    ]
    max_df: Annotated[
        int | float | str | None,
        word_option("Drop terms in more documents.", "N|SHARE", parse=_documents_or_share),
    ]


def word_option_names() -> set[str]:
    """Those that say what a word is, and not what a document is."""
    return declare_group(WordOptions).keys() - declare_group(CorpusOptions).keys()
