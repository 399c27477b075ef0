import math
import pickle
import re
from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import scipy.io
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chi2_contingency, entropy, power_divergence
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

import textbasket
from textbasket.text.analyses.association import log_likelihood
from textbasket.text.corpus import parts
from textbasket.text.counting import tally
from textbasket.text.words import ranks

STOP = {"the", "of"}
PIECES = ["oak", "Elm", "ash", "fir", "the", "of", "7", ",", ".", "\n\n"]
corpora = st.lists(st.lists(st.sampled_from(PIECES), max_size=25).map(" ".join), min_size=1)


@pytest.fixture(autouse=True)
def many_parts(monkeypatch):
    monkeypatch.setattr(parts, "RUN_BYTES", 150)
    monkeypatch.setattr(tally, "_ENTRIES_BETWEEN_MERGES", 10)


@pytest.fixture(scope="module")
def news():
    with open(pytest.importorskip("gensim.test.utils").datapath("lee_background.cor")) as lines:
        return list(lines)[:25]


def all_words(texts, **options):
    return list(textbasket.read_corpus(texts).tokens(**{"stopwords": "none"} | options))


def slow_ngrams(text, n):
    runs = [run.split() for run in re.split(r"[,.7]|\n\n", text.lower())]
    grams = [run[at : at + n] for run in runs for at in range(len(run) - n + 1)]
    return [" ".join(gram) for gram in grams if gram[0] not in STOP and gram[-1] not in STOP]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ({}, {}),
        ({"tf": "log", "idf": "classic"}, {"sublinear_tf": True, "smooth_idf": False}),
        ({"tf": "binary", "norm": "none"}, {"binary": True, "norm": None}),
        ({"min_df": 2, "max_df": "40%"}, {"min_df": 2, "max_df": 0.4}),
        ({"min_df": 0.2, "max_df": 1.0, "tf": "relative"}, {"min_df": 0.2}),
    ],
)
def test_tfidf_as_scikit_learn(news, ours, theirs):
    texts = ["", *news, "the"]
    peer = TfidfVectorizer(analyzer=list, **theirs)
    expected = peer.fit_transform(all_words(texts, stopwords=None, stem=True))
    matrix, _, terms = textbasket.tfidf_matrix(texts, stem=True, **ours).to_scipy()
    assert terms == list(peer.get_feature_names_out())
    assert matrix.has_sorted_indices
    np.testing.assert_allclose(matrix.toarray(), expected.toarray())


@given(corpora, st.integers(1, 4))
def test_ngrams_by_brute_force(texts, n):
    bow = textbasket.bow(texts, ngrams=n, stopwords=STOP)
    expected = [
        (str(row), gram, count)
        for row, text in enumerate(texts, 1)
        for gram, count in sorted(
            Counter(gram for size in range(n) for gram in slow_ngrams(text, size + 1)).items()
        )
    ]
    assert list(bow.itertuples(index=False)) == expected
    each = [slow_ngrams(text, n) for text in texts]
    counts = Counter(gram for grams in each for gram in grams)
    expected = [(gram, count, sum(gram in one for one in each)) for gram, count in counts.items()]
    found = textbasket.ngrams(texts, n=n, stopwords=STOP).itertuples(index=False)
    assert list(found) == sorted(expected, key=lambda row: (-row[1], row[0]))


@given(st.lists(st.tuples(*[st.sampled_from([-1, 0, 5, 2**31 - 1])] * 4)))
def test_rows_too_wide_for_one_key(rows):
    distinct, places = ranks.distinct_rows(np.array(rows, np.int32).reshape(-1, 4))
    assert list(map(tuple, distinct)) == sorted(set(rows))
    assert list(map(tuple, distinct[places])) == rows


@given(corpora, st.integers(1, 6))
def test_stats_by_brute_force(texts, window):
    found = textbasket.stats(texts, mattr_window=window)
    for text, row in zip(texts, found.itertuples(), strict=True):
        words = re.findall("[a-z]+", text.lower())
        assert (row.tokens, row.types) == (len(words), len(set(words)))
        windows = [words[at : at + window] for at in range(max(len(words) - window, 0) + 1)]
        mattr = np.mean([len(set(one)) / len(one) for one in windows]) if words else math.nan
        assert row.mattr == pytest.approx(mattr, nan_ok=True)


@given(corpora)
def test_every_stage_takes_any_corpus(texts):
    frame = pd.DataFrame({"text": [*texts, ""], "side": ["a"] * len(texts) + ["b"]})
    corpus = textbasket.read_corpus(frame)
    total = textbasket.terms(corpus, stem=True, by="side")["count"].sum()
    assert len(textbasket.tokens(corpus)) == total
    assert textbasket.tfidf(corpus, by="side", per_doc=9)["count"].sum() == total
    everything = textbasket.stats(corpus, by="side", keep_numbers=True)["tokens"].sum()
    assert len(textbasket.kwic(corpus, query="*", sort="left")) == everything
    assert textbasket.keyness(corpus, target="side=a").empty
    for options in ({}, {"n": 3}, {"query": "oak"}):
        found = textbasket.collocations(corpus, min_count=1, **options)
        assert np.isfinite(found[["pmi", "npmi", "g2"]].to_numpy(float)).all()


def test_heaviest_terms(news):
    everything = textbasket.tfidf(news).assign(row=lambda frame: frame["doc"].astype(int))
    ordered = everything.sort_values(["row", "tfidf", "term"], ascending=[True, False, True])
    expected = ordered.groupby("row").head(3).drop(columns="row").reset_index(drop=True)
    pd.testing.assert_frame_equal(textbasket.tfidf(news, per_doc=3), expected)


def test_dispersion_is_a_divergence(news):
    documents = all_words(news)
    for row in textbasket.terms(news).head(40).itertuples():
        counts = [one.count(row.term) for one in documents]
        divergence = entropy(counts, list(map(len, documents)))
        assert row.dispersion == pytest.approx(math.exp(-divergence))
        assert (row.count, row.documents) == (sum(counts), np.count_nonzero(counts))


def test_groups_rates_and_trends():
    frame = pd.DataFrame(
        {
            "text": ["the runner runs", "running runs on", "a cat", "cat"],
            "date": ["2001-05-01", "2001-07-01", "2003-01-01", None],
        }
    )
    trend = textbasket.terms(frame, by="year", query="running", stem=True)
    assert trend.drop(columns="dispersion").iloc[:, :6].to_numpy().tolist() == [
        ["2001", "run", 3, 2, 5000, "runs"],
        ["2003", "run", 0, 0, 0, "runs"],
        ["(blank)", "run", 0, 0, 0, "runs"],
    ]
    stats = textbasket.stats(frame, by="decade")
    assert stats[["tokens", "types", "documents"]].to_numpy().tolist() == [[8, 7, 3], [1, 1, 1]]
    grouped = textbasket.tfidf(frame, by="year")["tfidf"]
    joined = textbasket.tfidf(["runner runs running runs", "cat", "cat"], per_doc=9)["tfidf"]
    np.testing.assert_allclose(grouped, joined)


def test_keyness_as_scipy(news):
    frame = pd.DataFrame({"text": news, "n": range(len(news))})
    found = textbasket.keyness(frame, target="n<10")
    pd.testing.assert_frame_equal(found, textbasket.keyness(news[:10], reference=news[10:]))
    assert found["g2"].is_monotonic_decreasing
    totals = found["target"].sum(), found["reference"].sum()
    for row in found[::60].itertuples():
        table = [[row.target, row.reference], [totals[0] - row.target, totals[1] - row.reference]]
        sign = np.sign(row.target / totals[0] - row.reference / totals[1])
        assert row.chi2 == pytest.approx(sign * chi2_contingency(table, False)[0])
        assert row.g2 == pytest.approx(sign * chi2_contingency(table, False, "log-likelihood")[0])
        if row.target and row.reference:
            ratio = row.target / totals[0] / (row.reference / totals[1])
            assert 2**row.log_ratio == pytest.approx(ratio)


def test_the_reference_need_not_have_the_same_columns(save):
    frame = pd.DataFrame({"said": ["tea tea cake"]})
    found = textbasket.keyness(frame, text="said", reference=save("a.txt", "cake\ncake tea"))
    assert found[["term", "target", "reference"]].values.tolist() == [["tea", 2, 1], ["cake", 1, 2]]


def test_collocations_as_gensim_and_scipy(news):
    from gensim.models.phrases import npmi_scorer

    counts = Counter(word for one in all_words(news) for word in one)
    total = counts.total()
    pairs = textbasket.collocations(news, min_count=3)
    assert len(pairs) > 10
    for row in pairs.itertuples():
        a, b = map(counts.get, row.phrase.split())
        table = [[row.count, a - row.count], [b - row.count, total - a - b + row.count]]
        assert row.g2 == pytest.approx(chi2_contingency(table, False, "log-likelihood")[0])
        assert row.npmi == pytest.approx(npmi_scorer(a, b, row.count, 0, 0, total))
    row = textbasket.collocations(news, n=3, min_count=2).iloc[0]
    chance = total * math.prod(counts[word] / total for word in row["phrase"].split())
    seen, expected = [row["count"], total - row["count"]], [chance, total - chance]
    assert row["g2"] == pytest.approx(power_divergence(seen, expected, lambda_=0)[0])


def test_a_published_log_likelihood():
    # "most powerful", in table 5.12 of Manning and Schütze (1999), whose N is 14,307,668.
    g2 = log_likelihood(np.array([150]), np.array([12593]), np.array([932]), 14_307_668)
    assert g2[0] == pytest.approx(1291.42, rel=1e-3)


def test_collocates_stay_in_the_sentence_and_count_once():
    text = "Ash elm oak elm oak fir yew yew. Ash oak"
    found = textbasket.collocations([text], query="oak", span=1, min_count=1).set_index("phrase")
    assert found[["count", "left", "right"]].to_dict("split")["data"] == [
        [2, 1, 1],
        [1, 0, 1],
        [1, 1, 0],
    ]
    assert list(found.index) == ["elm", "fir", "ash"]
    assert found.loc["elm", "pmi"] == pytest.approx(math.log2(2 * 7 / (4 * 2)))


def test_tokens_keep_their_places():
    found = textbasket.tokens(["Mr. Li left the U.S. in 1990! Why? Rain", "", "Rain"])
    assert found.to_numpy().tolist() == [
        ["1", 1, 1, "mr"],
        ["1", 1, 2, "li"],
        ["1", 1, 3, "left"],
        ["1", 1, 5, "u.s."],
        ["1", 3, 9, "rain"],
        ["3", 1, 1, "rain"],
    ]
    assert list(textbasket.tokens(["a b1 c1", "c1"], min_df=2)["position"]) == [3, 1]


def test_concordance_lines():
    texts = ["Zoë’s  big\nBank of England fell; the bank. Of course", "Älv bank of sand"]

    def lines(**options):
        return textbasket.kwic(texts, **options).to_numpy().tolist()

    assert lines(query="bank of", width=12) == [
        ["1", "Zoë’s big", "Bank of", "England"],
        ["2", "Älv", "bank of", "sand"],
    ]
    assert lines(query="bank. of", width=0)[1] == ["1", "", "bank. Of", ""]
    assert lines(query=r"l\w \w+", regex=True) == [["2", "Ä", "lv bank", "of sand"]]
    assert [line[2] for line in lines(query=["zoë", "s?nd"])] == ["Zoë’s", "sand"]
    assert not lines(query="bank's")
    assert len(lines(query="Bank", keep_case=True)) == 1
    assert len(lines(query="banks", stem=True)) == 3
    assert [line[1][-3:] for line in lines(query="bank", sort="left")] == ["big", "the", "Älv"]
    assert [line[3][:4] for line in lines(query="bank", sort="right")] == [". Of", "of E", "of s"]
    chinese = textbasket.kwic(["我们喜欢北京是首都"], query="北京", language="zh", width=2)
    assert list(chinese.iloc[0]) == ["1", "喜欢", "北京", "是首"]


@pytest.mark.parametrize("extension", ["mtx", "npz"])
def test_matrix_files(shell, save, extension):
    source = save("in.csv", 'id,text\n"a,1",oak oak elm\nb,\nc,oak\n')
    name = f"x.{extension}"
    assert shell("bow", source, "-o", name).exit_code == 0
    matrix = scipy.io.mmread(name, spmatrix=False) if "m" in name else scipy.sparse.load_npz(name)
    assert matrix.toarray().tolist() == [[1, 2], [0, 0], [0, 1]]
    assert list(pd.read_csv(f"{name}.rows.csv")["doc"]) == ["a,1", "b", "c"]
    assert list(pd.read_csv(f"{name}.columns.csv")["term"]) == ["elm", "oak"]
    assert shell("terms", source, "-o", f"y.{extension}").exit_code == 2
    assert not list(source.parent.glob("y.*")) + list(source.parent.glob(".textbasket*"))


def test_gensim_corpus_and_fitted_vocabulary(news):
    from gensim.corpora import Dictionary

    matrix = textbasket.bow_matrix(news)
    corpus, dictionary = matrix.to_gensim()
    documents = all_words(news, stopwords=None)
    assert list(corpus) == [dictionary.doc2bow(one) for one in documents]
    theirs = Dictionary(documents)
    assert {dictionary[term]: n for term, n in dictionary.dfs.items()} == {
        theirs[term]: n for term, n in theirs.dfs.items()
    }
    vocabulary = ["said", "unseen", "fire"]
    expected = CountVectorizer(analyzer=list, vocabulary=vocabulary).transform(documents)
    assert (matrix.over(pa.array(vocabulary)).sparse() != expected).nnz == 0


def test_parts_can_be_sent_elsewhere_and_threads_change_nothing(monkeypatch, save, news):
    save("docs/a.txt", news[0])
    save("docs/b.csv", pd.DataFrame({"text": news, "n": range(len(news))}).to_csv(index=False))
    runs = [
        (textbasket.terms, {"by": "n", "stem": True, "where": "n!=3"}),
        (textbasket.tfidf, {"ngrams": 2, "split": "sentence"}),
        (textbasket.kwic, {"query": "fire*"}),
        (textbasket.collocations, {"query": "said", "min_count": 2}),
        (textbasket.stats, {"by": "n"}),
    ]
    expected = [stage("docs", jobs=3, **options) for stage, options in runs]

    def through_pickle(work, tasks, label):
        for task in tasks:
            sent_work, sent_task = pickle.loads(pickle.dumps((work, task)))
            yield pickle.loads(pickle.dumps(sent_work(sent_task)))

    monkeypatch.setattr("textbasket.text.corpus.passes.map_parts", through_pickle)
    for (stage, options), frame in zip(runs, expected, strict=True):
        pd.testing.assert_frame_equal(stage("docs", **options), frame, check_exact=True)
