"""The stage that fits and applies topic models."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal, Unpack

from textbasket.core.errors import UsageError
from textbasket.core.hooks import hookimpl
from textbasket.core.notes import note, note_unused
from textbasket.core.options import Option
from textbasket.core.result import Result
from textbasket.core.run import Source
from textbasket.reading.options import By
from textbasket.stages.documents import SUBJECT, counting_from
from textbasket.stages.stage import Stage, stage
from textbasket.text.embeddings.options import EmbeddingOptions
from textbasket.text.optional import require_gensim
from textbasket.text.options import LONGEST_NGRAM, NO_SUBJECTS, WordOptions

MOST_TOPICS = 2000
_TOPIC_TABLES = (
    "topics", "terms", "documents", "groups", "distinctive", "typical", "skipped", "scores",
    "main",
)  # fmt: skip


class TopicOptions(WordOptions, EmbeddingOptions, total=False):
    pass


@stage(
    subject=SUBJECT,
    tables=_TOPIC_TABLES,
    needs={"groups": "--by", "scores": "-k auto"},
    picture="topics",
    common=["-k", "--method", "--text", "--by", "--table", "--extra-stopwords", "--output"],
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
        Literal["lda", "nmf", "lsa", "gensim", "embedding"] | None,
        Option(
            "lda (the default) is Gibbs sampling; gensim is online LDA. embedding goes by meaning, "
            "and is best for short texts."
        ),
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
    ngrams: Annotated[
        int | None,
        Option(
            "Take runs of 1 to N words as terms; 1 by default.", minimum=1, maximum=LONGEST_NGRAM
        ),
    ] = None,
    **options: Unpack[TopicOptions],
) -> Result:
    """Find the subjects that run through the documents.

    share is a topic's mean weight in the documents, and topics are numbered by it. coherence
    (NPMI, -1 to 1) is above 0 when its top terms occur in the same documents.

    terms and distinctive rank each topic's words by weight and by relevance. documents has every
    document's weights, main its heaviest topic, and typical the best examples of each topic. groups
    needs --by, and scores -k auto.

    Very rare and very common words are dropped unless --min-df and --max-df say otherwise, and so
    are handles, links and addresses unless --drop does.

    Example:
      textbasket topics news.jsonl -k 6
      textbasket topics news.jsonl -k 6 --by year --table groups
      textbasket topics news.jsonl --method embedding -k auto --table main
      textbasket topics news.jsonl -k auto --save news.topics
      textbasket topics news.jsonl --model news.topics --table documents
    """
    from textbasket.text.corpus.corpus import open_corpus
    from textbasket.text.embeddings.embedding import Embedder
    from textbasket.text.topics.analysis import Settings, apply_topics, check_against, find_topics
    from textbasket.writing.destination import check_destination

    settings, embedder = Settings(k, method, iterations, ngrams), None
    if model and save:
        raise UsageError("--model applies a model as it is, so there is nothing new to --save.")
    if model:
        from textbasket.text.topics.saving import load_model

        saved = load_model(model)
        check_against(saved, model, settings, options)
        _goes_by_meaning(saved.fit.method, options)
        if saved.embedding:
            embedder = saved.embedding.embedder(options, options.get("language"))
        # --split sentence must cut by the model's language, as it did when that was fitted.
        corpus = open_corpus(source, options, saved.words.language)
        return apply_topics(saved, corpus, embedder, by, per_topic)
    if method == "gensim":
        require_gensim("--method gensim", "leave that out: the default, lda, fits the same model")
    if save:
        check_destination(save)
    by_meaning = _goes_by_meaning(method, options)
    corpus, words, pruning = counting_from(source, options, drop=NO_SUBJECTS)
    if by_meaning:
        embedder = Embedder.of(options, words.drop, options.get("language"))
        if iterations:
            note_unused("--iterations", "--method embedding has none")
    tables, result = find_topics(corpus, words, pruning, settings, embedder, by, per_topic)
    if save:
        from textbasket.text.topics.saving import save_model

        embedding = embedder.saved() if embedder else None
        save_model(replace(tables.model, names=tables.names, embedding=embedding), save)
        note(f"Saved the model to {save}.")
    return result


def _goes_by_meaning(method: str | None, options: EmbeddingOptions) -> bool:
    """To say where vectors come from is to ask for them."""
    has_vectors = options.get("vectors") is not None
    if not (has_vectors or options.get("embedding_model")):
        return method == "embedding"
    if method not in (None, "embedding"):
        flag = "--vectors" if has_vectors else "--embedding-model"
        raise UsageError(f"{flag} is for --method embedding, and {method} goes by words alone.")
    return True


@hookimpl
def textbasket_stages() -> list[Stage[...]]:
    return [topics]
