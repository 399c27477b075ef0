"""The tables of `topics`, which are the same for every method."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.reading.values.column import Column
from textbasket.text.analyses.shares import mean_shares
from textbasket.text.corpus.corpus import Corpus
from textbasket.text.corpus.parts import Batch
from textbasket.text.tables import labels, shortened, with_groups
from textbasket.text.topics.coherence import TOP_TERMS
from textbasket.text.topics.model import TopicModel
from textbasket.text.topics.naming import names_from_texts, topic_names

_RELEVANCE = 0.6
"""The weight of a term's probability against its lift (Sievert and Shirley, "LDAvis", 2014)."""
_TYPICAL_DOCUMENTS, _TYPICAL_LENGTH = 5, 20
_EXCERPT = 200


@dataclass(frozen=True)
class TopicTables:
    model: TopicModel
    corpus: Corpus
    rows: np.ndarray
    """The documents that have weights."""
    lengths: np.ndarray
    weights: np.ndarray
    """Those documents x the topics, in the order of their numbers."""
    per_topic: int
    is_fitted_here: bool

    @cached_property
    def names(self) -> list[str]:
        """A saved model's names never depend on the documents that it is given."""
        if self.is_fitted_here:
            return names_from_texts(self.model, self.corpus, self.rows, self.weights)
        return self.model.names or topic_names(self.model)

    def by_name(self) -> dict[str, Callable[[], pa.Table]]:
        tables = self.topics, self.terms, self.documents, self.distinctive, self.typical
        return {table.__name__: table for table in (*tables, self.skipped, self.main)}

    def topics(self) -> pa.Table:
        model = self.model
        leading = [model.terms.take(model.fit.top_terms(row, TOP_TERMS)) for row in model.order]
        return pa.table(
            {
                "topic": self._numbers(),
                "share": self.weights.sum(axis=0) / max(len(self.rows), 1),
                "coherence": model.coherence[model.order],
                "terms": pa.array([one.to_pylist() for one in leading], pa.list_(pa.string())),
                "name": self.names,
                "word_share": np.einsum("d,dk->k", self.lengths, self.weights)
                / max(self.lengths.sum(), 1),
            }
        )

    def terms(self) -> pa.Table:
        return self._term_table(by_relevance=False)

    def distinctive(self) -> pa.Table:
        return self._term_table(by_relevance=True)

    def documents(self) -> pa.Table:
        return pa.table(
            {
                "doc": labels(self.rows.repeat(len(self.model.order)), self.corpus.ids),
                "topic": np.tile(self._numbers(), len(self.rows)),
                "weight": self.weights.reshape(-1),
            }
        )

    def main(self) -> pa.Table:
        topics, weights = np.zeros(len(self.corpus), np.int64), np.zeros(len(self.corpus))
        topics[self.rows] = self.weights.argmax(axis=1) + 1
        weights[self.rows] = self.weights.max(axis=1)
        return pa.table(
            {
                "doc": labels(np.arange(len(topics)), self.corpus.ids),
                "topic": pa.array(topics, mask=topics == 0),
                "weight": pa.array(weights, mask=topics == 0),
            }
        )

    def groups(self, groups: Column) -> pa.Table:
        size, numbers = len(groups.values), self._numbers()
        columns = (
            {"topic": np.tile(numbers, size)}
            | mean_shares(self.corpus, groups, self.rows, self.weights, self.lengths)
            | {"name": pa.array(self.names).take(np.tile(numbers - 1, size))}
        )
        return with_groups(groups, np.arange(size).repeat(len(numbers)), columns)

    def typical(self) -> pa.Table:
        # A document of two words can be wholly about one topic, and show nothing of it.
        shortest = min(np.median(self.lengths), _TYPICAL_LENGTH) if len(self.rows) else 0
        long = np.flatnonzero(self.lengths >= shortest)
        best = [
            long[np.argsort(-column[long], kind="stable")[:_TYPICAL_DOCUMENTS]]
            for column in self.weights.T
        ]
        places, topics = np.concatenate(best), self._numbers().repeat(len(best[0]))
        rows = self.rows[places]
        wanted = np.zeros(len(self.corpus), bool)
        wanted[rows] = True
        excerpts = [one for part in self.corpus.map(_excerpts, "Excerpts", wanted) for one in part]
        return pa.table(
            {
                "topic": topics,
                "doc": labels(rows, self.corpus.ids),
                "weight": self.weights[places, topics - 1],
                "excerpt": pa.array(excerpts, pa.string()).take(np.cumsum(wanted)[rows] - 1),
            }
        )

    def skipped(self) -> pa.Table:
        rows = np.setdiff1d(np.arange(len(self.corpus)), self.rows)
        return pa.table({"doc": labels(rows, self.corpus.ids)})

    def _numbers(self) -> np.ndarray:
        return np.arange(1, len(self.model.order) + 1)

    def _term_table(self, by_relevance: bool) -> pa.Table:
        model = self.model
        in_corpus = np.log(model.term_counts / model.term_counts.sum())
        chosen, weights, relevances = [], [], []
        for row in model.order:
            weight = model.fit.term_weights(row)
            with np.errstate(divide="ignore"):
                relevance = np.log(weight) - (1 - _RELEVANCE) * in_corpus
            top = model.fit.top_terms(row, self.per_topic, relevance if by_relevance else None)
            chosen.append(top)
            weights.append(weight[top])
            relevances.append(relevance[top])
        places = np.concatenate(chosen)
        columns = {
            "topic": self._numbers().repeat([len(top) for top in chosen]),
            "term": labels(places, model.terms),
            "weight": np.concatenate(weights),
        }
        if by_relevance:
            columns["relevance"] = np.concatenate(relevances)
        if model.real_words is not None:
            columns["word"] = labels(places, model.real_words)
        return pa.table(columns)


def _excerpts(batch: Batch, wanted: np.ndarray) -> list[str]:
    starts = pc.utf8_slice_codeunits(batch.texts.filter(wanted), 0, 20 * _EXCERPT)
    return [shortened(" ".join(text.split()), _EXCERPT) for text in starts.to_pylist()]
