"""The corpus report's section on the names in the texts."""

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
from textbasket.reporting.blocks import (
    Layout,
    Link,
    Network,
    Passages,
    Table,
    Text,
)
from textbasket.reporting.excerpts import Excerpts, Hits, Wanted
from textbasket.reporting.sections.quoting import (
    FOR_EACH,
    FOR_EACH_ROW,
    excerpts_of,
    sources,
)
from textbasket.reporting.sections.subjects import pieces
from textbasket.reporting.sections.vocabulary import lengths
from textbasket.reporting.study import NothingToShow, Study
from textbasket.reporting.views import name_ranks
from textbasket.reporting.wording import clear_lead, names
from textbasket.stages.baskets import cooccur
from textbasket.stages.documents import read_corpus
from textbasket.stages.entities import entities as entities_stage
from textbasket.text.corpus.corpus import Corpus
from textbasket.text.words.markup import without_markup

ENTITY_WORDS = 150_000
_MOST_ROWS, _MOST_LINKS, _ROOM = 1000, 200, 500_000
_CHARACTERS_PER_WORD = 20
"""At most. It bounds the work on a text that is one endless paragraph."""


def entities(study: Study[Corpus]) -> Layout:
    unit = study.once(pieces)[1]
    rows, texts, sample = _sample(study)
    chosen = {"model": study.options["model"], "language": study.options["language"]}
    with muted():
        plain = without_markup(pa.array(texts, pa.string())).to_pylist()
        corpus = read_corpus(plain, split="paragraph" if unit == "paragraph" else None)
    try:
        with muted():
            result = entities_stage.run(corpus, entity_type="names", merged=True, **chosen)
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
    leading = {one.title.lower(): clear_lead(one.labels, one.values, 3) for one in ranked}
    sentences = [
        (f"The {kind} named most: ", *names(some), ".")
        for (kind, some), one in zip(leading.items(), ranked, strict=True)
        if some and one.values[len(some) - 1] > 1
    ]
    lead = "The number of mentions of each name. A language model finds them, and gets some wrong."
    headings = {"text": "name", "label": "kind", "count": "mentions", "documents": f"{unit}s"}
    blocks = [
        Text(f"{lead} {sample}"),
        *ranked,
        *_company(result.table(), unit),
        Table("All names", counts, "entities", headings, most=_MOST_ROWS, folded=True),
    ]
    passages = []
    if not study.options["no_excerpts"]:
        origins = sources(study, study.source).take(rows[corpus.source_rows])
        shown = [label for one in ranked for label in one.labels]
        quoted = excerpts_of(study, corpus, origins, unit)
        passages = _passages(quoted, corpus, result, shown, " of the sample" * bool(sample))
    return Layout(
        blocks=blocks,
        headlines={"Names": sentences},
        caveats={"Names": [f"A language model finds these, and gets some wrong. {sample}".strip()]},
        passages=passages,
    )


def _sample(study: Study[Corpus]) -> tuple[np.ndarray, list[str], str]:
    """The rows and texts to look through and, if those are not all, a sentence that says so.

    They are whole documents, since a surname is understood by the rest of its document.
    """
    corpus, unit = study.source, "document"
    budget = study.options["entity_words"] or ENTITY_WORDS
    words = study.once(lengths)["tokens"].to_numpy()
    if words.sum() <= budget:
        return np.arange(len(words)), list(corpus.texts()), ""
    order = np.random.default_rng(current_run().seed).permutation(len(words))
    rows = set(order[: max(np.searchsorted(np.cumsum(words[order]), budget), 1)].tolist())
    longest = budget * _CHARACTERS_PER_WORD
    texts = [text[:longest] for row, text in enumerate(corpus.texts()) if row in rows]
    cut = ", cut short" * any(len(text) == longest for text in texts)
    sample = f"Names come from a random sample: {len(rows):,} of {counted(len(words), unit)}{cut}."
    note(f"{sample} --entity-words sets its size.", public=True)
    return np.array(sorted(rows)), texts, sample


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
    links = [
        Link(one, other, count, f"{one} and {other}: {counted(count, unit)}")
        for one, other, count in (row.values() for row in pairs[:_MOST_LINKS].to_pylist())
    ]
    caption = f"The pairs of names that share the most {unit}s. A thicker line is more of those."
    headings = {"item_a": "name", "item_b": "appears with", "count": f"{unit}s"}
    return [
        Network("Who appears with whom", caption, links, directed=False),
        Table("All pairs of names", pairs, "cooccur", headings, most=_MOST_ROWS, folded=True),
    ]


def _passages(
    texts: Excerpts, corpus: Corpus, result: Result, shown: list[str], where: str
) -> list[Passages]:
    """The mentions that the language model found, in whatever form."""
    listed = result.table("counts")["text"][:_MOST_ROWS].to_pylist()
    labels = list(dict.fromkeys([*shown, *listed]))
    mentions = result.table()
    numbers = places_in(pa.array(labels), mentions["name"].combine_chunks().cast(pa.string()))
    rows = places_in(corpus.ids, mentions["doc"].combine_chunks().cast(corpus.ids.type))
    offsets = np.array([mentions[end].to_numpy() for end in ("start", "end")], np.int64)
    for row, text in enumerate(corpus.texts()):
        if not text.isascii():  # The stage counts characters, and passages count bytes.
            leads = np.frombuffer(text.encode() + b" ", np.uint8) & 0xC0 != 0x80
            offsets[:, rows == row] = np.flatnonzero(leads)[offsets[:, rows == row]]
    each = Hits(numbers, *(offsets + texts.document_starts[rows])).each(len(labels))
    wanted = [
        Wanted(label, hits, FOR_EACH if label in shown else FOR_EACH_ROW, where=where)
        for label, hits in zip(labels, each, strict=True)
    ]
    return texts.sampled(wanted, _ROOM)
