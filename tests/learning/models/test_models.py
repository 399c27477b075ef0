import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

import textbasket

CLASSIFIERS = ["svm", "logistic", "bayes", "tree", "knn", "forest", "boosting"]
REGRESSORS = ["ridge", "svm", "tree", "knn", "forest", "boosting"]


def reviews(size=90, signal=1.0, kinds=("bad", "good"), noise=40):
    """Noise words, and with the chance `signal` a word that gives the class away."""
    random = np.random.default_rng(0)
    places = np.maximum(np.arange(size) % (len(kinds) + 1) - 1, 0)
    texts = [
        " ".join(f"w{word}" for word in random.integers(noise, size=6))
        + f" sign{kinds[place]}" * (random.random() < signal)
        for place in places
    ]
    stars = 1000 + 100 * places + random.normal(size=size).round(2)
    return pd.DataFrame({"text": texts, "kind": np.take(kinds, places), "stars": stars})


def values(table):
    return dict(table[["metric", "value"]].values.tolist())


def test_predictions_are_those_of_a_pipeline_fitted_in_each_fold():
    frame = reviews(signal=0.6, noise=150)
    found = textbasket.classify(frame, label="kind", method="bayes", min_df=3, table="predictions")
    pipeline = make_pipeline(TfidfVectorizer(sublinear_tf=True, min_df=3), MultinomialNB(alpha=0.1))
    folds = PredefinedSplit(found["fold"])
    expected = cross_val_predict(pipeline, frame.text, frame.kind, cv=folds, method="predict_proba")
    assert found["score"].tolist() == pytest.approx(expected.max(axis=1))
    assert set(found.groupby(["fold", "actual"]).size()) == {6, 12}


@pytest.mark.parametrize("options", [{}, {"tune": True}, {"method": "boosting", "folds": 2}])
def test_shuffled_labels_score_at_chance(options):
    frame = reviews(400, noise=1500)
    frame["kind"] = np.random.default_rng(1).permutation(frame["kind"])
    found = values(textbasket.classify(frame, label="kind", **options))
    assert abs(found["kappa"]) < 0.12
    assert abs(found["auc"] - 0.5) < 0.1


def test_metrics_curves_and_profit_follow_from_the_predictions():
    frame = reviews(signal=0.5)
    tables = textbasket.classify.tables(frame, label="kind", benefit=5, cost=2)
    found, rows, curve = values(tables["metrics"]), tables["predictions"], tables["curves"]
    actual, predicted = rows["actual"] == "good", rows["predicted"] == "good"
    score = np.where(predicted, rows["score"], -rows["score"])
    profits = [np.where(actual, 5, -2)[score >= bar].sum() for bar in curve["threshold"]]
    expected = {
        "accuracy": metrics.accuracy_score(actual, predicted),
        "baseline": 2 / 3,
        "kappa": metrics.cohen_kappa_score(actual, predicted),
        "precision": metrics.precision_score(actual, predicted),
        "recall": metrics.recall_score(actual, predicted),
        "f1": metrics.f1_score(actual, predicted),
        "auc": metrics.roc_auc_score(actual, score),
        "best_profit": max(profits),
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected)
    alarms, hits, _ = metrics.roc_curve(actual, score, drop_intermediate=False)
    assert curve["false_positive_rate"].tolist() == pytest.approx(alarms)
    assert curve["true_positive_rate"].tolist() == pytest.approx(hits)
    assert curve["profit"].tolist() == profits
    lifts = [actual[score >= bar].mean() * 3 for bar in curve["threshold"][1:]]
    assert curve["lift"][1:].tolist() == pytest.approx(lifts)
    confusion = tables["confusion"][["bad", "good"]].values
    assert (confusion == metrics.confusion_matrix(actual, predicted)).all()


@pytest.mark.parametrize("method", CLASSIFIERS)
def test_every_classifier_learns_and_explains(method):
    frame = reviews(120, kinds=("bad", "fair", "good"), noise=6)
    tables = textbasket.classify.tables(
        frame, label="kind", method=method, holdout=0.3, predict=["signfair", "signgood"]
    )
    assert values(tables["metrics"])["accuracy"] > 0.75
    assert len(tables["tested"]) == 36
    assert tables["predictions"]["predicted"].tolist() == ["fair", "good"]
    assert method == "knn" or tables["features"]["feature"][0].startswith("sign")


@pytest.mark.parametrize("method", REGRESSORS)
def test_every_regressor_beats_the_mean(method):
    tables = textbasket.regress.tables(reviews(), label="stars", method=method, folds=2)
    found, rows = values(tables["metrics"]), tables["predictions"]
    errors = rows["actual"] - rows["predicted"]
    means = rows["fold"].map(lambda fold: rows["actual"][rows["fold"] != fold].mean())
    assert found["mae"] == pytest.approx(errors.abs().mean())
    assert found["rmse"] == pytest.approx(np.sqrt((errors**2).mean()))
    assert found["r2"] == pytest.approx(metrics.r2_score(rows["actual"], rows["predicted"]))
    assert found["baseline"] == pytest.approx((rows["actual"] - means).abs().mean())
    assert found["r2"] > 0.3


def test_a_tree_reads_as_rules():
    frame = pd.DataFrame(
        {"text": ["prize lunch"] * 5 + ["lunch"] * 7, "kind": [*"sssss", *"h" * 7]}
    )
    rules = textbasket.classify(frame, label="kind", method="tree", table="rules")
    assert rules.values.tolist() == [["has prize", "s", 5, 1], ["no prize", "h", 7, 1]]


def test_the_learning_curve_ends_at_the_accuracy():
    tables = textbasket.classify.tables(
        reviews(), label="kind", learning_curve=True, method="bayes"
    )
    curve = tables["learning"]
    assert curve["rows"].is_monotonic_increasing and curve["rows"].iloc[-1] == 72
    assert curve["accuracy"].iloc[-1] == pytest.approx(values(tables["metrics"])["accuracy"])
    assert curve["accuracy"][0] < curve["accuracy"].iloc[-1]


def test_tuning_leaves_a_poor_default():
    frame = reviews(60).assign(text=[f"w{row % 20}" for row in range(60)], stars=[*range(20)] * 3)
    plain, tuned = (
        textbasket.regress(frame, label="stars", tune=tune, fold_by="none")
        for tune in (False, True)
    )
    assert values(tuned)["mae"] < values(plain)["mae"]


def test_new_baskets_need_no_label_and_few_rows_are_enough(save, shell):
    save("old.csv", "kind,tea,jam\nhot,1,0\ncold,0,1\n")
    save("new.csv", "JAM,Tea,rye\n1,0,0\n0,1,1\n0,0,1\n")
    result = shell("classify", "old.csv", "--label", "kind", "--predict", "new.csv")
    assert [line.split(",")[1] for line in result.stdout.splitlines()[1:3]] == ["cold", "hot"]
    assert "untested" in result.stderr and "guess for 1 basket" in result.stderr
    listed = textbasket.classify("old.csv", label="kind", predict=[["tea"]])
    assert listed["predicted"].tolist() == ["hot"]


def test_new_documents_need_not_be_a_table(save):
    reviews().rename(columns={"text": "v2"}).to_csv(save("old.csv", ""), index=False)
    save("new/a.txt", "signgood"), save("new/b.txt", "signbad")
    found = textbasket.classify("old.csv", text="v2", label="kind", predict="new")
    assert found[["id", "predicted"]].values.tolist() == [["a.txt", "good"], ["b.txt", "bad"]]


@pytest.mark.parametrize(
    ("stage", "kinds", "flags", "status", "message"),
    [
        ("classify", "aaaaabbbbbc", [], 0, "fewer documents than the 5 folds: 'c' (1)"),
        ("classify", "aaaaabb", [], 1, "Use --folds 2"),
        ("classify", "123456", [], 1, "use regress"),
        ("classify", "aaaaa", [], 1, "single class"),
        ("classify", "aabb", ["--folds=2", "--min-df=9"], 1, "No term is left"),
        ("classify", "aabb", ["--holdout=0.01"], 1, "too few for --holdout"),
        ("classify", "aabb", ["--positive=c"], 1, "no class 'c'"),
        ("classify", "aabb", ["--benefit=1"], 2, "--cost"),
        ("regress", "abc", [], 1, "use classify"),
        ("regress", "111", [], 1, "always 1"),
        ("regress", "123", [], 1, "too few for --folds 5"),
    ],
)
def test_messages(save, shell, stage, kinds, flags, status, message):
    path = save("in.csv", "text,kind\n" + "".join(f"w{kind},{kind}\n" for kind in kinds))
    result = shell(stage, path, "--label", "kind", *flags)
    assert (result.exit_code, message in result.stderr) == (status, True), result.stderr


@pytest.mark.parametrize(
    ("stage", "sample", "options"),
    [
        ("classify", "news.jsonl", {"label": "label"}),
        ("classify", "shop.csv", {"label": "store"}),
        ("regress", "shop.csv", {"label": "hour"}),
        ("informative", "shop.csv", {"label": "store"}),
        ("cluster", "news.jsonl", {"k": 5}),
        ("cluster", "shop.csv", {"k": 4, "per": "customer"}),
        ("similar", "shop.csv", {"metric": "jaccard"}),
    ],
)
def test_neither_row_order_nor_jobs_change_a_digit(save, stage, sample, options):
    lines = textbasket.sample_path(sample).read_text("utf-8").splitlines()
    header = sample.endswith(".csv")
    shuffled = [*lines[:header], *np.random.default_rng(0).permutation(lines[header:])]
    run = getattr(textbasket, stage).tables
    first = run(textbasket.sample_path(sample), jobs=1, **options)
    second = run(save(sample, "\n".join(shuffled)), jobs=4, **options)
    for name, table in first.items():
        assert table.to_csv() == second[name].to_csv(), name


@pytest.mark.parametrize(
    ("name", "options", "least"),
    [
        ("movie_reviews.jsonl.gz", {"label": "label"}, 0.84),
        ("spam.csv", {"label": "v1", "text": "v2", "encoding": "cp1252"}, 0.98),
    ],
)
def test_accuracy_with_the_defaults(data, name, options, least):
    assert values(textbasket.classify(data / "text" / name, **options))["accuracy"] >= least


def test_the_pieces_of_a_document_stay_in_one_fold():
    # Each document repeats a word of its own, so only a leak could tell its label.
    frame = pd.DataFrame({"text": [f"word{n}\n" * 6 for n in range(40)], "label": ["a", "b"] * 20})
    tables = textbasket.classify.tables(frame, label="label", split="line")
    folds = tables["predictions"].groupby(tables["predictions"]["id"].str.split(":").str[0])["fold"]
    assert (folds.nunique() == 1).all()
    assert tables["metrics"].set_index("metric")["value"]["accuracy"] == 0.5


def test_one_rare_class_does_not_part_the_other_documents():
    frame = pd.DataFrame(
        {"text": [f"word{n}\n" * 6 for n in range(21)], "label": [*"ab" * 10, "c"]}
    )
    tested = textbasket.classify(frame, label="label", split="line", table="predictions")
    assert (tested.groupby(tested["id"].str.split(":").str[0])["fold"].nunique() == 1).all()


def test_one_book_for_each_class_is_tested_in_pieces_with_a_warning(caplog):
    frame = pd.DataFrame({"text": ["tea jam\n" * 10, "bus car\n" * 10], "label": ["a", "b"]})
    assert len(textbasket.classify(frame, label="label", split="line", table="folds")) == 5
    assert "can flatter the score" in caplog.text


def test_a_few_books_are_tested_whole():
    books = ["tea jam", "bus car", "oak elm", "cod eel"]
    frame = pd.DataFrame({"text": [f"{one}\n" * 10 for one in books], "label": list("aabb")})
    tables = textbasket.classify.tables(frame, label="label", split="line")
    assert list(tables["folds"]["rows"]) == [10] * 4
    # No two books share a word, so only a leak could beat chance.
    assert tables["metrics"].set_index("metric").value["accuracy"] <= 0.5
    with pytest.raises(textbasket.DataError, match="4 documents with a label, too few"):
        textbasket.classify(frame, label="label", split="line", folds=5)
