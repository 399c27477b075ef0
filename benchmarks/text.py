"""Counting words, from a list of strings.

scikit-learn gets our stop list. Its tokens differ a little (it drops single letters and joins
words across punctuation), so results are only checked to be of a size; the tests compare them
exactly, on the same tokens.
"""

import gzip
import json
import logging
import re
from functools import partial
from itertools import product

from benchmarks.harness import DATA, Case, Contender, Goal


def _posts():
    with gzip.open(DATA / "text" / "20newsgroups.jsonl.gz") as lines:
        return [json.loads(line) for line in lines]


def newsgroups():
    return [post["text"] for post in _posts()]


def short_texts():
    lines = (line for text in newsgroups() for line in text.splitlines())
    return [line for line in lines if len(line) > 30][:300_000]


def inaugural():
    with gzip.open(DATA / "text" / "inaugural.jsonl.gz") as lines:
        return [json.loads(line)["text"] for line in lines]


def labelled_posts():
    import pandas as pd

    return pd.DataFrame(_posts())


def messages():
    import pandas as pd

    return list(pd.read_csv(DATA / "text" / "spam.csv", encoding="cp1252")["v2"])


def books():
    with gzip.open(DATA / "text" / "movie_reviews.jsonl.gz") as lines:
        reviews = [json.loads(line)["text"] for line in lines]
    return ["\n\n".join(reviews[book::8]) for book in range(8)]


def cyrillic_and_greek():
    with gzip.open(DATA / "text" / "udhr.jsonl.gz") as lines:
        texts = [json.loads(line)["text"] for line in lines]
    chosen = [text for text in texts if len(re.findall("[α-ωа-я]", text)) > len(text) / 2]
    return [line for text in chosen for line in text.splitlines() if line.strip()]


CORPORA = {"20 Newsgroups": newsgroups, "300,000 lines": short_texts}
UNTUNED = {
    "inaugural addresses": inaugural,
    "5,572 text messages": messages,
    "8 book-length texts": books,
    "Cyrillic and Greek": cyrillic_and_greek,
}


def ours(name, load, **options):
    def prepare():
        import textbasket

        logging.disable()
        return partial(getattr(textbasket, name), load(), **options)

    return Contender(prepare, lambda result: len(result.values if "_matrix" in name else result))


def scikit_learn(name, load, ngrams):
    def prepare():
        from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

        from textbasket.text.stop_lists import function_words

        stop = [word for word in function_words("en") if word.isalpha()]
        kind = CountVectorizer if name == "bow" else TfidfVectorizer
        return partial(kind(stop_words=stop, ngram_range=(1, ngrams)).fit_transform, load())

    return Contender(prepare, lambda matrix: matrix.nnz)


def vectorizer(label, load, name, ngrams, suffix=""):
    return Case(
        f"{label}, {name}" + ", 2-grams" * (ngrams > 1),
        ours(name + suffix, load, ngrams=ngrams),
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


def against_bow(name, label, **options):
    bow = {"bow": ours("bow", labelled_posts)}
    return Case(label, ours(name, labelled_posts, **options), bow, agree=lambda *_: True)


def stemming():
    for label, load in CORPORA.items():
        yield Case(label, ours("bow", load, stem=True), {"bow": ours("bow", load)}, lambda *_: True)


def other_stages():
    yield against_bow("terms", "terms")
    yield against_bow("terms", "terms --by label", by="label")
    yield against_bow("ngrams", "ngrams")
    yield against_bow("ngrams", "ngrams -n 3", n=3)
    yield against_bow("collocations", "collocations")
    yield against_bow("collocations", "collocations --query god", query="god")
    yield against_bow("kwic", "kwic --query govern*", query="govern*")
    yield against_bow("kwic", "kwic --query the", query="the")
    yield against_bow("keyness", "keyness", target="label=sci.space")
    yield against_bow("stats", "stats")
    yield against_bow("tokens", "tokens")
    yield against_bow("tfidf", "tfidf --per-doc 5", per_doc=5)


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
