"""--by, --per-group, --keep and --where mean the same for documents and for baskets."""

from typing import Unpack

import pandas as pd
import pytest

import textbasket as tb

SHOP, NEWS = tb.sample_path("shop.csv"), tb.sample_path("news.jsonl")
ROWS = pd.DataFrame(
    {
        "order": list("abcdef"),
        "item": ["lost bags", "cabbage", "bag", "Tea bag", "on hold", "bag"],
        "line": ["red", "red", "blue", "green", None, "red"],
        "date": [
            "2024-12-29",
            "2024-12-30",
            "2025-01-05",
            "2025-02-28",
            "2025-03-24",
            "2025-03-31",
        ],
    },
    index=[50, 40, 30, 20, 10, 0],
)


@tb.stage
def orders(source, by: tb.By = None, **options: Unpack[tb.BasketOptions]):
    baskets = tb.read_baskets(source, **options)
    return tb.per_group(baskets, by, lambda one: [{"basket": id} for id in one.ids.to_pylist()])


@tb.stage
def texts(source, by: tb.By = None, **options: Unpack[tb.CorpusOptions]):
    corpus = tb.read_corpus(source, **options | {"text": "item", "id": "order"})
    return tb.per_group(corpus, by, lambda one: [{"doc": id} for id in one.ids.to_pylist()])


either_kind = pytest.mark.parametrize("stage", [orders, texts])


@either_kind
@pytest.mark.parametrize(
    ("where", "kept"),
    [
        ("item~bag*", "acdf"),
        ("item !~ bag", "abe"),
        (["item~tea bag", "item~t??"], "d"),
        ("line!~red", "cde"),
        (["line=red", "Line=blue", "item~bag"], "cf"),
        (["line=green", "line="], "de"),
        ("date>=-7d", "ef"),
        ("date>-1w", "f"),
        ("day>=-1mo", "def"),
        (["date>=-7d", "line=red"], "f"),
        (["week=2025-W01", "week=2025-w09"], "bcd"),
        ("quarter<2025-Q1", "ab"),
        ("month>=2025-02", "def"),
    ],
)
def test_where(stage, where, kept):
    assert "".join(stage(ROWS, where=where).iloc[:, 0]) == kept


def test_a_later_condition_narrows_what_was_read():
    baskets = tb.read_baskets(ROWS, where=["line=red", "line=blue"])
    assert list(orders(baskets, where=["line=blue", "line=green"]).basket) == ["c"]
    corpus = tb.read_corpus(ROWS, text="item", id="order", where=["line=red", "line=blue"])
    assert list(tb.stats(corpus, where=["line=blue", "line=green"]).doc) == ["c"]


def test_the_text_of_a_list_can_be_searched():
    assert list(tb.stats(["a bag", "tea"], where="text!~bag").doc) == ["2"]


def test_a_span_goes_back_from_the_latest_date_of_all_the_files(save):
    save("a.csv", "order,item,date\n1,tea,2025-01-01\n2,tea,2025-03-30\n")
    save("b.csv", "date;order;item\n31.01.2025;3;tea\n")
    assert list(tb.stats("*.csv", text="item", id="order", where="date>-7d").doc) == ["2"]
    assert list(tb.items("*.csv", where="date>-7d")["count"]) == [1]


@either_kind
def test_two_keys(stage):
    assert stage(ROWS, by="line, week").values.tolist() == [
        ["blue", "2025-W01", "c"],
        ["green", "2025-W09", "d"],
        ["red", "2024-W52", "a"],
        ["red", "2025-W01", "b"],
        ["red", "2025-W14", "f"],
        ["(blank)", "2025-W13", "e"],
    ]
    firsts = stage(ROWS, by="quarter,year", per_group=1)
    assert firsts.values.tolist() == [["2024-Q4", "2024", "a"], ["2025-Q1", "2025", "c"]]
    with pytest.raises(tb.UsageError, match="repeated"):
        stage(ROWS, by="line,Line")


def test_weeks_are_those_of_iso_8601():
    days = pd.date_range("1968-12-20", "1972-01-10").append(pd.date_range("2020-12-20", periods=30))
    frame = pd.DataFrame({"text": "a", "date": days.strftime("%Y-%m-%d")})
    assert list(tb.stats(frame, keep="week").week) == list(days.strftime("%G-W%V"))


def test_groups_by_two_keys_add_up_and_match_where():
    whole, both = (
        tb.items(SHOP, table="summary"),
        tb.items(SHOP, table="summary", by="store,quarter"),
    )
    assert both.revenue.sum() == pytest.approx(whole.revenue[0])
    row = both.iloc[-1]
    one = tb.items(SHOP, table="summary", where=[f"store={row.store}", f"quarter={row.quarter}"])
    assert (one.baskets[0], one.revenue[0]) == (row.baskets, row.revenue)


def test_per_group_is_for_stages_with_groups(caplog):
    every = tb.rules(SHOP, by="store")
    firsts = every.groupby("store", observed=True).head(2).reset_index(drop=True)
    pd.testing.assert_frame_equal(tb.rules(SHOP, by="store", per_group=2), firsts)
    with pytest.raises(tb.UsageError, match="no option 'per_group'"):
        tb.kwic(NEWS, query="a", per_group=1)


@either_kind
def test_keep(stage):
    found = stage(ROWS, where="item~bag", keep="LINE,index,month")
    assert found.iloc[:, 1:].to_dict("list") == {
        "line": ["blue", "green", "red"],
        "index": [30, 20, 0],
        "month": ["2025-01", "2025-02", "2025-03"],
    }
    with pytest.raises(tb.DataError, match="--keep"):
        stage(ROWS, keep="nothing")


def test_keep_follows_pieces_and_repeated_rows():
    frame = pd.DataFrame({"text": ["Rain. Sun. Rain.", "Rain."], "match": ["x", "y"]}, ["p", "q"])
    found = tb.kwic(frame, query="rain", split="sentence", keep=["match", "index"])
    assert (list(found.source_match), list(found["index"])) == (list("xxy"), list("ppq"))


def test_keep_describes_the_neighbours_of_a_query():
    frame = pd.DataFrame({"text": ["rain today", "sun today", "snow"], "sky": list("xyz")})
    assert list(tb.similar(frame, query="sun", keep="sky").sky) == ["y"]


def test_keep_reads_a_pipe_once(shell):
    ran = shell("stats", "-", "--keep", "line", "--format", "csv", stdin="text,line\nbag,red\n")
    assert ran.stdout.strip().endswith(",red")


def test_keep_is_not_called_unused_when_one_of_all_the_tables_has_it(caplog):
    tables = tb.topics.tables(NEWS, k=3, iterations=20, keep="label")
    assert next(iter(tables)) == "topics" and "label" in tables["main"]
    assert "plays no part" not in caplog.text


def test_what_keep_cannot_do_is_said(caplog):
    tb.terms(NEWS, keep="label")
    assert "--keep plays no part" in caplog.text
    with pytest.raises(tb.UsageError, match="DataFrame"):
        tb.stats(NEWS, keep="index")
    orders(SHOP, keep="item")
    assert "item differs between the lines" in caplog.text


def test_a_stage_may_have_a_keep_of_its_own():
    @tb.stage
    def own(source, keep: int = 1, **options: Unpack[tb.CorpusOptions]):
        return [{"n": keep * len(tb.read_corpus(source, **options))}]

    assert own(["a", "b"], keep=3).n[0] == 6


@pytest.mark.parametrize("read", [lambda frame: frame, tb.read_corpus])
def test_keep_takes_the_columns_of_the_rows_that_are_predicted(read):
    known = pd.DataFrame({"text": ["tea", "jam"] * 6, "kind": ["a", "b"] * 6, "url": "old"})
    new = pd.DataFrame({"text": ["jam", "tea"], "url": ["x", "y"]})
    assert list(tb.classify(known, label="kind", predict=read(new), keep="url").url) == ["x", "y"]


def test_keep_takes_the_columns_of_the_baskets_that_get_offers():
    new = pd.DataFrame({"receipt": ["R0001"], "item": "gin", "store": "Online"})
    found = tb.recommend(SHOP, for_=new, method="rules", per_basket=1, keep="store")
    assert list(found.store) == ["Online"]
