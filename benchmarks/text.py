"""Counting words, from a list of strings.

scikit-learn gets our stop list. Its tokens differ a little (it drops single letters and joins
words across punctuation), so results are only checked to be of a size; the tests compare them
exactly, on the same tokens.
"""

import re
from functools import partial
from itertools import product

from benchmarks.harness import Case, Contender, Goal, stage_call
from benchmarks.inputs import DATA, labelled_texts, texts
from benchmarks.peers.tokenizing import stop_words
from benchmarks.tweets import tweets


def short_texts():
    lines = (line for text in texts("20newsgroups") for line in text.splitlines())
    return [line for line in lines if len(line) > 30][:300_000]


def messages():
    import pandas as pd

    return list(pd.read_csv(DATA / "text" / "spam.csv", encoding="cp1252")["v2"])


def books():
    reviews = texts("movie_reviews")
    return ["\n\n".join(reviews[book::8]) for book in range(8)]


def cyrillic_and_greek():
    chosen = [text for text in texts("udhr") if len(re.findall("[α-ωа-я]", text)) > len(text) / 2]
    return [line for text in chosen for line in text.splitlines() if line.strip()]


CORPORA = {"20 Newsgroups": partial(texts, "20newsgroups"), "300,000 lines": short_texts}
UNTUNED = {
    "inaugural addresses": partial(texts, "inaugural"),
    "5,572 text messages": messages,
    "100,000 generated tweets": tweets,
    "8 book-length texts": books,
    "Cyrillic and Greek": cyrillic_and_greek,
}


def scikit_learn(name, load, ngrams):
    def prepare():
        from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

        stop = [word for word in stop_words() if word.isalpha()]
        kind = CountVectorizer if name == "bow" else TfidfVectorizer
        return partial(kind(stop_words=stop, ngram_range=(1, ngrams)).fit_transform, load())

    return Contender(prepare, lambda matrix: matrix.nnz)


def vectorizer(label, load, name, ngrams, suffix=""):
    return Case(
        f"{label}, {name}" + ", 2-grams" * (ngrams > 1),
        stage_call(
            name + suffix, load, lambda cells: len(cells.values if suffix else cells), ngrams=ngrams
        ),
        {"scikit-learn": scikit_learn(name, load, ngrams)},
        agree=lambda ours, theirs: 0.5 < ours / theirs < 1.2,
    )


def frames():
    for (label, load), name, ngrams in product(CORPORA.items(), ("bow", "tfidf"), (1, 2)):
        yield vectorizer(label, load, name, ngrams)
    for label, load in UNTUNED.items():
        yield vectorizer(label, load, "tfidf", 1)


def matrices():
    for (label, load), name, ngrams in product(CORPORA.items(), ("bow", "tfidf"), (1, 2)):
        yield vectorizer(label, load, name, ngrams, "_matrix")


def against_bow(label, load, name, **options):
    """`bow` is a yardstick of time here. Its result is another thing, so none is compared."""
    bow = {"bow": stage_call("bow", load)}
    return Case(label, stage_call(name, load, **options), bow, agree=None)


def stemming():
    for label, load in CORPORA.items():
        yield against_bow(label, load, "bow", stem=True)


def other_stages():
    for label, options in {
        "terms": {},
        "terms --by label": {"by": "label"},
        "ngrams": {},
        "ngrams -n 3": {"n": 3},
        "collocations": {},
        "collocations --query god": {"query": "god"},
        "kwic --query govern*": {"query": "govern*"},
        "kwic --query the": {"query": "the"},
        "keyness": {"target": "label=sci.space"},
        "stats": {},
        "tokens": {},
        "tfidf --per-doc 5": {"per_doc": 5},
    }.items():
        posts = partial(labelled_texts, "20newsgroups")
        yield against_bow(label, posts, label.split()[0], **options)


GOALS = [
    Goal("vectors", "5x scikit-learn, to the long DataFrame", frames),
    Goal(
        "vectors-matrix",
        "5x scikit-learn in half its memory, to a sparse matrix as it gives",
        matrices,
    ),
    Goal("stems", "--stem adds at most 25% (0.8x)", stemming),
    Goal("words", "every other stage takes at most three times bow (0.33x)", other_stages),
]
