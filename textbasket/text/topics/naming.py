"""A short name for each topic: its most telling words, in the phrases that they are used in."""

from dataclasses import replace
from itertools import pairwise, product

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.core.notes import muted
from textbasket.text.corpus.corpus import Corpus, corpus_of_texts
from textbasket.text.corpus.parts import Batch
from textbasket.text.counting.matrix import TermMatrix, count_matrix
from textbasket.text.topics.model import TopicModel
from textbasket.text.words.settings import Words

_LONGEST_PHRASE, _WORDS_IN_A_NAME, _CANDIDATES = 3, 3, 12
_MOST_TEXTS, _MOST_CHARACTERS, _CHARACTERS_OF_A_TEXT = 150, 20_000, 2000
_FEWEST_USES, _SHARE_OF_A_WORD = 3, 0.3
_ROOT = 4
_WEAK, _STRONG = 0.12, 0.3
"""Against the most telling word: one that adds little, and one that earns a second part."""
_FILLERS = frozenset(
    """get gets getting got go going went come came make made take took use used using need want
    think know try tried trying keep say said like one thing things way please help""".split()  # noqa: SIM905
)
"""No stop words, but in a name they say nothing."""

Phrases = dict[str, tuple[int, str]]
"""For each term: in how many of a topic's texts it is, and how it is written."""


def topic_names(model: TopicModel, phrases: list[Phrases] | None = None) -> list[str]:
    """In the order of the topics' numbers. No two are the same, if their words allow that."""
    in_corpus = model.term_counts / model.term_counts.sum()
    shown = model.terms if model.real_words is None else model.real_words
    names: list[str] = []
    for number, row in enumerate(model.order):
        weights = model.fit.term_weights(row)
        telling = weights * np.log(np.maximum(weights, 1e-12) / in_corpus)
        top = model.fit.top_terms(row, _CANDIDATES, telling)
        terms = zip(model.terms.take(top).to_pylist(), shown.take(top).to_pylist(), strict=True)
        found = phrases[number] if phrases else {}
        candidates = [
            (_as_used(term, written, found), float(strength))
            for (term, written), strength in zip(terms, telling[top], strict=True)
            if written.lower() not in _FILLERS
        ]
        names.append(_name(candidates, names) or ", ".join(shown.take(top[:2]).to_pylist()))
    return names


def _as_used(term: str, written: str, phrases: Phrases) -> list[str]:
    """The ways to say it, longest first. A phrase must be in a good share of its texts."""
    least = max(_FEWEST_USES, _SHARE_OF_A_WORD * phrases.get(term, (0,))[0])
    longer = [
        (-len(phrase.split()), -uses, shown)
        for phrase, (uses, shown) in phrases.items()
        if uses >= least and f" {term} " in f" {phrase} " and _FILLERS.isdisjoint(shown.split())
    ]
    return [*(shown for *_, shown in sorted(longer)), written]


def _name(candidates: list[tuple[list[str], float]], taken: list[str]) -> str:
    parts: list[str] = []
    for ways, strength in candidates:
        said, strongest = " ".join(parts).split(), candidates[0][1]
        is_long = len(said) >= _WORDS_IN_A_NAME and (
            len(parts) > 1 or strength < _STRONG * strongest
        )
        is_done = is_long or (len(said) > 1 and strength < _WEAK * strongest)
        if is_done and ", ".join(parts) not in taken:
            break
        parts += [way for way in ways if not _repeats(way.split(), said)][:1]
    return ", ".join(parts)


def _repeats(words: list[str], said: list[str]) -> bool:
    """As charged would after charge, or top after top-up."""
    for one, other in product(words, said):
        length = min(len(one), len(other), _ROOT)
        if one == other or (length >= _ROOT - 1 and one[:length].lower() == other[:length].lower()):
            return True
    return False


def names_from_texts(
    model: TopicModel, corpus: Corpus, rows: np.ndarray, weights: np.ndarray
) -> list[str]:
    """With the phrases of a sample of each topic's texts. `weights` are in the order of numbers."""
    samples = _samples(corpus, rows, weights)
    counts = _counted([text for own in samples for text in own], model.words, _LONGEST_PHRASE)
    edges = np.cumsum([0, *map(len, samples)])
    starts = [counts.starts[first : last + 1] for first, last in pairwise(edges)]
    names = topic_names(model, [_phrases(counts, own) for own in starts])
    for topic, own in enumerate(starts):
        if 2 * np.count_nonzero(np.diff(own)) < len(samples[topic]):
            names[topic] = _by_stop_words(samples[topic], model.words) or names[topic]
    return names


def _samples(corpus: Corpus, rows: np.ndarray, weights: np.ndarray) -> list[list[str]]:
    main = weights.argmax(axis=1)
    chosen = []
    for topic, column in enumerate(weights.T):
        own = np.flatnonzero(main == topic)
        own = own[np.argsort(-column[own], kind="stable")][: max(len(own) * 3 // 4, _MOST_TEXTS)]
        chosen.append(rows[own[:: len(own) // _MOST_TEXTS + 1]])
    wanted = np.zeros(len(corpus), bool)
    wanted[np.concatenate(chosen)] = True
    starts = pa.chunked_array(list(corpus.map(_starts, "Naming", wanted))).combine_chunks()
    places, lengths = np.cumsum(wanted) - 1, pc.utf8_length(starts).to_numpy()
    chosen = [places[own][np.cumsum(lengths[places[own]]) <= _MOST_CHARACTERS] for own in chosen]
    return [starts.take(own).to_pylist() for own in chosen]


def _counted(texts: list[str], words: Words, longest: int) -> TermMatrix:
    with muted():
        return count_matrix(corpus_of_texts(texts), words, longest, real_words=True)


def _phrases(counts: TermMatrix, starts: np.ndarray) -> Phrases:
    columns, uses = np.unique(counts.columns[starts[0] : starts[-1]], return_counts=True)
    columns, uses = columns[uses >= _FEWEST_USES], uses[uses >= _FEWEST_USES]
    shown = counts.terms if counts.real_words is None else counts.real_words
    values = zip(uses.tolist(), shown.take(columns).to_pylist(), strict=True)
    return dict(zip(counts.terms.take(columns).to_pylist(), values, strict=True))


def _by_stop_words(texts: list[str], words: Words) -> str:
    """Answers such as "no" and "none" make a topic by meaning, though no word of theirs counts."""
    every_word = replace(words, stop=frozenset(), keep="stopwords", listed=(), stem=False)
    counts = _counted(texts, every_word, 1)
    commonest = np.argsort(-counts.document_frequencies(), kind="stable")[:_WORDS_IN_A_NAME]
    return ", ".join(counts.terms.take(commonest).to_pylist())


def _starts(batch: Batch, wanted: np.ndarray) -> pa.Array:
    starts = pc.utf8_slice_codeunits(batch.texts.filter(wanted), 0, _CHARACTERS_OF_A_TEXT)
    return starts.cast(pa.string())
