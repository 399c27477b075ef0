"""Passes over a corpus: a part at a time from its source, or over what is held in memory."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain, islice, pairwise, repeat
from operator import methodcaller
from typing import Self, TypeVar

import numpy as np
import pyarrow as pa

from textbasket.execution.shards import map_parts
from textbasket.reading.values.column import Column
from textbasket.text.corpus.parts import Batch, Division, Outline
from textbasket.text.corpus.records import Records
from textbasket.text.corpus.summary import note_reading
from textbasket.text.duplicates.search import Copies, find_copies
from textbasket.text.duplicates.shingles import Shingles, shingles_of
from textbasket.text.options import COPY_SCORE
from textbasket.text.recognition.choosing import corpus_language
from textbasket.text.recognition.evidence import known_languages
from textbasket.text.recognition.remarks import remark_on_languages
from textbasket.text.words.settings import Words

R = TypeVar("R")
Part = Callable[[Sequence[str]], Batch]
_Task = tuple[Part, tuple[np.ndarray, ...]]

_SAMPLED_PARTS = 4
# The corpus's language is that of its first part, or of a few if they are small.
_OPENING_PARTS, _OPENING_DOCUMENTS = 8, 30


class Passes(ABC):
    """The part of `Corpus` that runs work on its documents, and learns their size and language."""

    def __init__(self, records: Records, division: Division) -> None:
        self.name, self.columns = records.name, records.columns
        self._records, self._division = records, division
        self._batches: list[Batch] | None = None
        self._outlines: list[Outline] | None = None
        self._opening: list[Batch] = []
        self._checked: set[Words] = set()

    @abstractmethod
    def _parts(self) -> Iterator[Part]:
        """The source's parts, as the reading options choose and cut their documents."""

    def __len__(self) -> int:
        return sum(outline.size for outline in self._outlined())

    def held(self, *, tokens: bool = True) -> Self:
        """The same documents in memory. Their `tokens` are kept from one stage to the next."""
        if self._batches is None:
            read = methodcaller("__call__", self.columns)
            held = list(map_parts(read, self._records.parts(), "Reading"))
            self._records = self._records.holding(held)
            self._finish(self._hold(map_parts(read, self._parts(), "Reading"), tokens))
        return self

    def _hold(self, batches: Iterable[Batch], tokens: bool = True) -> list[Outline]:
        self._batches = [replace(batch, keeps_tokens=tokens) for batch in batches]
        return [batch.outline for batch in self._batches]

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
            shares = [(per_document[own],) for own in self._ranges()]
        opening = [] if columns else self._opening
        unread: Iterable[Part] = chain(opening, islice(self._parts(), len(opening), None))
        tasks: Iterable[_Task] = zip(self._batches or unread, shares, strict=False)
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
        words = self.settled(words)
        if words.lemma:
            from textbasket.text.words.lemmas import lemmatizer

            lemmatizer(words.lemma)  # Any download is then done once, and before the threads.
        documents = np.zeros(len(known_languages()), np.int64)
        for languages, results in self.map(partial(_with_tokens, work, words), label, per_document):
            documents += np.bincount(languages, minlength=len(documents))
            yield from results
        if words not in self._checked:
            self._checked.add(words)
            filled = [outline.sample for outline in self._outlined() if outline.sample]
            sample = "\n".join(filled[:: len(filled) // _SAMPLED_PARTS + 1])
            remark_on_languages(sample, words, documents)

    def settled(self, words: Words) -> Words:
        """With the corpus's language in them, if none was named."""
        return words.for_corpus(self.language) if words.recognition == "pending" else words

    @cached_property
    def language(self) -> str:
        """The code of the commonest language among the first documents; "en" if they show none."""
        read = methodcaller("__call__", ())
        opening: list[Batch] = []
        parts: Iterable[Part] = self._batches or self._parts()
        for part in islice(parts, _OPENING_PARTS):
            opening += [part(())] if self._batches else map_parts(read, [part], "Reading")
            if sum(len(batch.texts) for batch in opening) >= _OPENING_DOCUMENTS:
                break
        self._opening = opening  # So that the next pass need not read them again.
        return corpus_language([batch.texts for batch in opening])

    @cached_property
    def languages(self) -> Column:
        """The language that is recognised for each document, whatever --language says."""
        work = methodcaller("languages", self.language)
        places = np.concatenate(list(self.map(work, "Recognising languages")), dtype=np.int32)
        return Column("language", places, pa.array(known_languages())).compacted()

    def copies(self, min_score: float = COPY_SCORE) -> Copies:
        """Which documents are copies of earlier ones, as `duplicates` finds them."""
        return find_copies(self.map(_shingles, "Reading"), min_score)

    def _ranges(self) -> list[slice]:
        ends = np.cumsum([0, *(outline.size for outline in self._outlined())]).tolist()
        return [slice(*pair) for pair in pairwise(ends)]

    def _outlined(self) -> list[Outline]:
        if self._outlines is None:
            list(self.map(bool, "Reading"))
        return self._outlines or []

    def _finish(self, outlines: list[Outline]) -> None:
        """After the first whole pass, say what was read."""
        if self._outlines is None:
            if not self._division.distinct:  # Its own pass has said so.
                note_reading(self._records, outlines, filtered=bool(self._division.where))
            self._outlines = outlines


def _work_on(work: Callable[..., R], columns: Sequence[str], task: _Task) -> tuple[Outline, R]:
    part, share = task
    batch = part(columns)
    return batch.outline, work(batch, *share)


def _with_tokens(
    work: Callable[..., R], words: Words, batch: Batch, *share: np.ndarray
) -> tuple[np.ndarray, list[R]]:
    """The documents' languages, if they are recognised, and the work's results."""
    results = [work(tokens, *(one[own] for one in share)) for own, tokens in batch.tokens(words)]
    is_named = words.recognition == "off"
    return np.empty(0, np.uint8) if is_named else batch.languages(words.language), results


def _shingles(batch: Batch) -> Shingles:
    return shingles_of(batch.texts)
