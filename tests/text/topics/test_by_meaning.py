from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.cluster.hierarchy import fcluster, ward
from scipy.sparse import random_array
from sklearn.metrics import adjusted_rand_score

from textbasket import DataError, UsageError, topics
from textbasket.algebra import unit_rows
from textbasket.text.embeddings.files import DEFAULT, locate_encoder
from textbasket.text.topics.by_meaning import fitting
from textbasket.text.topics.by_meaning.clusters import Tree
from textbasket.text.topics.by_meaning.neighbours import neighbour_graph

SAVED = Path(__file__).parent / "saved" / "version-2-embedding.topics"
COMPLAINTS = [
    "My suitcase never turned up", "They lost our luggage", "Still no sign of the bags",
    "Baggage went missing at the airport", "Where is my checked bag?", "The luggage is gone",
    "The soup was cold", "Dinner tasted awful", "Stale bread and a soggy salad",
    "Our meal was inedible", "Terrible food", "The chicken dinner was undercooked",
]  # fmt: skip


def blobs(size, kinds):
    """Words that say nothing, and vectors around `kinds` centres."""
    random = np.random.default_rng(0)
    labels = random.integers(kinds, size=size)
    vectors = random.normal(size=(kinds, 32))[labels] + 0.5 * random.normal(size=(size, 32))
    return ["same words"] * size, vectors, labels


def test_texts_that_share_no_word_share_a_topic():
    main = topics([*COMPLAINTS, "Is it?", " "], k=2, method="embedding", table="main")
    assert adjusted_rand_score(main.topic[:12], [0] * 6 + [1] * 6) == 1
    assert main.weight[12] < main.weight[:12].median() and np.isnan(main.topic[13])


def test_neighbours_are_the_nearest_by_brute_force():
    random = np.random.default_rng(0)
    points = unit_rows(random.normal(size=(300, 8)))
    words = random_array((300, 20), density=0.1, rng=random).tocsr()
    scores = points @ points.T + 0.3 * (words @ words.T).toarray() - 99 * np.eye(300)
    chosen = np.zeros((300, 300))
    np.put_along_axis(chosen, np.argsort(-scores)[:, :10], np.arange(1, 11) ** -0.5, axis=1)
    found = neighbour_graph(points, words, np.ones(300, int)).toarray()
    assert np.allclose(found, chosen + chosen.T + np.eye(300))


def test_the_tree_is_scipys_ward_with_copies_spelt_out():
    random = np.random.default_rng(0)
    points, copies = unit_rows(random.normal(size=(60, 5))), random.integers(1, 4, 60)
    tree, theirs = Tree(points, copies, 20, 0), ward(points.repeat(copies, axis=0))
    for size in (2, 7, 20):
        expected = fcluster(theirs, size, "maxclust")
        assert adjusted_rand_score(tree.cut(size).repeat(copies), expected) == 1


@pytest.mark.parametrize(("size", "kinds"), [(200, 5), (1500, 12)])
def test_auto_finds_the_planted_number(size, kinds):
    texts, vectors, labels = blobs(size, kinds)
    tables = topics.tables(texts, k="auto", vectors=vectors)
    assert list(tables["scores"].query("chosen").k) == [kinds]
    assert adjusted_rand_score(tables["main"].topic, labels) > 0.98


def test_auto_may_split_two_broad_subjects_but_never_mixes_them():
    texts, vectors, labels = blobs(60, 2)
    main = topics(texts, k="auto", vectors=vectors, table="main")
    assert (pd.Series(labels).groupby(main.topic).nunique() == 1).all() and main.topic.max() <= 4


def test_a_large_corpus_is_clustered_by_a_sample(monkeypatch):
    monkeypatch.setattr(fitting, "MOST_CLUSTERED", 300)
    texts, vectors, labels = blobs(5000, 6)
    result = topics.run(texts, k=6, vectors=vectors, table="main")
    assert adjusted_rand_score(result.table()["topic"], labels) > 0.98
    assert "a random 300 of the documents" in " ".join(result.notes)


def test_the_order_of_the_documents_plays_no_part():
    texts, vectors, _ = blobs(400, 5)
    forwards = topics(texts, k=9, vectors=vectors, table="main")
    backwards = topics(texts[::-1], k=9, vectors=vectors[::-1], table="main")
    assert list(forwards.topic) == list(backwards.topic)[::-1]


def test_a_text_with_many_copies_is_a_topic_of_its_own():
    main = topics(COMPLAINTS + ["no comment"] * 30, k=3, method="embedding", table="main")
    assert adjusted_rand_score(main.topic, [0] * 6 + [1] * 6 + [2] * 30) == 1


def test_a_topic_of_stop_words_has_a_name(caplog):
    answers = COMPLAINTS + ["No"] * 9 + ["None"] * 7 + ["Nothing"] * 5
    assert topics(answers, k=3, method="embedding").name[0] == "no, none, nothing"
    assert "no words" not in caplog.text


def test_there_are_no_more_topics_than_distinct_texts():
    assert list(topics(["red wine"] * 12, method="embedding").share) == [1]
    assert len(topics(COMPLAINTS, k=12, method="embedding").query("share > 0.01")) == 12
    with pytest.raises(DataError, match="-k 1 or less"):
        topics(["red wine"] * 12, k=3, method="embedding")


def test_a_model_fitted_to_vectors_needs_vectors_like_them(save):
    texts, vectors, _ = blobs(100, 3)
    fitted = topics(texts, k=3, vectors=vectors, save="m", table="documents")
    pd.testing.assert_frame_equal(
        topics(texts, model="m", vectors=vectors, table="documents"), fitted
    )
    with pytest.raises(UsageError, match="give the new documents' --vectors"):
        topics(texts, model="m")
    with pytest.raises(DataError, match="vectors of 32 numbers"):
        topics(texts, model="m", vectors=vectors[:, :5])
    with pytest.raises(UsageError, match="--vectors is for --method embedding"):
        topics(texts, method="nmf", vectors=vectors)


def test_a_saved_model_takes_a_copy_of_its_encoder_and_no_other(tmp_path):
    texts, source = ["A late winner in the cup final", "Baking bread"], locate_encoder(DEFAULT)
    main = topics(texts, model=SAVED, table="main")
    assert list(main.topic) == [1, 2]
    (tmp_path / "tokenizer.json").symlink_to(source / "tokenizer.json")
    (tmp_path / "model.onnx").symlink_to(source / "onnx/model_quantized.onnx")
    assert topics(texts, model=SAVED, embedding_model=tmp_path, table="main").equals(main)
    (tmp_path / "sentence_bert_config.json").write_text('{"max_seq_length": 16}')
    with pytest.raises(DataError, match="not that one"):
        topics(texts, model=SAVED, embedding_model=tmp_path)
