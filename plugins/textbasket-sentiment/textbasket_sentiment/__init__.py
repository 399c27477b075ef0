"""A stage and a report section for the sentiment of English texts."""

from typing import Annotated, Any, Unpack

import textbasket


@textbasket.stage(tables=["sentiment", "summary"])
def sentiment(
    source: textbasket.Source,
    by: Annotated[
        str | None, textbasket.Option("Summarise by this column, or by month, year...", "COL")
    ] = None,
    threshold: Annotated[
        float, textbasket.Option("A smaller score, either way, is neutral.", minimum=0, maximum=1)
    ] = 0.05,
    **options: Unpack[textbasket.CorpusOptions],
) -> dict[str, Any]:
    """Score how positive or negative English texts are.

    `compound` is VADER's score, from -1 to 1, and `sentiment` its verdict. `positive`, `neutral`
    and `negative` are shares of the text. The table `summary` has the mean score and the number
    of documents with each verdict; with --by it has a row for each group, and comes first.

    Example:
      textbasket sentiment news.jsonl
      textbasket sentiment news.jsonl --by label
    """
    from textbasket_sentiment.scoring import score_table, summary_table

    corpus = textbasket.read_corpus(source, **options)
    groups = corpus.groups(by) if by else None
    scores = score_table(corpus, threshold)
    tables = {"sentiment": scores, "summary": summary_table(scores, groups)}
    return dict(reversed(tables.items())) if by else tables


def _findings(study: "textbasket.Study[textbasket.Corpus]") -> textbasket.Findings | None:
    from textbasket_sentiment.section import findings

    return findings(study, sentiment(study.source))


SECTION = textbasket.Section("sentiment", "Sentiment", "documents", _findings, takes="study")


@textbasket.hookimpl
def textbasket_sections() -> list[textbasket.Section]:
    return [SECTION]
