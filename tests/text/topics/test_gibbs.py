"""The LDA sampler, against planted topics and a posterior worked out by enumeration."""

import itertools
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from scipy.special import gammaln, softmax

from textbasket.core.run import running
from textbasket.execution.progress import steps_under_way
from textbasket.text.topics.counts import Counts
from textbasket.text.topics.gibbs import Chain, fit_lda
from textbasket.text.topics.inference import infer

ALPHA = np.array([0.6, 0.3, 0.15, 0.15, 0.1])
BETA = 0.05


def as_counts(table):
    matrix = sparse.csr_array(np.asarray(table))
    return Counts(matrix.indptr, matrix.indices, matrix.data, matrix.shape[1])


def log_dirichlet_multinomial(table, prior):
    prior = np.broadcast_to(prior, table.shape[-1])
    rows = gammaln(prior.sum()) - gammaln(table.sum(-1) + prior.sum())
    return (gammaln(table + prior) - gammaln(prior)).sum((-1, -2)) + rows.sum(-1)


def log_joint(document_topic, topic_word, alpha, beta):
    of_topics = log_dirichlet_multinomial(document_topic, alpha)
    return of_topics + log_dirichlet_multinomial(topic_word, beta)


class ThisThread:
    """A pool without the cost of waking a thread."""

    def submit(self, work, *arguments):
        future = Future()
        future.set_result(work(*arguments))
        return future


@pytest.fixture(scope="module")
def planted():
    random = np.random.default_rng(0)
    topics = random.dirichlet(np.full(500, BETA), len(ALPHA))
    weights = random.dirichlet(ALPHA, 1200)
    table = random.multinomial(100, weights @ topics)
    fit = fit_lda(as_counts(table[:1100]), len(ALPHA), 300, seed=0)
    found = fit.topic_word / fit.topic_word.sum(1, keepdims=True)
    _, order = linear_sum_assignment(np.abs(topics[:, None] - found).sum(2))
    return table, topics, weights, fit, found, order


def test_planted_topics_and_priors_are_found(planted):
    _, topics, _, fit, found, order = planted
    assert np.abs(found[order] - topics).sum(1).max() < 0.15
    assert fit.alpha[order] == pytest.approx(ALPHA, rel=0.2)
    assert fit.beta == pytest.approx(BETA, rel=0.3)


@pytest.mark.parametrize(
    ("table", "topics", "groups"),
    [
        ([[3, 1, 0], [0, 1, 1]], 2, 1),
        ([[2, 1, 0], [0, 1, 2]], 2, 2),
        ([[2, 0], [0, 1]], 3, 3),  # Some groups are empty.
        ([[1, 1]], 19, 1),  # Topics fill more than one vector.
    ],
)
def test_the_chain_visits_states_as_the_posterior_says(table, topics, groups):
    table = np.array(table)
    chain = Chain(as_counts(table), topics, seed=0, groups=groups)
    chain.alpha, chain.beta = np.linspace(0.1, 0.9, topics), 0.3
    blocks = [block for row in chain.blocks for block in row]
    documents = np.concatenate([block.documents for block in blocks])
    words = np.concatenate([block.words for block in blocks])

    states = np.array(list(itertools.product(range(topics), repeat=len(words))))
    chosen = np.eye(topics)[states]
    document_topic = np.eye(table.shape[0])[documents].T @ chosen
    topic_word = chosen.transpose(0, 2, 1) @ np.eye(table.shape[1])[words]
    posterior = softmax(log_joint(document_topic, topic_word, chain.alpha, chain.beta))

    sweeps = 12_000 // groups
    visits = np.zeros((topics,) * len(words))
    for _ in range(sweeps):
        chain.sweep(ThisThread())
        visits[tuple(np.concatenate([block.topics for block in blocks]))] += 1
    expected = sweeps * posterior
    # Pearson's statistic per state is about 1 for independent draws; a chain's are not quite.
    assert np.mean((visits.ravel() - expected) ** 2 / expected) < 2


def test_one_seed_gives_one_result_on_any_number_of_threads(planted):
    counts = as_counts(planted[0] * 4)
    assert Chain(counts, 11, 0).groups == 4
    fits = []
    for jobs, seed in [(1, 0), (2, 0), (3, 0), (8, 0), (2, 1)]:
        with running({"jobs": jobs}):
            fits.append(fit_lda(counts, 11, 12, seed))
    first, *same, other = fits
    for fit in same:
        np.testing.assert_equal(vars(fit), vars(first))
    assert not np.array_equal(other.topic_word, first.topic_word)


@pytest.mark.parametrize("topics", [1, 2, 8, 9, 1000])
@pytest.mark.parametrize("table", [[[1]], [[0, 0, 0], [5, 0, 2], [0, 0, 0], [1, 0, 40]]])
def test_counts_add_up_and_give_the_likelihood(table, topics):
    table = np.array(table)
    fit = fit_lda(as_counts(table), topics, 50, seed=0)
    assert fit.document_topic.min() >= 0 and fit.topic_word.min() >= 0
    np.testing.assert_equal(fit.document_topic.sum(1), table.sum(1))
    np.testing.assert_equal(fit.topic_word.sum(0), table.sum(0))
    np.testing.assert_equal(fit.topic_word.sum(1), fit.document_topic.sum(0))
    joint = log_joint(fit.document_topic, fit.topic_word, fit.alpha, fit.beta)
    assert fit.log_likelihood == pytest.approx(joint / table.sum(), abs=1e-6)


def test_counts_too_large_for_a_float32_stay_exact():
    chain = Chain(as_counts([[50]]), 2, seed=0)
    for table in (chain.document_topic, chain.word_topic, chain.totals):
        table[0, :2] += 2**25 + 1
    chain.sweep(ThisThread())
    exact = np.bincount(chain.blocks[0][0].topics, minlength=2) + 2**25 + 1
    for table in (chain.document_topic, chain.word_topic, chain.totals):
        np.testing.assert_equal(table[0, :2], exact)


def test_a_stopped_chain_samples_nothing(planted):
    chain = Chain(as_counts(planted[0]), 5, seed=0)
    before = chain.word_topic.copy()
    chain.stop[0] = 1
    with ThreadPoolExecutor(2) as pool:
        chain.sweep(pool)
    np.testing.assert_equal(chain.word_topic, before)


def test_progress_is_counted_in_sweeps(monkeypatch):
    seen = []
    monkeypatch.setattr(Chain, "sweep", lambda *_: seen.append(steps_under_way[-1].done))
    fit_lda(as_counts([[1]]), 2, 3, seed=0)
    assert seen == [0, 1, 2]


def test_new_documents_get_their_planted_weights(planted):
    table, _, weights, fit, _, order = planted
    found = infer(as_counts(table[1100:]), fit.topic_word, fit.alpha, fit.beta)
    assert found.sum(1) == pytest.approx(1)
    assert np.abs(found[:, order] - weights[1100:]).mean() < 0.03


def test_a_document_gets_the_same_weights_alone_and_in_a_batch(planted):
    table, fit = planted[0][:150].copy(), planted[3]
    table[64] = 0
    model = fit.topic_word, fit.alpha, fit.beta
    batch = infer(as_counts(table), *model)
    for row in (0, 63, 64, 65, 149):
        np.testing.assert_equal(infer(as_counts(table[[row]]), *model)[0], batch[row])
    assert batch[64] == pytest.approx(fit.alpha / fit.alpha.sum())


@pytest.mark.parametrize(
    ("starts", "words", "counts"),
    [
        ([0, 1], [3], [1]),
        ([0, 1], [-1], [1]),
        ([0, 1], [0], [-1]),
        ([0, 1], [0], [0.5]),
        ([0, 1], [0], [1, 1]),
        ([0, 2], [0], [1]),
        ([0, 2, 1, 2], [0, 1], [1, 1]),
    ],
)
def test_a_broken_matrix_is_refused(starts, words, counts):
    with pytest.raises(ValueError):
        Counts(np.array(starts), np.array(words), np.array(counts), vocabulary=3)


@pytest.mark.parametrize(("table", "topics"), [([[0]], 2), ([[2**30, 2**30]], 2), ([[1]], 0)])
def test_sizes_out_of_range_are_refused(table, topics):
    with pytest.raises(ValueError, match="must number"):
        fit_lda(as_counts(table), topics, 1, seed=0)


@pytest.mark.parametrize(("words", "alpha"), [(3, [1, 1]), (2, [1]), (2, [1, 0]), (2, [1, np.nan])])
def test_a_model_that_does_not_fit_is_refused(words, alpha):
    with pytest.raises(ValueError):
        infer(as_counts([[1, 1]]), np.ones((2, words), int), np.array(alpha), 0.1)
