"""A corpus as passages, and seeded samples of those that hold a word, a phrase or a name."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from textbasket.core.notes import counted
from textbasket.core.run import current_run
from textbasket.reading.values.column import places_in
from textbasket.reporting.blocks import Passages, Quote
from textbasket.text.corpus.corpus import Corpus
from textbasket.text.queries.matching import Matcher, Matches
from textbasket.text.queries.parsing import as_queries
from textbasket.text.words.settings import Words
from textbasket.text.words.tokens import NONE, Tokens

_PASSAGE_BYTES = 600
"""About. A document of up to twice as many stays whole."""
_BYTES_PER_QUOTE, _BYTES_PER_MARK = 25, 10


class Hits(NamedTuple):
    """A row for each match: of which label, and at which bytes of all the texts end to end."""

    labels: np.ndarray
    starts: np.ndarray
    ends: np.ndarray

    def take(self, chosen: np.ndarray) -> "Hits":
        return Hits(*(one[chosen] for one in self))

    def each(self, count: int) -> list["Hits"]:
        """Those of each label."""
        order = np.lexsort((self.starts, self.labels))
        edges = np.searchsorted(self.labels[order], np.arange(count + 1))
        return [self.take(order[edges[n] : edges[n + 1]]) for n in range(count)]


class Wanted(NamedTuple):
    label: str
    hits: Hits
    most: int
    within: str = ""
    where: str = ""
    """Which documents were searched, if not all."""


class Excerpts:
    """The passages have one random order, and a sample is the first that hold its label.

    So each sample is a fair one, and yet they overlap, which keeps the page small.
    """

    def __init__(self, corpus: Corpus, words: Words, sources: pa.Array, unit: str) -> None:
        self.words, self._sources, self._unit = words, sources, unit
        self._parts: list[Tokens] = list(corpus.map_tokens(lambda own: own, words, "Passages"))
        self._origins = np.cumsum([0, *(int(part.text.bounds[-1]) for part in self._parts)])
        self.document_starts = self._joined(lambda part: part.text.bounds[:-1])
        self._bounds = np.unique(
            np.concatenate([self.document_starts, self._joined(_cuts), self._origins])
        )
        self._turns = np.random.default_rng(current_run().seed).permutation(len(self._bounds))
        self._on_page: set[int] = set()

    def _joined(self, offsets: Callable[[Tokens], np.ndarray]) -> np.ndarray:
        pairs = zip(self._parts, self._origins, strict=False)
        return np.concatenate([offsets(part).astype(np.int64) + at for part, at in pairs])

    def documents_at(self, offsets: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.document_starts, offsets, "right") - 1

    def passages_at(self, offsets: np.ndarray) -> np.ndarray:
        return np.searchsorted(self._bounds, offsets, "right") - 1

    def matching(self, find: Callable[[Tokens], Matches]) -> Hits:
        found = []
        for part, origin in zip(self._parts, self._origins, strict=False):
            (firsts, lasts, labels), (starts, ends, _) = find(part), part.spans
            found.append((labels, origin + starts[firsts], origin + ends[lasts]))
        return Hits(*map(np.concatenate, zip(*found, strict=True)))

    def of_terms(self, terms: Sequence[str]) -> list[Hits]:
        """The very tokens that `terms` counts."""
        distinct = {term: place for place, term in enumerate(dict.fromkeys(terms))}

        def find(tokens: Tokens) -> Matches:
            places = places_in(pa.array(list(distinct), tokens.terms.type), tokens.terms)
            labels = np.append(places, NONE)[tokens.counted_term_of][tokens.ids]
            found = np.flatnonzero(labels >= 0)
            return Matches(found, found, labels[found])

        each = self.matching(find).each(len(distinct))
        return [each[distinct[term]] for term in terms]

    def of_phrases(self, phrases: Sequence[str]) -> dict[str, Hits]:
        """As `kwic` finds them, and without any that it would refuse."""
        if not phrases:
            return {}
        queries = as_queries(pa.array(phrases, pa.string()), self.words)
        if queries.faults:
            return self.of_phrases(
                [one for n, one in enumerate(phrases) if n not in queries.faults]
            )
        found = self.matching(Matcher(queries, self.words).matches)
        return dict(zip(phrases, found.each(len(phrases)), strict=True))

    def quote(self, passage: int, hits: Hits | None = None) -> Quote:
        """With those of the hits marked that start in it."""
        start, end = self._bounds[passage : passage + 2]
        part = int(np.searchsorted(self._origins, start, "right")) - 1
        raw = self._parts[part].text.bytes[start - self._origins[part] :][: end - start].tobytes()
        document, following = self.documents_at(np.array([start, end]))
        before = "… " * int(start > self.document_starts[document])
        after = " …" * int(following == document and end < self._origins[-1])

        def characters(offset: int) -> int:
            return len(before) + len(raw[: offset - start].decode(errors="ignore"))

        own = hits and hits.take((start <= hits.starts) & (hits.starts < end))
        spans = sorted(zip(own.starts, own.ends, strict=True)) if own else []
        text = before + raw.decode().rstrip()
        marks = [(characters(first), min(characters(last), len(text))) for first, last in spans]
        return Quote(text + after, str(self._sources[document].as_py()), marks)

    def sampled(self, wanted: Sequence[Wanted], room: int) -> list[Passages]:
        """Within about so many bytes. Each label gets one passage before any gets a second."""
        holders = [np.unique(self.passages_at(one.hits.starts)) for one in wanted]
        drawn = [
            some[np.argsort(self._turns[some])[: one.most]].tolist()
            for one, some in zip(wanted, holders, strict=True)
        ]
        quotes: list[dict[int, Quote]] = [{} for _ in wanted]
        for turn in range(max(map(len, drawn), default=0)):
            for one, some, own in zip(wanted, drawn, quotes, strict=True):
                if len(own) == turn < len(some) and self._cost(some[turn]) < room:
                    own[some[turn]] = quote = self.quote(some[turn], one.hits)
                    room -= self._cost(some[turn]) + len(quote.source.encode())
                    room -= _BYTES_PER_MARK * len(quote.marks)
                    self._on_page.add(some[turn])
        return [
            Passages(
                one.label,
                self._summary(one, len(some), len(own)),
                [own[passage] for passage in sorted(own)],
                one.within,
            )
            for one, some, own in zip(wanted, holders, quotes, strict=True)
            if len(some)
        ]

    def _cost(self, passage: int) -> int:
        size = int(self._bounds[passage + 1] - self._bounds[passage])
        return _BYTES_PER_QUOTE + size * (passage not in self._on_page)

    def _summary(self, wanted: Wanted, passages: int, shown: int) -> str:
        documents = len(np.unique(self.documents_at(wanted.hits.starts)))
        matches = counted(len(wanted.hits.starts), "match", "matches")
        total = f"{matches} in {counted(documents, self._unit)}{wanted.where}."
        if shown == passages:
            return f"{total} All are shown."
        if not shown:
            return f"{total} The page has no room for them."
        return f"{total} A random sample: {shown:,} of {counted(passages, 'passage')}."


def _cuts(tokens: Tokens) -> np.ndarray:
    """In each later stretch of a long document: its first sentence, or else its first token."""
    starts, bounds = tokens.spans.starts, tokens.text.bounds
    sizes = np.diff(tokens.firsts)
    origins, lengths = np.repeat(bounds[:-1], sizes), np.repeat(np.diff(bounds), sizes)
    stretch = (starts - origins) // _PASSAGE_BYTES
    places = np.flatnonzero((stretch > 0) & (stretch < lengths // _PASSAGE_BYTES))
    if not len(places):
        return places
    opens = np.zeros(len(starts), bool)
    opens[tokens.sentence_starts()] = True
    places = places[np.argsort(~opens[places], kind="stable")]
    keys = origins[places] + stretch[places] * _PASSAGE_BYTES
    return np.asarray(starts[places[np.unique(keys, return_index=True)[1]]])
