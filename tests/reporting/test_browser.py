import csv
import re
from pathlib import Path

import pandas as pd
import pytest

import textbasket as tb

SHOP = tb.sample_path("shop.csv")
HOSTILE = [
    "</script><script>alert(1)</script>",
    "<img src=x onerror=alert(2)>",
    '<a href="x.html">link</a> &amp; <b>bold</b>',
    "=1+1",
    "%{x} {{ 7*7 }} <!--<script>",
    '@SUM(1;2) "q"',
]


def column(table, number):
    return table.locator(f"tbody td:nth-child({number})").all_text_contents()


def downloaded(page, table):
    with page.expect_download() as download:
        table.get_by_role("button", name="Download CSV").click()
    return download.value.path()


def test_the_rules_table_sorts_searches_pages_and_downloads(visit, shop_page):
    expected = tb.as_text(tb.rules(SHOP, significant=True, non_redundant=True, max_consequent=1))
    page = visit(shop_page)
    table = page.locator(".rules .table")
    assert column(table, 1) == expected.antecedent[:10].tolist()
    table.get_by_role("button", name="Next").press("Enter")
    assert column(table, 1) == expected.antecedent[10:20].tolist()
    saved = pd.read_csv(downloaded(page, table))
    pd.testing.assert_frame_equal(saved, expected[saved.columns], check_dtype=False)

    table.get_by_role("button", name=re.compile("^lift")).press("Space")
    assert column(table, 6) == [f"{lift:.2f}" for lift in expected.lift.nlargest(10)]
    table.get_by_role("button", name=re.compile("^lift")).click()
    assert column(table, 6) == [f"{lift:.2f}" for lift in expected.lift.nsmallest(10)]
    table.get_by_role("searchbox").fill("FLOUR")
    matching = (expected.antecedent + expected.consequent).str.contains("flour").sum()
    assert table.locator(".count").inner_text().endswith(f" of {matching}.")


@pytest.mark.parametrize("measure", ["support", "confidence", "adjusted_lift"])
def test_a_slider_filters_the_table_the_scatter_and_the_network(visit, shop_page, measure):
    values = tb.rules(SHOP, significant=True, non_redundant=True, max_consequent=1)[measure]
    page = visit(shop_page)
    assert page.locator(".rule-plot .point").count() == len(values)
    slider = page.locator(f"[name={measure}]")
    slider.press("End")
    slider.press("ArrowLeft")
    kept = (values >= values.drop_duplicates().nlargest(2).min()).sum()
    assert page.locator(".rules .count").inner_text().endswith(f" of {kept}.")
    assert page.locator(".rule-plot .point").count() == kept
    assert page.locator(".link:not(.filtered)").count() <= kept
    assert page.locator(".link.filtered").count()


def test_the_look_up_gives_what_goes_with_a_product(visit, shop_page):
    holders = [set(basket) for basket in tb.read_baskets(SHOP).to_lists() if "flour" in basket]
    table = visit(shop_page).locator("[data-name=look-up]")
    table.get_by_label("Type or pick a product").fill("Flour")
    partners = column(table, 1)
    assert partners[0] == "yeast"
    assert column(table, 2) == [str(sum(one in b for b in holders)) for one in partners]
    table.get_by_label("Type or pick a product").fill("no such thing")
    assert not column(table, 1)


def test_the_topic_browser_works_by_keyboard(visit, news_page):
    page = visit(news_page)
    page.get_by_role("tab").first.press("ArrowDown")
    (panel,) = page.get_by_role("tabpanel").all()
    assert panel.locator("h3").first.inner_text().startswith("2. ")
    assert panel.locator("blockquote").count() == 3
    assert panel.locator(".xtick").all_text_contents() == ["2022", "2023", "2024", "2025"]
    assert "Alice Thornton" in page.locator("[data-name=entities] .network").text_content()
    page.emulate_media(media="print")
    assert page.locator("[role=tabpanel]:visible").count() == page.locator("[role=tab]").count()


@pytest.mark.parametrize("name", ["shop_page", "news_page"])
def test_a_phone_needs_no_sideways_scrolling(visit, request, name):
    page = visit(request.getfixturevalue(name), width=360)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.locator(".plot").count() == page.locator(".plot .svg-container").count() > 1


def test_hostile_items_stay_text(visit, tmp_path):
    baskets = [HOSTILE[start : start + 2] for start in (0, 2, 4)] * 30
    tb.report(baskets, output=tmp_path / "x.html", title=HOSTILE[0])
    page = visit(tmp_path / "x.html")
    assert page.locator("h1").inner_text() == HOSTILE[0]
    table = page.locator(".rules .table")
    assert sorted(column(table, 1)) == sorted(tb.as_text(tb.rules(baskets)).antecedent)
    with open(downloaded(page, table), encoding="utf-8-sig", newline="") as saved:
        cells = [cell for row in csv.reader(saved) for cell in row]
    assert "'=1+1" in cells
    assert not [cell for cell in cells if cell.startswith(("=", "@"))]

    tips = []
    for point in range(len(HOSTILE)):
        hover = "(plot, pointNumber) => Plotly.Fx.hover(plot, [{curveNumber: 0, pointNumber}])"
        page.locator(".rule-plot").evaluate(hover, point)
        page.wait_for_timeout(80)
        tips.append(page.locator(".hovertext").text_content().replace(" ", ""))
        assert not page.locator("main img, .plot a").count()
    assert all(any(item.replace(" ", "") in tip for tip in tips) for item in HOSTILE)


def test_hostile_texts_and_groups_stay_text(visit, save, shell):
    rows = [{"text": f"{one} word{n} other{n}", "g": one} for n, one in enumerate(HOSTILE)] * 4
    pd.DataFrame(rows).to_json("in.jsonl", orient="records", lines=True)
    assert shell("topics", "in.jsonl", "-k", 2, "--by", "g", "-o", "x.html").exit_code == 0
    page = visit(Path("x.html"))
    assert set(page.locator(".xtick").all_text_contents()) == set(HOSTILE)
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
        steps.nothing = { stage = "rules", min_count = 2000 }
    """
    assert shell("run", save("shop.toml", recipe).resolve()).exit_code == 0
    page = visit(Path("out/all.html"))
    titles = ["Items", "Rules", "Monthly", "Cooccur", "Sequences", "Nothing", "About this page"]
    assert page.locator("h2").all_text_contents() == titles
    assert "no rows" in page.locator("[data-name=nothing]").inner_text()
    assert page.locator("pre").inner_text() == "textbasket run shop.toml"
    assert str(Path.cwd()) not in page.content()
    assert "Read 14,899 lines of shop.csv" in Path("out/rules.html").read_text()
