"""The stage that finds named entities."""

from pathlib import Path
from typing import Annotated, Unpack

from textbasket.core.hooks import hookimpl
from textbasket.core.options import Option
from textbasket.core.result import Result
from textbasket.core.run import Source
from textbasket.reading.options import By
from textbasket.stages.documents import SUBJECT
from textbasket.stages.stage import Stage, stage
from textbasket.text.languages import language_code
from textbasket.text.options import CorpusOptions


@stage(
    subject=SUBJECT,
    tables=("entities", "counts"),
    distributes=True,
    picture="names",
    common=["--entity-type", "--table", "--text", "--language", "--output"],
)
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
        bool, Option("Add the column name: whom or what a mention means, as in counts.")
    ] = False,
    by: By = None,
    language: Annotated[
        str | None,
        Option("Use this language's pipeline; en by default.", "CODE", parse=language_code),
    ] = None,
    model: Annotated[
        str | Path | None,
        Option("A spaCy pipeline, by name or folder; en_core_web_sm for English.", "NAME|FOLDER"),
    ] = None,
    aliases: Annotated[
        Path | None, Option("A CSV that corrects names, with the columns spelling and name.")
    ] = None,
    **options: Unpack[CorpusOptions],
) -> Result:
    """Find the people, places and organisations named.

    A row for each mention: start and end count characters from the start of the document, and
    label is the kind of thing. The table counts has a row for each name, within each --by group.
    There, a surname or an acronym joins the full name that it can only mean in its document. A
    pipeline that is not on this machine is fetched once.

    Example:
      textbasket entities news.jsonl --entity-type names --table counts
      textbasket entities news.jsonl --merged | textbasket cooccur - --basket doc --item name
    """
    from textbasket.text.corpus.corpus import open_corpus
    from textbasket.text.entities.finding import find_entities
    from textbasket.text.entities.patterns import read_aliases, read_patterns
    from textbasket.text.entities.recogniser import Recogniser
    from textbasket.text.spacy_pipelines import default_pipeline

    name = str(model or default_pipeline(language or "en"))
    corpus = open_corpus(source, options, language)
    own = read_patterns(patterns) if patterns else ()
    meant = read_aliases(aliases) if aliases else {}
    return find_entities(corpus, Recogniser.of(name, own), entity_type or (), by, merged, meant)


@hookimpl
def textbasket_stages() -> list[Stage[...]]:
    return [entities]
