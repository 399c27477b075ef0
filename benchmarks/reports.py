"""`textbasket report` as a whole command, with the size of its page."""

from benchmarks.commands import SAMPLES
from benchmarks.harness import DATA, TEXTBASKET, Case, Goal, command

SOURCES = {
    "Online Retail": DATA / "baskets/online_retail.csv.gz",
    "inaugural addresses": DATA / "text/inaugural.jsonl.gz",
    "shop.csv": SAMPLES / "shop.csv",
    "news.jsonl": SAMPLES / "news.jsonl",
}


def cases():
    for name, path in SOURCES.items():
        report = command(TEXTBASKET, "report", path, "--format", "html", summary=len)
        yield Case(name, report, show=lambda size: f"a page of {size / 1e6:.1f} MB")


GOALS = [
    Goal("reports", "Online Retail under 5 s, the addresses under 20 s, each under 8 MB", cases)
]
