"""Five folds from raw text, accuracy on short texts, and the learning stages on a large corpus.

The scikit-learn pipeline has our classifier and about our stop words, and runs its folds on
every core. It too starts from a list of strings. It looks for no copies, and gives no intervals.
"""

import json
from functools import partial

from benchmarks.agreement import SameClusters, SameMetrics, SameRows
from benchmarks.harness import TEXTBASKET, Case, Contender, Goal, command, generated, stage_call
from benchmarks.inputs import DATA, corpus_file, labelled_texts, records
from benchmarks.peers.tokenizing import stop_words
from benchmarks.stages import Match, as_commands, matched_case

CORPORA = ("20newsgroups", "movie_reviews")
_BANKING_TRAINING_ROWS = 10_003


def our_folds(name):
    load = partial(labelled_texts, name)
    return stage_call("classify", load, lambda metrics: float(metrics["value"][0]), label="label")


def pipeline_folds(name):
    def prepare():
        from sklearn.feature_extraction.text import TfidfVectorizer
        from sklearn.model_selection import StratifiedKFold, cross_val_score
        from sklearn.pipeline import make_pipeline
        from sklearn.svm import LinearSVC

        stop = [word for word in stop_words() if word.isalpha()]
        pipeline = make_pipeline(
            TfidfVectorizer(sublinear_tf=True, stop_words=stop), LinearSVC(dual=True, tol=0.1)
        )
        folds = StratifiedKFold(5, shuffle=True, random_state=0)
        columns = labelled_texts(name)[["text", "label"]].to_dict("list").values()
        return partial(cross_val_score, pipeline, *columns, cv=folds, n_jobs=-1)

    def summary(scores):
        from joblib.externals.loky import get_reusable_executor

        # Idle workers would keep this process alive for five minutes.
        get_reusable_executor(reuse=True).shutdown(kill_workers=True)
        return float(scores.mean())

    return Contender(prepare, summary)


def classify_cases():
    for name in CORPORA:
        yield Case(
            name,
            our_folds(name),
            {"scikit-learn": pipeline_folds(name)},
            agree=lambda ours, theirs: ours > theirs - 0.02,
            show="accuracy {:.3f}".format,
        )


def _banking():
    import pandas as pd

    return pd.read_csv(DATA / "text" / "banking77.csv.gz")


def _from_ten_examples(features):
    """The mean of five draws from the published training set, on the published test set."""

    def prepare():
        import logging

        import textbasket

        logging.disable()
        frame = _banking()
        known, new = frame[:_BANKING_TRAINING_ROWS], frame[_BANKING_TRAINING_ROWS:]
        new = new.reset_index(drop=True)
        corpus = textbasket.read_corpus(new)

        def accuracy(seed):
            few = known.sample(frac=1, random_state=seed).groupby("label").head(10)
            found = textbasket.classify(few, label="label", features=features, predict=corpus)
            return (found["predicted"].to_numpy() == new["label"].to_numpy()).mean()

        return lambda: sum(map(accuracy, range(5))) / 5

    return Contender(prepare, float)


def banking_cases():
    show = "accuracy {:.3f}".format
    for features in ("words", "both"):
        options = {"label": "label", "features": features}
        folds = stage_call("classify", _banking, lambda found: float(found["value"][0]), **options)
        yield Case(f"five folds, {features}", folds, show=show)
        yield Case(f"ten a class, {features}", _from_ten_examples(features), show=show)


def _write_numbered_posts(path):
    """20 Newsgroups, with the group's place in the alphabet as a number to predict."""
    # A peer leaves out the posts that have no word, where we give them a blank row.
    posts = [post for post in records("20newsgroups") if len(post["text"].split()) >= 20]
    groups = sorted({post["label"] for post in posts})
    lines = (json.dumps(post | {"place": groups.index(post["label"])}) for post in posts)
    path.write_text("\n".join(lines))


def large_cases():
    """As commands, beside the peers of stages.py. Those cut links and addresses into words."""
    paths = (None, generated("placed-posts.jsonl", _write_numbered_posts))
    neighbours, scores = SameRows("id neighbour", "", 0.8), SameMetrics("accuracy f1", 0.02)
    for match in (
        Match("similar", "sparse_dot_topn", paths, neighbours, {"neighbours": 5}),
        Match("cluster", "scikit-learn", paths, SameClusters(0.6), {"k": 20}, {"table": "members"}),
        Match("classify", "scikit-learn", paths, scores, {"label": "label"}),
        Match("regress", "scikit-learn", paths, SameMetrics("mae rmse", 0.1), {"label": "place"}),
    ):
        yield matched_case(match, "large", as_commands)


def similar_cases():
    for name in CORPORA:
        yield Case(name, command(TEXTBASKET, "similar", corpus_file(name)))


GOALS = [
    Goal("classify", "five folds of 20 Newsgroups at 2x scikit-learn's pipeline", classify_cases),
    Goal("banking", "0.895 by words; 0.93 by both, and 0.84 from ten a class", banking_cases),
    Goal("learning", "each stage on 20 Newsgroups at 2x its peer", large_cases),
    Goal("similar", "20 Newsgroups against itself in under 1 GB", similar_cases),
]
