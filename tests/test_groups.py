from typing import Unpack

import pandas as pd
import pytest

import textbasket as tb
from textbasket.testing import check_stage

SHOP, NEWS = tb.sample_path("shop.csv"), tb.sample_path("news.jsonl")


@tb.stage
def baskets(source, by: tb.By = None, **options: Unpack[tb.BasketOptions]):
    """Count the baskets."""
    return tb.per_group(
        tb.read_baskets(source, **options), by, lambda some: [{"baskets": len(some)}]
    )


@tb.stage(tables=["sizes", "first"])
def sizes(source, by: tb.By = None, **options: Unpack[tb.CorpusOptions]):
    """Count the letters."""

    def tables(corpus):
        letters = sum(map(len, corpus.texts()))
        return {"sizes": [{"letters": letters}], "first": [{"doc": corpus.ids[0].as_py()}]}

    return tb.per_group(tb.read_corpus(source, **options), by, tables)


@pytest.mark.parametrize("by", [None, "store", "month"])
def test_baskets_are_grouped_as_a_built_in_groups_them(by):
    ours = check_stage(baskets, SHOP, by=by)
    assert ours.equals(tb.items(SHOP, by=by, table="summary")[list(ours)])


def test_documents_are_grouped_as_pandas_groups_them():
    news = pd.read_json(NEWS, lines=True)
    letters = news["text"].str.len().groupby(news["label"]).sum()
    ours = check_stage(sizes, NEWS, by="label", text="text")
    assert ours.set_index("label")["letters"].to_dict() == letters.to_dict()
    first = sizes(NEWS, by="year", table="first")
    assert first["doc"].tolist() == news.groupby(news["date"].dt.year)["id"].first().tolist()


@pytest.mark.parametrize("read", [tb.read_baskets, tb.read_corpus])
def test_groups_may_give_no_rows_or_other_kinds_of_number(read):
    frame = pd.DataFrame({"order": list("123"), "item": "x", "text": "x", "shop": list("abc")})
    answers = iter([[{"n": 1}], [], [{"n": 0.5}]])
    table = tb.per_group(read(frame), "shop", lambda _: next(answers))
    assert table.to_pydict() == {"shop": ["a", "c"], "n": [1, 0.5]}


def test_an_error_names_its_group():
    def refuse(_):
        raise tb.DataError("Too few.")

    with pytest.raises(tb.DataError, match=r"label \w+: Too few"):
        tb.per_group(tb.read_corpus(NEWS), "label", refuse)


def test_the_groups_revenue_adds_up_where_one_has_only_a_refund(save):
    rows = "order,item,quantity,price,date\n1,tea,2,3,2025-01-05\n2,tea,-1,3,2025-02-05\n"

    def revenue(group):
        return [{"revenue": group.to_frame(returns=True)["amount"].sum()}]

    table = tb.per_group(tb.read_baskets(save("in.csv", rows)), "month", revenue)
    assert table.to_pydict() == {"month": ["2025-01", "2025-02"], "revenue": [6, -3]}
