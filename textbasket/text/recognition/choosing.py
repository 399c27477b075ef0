"""From scores to languages. A document needs more to leave its corpus's language than to stay."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from textbasket.text.recognition.evidence import UNKNOWN, Evidence, evidence_of, known_languages

# The lead that a language needs over the usual one: where no other document has it, about three
# common words; and where several plainly have it, one.
_STRANGER, _NEIGHBOUR = 8, 2
_LEAST_SCORE_A_WORD = 0.35
# A text of so many words, with so low a score for the usual language, is not just short of them.
_MANY_WORDS, _TOO_LOW_A_SCORE_A_WORD = 40, 0.15
_LEAST_SHARE_OF_NEIGHBOURS, _LEAST_SHARE_OF_VOTERS = 0.02, 0.2
_TAKEOVER = 4
_SAMPLED = 1000


def corpus_language(parts: Sequence[pa.Array]) -> str:
    """The commonest among these, or English if they show none."""
    step = sum(map(len, parts)) // _SAMPLED + 1
    some = [texts.take(np.arange(0, len(texts), step)).cast(pa.string()) for texts in parts]
    evidence = evidence_of(pa.concat_arrays([pa.array([""]), *some]))
    return known_languages()[_commonest(_sampled_scores(evidence), 0, 1)]


def overruling(texts: pa.Array, language: str) -> str:
    """The same language, unless far more of these are in another."""
    if language not in known_languages():
        return language
    scores = _sampled_scores(evidence_of(texts))
    return known_languages()[_commonest(scores, known_languages().index(language), _TAKEOVER)]


def document_languages(texts: pa.Array, language: str) -> np.ndarray:
    """For one part of a corpus in that language: each text's place in `known_languages()`.

    Where exports in different languages follow one another, a part has a usual one of its own.
    """
    evidence = evidence_of(texts)
    sample = _sampled_scores(evidence)
    known = known_languages()
    usual = _commonest(sample, known.index(language) if language in known else 0, _TAKEOVER)
    chosen = np.full(len(texts), usual, np.uint8)
    too_low = evidence.scores[:, usual] < _TOO_LOW_A_SCORE_A_WORD * evidence.words
    chosen[too_low & (evidence.words >= _MANY_WORDS)] = known.index(UNKNOWN)
    others = np.flatnonzero(evidence.best != usual)
    leads = _credible(evidence, others) - evidence.scores[others, usual, None]

    plain = leads.argmax(axis=1)[leads.max(axis=1) >= _STRANGER]
    neighbours = np.bincount(plain, minlength=len(known)) >= _LEAST_SHARE_OF_NEIGHBOURS * len(texts)
    leads -= np.where(neighbours, _NEIGHBOUR, _STRANGER).astype(leads.dtype)
    leaving = leads.max(axis=1) >= 0
    chosen[others[leaving]] = leads.argmax(axis=1)[leaving]
    return chosen


def _credible(evidence: Evidence, rows: np.ndarray) -> np.ndarray:
    """Those documents' scores, without any that a long text could have by chance."""
    scores = evidence.scores[rows].astype(np.int16)
    least = np.ceil(evidence.words[rows, None] * _LEAST_SCORE_A_WORD).astype(np.int16)
    return np.asarray(scores * (scores >= least))


def _sampled_scores(evidence: Evidence) -> np.ndarray:
    filled = np.flatnonzero(evidence.words)
    return _credible(evidence, filled[:: len(filled) // _SAMPLED + 1])


def _commonest(scores: np.ndarray, usual: int, factor: int) -> int:
    """The language that leads in `factor` times as many documents as the usual one; else that."""
    tops = scores.max(axis=1, keepdims=True)
    leading = (scores == tops) & (tops >= _NEIGHBOUR)
    votes = leading.sum(axis=0)
    best = int(votes.argmax())
    takes_over = (
        votes[best] > factor * votes[usual]
        and leading.any(axis=1).mean() >= _LEAST_SHARE_OF_VOTERS
        and (scores[:, best] - scores[:, usual])[leading[:, best]].sum() >= _STRANGER
    )
    return best if takes_over else usual
