import io
import json
import math
import sys
import zipfile
from importlib.util import find_spec
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import nnls
from sklearn.metrics import normalized_mutual_info_score
from threadpoolctl import threadpool_limits

import textbasket
from textbasket import DataError, LimitError, UsageError, topics
from textbasket.text.topics import methods, saving
from textbasket.text.topics.factors import mixtures

NEEDS_GENSIM = pytest.mark.skipif(not find_spec("gensim"), reason="gensim is not installed")
BY_WORDS = ["lda", "nmf", "lsa", pytest.param("gensim", marks=NEEDS_GENSIM)]
METHODS = [*BY_WORDS, "embedding"]
SUBJECTS = {
    "sport": "goal striker keeper penalty league referee corner pitch season match",
    "baking": "flour yeast oven dough crust loaf knead butter sugar pastry",
    "weather": "rain wind frost cloud storm thunder drizzle fog hail breeze",
}


@pytest.fixture(scope="module")
def planted():
    random = np.random.default_rng(0)
    kinds = ["sport"] * 40 + ["baking"] * 25 + ["weather"] * 15
    texts = [" ".join(random.choice(SUBJECTS[kind].split(), 15)) for kind in kinds]
    return pd.DataFrame({"text": texts, "kind": kinds})


@pytest.fixture(scope="module")
def news():
    return textbasket.read_corpus(textbasket.sample_path("news.jsonl"))


def wide(documents):
    return documents.astype({"doc": str}).pivot(index="doc", columns="topic", values="weight")


@pytest.mark.parametrize("method", METHODS)
def test_every_table_tells_of_the_same_topics(planted, method):
    tables = topics.tables(planted, k=3, method=method, by="kind", per_topic=100)
    main, weights = tables["topics"], wide(tables["documents"])
    assert list(main) == ["topic", "share", "coherence", "terms", "name", "word_share"]
    assert [set(terms) for terms in main.terms] == [set(one.split()) for one in SUBJECTS.values()]
    assert np.allclose(weights.sum(axis=1), 1) and np.allclose(weights.mean(), main.share)
    kinds = planted.kind[weights.index.astype(int) - 1].to_numpy()
    for row in tables["groups"].itertuples():
        assert row.share == pytest.approx(weights[row.topic][kinds == row.kind].mean())
    assert len(tables["groups"]) == 9 and set(tables["groups"].n) == {40, 25, 15}
    assert tables["groups"].eval("low <= share <= high").all()
    heaviest = tables["main"].set_index("doc").loc[weights.index]
    assert list(heaviest.topic) == list(weights.idxmax(axis=1))
    assert list(heaviest.weight) == list(weights.max(axis=1))
    for topic, words in enumerate(SUBJECTS.values(), 1):
        terms = tables["terms"].query("topic == @topic")
        assert list(terms.term[:10]) == list(main.terms[topic - 1])
        assert terms.weight.is_monotonic_decreasing and 0.95 < terms.weight.sum() < 1 + 1e-9
        assert tables["distinctive"].query("topic == @topic").term.iloc[0] in words.split()
        for row in tables["typical"].query("topic == @topic").itertuples():
            assert row.excerpt == planted.text[int(row.doc) - 1]
            assert set(row.excerpt.split()) <= set(words.split())


def test_the_defaults_find_the_sections_of_the_news(news):
    heaviest = wide(topics(news, k=6, table="documents")).idxmax(axis=1)
    sections = news.metadata().astype(str).set_index("doc").label[heaviest.index]
    assert normalized_mutual_info_score(sections, heaviest) > 0.85


def test_coherence_is_the_mean_npmi_of_the_top_terms(news):
    documents = [set(words) for words in news.tokens()]

    def share(*words):
        return sum(set(words) <= one for one in documents) / len(documents)

    def npmi(a, b):
        both = share(a, b)
        return math.log(both / share(a) / share(b)) / -math.log(both) if both else -1

    for row in topics(news, k=12, iterations=50).itertuples():
        pairs = [npmi(a, b) for a, b in combinations(row.terms, 2)]
        assert row.coherence == pytest.approx(np.mean(pairs))


@pytest.mark.parametrize("method", BY_WORDS)
def test_identical_documents_give_finite_figures(method):
    tables = topics.tables(["red green blue"] * 12, k=3, method=method, iterations=20)
    assert np.isfinite(tables["topics"][["share", "coherence"]]).all(axis=None)
    assert np.allclose(wide(tables["documents"]).sum(axis=1), 1)


@pytest.mark.parametrize("method", METHODS)
def test_threads_change_nothing(news, method, tmp_path):
    results = []
    for jobs in (1, 3):
        with threadpool_limits(jobs):
            options = {"jobs": jobs, "iterations": 10, "save": tmp_path / str(jobs)}
            results.append(topics(news, k=4, method=method, table="documents", **options))
    assert results[0].equals(results[1])
    assert (tmp_path / "1").read_bytes() == (tmp_path / "3").read_bytes()


def test_a_document_with_no_usable_word_is_reported(planted, caplog):
    frame = pd.concat([pd.DataFrame({"text": ["the of"], "kind": ["none"]}), planted])
    tables = topics.tables(frame.reset_index(drop=True), k=3, by="kind", iterations=20)
    assert list(tables["skipped"].doc) == ["1"] and "1" not in set(tables["documents"].doc)
    assert tables["groups"].query("kind == 'none'").share.isna().all()
    assert list(tables["main"].topic.isna()) == [True] + [False] * 80
    assert "Left out 1 document with no usable word: 1." in caplog.text


def test_pruning_is_noted_and_yields_to_the_options(planted):
    texts = [f"{text} said x rare{row}" for row, text in enumerate(planted.text)]
    notes = " ".join(topics.run(texts, k=3, iterations=1).notes)
    assert "80 terms in fewer than 2" in notes and "(--max-df): said." in notes
    assert "of 30 terms" in notes
    kept = topics.run(texts, k=3, iterations=1, min_df=1, max_df="100%")
    assert "of 112 terms" in " ".join(kept.notes)


def test_empty_topics_are_kept_only_if_their_number_was_asked_for(planted, caplog):
    assert all(len(terms) for terms in topics(planted).terms) and "no words" not in caplog.text
    asked = topics(planted, k=10)
    assert len(asked) == 10 and not len(asked.terms[9]) and "got no words" in caplog.text


def test_auto_finds_the_planted_number(planted):
    result = topics.run(planted, k="auto", iterations=100)
    scores = result.table("scores").to_pandas()
    assert len(result.table()) == scores.k[scores.score.idxmax()] == 3
    assert list(scores.k[scores.chosen]) == [3] and "Chose -k 3" in " ".join(result.notes)


@pytest.mark.parametrize("method", METHODS)
def test_a_saved_model_weighs_a_document_alike_anywhere(news, method, save):
    stop = save("stop.txt", "the\nrain\n")
    options = {"k": 5, "method": method, "iterations": 10, "stem": True, "stopwords": stop}
    fitted = topics.tables(news, save="m.topics", **options)
    stop.unlink()
    applied = topics.tables(news, model="m.topics")
    for name, table in fitted.items():
        pd.testing.assert_frame_equal(applied[name], table)
    alone = topics([list(news.texts())[7]], model="m.topics", table="documents")
    assert list(alone.weight) == list(fitted["documents"].weight[35:40])


def test_ngrams_are_terms_and_are_saved(save):
    texts = [
        "credit card fee",
        "exchange rate today",
        "credit card limit",
        "exchange rate euro",
    ] * 5
    fitted = topics.tables(texts, k=2, ngrams=2, save="m.topics")
    assert {"credit card", "exchange rate"} <= set(fitted["terms"].term)
    assert topics(texts, model="m.topics", table="documents").equals(fitted["documents"])


def test_a_name_is_made_of_the_topics_own_phrases(save):
    texts = [f"Exchange rates {word}" for word in ("euro", "dollar", "pound", "yen")] * 6
    texts += [f"{word} of my lost baggage" for word in ("news", "sign", "trace", "word")] * 4
    names = list(topics(texts, k=2, stem=True, max_df="100%", save="m.topics").name)
    assert [name.split(",")[0] for name in names] == ["exchange rates", "lost baggage"]
    assert list(topics(["yen"], model="m.topics").name) == names


@pytest.mark.parametrize("method", ["lda", "embedding"])
def test_handles_and_links_take_no_part_unless_asked(planted, method):
    tweets = [f"@air{row % 3} {text} http://t.co/x{row % 2}" for row, text in planted.text.items()]
    options = {"k": 3, "method": method, "table": "documents"}
    assert topics(tweets, **options).equals(topics(list(planted.text), **options))
    assert "@air1" in set(topics(tweets, k=3, drop="none", iterations=5, table="terms").term)


def test_short_texts_get_a_note_unless_a_method_was_chosen(planted):
    def notes(texts, **options):
        return " ".join(topics.run(list(texts), k=3, iterations=1, **options).notes)

    assert "median is 15 words" in notes(planted.text) and "embedding" in notes(planted.text)
    assert "short" not in notes(planted.text, method="lda") + notes((planted.text + " ") * 2)


def test_mixtures_are_least_squares():
    random = np.random.default_rng(0)
    basis, documents = random.random((4, 30)) ** 4, random.random((10, 30)) ** 8
    expected = [nnls(basis.T, document)[0] for document in documents]
    assert np.allclose(mixtures(documents @ basis.T, basis), expected, atol=1e-5)


def saved(version=saving.VERSION):
    return Path(__file__).parent / "saved" / f"version-{version}.topics"


@pytest.mark.parametrize("version", range(1, saving.VERSION + 1))
def test_every_format_version_still_loads(version):
    tables = topics.tables(["Goals by strikers", "Ovens and flour"], model=saved(version))
    assert [terms[0] for terms in tables["topics"].terms] == ["goal", "flour"]
    assert list(wide(tables["documents"]).idxmax(axis=1)) == [1, 2]


def test_a_model_of_version_1_gives_what_its_release_gave():
    texts = ["Goals by strikers", "Ovens and flour &amp; <b>goal</b> @flour"]
    released = [0.9997907417424, 0.0002092582575, 0.0053040114911, 0.9946959885088]
    tables = topics.tables(texts, model=saved(1))
    assert list(tables["documents"].weight) == pytest.approx(released, rel=1e-5)
    assert [name.split(",")[0] for name in tables["topics"].name] == ["goal", "flour"]


def test_a_model_that_knows_no_word_gives_empty_tables():
    tables = topics.tables(["zebra"], model=saved())
    assert tables["documents"].empty and tables["typical"].empty and len(tables["skipped"]) == 1


def altered(name, change):
    sink = io.BytesIO()
    with zipfile.ZipFile(saved()) as old, zipfile.ZipFile(sink, "w") as new:
        for member in old.namelist():
            new.writestr(member, change(old.read(member)) if member == name else old.read(member))
    return sink.getvalue()


def with_header(**fields):
    return altered("model.json", lambda old: json.dumps(json.loads(old) | fields))


def with_array(name, values):
    sink = io.BytesIO()
    np.save(sink, values)
    return altered(f"{name}.npy", lambda old: sink.getvalue())


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: b"", "damaged"),
        (lambda: saved().read_bytes()[:-40], "damaged"),
        (lambda: with_header(version=saving.VERSION + 1), "newer"),
        (lambda: with_header(terms=["one"]), "damaged"),
        (lambda: with_header(words=[]), "damaged"),
        (lambda: with_header(names=["one"]), "damaged"),
        (lambda: with_header(ngrams=0), "damaged"),
        (lambda: with_header(method="embedding"), "damaged"),
        (lambda: with_array("alpha", np.array([1, np.nan])), "damaged"),
        (lambda: with_header(beta=10**400), "damaged"),
        (lambda: with_header(beta=1e-300), "damaged"),
        (lambda: with_header(format="textbasket-gaps"), "kind 'gaps'"),
        (lambda: altered("model.json", lambda old: "[" * 100_000), "damaged"),
        (lambda: with_array("alpha", np.array([1e308, 1e308])), "damaged"),
        (lambda: with_array("coherence", np.ones(2, np.float16)), "damaged"),
        (lambda: with_array("order", np.array([0, 5])), "damaged"),
        (lambda: with_array("alpha", np.array([{}, {}])), "damaged"),
    ],
)
def test_a_bad_model_file_is_refused(save, content, message):
    with pytest.raises(DataError, match=f"m.topics.*{message}"):
        topics(["goal"], model=save("m.topics", content()))


def test_no_flipped_byte_changes_a_model_unnoticed(save):
    whole, expected = saved().read_bytes(), saving.load_model(saved())
    for place in range(0, len(whole), 3):
        path = save("m", whole[:place] + bytes([whole[place] ^ 0x55]) + whole[place + 1 :])
        try:
            model = saving.load_model(path)
        except DataError:
            continue
        assert np.array_equal(model.fit.topic_word, expected.fit.topic_word)
        assert (model.words, model.terms) == (expected.words, expected.terms)


@pytest.mark.parametrize(
    "option",
    [{"k": 3}, {"keep_case": True}, {"stopwords": "none"}, {"ngrams": 2}, {"drop": "none"}],
)
def test_options_cannot_overrule_a_saved_model(option):
    assert len(topics(["goal"], model=saved(), k=2, stem=True)) == 2
    with pytest.raises(UsageError, match="holds its own"):
        topics(["goal"], model=saved(), **option)


def test_impossible_requests_are_refused(save, planted, monkeypatch):
    with pytest.raises(DataError, match="no words left"):
        topics(["the", "of"])
    with pytest.raises(DataError, match="-k 2 or less"):
        topics(["red green", "blue"], k=3, method="nmf")
    with pytest.raises(UsageError, match="also an input"):
        topics(save("in.txt", "red green"), save="in.txt")
    monkeypatch.setattr(methods, "MOST_CELLS", 100)
    with pytest.raises(LimitError, match="fewer topics"):
        topics(planted)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("method", METHODS)
def test_one_topic_has_the_whole_share(method):
    found = topics(["tea jam", "jam rye"], k=1, method=method, iterations=3)
    assert found["share"].tolist() == [1]


def test_a_saved_model_cuts_sentences_by_its_language(tmp_path):
    texts = ["Wir kaufen Tee bzw. Kaffee. Am 3. Mai kommt der Bus. Siehe Nr. Sieben usw. Heute."]
    options = {"split": "sentence", "table": "documents"}
    fitted = topics(texts, k=2, language="de", save=tmp_path / "m", **options)
    assert topics(texts, model=tmp_path / "m", **options).equals(fitted)


def test_the_current_format_is_written_as_it_was_released(tmp_path):
    def members(path):
        with zipfile.ZipFile(path) as archive:
            return [(one.filename, one.date_time, archive.read(one)) for one in archive.infolist()]

    saving.save_model(saving.load_model(saved()), tmp_path / "m")
    assert members(tmp_path / "m") == members(saved())


def test_lsa_finds_the_axes_of_an_exact_svd(news, tmp_path):
    options = {"min_df": 2, "max_df": "100%"}
    topics(news, k=4, method="lsa", save=tmp_path / "m", **options)
    weights, _, _ = textbasket.tfidf_matrix(news, tf="log", **options).to_scipy()
    axes = np.linalg.svd(weights.toarray(), full_matrices=False)[2][:4]
    found = saving.load_model(tmp_path / "m").fit.topic_word
    assert np.allclose(np.abs(found @ axes.T), np.eye(4), atol=1e-3)


def test_only_one_method_needs_gensim(planted, save, monkeypatch):
    for name in ["gensim", *(name for name in sys.modules if name.startswith("gensim."))]:
        monkeypatch.setitem(sys.modules, name, None)
    with pytest.raises(UsageError, match="--method gensim needs gensim"):
        topics("unread.csv", method="gensim")
    with pytest.raises(UsageError, match="to_scipy"):
        textbasket.bow_matrix(["tea"]).to_gensim()
    assert len(topics(planted, k=3, method="lsa")) == 3
    online = save("m.topics", with_header(method="gensim"))
    assert topics(["goal"], model=online, method="gensim").equals(topics(["goal"], model=saved()))
