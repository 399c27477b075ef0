"""Five folds from raw text, and every document's neighbours.

The scikit-learn pipeline has our classifier, settings and stop words, and runs its folds on
every core. It too starts from a list of strings.
"""

import gzip
import json
from functools import partial

from benchmarks.harness import DATA, TEXTBASKET, Case, Contender, Goal, command

CORPORA = ("20newsgroups", "movie_reviews")


def _path(name):
    return DATA / "text" / f"{name}.jsonl.gz"


def _columns(name):
    with gzip.open(_path(name), "rt", encoding="utf-8") as lines:
        records = list(map(json.loads, lines))
    return {column: [record[column] for record in records] for column in ("text", "label")}


def our_folds(name):
    def prepare():
        import pandas as pd

        import textbasket

        return partial(textbasket.classify, pd.DataFrame(_columns(name)), label="label")

    return Contender(prepare, lambda metrics: float(metrics["value"][0]))


def pipeline_folds(name):
    def prepare():
        from sklearn.feature_extraction.text import TfidfVectorizer
        from sklearn.model_selection import StratifiedKFold, cross_val_score
        from sklearn.pipeline import make_pipeline
        from sklearn.svm import LinearSVC

        from textbasket.text.stop_lists import function_words

        stop = [word for word in function_words("en") if word.isalpha()]
        pipeline = make_pipeline(
            TfidfVectorizer(sublinear_tf=True, stop_words=stop), LinearSVC(dual=True, tol=0.1)
        )
        folds = StratifiedKFold(5, shuffle=True, random_state=0)
        return partial(cross_val_score, pipeline, *_columns(name).values(), cv=folds, n_jobs=-1)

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


def similar_cases():
    for name in CORPORA:
        yield Case(name, command(TEXTBASKET, "similar", _path(name)))


GOALS = [
    Goal("classify", "five folds of 20 Newsgroups at 2x scikit-learn's pipeline", classify_cases),
    Goal("similar", "20 Newsgroups against itself in under 1 GB", similar_cases),
]
