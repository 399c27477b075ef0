"""Words that go together more often than chance would have it."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pyarrow as pa

from textbasket.core.notes import counted, listed, note
from textbasket.text.analyses.association import goodness_of_fit, log_likelihood
from textbasket.text.analyses.frequencies import at_least
from textbasket.text.corpus.corpus import Corpus
from textbasket.text.counting.pruning import Pruning
from textbasket.text.counting.tally import Tally, count_tally, merge_tallies, summed, tally_part
from textbasket.text.queries.matching import Matcher
from textbasket.text.queries.parsing import note_no_match, parse_queries
from textbasket.text.words.settings import Words
from textbasket.text.words.tokens import NONE, Tokens


def fixed_phrases(
    corpus: Corpus, words: Words, pruning: Pruning, length: int, min_count: int
) -> pa.Table:
    tally = count_tally(corpus, words, (length, length)).pruned(len(corpus), pruning)
    tally = at_least(tally, min_count)
    total = max(int(tally.sizes.sum()), 1)
    each = tally.word_counts[tally.phrases.rows[tally.places]]
    expected = total * np.prod(each / total, axis=1)
    if length == 2:
        g2 = log_likelihood(tally.counts, each[:, 0], each[:, 1], total)
    else:
        g2 = goodness_of_fit(tally.counts, expected, total)
    return _table(tally, expected, g2, total, length, {})


def collocates(
    corpus: Corpus,
    words: Words,
    pruning: Pruning,
    queries: Sequence[str],
    span: int,
    min_count: int,
) -> pa.Table:
    """Surface co-occurrence, as in Evert (2008): words inside the windows against the others."""
    count = partial(_windows, Matcher(parse_queries(queries, words), words), span)
    tally = merge_tallies(corpus.map_tokens(count, words, "Counting"))
    matches, inside, total = tally.sizes.tolist()
    shown = listed(list(map(repr, queries)))
    if matches:
        note(
            f"Found {counted(matches, 'match', 'matches')} of {shown}, with {inside:,} words near.",
            public=True,
        )
    else:
        note_no_match(queries)
    tally = tally.pruned(len(corpus), pruning)
    near = tally.sums["left"] + tally.sums["right"]
    tally.sums["anywhere"], tally.sums["count"] = tally.counts - tally.sums["matched"], near
    tally = at_least(tally.take(near > 0), min_count)
    anywhere = tally.sums["anywhere"]
    g2 = log_likelihood(tally.counts, anywhere, np.full(len(anywhere), inside), total)
    sides = {side: tally.sums[side] for side in ("left", "right")}
    return _table(tally, anywhere * (inside / max(total, 1)), g2, total, 2, sides)


def _windows(matcher: Matcher, span: int, tokens: Tokens) -> tuple[Tally, pa.Table | None]:
    """A tally whose sizes count the matches, the words near one, and the words in none."""
    firsts, lasts = matcher.spans(tokens)
    size = len(tokens.ids)
    bounds = np.append(np.flatnonzero(tokens.sentence_starts()), size)
    opening = bounds[np.searchsorted(bounds, firsts, "right") - 1]
    closing = bounds[np.searchsorted(bounds, lasts, "right")]
    matched = _covered(firsts, lasts + 1, size)
    # A word between two matches counts once.
    right = _covered(lasts + 1, np.minimum(lasts + 1 + span, closing), size) & ~matched
    left = _covered(np.maximum(firsts - span, opening), firsts, size) & ~matched & ~right
    tally, forms = tally_part((1, 1), 3, False, tokens)
    counted_terms, own = tokens.counted_term_of, tally.phrases.rows[tally.places, 0]
    sizes = {}
    for name, chosen in {"left": left, "right": right, "matched": matched}.items():
        ids = tokens.ids[chosen]
        terms = counted_terms[ids]
        tally.sums[name] = summed(terms, terms != NONE, len(tokens.terms) + 1)[own]
        sizes[name] = np.count_nonzero(tokens.term_of[ids] != NONE)
    tally.sizes[:] = len(firsts), sizes["left"] + sizes["right"], tally.sizes[0] - sizes["matched"]
    return tally, forms


def _covered(starts: np.ndarray, ends: np.ndarray, size: int) -> np.ndarray:
    changes = np.zeros(size + 1, np.int32)
    np.add.at(changes, starts, 1)
    np.add.at(changes, ends, -1)
    return np.asarray(np.cumsum(changes[:-1], dtype=np.int32) > 0)


def _table(
    tally: Tally,
    expected: np.ndarray,
    g2: np.ndarray,
    total: int,
    length: int,
    extra: dict[str, np.ndarray],
) -> pa.Table:
    pmi = np.log2(tally.counts / expected)
    most = (length - 1) * np.log2(total / tally.counts)
    npmi = np.divide(pmi, most, np.ones(len(pmi)), where=most > 0)
    phrase, real_words = tally.labelled("phrase", "words")
    measures = {"count": tally.counts, "pmi": pmi, "npmi": npmi, "g2": g2}
    return pa.table(phrase | measures | extra | real_words).take(np.argsort(-g2, kind="stable"))
