"""`entities` from end to end."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import groupby

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.core.errors import UsageError, did_you_mean
from textbasket.core.notes import counted, note
from textbasket.core.result import Result
from textbasket.execution.processes import Workers, working
from textbasket.execution.threads import map_threads
from textbasket.reading.values.column import Column
from textbasket.text.corpus.corpus import Corpus
from textbasket.text.corpus.parts import Batch
from textbasket.text.entities.kinds import label_kind
from textbasket.text.entities.names import agreed_labels, aliased, count_names, merged_names
from textbasket.text.entities.pieces import tasks_of
from textbasket.text.entities.recogniser import Mention, Recogniser
from textbasket.text.entities.resolving import Named, resolved
from textbasket.text.tables import labels
from textbasket.text.words.markup import offsets_as_written, without_markup

CHARACTERS_PER_WORKER = 200_000
"""About what one process reads while another loads the pipeline."""
_MENTIONS = pa.schema(
    {"doc": pa.int64(), "start": pa.int64(), "end": pa.int64()}
    | {"text": pa.string(), "label": pa.string(), "name": pa.string(), "weight": pa.float64()}
)


def find_entities(
    corpus: Corpus,
    recogniser: Recogniser,
    types: Sequence[str],
    by: str | None,
    merged: bool,
    aliases: Mapping[str, str],
) -> Result:
    # Without types the pipeline is loaded later, while the workers load theirs.
    wanted = _wanted_labels(recogniser, types) if types else []
    groups = corpus.groups(by) if by else None
    if by:
        note(f"--table counts has the names for each {by}.", public=True)
    parts, before = [], 0
    with working(recogniser, []) as workers:
        for size, part in corpus.map(partial(mentions_in, workers), "Entities"):
            parts.append(part.set_column(0, "doc", pc.add(part["doc"], before)))
            before += size
    found = pa.concat_tables(parts)
    names = merged_names(aliased(_encoded(found, "name"), _encoded(found, "text"), aliases))
    votes = found["doc"].to_numpy(), found["weight"].to_numpy()
    kinds = agreed_labels(names, _encoded(found, "label"), *votes)
    chosen = kinds.spread(
        pc.is_in(kinds.values, pa.array(wanted, pa.string())).to_numpy(False) | (not types), False
    )
    kept, names, kinds = found.filter(chosen), names.take(chosen), kinds.take(chosen)
    if len(kept) or not len(found):
        advice = (
            "" if len(kept) or not before else " Check --language, or add names with --patterns."
        )
        note(
            f"Found {counted(len(kept), 'entity', 'entities')} with {recogniser.model}.{advice}",
            public=True,
        )
    else:
        note(
            f"None of the {len(found):,} entities has that label. Leave out --entity-type.",
            public=True,
        )

    documents = kept["doc"].to_numpy()
    columns = {
        "doc": labels(documents, corpus.ids),
        "start": kept["start"],
        "end": kept["end"],
        "text": _encoded(kept, "text").labels(),
        "label": kinds.labels(),
    }
    mentions = pa.table(columns | ({"name": names.labels()} if merged else {}))
    return Result(
        {"entities": mentions, "counts": lambda: count_names(documents, names, kinds, groups)}
    )


def mentions_in(workers: Workers, batch: Batch) -> tuple[int, pa.Table]:
    """How many documents a part has, and their entities, with documents counted from its first."""
    texts = without_markup(batch.texts).to_pylist()
    tasks = list(tasks_of(texts))
    workers.expect(sum(len(piece.text) for task in tasks for piece in task) / CHARACTERS_PER_WORKER)
    found = (one for some in map_threads(workers.run, tasks, "Entities") for one in some)
    # The pieces that --split made of one text share its names.
    rows = np.arange(len(texts)) if batch.outline.rows is None else batch.outline.rows
    named: list[Named] = []
    for row, own in groupby(_without_overlaps(found), lambda one: rows[one.document]):
        pieces = range(*np.searchsorted(rows, [row, row + 1]))
        named += resolved(list(own), {number: texts[number] for number in pieces})
    named = list(_as_written(named, batch.texts, texts))
    columns = list(map(list, zip(*named, strict=True)))
    return len(texts), pa.table(columns, schema=_MENTIONS) if named else _MENTIONS.empty_table()


def _as_written(named: list[Named], cells: pa.Array, shown: list[str]) -> Iterator[Named]:
    """With the offsets and the text that they have in the source, markup and all."""
    for document, own in groupby(named, lambda one: one.document):
        mentions, written = list(own), cells[document].as_py()
        if written != shown[document]:
            spans = np.array([(one.start, one.end) for one in mentions]).T
            starts, ends = (side.tolist() for side in offsets_as_written(written, *spans))
            mentions = [
                one._replace(start=start, end=end, text=written[start:end])
                for one, start, end in zip(mentions, starts, ends, strict=True)
            ]
        yield from mentions


def _without_overlaps(found: Iterable[Mention]) -> Iterator[Mention]:
    """The two pieces at a cut may read one name differently. The earlier reading stands."""
    reached = (0, 0)
    for one in found:
        if (one.document, one.start) >= reached:
            reached = one.document, one.end
            yield one


def _encoded(table: pa.Table, name: str) -> Column:
    encoded = table[name].combine_chunks().dictionary_encode()
    return Column(name, encoded.indices.to_numpy(), encoded.dictionary)


def _wanted_labels(recogniser: Recogniser, types: Sequence[str]) -> list[str]:
    known = recogniser.labels()
    wanted = []
    for one in (name.strip() for given in types for name in given.strip(", ").split(",")):
        same = [label for label in known if label.casefold() == one.casefold()]
        if not same and one.lower() == "names":
            same = [label for label in known if label_kind(label) != "number"]
        if not same and (kind := label_kind(one.upper())) not in ("number", "other"):
            same = [label for label in known if label_kind(label) == kind]  # PERSON for PER
        if not same:
            raise UsageError(
                f"{recogniser.model} has no entity type {one!r}.{did_you_mean(one, known)} "
                f"--entity-type takes names, or any of {', '.join(known)}."
            )
        wanted += same
    return wanted
