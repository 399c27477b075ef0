"""Counting words, from a list of strings.

scikit-learn gets our stop list. Its tokens differ a little (it drops single letters and joins
words across punctuation), so results are only checked to be of a size; the tests compare them
exactly, on the same tokens.
"""

import gzip
import json
from functools import partial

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


CORPORA = {"20 Newsgroups": newsgroups, "300,000 lines": short_texts, "inaugural": inaugural}


def ours(name, load, **options):
    def prepare():
        import textbasket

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


def vectorizers(suffix):
    for label, load in CORPORA.items():
        for name in ("bow", "tfidf"):
            for ngrams in (1, 2):
                yield Case(
                    f"{label}, {name}" + ", 2-grams" * (ngrams > 1),
                    ours(name + suffix, load, ngrams=ngrams),
                    {"scikit-learn": scikit_learn(name, load, ngrams)},
                    agree=lambda ours, theirs: 0.5 < ours / theirs < 1.1,
                    show="{:,} cells".format,
                )


def against_bow(name, label, **options):
    bow = {"bow": ours("bow", labelled_posts)}
    return Case(label, ours(name, labelled_posts, **options), bow, agree=lambda *_: True)


def stemming():
    yield against_bow("bow", "bow --stem", stem=True)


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
    Goal("vectors", "5x scikit-learn, to the long DataFrame", partial(vectorizers, "")),
    Goal(
        "vectors-matrix",
        "5x scikit-learn in half its memory, to a sparse matrix as it gives",
        partial(vectorizers, "_matrix"),
    ),
    Goal("stems", "--stem adds at most 25% (0.8x)", stemming),
    Goal("words", "every other stage takes at most three times bow (0.33x)", other_stages),
]
