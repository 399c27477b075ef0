"""What the test of a model leaves out, keeps together, and owns up to."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats
from sklearn.linear_model import Ridge
from sklearn.metrics import f1_score, roc_auc_score
from sklearn.svm import LinearSVC

import textbasket
from textbasket.learning.models.solvers import ridge_weights, svm_weights


def noisy(size=300, signal=0.5):
    random = np.random.default_rng(0)
    kinds = random.choice(["a", "b"], size, p=[0.6, 0.4])
    texts = [
        " ".join(f"w{n}" for n in random.integers(300, size=12))
        + f" sign{kind}" * (random.random() < signal)
        for kind in kinds
    ]
    return pd.DataFrame({"text": texts, "kind": kinds})


def figures(stage, source, **options):
    return stage(source, **options).set_index("metric")


@pytest.mark.parametrize("classes", [2, 4])
def test_the_svm_is_liblinears(classes):
    matrix = sparse.random_array((200, 40), density=0.1, format="csr", rng=0)
    truth = (matrix @ np.random.default_rng(0).normal(size=(40, classes))).argmax(axis=1)
    weights, bias = svm_weights(matrix, truth, classes, 1, 0)
    expected = LinearSVC(tol=1e-8).fit(matrix, truth).decision_function(matrix)
    found = (matrix @ weights + bias)[:, 1 if classes == 2 else slice(None)]
    assert np.abs(found - expected).mean() < 0.01


def test_the_joint_svm_reaches_the_least_loss():
    from scipy.optimize import minimize

    matrix = sparse.random_array((60, 8), density=0.4, format="csr", rng=0)
    truth, padded = np.arange(60) % 3, np.column_stack([matrix.toarray(), np.ones(60)])

    def loss(flat):
        sums = padded @ flat.reshape(9, 3)
        short = np.maximum(1 + sums - sums[np.arange(60), truth, None], 0)
        return flat @ flat / 2 + 0.2 * (np.square(short).sum() - 60)

    found = np.vstack(svm_weights(matrix, truth, 3, 0.2, 0, jointly=True))
    assert loss(found.ravel()) == pytest.approx(minimize(loss, np.zeros(27)).fun, rel=0.001)


def test_ridge_is_scikit_learns():
    matrix = sparse.random_array((80, 120), density=0.1, format="csr", rng=0)
    truth = np.random.default_rng(0).normal(3, size=80)
    weights, bias = ridge_weights(matrix, truth, 0.5)
    expected = Ridge(0.5).fit(matrix.toarray(), truth)
    assert [*weights, bias] == pytest.approx([*expected.coef_, expected.intercept_], abs=1e-3)


@pytest.mark.parametrize("method", ["svm", "tree"])
def test_a_negation_counts(method):
    texts = [f"the crew was {word}helpful x{n}" for n in range(10) for word in ("", "not ")]
    frame = pd.DataFrame({"text": texts, "kind": ["good", "bad"] * 10})
    found = textbasket.classify(
        frame, label="kind", method=method, predict=["helpful", "not helpful"]
    )
    assert found["predicted"].tolist() == ["good", "bad"]
    assert textbasket.informative(frame, label="kind")["feature"][0] == "not"


def test_short_texts_are_told_apart_by_the_order_of_their_words():
    texts = [f"x{n} {way}" for n in range(10) for way in ("from me to you", "from you to me")]
    frame = pd.DataFrame({"text": texts, "kind": ["out", "in"] * 10})
    assert figures(textbasket.classify, frame, label="kind").value["accuracy"] == 1


def test_copies_and_near_copies_share_a_fold():
    once = noisy(100, signal=0)
    frame = pd.concat([once, once, once.assign(text=once.text.str.upper() + " thanks")])
    tested = textbasket.classify(frame, label="kind", table="predictions")
    assert (tested["fold"].to_numpy().reshape(3, -1).std(axis=0) == 0).all()
    assert (tested.actual.astype(str) == tested.predicted.astype(str)).mean() < 0.7
    assert figures(textbasket.classify, frame, label="kind", fold_by="none").value["accuracy"] > 0.9


def test_a_shared_line_does_not_tie_documents_but_a_copied_document_does():
    texts = [f"one{n} two{n}\nred{n} tan{n}\nThank you." for n in [*range(20), 0]]
    frame = pd.DataFrame({"text": texts, "kind": [*"ab" * 10, "a"]})
    folds = textbasket.classify(frame, label="kind", split="line", table="predictions")["fold"]
    assert folds.nunique() == 5 and len({*folds[:3], *folds[-3:]}) == 1


@pytest.mark.parametrize(("column", "options"), [("customer", {}), ("rep", {"fold_by": "rep"})])
def test_a_customers_baskets_share_a_fold(column, options):
    # Each customer buys a thing of their own, so only a leak could tell the label.
    frame = pd.DataFrame(
        [(n, f"c{n % 40}", f"own{n % 40}", "ab"[n % 2]) for n in range(200)],
        columns=["order", column, "item", "kind"],
    )
    assert figures(textbasket.classify, frame, label="kind", **options).value["accuracy"] == 0.5
    assert figures(textbasket.classify, frame, label="kind", fold_by="none").value["accuracy"] > 0.9


def test_a_stray_class_is_learned_but_not_tested():
    stray = pd.DataFrame({"text": ["read me first"], "kind": ["notes"]})
    texts = [f"{about} x{n}" for n in range(50) for about in ("goal striker", "bank shares")]
    frame = pd.concat([stray, pd.DataFrame({"text": texts, "kind": list("ab") * 50})])
    tables = textbasket.classify.tables(frame, label="kind", predict=["read me first"])
    assert tables["metrics"].set_index("metric").value["f1"] == 1
    assert list(tables["classes"]["class"]) == list(tables["confusion"]["actual"]) == ["a", "b"]
    assert len(tables["tested"]) == 100
    assert tables["predictions"]["predicted"].tolist() == ["notes"]
    with pytest.raises(textbasket.DataError, match="too small to test"):
        textbasket.classify(frame, label="kind", positive="notes")


def test_intervals_are_those_of_a_plain_bootstrap():
    tables = textbasket.classify.tables(noisy(), label="kind")
    found, rows = tables["metrics"].set_index("metric"), tables["predictions"]
    actual, predicted = (rows[name].to_numpy() == "b" for name in ("actual", "predicted"))
    scores = np.where(predicted, rows["score"], -rows["score"])
    plain = {
        "accuracy": lambda some: np.mean(actual[some] == predicted[some]),
        "f1": lambda some: f1_score(actual[some], predicted[some], average="macro"),
        "auc": lambda some: roc_auc_score(actual[some], scores[some]),
    }
    draws = np.random.default_rng(1).integers(len(rows), size=(300, len(rows)))
    for name, metric in plain.items():
        expected = np.quantile(list(map(metric, draws)), [0.025, 0.975])
        assert found.loc[name, ["low", "high"]].tolist() == pytest.approx(expected, abs=0.012)
    assert ((found.low < found.value) & (found.value < found.high)).all()


def test_copies_make_an_interval_no_narrower():
    frame = noisy(200).assign(stars=np.random.default_rng(0).normal(size=200))
    errors = textbasket.regress.tables(pd.concat([frame] * 4), label="stars")
    rows, found = errors["predictions"][:200], errors["metrics"].set_index("metric").loc["mae"]
    width = 2 * 1.96 * stats.sem((rows.actual - rows.predicted).abs())
    assert found.high - found.low == pytest.approx(width, rel=0.15)


def test_anova_through_the_stage():
    frame = noisy(60).assign(stars=lambda one: one.text.str.contains("signa") * 3 + one.index % 2)
    found = textbasket.informative(frame, label="stars", test="anova").iloc[0]
    groups = [one for _, one in frame.groupby(frame.text.str.contains("signa")).stars]
    assert (found.feature, found.f) == ("signa", pytest.approx(stats.f_oneway(*groups)[0]))
    with pytest.raises(textbasket.DataError, match="--test anova needs numbers"):
        textbasket.informative(frame, label="kind", test="anova")


def test_banking_questions_by_words_alone(data):
    found = figures(textbasket.classify, data / "text" / "banking77.csv.gz", label="label")
    assert found.value["accuracy"] >= 0.895
