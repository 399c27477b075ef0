import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn.cluster import AgglomerativeClustering
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics import adjusted_rand_score, davies_bouldin_score, silhouette_score

import textbasket
from textbasket.learning.clusters import clustering
from textbasket.learning.clusters.reducing import reduced

NEWS = textbasket.sample_path("news.jsonl")


@pytest.mark.parametrize("method", ["kmeans", "hierarchical"])
def test_auto_finds_the_subjects_of_the_news(method):
    tables = textbasket.cluster.tables(NEWS, method=method)
    subjects = textbasket.read_corpus(NEWS).metadata()["label"]
    assert adjusted_rand_score(subjects, tables["members"]["cluster"]) > 0.9
    choices = tables["choices"]
    assert choices["k"][choices["chosen"]].tolist() == [6]
    assert any("hospital" in features for features in tables["clusters"]["features"])


def test_ward_and_the_measures_against_scikit_learn():
    marks = np.random.default_rng(1).random((30, 90)) < np.linspace(0.1, 0.9, 30)[:, None]
    texts = [" ".join(f"w{term}" for term in np.flatnonzero(row)) for row in marks]
    tables = textbasket.cluster.tables(texts, k=3, method="hierarchical")
    points = TfidfTransformer().fit_transform(marks.astype(float)).toarray()
    found = tables["members"]["cluster"].to_numpy()
    assert adjusted_rand_score(AgglomerativeClustering(3).fit_predict(points), found) == 1
    inertia = sum(np.var(points[found == c], axis=0).sum() * sum(found == c) for c in (1, 2, 3))
    expected = [inertia, silhouette_score(points, found), davies_bouldin_score(points, found)]
    assert tables["choices"].iloc[0, 1:4].tolist() == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("items", [24, 200])
def test_segments_differ_in_what_they_buy_and_not_in_how_much(items):
    random = np.random.default_rng(0)
    tastes, sizes = random.integers(2, size=600), random.choice([items // 8, items // 2], 600)
    liked = np.arange(items) % 2 == tastes[:, None]
    keys = random.exponential(size=liked.shape) * np.arange(2, items + 2) / (1 + 7 * liked)
    chosen = zip(np.argsort(keys), sizes, strict=True)
    tables = textbasket.cluster.tables([[f"i{n}" for n in row[:size]] for row, size in chosen], k=2)
    found = tables["members"]["cluster"]
    assert adjusted_rand_score(tastes, found) > 0.8
    assert (tables["features"]["share"] > tables["features"]["others_share"]).all()
    for number, features in enumerate(tables["clusters"]["features"], 1):
        assert {int(item[1:]) % 2 for item in features} == {round(tastes[found == number].mean())}


def test_features_typical_members_and_empty_rows():
    texts = ["oven tea", "goal tea", "goal tea", "", "goal tea keeper", "oven tea"]
    tables = textbasket.cluster.tables(texts, k=2)
    clusters = tables["clusters"]
    assert clusters["size"].tolist() == [3, 2]
    assert [features[0] for features in clusters["features"]] == ["goal", "oven"]
    assert list(clusters["typical"][0]) == ["2", "3", "5"]
    assert tables["members"]["cluster"].isna().tolist() == [text == "" for text in texts]


@pytest.mark.parametrize("method", ["kmeans", "hierarchical"])
@pytest.mark.parametrize("k", [1, 2, 3])
def test_as_many_clusters_as_asked_for(method, k):
    tables = textbasket.cluster.tables([["a"], ["b"], ["c"]], k=k, method=method)
    assert len(tables["clusters"]) == k


def test_refusals(monkeypatch):
    with pytest.raises(textbasket.DataError, match=r"2 distinct documents.*Give -k 2 or less"):
        textbasket.cluster(["tea", "tea", "jam"], k=3)
    with pytest.raises(textbasket.DataError, match="0 distinct documents"):
        textbasket.cluster(["the", "of"])
    monkeypatch.setattr(clustering, "MOST_HIERARCHICAL_ROWS", 2)
    with pytest.raises(textbasket.LimitError, match="kmeans"):
        textbasket.cluster(["tea", "rye", "jam"], method="hierarchical")


@pytest.mark.parametrize("rank", [1, 3, 40])
def test_reducing_keeps_the_rows_products_when_there_are_dimensions_enough(rank):
    random = np.random.default_rng(0)
    rows = (random.random((rank, 300)) < 0.05)[random.integers(rank, size=2500)].astype(float)
    places, mix = reduced(csr_array(rows), 50)
    axes = rows.T @ mix
    assert np.allclose(axes.T @ axes, np.eye(rank), atol=1e-3)
    assert np.allclose(places, rows @ axes, atol=1e-3)
    assert np.allclose(places @ places.T, rows @ rows.T, atol=1e-2)


def test_ids_are_ordered_by_the_numbers_in_them():
    ids = ["02", "2", "10", "a", "a2b9", "a2b10", "a10", "a10b1", "é3", "é" + "1" * 30]
    frame = pd.DataFrame({"id": ids[::-1], "text": ["tea jam", "bus van"] * 5})
    assert textbasket.cluster(frame, k=2, table="members")["id"].tolist() == ids
