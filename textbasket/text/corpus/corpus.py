"""Documents with their ids and metadata, read a part at a time or held in memory."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import pairwise, repeat
from operator import methodcaller
from typing import Any, TypeVar, cast

import numpy as np
import pyarrow as pa

from textbasket.core.errors import DataError, UsageError, did_you_mean
from textbasket.core.notes import counted, listed, muted, note, warn
from textbasket.core.options import check_options, declare_group
from textbasket.core.values import Condition
from textbasket.execution.shards import map_parts
from textbasket.reading.names import CLOCK_HEADERS, TIME_HEADERS, first_present
from textbasket.reading.table import note_remarks
from textbasket.reading.values.column import Column, concatenate, encode
from textbasket.reading.values.conditions import groups_of, naming_blanks, rows_that_meet
from textbasket.reading.values.periods import period_named, periods
from textbasket.reading.values.times import parse_times, time_column
from textbasket.text.corpus.columns import columns_chosen
from textbasket.text.corpus.ids import document_ids
from textbasket.text.corpus.parts import ID, TEXT, Batch, DocumentPart, Outline, joined
from textbasket.text.corpus.records import Records, open_records
from textbasket.text.options import CorpusOptions, TokenOptions
from textbasket.text.words.language_check import check_language, check_markup
from textbasket.text.words.settings import Words
from textbasket.text.words.tokens import Tokens

R = TypeVar("R")

_READING = ("where", "time", "date_format", "decimal", "text", "id", "split")
_ABOUT_BYTES = ("encoding", "delimiter", "sheet", "input_format")
_SAMPLED_PARTS = 4


def open_corpus(source: Any, options: Mapping[str, Any]) -> "Corpus":
    """Any source, by checked options, of which those for reading count.

    Nothing is held: each pass reads the source again. A corpus that was read stays held.
    """
    reading = {name: options.get(name) for name in (*_READING, *_ABOUT_BYTES)}
    split = reading["split"] or (isinstance(source, Corpus) and source._options.get("split"))
    if split == "sentence":
        reading["language"] = options.get("language")
    if isinstance(source, Corpus):
        return source._reread(reading)
    settled = cast(CorpusOptions, reading)
    return Corpus(open_records(source, settled), settled)


class Corpus:
    """Documents. `read_corpus` gives one that any stage takes as its source."""

    def __init__(self, records: Records, options: CorpusOptions) -> None:
        self.name, self.columns = records.name, records.columns
        self.text_columns = list(records.text_columns)
        """The columns that the text is from, named or recognised. Files and lists have none."""
        self.is_split = bool(options.get("split"))
        self._records, self._options = records, options
        self._batches: list[Batch] | None = None
        self._outlines: list[Outline] | None = None
        self._read_columns: dict[str, Column] = {}
        self._checked: set[Words] = set()

    def __repr__(self) -> str:
        size = "" if self._outlines is None else f"{counted(len(self), 'document')} of "
        return f"<textbasket corpus: {size}{self.name}>"

    def __len__(self) -> int:
        return sum(outline.size for outline in self._outlined())

    @cached_property
    def ids(self) -> pa.Array:
        """Each document's name. No two are the same."""
        return document_ids(self._outlined())

    def texts(self) -> Iterator[str]:
        """Each document's text, in the order of `ids`."""
        for texts in self.map(_texts, "Reading"):
            yield from texts.to_pylist()

    def tokens(self, **options: Any) -> Iterator[list[str]]:
        """Each document's words as stages count them, by the word options among those given."""
        known = declare_group(TokenOptions)
        for_others = {"min_df", "max_df"}
        given = {name: value for name, value in options.items() if name not in for_others}
        words = Words.of(check_options(known, given, "tokens"))
        for lists in self.map_tokens(Tokens.as_lists, words, "Finding words"):
            yield from lists

    def metadata(self) -> Any:
        """A DataFrame with `doc` and the source's columns, as text."""
        from textbasket.writing.frames import to_frame

        columns = {column.name: column.labels() for column in self._columns(self.columns)}
        columns.pop("doc", None)
        return to_frame(pa.table({"doc": self.ids} | columns))

    def held(self) -> "Corpus":
        """The same documents in memory, with their tokens kept from one stage to the next."""
        if self._batches is None:
            read = methodcaller("__call__", self.columns)
            stretches = list(map_parts(read, self._records.parts(), "Reading"))
            self._records = replace(self._records, parts=partial(iter, stretches))
            batches = map_parts(read, self._parts(), "Reading")
            self._batches = [replace(batch, keeps_tokens=True) for batch in batches]
            self._finish([batch.outline for batch in self._batches])
        return self

    def map(
        self,
        work: Callable[..., R],
        label: str,
        per_document: np.ndarray | None = None,
        columns: Sequence[str] = (),
    ) -> Iterator[R]:
        """`work(batch)` for each part, in order; or `work(batch, its share of per_document)`."""
        shares: Iterable[tuple[np.ndarray, ...]] = repeat(())
        if per_document is not None:
            shares = [(per_document[first:last],) for first, last in self._ranges()]
        tasks: Iterable[Any] = zip(self._batches or self._parts(), shares, strict=False)
        outlines = []
        for outline, result in map_parts(
            partial(_work_on, work, columns), list(tasks) if self._batches else tasks, label
        ):
            outlines.append(outline)
            yield result
        self._finish(outlines)

    def map_tokens(
        self,
        work: Callable[..., R],
        words: Words,
        label: str,
        per_document: np.ndarray | None = None,
    ) -> Iterator[R]:
        """As `map`, with the `Tokens` of a few documents in place of a batch."""
        if words.lemma:
            from textbasket.text.words.lemmas import lemmatizer

            lemmatizer(words.lemma)  # Any download is then done once, and before the threads.
        for results in self.map(partial(_with_tokens, work, words), label, per_document):
            yield from results
        if words not in self._checked:
            self._checked.add(words)
            filled = [outline.sample for outline in self._outlined() if outline.sample]
            sample = "\n".join(filled[:: len(filled) // _SAMPLED_PARTS + 1])
            check_language(sample, words)
            check_markup(sample, words)

    def column(self, name: str, flag: str) -> Column:
        """A value for each document: a column's, or its `doc`, or a period such as `year`."""
        if name.lower() == "doc" and not first_present(self.columns, [name]):
            return Column("doc", np.arange(len(self), dtype=np.int32), self.ids)
        if period := period_named(name, self.columns):
            column = time_column(self._columns(self._time_columns(f"{flag} {name}")))
            times = parse_times(column, self._options.get("date_format"), self.name)
            return periods(times, period)
        return self._columns([self._named(name, flag)])[0]

    def _named(self, name: str, flag: str) -> str:
        if found := first_present(self.columns, [name]):
            return found
        raise DataError(
            f"{self.name} has no column {name!r} for {flag}.{did_you_mean(name, self.columns)} "
            f"It has {listed(list(dict.fromkeys(['doc', *self.columns])), 40)}."
        )

    def groups(self, by: str, flag: str = "--by") -> Column:
        """Each document's group. The groups are in order, and no document lacks one."""
        column = self.column(by, flag)
        return naming_blanks(groups_of(column) if column.name in self.columns else column)

    def meeting(self, conditions: Iterable[Condition], flag: str) -> np.ndarray:
        """Which documents meet all the conditions."""
        met = [
            rows_that_meet(one, self.column(one.column, flag), self._options, self.name)
            for one in conditions
        ]
        return np.asarray(np.logical_and.reduce(met))

    def _time_columns(self, need: str) -> list[str]:
        if named := self._options.get("time"):
            return [self._named(name.strip(), "--time") for name in named.split(",")]
        if not (date := first_present(self.columns, TIME_HEADERS)):
            raise DataError(
                f"{need} needs dates, and {self.name} shows no column of them. Name it with --time."
            )
        clock = first_present(self.columns, CLOCK_HEADERS)
        return [date, clock] if clock and clock != date else [date]

    def _columns(self, names: Sequence[str]) -> list[Column]:
        if unread := [name for name in names if name not in self._read_columns]:
            parts = list(self.map(partial(_encoded, unread), "Reading", columns=unread))
            for name, pieces in zip(unread, zip(*parts, strict=True), strict=True):
                self._read_columns[name] = concatenate(pieces)
        return [self._read_columns[name] for name in names]

    def _parts(self) -> Iterator[DocumentPart]:
        masks = self._kept_rows or repeat(None)
        language = str(self._options.get("language") or "en")
        for number, (part, kept) in enumerate(zip(self._records.parts(), masks, strict=False)):
            yield DocumentPart(part, kept, self._options.get("split"), language, number)

    @cached_property
    def _kept_rows(self) -> list[np.ndarray] | None:
        """--where needs a pass of its own, since it takes a whole column to read a date."""
        conditions: Any = self._options.get("where")
        if not conditions:
            return None
        whole = Corpus(self._records, {**self._options, "where": None, "split": None})
        with muted():
            for condition in conditions:
                whole.column(condition.column, "--where")
        kept = whole.meeting(conditions, "--where")
        if dropped := len(kept) - int(kept.sum()):
            met = " and ".join(map(str, conditions))
            said = f"Dropped {counted(dropped, 'row')} outside --where"
            note(f"{said} {met}.", public=f"{said}.")
        return [kept[first:last] for first, last in whole._ranges()]

    def _ranges(self) -> Iterator[tuple[int, int]]:
        return pairwise(np.cumsum([0, *(outline.size for outline in self._outlined())]).tolist())

    def _outlined(self) -> list[Outline]:
        if self._outlines is None:
            list(self.map(bool, "Reading"))
        return self._outlines or []

    def _finish(self, outlines: list[Outline]) -> None:
        """After the first whole pass, say what was read."""
        if self._outlines is not None:
            return
        unreadable = [*self._records.unreadable, *(m for one in outlines for m in one.unreadable)]
        if not any(outline.row_count for outline in outlines):
            raise DataError("\n".join([f"{self.name} holds no documents.", *unreadable[:5]]))
        self._outlines = outlines
        chosen = f": {self._records.chosen}" if self._records.chosen else ""
        note(f"Read {counted(len(self), 'document')} from {self.name}{chosen}.", public=True)
        if not len(self) and self._options.get("where"):
            note("No document is left. Loosen --where.", public=True)
        note_remarks(sum((outline.remarks for outline in outlines), Counter()))
        if unreadable:
            said = f"Left out {counted(len(unreadable), 'file')} that could not be read"
            warn("\n  ".join([f"{said}:", *unreadable]), public=f"{said}.")
        for outline in outlines:
            for warning in outline.warnings:
                warn(warning, public="Some pages of a PDF hold only a picture, and were not read.")

    def _reread(self, reading: dict[str, Any]) -> "Corpus":
        """With the reading options that were given again, applied to the rows as first read."""
        before: dict[str, Any] = dict(self._options)
        changed = {name: one for name, one in reading.items() if one and one != before.get(name)}
        if not changed:
            return self
        if fixed := [name for name in _ABOUT_BYTES if name in changed]:
            raise UsageError(
                f"This corpus has been read, so {fixed[0]} comes too late. Give it to read_corpus."
            )
        conditions = (*(before.get("where") or ()), *changed.get("where", ()))
        options = cast(CorpusOptions, before | changed | {"where": conditions})
        records = self.held()._records
        if "text" in changed or "id" in changed:
            records = self._with_other_columns(changed.get("text"), changed.get("id"))
        return Corpus(records, options).held()

    def _with_other_columns(self, text: str | None, id_name: str | None) -> Records:
        names = [text] if first_present(self.columns, [text or ""]) else (text or "").split(",")
        texts = [self.column(name.strip(), "--text").name for name in names if name]
        id_column = id_name and self.column(id_name, "--id").name
        stretches = []
        for part in self._records.parts():
            stretch = part(self.columns)
            blank = pa.nulls(len(stretch.columns[TEXT]), pa.string())
            columns = dict(stretch.columns)
            if texts:
                columns[TEXT] = joined([columns.get(name, blank) for name in texts])
            if id_column:
                columns[ID] = columns.get(id_column, blank)
            stretches.append(replace(stretch, columns=columns))
        texts = texts or self.text_columns
        return replace(
            self._records,
            parts=partial(iter, stretches),
            chosen=columns_chosen(texts or ["as before"], id_column or "as before"),
            text_columns=tuple(texts),
        )


def _work_on(work: Callable[..., R], columns: Sequence[str], task: Any) -> tuple[Outline, R]:
    part, share = task
    batch = part(columns)
    return batch.outline, work(batch, *share)


def _with_tokens(work: Callable[..., R], words: Words, batch: Batch, *share: Any) -> list[R]:
    return [work(tokens, *(one[own] for one in share)) for own, tokens in batch.tokens(words)]


def _texts(batch: Batch) -> pa.Array:
    return batch.texts


def _encoded(names: Sequence[str], batch: Batch) -> list[Column]:
    return [encode(name, batch.column(name)) for name in names]
