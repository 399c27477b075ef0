"""The corpus report's section on topics."""

from collections.abc import Collection, Sequence

import numpy as np

from textbasket.core.errors import DataError
from textbasket.core.notes import counted, muted, note
from textbasket.core.result import Result
from textbasket.core.run import current_run
from textbasket.reading.values.column import places_in
from textbasket.reading.values.conditions import NO_GROUP
from textbasket.reporting.blocks import Layout, Sentence, Table, Text
from textbasket.reporting.sections.grouping import period
from textbasket.reporting.sections.topic_texts import TopicTexts, text_map
from textbasket.reporting.sections.vocabulary import lengths, terms
from textbasket.reporting.study import NothingToShow, Study
from textbasket.reporting.trends import Ends, changes
from textbasket.reporting.views import topic_browser
from textbasket.reporting.wording import names, percent
from textbasket.stages.documents import read_corpus
from textbasket.stages.topics import topics as topics_stage
from textbasket.text.analyses.shares import by_whole
from textbasket.text.corpus.corpus import Corpus

_LONG_DOCUMENT, _FEWEST_TEXTS, _MOST_TOPICS = 1000, 10, 20
_LONG_TABLES = ("documents", "main")
_SHORT_TEXT, _FEWEST_EMBEDDED, _MOST_EMBEDDED = 40, 30, 50_000


def pieces(study: Study[Corpus]) -> tuple[Corpus, str]:
    """The corpus and its unit. A long document is about many things, so it is cut up."""
    typical = np.median(study.once(lengths)["tokens"].to_numpy())
    if study.options["split"] or typical < _LONG_DOCUMENT:
        return study.source, "document"
    with muted():
        paragraphs = read_corpus(study.source, split="paragraph")
    note(
        f"The documents are long, so topics and names come from {len(paragraphs):,} paragraphs.",
        public=True,
    )
    return paragraphs, "paragraph"


def topics(study: Study[Corpus]) -> Layout:
    corpus, unit = study.once(pieces)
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
    texts = TopicTexts(study, corpus, unit, result)
    overview, skipped = texts.overview, len(tables["skipped"])
    tables["topics"] = overview
    pruned = " Very rare and very common words play no part"
    pruned += f", which leaves out {counted(skipped, unit)}." if skipped else "."
    how = "by meaning, since the texts are short," if by_meaning else "by LDA"
    note(
        f"Fitted {counted(len(overview), 'topic')} {how} with the seed {current_run().seed}; -k "
        f"sets their number.{pruned * (not by_meaning)}",
        public=True,
    )
    families = texts.families() if by_meaning else []
    what = f"a set of words that keep turning up in the same {unit}s"
    what = f"a group of {unit}s that mean much the same" if by_meaning else what
    lead = (
        f"A topic is {what}. Each is named after its key phrases, and the figure beside it is its "
        "share of the words."
    )
    trends = _trends(study, by, result, texts, families) if by else {}
    quoting = not study.options["no_excerpts"]
    steady = "No topic rises or falls over time by more than chance would explain."
    blocks = [
        Text(lead),
        Text(steady, aside=True) if by and not trends else None,
        topic_browser(tables, texts.typical() if quoting else {}),
        text_map(study, texts) if by_meaning else None,
        None if by else Text("Shares over time need a column of dates.", aside=True),
        Table("All topics", overview, "topics", folded=True),
        Table(f"Shares by {by}", tables["groups"], "topics", folded=True) if by else None,
    ]
    return Layout(
        blocks=blocks,
        headlines={"Largest topics": _largest(texts, families), "Over time": [*trends.values()]},
        caveats={"Over time": _partial_trends(families, trends)},
        passages=texts.passages() if quoting else [],
    )


def _largest(texts: TopicTexts, families: list[list[int]]) -> list[Sentence]:
    """Topics that are close in meaning rank as one, or a subject would lose by being split."""
    shares = {row["topic"]: row["word_share"] for row in texts.overview.to_pylist()}
    alone = [[topic] for topic in shares if not any(topic in family for family in families)]
    subjects = [(sum(map(shares.__getitem__, some)), some) for some in [*families, *alone]]
    return [
        _naming(f"{percent(share)} of the text is about ", texts, some, ".")
        for share, some in sorted(subjects, key=lambda subject: -subject[0])[:3]
    ]


def _naming(before: str, texts: TopicTexts, topics: Sequence[int], after: str) -> Sentence:
    # A name has commas of its own.
    named = [piece for topic in topics for piece in ("; ", texts.names[topic])][1:]
    close = ", which are close in meaning" * (len(topics) > 1)
    return before, *named, f" ({_numbers(topics)}{close}){after}"


def _partial_trends(families: list[list[int]], moving: Collection[tuple[int, ...]]) -> list[str]:
    return [
        f"Since {_numbers(family)} are close in meaning, a figure for one is not the subject's."
        for family in families
        if any((topic,) in moving for topic in family)
    ]


def _numbers(topics: Sequence[int]) -> str:
    return f"topic{'s' * (len(topics) > 1)} {''.join(names(list(map(str, topics))))}"


def _fitted(study: Study[Corpus], corpus: Corpus, **options: object) -> tuple[Result, bool]:
    """The topics, and whether they go by meaning. Short texts share too few words for LDA."""
    if (
        corpus is study.source
        and _FEWEST_EMBEDDED <= len(corpus) <= _MOST_EMBEDDED
        and np.median(study.once(lengths)["tokens"].to_numpy()) <= _SHORT_TEXT
        and _is_english(study)
    ):
        try:
            with muted():
                return study.run(topics_stage, corpus, method="embedding", **options), True
        except DataError as error:
            said = "The topics go by words, not by meaning."
            note(f"{said} {error}", public=f"{said} {error.public}".strip())
    with muted():
        return study.run(topics_stage, corpus, method="lda", **options), False


def _is_english(study: Study[Corpus]) -> bool:
    """The encoder knows no other language."""
    if named := study.options["language"]:
        return named == "en"
    languages = study.source.languages
    is_english = np.array(languages.values.to_pylist()) == "en"
    return bool(languages.counts()[is_english].sum() >= 0.95 * len(study.source))


def _trends(
    study: Study[Corpus], by: str, result: Result, texts: TopicTexts, families: list[list[int]]
) -> dict[tuple[int, ...], Sentence]:
    """The topic or family that rose most, from the earliest third of the documents to the last,
    and the one that fell most."""
    corpus = texts.corpus
    groups, cells = corpus.groups(by), result.table("documents")
    width = len(result.table("topics"))
    rows = places_in(corpus.ids, cells["doc"].combine_chunks()[::width].cast(corpus.ids.type))
    sizes = study.once(lengths) if corpus is study.source else lengths(study, corpus)
    mixes = cells["weight"].to_numpy().reshape(-1, width)
    periods, weights = by_whole(corpus, groups, rows, mixes, sizes["tokens"].to_numpy()[rows])
    labels = [one + "s" * (by == "decade") for one in groups.values.to_pylist() if one != NO_GROUP]
    if not (ends := Ends.of(np.bincount(periods, minlength=len(labels))[: len(labels)])):
        return {}
    subjects = [*((topic,) for topic in texts.names), *map(tuple, families)]
    members = np.array([np.isin(np.arange(width) + 1, some) for some in subjects]).T
    weights = weights @ members
    change = changes(*(weights[np.isin(periods, end)] for end in (ends.early, ends.late)))
    shown = result.table("groups")
    n, shares = (shown[one].fill_null(0).to_numpy().reshape(-1, width) for one in ("n", "share"))

    n, shares = n[:, 0], shares @ members

    def during(end: range, subject: int) -> str:
        share = np.average(shares[end, subject], weights=n[end])
        span = labels[end[0]] + f" to {labels[end[-1]]}" * (len(end) > 1)
        return f"{percent(float(share))} ({span}; {counted(int(n[end].sum()), 'document')})"

    return {
        subjects[most]: _naming(
            "The share of ",
            texts,
            subjects[most],
            f" {verb} from {during(ends.early, most)} to {during(ends.late, most)} of the average "
            "document.",
        )
        for verb, signed in (("rose", change), ("fell", -change))
        if signed[most := int(signed.argmax())] > 0
    }
