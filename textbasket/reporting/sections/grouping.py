"""The corpus report's section on what sets each group of documents apart."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.core.errors import DataError
from textbasket.core.notes import listed, muted, note
from textbasket.core.values import Condition
from textbasket.reading.names import first_present
from textbasket.reading.values.column import Column
from textbasket.reading.values.conditions import NO_GROUP
from textbasket.reading.values.keys import keys_at
from textbasket.reporting.blocks import (
    Caveat,
    Layout,
    Passages,
    Table,
    Text,
    WordLists,
)
from textbasket.reporting.categories import CATEGORY_HEADERS, is_category
from textbasket.reporting.excerpts import Wanted
from textbasket.reporting.privacy import anonymous, personal_keys
from textbasket.reporting.sections.quoting import (
    FOR_EACH,
    FOR_EACH_ROW,
    excerpts,
)
from textbasket.reporting.sections.vocabulary import SURE, legible, lengths, terms
from textbasket.reporting.study import NothingToShow, Study
from textbasket.reporting.trends import typical_terms
from textbasket.reporting.views import real_words
from textbasket.reporting.wording import date_advice, names
from textbasket.stages import words as stages
from textbasket.text.corpus.corpus import Corpus

_MOST_GROUPS, _MOST_NAMED, _ROOM = 30, 100, 450_000
_MOST_AT_ONCE = 1_500_000
"""Rows of keyness, which take about 160 bytes each."""
_FEWEST_TESTED = 5
"""Documents. In a smaller group, hardly any word could pass the test."""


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


def grouping(study: Study[Corpus]) -> str:
    """--by; else a column that plainly sorts the documents into a few categories; else time."""
    corpus = study.source
    if study.options["by"]:
        return study.options["by"]
    usual = filter(None, (first_present(corpus.columns, [one]) for one in CATEGORY_HEADERS))
    for name in dict.fromkeys([*usual, *corpus.columns]):
        values = corpus.column(name, "--by").values
        few = 2 <= len(values) <= min(_MOST_GROUPS, len(corpus) / 2)
        short = few and pc.max(pc.utf8_length(values)).as_py() <= 60
        if short and is_category(name, values.to_pylist()):
            note(f"Compared the documents by {name}; --by names another column.", public=True)
            return name
    if by := study.once(period):
        return by
    raise NothingToShow(
        f"This compares groups of documents, and no column or subfolder with 2 to {_MOST_GROUPS} "
        "values is plainly a category. --by names a column to compare them by."
    )


def _group_names(keys: list[Column]) -> list[str]:
    table = pa.table({key.name: key.labels() for key in keys})
    rows = anonymous({"": table}, personal_keys(table.column_names))[""].to_pylist()
    return [
        ", ".join(one + "s" * (key == "decade" and one.isdigit()) for key, one in row.items())
        for row in rows
    ]


def groups(study: Study[Corpus]) -> Layout:
    column = study.source.groups(study.once(grouping))
    if len(column.values) < 2:
        raise NothingToShow(f"All the documents have the same {column.name}.")
    keys = keys_at(column, np.arange(len(column.values)))
    values = list(zip(*(key.labels().to_pylist() for key in keys), strict=True))
    labels = _group_names(keys)
    words = np.bincount(column.codes, study.once(lengths)["tokens"].to_numpy(), len(labels))
    by_size = [n for n in np.lexsort((-words, -column.counts())) if NO_GROUP not in values[n]]
    compared = sorted(by_size[:_MOST_GROUPS])
    sure: dict[int, pa.Table] = {}
    hints: dict[int, pa.Table] = {}
    for number, keyness in zip(compared, _keyness(study, column, values, compared), strict=True):
        table, is_tested = _distinctive(study, keyness, column.codes == number, len(compared))
        if len(table):
            table = table.add_column(0, "group", pa.repeat(labels[number], len(table)))
            (sure if is_tested else hints)[number] = table
    if not (tables := dict(sorted((sure | hints).items()))):
        raise NothingToShow(f"No word differs by {column.name} more than chance would have it.")

    def lists(some: dict[int, pa.Table]) -> dict[str, list[str]]:
        return {labels[n]: one[real_words(one)][:10].to_pylist() for n, one in some.items()}

    caption = (
        "Each group uses these more than the others do, and in more of its documents than chance "
        "would explain. The most telling come first."
    )
    doubt = (
        f"A group of under {_FEWEST_TESTED} documents is too small for a test. It uses these words "
        "more than the others do, but so might any few documents."
    )
    left_out = {
        "No word stands out beyond chance in": [labels[n] for n in compared if n not in tables],
        f"Only the {_MOST_GROUPS} largest of {len(by_size):,} groups, by documents and then by "
        "words, are compared. The others are": [labels[n] for n in by_size[_MOST_GROUPS:]],
    }
    clearest = sorted(sorted(sure, key=lambda n: -sure[n]["g2"][0].as_py())[:3])
    sentences = [
        (f"Most typical of {label}: ", *names(some[:4]), ".")
        for label, some in lists({n: sure[n] for n in clearest}).items()
    ]
    whole = pa.concat_tables(tables.values()).drop_columns("chi2")
    headings = {"group": column.name, "target": "in the group", "reference": "in the others"}
    headings |= {"target_documents": "its documents with it", "n": "its documents"}
    headings["reference_documents"] = "other documents with it"
    title = "Up to 25 words for each group, with counts"
    blocks = [
        WordLists(f"Distinctive words by {column.name}", lists(sure), caption) if sure else None,
        Caveat(doubt) if hints else None,
        WordLists(f"Hints for small groups, by {column.name}", lists(hints)) if hints else None,
        *(
            Text(f"{opening} {listed(some, _MOST_NAMED)}.", aside=True)
            for opening, some in left_out.items()
            if some
        ),
        Table(title, whole, "keyness", headings, folded=True),
    ]
    return Layout(
        blocks=blocks,
        headlines={f"By {column.name}": sentences},
        passages=[] if study.options["no_excerpts"] else _passages(study, column, tables),
    )


def _keyness(
    study: Study[Corpus], column: Column, values: list[tuple[str, ...]], compared: list[int]
) -> Iterator[pa.Table]:
    """Each group against the rest. One count serves all, unless its table would be huge."""
    keys = keys_at(column, np.arange(len(values)))
    if len(values) > _MOST_GROUPS + 1 or len(values) * len(study.once(terms)) > _MOST_AT_ONCE:
        for number in compared:
            pairs = zip(keys, values[number], strict=True)
            target = [Condition(key.name, "=", one) for key, one in pairs]
            with muted():
                table = study.run(stages.keyness, target=target).table()
            yield table
        return
    with muted():
        table = study.run(stages.keyness, by=study.once(grouping)).table()
    codes = [one.combine_chunks().indices.to_numpy() for one in table.columns[: len(keys)]]
    table = table.drop_columns([*table.column_names[: len(keys)], "n"])
    for number in compared:
        own = [one == key.codes[number] for one, key in zip(codes, keys, strict=True)]
        yield table.filter(np.all(own, axis=0))


def _distinctive(
    study: Study[Corpus], table: pa.Table, inside: np.ndarray, groups: int
) -> tuple[pa.Table, bool]:
    """A group's words, and whether they passed the test or are only hints."""
    wholes = study.source.wholes
    own, others = (len(np.unique(wholes[side])) for side in (inside, ~inside))

    def leading(some: pa.Table) -> pa.Table:
        some = legible(study, some.filter(pc.greater_equal(some["g2"], SURE)))[:25]
        return some.append_column("n", pa.repeat(own, len(some)))

    tested = leading(typical_terms(table, own, others, groups))
    return (tested, True) if len(tested) or own >= _FEWEST_TESTED else (leading(table), False)


def _passages(study: Study[Corpus], column: Column, tables: dict[int, pa.Table]) -> list[Passages]:
    """Each word in its own group's documents."""
    texts = study.once(excerpts)
    rows = [
        (rank, number, row["group"], row["term"], row[real_words(table)])
        for number, table in tables.items()
        for rank, row in enumerate(table.to_pylist())
    ]
    rows.sort()
    wanted = []
    for row, hits in zip(rows, texts.of_terms([row[3] for row in rows]), strict=True):
        rank, number, group, _, word = row
        own = hits.take(column.codes[texts.documents_at(hits.starts)] == number)
        most = FOR_EACH if rank < 10 else FOR_EACH_ROW
        wanted.append(Wanted(word, own, most, group, f" of {group}"))
    return texts.sampled(wanted, _ROOM)
