"""The stage that fits and applies topic models."""

from pathlib import Path
from typing import Annotated, Literal, Unpack

from textbasket.core.errors import UsageError
from textbasket.core.hooks import hookimpl
from textbasket.core.notes import note
from textbasket.core.options import Option
from textbasket.core.result import Result
from textbasket.core.run import Source
from textbasket.reading.options import By
from textbasket.stages.documents import SUBJECT, counting_from
from textbasket.stages.stage import Stage, stage
from textbasket.text.optional import require_gensim
from textbasket.text.options import WordOptions

MOST_TOPICS = 2000
_TOPIC_TABLES = (
    "topics", "terms", "documents", "groups", "distinctive", "typical", "skipped", "scores",
)  # fmt: skip


@stage(
    subject=SUBJECT,
    tables=_TOPIC_TABLES,
    needs={"groups": "--by", "scores": "-k auto"},
    picture="topics",
)
def topics(
    source: Source,
    k: Annotated[
        int | Literal["auto"] | None,
        Option(
            "How many topics; 10 by default. auto tries a range.", minimum=1, maximum=MOST_TOPICS
        ),
    ] = None,
    method: Annotated[
        Literal["lda", "nmf", "lsa", "gensim"] | None,
        Option("lda (the default) is Gibbs sampling; gensim is online LDA."),
    ] = None,
    iterations: Annotated[
        int | None, Option("Sweeps or passes; by default set by the corpus's size.", minimum=1)
    ] = None,
    by: By = None,
    per_topic: Annotated[
        int, Option("Rows for each topic in the tables terms and distinctive.", minimum=1)
    ] = 30,
    save: Annotated[Path | None, Option("Write the model to this file.", writes=True)] = None,
    model: Annotated[Path | None, Option("Apply a saved model instead of fitting one.")] = None,
    **options: Unpack[WordOptions],
) -> Result:
    """Find the subjects that run through the documents.

    share is a topic's mean weight in the documents, and topics are numbered by it. coherence
    (NPMI, -1 to 1) is above 0 when its top terms occur in the same documents.

    terms and distinctive rank each topic's words by weight and by relevance. documents has every
    document's weights, and typical the best examples of each topic. groups needs --by, and scores
    -k auto. Very rare and very common words are dropped unless --min-df and --max-df say otherwise.

    Example:
      textbasket topics news.jsonl -k 6
      textbasket topics news.jsonl -k 6 --by year --table groups
      textbasket topics news.jsonl -k auto --save news.topics
      textbasket topics news.jsonl --model news.topics --table documents
    """
    from textbasket.text.corpus.corpus import open_corpus
    from textbasket.text.topics.analysis import Settings, apply_topics, find_topics, saved_model
    from textbasket.text.topics.saving import save_model
    from textbasket.writing.destination import check_destination

    settings = Settings(k, method, iterations)
    if model and save:
        raise UsageError("--model applies a model as it is, so there is nothing new to --save.")
    if model:
        saved = saved_model(model, settings, options)
        # --split sentence must cut by the model's language, as it did when that was fitted.
        corpus = open_corpus(source, options, saved.words.language)
        return apply_topics(saved, corpus, by, per_topic)
    if method == "gensim":
        require_gensim("--method gensim", "leave that out: the default, lda, fits the same model")
    if save:
        check_destination(save)
    fitted, result = find_topics(*counting_from(source, options), settings, by, per_topic)
    if save:
        save_model(fitted, save)
        note(f"Saved the model to {save}.")
    return result


@hookimpl
def textbasket_stages() -> list[Stage[...]]:
    return [topics]
