"""`textbasket report` as a whole command, with the size of its page."""

from benchmarks.harness import TEXTBASKET, Case, Goal, command
from benchmarks.inputs import NEWS, ONLINE_RETAIL, SHOP, corpus_file

SOURCES = {
    "Online Retail": ONLINE_RETAIL,
    "inaugural addresses": corpus_file("inaugural"),
    "shop.csv": SHOP,
    "news.jsonl": NEWS,
}


def cases():
    for name, path in SOURCES.items():
        report = command(TEXTBASKET, "report", path, "--format", "html", summary=len)
        yield Case(name, report, show=lambda size: f"a page of {size / 1e6:.1f} MB")


GOALS = [
    Goal("reports", "Online Retail under 5 s, the addresses under 15 s, each under 10 MB", cases)
]
