"""Five folds from raw text, and every document's neighbours.

The scikit-learn pipeline has our classifier, settings and stop words, and runs its folds on
every core. It too starts from a list of strings.
"""

from functools import partial

from benchmarks.harness import TEXTBASKET, Case, Contender, Goal, command, stage_call
from benchmarks.inputs import corpus_file, labelled_texts
from benchmarks.peers.tokenizing import stop_words

CORPORA = ("20newsgroups", "movie_reviews")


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


def similar_cases():
    for name in CORPORA:
        yield Case(name, command(TEXTBASKET, "similar", corpus_file(name)))


GOALS = [
    Goal("classify", "five folds of 20 Newsgroups at 2x scikit-learn's pipeline", classify_cases),
    Goal("similar", "20 Newsgroups against itself in under 1 GB", similar_cases),
]
