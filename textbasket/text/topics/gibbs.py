"""Latent Dirichlet allocation by Gibbs sampling, with the same result on any number of threads.

Documents and words are each cut into groups, which makes a grid of blocks. The blocks of one
diagonal share no document and no word, so they are sampled at once (Yan, Xu and Qi, "Parallel
inference for latent Dirichlet allocation on graphics processing units", 2009).

They would still share each topic's total, which that paper lets go stale. Here each sweep
instead draws the mass that a topic gives to each group of words. Given those masses, a topic
is an independent Dirichlet within each group, so a block needs only its own group's totals
and the sampler stays exact.
"""

from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from textbasket.core.run import current_run
from textbasket.execution.progress import progress
from textbasket.text.topics.counts import Counts
from textbasket.text.topics.priors import Tally, learn_alpha, learn_beta
from textbasket.text.topics.sampling import LANES, resample

MOST_TOPICS = 2**16 - 1
MOST_TOKENS = 2**31 - 1

_FIRST_ALPHA, _FIRST_BETA = 0.1, 0.01
_LEARN_EVERY = 10
_SMALLEST_BLOCK = 25_000
_MOST_GROUPS = 32


@dataclass(frozen=True)
class LdaFit:
    """The counts of the last sweep, and the priors learned by then."""

    topic_word: np.ndarray
    document_topic: np.ndarray
    alpha: np.ndarray
    beta: float
    log_likelihood: float
    """log p(words, their topics | alpha, beta), per token."""


def fit_lda(counts: Counts, topics: int, sweeps: int, seed: int, starts: int = 1) -> LdaFit:
    """With several starts, each gets the first tenth of the sweeps, and the likeliest goes on."""
    chains = [Chain(counts, topics, seed + (start << 32)) for start in range(starts)]
    trial = sweeps // 10
    jobs = min(current_run().jobs, chains[0].groups)
    total = sweeps + (starts - 1) * trial
    # This thread only waits for the kernels, so it sees Ctrl-C at once.
    with ThreadPoolExecutor(jobs, "textbasket") as pool, progress("Topics", total) as step:

        def advance(chain: Chain, done: int, until: int) -> None:
            for sweep in range(done + 1, until + 1):
                chain.sweep(pool)
                if sweep % _LEARN_EVERY == 0:
                    chain.learn_priors()
                step.done += 1

        try:
            for chain in chains:
                advance(chain, 0, trial)
            best = max(chains, key=lambda one: one.fit().log_likelihood if starts > 1 else 0)
            advance(best, trial, sweeps)
        finally:
            for chain in chains:
                chain.stop[0] = 1
    return best.fit()


@dataclass(frozen=True)
class Block:
    """The document, word and topic of each token in one square of the grid."""

    documents: np.ndarray
    words: np.ndarray
    topics: np.ndarray


class Chain:
    """A topic for every token, and the counts that follow from them."""

    def __init__(self, counts: Counts, topics: int, seed: int, groups: int | None = None) -> None:
        self.lengths = counts.document_lengths()
        self.tokens = int(self.lengths.sum())
        if not 1 <= topics <= MOST_TOPICS:
            raise ValueError(f"Topics must number 1 to {MOST_TOPICS:,}, not {topics:,}.")
        if not 1 <= self.tokens <= MOST_TOKENS:
            raise ValueError(f"Tokens must number 1 to {MOST_TOKENS:,}, not {self.tokens:,}.")
        self.topics = topics
        self.groups = groups or _group_count(self.tokens)
        self.alpha, self.beta = np.full(topics, _FIRST_ALPHA), _FIRST_BETA
        self.random = np.random.default_rng(seed)
        self.stop = np.zeros(1, np.uint8)

        # Word ids often follow frequency or first use. Shuffled, they give even blocks.
        self.word_rows = self.random.permutation(counts.vocabulary).astype(np.uint32)
        frequencies = np.empty(counts.vocabulary)
        frequencies[self.word_rows] = np.bincount(counts.words, counts.counts, counts.vocabulary)
        word_cuts = _even_cuts(frequencies, self.groups)
        self.group_sizes = np.diff(word_cuts)

        self.width = -(-topics // LANES) * LANES
        self.document_topic = _aligned_zeros(len(self.lengths), self.width)
        self.word_topic = _aligned_zeros(counts.vocabulary, self.width)
        self.totals = np.zeros((self.groups, self.width), np.int32)
        self.blocks = [
            self._start_blocks(counts, first, last, word_cuts)
            for first, last in pairwise(_even_cuts(self.lengths, self.groups))
        ]

    def _start_blocks(
        self, counts: Counts, first: int, last: int, word_cuts: np.ndarray
    ) -> list[Block]:
        """The blocks of some documents, with random topics that are added to the counts."""
        cells = slice(counts.starts[first], counts.starts[last])
        documents = np.arange(first, last, dtype=np.uint32)
        documents = documents.repeat(np.diff(counts.starts[first : last + 1]))
        words = self.word_rows[counts.words[cells]]
        blocks = []
        for group, (low, high) in enumerate(pairwise(word_cuts)):
            inside = np.flatnonzero((low <= words) & (words < high))
            repeats = counts.counts[cells][inside]
            topics = self.random.integers(self.topics, size=repeats.sum(), dtype=np.uint16)
            block = Block(documents[inside].repeat(repeats), words[inside].repeat(repeats), topics)
            _count(self.document_topic, block.documents, topics)
            _count(self.word_topic, block.words, topics)
            self.totals[group] += np.bincount(topics, minlength=self.width)
            blocks.append(block)
        return blocks

    def sweep(self, pool: ThreadPoolExecutor) -> None:
        """Draw every token's topic once."""
        mass, alpha = self._padded(self._draw_mass()), self._padded(self.alpha)
        seeds = self.random.integers(2**64, size=(self.groups, self.groups), dtype=np.uint64)

        if self.groups == 1:  # Handing so little to a thread would take longer than doing it.
            self._sample_block(self.blocks[0][0], 0, mass[0], alpha, seeds[0, 0])
            return

        def sample(row: int, group: int, earlier: list[Future[None]]) -> None:
            for task in earlier:
                task.result()
            self._sample_block(
                self.blocks[row][group], group, mass[group], alpha, seeds[row, group]
            )

        # A block waits only for the two that last held its documents and its words, so no
        # thread idles at the end of a diagonal. Tasks start in order, which rules out deadlock.
        tasks: list[Future[None]] = []
        for diagonal in range(self.groups):
            before = tasks + tasks[:1]
            tasks = [
                pool.submit(sample, row, (row + diagonal) % self.groups, before[row : row + 2])
                for row in range(self.groups)
            ]
        for task in tasks:
            task.result()

    def _draw_mass(self) -> np.ndarray:
        """Each topic's Dirichlet draw over the groups of words."""
        shape = self.totals[:, : self.topics] + self.beta * self.group_sizes[:, None]
        # Gamma(a) is Gamma(a + 1) * U ** (1 / a). In logs, a small shape can't round to zero.
        with np.errstate(divide="ignore"):
            logs = np.log(self.random.standard_gamma(shape + 1))
            logs -= self.random.standard_exponential(shape.shape) / shape
        masses = np.exp(logs - logs.max(axis=0))
        return np.asarray(masses / masses.sum(axis=0))

    def _padded(self, values: np.ndarray) -> np.ndarray:
        padded = np.zeros((*values.shape[:-1], self.width), np.float32)
        padded[..., : self.topics] = values
        return padded

    def _sample_block(
        self, block: Block, group: int, mass: np.ndarray, alpha: np.ndarray, seed: np.uint64
    ) -> None:
        # A copy, or two threads would keep writing to one cache line.
        totals = self.totals[group].copy()
        resample(
            block.documents,
            block.words,
            block.topics,
            self.document_topic.reshape(-1),
            self.word_topic.reshape(-1),
            totals,
            mass,
            alpha,
            np.float32(self.beta),
            np.float32(self.beta * self.group_sizes[group]),
            seed,
            self.stop,
        )
        self.totals[group] = totals

    def _tallies(self) -> tuple[Tally, Tally]:
        return Tally(self.document_topic, self.lengths), Tally(self.word_topic, self.totals.sum(0))

    def learn_priors(self) -> None:
        documents, words = self._tallies()
        self.alpha = learn_alpha(documents, self.alpha)
        self.beta = learn_beta(words, self.beta, len(self.word_rows))

    def fit(self) -> LdaFit:
        documents, words = self._tallies()
        of_topics = documents.log_likelihood(self.alpha[documents.topics], self.alpha.sum())
        of_words = words.log_likelihood(self.beta, self.beta * len(self.word_rows))
        return LdaFit(
            self.word_topic[self.word_rows, : self.topics].T,
            self.document_topic[:, : self.topics],
            self.alpha,
            self.beta,
            (of_topics + of_words) / self.tokens,
        )


def _group_count(tokens: int) -> int:
    """A power of two that leaves each block worth handing to a thread."""
    groups = 1
    while groups < _MOST_GROUPS and tokens >= _SMALLEST_BLOCK * (2 * groups) ** 2:
        groups *= 2
    return groups


def _even_cuts(sizes: np.ndarray, groups: int) -> np.ndarray:
    """The bounds of `groups` runs with about the same total size."""
    middles = np.cumsum(sizes) - sizes / 2
    inner = np.searchsorted(middles, sizes.sum() * np.arange(1, groups) / groups)
    return np.concatenate([[0], inner, [len(sizes)]])


def _aligned_zeros(rows: int, width: int) -> np.ndarray:
    """A table of counts that starts on a cache line, so that no vector straddles two."""
    cells = np.zeros(rows * width + 16, np.int32)
    skip = -cells.ctypes.data % 64 // cells.itemsize
    return cells[skip : skip + rows * width].reshape(rows, width)


def _count(table: np.ndarray, rows: np.ndarray, topics: np.ndarray) -> None:
    np.add.at(table.reshape(-1), rows.astype(np.intp) * table.shape[1] + topics, np.int32(1))
