"""The page draws its own charts, so these read them back from the pixels' positions."""

import re

import pytest
from playwright.sync_api import expect

import textbasket as tb
from textbasket.reporting import blocks
from textbasket.reporting.axes import period_chart
from textbasket.reporting.building import Report
from textbasket.reporting.page.shown_sections import ShownSection
from textbasket.reporting.pages import result_page

NAMES = [f"a group with a long name, number {n}" for n in "ABCDEFGH"]
TEXT_OUTSIDE_OR_OVERLAPPING = """(svg) => {
    const whole = svg.getBoundingClientRect();
    const boxes = [...svg.querySelectorAll("text")].filter((one) => one.textContent)
        .map((one) => [one.textContent, one.getBoundingClientRect()]);
    const meet = (a, b) =>
        a.left < b.right && b.left < a.right && a.top + 3 < b.bottom && b.top + 3 < a.bottom;
    return boxes.filter(([, box]) => box.left < whole.left - 1 || box.right > whole.right + 1
        || boxes.some(([, other]) => other !== box && meet(box, other))).map(([text]) => text);
}"""


@pytest.fixture
def show(visit, tmp_path):
    def page_of(*shown, width=1200):
        section = ShownSection.of("a", "A", blocks.Layout(blocks=shown))
        (tmp_path / "x.html").write_bytes(result_page(Report("A report", [section])))
        return visit(tmp_path / "x.html", width)

    return page_of


def corners(path):
    """For each piece of the path, its points."""
    pieces = path.get_attribute("d").split("M")[1:]
    return [[tuple(map(float, p.split(","))) for p in one.rstrip("z").split("L")] for one in pieces]


def reader(page):
    """A function from a height on the chart to the value that its grid and labels give there."""
    ticks = [float(one.replace(",", "")) for one in page.locator(".ytick").all_text_contents()]
    lines = list(map(float, re.findall(r" ([\d.]+)H", page.locator(".grid").get_attribute("d"))))
    return lambda y: ticks[0] + (ticks[-1] - ticks[0]) * (y - lines[0]) / (lines[-1] - lines[0])


@pytest.mark.parametrize("values", [[3, 1, 2], [-1500, 0, 2_000_000], [2e-5, 7e-5, 1e-5], [0] * 3])
def test_bars_and_intervals_end_at_their_values(show, values):
    low, high = ([one * factor for one in values] for factor in (0.5, 1.5))
    page = show(tb.Chart("bar", "A", list("abc"), {"n": values}, bounds={"n": (low, high)}))
    read = reader(page)
    bars, intervals = (corners(page.locator(one)) for one in (".bars", ".interval"))
    for pieces, corner, expected in (
        (bars, 0, [0] * 3),
        (bars, 1, values),
        (intervals, 0, low),
        (intervals, 1, high),
    ):
        assert [read(one[corner][1]) for one in pieces] == pytest.approx(expected, abs=1e-8)


def test_a_line_has_true_spacing_and_gaps(show):
    years = ["2001", "2002", "2003", "2024"]
    page = show(period_chart("A", "year", years, {"n": [1, 2, 3, 4]}, kind="line"))
    (first, second, third), (last,) = corners(page.locator(".line"))
    assert last[0] - third[0] == pytest.approx(21 * (second[0] - first[0]))
    page.locator(".point").last.hover()
    assert page.locator(".hover p").all_text_contents() == ["2024", "n: 4"]


@pytest.mark.parametrize("width", [360, 1200])
def test_no_label_is_cut_off_or_covered(show, width):
    days = [f"2024-03-{day:02}" for day in range(1, 32)]
    page = show(
        tb.Chart("bar", "A", NAMES, {"n": range(8), "m": range(8)}, "group", "% of documents"),
        tb.Chart("bar", "A", ["المطر جميل جدا اليوم في المدينة", *NAMES], {"n": range(9)}),
        tb.Chart("line", "A", [10, 2000, 5_000_000], {"n": [0.1, float("nan"), 0.3]}, "rows"),
        tb.Chart("bar", "A", [1, 2, 9], {"n": [5, 6, 7]}),
        tb.Chart("bar", "A", [], {"n": []}),
        period_chart("A", "day", days, {"n": [10**9] * 31}),
        width=width,
    )
    charts = page.locator(".plot > svg").all()
    assert [one.evaluate(TEXT_OUTSIDE_OR_OVERLAPPING) for one in charts] == [[]] * 6
    assert charts[0].locator(".ytick").count() == len(NAMES)


def test_a_dot_on_the_map_opens_its_text(show):
    quotes = [blocks.Quote(f"<b>text {n}</b>", f"source {n}") for n in range(4)]
    page = show(blocks.TextMap("A", "", [0, 1, 2, 3], [3, 0, 2, 1], list("abab"), quotes))
    dots, dialog = page.locator(".map > svg > .point"), page.get_by_role("dialog")
    for number, dot in enumerate(dots.all()):
        dot.click()
        shown = [dialog.locator(one).inner_text() for one in ("h2", "blockquote p", "cite")]
        assert shown == ["abab"[number], quotes[number].text, quotes[number].source]
        page.keyboard.press("Escape")
        expect(dialog).to_be_hidden()
    page.locator(".key").get_by_role("button", name="b").press("Enter")
    assert page.locator(":focus").inner_text() == "b"
    assert ["faint" in dot.get_attribute("class") for dot in dots.all()] == [True, False] * 2


def test_a_dot_on_the_scatter_opens_its_rule(visit, shop_page):
    rules = tb.rules(
        tb.sample_path("shop.csv"), significant=True, non_redundant=True, max_consequent=1
    )
    page = visit(shop_page)
    page.locator("[name=confidence]").press("End")
    page.locator(".rule-plot > svg > .point").last.click()
    surest = rules[rules.confidence == rules.confidence.max()]
    count = re.search(r"In fact (\d+) do", page.get_by_role("dialog").inner_text())[1]
    assert int(count) in surest["count"].tolist()
