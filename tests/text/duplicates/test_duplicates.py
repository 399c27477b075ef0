"""Copies, against a comparison of every pair."""

import random

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import textbasket
from textbasket.text.corpus import parts
from textbasket.text.duplicates import search


def shingles(text):
    words = text.split()
    return {tuple(words[at : at + 3]) for at in range(max(len(words) - 2, 1))} - {()}


def by_every_pair(texts, min_score):
    """For each text, the earlier kept one that it is most like, and how alike they are."""
    sets, kept, found = list(map(shingles, texts)), [], []
    for place, own in enumerate(sets):
        if own and sets.index(own) < place:
            found.append(found[sets.index(own)])
            continue
        scores = [(len(own & sets[one]) / len(own | sets[one]), -one) for one in kept]
        score, other = max(scores, default=(0, 0))
        found.append((-other, score) if score >= min_score else (place, 1.0))
        kept += [place] * (bool(own) and score < min_score)
    return found


def found_by_us(texts, min_score):
    copies = textbasket.read_corpus(texts).copies(min_score)
    return list(zip(copies.kept.tolist(), copies.scores.tolist(), strict=True))


def edited_texts(seed, count, vocabulary, longest):
    chance = random.Random(seed)
    words = [f"w{number}" for number in range(vocabulary)]
    texts = []
    for _ in range(count):
        text = chance.choices(words, k=chance.randint(0, longest))
        if texts and chance.random() < 0.6:
            text = chance.choice(texts).split()
            at = chance.randint(0, len(text))
            text[at : at + chance.randint(0, 2)] = chance.choices(words, k=chance.randint(0, 2))
        texts.append(" ".join(text))
    return texts


@pytest.mark.parametrize("min_score", [0.1, 0.5, 0.8, 0.9, 1])
@pytest.mark.parametrize(("vocabulary", "longest"), [(3, 20), (8, 40), (500, 150)])
def test_the_result_is_that_of_comparing_every_pair(vocabulary, longest, min_score):
    texts = edited_texts(vocabulary, 200, vocabulary, longest)
    assert found_by_us(texts, min_score) == by_every_pair(texts, min_score)


@settings(derandomize=True, deadline=None, max_examples=100)
@given(
    st.lists(st.lists(st.sampled_from("ab"), max_size=9).map(" ".join), min_size=1, max_size=12),
    st.sampled_from([0.25, 1 / 3, 0.5, 0.6, 2 / 3, 0.75, 0.8]),
)
def test_scores_right_on_the_bar(texts, min_score):
    assert found_by_us(texts, min_score) == by_every_pair(texts, min_score)


def test_the_tables():
    texts = [
        "a b c d e f",
        "Fine!",
        "",
        " ",
        "👍",
        "A b, c d<br />e f g",
        "fine",
        "FINE",
        "👍",
        "👎",
    ]
    tables = textbasket.duplicates.tables(texts)
    assert tables["duplicates"].values.tolist() == [
        ["2", 1, True, 1], ["7", 1, False, 1], ["8", 1, False, 1],
        ["1", 2, True, 1], ["6", 2, False, 0.8],
        ["5", 3, True, 1], ["9", 3, False, 1],
    ]  # fmt: skip
    assert tables["groups"].values.tolist() == [
        [1, 3, "2", "Fine!"], [2, 2, "1", "a b c d e f"], [3, 2, "5", "👍"]
    ]  # fmt: skip


def test_numbers_stop_words_and_unspaced_scripts_count():
    texts = ["it is good", "it is not good", "room 12", "room 13", "我们喜欢北京", "我们喜欢北京。"]
    assert list(textbasket.duplicates(texts)["doc"]) == ["5", "6"]


def test_no_copies_give_empty_tables():
    assert [len(table) for table in textbasket.duplicates.tables(["", "a"]).values()] == [0, 0]


def test_a_crowd_past_the_work_allowed_is_reported_and_exact_copies_are_found(monkeypatch, caplog):
    monkeypatch.setattr(search, "_FREE_WORK", 0)
    monkeypatch.setattr(search, "_WORK_A_KEY", 2)
    chance = random.Random(0)
    texts = [" ".join(chance.choices("abc", k=20)) for _ in range(300)]
    assert found_by_us([*texts, texts[0]], 0.8)[-1] == (0, 1.0)
    assert "may be missed" in caplog.text


@pytest.mark.parametrize("held", [False, True])
def test_distinct_follows_where_and_split_and_keeps_ids_and_columns(held):
    frame = pd.DataFrame(
        {
            "id": ["a", "b", "c"],
            "shop": ["x", "y", "z"],
            "text": ["Red pot. Blue pan.", "Red pot! Red pot. Old mug.", "Old mug. Tin cup."],
        }
    )
    source = textbasket.read_corpus(frame) if held else frame
    options = {"distinct": True, "split": "sentence", "where": "shop!=x"}
    assert list(textbasket.stats(source, **options)["doc"]) == ["b:1", "b:3", "c:2"]
    assert list(textbasket.stats(source, by="shop", **options)["documents"]) == [2, 1]
    corpus = textbasket.read_corpus(source, **options)
    assert list(corpus.texts()) == ["Red pot!", "Old mug.", "Tin cup."]
    assert corpus.metadata()["shop"].tolist() == ["y", "y", "z"]


def test_distinct_reaches_across_parts(monkeypatch):
    monkeypatch.setattr(parts, "RUN_BYTES", 200)
    texts = edited_texts(1, 100, 50, 40)
    expected = [str(n + 1) for n, (kept, _) in enumerate(by_every_pair(texts, 0.8)) if kept == n]
    assert list(textbasket.stats(texts, distinct=True)["doc"]) == expected
