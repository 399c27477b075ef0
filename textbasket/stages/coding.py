"""Content analysis: code."""

from typing import Annotated, Any, Unpack

from textbasket.core.hooks import hookimpl
from textbasket.core.options import Option
from textbasket.core.pictures import Bars
from textbasket.core.result import Result
from textbasket.core.run import Source
from textbasket.core.values import as_given
from textbasket.reading.options import By
from textbasket.stages.documents import SUBJECT, corpus_and_words
from textbasket.stages.stage import Stage, stage
from textbasket.text.options import TokenOptions


@stage(
    subject=SUBJECT,
    tables=["code", "documents", "matches", "patterns", "uncoded"],
    picture=["codes", Bars("code", "documents")],
    common=["--codebook", "--text", "--by", "--table", "--output"],
)
def code(
    source: Source,
    codebook: Annotated[
        Any,
        Option(
            "A table of code,pattern; TOML; or a LIWC .dic. In Python, also a dict of lists.",
            "FILE",
            parse=as_given,
            reads=True,
        ),
    ],
    by: By = None,
    width: Annotated[
        int, Option("Characters of context on each side, in matches.", minimum=0, maximum=10_000)
    ] = 40,
    **options: Unpack[TokenOptions],
) -> Result:
    """Count the documents that mention each of your codes.

    A pattern is a word, a phrase or a glob, as in kwic; one that starts with - takes its matches
    out of its code. share is documents / n, between low and high at 95%. With --by, p_value tests
    a group against the others, and p_adjusted allows for the number of rows.

    The table documents has each one's counts, and matches each match in its context. patterns
    counts them by pattern, and uncoded has the commonest terms of the documents with no code.

    Example:
      textbasket sample news_codes.csv
      textbasket code news.jsonl --codebook news_codes.csv --by year
      textbasket code news.jsonl --codebook news_codes.csv --table matches
    """
    from textbasket.text.coding.codebooks import read_codebook
    from textbasket.text.coding.coder import Coder
    from textbasket.text.coding.tables import coding_tables

    book = read_codebook(codebook)
    corpus, words = corpus_and_words(source, options)
    return Result(coding_tables(corpus, words, Coder(book, words), by, width))


@hookimpl
def textbasket_stages() -> list[Stage[...]]:
    return [code]
