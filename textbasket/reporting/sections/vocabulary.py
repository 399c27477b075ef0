"""The corpus report's sections on size, words and groups."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.core.errors import DataError
from textbasket.core.notes import counted, muted, note
from textbasket.core.sections import Chart
from textbasket.core.values import Condition
from textbasket.reading.column import Column
from textbasket.reading.names import TIME_HEADERS, first_present, headers
from textbasket.reporting.blocks import Figures, Layout, Table, Text, WordLists
from textbasket.reporting.privacy import PERSONAL
from textbasket.reporting.study import NothingToShow, Study
from textbasket.reporting.views import ranks, real_words
from textbasket.reporting.wording import names
from textbasket.stages import words as stages

_GROUP_HEADERS = headers("""
    label, category, group, class, genre, section, newsgroup, topic, type, party, folder, source,
    rating, stars, sentiment, language""")
_MOST_GROUPS, _MOST_ROWS = 30, 1000
_SURE = 10.83
"""The G² at which p is 0.001."""


def lengths(study: Study) -> pa.Table:
    return study.run(stages.stats).table()


def terms(study: Study) -> pa.Table:
    return study.run(stages.terms).table()


def size(study: Study) -> Layout:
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
        _length_chart(words) if len(words) > 1 else None,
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


def _length_chart(words: np.ndarray) -> Chart:
    """The last bar takes the few documents that would squeeze all the others together."""
    reach = max(float(np.percentile(words, 95)), 1)
    steps = (step * 10**power for power in range(12) for step in (1, 2, 5))
    step = next(step for step in steps if 20 * step >= reach)
    last = int(reach // step) + 1
    counts = np.bincount(np.minimum(words // step, last))
    labels = [f"{bar * step:,}{'+' * (bar == last)}" for bar in range(len(counts))]
    series, unit = {"documents": counts.tolist()}, f"words, in steps of {step:,}"
    return Chart("bar", "Document lengths", labels, series, unit, "documents")


def words(study: Study) -> Layout:
    table = study.once(terms)
    if not len(table):
        raise NothingToShow("No words are left once stop words and numbers are set aside.")
    least = 5 if pc.sum(table["count"]).as_py() > 50_000 else 2
    with muted():
        phrases = study.run(stages.collocations, min_count=least).table()
    phrases = phrases.filter(pc.greater_equal(phrases["g2"], _SURE))
    note(f"Phrases are two words that meet at least {least} times, with a G² of {_SURE} or more.")
    word = real_words(table)
    phrase = "words" if "words" in phrases.column_names else "phrase"
    firmest = phrases.slice(0, 15).sort_by([("count", "descending")])
    sentences = [("The commonest words are ", *names(table[word][:5].to_pylist()), ".")]
    if len(phrases):
        sentences.append(("The firmest phrases are ", *names(phrases[phrase][:4].to_pylist()), "."))
    blocks = [
        ranks("The commonest terms", table, word, "count", "Times used.", 15),
        ranks("The firmest phrases", firmest, phrase, "count", "Times used.", 15)
        or Text("No two words meet often enough to count as a phrase.", aside=True),
        Table("All terms", table, "terms", most=_MOST_ROWS, folded=True),
        Table("All phrases", phrases, "collocations", most=_MOST_ROWS, folded=True)
        if len(phrases)
        else None,
    ]
    return Layout(blocks=blocks, headlines={"Words": sentences})


def period(study: Study) -> str | None:
    """The longest period that gives several groups. None if there are no dates to be read."""
    corpus = study.read
    if not (study.options["time"] or first_present(corpus.columns, TIME_HEADERS)):
        return None
    sizes = {}
    for name, enough in (("decade", 5), ("year", 3), ("month", 3), ("day", 2)):
        try:
            sizes[name] = len(corpus.groups(name).values)
        except DataError as error:
            note(f"Nothing is shown by {name}. {str(error).splitlines()[0]}")
            break
        if sizes[name] >= enough:
            return name
    return next((name for name, size in sizes.items() if size > 1), None)


def _grouping(study: Study) -> Column:
    """--by; else a column of a few repeated values that name no private person; else time."""
    corpus = study.read
    if study.options["by"]:
        return corpus.groups(study.options["by"])
    usual = [name for header in _GROUP_HEADERS if (name := first_present(corpus.columns, [header]))]
    for name in dict.fromkeys([*usual, *corpus.columns]):
        if PERSONAL.search(name) or first_present([name], [*TIME_HEADERS, "author", "file"]):
            continue
        values = corpus.column(name, "--by").values
        few = 2 <= len(values) <= min(_MOST_GROUPS, len(corpus) / 2)
        if few and pc.max(pc.utf8_length(values)).as_py() <= 60:
            note(f"Compared the documents by {name}; --by names another column.")
            return corpus.groups(name)
    if by := study.once(period):
        return corpus.groups(by)
    raise NothingToShow(
        "This compares groups of documents, and no column or subfolder sorts these into a few. "
        "--by names a column to compare them by."
    )


def groups(study: Study) -> Layout:
    column = _grouping(study)
    labels, sizes = column.values.to_pylist(), column.counts()
    if len(labels) < 2:
        raise NothingToShow(f"All the documents have the same {column.name}.")
    by_size = [n for n in np.argsort(-sizes, kind="stable") if labels[n] != "(blank)"]
    tables = {}
    for label in (labels[number] for number in sorted(by_size[:_MOST_GROUPS])):
        with muted():
            table = study.run(stages.keyness, target=Condition(column.name, "=", label)).table()
        if len(table := table.filter(pc.greater_equal(table["g2"], _SURE))[:25]):
            tables[label] = table.add_column(0, "group", pa.repeat(label, len(table)))
    if not tables:
        raise NothingToShow(f"No word differs by {column.name} more than chance would have it.")
    lists = {label: one[real_words(one)][:10].to_pylist() for label, one in tables.items()}
    caption = "Each group uses these far more than the others do. The most telling come first."
    if len(by_size) > _MOST_GROUPS:
        caption += f" These are the {_MOST_GROUPS} largest of {len(labels):,} groups."
    if plain := min(len(by_size), _MOST_GROUPS) - len(tables):
        caption += f" No word stands out in {counted(plain, 'other group')}."
    clearest = sorted(tables, key=lambda label: -tables[label]["g2"][0].as_py())[:3]
    sentences = [
        ("", label, f" stands out for “{'”, “'.join(lists[label][:4])}”.")
        for label in tables
        if label in clearest
    ]
    whole = pa.concat_tables(tables.values()).drop_columns("chi2")
    headings = {"group": column.name, "target": "in the group", "reference": "in the others"}
    blocks = [
        WordLists(f"Distinctive words by {column.name}", lists, caption),
        Table(
            "Up to 25 words for each group, with counts", whole, "keyness", headings, folded=True
        ),
    ]
    return Layout(blocks=blocks, headlines={f"By {column.name}": sentences})
