"""LDA against tomotopy and gensim.

Every model gets the same tokens of 20 Newsgroups, and is timed from there to a fitted model.
"""

from functools import partial
from itertools import pairwise

import numpy as np

from benchmarks.harness import CORES, Case, Contender, Goal
from benchmarks.inputs import records

SWEEPS, GENSIM_PASSES = 200, 10
# About the range between seeds.
LIKELIHOOD_NOISE, NMI_NOISE = 0.04, 0.04


def newsgroups():
    """The counts that `topics` would fit, and each post's group."""
    import textbasket
    from textbasket.text.counting.pruning import Pruning
    from textbasket.text.topics.methods import take_documents
    from textbasket.text.topics.vocabulary import pruned_for_topics

    posts = records("20newsgroups")
    counts = pruned_for_topics(textbasket.bow_matrix([post["text"] for post in posts]), Pruning())
    rows = np.flatnonzero(np.diff(counts.starts))
    return take_documents(counts, rows), [posts[row]["label"] for row in rows]


def quality(counts, groups, document_topic, topic_word):
    """Log-likelihood per token under the fitted weights, and NMI of the heaviest topics."""
    from sklearn.metrics import normalized_mutual_info_score

    theta = document_topic / document_topic.sum(axis=1, keepdims=True)
    phi = np.ascontiguousarray((topic_word / topic_word.sum(axis=1, keepdims=True)).T)
    total = sum(
        counts.values[first:last] @ np.log(phi[counts.columns[first:last]] @ weights)
        for weights, (first, last) in zip(theta, pairwise(counts.starts), strict=True)
    )
    return total / counts.values.sum(), normalized_mutual_info_score(groups, theta.argmax(axis=1))


def topic_contender(engine, topics):
    """`engine` gives the function to time, and one that turns its result into the two tables."""
    scorers = []

    def prepare():
        counts, groups = newsgroups()
        run, tables = engine(counts, topics)
        scorers.append(lambda result: quality(counts, groups, *tables(result)))
        return run

    return Contender(prepare, lambda result: scorers[0](result))


def our_sampler(counts, topics, seed=0):
    from textbasket.core.run import running
    from textbasket.text.topics.gibbs import fit_lda
    from textbasket.text.topics.model import as_counts

    def run(sweeps=SWEEPS):
        with running({"jobs": CORES}):
            return fit_lda(as_counts(counts), topics, sweeps, seed)

    run(1)
    return run, lambda fit: (fit.document_topic + fit.alpha, fit.topic_word + fit.beta)


def tomotopy_sampler(counts, topics, seed=0):
    import tomotopy

    names = np.arange(len(counts.terms)).astype(str)

    def loaded():
        model = tomotopy.LDAModel(k=topics, seed=seed)
        for first, last in pairwise(counts.starts):
            model.add_doc(
                names[counts.columns[first:last].repeat(counts.values[first:last])].tolist()
            )
        return model

    # A model trains once. The best run counts, and the first two need not load their documents.
    ready = [loaded(), loaded()]

    def run():
        model = ready.pop() if ready else loaded()
        model.train(SWEEPS, workers=CORES)
        return model

    def tables(model):
        topic_word = np.zeros((topics, len(names)))
        columns = np.array(list(model.used_vocabs)).astype(int)
        topic_word[:, columns] = [model.get_topic_word_dist(topic) for topic in range(topics)]
        return np.array([doc.get_topic_dist() for doc in model.docs]), topic_word

    return run, tables


def gensim_online(counts, topics, seed=0):
    from gensim.models import LdaModel

    corpus, dictionary = counts.to_gensim()
    corpus = list(corpus)
    settings = {"passes": GENSIM_PASSES, "alpha": "auto", "eval_every": None, "random_state": seed}
    run = partial(LdaModel, corpus, topics, dictionary, **settings)
    return run, lambda model: (model.inference(corpus)[0], model.get_topics())


def no_worse(ours, theirs):
    return ours[0] >= theirs[0] - LIKELIHOOD_NOISE and ours[1] >= theirs[1] - NMI_NOISE


def topic_cases(peers):
    for topics in (20, 100):
        yield Case(
            f"20 Newsgroups, {topics} topics",
            topic_contender(our_sampler, topics),
            {name: topic_contender(engine, topics) for name, engine in peers.items()},
            no_worse,
            lambda summary: f"log-likelihood {summary[0]:.3f}, NMI {summary[1]:.3f}",
        )


GOALS = [
    Goal(
        "topics",
        "at least 3x tomotopy, with log-likelihood and NMI no worse",
        partial(topic_cases, {"tomotopy": tomotopy_sampler}),
    ),
    Goal(
        "topics-gensim",
        f"beside {GENSIM_PASSES} passes of gensim's online LDA",
        partial(topic_cases, {"gensim": gensim_online}),
        slow=True,
    ),
]
