"""The texts behind a report's topics: typical ones, samples, and a map."""

from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.core.notes import counted, muted
from textbasket.core.result import Result
from textbasket.core.run import current_run
from textbasket.reporting.blocks import Passages, Quote, TextMap
from textbasket.reporting.excerpts import Excerpts, Hits, Wanted
from textbasket.reporting.sections.quoting import FOR_EACH, excerpts, excerpts_of, sources
from textbasket.reporting.study import Study
from textbasket.reporting.views import real_words, topic_label
from textbasket.text.corpus.corpus import Corpus
from textbasket.text.embeddings.embedding import Embedder
from textbasket.text.options import NO_SUBJECTS
from textbasket.text.tables import shortened
from textbasket.text.words.markup import without_markup

_TYPICAL, _ROOM = 3, 350_000
_CLOSE = 0.45
_MOST_DOTS, _DOT_CHARACTERS = 800, 600


class TopicTexts:
    """A text belongs to its heaviest topic. A topic with no text, or no word, is left out."""

    def __init__(self, study: Study[Corpus], corpus: Corpus, unit: str, result: Result) -> None:
        self.corpus, self._study, self._unit = corpus, study, unit
        main = result.table("main")
        self.main, self._weights = (main[n].fill_null(0).to_numpy() for n in ("topic", "weight"))
        self._words = [
            (row["topic"], row["term"], row[real_words(table)])
            for table in map(result.table, ("terms", "distinctive"))
            for row in table.to_pylist()
        ]
        filled = np.intersect1d(self.main, [topic for topic, _, _ in self._words])
        self.overview = result.table("topics").filter(pc.field("topic").isin(filled))
        self.labels = {row["topic"]: topic_label(row) for row in self.overview.to_pylist()}
        self.names = {row["topic"]: row["name"] for row in self.overview.to_pylist()}

    @cached_property
    def _texts(self) -> Excerpts:
        if self.corpus is self._study.source:
            return self._study.once(excerpts)
        return excerpts_of(self._study, self.corpus, sources(self._study, self.corpus), self._unit)

    @cached_property
    def _of_words(self) -> dict[str, Hits]:
        words = {word: term for _, term, word in self._words}
        return dict(zip(words, self._texts.of_terms(list(words.values())), strict=True))

    @cached_property
    def _of_topics(self) -> dict[int, Hits]:
        """Each topic's words, in its own texts."""
        found = {}
        for topic in self.labels:
            words = dict.fromkeys(word for own, _, word in self._words if own == topic)
            hits = Hits(
                *map(np.concatenate, zip(*map(self._of_words.__getitem__, words), strict=True))
            )
            found[topic] = hits.take(self.main[self._texts.documents_at(hits.starts)] == topic)
        return found

    @cached_property
    def vectors(self) -> np.ndarray:
        """Those that topics by meaning were found in, which are still at hand."""
        options = self._study.options
        with muted():
            embedder = Embedder.of({}, options["drop"] or NO_SUBJECTS, options["language"])
            return embedder.of_corpus(self.corpus)

    def families(self) -> list[list[int]]:
        """Topics by meaning that may be parts of one subject, since their centres are close."""
        from scipy.sparse.csgraph import connected_components

        topics = np.array(list(self.labels))
        centres = np.array([self.vectors[self.main == topic].mean(axis=0) for topic in topics])
        centres -= self.vectors[self.main > 0].mean(axis=0)
        lengths = np.linalg.norm(centres, axis=1)
        count, family = connected_components(
            centres @ centres.T > _CLOSE * np.outer(lengths, lengths)
        )
        members = (topics[family == number].tolist() for number in range(count))
        return [some for some in members if len(some) > 1]

    def typical(self) -> dict[int, list[Quote]]:
        return {topic: self._typical(hits) for topic, hits in self._of_topics.items()}

    def _typical(self, hits: Hits) -> list[Quote]:
        """The passages that have most of the topic's words, in texts that are most about it."""
        passages = self._texts.passages_at(hits.starts)
        distinct = np.unique(passages << 32 | hits.labels, return_index=True)[1]
        found, firsts, words = np.unique(passages[distinct], return_index=True, return_counts=True)
        documents = self._texts.documents_at(hits.starts[distinct[firsts]])
        best = np.argsort(-np.sqrt(words) * self._weights[documents], kind="stable")
        best = best[np.sort(np.unique(documents[best], return_index=True)[1])]
        quotes = (self._texts.quote(passage, hits) for passage in found[best[: 5 * _TYPICAL]])
        return list({quote.text: quote for quote in quotes}.values())[:_TYPICAL]

    def passages(self) -> list[Passages]:
        where = " that are mainly about this topic and hold its words"
        wanted = [
            Wanted(self.labels[topic], hits, FOR_EACH, where=where)
            for topic, hits in self._of_topics.items()
        ]
        wanted += [  # As the findings name them.
            Wanted(self.names[topic], hits, FOR_EACH, f"topic {topic}", where)
            for topic, hits in self._of_topics.items()
        ]
        wanted += [Wanted(word, hits, FOR_EACH) for word, hits in self._of_words.items()]
        return self._texts.sampled(wanted, _ROOM)


def text_map(study: Study[Corpus], texts: TopicTexts) -> TextMap:
    from sklearn.manifold import TSNE
    from threadpoolctl import threadpool_limits

    corpus, seed, vectors = texts.corpus, current_run().seed, texts.vectors
    placed = np.flatnonzero(np.isin(texts.main, list(texts.labels)))
    rows = np.sort(np.random.default_rng(seed).permutation(placed)[:_MOST_DOTS])
    neighbours = min(30, len(rows) / 4)
    with threadpool_limits(1):  # Or the dots would differ from one machine to the next.
        layout = TSNE(perplexity=neighbours, random_state=seed).fit_transform(vectors[rows])
    x, y = layout.astype(float).round(2).T.tolist()
    which = f"a random {len(rows):,} of " * (len(rows) < len(placed)) + counted(len(placed), "text")
    caption = (
        f"A dot for each of {which}, laid out by t-SNE. Close dots mean much the same; the "
        "directions and the longer distances mean nothing. A name in the key picks out its dots."
    )
    names = list(map(str, sources(study, corpus).take(rows).to_pylist()))
    quotes = []
    if not study.options["no_excerpts"]:
        whole = without_markup(pa.array(corpus.texts(), pa.string()).take(rows)).to_pylist()
        quotes = [
            Quote(shortened(text, _DOT_CHARACTERS), name)
            for text, name in zip(whole, names, strict=True)
        ]
    groups = [texts.labels[topic] for topic in texts.main[rows]]
    return TextMap("A map of the texts", caption, x, y, groups, quotes, names)
