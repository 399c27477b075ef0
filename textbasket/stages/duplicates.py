"""Copies and near copies among documents."""

from typing import TYPE_CHECKING, Annotated, Unpack

from textbasket.core.hooks import hookimpl
from textbasket.core.options import Option
from textbasket.core.result import Result
from textbasket.core.run import Source
from textbasket.stages.documents import SUBJECT
from textbasket.stages.stage import Stage, stage
from textbasket.text.options import COPY_SCORE, CorpusOptions

if TYPE_CHECKING:
    import numpy as np
    import pyarrow as pa

    from textbasket.text.corpus.parts import Batch


@stage(
    subject=SUBJECT,
    tables=["duplicates", "groups"],
    distributes=True,
    picture="copies",
    common=["--text", "--min-score", "--table", "--output"],
)
def duplicates(
    source: Source,
    min_score: Annotated[
        float, Option("The least score of a copy; 1 for the same words.", minimum=0.1, maximum=1)
    ] = COPY_SCORE,
    **options: Unpack[CorpusOptions],
) -> Result:
    """Find documents that are copies of others, or nearly so.

    A row for each document that has a copy, the largest group first. keep marks the first of its
    group. score is the share of their runs of three words that a document and the kept one have in
    common (Jaccard). Case and punctuation don't count. --table groups has each group's text.

    Example:
      textbasket duplicates news.jsonl --split sentence --min-score 0.2
      textbasket duplicates news.jsonl --table groups
    """
    from textbasket.text.corpus.corpus import open_corpus
    from textbasket.text.duplicates import tables

    corpus = open_corpus(source, options)
    copies = corpus.copies(min_score)
    tables.note_copies(copies)

    def groups() -> "pa.Table":
        texts = corpus.map(_openings, "Reading", tables.have_copies(copies))
        return tables.groups_table(copies, corpus.ids, texts)

    return Result({"duplicates": tables.copies_table(copies, corpus.ids), "groups": groups})


def _openings(batch: "Batch", chosen: "np.ndarray") -> "pa.Array":
    from textbasket.text.duplicates.tables import openings

    return openings(batch.texts.filter(chosen))


@hookimpl
def textbasket_stages() -> list[Stage[...]]:
    return [duplicates]
