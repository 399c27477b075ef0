"""The corpus report's sections on topics and on the names in the texts."""

from collections import defaultdict
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.core.errors import DataError, UsageError
from textbasket.core.notes import counted, muted, note
from textbasket.core.result import Result
from textbasket.core.run import current_run
from textbasket.reading.values.column import places_in
from textbasket.reading.values.conditions import NO_GROUP
from textbasket.reporting.blocks import Layout, Link, Network, Sentence, Table, Text
from textbasket.reporting.page.network import legible
from textbasket.reporting.sections.vocabulary import lengths, period, terms
from textbasket.reporting.study import NothingToShow, Study
from textbasket.reporting.trends import Ends, changes
from textbasket.reporting.views import name_ranks, topic_browser, topic_words
from textbasket.reporting.wording import names, percent
from textbasket.stages.baskets import cooccur
from textbasket.stages.documents import read_corpus
from textbasket.stages.entities import entities as entities_stage
from textbasket.stages.topics import topics as topics_stage
from textbasket.text.analyses.shares import by_whole
from textbasket.text.corpus.corpus import Corpus

ENTITY_WORDS = 150_000
_LONG_DOCUMENT, _FEWEST_TEXTS, _MOST_TOPICS = 1000, 10, 20
_MOST_ROWS = 1000
_LONG_TABLES = ("documents", "main")
_SHORT_TEXT, _FEWEST_EMBEDDED, _MOST_EMBEDDED = 40, 30, 50_000
_CHARACTERS_PER_WORD = 20
"""At most. It bounds the work on a text that is one endless paragraph."""


def passages(study: Study[Corpus]) -> tuple[Corpus, str]:
    """The corpus and its unit. A long document is about many things, so it is cut up."""
    typical = np.median(study.once(lengths)["tokens"].to_numpy())
    if study.options["split"] or typical < _LONG_DOCUMENT:
        return study.source, "document"
    with muted():
        pieces = read_corpus(study.source, split="paragraph")
    note(
        f"The documents are long, so topics and names come from {len(pieces):,} paragraphs.",
        public=True,
    )
    return pieces, "paragraph"


def topics(study: Study[Corpus]) -> Layout:
    corpus, unit = study.once(passages)
    if not len(study.once(terms)) or (len(corpus) < _FEWEST_TEXTS and not study.options["k"]):
        raise NothingToShow(
            f"Topics are words that keep turning up in the same texts, and "
            f"{counted(len(corpus), unit)} with {counted(len(study.once(terms)), 'term')} can't "
            "show that. --split paragraph or --split sentence makes more texts."
        )
    k = study.options["k"] or min(round(1.2 * len(corpus) ** (1 / 3)), _MOST_TOPICS)
    by = study.once(period)
    result, by_meaning = _fitted(study, corpus, k=k, by=by, per_topic=12)
    tables = {name: result.table(name) for name in result.names if name not in _LONG_TABLES}
    overview, skipped = tables["topics"], len(tables["skipped"])
    pruned = " Very rare and very common words play no part"
    pruned += f", which leaves out {counted(skipped, unit)}." if skipped else "."
    how = "by meaning, since the texts are short," if by_meaning else "by LDA"
    note(
        f"Fitted {counted(len(overview), 'topic')} {how} with the seed {current_run().seed}; -k "
        f"sets their number.{pruned * (not by_meaning)}",
        public=True,
    )
    words = topic_words(tables)
    sentences: list[Sentence] = [
        (
            f"{percent(row['word_share'])} of the text is about ",
            *names(words[row["topic"]][:4]),
            ".",
        )
        for row in overview.sort_by([("word_share", "descending")])[:3].to_pylist()
        if words.get(row["topic"])
    ]
    what = f"a set of words that keep turning up in the same {unit}s"
    what = f"a group of {unit}s that mean much the same" if by_meaning else what
    lead = (
        f"A topic is {what}. Each is named after its key phrases, and the figure beside it is its "
        "share of the words."
    )
    trends = _trends(study, corpus, by, result, words) if by else []
    steady = "No topic rises or falls over time by more than chance would explain."
    blocks = [
        Text(lead),
        Text(steady, aside=True) if by and not trends else None,
        topic_browser(tables),
        None if by else Text("Shares over time need a column of dates.", aside=True),
        Table("All topics", overview, "topics", folded=True),
        Table(f"Shares by {by}", tables["groups"], "topics", folded=True) if by else None,
    ]
    return Layout(blocks=blocks, headlines={"Largest topics": sentences, "Over time": trends})


def _fitted(study: Study[Corpus], corpus: Corpus, **options: object) -> tuple[Result, bool]:
    """The topics, and whether they go by meaning. Short texts share too few words for LDA."""
    if (
        corpus is study.source
        and _FEWEST_EMBEDDED <= len(corpus) <= _MOST_EMBEDDED
        and np.median(study.once(lengths)["tokens"].to_numpy()) <= _SHORT_TEXT
        and (study.options["language"] or corpus.language) == "en"
    ):
        try:
            with muted():
                return study.run(topics_stage, corpus, method="embedding", **options), True
        except DataError as error:
            said = "The topics go by words, not by meaning."
            note(f"{said} {error}", public=f"{said} {error.public}".strip())
    with muted():
        return study.run(topics_stage, corpus, method="lda", **options), False


def _trends(
    study: Study[Corpus], corpus: Corpus, by: str, result: Result, words: dict[int, list[str]]
) -> list[Sentence]:
    """The topics that rose and fell most, from the earliest third of the documents to the last."""
    groups, cells = corpus.groups(by), result.table("documents")
    width = len(result.table("topics"))
    rows = places_in(corpus.ids, cells["doc"].combine_chunks()[::width].cast(corpus.ids.type))
    sizes = study.once(lengths) if corpus is study.source else lengths(study, corpus)
    pieces = cells["weight"].to_numpy().reshape(-1, width)
    periods, weights = by_whole(corpus, groups, rows, pieces, sizes["tokens"].to_numpy()[rows])
    labels = [one + "s" * (by == "decade") for one in groups.values.to_pylist() if one != NO_GROUP]
    if not (ends := Ends.of(np.bincount(periods, minlength=len(labels))[: len(labels)])):
        return []
    change = changes(*(weights[np.isin(periods, end)] for end in (ends.early, ends.late)))
    shown = result.table("groups")
    n, shares = (shown[one].fill_null(0).to_numpy().reshape(-1, width) for one in ("n", "share"))

    def during(end: range, topic: int) -> str:
        share = np.average(shares[end, topic], weights=n[end, topic])
        span = labels[end[0]] + f" to {labels[end[-1]]}" * (len(end) > 1)
        return f"{percent(float(share))} ({span}; {counted(int(n[end, topic].sum()), 'document')})"

    return [
        (
            "The topic of ",
            *names(words[topic + 1][:3]),
            f" {verb} from {during(ends.early, topic)} to {during(ends.late, topic)} of the "
            "average document.",
        )
        for verb, signed in (("rose", change), ("fell", -change))
        if signed[topic := int(signed.argmax())] > 0 and words.get(topic + 1)
    ]


def entities(study: Study[Corpus]) -> Layout:
    corpus, unit = study.once(passages)
    texts, sample = _sample(study)
    chosen = {"model": study.options["model"], "language": study.options["language"]}
    chosen["split"] = None if corpus is study.source else unit
    try:
        with muted():
            result = entities_stage.run(texts, entity_type="names", merged=True, **chosen)
    except (DataError, UsageError) as error:
        note(f"No names were looked for. {error}")
        advice = error.public or "--model names another, and the run that made this page said more."
        raise NothingToShow(
            f"The language model that finds names can't be had. {advice}"
        ) from error
    counts = result.table("counts")
    if not len(counts):
        raise NothingToShow(f"The language model found no names. {sample}")
    ranked = name_ranks(counts)
    sentences = [
        (f"The {one.title.lower()} named most are ", *names(one.labels[:3]), ".")
        for one in ranked
        if len(one.labels) >= 3 and one.values[2] > 1
    ]
    lead = "The number of mentions of each name. A language model finds them, and gets some wrong."
    headings = {"text": "name", "label": "kind", "count": "mentions", "documents": f"{unit}s"}
    blocks = [
        Text(f"{lead} {sample}"),
        *ranked,
        *_company(result.table(), unit),
        Table("All names", counts, "entities", headings, most=_MOST_ROWS, folded=True),
    ]
    return Layout(blocks=blocks, headlines={"Names (sample)" if sample else "Names": sentences})


def _sample(study: Study[Corpus]) -> tuple[list[str], str]:
    """The texts to look through and, if those are not all, a sentence that says so.

    They are whole documents, since a surname is understood by the rest of its document.
    """
    corpus, unit = study.source, "document"
    budget = study.options["entity_words"] or ENTITY_WORDS
    words = study.once(lengths)["tokens"].to_numpy()
    if words.sum() <= budget:
        return list(corpus.texts()), ""
    order = np.random.default_rng(current_run().seed).permutation(len(words))
    rows = set(order[: max(np.searchsorted(np.cumsum(words[order]), budget), 1)].tolist())
    longest = budget * _CHARACTERS_PER_WORD
    texts = [text[:longest] for row, text in enumerate(corpus.texts()) if row in rows]
    cut = ", cut short" * any(len(text) == longest for text in texts)
    sample = f"Names come from a random sample: {len(rows):,} of {counted(len(words), unit)}{cut}."
    note(f"{sample} --entity-words sets its size.", public=True)
    return texts, sample


def _company(mentions: pa.Table, unit: str) -> list[Any]:
    """Who appears with whom: each text is a basket of names."""
    baskets = defaultdict(list)
    for row in mentions.select(["doc", "name"]).to_pylist():
        baskets[row["doc"]].append(row["name"])
    with muted():
        pairs = cooccur.run(list(baskets.values()), min_count=2).table()
    # Two names that are both everywhere meet often, and that says nothing.
    pairs = pairs.filter(pc.greater(pairs["lift"], 1)).select(["item_a", "item_b", "count"])
    if not len(pairs):
        return [Text(f"No two names keep appearing in the same {unit}s.", aside=True)]
    links = legible(
        Link(one, other, count, f"{one} and {other}: {counted(count, unit)}")
        for one, other, count in (row.values() for row in pairs[:_MOST_ROWS].to_pylist())
    )
    caption = (
        f"{counted(len(links), 'leading pair')} of names that share more {unit}s than chance "
        "would give them. A thicker line is more of those."
    )
    headings = {"item_a": "name", "item_b": "appears with", "count": f"{unit}s"}
    return [
        Network("Who appears with whom", caption, links, directed=False),
        Table("All pairs of names", pairs, "cooccur", headings, most=_MOST_ROWS, folded=True),
    ]
