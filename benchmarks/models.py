"""Topics against tomotopy and gensim, and entities against plain spaCy.

Every topic model gets the same tokens of 20 Newsgroups, and is timed from there to a fitted
model. `python -m benchmarks.models [PIPELINE...]` prints the F1 of spaCy pipelines instead.
"""

import gzip
import json
import sys
from functools import partial
from itertools import islice, pairwise

import numpy as np

from benchmarks.harness import DATA, Case, Contender, Goal

SWEEPS, CORES, GENSIM_PASSES = 200, 2, 10
# About the range between seeds.
LIKELIHOOD_NOISE, NMI_NOISE = 0.04, 0.04
PIPELINE = "en_core_web_sm"
UNIVERSAL_LABELS = {"PERSON": "PER", "ORG": "ORG", "GPE": "LOC", "LOC": "LOC", "FAC": "LOC"}


def records(name, most=None):
    with gzip.open(DATA / "text" / f"{name}.jsonl.gz") as lines:
        return [json.loads(line) for line in islice(lines, most)]


def newsgroups(step):
    """The counts that `topics` would fit, and each post's group."""
    import textbasket
    from textbasket.text.topics.methods import take_documents
    from textbasket.text.topics.vocabulary import pruned_for_topics

    posts = records("20newsgroups")[::step]
    counts = pruned_for_topics(textbasket.bow_matrix([post["text"] for post in posts]), {})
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


def topic_contender(engine, topics, step):
    """`engine` gives the function to time, and one that turns its result into the two tables."""
    scorers = []

    def prepare():
        counts, groups = newsgroups(step)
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


def topic_cases(peers, step=1, agree=no_worse):
    for topics in (20, 100):
        yield Case(
            f"20 Newsgroups, {topics} topics",
            topic_contender(our_sampler, topics, step),
            {name: topic_contender(engine, topics, step) for name, engine in peers.items()},
            agree,
            lambda summary: f"log-likelihood {summary[0]:.3f}, NMI {summary[1]:.3f}",
        )


def our_entities(texts):
    def prepare():
        import textbasket

        run = partial(textbasket.entities, texts(), jobs=CORES)
        textbasket.entities(["Loads the pipeline, as the peer has. Workers still load their own."])
        return run

    def summary(found):
        return set(zip(found.doc.astype(int) - 1, found.start, found.end, found.label, strict=True))

    return Contender(prepare, summary)


def plain_spacy(texts):
    def prepare():
        from textbasket.text.pipelines import load_pipeline

        nlp, loaded = load_pipeline(PIPELINE), texts()
        return lambda: {
            (row, entity.start_char, entity.end_char, entity.label_)
            for row, doc in enumerate(nlp.pipe(loaded))
            for entity in doc.ents
        }

    return Contender(prepare, set)


def texts_of(name, step):
    return [record["text"] for record in records(name)[::step]]


def entity_cases(scale=1):
    for name, step in {"inaugural": 1, "20newsgroups": 20, "movie_reviews": 5}.items():
        texts = partial(texts_of, name, step * scale)
        yield Case(
            f"{name}, {sum(len(text.split()) for text in texts()):,} words",
            our_entities(texts),
            {"spaCy": plain_spacy(texts)},
            lambda ours, theirs: len(ours & theirs) >= 0.99 * len(ours | theirs),
            lambda found: f"{len(found):,} entities",
        )


def entity_scores(pipeline):
    """Precision, recall and F1 of exact labelled spans, on Universal NER's English test."""
    import textbasket

    sentences = records("ner_uner_en_ewt_test")
    gold = {
        (row, span["start"], span["end"], span["label"])
        for row, sentence in enumerate(sentences, 1)
        for span in sentence["entities"]
    }
    table = textbasket.entities([sentence["text"] for sentence in sentences], model=pipeline)
    found = {
        (int(row.doc), row.start, row.end, UNIVERSAL_LABELS[row.label])
        for row in table.itertuples()
        if row.label in UNIVERSAL_LABELS
    }
    right = len(found & gold)
    return right / len(found), right / len(gold), 2 * right / (len(found) + len(gold))


GOALS = [
    Goal(
        "topics",
        "at least 2x tomotopy, with log-likelihood and NMI no worse",
        partial(topic_cases, {"tomotopy": tomotopy_sampler}),
    ),
    Goal(
        "topics-gensim",
        f"beside {GENSIM_PASSES} passes of gensim's online LDA",
        partial(topic_cases, {"gensim": gensim_online}, agree=lambda ours, theirs: True),
        slow=True,
    ),
    Goal("entities", "at least 3x plain spaCy, with the same entities", entity_cases),
]

if __name__ == "__main__":
    print("| Pipeline | Precision | Recall | F1 |\n|---|---|---|---|")
    for one in sys.argv[1:] or [PIPELINE]:
        print(f"| {one} |", *(f"{score:.3f} |" for score in entity_scores(one)))
