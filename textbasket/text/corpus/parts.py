"""A corpus a part at a time. Parts, and the functions mapped over them, can be pickled."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.core.values import Condition
from textbasket.text.recognition.choosing import document_languages
from textbasket.text.recognition.mixing import mixed_tokens
from textbasket.text.words.sentences import split_texts
from textbasket.text.words.settings import Words
from textbasket.text.words.tokens import Tokens, tokens_of

PART_BYTES = 1 << 21
RUN_BYTES = 1 << 19
# Past this many parts the result outweighs the tokens, and short runs would only cost time.
PARTS_IN_SHORT_RUNS = 16
# Keys that no header can have.
TEXT, ID = "\0text", "\0id"
_SAMPLED_DOCUMENTS, _SAMPLED_CHARACTERS = 64, 6000


@dataclass
class TextRows:
    """Rows of a source: TEXT, ID if it has ids, and whichever wanted columns it has."""

    columns: dict[str, pa.Array]
    remarks: Counter[str] = field(default_factory=Counter)
    unreadable: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    lines_before: int = 0
    """Above 0 if the one row goes on from the last part's."""
    shape: str = ""
    """For a table's rows: the first file that has the same columns and format."""

    def __call__(self, columns: Sequence[str]) -> "TextRows":
        """Rows that have been read serve as their own part."""
        return self


RowPart = Callable[[Sequence[str]], TextRows]


def joined(texts: Sequence[pa.Array]) -> pa.Array:
    """Several text columns as one, a paragraph each."""
    texts = [text.fill_null("") if text.null_count else text for text in texts]
    return texts[0] if len(texts) == 1 else pc.binary_join_element_wise(*texts, "\n\n")


def runs(lengths: np.ndarray, size: int) -> list[slice]:
    """Texts of these lengths, in even runs of about that size. No texts make one empty run."""
    ends = np.cumsum(lengths, dtype=np.int64)
    total = int(lengths.sum())
    marks = np.linspace(0, total, max(round(total / size), 1), endpoint=False)
    firsts = sorted({0, *np.searchsorted(ends, marks[1:], "right").tolist()})
    return [slice(*pair) for pair in pairwise([*firsts, len(lengths)])]


def list_runs(lengths: np.ndarray) -> list[slice]:
    """A list's parts are copies, so they are as short as runs unless the list is long."""
    is_long = lengths.sum() > 2 * PARTS_IN_SHORT_RUNS * PART_BYTES
    return runs(lengths, PART_BYTES if is_long else RUN_BYTES)


@dataclass(frozen=True)
class Outline:
    """What the corpus keeps of a batch when the text has gone."""

    size: int
    row_count: int
    rows: np.ndarray | None
    """The row that each document is from, unless every row is one document."""
    pieces: np.ndarray | None
    ids: pa.Array | None
    """One a row."""
    sample: str
    remarks: Counter[str]
    unreadable: list[str]
    warnings: list[str]
    continues: bool
    shape: str


@dataclass(frozen=True)
class Batch:
    """The documents of one part."""

    texts: pa.Array
    outline: Outline
    _source: TextRows
    _run_bytes: int
    keeps_tokens: bool = False
    _tokens: dict[tuple[Words, int], Tokens] = field(default_factory=dict, compare=False)
    _languages: dict[str, np.ndarray] = field(default_factory=dict, compare=False)

    def __call__(self, columns: Sequence[str]) -> "Batch":
        return self

    def __getstate__(self) -> dict[str, Any]:
        # Another process must learn the text's characters itself, which it does as it scans.
        return vars(self) | {"_tokens": {}}

    def column(self, name: str) -> pa.Array:
        """A column that was asked for, with a value for each document."""
        values = self._source.columns.get(name)
        if values is None:
            return pa.nulls(len(self.texts), pa.string())
        return values if self.outline.rows is None else values.take(self.outline.rows)

    def as_rows(self, documents: np.ndarray, ids: pa.Array) -> TextRows:
        """Some of the documents, each as a row of its own under the given id."""
        rows = documents if self.outline.rows is None else self.outline.rows[documents]
        others = self._source.columns.keys() - {TEXT, ID}
        columns = {name: self._source.columns[name].take(rows) for name in others}
        return TextRows(
            columns | {TEXT: self.texts.take(documents), ID: ids}, shape=self.outline.shape
        )

    def languages(self, usual: str) -> np.ndarray:
        """Each document's place in `known_languages()`, in a corpus of that language."""
        if usual not in self._languages:
            self._languages[usual] = document_languages(self.texts, usual)
        return self._languages[usual]

    def tokens(self, words: Words) -> Iterator[tuple[slice, Tokens]]:
        """Of a few documents at a time, since tokens take several times the room of their text."""
        for own in runs(pc.binary_length(self.texts).to_numpy(), self._run_bytes):
            tokens = self._tokens.get((words, own.start)) or self._found_tokens(own, words)
            if self.keeps_tokens:
                self._tokens[words, own.start] = tokens
            yield own, tokens

    def _found_tokens(self, own: slice, words: Words) -> Tokens:
        if words.recognition == "off":
            return tokens_of(self.texts[own], words)
        places = self.languages(words.language)[own]
        return mixed_tokens(self.texts[own], words, places)


@dataclass(frozen=True)
class Division:
    """How rows become documents."""

    where: tuple[Condition, ...] = ()
    split: str | None = None
    language: str | None = None
    """Whose rules end a sentence, if not those of the language that is recognised."""
    distinct: bool = False


@dataclass(frozen=True)
class DocumentPart:
    """Rows, with --where and --split applied."""

    read: RowPart
    kept: np.ndarray | None
    split: str | None
    language: str
    number: int

    def __call__(self, columns: Sequence[str]) -> Batch:
        text_rows = self.read(columns)
        texts = text_rows.columns[TEXT]
        row_count, rows, pieces = len(texts), None, None
        if self.kept is not None:
            rows = np.flatnonzero(self.kept)
            texts = texts.take(rows)
        if self.split:
            texts, owners, pieces = split_texts(texts, self.split, self.language)
            rows = owners if rows is None else rows[owners]
            pieces += text_rows.lines_before if self.split == "line" else 0
        outline = Outline(
            len(texts),
            row_count,
            rows,
            pieces,
            text_rows.columns.get(ID),
            _sample(texts),
            text_rows.remarks,
            text_rows.unreadable,
            text_rows.warnings,
            continues=text_rows.lines_before > 0 and self.split != "line",
            shape=text_rows.shape,
        )
        run_bytes = RUN_BYTES if self.number < PARTS_IN_SHORT_RUNS else 2 * PART_BYTES
        return Batch(texts, outline, text_rows, run_bytes)


@dataclass(frozen=True)
class KeptDocuments:
    """A part, with only the documents that are marked true."""

    part: DocumentPart
    kept: np.ndarray

    def __call__(self, columns: Sequence[str]) -> Batch:
        batch, documents = self.part(columns), np.flatnonzero(self.kept)
        rows = documents if batch.outline.rows is None else batch.outline.rows[documents]
        outline = replace(batch.outline, size=len(documents), rows=rows, pieces=None)
        return replace(batch, texts=batch.texts.take(documents), outline=outline)


def _sample(texts: pa.Array) -> str:
    some = texts.take(np.arange(0, len(texts), len(texts) // _SAMPLED_DOCUMENTS + 1))
    return "\n".join(
        pc.utf8_slice_codeunits(some, 0, _SAMPLED_CHARACTERS // max(len(some), 1)).to_pylist()
    )
