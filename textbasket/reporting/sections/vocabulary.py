"""The corpus report's sections on size and words."""

import math

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.core.notes import muted, note
from textbasket.reporting.blocks import (
    Figures,
    Layout,
    Passages,
    Table,
    Text,
)
from textbasket.reporting.excerpts import Wanted
from textbasket.reporting.sections.quoting import (
    FOR_EACH,
    FOR_EACH_ROW,
    excerpts,
    sources,
)
from textbasket.reporting.study import NothingToShow, Study
from textbasket.reporting.trends import LEVEL
from textbasket.reporting.views import histogram, ranks, real_words
from textbasket.reporting.wording import clear_lead, names
from textbasket.stages import words as stages
from textbasket.text.corpus.corpus import Corpus

_MOST_ROWS, _ROOM = 1000, 1_100_000
SURE = 10.83
"""The G² at which p is 0.001."""


def lengths(study: Study[Corpus], corpus: Corpus | None = None) -> pa.Table:
    return study.run(stages.stats, corpus, stopwords=None, extra_stopwords=None).table()


def terms(study: Study[Corpus]) -> pa.Table:
    return study.run(stages.terms).table()


def _strays(study: Study[Corpus]) -> pa.Array:
    """Terms that a few documents repeat endlessly, as the encoded files in mail do."""
    table = study.once(terms)
    count, documents = table["count"].to_numpy(), table["documents"].to_numpy()
    stray = (count >= 15 * documents) & (documents < len(study.source) / 50)
    note(
        "Lists of words leave out lone letters, and terms that only a few texts keep repeating.",
        public=True,
    )
    return table["term"].filter(stray).cast(pa.string()).combine_chunks()


def legible(study: Study[Corpus], table: pa.Table, column: str = "term") -> pa.Table:
    texts = table[column].cast(pa.string())
    lone_letters = pc.match_substring_regex(texts, r"^[A-Za-z]( [A-Za-z])*$")
    return table.filter(pc.invert(pc.or_(lone_letters, pc.is_in(texts, study.once(_strays)))))


def size(study: Study[Corpus]) -> Layout:
    table = study.once(lengths)
    words = table["tokens"].to_numpy()
    values = {
        "documents": len(words),
        "words": words.sum(),
        "different terms": len(study.once(terms)),
        "words in a typical document": np.median(words),
        "words in the longest": words.max(),
    }
    remark = (
        "Terms leave out stop words, the likes of “the” and “of”. Typical means the median: half "
        "are above it."
    )
    headings = {"doc": "document", "tokens": "words", "types": "different words"}
    headings |= {"mattr": "variety", "sentence_length": "words in a sentence"}
    blocks = [
        Figures({label: f"{value:,.0f}" for label, value in values.items()}),
        Text(remark, aside=True),
        histogram("Document lengths", words, "words", "documents") if len(words) > 1 else None,
        Table(
            "Each document",
            table.drop_columns("ttr").set_column(0, "doc", sources(study, study.source)),
            "stats",
            headings,
            "",
            _MOST_ROWS,
            folded=True,
        ),
    ]
    return Layout(blocks=blocks)


def words(study: Study[Corpus]) -> Layout:
    table = study.once(terms)
    if not len(table):
        raise NothingToShow("No words are left once stop words and numbers are set aside.")
    least = 5 if pc.sum(table["count"]).as_py() > 50_000 else 2
    with muted():
        phrases = study.run(stages.collocations, min_count=least).table()
    phrases = phrases.filter(pc.greater_equal(phrases["g2"], SURE))
    note(
        f"Phrases are two words that meet at least {least} times, with a G² of {SURE} or more.",
        public=True,
    )
    word, phrase = real_words(table), _spelt(phrases)
    common = legible(study, table)
    strongest = legible(study, phrases, "phrase")[:15].sort_by([("count", "descending")])
    # Among as many pairs as there are words, chance alone gives some a high G².
    beyond_chance = 2 * math.log(pc.sum(study.once(lengths)["tokens"]).as_py() / LEVEL)
    sure = strongest.filter(pc.field("g2") >= beyond_chance)
    first, counts = (common[name][:6].to_pylist() for name in (word, "count"))
    openings = {
        "The commonest words: ": clear_lead(first, counts, 5),
        "Often repeated phrases: ": sure[phrase][:4].to_pylist(),
    }
    sentences = [(opening, *names(some), ".") for opening, some in openings.items() if some]
    blocks = [
        ranks("The commonest terms", common, word, "count", "Times used.", 15),
        ranks("The strongest phrases", strongest, phrase, "count", "Times used.", 15)
        or Text("No two words meet often enough to count as a phrase.", aside=True),
        Table("All terms", table, "terms", most=_MOST_ROWS, folded=True),
        Table("All phrases", phrases, "collocations", most=_MOST_ROWS, folded=True)
        if len(phrases)
        else None,
    ]
    quoted = [common[:15], strongest], [table[:_MOST_ROWS], phrases[:_MOST_ROWS]]
    passages = [] if study.options["no_excerpts"] else _passages(study, *quoted)
    return Layout(blocks=blocks, headlines={"Words": sentences}, passages=passages)


def _passages(
    study: Study[Corpus], shown: list[pa.Table], listed: list[pa.Table]
) -> list[Passages]:
    """Each list has a table of terms, and one of phrases."""
    texts = study.once(excerpts)
    wanted: dict[str, Wanted] = {}
    for (terms, phrases), most in ((shown, FOR_EACH), (listed, FOR_EACH_ROW)):
        words = terms[real_words(terms)].to_pylist()
        hits = dict(zip(words, texts.of_terms(terms["term"].to_pylist()), strict=True))
        hits |= texts.of_phrases(phrases[_spelt(phrases)].to_pylist())
        wanted |= {one: Wanted(one, hits[one], most) for one in hits if one not in wanted}
    return texts.sampled(list(wanted.values()), _ROOM)


def _spelt(phrases: pa.Table) -> str:
    return "words" if "words" in phrases.column_names else "phrase"
