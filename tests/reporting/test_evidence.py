"""What the sections hand to the page, against the stages and against plain counts."""

import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from page_text import section, text_of

import textbasket as tb
from textbasket.core.result import Call
from textbasket.reporting import blocks, building, privacy
from textbasket.reporting.sections import patterns, products
from textbasket.reporting.trends import has_peak

SHOP, NEWS = tb.sample_path("shop.csv"), tb.sample_path("news.jsonl")
CODES = tb.sample_path("news_codes.csv")


def layouts(source, *wanted, **options):
    """What those sections find, by name."""
    found, plain = {}, building.ShownSection.of

    def keep(name, title, findings):
        found[name] = findings
        return plain(name, title, findings)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(building.ShownSection, "of", keep)
        skip = [name for name in building.provided("sections") if name not in wanted]
        result = tb.report.run(source, skip=skip, **options)
    assert list(found) == [one.name for one in result.sections], result.sections[-1].reason
    return found


def block(layout, kind):
    return next(one for one in layout.blocks if isinstance(one, kind))


def totals(passages):
    return tuple(int(n.replace(",", "")) for n in re.findall(r"\d[\d,]*", passages.summary)[:2])


def marked(quote):
    return [quote.text[start:end] for start, end in quote.marks]


def said(layout):
    return ["".join(one) for some in layout.headlines.values() for one in some]


@pytest.fixture(scope="module")
def news():
    return layouts(NEWS, "codes", "words", "groups", "topics", "entities", codebook=CODES)


@pytest.fixture(scope="module")
def texts():
    corpus = tb.read_corpus(NEWS)
    return dict(zip(corpus.ids.to_pylist(), corpus.texts(), strict=True))


def test_every_listed_term_and_phrase_opens_what_the_stages_count(news):
    opened = {one.label: one for one in news["words"].passages}
    for row in tb.terms(NEWS)[:1000].itertuples():
        assert totals(opened[row.term]) == (row.count, row.documents)
        assert opened[row.term].quotes
    corpus = tb.read_corpus(NEWS)
    for label in [*list(opened)[:30:3], *list(opened)[-3:]]:
        lines = tb.kwic(corpus, query=label)
        assert totals(opened[label]) == (len(lines), lines.doc.nunique())
        for quote in opened[label].quotes:
            assert marked(quote) == list(lines.match[lines.doc == quote.source])


def test_every_passage_is_from_its_source_and_has_a_mark(news, texts):
    for layout in news.values():
        assert layout.passages
        for quote in (quote for one in layout.passages for quote in one.quotes):
            assert quote.text.strip("… ") in texts[quote.source]
            assert quote.marks and all(marked(quote))


def test_a_groups_words_open_its_own_documents(news):
    labels = tb.read_corpus(NEWS).metadata().set_index("doc").label
    opened = {(one.within, one.label): one for one in news["groups"].passages}
    for row in block(news["groups"], blocks.Table).table.to_pylist():
        own = opened[row["group"], row["term"]]
        assert totals(own) == (row["target"], row["target_documents"])
        assert {labels[quote.source] for quote in own.quotes} == {row["group"]}


def test_a_negation_among_a_groups_words_opens_too():
    frame = pd.DataFrame({"label": ["a", "b"] * 30, "text": ["not good", "so good"] * 30})
    (opened,) = layouts(frame, "groups")["groups"].passages
    assert (opened.label, opened.within, totals(opened)) == ("not", "a", (30, 30))


def test_codes_open_their_matches(news):
    opened = {one.label: totals(one) for one in news["codes"].passages}
    table = tb.code(NEWS, codebook=CODES).query("count > 0")
    assert opened == {row.code: (row.count, row.documents) for row in table.itertuples()}


def test_a_topics_excerpts_show_its_words(news):
    opened = {one.label for one in news["topics"].passages}
    for tab in block(news["topics"], blocks.Browser).tabs:
        assert {tab.label, *block(tab, blocks.Ranks).labels} <= opened
        quotes = block(tab, blocks.Quotes).quotes
        assert len(quotes) == 3 and all(len(quote.marks) >= 3 for quote in quotes)


def test_no_topic_is_empty():
    texts = ["cats purr and cats nap softly", "trains run on rails daily"] * 6
    browser = block(layouts(texts, "topics", k=8, max_df=1.0)["topics"], blocks.Browser)
    assert 1 <= len(browser.tabs) < 8
    assert all(block(tab, blocks.Quotes).quotes for tab in browser.tabs)


def test_marks_are_right_in_long_texts_with_markup_and_wide_characters():
    filler = "Café “naïve” words go on and on 😀. " * 30
    texts = [f"<p>{filler}Then Barack Obama&nbsp;saw <b>Zürich</b>.</p>\n\n" * 8] * 2
    found = layouts(texts, "words", "entities")
    (town,) = (one for one in found["words"].passages if one.label == "zürich")
    assert totals(town) == (16, 2) and "A random sample: 8 of 16 passages" in town.summary
    assert all(marked(one) == ["Zürich"] and len(one.text) < 1300 for one in town.quotes)
    (name,) = (one for one in found["entities"].passages if one.label == "Barack Obama")
    assert all(marked(one) == ["Barack Obama"] for one in name.quotes)
    assert {one.source for one in name.quotes} == {"1", "2"}


def test_the_sample_follows_the_seed_and_favours_no_part():
    texts = [f"apple number {n}" for n in range(100)]

    def drawn(seed):
        first = layouts(texts, "words", seed=seed)["words"].passages[0]
        return [int(quote.source) for quote in first.quotes]

    assert drawn(1) == drawn(1) != drawn(2)
    assert np.mean([drawn(seed) for seed in range(15)]) == pytest.approx(50, abs=8)


def test_no_excerpts_leaves_all_running_text_out(save, texts):
    tb.report(NEWS, output="x.html", codebook=CODES, no_excerpts=True)
    with open("x.html", encoding="utf-8") as file:
        page = file.read()
    runs = [run for text in texts.values() for run in re.findall(r"(?:[a-z]+ ){6}", text)[:1]]
    assert len(runs) > 100 and not any(run in page for run in runs)
    assert "hospital" in section("x.html", "groups")


def test_customers_are_not_named_as_sources(save):
    rows = "".join(f"C-47{n:02},The parcel came late again\n" for n in range(12))
    page = save("x.html", "")
    tb.report(save("t.csv", "customer,text\n" + rows), output=page, id="customer", skip="entities")
    assert "C-47" not in page.read_text()


def test_the_largest_groups_are_compared_and_the_others_named():
    own = ["own" + chr(97 + n % 26) * (1 + n // 26) for n in range(33)]
    rows = [{"who": f"g{n:02}", "text": "plain" + f" {own[n]}" * (9 + n)} for n in range(33)]
    groups = layouts(pd.DataFrame(rows), "groups", by="who")["groups"]
    assert list(block(groups, blocks.WordLists).lists) == [f"g{n:02}" for n in range(3, 33)]
    assert block(groups, blocks.Text).text.endswith("The others are g02, g01, g00.")
    assert block(groups, blocks.Caveat) and not said(groups)


@pytest.mark.parametrize("by", ["label", "label,year"])
@pytest.mark.parametrize("at_once", [0, 10**6])
def test_a_groups_counts_are_those_of_keyness_against_the_rest(monkeypatch, by, at_once):
    monkeypatch.setattr("textbasket.reporting.sections.grouping._MOST_AT_ONCE", at_once)
    source = tb.sample_path("news.jsonl")
    shown = block(layouts(source, "groups", by=by)["groups"], blocks.Table).table.to_pandas()
    measures = ["target", "reference", "g2", "p_value"]
    for group, rows in list(shown.groupby("group"))[::5]:
        target = list(map("=".join, zip(by.split(","), group.split(", "), strict=True)))
        expected = tb.keyness(source, target=target).set_index("term").loc[rows.term]
        assert rows[measures].to_numpy() == pytest.approx(expected[measures].to_numpy())


def test_shuffled_words_give_no_phrase_group_word_or_difference(texts):
    frame = tb.read_corpus(NEWS).metadata()[["label"]]
    words = np.random.default_rng(0).permutation(" ".join(texts.values()).split())
    frame["text"] = [" ".join(some) for some in np.array_split(words, len(frame))]
    findings = tb.report.run(frame, codebook=CODES, skip="entities,topics").table().to_pandas()
    assert not findings.finding.str.contains("phrases|typical|of the others").any()


@pytest.fixture(scope="module")
def shop():
    return layouts(SHOP, "rules", "look-up")


def test_every_product_has_a_view_that_agrees_with_the_stages(shop):
    view, items = block(shop["look-up"], blocks.Products), tb.items(SHOP)
    names = view.figures.table["item"].to_pylist()
    assert names == list(items.item)
    monthly = tb.items(SHOP, by="month").pivot(index="item", columns="month", values="count")
    assert view.trend.values == monthly.fillna(0).loc[names].to_numpy().tolist()
    companions, later, offers = (one.table.to_pylist() for one in view.tables)
    baskets = [set(basket) for basket in tb.read_baskets(SHOP).to_lists()]
    assert len(companions) > 10
    for row in companions:
        assert row["count"] == sum({row["product"], row["partner"]} <= one for one in baskets)
    assert ("puppy food", "dog lead") in {(row["antecedent"], row["consequent"]) for row in later}
    demands = {"max_length": 2, "min_count": 10, "min_confidence": 0.05, "min_lift": 1.000001}
    expected = tb.recommend(SHOP, given="flour", **demands).item[:3]
    assert [row["partner"] for row in offers if row["product"] == "flour"] == list(expected)


def test_a_page_short_of_room_gives_each_product_one_row_first(monkeypatch):
    monkeypatch.setattr(products, "_TABLE_BYTES", 900)
    offers = block(layouts(SHOP, "look-up")["look-up"], blocks.Products).tables[-1]
    assert set(Counter(offers.table["product"].to_pylist()).values()) == {1}
    assert "lack of room" in offers.empty


def test_a_rules_worth_is_that_of_its_lines(shop):
    lines = tb.read_baskets(SHOP).to_frame()
    gin, tonic = (set(lines.basket[lines.item == name]) for name in ("gin", "tonic water"))
    both = lines[lines.basket.isin(gin & tonic) & lines.item.isin(["gin", "tonic water"])]
    assert (
        f"gin and tonic water sold for {both.amount.sum():,.2f} in {len(gin & tonic)} shared "
        f"baskets; {len(gin - tonic)} more lacked only tonic water."
    ) in said(shop["rules"])
    assert "not what an offer would gain" in shop["rules"].caveats["What rules are worth"][0]


def _sales(last_day, is_new, buyer=lambda n: n):
    days = pd.date_range("2024-01-01", last_day).repeat(5)
    rows = [
        (n, buyer(n), f"{day:%Y-%m-%d}", "kale" if is_new(day) and n % 2 else f"thing {n % 7}")
        for n, day in enumerate(days)
    ]
    return pd.DataFrame(rows, columns=["order", "customer", "date", "item"])


@pytest.mark.parametrize(
    ("last_day", "since", "subject", "count"),
    [
        ("2024-04-09", "2024-03-01", "March 2024 against February 2024", 77),
        ("2024-03-31", "2024-03-01", "March 2024 against February 2024", 77),
        ("2024-01-24", "2024-01-15", "Week 3 of 2024 against Week 2 of 2024", 17),
    ],
)
def test_the_latest_full_period_is_compared_with_the_one_before(last_day, since, subject, count):
    sales = _sales(last_day, lambda day: day >= pd.Timestamp(since))
    changes = layouts(sales.assign(Month=1, Week=1), "changes", time="date")["changes"]
    assert list(changes.headlines) == [subject] and not changes.caveats[subject]
    assert re.match(rf"kale rose from 0% of baskets to \d\d% \(0 to {count}\)", said(changes)[0])


def test_a_change_of_one_customers_has_a_warning_and_no_change_has_no_finding():
    sales = _sales("2024-03-31", lambda day: day.month == 3, lambda n: 1 if n % 2 else n)
    ((warning,),) = layouts(sales, "changes")["changes"].caveats.values()
    assert warning.startswith("1 customer bought 77 of the 77 baskets with kale")
    assert not said(layouts(_sales("2024-03-31", lambda _: True), "changes")["changes"])


def test_a_tie_is_not_called_a_winner():
    assert said(layouts([["a", "b"], ["a", "b", "c"]], "items")["items"]) == [
        "a and b tie for the most baskets: 100% of them each."
    ]
    assert said(layouts([list("abcde")], "items")["items"])[0].startswith("5 products tie")
    words = layouts(["kiwi kiwi fig plum pear lime date"], "words")["words"]
    assert said(words) == ["The commonest words: kiwi."]
    counts = ([100, 104, 97], [300, 300, 10], [100, 200, 97])
    assert [has_peak(np.array(one)) for one in counts] == [False, False, True]


def test_a_week_with_no_saturday_has_its_gap():
    sales = _sales("2024-01-28", lambda _: False)
    time = layouts(sales[pd.to_datetime(sales.date).dt.day_of_week != 5], "time")["time"]
    (weekdays,) = (one for one in time.blocks if "weekday" in getattr(one, "title", ""))
    assert weekdays.series["baskets"] == [20, 20, 20, 20, 20, 0, 20]


def test_filters_are_named_without_a_customer(save):
    options = {"where": ["store=Riverside", "customer!=C-4711"], "exclude": "gin", "min_count": 9}
    assert sorted(privacy.filters(Call(tb.report, SHOP, options))) == [
        "--exclude gin",
        "--where 'customer!=HIDDEN'",
        "--where store=Riverside",
    ]
    tb.report(SHOP, output="x.html", **options)
    assert "store=Riverside" in text_of("x.html", "header")
    for read in (tb.read_baskets(SHOP, where="month=2025-03"), tb.read_corpus(NEWS, distinct=True)):
        (named,) = privacy.filters(Call(tb.report, read, {}))
        assert named in ("--where month=2025-03", "--distinct")


def test_a_few_huge_baskets_are_refused_with_advice(monkeypatch):
    monkeypatch.setattr(patterns, "MOST_MINED", 1000)
    baskets = [[f"p{n}" for n in range(100)]] * 2 + [["p0", "q"]]
    sections = {one.name: one for one in tb.report.run(baskets, min_count=2).sections}
    assert "--max-basket-size" in sections["rules"].reason
    assert "share 4 baskets" in sections["pairs"].reason
    assert not sections["look-up"].reason
