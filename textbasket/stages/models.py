"""Stages that rest on a model: topics and entities."""

from pathlib import Path
from typing import Annotated, Literal, Unpack

from textbasket.core.errors import UsageError
from textbasket.core.hooks import hookimpl
from textbasket.core.notes import note
from textbasket.core.options import Option
from textbasket.core.result import Result
from textbasket.core.run import Source
from textbasket.core.stage import Stage, stage
from textbasket.stages.documents import SUBJECT, By, corpus_and_words
from textbasket.text.languages import language_code
from textbasket.text.options import CorpusOptions, WordOptions

MOST_TOPICS = 2000
_TOPIC_TABLES = (
    "topics", "terms", "documents", "groups", "distinctive", "typical", "skipped", "scores",
)  # fmt: skip


@stage(subject=SUBJECT, tables=_TOPIC_TABLES)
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
    from textbasket.text.corpus import open_corpus
    from textbasket.text.topics.analysis import Settings, apply_topics, find_topics, saved_model
    from textbasket.text.topics.saving import save_model

    settings = Settings(k, method, iterations)
    if model and save:
        raise UsageError("--model applies a model as it is, so there is nothing new to --save.")
    if model:
        saved = saved_model(model, settings, options)
        # --split sentence must cut by the model's language, as it did when that was fitted.
        corpus = open_corpus(source, {**options, "language": saved.words.language})
        return apply_topics(saved, corpus, by, per_topic)
    if save:
        _check_model_path(save, source)
    corpus, words = corpus_and_words(source, options)
    fitted, result = find_topics(corpus, words, settings, options, by, per_topic)
    if save:
        save_model(fitted, save)
        note(f"Saved the model to {save}.")
    return result


def _check_model_path(path: Path, source: Source) -> None:
    from textbasket.reading.files import is_paths, paths_read
    from textbasket.writing.destination import check_destination

    several = source if isinstance(source, list | tuple) else [source]
    check_destination(path, paths_read(map(Path, several)) if is_paths(source) else ())


@stage(subject=SUBJECT, tables=("entities", "counts"), distributes=True)
def entities(
    source: Source,
    entity_type: Annotated[
        str | list[str] | None,
        Option(
            "Keep these labels, such as PERSON,ORG; names is all but dates and numbers.", "LABEL"
        ),
    ] = None,
    patterns: Annotated[
        Path | None, Option("A CSV of your own names, with the columns pattern and label.")
    ] = None,
    merged: Annotated[
        bool, Option("Add the column name, with spellings merged as they are in counts.")
    ] = False,
    by: By = None,
    language: Annotated[
        str | None, Option("Use this language's pipeline.", "CODE", parse=language_code)
    ] = "en",
    model: Annotated[
        str | Path | None,
        Option("A spaCy pipeline, by name or folder; en_core_web_sm for English.", "NAME|FOLDER"),
    ] = None,
    **options: Unpack[CorpusOptions],
) -> Result:
    """Find the people, places and organisations named.

    A row for each mention: start and end count characters from the start of the document, and
    label is the kind of thing. The table counts has a row for each name, within each --by group,
    and merges spellings that differ by case, a leading "the" or a possessive. A pipeline that is
    not on this machine is fetched once.

    Example:
      textbasket entities news.jsonl --entity-type names --table counts
      textbasket entities news.jsonl | textbasket cooccur - --basket doc --item text
    """
    from textbasket.text.corpus import open_corpus
    from textbasket.text.entities.finding import find_entities
    from textbasket.text.entities.patterns import read_patterns
    from textbasket.text.entities.recogniser import Recogniser
    from textbasket.text.pipelines import default_pipeline

    name = str(model or default_pipeline(language or "en"))
    corpus = open_corpus(source, options)
    own = read_patterns(patterns, options.get("encoding")) if patterns else ()
    return find_entities(corpus, Recogniser.of(name, own), entity_type or (), by, merged)


@hookimpl
def textbasket_stages() -> list[Stage[...]]:
    return [topics, entities]
