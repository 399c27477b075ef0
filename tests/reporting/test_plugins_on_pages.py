import pytest
from page_text import section, text_of
from selectolax.lexbor import LexborHTMLParser

import textbasket as tb

SHOP, NEWS = tb.sample_path("shop.csv"), tb.sample_path("news.jsonl")
IMPORTS = """
from textbasket.reporting.blocks import Figures, Layout, Ranks
from textbasket.reporting.study import NothingToShow
"""


def with_section(kind, body, takes="study"):
    return f"""{IMPORTS}
def find(given):
    {body}
@tb.hookimpl
def textbasket_sections():
    return [tb.Section("mine", "Mine", "{kind}", find, takes="{takes}")]
"""


def test_a_section_gets_the_reports_word_options(plugin):
    body = "return tb.Findings([' '.join(given.tables(tb.terms)['terms'].term)])"
    plugin(with_section("documents", body))
    texts = ["Cats were running home.", "Cats run."]
    tb.report(texts, output="x.html", stem=True, extra_stopwords="home", skip="entities")
    assert section("x.html", "mine") == "Mine cat run"


def test_a_section_gets_the_reports_thresholds(plugin):
    body = "return tb.Findings([str(len(given.run(tb.itemsets).table()))])"
    plugin(with_section("baskets", body))
    tb.report([["a", "b"]] * 3 + [["c"]] * 2, output="x.html", min_count=3)
    assert section("x.html", "mine") == "Mine 3"


def test_a_section_has_the_blocks_and_headlines_of_a_built_in(plugin):
    plugin(
        with_section(
            "baskets",
            """top = tb.items(given.source)
    bars = Ranks("Top", top.item, top["count"], top["count"])
    return Layout(blocks=[Figures({"kinds": "2"}), bars], headlines={"Mine": ["Two kinds."]})""",
        )
    )
    findings = tb.report([["tea", "gin"], ["tea"]], output="x.html")
    assert list(findings.finding[findings.subject == "Mine"]) == ["Two kinds."]
    assert "kinds" in section("x.html", "mine") and "gin" in section("x.html", "mine")


def test_a_section_says_why_it_has_nothing(plugin):
    plugin(with_section("baskets", "raise NothingToShow(f'Just {len(given)}.')", "source"))
    tb.report([["tea"]], output="x.html")
    assert section("x.html", "mine") == "Mine Just 1."


@pytest.mark.parametrize(
    ("picture", "title"),
    [
        ("tb.Bars('name', 'size')", "The first rows, by size"),
        ("[tb.Bars('other', 'size'), 'rules', tb.Bars('name', 'size')]", "The first rows, by size"),
        ("lambda t: tb.Chart('line', 'Sizes', [1, 2], {'size': t['mine']['size']})", "Sizes"),
        ("lambda _: None", "Mine"),
        ("None", "Mine"),
    ],
)
def test_a_plugins_stage_declares_its_picture(plugin, shell, picture, title):
    rows = [{"name": "a", "size": 2}, {"name": "b", "size": 1}]
    plugin(f"@tb.stage(picture={picture})\ndef mine(source):\n    return {rows}")
    assert shell("mine", SHOP, "-o", "x.html").exit_code == 0
    assert text_of("x.html", "h3") == title


def test_a_plugins_stage_can_have_the_picture_of_rules(plugin, shell):
    plugin("@tb.stage(picture='rules')\ndef mine(source):\n    return tb.rules.run(source)")
    assert shell("mine", SHOP, "-o", "x.html").exit_code == 0
    assert "What leads to what" in text_of("x.html")


def test_a_failing_picture_names_its_plugin(plugin, shell):
    plugin("@tb.stage(picture=lambda _: 1 / 0)\ndef mine(source):\n    return [{'a': 1}]")
    assert "The plugin extra failed" in shell("mine", SHOP, "-o", "x.html").stderr


@pytest.mark.parametrize(
    ("stage", "source", "options", "title"),
    [
        *((name, SHOP, "", "The first rows, by count") for name in ("items", "itemsets")),
        ("sequences", SHOP, "--max-length 2", "The first rows, by count"),
        ("recommend", SHOP, "--given gin", "The first rows, by score"),
        ("rules", SHOP, "", "What leads to what"),
        ("cooccur", SHOP, "", "Items of the first pairs"),
        *((name, NEWS, "", "The first rows, by count") for name in ("terms", "ngrams")),
        ("collocations", NEWS, "--min-count 2", "The first rows, by g2"),
        ("keyness", NEWS, "--target label=food", "Used less, by G²"),
        ("informative", NEWS, "--label label", "The first rows, by gain"),
        ("cluster", NEWS, "-k 2", "The first rows, by size"),
        ("topics", NEWS, "-k 2 --method lsa", "Its commonest words"),
        ("entities", NEWS, "--where label=food", "People"),
    ],
)
def test_a_built_in_stage_has_its_picture(save, shell, stage, source, options, title):
    assert shell(stage, source, *options.split(), "-o", "x.html").exit_code == 0
    with open("x.html") as page:
        assert title in [one.text() for one in LexborHTMLParser(page.read()).css("h3")]
