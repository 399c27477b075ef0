import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.pairwise import cosine_similarity

import textbasket

LUGGAGE = ["My suitcase never turned up", "They lost my bags", "Baggage went missing"]
FOOD = ["The soup was cold", "Dinner tasted awful", "A stale sandwich for lunch"]


def test_a_query_that_shares_no_word():
    texts = [FOOD[0], LUGGAGE[0], "We lost the match"]
    found = textbasket.similar(texts, query="lost luggage", features="embedding")
    assert found["neighbour"][0] == "2"


@pytest.mark.parametrize(("features", "share"), [("embedding", 0), ("both", 1 / 3)])
def test_scores_are_a_blend_of_the_two_cosines(features, share):
    random = np.random.default_rng(0)
    texts = [" ".join(f"w{n}" for n in random.integers(20, size=4)) for _ in range(30)]
    vectors = random.normal(size=(30, 5))
    words = cosine_similarity(TfidfVectorizer().fit_transform(texts))
    expected = share * words + (1 - share) * cosine_similarity(vectors) - 9 * np.eye(30)
    found = textbasket.similar(texts, features=features, vectors=vectors, neighbours=2)
    assert (found.neighbour.astype(int) - 1).tolist() == np.argsort(-expected)[
        :, :2
    ].ravel().tolist()
    assert found.score.tolist() == pytest.approx(-np.sort(-expected)[:, :2].ravel(), abs=1e-6)


@pytest.mark.parametrize("features", ["embedding", "both"])
def test_clusters_and_classes_go_by_meaning(tmp_path, features):
    frame = pd.DataFrame({"text": LUGGAGE + FOOD, "kind": list("aaabbb"), "n": [1, 1, 1, 9, 9, 9]})
    members = textbasket.cluster([*frame.text, ""], k=2, features=features, table="members")
    assert adjusted_rand_score(frame.kind, members.cluster[:6]) == 1
    assert members.cluster.isna().tolist() == [False] * 6 + [True]
    new, path = ["Where is our luggage?", "Horrible meal"], tmp_path / "m"
    found = textbasket.classify(frame, label="kind", features=features, predict=new, save=path)
    assert found.predicted.tolist() == ["a", "b"]
    assert textbasket.classify(new[1:], model=path).score[0] == found.score[1]
    low, high = textbasket.regress(frame, label="n", features=features, predict=new).predicted
    assert low < 5 < high


@pytest.mark.parametrize("features", ["embedding", "both"])
@pytest.mark.parametrize("method", ["logistic", "tree", "knn", "forest", "boosting"])
def test_every_method_learns_from_vectors(method, features):
    kinds = np.arange(40) % 2
    vectors = np.eye(4)[kinds] + np.random.default_rng(0).normal(0, 0.05, (40, 4))
    frame = pd.DataFrame({"text": [f"w{n}" for n in range(40)], "kind": kinds})
    options = {"method": method, "features": features, "vectors": vectors, "holdout": 0.5}
    assert textbasket.classify.tables(frame, label="kind", **options)["metrics"].value[0] == 1


def test_baskets_have_no_embedding():
    with pytest.raises(textbasket.UsageError, match="--features is for documents"):
        textbasket.cluster([["tea"], ["jam"]], as_="baskets", features="both")
    with pytest.raises(textbasket.UsageError, match="cosine or euclidean"):
        textbasket.similar(FOOD, metric="jaccard", features="embedding")


def test_handles_and_links_take_no_part_in_clusters_unless_asked():
    texts = [f"@{to} {about} www.{to}.com" for to in ("air", "fly") for about in ("bags", "late")]
    found = textbasket.cluster(texts, k=2, table="members").cluster
    assert found[0] == found[2] != found[1] == found[3]
    found = textbasket.cluster(texts, k=2, table="members", drop="none").cluster
    assert found[0] == found[1] != found[2] == found[3]
