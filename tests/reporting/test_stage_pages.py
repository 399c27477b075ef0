import json

import pyarrow as pa
import pytest
from selectolax.lexbor import LexborHTMLParser

import textbasket as tb
from textbasket.core.result import Call
from textbasket.reporting import stage_views
from textbasket.reporting.page import rendering
from textbasket.reporting.pages import result_page
from textbasket.reporting.views import name_ranks

SHOP, NEWS = tb.sample_path("shop.csv"), tb.sample_path("news.jsonl")


def result_of(stage, source, **options):
    result = stage.run(source, **options)
    result.call = Call(stage, source, options)
    return result


def page_of(stage, source, **options):
    return LexborHTMLParser(result_page(result_of(stage, source, **options)))


def rows_of(page, name):
    data = json.loads(page.css_first(".table > script").text())
    (column,) = (one for one in data["columns"] if one["name"] == name)
    return [column["labels"][column["codes"][row]] for row in data["order"]]


def charts_of(page):
    return {
        one["title"]: one for one in (json.loads(s.text()) for s in page.css(".charted script"))
    }


def test_a_long_table_keeps_both_ends(monkeypatch):
    monkeypatch.setattr(stage_views, "MOST_ROWS", 20)
    terms = tb.keyness(NEWS, target="label=food").term.tolist()
    page = page_of(tb.keyness, NEWS, target="label=food")
    assert rows_of(page, "term") == terms[:10] + terms[-10:]
    assert [one.css_first("bdi").text() for one in page.css(".ranks")] == [terms[0], terms[-1]]
    assert "the first and the last" in page.css_first(".pages").text()
    assert "--target label=food" in page.css_first("header").text()


def test_a_long_table_keeps_every_group(monkeypatch):
    monkeypatch.setattr(stage_views, "MOST_ROWS", 20)
    expected = tb.terms(NEWS, by="year").groupby("year", observed=True).head(5)
    page = page_of(tb.terms, NEWS, by="year")
    assert rows_of(page, "term") == expected.term.tolist()
    assert len(page.css("[role=tab]")) == 4


def test_tables_give_way_to_the_limit_on_size(monkeypatch):
    result = tb.stats.run(NEWS, split="sentence")
    limit = len(result_page(result)) - 5000
    monkeypatch.setattr(rendering, "MOST_BYTES", limit)
    html = result_page(result)
    page = LexborHTMLParser(html)
    assert len(html) < limit
    assert f"the first {len(rows_of(page, 'doc'))} of " in page.css_first(".pages").text()


@pytest.mark.parametrize(("stage", "name"), [(tb.itemsets, "items"), (tb.sequences, "pattern")])
def test_sets_and_patterns_open_on_more_than_single_items(stage, name):
    page = page_of(stage, SHOP, max_length=2)
    shown = [*rows_of(page, name), *(one.text() for one in page.css(".ranks div"))]
    assert all(", " in one or " → " in one for one in shown)
    assert page.css_first("summary").text() == "Single items"


def test_kinds_of_name_are_in_words():
    kinds = set(rows_of(page_of(tb.entities, ["Alice Smith flew from France to Spain."]), "label"))
    assert kinds == {"person", "country, region or town"}


def test_a_classifier_has_its_curves_and_its_confusion_matrix():
    result = result_of(tb.classify, NEWS, label="label", learning_curve=True, folds=2)
    page = LexborHTMLParser(result_page(result))
    confusion = result.table("confusion")
    cells = [[int(one.text()) for one in row.css("td")] for row in page.css(".heat tbody tr")]
    assert cells == [list(row.values())[1:] for row in confusion.to_pylist()]
    assert page.css_first(".corner").text().split() == ["predicted", "→", "actual", "↓"]
    charts = charts_of(page)
    assert list(charts) == ["ROC curve", "Lift curve", "Learning curve"]
    curves = dict(charts["ROC curve"]["series"])
    for row in result.table("classes").to_pylist():
        assert sum(curves[row["class"]]) / 101 == pytest.approx(100 * row["auc"], abs=1.5)
    assert "basket" not in " ".join(one.text() for one in page.css(".meanings"))


def test_codes_have_a_true_axis():
    dates = ["2001-01-05", "2002-01-05", "2024-01-05", ""]
    texts = [{"text": "rain again", "date": date} for date in dates]
    (chart,) = charts_of(page_of(tb.code, texts, codebook={"wet": ["rain"]}, by="year")).values()
    assert chart["x"] == list(map(str, range(2001, 2025)))
    assert chart["series"][0][1] == [100, 100, *[None] * 21, 100]


@pytest.mark.parametrize(("stage", "label"), [(tb.classify, "label"), (tb.regress, "year")])
def test_a_models_page_opens_with_its_warnings_and_its_verdict(stage, label):
    texts = [
        {"text": f"word{n % 2} other", "label": "ab"[n % 2], "year": str(2000 + n % 2)}
        for n in range(40)
    ]
    page = page_of(stage, [*texts, {"text": "more", "label": "", "year": ""}], label=label)
    assert "with no label" in page.css_first("main > .warnings:first-child").text()
    assert page.css_first(".blocks > :first-child").text().startswith("Tested ")


def test_a_word_with_no_capital_is_no_name_among_names_that_have_one():
    def shown(*names):
        counts = [{"text": name, "label": "PERSON", "count": 2} for name in names]
        return name_ranks(pa.Table.from_pylist(counts))[0].labels

    assert shown("max", "Ann", "Bob") == ["Ann", "Bob"]
    assert shown("max", "ann", "Bob") == ["max", "ann", "Bob"]
