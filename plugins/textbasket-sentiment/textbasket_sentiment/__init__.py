"""A stage and a report section for the sentiment of English texts."""

from functools import partial
from typing import Annotated, Any, Unpack

import textbasket


@textbasket.stage(tables=["sentiment", "summary"])
def sentiment(
    source: textbasket.Source,
    by: textbasket.By = None,
    threshold: Annotated[
        float, textbasket.Option("A smaller score, either way, is neutral.", minimum=0, maximum=1)
    ] = 0.05,
    **options: Unpack[textbasket.CorpusOptions],
) -> dict[str, Any]:
    """Score how positive or negative English texts are.

    `compound` is VADER's score, from -1 to 1, and `sentiment` its verdict. `positive`, `neutral`
    and `negative` are shares of the text. The table `summary` has the mean score, between low
    and high at 95%, and the number of documents with each verdict; with --by it has a row for each
    group, and comes first.

    Example:
      textbasket sentiment news.jsonl
      textbasket sentiment news.jsonl --by label
    """
    from textbasket_sentiment.scoring import score_table, summary_table

    corpus = textbasket.read_corpus(source, **options)
    if by:
        corpus.groups(by)  # A misspelt column should stop the run before the scoring.
    scores = score_table(corpus, threshold)
    summary = textbasket.per_group(corpus, by, partial(summary_table, scores.set_index("doc")))
    tables = {"sentiment": scores, "summary": summary}
    return dict(reversed(tables.items())) if by else tables


def _findings(study: "textbasket.Study[textbasket.Corpus]") -> textbasket.Findings | None:
    from textbasket_sentiment.section import findings

    return findings(study, sentiment(study.source))


SECTION = textbasket.Section("sentiment", "Sentiment", "documents", _findings, takes="study")


@textbasket.hookimpl
def textbasket_sections() -> list[textbasket.Section]:
    return [SECTION]
