import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.feature_extraction.text import TfidfVectorizer

import textbasket
from textbasket.learning.neighbours import search, similarity

WORDS = ["tea", "jam", "rye", "ham", "egg", "oat"]
METRICS = st.sampled_from(search.METRICS)
ROWS = st.lists(st.lists(st.sampled_from(WORDS), min_size=1, max_size=6), min_size=1, max_size=14)


def brute_force(matrix, metric, most):
    distance = cdist(matrix, matrix, metric.replace("manhattan", "cityblock"))
    similarity = metric in ("cosine", "jaccard")
    for row, own in enumerate(distance.round(9)):
        others = [
            other
            for other in np.argsort(own, kind="stable")
            if other != row and not (similarity and own[other] == 1)
        ]
        for other in others[:most]:
            yield str(row + 1), str(other + 1), 1 - own[other] if similarity else own[other]


def assert_same(frame, expected):
    assert list(zip(frame["id"], frame["neighbour"], strict=True)) == [e[:2] for e in expected]
    assert frame["score"].tolist() == pytest.approx([e[2] for e in expected], abs=1e-6)


@given(ROWS, METRICS, st.integers(1, 20))
def test_baskets_against_scipy(rows, metric, most):
    matrix = np.array([[word in row for word in WORDS] for row in rows])
    found = textbasket.similar(rows, metric=metric, neighbours=most)
    assert_same(found, list(brute_force(matrix, metric, most)))


@given(ROWS, METRICS, st.integers(1, 5))
def test_documents_against_scikit_learn(rows, metric, most):
    texts = list(map(" ".join, rows))
    matrix = TfidfVectorizer().fit_transform(texts).toarray()
    found = textbasket.similar(texts, metric=metric, neighbours=most)
    assert_same(
        found, list(brute_force(matrix > 0 if metric == "jaccard" else matrix, metric, most))
    )


def test_blocks_change_nothing(monkeypatch):
    news = textbasket.sample_path("news.jsonl")
    whole = textbasket.similar(news, jobs=1)
    monkeypatch.setattr(search, "_PAIRS_IN_A_BLOCK", 7 * 120)
    assert whole.equals(textbasket.similar(news, jobs=3))


def test_near_duplicates_and_inclusive_thresholds():
    texts = ["tea jam rye", "Rye, jam, tea!", "tea ham", ""]
    assert textbasket.similar(texts, min_score=1).values.tolist() == [["1", "2", 1], ["2", "1", 1]]
    assert len(textbasket.similar(texts, metric="euclidean", max_distance=0)) == 2
    assert len(textbasket.similar(texts, metric="jaccard", min_score=0.25, to="3")) == 2


def test_queries():
    assert textbasket.similar(["tea jam", "ham"], query="Hams", stem=True).neighbour.tolist() == [
        "2"
    ]
    assert textbasket.similar(["tea jam", "ham"], query="zebra").empty
    baskets = [["nuts, salted", "tea"], ["nuts", "jam"]]
    found = textbasket.similar(baskets, query="Tea, nuts, salted")
    assert found[["neighbour", "score"]].values.tolist() == [["1", 1]]
    with pytest.raises(textbasket.DataError, match="Did you mean 'tea'"):
        textbasket.similar(baskets, query="teaa")


def test_blank_customers_are_no_customer(save):
    path = save("in.csv", "order,customer,item\n1,a,tea\n2,a,jam\n3,,tea\n4,,jam\n5,b,tea\n")
    found = textbasket.similar(path, per="customer", metric="jaccard")
    assert found.values.tolist() == [["a", "b", 0.5], ["b", "a", 0.5]]


def test_refusals_and_empty_results(shell, save, monkeypatch):
    path = save("in.csv", "order,item\n1,tea\n2,tea\n")
    assert "no basket '9'" in shell("similar", path, "--to", 9).stderr
    assert shell("similar", path, "--max-distance", 1).exit_code == 2
    assert shell("similar", path, "--where", "order=7").exit_code == 0
    monkeypatch.setattr(similarity, "MOST_ROWS_AGAINST_ALL", 1)
    assert "--to" in shell("similar", path).stderr
