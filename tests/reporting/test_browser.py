import csv
import re
import subprocess
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect

import textbasket as tb
from textbasket.reporting import blocks, stage_views
from textbasket.reporting.building import Report
from textbasket.reporting.page.shown_sections import ShownSection
from textbasket.reporting.pages import result_page

SHOP, NEWS = tb.sample_path("shop.csv"), tb.sample_path("news.jsonl")
HOSTILE = [
    "</script><script>alert(1)</script>",
    "<img src=x onerror=alert(2)>",
    '<a href="x.html">link</a> &amp; <b>bold</b>',
    "=1+1",
    "%{x} {{ 7*7 }} <!--<script>",
    '@SUM(1;2) "q"',
]


def shop_baskets():
    return tb.read_baskets(SHOP).to_lists()


def column(table, number):
    return table.locator(f"tbody td:nth-child({number})").all_text_contents()


def lightness(page, selector, name):
    colour = page.locator(selector).first.evaluate(f"(one) => getComputedStyle(one).{name}")
    return sum(map(int, re.findall(r"\d+", colour)[:3])) / 3


def downloaded(page, table):
    with page.expect_download() as download:
        table.get_by_role("button", name="Download CSV").click()
    return download.value.path()


def test_the_rules_table_sorts_searches_pages_and_downloads(visit, shop_page):
    expected = tb.as_text(tb.rules(SHOP, significant=True, non_redundant=True, max_consequent=1))
    page = visit(shop_page)
    table = page.locator(".rules .table").first
    assert column(table, 1) == expected.antecedent[:10].tolist()
    table.get_by_role("button", name="Next").press("Enter")
    assert column(table, 1) == expected.antecedent[10:20].tolist()
    saved = pd.read_csv(downloaded(page, table))
    assert list(saved) == table.locator("th").all_text_contents()
    saved = saved.iloc[:, :6].set_axis(expected.columns[:6], axis=1)
    pd.testing.assert_frame_equal(saved, expected[saved.columns], check_dtype=False)

    table.get_by_role("button", name=re.compile("^lift")).press("Space")
    assert column(table, 6) == [f"{lift:.2f}" for lift in expected.lift.nlargest(10)]
    table.get_by_role("button", name=re.compile("^lift")).click()
    assert column(table, 6) == [f"{lift:.2f}" for lift in expected.lift.nsmallest(10)]
    page.get_by_label("Search the rules").fill("FLOUR")
    matching = (expected.antecedent + expected.consequent).str.contains("flour").sum()
    assert table.locator(".count").inner_text().endswith(f" of {matching}.")

    table.locator("td .more").first.click()
    sides = [set(column(table, side)[0].split(", ")) for side in (1, 2)]
    held = Counter(tuple(side <= set(basket) for side in sides) for basket in shop_baskets())
    counts = [[held[a, b] for b in (True, False)] for a in (True, False)]
    cells = [int(one.replace(",", "")) for one in page.locator(".four td").all_text_contents()]
    assert [cells[:2], cells[3:5]] == counts


def test_the_controls_filter_every_view_of_the_rules_and_come_back(visit, shop_page, tmp_path):
    rules = tb.rules(SHOP, significant=True, non_redundant=True, max_consequent=1)
    page = visit(shop_page)
    table, unlike = page.locator(".rules .table").all()
    links = page.locator(".rules .network g:has(> .link)")
    assert page.locator(".rule-plot > svg > .point").count() == len(rules)
    for measure in ("support", "confidence", "adjusted_lift"):
        slider, values = page.locator(f"[name={measure}]"), rules[measure]
        slider.press("End")
        slider.press("ArrowLeft")
        kept = (values >= values.drop_duplicates().nlargest(2).min()).sum()
        assert table.locator(".count").inner_text().endswith(f" of {kept}.")
        assert page.locator(".rule-plot > svg > .point").count() == kept
        assert 0 < links.count() <= kept
        slider.press("Home")

    drawn = " ".join(links.all_text_contents())
    words = (word for items in rules.antecedent for item in items for word in item.split())
    rare = next(word for word in words if word not in drawn)
    page.get_by_label("Search the rules").fill(rare)
    page.locator("[name=confidence]").press("ArrowRight")
    for view in (links, table.locator("tbody tr"), unlike.locator("tbody tr")):
        assert view.count() and all(rare in one for one in view.all_text_contents())

    rows = table.inner_text()
    page.evaluate("new Promise((done) => setTimeout(done, 50))")  # The state is saved by then.
    page.goto("about:blank")
    page.go_back()
    assert page.get_by_label("Search the rules").input_value() == rare
    assert page.locator("[name=confidence]").input_value() == "1"
    assert table.inner_text() == rows


def test_the_look_up_gives_a_product_or_a_choice(visit, shop_page):
    holders = [set(basket) for basket in shop_baskets() if "flour" in basket]
    page = visit(shop_page)
    field, picked = page.locator(".pick"), page.locator(".picked")
    table = page.locator(".products .table").first
    field.fill("Flour")
    partners = column(table, 1)
    assert partners[0] == "yeast"
    assert column(table, 2) == [str(sum(one in b for b in holders)) for one in partners]
    saved = pd.read_csv(downloaded(page, table))
    assert list(saved)[1:] == table.locator("th").all_text_contents()
    assert saved.iloc[:, :2].to_numpy().tolist() == [["flour", one] for one in partners]

    field.fill("sauce tom")
    assert picked.inner_text() == "tomato sauce"
    field.fill("no such thing")
    assert picked.is_hidden() and "None of the 80 products" in page.locator(".matches").inner_text()
    field.fill("coffee")
    assert picked.is_hidden()
    page.locator(".choices").get_by_text("coffee grinder").click()
    assert picked.inner_text() == "coffee grinder"

    page.locator("#findings").get_by_role("button", name="milk", exact=True).first.click()
    assert picked.inner_text() == "milk"
    page.go_back()
    expect(picked).to_have_text("coffee grinder")


def test_a_label_opens_its_passages(visit, tmp_path):
    text = "😀 ann@example.com wrote. " + "So it goes. " * 40 + "The rain <b>fell</b>. " * 30
    quote = blocks.Quote(text, "a.txt", [(text.index("rain"), text.index("rain") + 4)])
    layout = blocks.Layout(
        blocks=[blocks.WordLists("Words", {"north": ["rain"], "south": ["rain", "sun"]})],
        passages=[
            blocks.Passages("rain", "1 of 30", [quote]),
            blocks.Passages("rain", "1 of 7", [quote], within="south"),
        ],
    )
    path = tmp_path / "x.html"
    path.write_bytes(result_page(Report("A report", [ShownSection.of("a", "A", layout)])))
    assert path.read_text().count("So it goes.") == 40
    page = visit(path)
    north, south = page.locator(".word-lists").get_by_role("button").all()
    dialog = page.get_by_role("dialog")
    north.press("Enter")
    assert "1 of 30" in dialog.inner_text()
    page.go_back()
    expect(dialog).to_be_hidden()
    south.click()
    assert "1 of 7" in dialog.inner_text()
    assert [dialog.locator(one).inner_text() for one in ("mark", "cite")] == ["rain", "a.txt"]
    dialog.get_by_text("Read more").click()
    whole = text.replace("ann@example.com", "[e-mail]")
    assert dialog.locator("blockquote p").text_content() == whole
    page.keyboard.press("Escape")
    expect(dialog).to_be_hidden()


def test_each_claim_about_the_texts_opens_its_own_passages(visit, news_page):
    page = visit(news_page)
    dialog = page.get_by_role("dialog")
    tabs = page.locator("[data-name=topics] [role=tab] bdi").all_text_contents()
    topics = 0
    for label in page.locator("#findings .label").all():
        label.dispatch_event("click")
        assert dialog.locator("h2").inner_text().startswith(label.inner_text())
        assert dialog.locator("mark").count() >= dialog.locator("cite").count() > 0
        if found := re.search(r"\(topic (\d+)\)", label.locator("xpath=../..").inner_text()):
            assert f"{found[1]}. {label.inner_text()}" in tabs
            assert "mainly about this topic" in dialog.inner_text()
            topics += 1
        dialog.get_by_text("Close", exact=True).dispatch_event("click")
        expect(dialog).to_be_hidden()
    assert topics >= 3


def test_a_concordance_reads_in_its_own_direction(visit, tmp_path):
    texts = [
        "BBC قالت إن المطر نزل أمس",
        "هذا المطر جميل جدا اليوم",
        "they call it المطر over there",
    ]
    (tmp_path / "x.html").write_bytes(result_page(tb.kwic.run(texts, query="المطر")))
    lines = visit(tmp_path / "x.html").locator(".concordance").all()
    boxes = [[part.bounding_box()["x"] for part in line.locator("*").all()] for line in lines]
    assert [before > match > after for before, match, after in boxes] == [True, True, False]
    assert len({round(match) for _, match, _ in boxes}) == 1
    assert {line.locator("mark").inner_text() for line in lines} == {"المطر"}
    narrow = visit(tmp_path / "x.html", width=360).locator(".concordance")
    assert narrow.all_inner_texts() == texts


def test_a_topics_heading_reads_in_its_own_direction(visit, save, shell):
    texts = ["المطر غزير والرياح شديدة", "الفريق سجل هدفين رائعين"] * 10
    source = save("in.csv", "\n".join(["text", *texts]))
    assert shell("topics", source, "-k", 2, "-o", "x.html").exit_code == 0
    heading = visit(Path("x.html")).get_by_role("tabpanel").locator("h3 bdi")
    assert heading.evaluate("(one) => getComputedStyle(one).direction") == "rtl"


def test_the_smallest_groups_are_the_ones_left_out_and_are_named(visit, tmp_path):
    # The last in the alphabet are the largest.
    rows = [{"who": f"g{n:02}", "text": "plain" + f" own{n}x" * (9 + n)} for n in range(33)]
    tb.report(rows, tmp_path / "who.html", by="who", skip=["topics", "entities"])
    page = visit(tmp_path / "who.html")
    expect(page.get_by_text("The others are g02, g01, g00.")).to_be_visible()
    expect(page.get_by_text("own32x", exact=True).first).to_be_visible()


def test_a_cut_table_shows_both_ends_and_every_group(visit, save, shell, monkeypatch):
    monkeypatch.setattr(stage_views, "MOST_ROWS", 20)
    assert shell("keyness", NEWS, "--target", "label=food", "-o", "ends.html").exit_code == 0
    table = visit(Path("ends.html")).locator(".table")
    table.get_by_role("button", name="Next").click()
    assert column(table, 1) == tb.keyness(NEWS, target="label=food").term[-10:].tolist()

    assert shell("terms", NEWS, "--by", "year", "-o", "years.html").exit_code == 0
    page, latest = visit(Path("years.html")), tb.terms(NEWS, where="year=2025").term.tolist()
    page.get_by_role("tab", name="2025").click()
    assert page.get_by_role("tabpanel").locator(".ranks bdi").all_text_contents() == latest[:12]
    page.get_by_role("searchbox").fill("2025")
    assert column(page.locator(".table"), 2) == latest[:5]


def test_a_classifiers_curves_are_drawn_and_named(visit, save, shell):
    options = "--label", "label", "--folds", 2, "--learning-curve", "-o", "x.html"
    assert shell("classify", NEWS, *options).exit_code == 0
    page = visit(Path("x.html"))
    classes = page.locator(".heat tbody th").all_inner_texts()
    assert len(classes) == 6 and page.locator(".heat thead th").all_inner_texts() == classes
    keys = [[*classes, "(guessing)"]] * 2 + [["on unseen rows", "on the training rows"]]
    for chart, key in zip(page.locator(".chart").all(), keys, strict=True):
        assert chart.locator(".key bdi").all_text_contents() == key
        assert chart.locator("> svg > .line").count() == len(key)


def test_topics_by_keyboard_in_the_dark_and_on_paper(visit, news_page, tmp_path):
    page = visit(news_page)
    page.get_by_role("tab").first.press("ArrowDown")
    (panel,) = page.get_by_role("tabpanel").all()
    assert panel.locator("h3").first.inner_text().startswith("2. ")
    assert panel.locator("blockquote").count() == 3
    panel.locator(".xtick").first.wait_for()
    assert panel.locator(".xtick").all_text_contents() == ["2022", "2023", "2024", "2025"]
    assert "Alice Thornton" in page.locator("[data-name=entities] .network").text_content()

    page.emulate_media(color_scheme="dark")
    assert lightness(page, "section", "backgroundColor") < 60
    assert lightness(page, "h2", "color") > 150 < lightness(page, ".xtick text", "fill")

    page.emulate_media(media=None)
    page.get_by_text("All terms").click()
    page.get_by_label("Search All terms").fill("hosp")
    page.pdf(path=tmp_path / "news.pdf", format="A4")
    words = subprocess.check_output(["pdftotext", "-bbox", tmp_path / "news.pdf", "-"], text=True)
    years = re.findall(r'yMin="([\d.]+)" xMax="[\d.]+" yMax="([\d.]+)">2023<', words)
    assert len(years) >= page.get_by_role("tab").count()
    assert min(float(bottom) - float(top) for top, bottom in years) > 8
    assert "“hosp”" in words


@pytest.mark.parametrize("name", ["shop_page", "news_page"])
def test_a_phone_needs_no_sideways_scrolling(visit, request, name):
    page = visit(request.getfixturevalue(name), width=360)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.locator(".plot:visible").count() == page.locator(".plot > [viewBox]").count() > 1
    for tabs in page.get_by_role("tablist").all():
        assert tabs.evaluate("(list) => list.scrollHeight === list.clientHeight")
    for cell in page.locator(".heat td[title]").all()[:1]:
        cell.click()
        assert page.locator("#tip").inner_text() == cell.get_attribute("title")


def test_hostile_items_stay_text(visit, tmp_path):
    baskets = [HOSTILE[start : start + 2] for start in (0, 2, 4)] * 30
    tb.report(baskets, output=tmp_path / "x.html", title=HOSTILE[0])
    page = visit(tmp_path / "x.html")
    assert page.locator("h1").inner_text() == HOSTILE[0]
    table = page.locator(".rules .table").first
    assert sorted(column(table, 1)) == sorted(tb.as_text(tb.rules(baskets)).antecedent)
    with open(downloaded(page, table), encoding="utf-8-sig", newline="") as saved:
        cells = [cell for row in csv.reader(saved) for cell in row]
    assert "'=1+1" in cells
    assert not [cell for cell in cells if cell.startswith(("=", "@"))]

    for item in HOSTILE:
        page.get_by_label("Search the rules").fill(item.split()[0])
        page.locator(".rule-plot > svg > .point").last.hover()
        assert item.split()[0] in page.locator(".rule-plot .hover").text_content()
        assert not page.locator("main img, .plot a").count()


def test_hostile_texts_and_groups_stay_text(visit, save, shell):
    rows = [{"text": f"{one} word{n} other{n}", "g": one} for n, one in enumerate(HOSTILE)] * 4
    pd.DataFrame(rows).to_json("in.jsonl", orient="records", lines=True)
    assert shell("topics", "in.jsonl", "-k", 2, "--by", "g", "-o", "x.html").exit_code == 0
    page = visit(Path("x.html"))
    ticks = page.locator(".ytick").all_text_contents()
    assert {one.replace(" ", "") for one in ticks} == {one.replace(" ", "") for one in HOSTILE}
    assert page.locator("blockquote p").count()
    for excerpt in page.locator("blockquote p").all_text_contents():
        assert excerpt in {row["text"] for row in rows}
    assert not page.locator("main img, .plot a").count()


def test_the_policy_forbids_requests(shop_page):
    policy = re.search(r'Policy" content="([^"]+)', shop_page.read_text())[1]
    rules = dict(rule.split(" ", 1) for rule in policy.split("; "))
    assert rules["default-src"] == "'none'"
    assert all(source.startswith("'sha256-") for source in rules["script-src"].split())
    assert "http" not in policy and "*" not in policy


def test_a_recipe_gathers_its_steps(visit, save, shell):
    save("shop.csv", SHOP.read_bytes())
    recipe = """
        source = "shop.csv"
        report = "out/all.html"
        steps.items = {}
        steps.rules = { output = "out/rules.html" }
        steps.monthly = { stage = "rules", by = "month", min_count = 8 }
        steps.cooccur = {}
        steps.sequences = { table = "rules", max_length = 2 }
        steps.december = { stage = "contrast", target = "month=2025-12", max_length = 1 }
        steps.nothing = { stage = "rules", min_count = 2000 }
    """
    assert shell("run", save("shop.toml", recipe).resolve()).exit_code == 0
    page = visit(Path("out/all.html"))
    titles = ["Items", "Rules", "Monthly", "Cooccur", "Sequences", "December", "Nothing"]
    assert page.locator("main h2").all_text_contents() == [*titles, "About this page"]
    assert "--target month=2025-12" in page.locator("[data-name=december]").inner_text()
    assert "no rows" in page.locator("[data-name=nothing]").inner_text()
    assert page.locator("pre").inner_text() == "textbasket run shop.toml"
    assert str(Path.cwd()) not in page.content()
    assert "Read 14,899 lines of shop.csv" in Path("out/rules.html").read_text()
