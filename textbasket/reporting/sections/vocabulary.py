"""The corpus report's sections on size, words and groups."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.core.errors import DataError
from textbasket.core.notes import counted, muted, note
from textbasket.core.values import Condition
from textbasket.reading.names import first_present
from textbasket.reading.values.column import Column
from textbasket.reading.values.conditions import NO_GROUP
from textbasket.reading.values.keys import keys_at
from textbasket.reporting.blocks import Figures, Layout, Table, Text, WordLists
from textbasket.reporting.categories import CATEGORY_HEADERS, is_category
from textbasket.reporting.privacy import anonymous, personal_keys
from textbasket.reporting.study import NothingToShow, Study
from textbasket.reporting.trends import typical_terms
from textbasket.reporting.views import histogram, ranks, real_words
from textbasket.reporting.wording import date_advice, names
from textbasket.stages import words as stages
from textbasket.text.corpus.corpus import Corpus

_MOST_GROUPS, _MOST_ROWS = 30, 1000
_SURE = 10.83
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


def _legible(study: Study[Corpus], table: pa.Table, column: str = "term") -> pa.Table:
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
            table.drop_columns("ttr"),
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
    phrases = phrases.filter(pc.greater_equal(phrases["g2"], _SURE))
    note(
        f"Phrases are two words that meet at least {least} times, with a G² of {_SURE} or more.",
        public=True,
    )
    word = real_words(table)
    phrase = "words" if "words" in phrases.column_names else "phrase"
    common = _legible(study, table)
    strongest = _legible(study, phrases, "phrase")[:15].sort_by([("count", "descending")])
    openings = {
        "The commonest words are ": common[word][:5].to_pylist(),
        "Often repeated phrases are ": strongest[phrase][:4].to_pylist(),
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
    return Layout(blocks=blocks, headlines={"Words": sentences})


def period(study: Study[Corpus]) -> str | None:
    """The longest period that gives several groups. None if there are no dates to be read."""
    corpus = study.source
    if not corpus.has_times:
        return None
    sizes = {}
    for name, enough in (("decade", 5), ("year", 3), ("month", 3), ("day", 2)):
        try:
            sizes[name] = len(corpus.groups(name).values)
        except DataError as error:
            left_out = f"Nothing is shown by {name}."
            note(f"{left_out} {error}", public=f"{left_out} {date_advice(error)}")
            break
        if sizes[name] >= enough:
            return name
    return next((name for name, size in sizes.items() if size > 1), None)


def _grouping(study: Study[Corpus]) -> Column:
    """--by; else a column that plainly sorts the documents into a few categories; else time."""
    corpus = study.source
    if study.options["by"]:
        return corpus.groups(study.options["by"])
    usual = filter(None, (first_present(corpus.columns, [one]) for one in CATEGORY_HEADERS))
    for name in dict.fromkeys([*usual, *corpus.columns]):
        values = corpus.column(name, "--by").values
        few = 2 <= len(values) <= min(_MOST_GROUPS, len(corpus) / 2)
        short = few and pc.max(pc.utf8_length(values)).as_py() <= 60
        if short and is_category(name, values.to_pylist()):
            note(f"Compared the documents by {name}; --by names another column.", public=True)
            return corpus.groups(name)
    if by := study.once(period):
        return corpus.groups(by)
    raise NothingToShow(
        "This compares groups of documents, and no column or subfolder is plainly a category. "
        "--by names a column to compare them by."
    )


def _group_names(keys: list[Column]) -> list[str]:
    table = pa.table({key.name: key.labels() for key in keys})
    rows = anonymous({"": table}, personal_keys(table.column_names))[""].to_pylist()
    return [
        ", ".join(one + "s" * (key == "decade" and one.isdigit()) for key, one in row.items())
        for row in rows
    ]


def groups(study: Study[Corpus]) -> Layout:
    column = _grouping(study)
    sizes = column.counts()
    if len(sizes) < 2:
        raise NothingToShow(f"All the documents have the same {column.name}.")
    keys = keys_at(column, np.arange(len(sizes)))
    values = list(zip(*(key.labels().to_pylist() for key in keys), strict=True))
    labels = _group_names(keys)
    by_size = [n for n in np.argsort(-sizes, kind="stable") if NO_GROUP not in values[n]]
    compared, wholes, tables = sorted(by_size[:_MOST_GROUPS]), study.source.wholes, {}
    for number in compared:
        target = [Condition(k.name, "=", one) for k, one in zip(keys, values[number], strict=True)]
        with muted():
            table = study.run(stages.keyness, target=target).table()
        inside = study.source.meeting(target, "--by")
        own, others = (len(np.unique(wholes[side])) for side in (inside, ~inside))
        table = typical_terms(table, own, others, len(compared))
        table = _legible(study, table.filter(pc.greater_equal(table["g2"], _SURE)))[:25]
        if len(table):
            name = labels[number]
            table = table.append_column("n", pa.repeat(own, len(table)))
            tables[name] = table.add_column(0, "group", pa.repeat(name, len(table)))
    if not tables:
        raise NothingToShow(f"No word differs by {column.name} more than chance would have it.")
    lists = {label: one[real_words(one)][:10].to_pylist() for label, one in tables.items()}
    caption = (
        "Each group uses these more than the others do, and in more of its documents than chance "
        "would explain. The most telling come first."
    )
    if len(by_size) > _MOST_GROUPS:
        caption += f" These are the {_MOST_GROUPS} largest of {len(labels):,} groups."
    if plain := min(len(by_size), _MOST_GROUPS) - len(tables):
        caption += f" No word stands out in {counted(plain, 'other group')}."
    clearest = sorted(tables, key=lambda label: -tables[label]["g2"][0].as_py())[:3]
    sentences = [
        (f"Most typical of {label}: ", *names(lists[label][:4]), ".")
        for label in tables
        if label in clearest
    ]
    whole = pa.concat_tables(tables.values()).drop_columns("chi2")
    headings = {"group": column.name, "target": "in the group", "reference": "in the others"}
    headings |= {"target_documents": "its documents with it", "n": "its documents"}
    headings["reference_documents"] = "other documents with it"
    blocks = [
        WordLists(f"Distinctive words by {column.name}", lists, caption),
        Table(
            "Up to 25 words for each group, with counts", whole, "keyness", headings, folded=True
        ),
    ]
    return Layout(blocks=blocks, headlines={f"By {column.name}": sentences})
