import os
import shutil

import pytest

import textbasket as tb
from textbasket.core.registry import registry

QUIET = [
    "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
    "--disable-component-update", "--disable-sync",
]  # fmt: skip
DRAWN = """() => [...document.querySelectorAll(".plot, .network")]
    .every((one) => !one.clientWidth || one.querySelector("[viewBox] > g"))"""


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def visit(browser):
    """Open a file. Any error, dialog or request while it is open fails the test."""
    context, problems = browser.new_context(offline=True), []

    def open_page(path, width=1200):
        page, address = context.new_page(), path.resolve().as_uri()
        page.set_viewport_size({"width": width, "height": 900})
        page.on("console", lambda said: said.type == "error" and problems.append(said.text))
        page.on("pageerror", problems.append)
        page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda sent: sent.url == address or problems.append(sent.url))
        page.goto(address)
        page.wait_for_function(DRAWN)
        return page

    yield open_page
    context.close()
    assert not problems


@pytest.fixture
def plugin(save):
    def load(code):
        tb.load_plugin(save("extra.py", "import textbasket as tb\n" + code))

    yield load
    registry().remove(registry().plugins[-1])


@pytest.fixture(scope="session")
def shop_page(tmp_path_factory):
    path = tmp_path_factory.mktemp("shop") / "shop.html"
    tb.report(tb.sample_path("shop.csv"), output=path)
    return path


@pytest.fixture(scope="session")
def news_page(tmp_path_factory):
    path = tmp_path_factory.mktemp("news") / "news.html"
    tb.report(tb.sample_path("news.jsonl"), output=path)
    return path
