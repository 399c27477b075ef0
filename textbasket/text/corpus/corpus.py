"""Documents with their ids and metadata, and the options that choose among them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain, repeat
from typing import TYPE_CHECKING, Unpack, cast

import numpy as np
import pyarrow as pa

from textbasket.core.errors import UsageError
from textbasket.core.notes import counted, muted, note
from textbasket.core.options import declare_group
from textbasket.core.run import RunOptions, Source, check_reading, was_read
from textbasket.core.values import Condition
from textbasket.reading.names import first_present
from textbasket.reading.values.column import Column, concatenate, encode
from textbasket.reading.values.conditions import either, groups_of, naming_blanks
from textbasket.reading.values.keys import crossed, keys_of
from textbasket.reading.values.periods import period_named, periods
from textbasket.reading.values.times import Times, time_column
from textbasket.text.corpus.ids import document_ids
from textbasket.text.corpus.parts import Batch, Division, DocumentPart, KeptDocuments
from textbasket.text.corpus.passes import Part, Passes
from textbasket.text.corpus.records import Records, list_records, open_records
from textbasket.text.corpus.shapes import meeting_by_shape, shape_column, times_of
from textbasket.text.options import CorpusOptions, WordOptions
from textbasket.text.queries.binding import with_matcher
from textbasket.text.queries.matching import texts_holding
from textbasket.text.words.settings import Words
from textbasket.text.words.tokens import Tokens

if TYPE_CHECKING:
    import pandas as pd
    from numpy.typing import ArrayLike

_READING = [name for name in declare_group(CorpusOptions) if name not in declare_group(RunOptions)]
_ABOUT_BYTES = ("encoding", "delimiter", "sheet", "input_format", "no_header")


def open_corpus(source: Source, options: CorpusOptions, language: str | None = None) -> "Corpus":
    """Any source, by checked options. `language` says where `--split sentence` cuts.

    Nothing is held: each pass reads the source again. A corpus that was read stays held.
    """
    reading = cast(CorpusOptions, {name: options.get(name) for name in _READING})
    if isinstance(source, Corpus):
        return was_read(source._reread(reading, language))
    division = Division(
        _conditions(reading), reading.get("split"), language, bool(reading.get("distinct"))
    )
    corpus = Corpus(open_records(source, reading), reading, division)
    corpus.frame_index = source.index if hasattr(source, "iloc") else None
    return was_read(corpus)


def corpus_of_texts(texts: Sequence[str]) -> "Corpus":
    """Each string as one document, whatever it says."""
    return Corpus(list_records(texts), {}, Division())


class Corpus(Passes):
    """Documents, with their ids and metadata. `read_corpus` gives one.

    Any stage of documents takes it as its source. `len(corpus)` counts the documents, and `ids`,
    `texts()`, `tokens()` and `metadata()` give them in one order. `name` is what messages call
    the source, and `columns` are the names of its columns.
    """

    def __init__(self, records: Records, options: CorpusOptions, division: Division) -> None:
        super().__init__(records, division)
        self.text_columns = list(records.text_columns)
        """The columns that the text is from, named or recognised. Files and lists have none."""
        self.is_split = bool(options.get("split"))
        self._options = options
        self._origins: np.ndarray | None = None
        """In a subset: the row of the source that each row here is from."""
        self.frame_index: pd.Index | None = None
        """If the source was a DataFrame."""
        self._read_columns: dict[str, Column] = {}

    def __repr__(self) -> str:
        size = "" if self._outlines is None else f"{counted(len(self), 'document')} of "
        return f"<textbasket corpus: {size}{self.name}>"

    @cached_property
    def ids(self) -> pa.Array:
        """Each document's name, as an Arrow array. No two are the same."""
        return self._distinct[0] if self._distinct else document_ids(self._outlined())

    def texts(self) -> Iterator[str]:
        """Each document's text, in the order of `ids`."""
        for texts in self.map(_texts, "Reading"):
            yield from texts.to_pylist()

    def tokens(self, **options: Unpack[WordOptions]) -> Iterator[list[str]]:
        """Each document's words in order, as the stages count them.

        The word options apply: `stem`, `stopwords`, `language` and so on. A stage can pass all
        its options; those for reading, `min_df` and `max_df` change nothing here.
        """
        words = Words.of(check_reading(WordOptions, options, "tokens"))
        return chain.from_iterable(self.map_tokens(Tokens.as_lists, words, "Finding words"))

    def metadata(self) -> "pd.DataFrame":
        """A row for each document, with `doc` (its id) and the source's columns, as text."""
        from textbasket.writing.frames import to_frame

        columns = {column.name: column.labels() for column in self._columns(self.columns)}
        columns.pop("doc", None)
        return to_frame(pa.table({"doc": self.ids} | columns))

    @property
    def options(self) -> CorpusOptions:
        """How it was read."""
        return self._options

    @property
    def has_times(self) -> bool:
        """Whether a column was named or recognised as saying when each document is from."""
        return bool(self._options.get("time")) or any(self._records.shapes.values())

    def subset(self, kept: "ArrayLike") -> "Corpus":
        """The documents that are marked true, with their ids and metadata.

        `kept` has a boolean for each document, as in `corpus.metadata()["year"] == "2024"`.
        """
        marks = np.asarray(kept)
        if marks.dtype != bool or marks.shape != (len(self.held()),):
            raise UsageError(f"subset takes True or False for each of the {len(self):,} documents.")
        held = [
            batch.as_rows(np.flatnonzero(marks[own]), self.ids[own].filter(marks[own]))
            for batch, own in zip(self._batches or (), self._ranges(), strict=True)
            if marks[own].any() or not own.start
        ]
        subset = Corpus(self._records.holding(held), self._options, Division())
        subset._outlines = subset._hold(part(self.columns) for part in subset._parts())
        subset._checked, subset.language = self._checked, self.language
        subset._origins, subset.frame_index = self.source_rows[marks], self.frame_index
        return subset

    def column(self, name: str, flag: str) -> Column:
        """A value for each document: a column's, its `doc` or `language`, or a period's.

        `flag` is the option that named it, for the error if there is no such column.
        """
        if name.lower() == "doc" and not first_present(self.columns, [name]):
            return Column("doc", np.arange(len(self), dtype=np.int32), self.ids)
        if name.lower() == "language" and not first_present(self.columns, [name]):
            return groups_of(self.languages)
        if period := period_named(name, self.columns):
            return periods(self._times(f"{flag} {name}"), period)
        return self._columns([self._records.column(name, flag)])[0]

    def groups(self, by: str, flag: str = "--by") -> Column:
        """Each document's group, by one key or several. They are in order, and none lacks one."""
        columns = (self.column(key, flag) for key in keys_of(by, self.columns))
        return crossed(
            [naming_blanks(groups_of(one) if one.name in self.columns else one) for one in columns]
        )

    def meeting(self, conditions: Iterable[Condition], flag: str) -> np.ndarray:
        """Which documents meet all the conditions."""
        met = np.ones(1, bool)
        for one in either(conditions):
            if self._searches_text(one):
                met = met & np.concatenate(list(self.map(partial(_holding, one), "Searching")))
                continue
            column = self.column(one.column, flag)
            shapes = self.shapes if column.name in self.columns else None
            met = met & meeting_by_shape(one, column, shapes, self._options, self.name)
        return met

    def _searches_text(self, condition: Condition) -> bool:
        """The text is never gathered as a column. `text` names it, unless another has that name."""
        named = first_present(self.columns, [condition.column])
        is_text = [named] == self.text_columns if named else condition.column.lower() == "text"
        return is_text and "~" in condition.operator

    @cached_property
    def source_rows(self) -> np.ndarray:
        """The row or file that each document is from, counted from 0."""
        parts, before = [], 0
        for outline in self._outlined():
            before -= outline.continues
            rows = np.arange(outline.size) if outline.rows is None else outline.rows
            parts.append(rows.astype(np.int64) + before)
            before += outline.row_count
        own = np.concatenate(parts)
        return own if self._origins is None else self._origins[own]

    @cached_property
    def wholes(self) -> np.ndarray:
        """A number for each document, which the pieces that --split made of one text share.

        A file's lines are taken as separate texts, and so are the pieces of a source's only text.
        """
        are_listed = self._options.get("split") == "line" and not self.text_columns
        if self.is_split and not are_listed and np.diff(self.source_rows).any():
            return self.source_rows
        return np.arange(len(self))

    @cached_property
    def shapes(self) -> Column | None:
        """Where the files differ in columns or format: the first file of each document's shape."""
        files = list(self._records.shapes)
        return shape_column(files, self._outlined()) if len(files) > 1 else None

    def _times(self, need: str) -> Times:
        each = self._records.time_columns(self._options.get("time"), need)
        self._columns(list(dict.fromkeys(chain(*each))))  # In one pass.
        columns = [time_column(self._columns(names)) if names else None for names in each]
        return times_of(columns, self.shapes, self._options.get("date_format"), self.name)

    def _columns(self, names: Sequence[str]) -> list[Column]:
        if unread := [name for name in names if name not in self._read_columns]:
            parts = list(self.map(partial(_encoded, unread), "Reading", columns=unread))
            for name, pieces in zip(unread, zip(*parts, strict=True), strict=True):
                self._read_columns[name] = concatenate(pieces)
        return [self._read_columns[name] for name in names]

    def _parts(self) -> Iterator[Part]:
        masks, distinct = self._kept_rows or repeat(None), self._distinct
        split, language = self._division.split, self._sentence_language
        for number, (rows, kept) in enumerate(zip(self._records.parts(), masks, strict=False)):
            part = DocumentPart(rows, kept, split, language, number)
            yield KeptDocuments(part, distinct[1][number]) if distinct else part

    @cached_property
    def _sentence_language(self) -> str:
        if self._division.split == "sentence" and not self._division.language:
            return Corpus(self._records, self._options, Division()).language
        return self._division.language or "en"

    @cached_property
    def _distinct(self) -> tuple[pa.Array, list[np.ndarray]] | None:
        """For --distinct, after a pass of its own: the ids that stay, and each part's marks."""
        if not self._division.distinct:
            return None
        whole = Corpus(self._records, self._options, replace(self._division, distinct=False))
        whole._kept_rows = self._kept_rows
        kept = whole.copies().is_kept
        dropped = counted(len(kept) - int(kept.sum()), "copy", "copies")
        note(f"Dropped {dropped} of earlier documents (--distinct).", public=True)
        return whole.ids.filter(kept), [kept[own] for own in whole._ranges()]

    @cached_property
    def _kept_rows(self) -> list[np.ndarray] | None:
        """--where needs a pass of its own, since it takes a whole column to read a date."""
        conditions = self._division.where
        if not conditions:
            return None
        whole = Corpus(self._records, self._options, Division())
        with muted():
            searches = list(filter(whole._searches_text, conditions))
            others = [one for one in conditions if one not in searches]
            for condition in others:
                whole.column(condition.column, "--where")
            found = whole.meeting(searches, "--where")
        kept = found & whole.meeting(others, "--where")
        if dropped := len(kept) - int(kept.sum()):
            met = " and ".join(map(str, conditions))
            said = f"Dropped {counted(dropped, 'row')} outside --where"
            note(f"{said} {met}.", public=f"{said}.")
        return [kept[own] for own in whole._ranges()]

    def _reread(self, reading: CorpusOptions, language: str | None) -> "Corpus":
        """With the reading options that were given again, applied to the rows as first read."""
        new = {name: one for name, one in reading.items() if one and one != self._options.get(name)}
        changed, before = cast(CorpusOptions, new), self._division
        division = Division(
            (*before.where, *_conditions(changed)),
            changed.get("split") or before.split,
            language or before.language,
            bool(changed.get("distinct")) or before.distinct,
        )
        if not changed and (division.split != "sentence" or division == before):
            return self
        if fixed := [name for name in _ABOUT_BYTES if name in changed]:
            raise UsageError(
                f"This corpus has been read, so {fixed[0]} comes too late. Give it to read_corpus."
            )
        records, text, id_name = self.held()._records, changed.get("text"), changed.get("id")
        if text or id_name:
            names = [text] if first_present(self.columns, [text or ""]) else (text or "").split(",")
            texts = [self.column(name.strip(), "--text").name for name in names if name]
            records = records.with_roles(texts, id_name and self.column(id_name, "--id").name)
        options = self._options | changed
        options["where"] = (*_conditions(self._options), *_conditions(changed))
        again = Corpus(records, options, division)
        again._origins, again.frame_index = self._origins, self.frame_index
        return again.held()


def _conditions(options: CorpusOptions) -> tuple[Condition, ...]:
    return either(cast(Sequence[Condition], with_matcher(options).get("where") or ()))


def _holding(condition: Condition, batch: Batch) -> np.ndarray:
    return np.asarray(texts_holding(condition.value, batch.texts) == (condition.operator == "~"))


def _texts(batch: Batch) -> pa.Array:
    return batch.texts


def _encoded(names: Sequence[str], batch: Batch) -> list[Column]:
    return [encode(name, batch.column(name)) for name in names]
