import re
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest
from page_text import section, text_of
from selectolax.lexbor import LexborHTMLParser

import textbasket as tb

SHOP, NEWS = tb.sample_path("shop.csv"), tb.sample_path("news.jsonl")
SALES = "order,customer,date,item\n" + "".join(
    f"{n},{who},{date},{item}\n"
    for n in range(40)
    for who, date in [(f"ann{n % 5}@example.org", f"2024-03-{n % 28 + 1:02}")]
    for item in (["tea", "milk", "POSTAGE"] if n % 2 else ["gin", "tonic"])
)


def test_the_sentences_are_true_of_the_baskets(shop_page):
    baskets = [set(basket) for basket in tb.read_baskets(SHOP).to_lists()]
    pattern = (
        r"(\d+)% of baskets with (.+?) also hold (.+?), (\S+) times what chance would give; (\d+) "
    )
    sentences = re.findall(pattern, text_of(shop_page, "#findings"))
    assert len(sentences) >= 4
    rules = tb.as_text(tb.rules(SHOP)).set_index(["antecedent", "consequent"])
    for share, left, right, lift, count in sentences:
        holders = [right in basket for basket in baskets if left in basket]
        confidence = sum(holders) / len(holders)
        usual = sum(right in basket for basket in baskets) / len(baskets)
        assert (int(count), int(share)) == (sum(holders), round(100 * confidence))
        assert float(lift) == pytest.approx(rules.adjusted_lift[left, right], rel=0.05)
        assert 0.8 < float(lift) / (confidence / usual) < 1


def test_a_shuffled_shop_has_no_findings_and_a_pale_heat_map(save):
    lines = pd.read_csv(SHOP).query("quantity > 0")[["receipt", "customer", "time", "item"]]
    lines["item"] = lines["item"].sample(frac=1, random_state=0).to_numpy()
    findings = tb.report(save("s.csv", lines.to_csv(index=False))).set_index("subject").finding
    assert findings["Bought together"].startswith("No rule is significant")
    assert "Bought next" not in findings
    lifts = re.findall(r"adjusted lift (\d\.\d)", Path("s-report.html").read_text())
    assert len(lifts) > 200 and pd.to_numeric(lifts).mean() == pytest.approx(1, abs=0.05)


def test_a_standing_order_hides_no_finding(save):
    baskets = [["gin", "tonic"]] * 50 + [["tonic"]] * 20 + [[f"a{n}", f"b{n}"] for n in range(900)]
    findings = tb.report(baskets + [[f"supply {n}" for n in range(25)]] * 52).finding
    assert findings.str.contains("with gin also hold tonic|with tonic also hold gin").any()
    findings = tb.report(baskets[70:] + [[f"supply {n}" for n in range(25)]] * 52).finding
    assert findings.str.contains("also hold supply").any()


def test_every_section_of_the_samples_has_something(shop_page, news_page):
    for page in (shop_page, news_page):
        assert not LexborHTMLParser(page.read_text()).css("section > .reason")
    assert "Repurchases" in section(shop_page, "next")
    assert "hospital" in section(news_page, "groups")


def test_ten_colours_do_not_fill_the_findings(save):
    mugs = [f"{colour} mug" for colour in "abcdefghij"]
    baskets = [mugs[n % 5 * 2 :][:2] for n in range(500)] + [["flour", "sugar"]] * 15
    findings = tb.report(baskets).finding
    assert findings.str.contains("also hold [a-j] mug").sum() == 1
    assert findings.str.contains("flour.*sugar|sugar.*flour").sum() == 1


def test_postage_counts_in_the_totals_only(save):
    findings = tb.report(save("s.csv", SALES)).finding
    assert findings.str.contains("tonic").any() and not findings.str.contains("POSTAGE").any()
    assert "POSTAGE" in section("s-report.html", "items")
    assert "POSTAGE" not in section("s-report.html", "rules")


def test_the_command_on_the_page_gives_the_same_bytes(save, shell):
    save("my sales.csv", SALES)
    options = ["--exclude", "gin", "--where", "date>2024-03-02", "--min-support", "10%"]
    assert shell("report", "my sales.csv", *options, "--jobs", 1).stdout == ""
    _, *again = shlex.split(text_of("my sales-report.html", "pre"))
    assert shell(*again).exit_code == 0
    assert Path("report.html").read_bytes() == Path("my sales-report.html").read_bytes()


def test_the_page_tells_no_folder_customer_or_address(save, shell):
    source = save("private plans/s.csv", SALES.replace("ann0@example.org", "C-4711")).resolve()
    catalog = save("private plans/c.csv", "item,kind\ntea,a\nmilk,b\ngin,c\n").resolve()
    options = ["--catalog", catalog, "--level", "kind", "--where", "customer!=C-4711"]
    for stage in ("report", "rules"):
        assert shell(stage, source, *options, "-o", "x.html").exit_code == 0
        page = Path("x.html").read_text()
        for secret in (Path.cwd().name, "private plans", "C-4711", "@example.org"):
            assert secret not in page
        assert "--catalog c.csv" in text_of("x.html", "pre")


def test_addresses_in_texts_are_hidden(save, shell):
    save("a.txt", "Please write to ann.lee@example.org about the lease.")
    shell("kwic", "a.txt", "--query", "write", "-o", "x.html")
    assert "ann.lee" not in Path("x.html").read_text()
    assert "to [e-mail] about" in text_of("x.html")


def test_a_plugins_secret_stays_off_its_page(plugin, shell):
    plugin("@tb.stage\ndef ask(source, api_key: str = ''):\n    return [{'a': 1}]")
    shell("ask", SHOP, "--api-key", "s3cr3t", "-o", "x.html")
    assert text_of("x.html", "pre") == "textbasket ask shop.csv --api-key HIDDEN -o ask.html"


def test_a_failing_section_stops_nothing_else(plugin, save):
    plugin("""
fine = tb.Findings(["All is well."], {"Rows": [{"n": 1234}]})
finds = {"crash": lambda _: 1 / 0, "odd": lambda _: 7, "none": lambda _: None}
finds |= {"ragged": lambda _: tb.Findings(charts=[tb.Chart("bar", "t", [1], {"y": []})])}
finds |= {"fine": lambda _: fine}
@tb.hookimpl
def textbasket_sections():
    return [tb.Section(name, name, "baskets", find) for name, find in finds.items()]
""")
    tb.report(save("s.csv", SALES), output="x.html")
    assert "plugin extra failed" in section("x.html", "crash")
    assert "Findings or None" in section("x.html", "odd")
    assert "one value for each x" in section("x.html", "ragged")
    assert "nothing" in section("x.html", "none")
    assert re.search("All is well.*1,234", section("x.html", "fine"))


@pytest.mark.parametrize(
    ("content", "options", "name", "reason"),
    [
        ("order,item\n1,a\n1,b\n", [], "time", "no column of dates"),
        ("order,item\n1,a\n1,b\n", [], "next", "no column of customers"),
        ("order,item\n1,a\n2,b\n", [], "rules", "just one item"),
        ("order,item\n1,a\n1,b\n2,a\n2,b\n3,c\n", [], "rules", "rule out chance"),
        ("order,item,date\n1,a,01/02/2024\n2,b,03/04/2024\n", [], "time", "--date-format"),
        ("order,item\n1,a\n", ["--where", "order=2"], "figures", "leave nothing"),
        ("text\nA cat sat.\n", ["--skip", "entities"], "topics", "1 document"),
        ("text\nthe of\n", ["--skip", "entities"], "words", "No words are left"),
        ("text\nA cat sat.\n", ["--skip", "entities"], "groups", "--by"),
        ("text\nA cat sat.\n", ["--model", "."], "entities", "can't be had"),
    ],
)
def test_a_section_with_nothing_says_why(save, shell, content, options, name, reason):
    assert shell("report", save("in.csv", content), *options).exit_code == 0
    assert reason in section("in-report.html", name)
    assert "could not be made" not in text_of("in-report.html")


def test_a_sample_of_names_is_stated(save):
    tb.report(NEWS, output="x.html", entity_words=900, skip="topics,groups")
    assert re.search(r"random sample: \d+ of 120 documents", section("x.html", "entities"))


def test_a_cap_on_rows_is_stated(save, shell):
    shell("tokens", NEWS, "--stopwords", "none", "-o", "x.html")
    assert f"the first 5,000 of {len(tb.tokens(NEWS, stopwords='none')):,} rows" in text_of(
        "x.html"
    )


def test_the_default_file_replaces_only_a_report(save, shell):
    save("s.csv", SALES)
    assert [shell("report", "s.csv").exit_code for _ in range(2)] == [0, 0]
    mine = save("s-report.html", "My own work")
    assert shell("report", "s.csv").exit_code == 2
    assert mine.read_text() == "My own work"


def test_the_default_file_stays_out_of_a_folder_of_texts(save, shell, monkeypatch):
    folder = save("letters/a.txt", "A cat sat.").parent.resolve()
    save("letters/b.txt", "A dog ran.")
    monkeypatch.chdir(folder)
    assert shell("report", ".", "--skip", "entities").exit_code == 0
    assert (folder.parent / "letters-report.html").exists()


def test_open_shows_the_file(save, shell, monkeypatch):
    opened = []
    monkeypatch.setattr("webbrowser.open", opened.append)
    shell("report", save("s.csv", SALES), "--open")
    assert opened == [Path("s-report.html").resolve().as_uri()]


@pytest.mark.parametrize("options", ["--skip rulez", "-k 3 --min-count 2"])
def test_bad_usage_writes_nothing(save, shell, options):
    assert shell("report", save("s.csv", SALES), *options.split()).exit_code == 2
    assert not list(Path().glob("*.html"))


@pytest.mark.parametrize(
    "line",
    [
        *(
            "items shop.csv --by month",
            "itemsets shop.csv --min-length 2",
            "recommend shop.csv --given gin",
        ),
        *(
            "sequences shop.csv --max-length 2 --min-length 2",
            "terms news.jsonl --stem",
            "ngrams news.jsonl",
        ),
        *("collocations news.jsonl --query rain --min-count 2", "tfidf news.jsonl"),
        *("keyness news.jsonl --target label=food", "stats news.jsonl", "similar news.jsonl"),
        *("topics news.jsonl -k 2 --method lsa", "entities news.jsonl --where id=n001"),
        *("cluster news.jsonl -k 2", "informative news.jsonl --label label"),
        "classify news.jsonl --label label --folds 2",
    ],
)
def test_a_stages_page_holds_its_table(save, shell, line):
    name, sample, *options = line.split()
    shutil.copy(tb.sample_path(sample), ".")
    assert shell(name, sample, *options, "-o", "x.html").exit_code == 0
    shell(name, sample, *options, "-o", "x.csv")
    expected = pd.read_csv("x.csv", dtype=str)
    table = LexborHTMLParser(Path("x.html").read_text()).css_first(".table")
    assert [one.text().replace(" ", "_") for one in table.css("th")] == list(expected)
    assert [one.text() for one in table.css("td:first-child")] == list(expected.iloc[:10, 0])


def test_online_retail_fits_in_a_mail(data, tmp_path):
    findings = tb.report(data / "baskets/online_retail.csv.gz", output=tmp_path / "x.html")
    assert (tmp_path / "x.html").stat().st_size < 8_000_000
    assert {"Bought together", "Bought next", "Bought again"} <= set(findings.subject)
    assert not findings.finding.str.contains("POSTAGE").any()
