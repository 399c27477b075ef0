"""`entities` from end to end."""

from collections.abc import Sequence
from functools import cache, partial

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
from textbasket.text.entities.names import count_names, merged_names
from textbasket.text.entities.pieces import tasks_of
from textbasket.text.entities.recogniser import Mention, Recogniser
from textbasket.text.tables import labels

CHARACTERS_PER_WORKER = 200_000
"""About what one process reads while another loads the pipeline."""
_NUMBERS = {"CARDINAL", "DATE", "MONEY", "ORDINAL", "PERCENT", "QUANTITY", "TIME"}
_MENTIONS = pa.schema(
    {"doc": pa.int64(), "start": pa.int64(), "end": pa.int64()}
    | {"text": pa.string(), "label": pa.string()}
)


def find_entities(
    corpus: Corpus, recogniser: Recogniser, types: Sequence[str], by: str | None, merged: bool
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
    found = _without_overlaps(pa.concat_tables(parts))
    kept = found.filter(pc.is_in(found["label"], pa.array(wanted))) if types else found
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
    texts, kinds = _encoded(kept, "text"), _encoded(kept, "label")
    names = cache(partial(merged_names, texts))
    columns = {
        "doc": labels(documents, corpus.ids),
        "start": kept["start"],
        "end": kept["end"],
        "text": texts.labels(),
        "label": kinds.labels(),
    }
    mentions = pa.table(columns | ({"name": names().labels()} if merged else {}))
    return Result(
        {"entities": mentions, "counts": lambda: count_names(documents, names(), kinds, groups)}
    )


def mentions_in(workers: Workers, batch: Batch) -> tuple[int, pa.Table]:
    """How many documents a part has, and their entities, with documents counted from its first."""
    tasks = list(tasks_of(batch.texts.to_pylist()))
    workers.expect(sum(len(piece.text) for task in tasks for piece in task) / CHARACTERS_PER_WORKER)
    tables = [_as_table(found) for found in map_threads(workers.run, tasks, "Entities") if found]
    return len(batch.texts), pa.concat_tables([_MENTIONS.empty_table(), *tables]).combine_chunks()


def _as_table(mentions: list[Mention]) -> pa.Table:
    return pa.table(list(map(list, zip(*mentions, strict=True))), schema=_MENTIONS)


def _without_overlaps(found: pa.Table) -> pa.Table:
    """The two pieces at a cut may read one name differently. The earlier reading stands."""
    doc, start, end = (found[name].to_numpy() for name in ("doc", "start", "end"))
    reached = np.maximum.accumulate((doc << 32) + end)
    clear = np.ones(len(found), bool)
    clear[1:] = ((doc << 32) + start)[1:] >= reached[:-1]
    return found.filter(clear)


def _encoded(table: pa.Table, name: str) -> Column:
    encoded = table[name].combine_chunks().dictionary_encode()
    return Column(name, encoded.indices.to_numpy(), encoded.dictionary)


def _wanted_labels(recogniser: Recogniser, types: Sequence[str]) -> list[str]:
    known = recogniser.labels()
    wanted = []
    for one in (name.strip() for given in types for name in given.strip(", ").split(",")):
        same = [label for label in known if label.casefold() == one.casefold()]
        if not same and one.lower() == "names":
            same = [label for label in known if label not in _NUMBERS]
        if not same:
            raise UsageError(
                f"{recogniser.model} has no entity type {one!r}.{did_you_mean(one, known)} "
                f"--entity-type takes names, or any of {', '.join(known)}."
            )
        wanted += same
    return wanted
