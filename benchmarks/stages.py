"""Every stage from a file, as a command and as a Python call, on a small and a large input.

The stages that have a peer meet it in the other modules.
"""

import logging
from functools import partial

from benchmarks.commands import SAMPLES
from benchmarks.harness import DATA, TEXTBASKET, Case, Contender, Goal, command

SALES = (SAMPLES / "shop.csv", DATA / "baskets" / "online_retail.csv.gz")
TEXTS = (SAMPLES / "news.jsonl", DATA / "text" / "movie_reviews.jsonl.gz")
# Options for the small input, then for the large one.
WITH_OPTIONS = {
    "recommend": ({"given": "gin"}, {"given": "party bunting"}),
    "kwic": ({"query": "rain"}, {"query": "plot"}),
    "keyness": ({"target": "label=food"}, {"target": "label=pos"}),
    "topics": ({"k": 6}, {"k": 20, "iterations": 200}),
    "cluster": ({"k": 6}, {"k": 10}),
    "informative": ({"label": "label"},) * 2,
    "classify": ({"label": "label"},) * 2,
}
STAGES = {
    SALES: ["items", "cooccur", "itemsets", "rules", "recommend", "sequences"],
    TEXTS: [
        *["tokens", "terms", "bow", "tfidf", "ngrams", "collocations", "kwic", "keyness", "stats"],
        *["topics", "similar", "cluster", "informative", "classify"],
    ],
}


def _call(name, path, options):
    import textbasket

    logging.disable()
    return partial(getattr(textbasket, name), path, **options)


def stage_case(name, path, options):
    flags = [
        f"{'-' if len(key) == 1 else '--'}{key}{'=' * (len(key) > 1)}{value}"
        for key, value in options.items()
    ]
    lines = command(
        TEXTBASKET, name, path, *flags, "--format=jsonl", summary=lambda out: out.count(b"\n")
    )
    call = Contender(partial(_call, name, path, options), len)
    return Case(f"{name}, {path.name}", lines, {"from Python": call})


def cases(size):
    if size == 0:
        yield Case("--help", command(TEXTBASKET, "--help"))
    for paths, names in STAGES.items():
        for name in names:
            yield stage_case(name, paths[size], WITH_OPTIONS.get(name, ({}, {}))[size])
    inaugural = DATA / "text" / "inaugural.jsonl.gz"
    yield stage_case("entities", (TEXTS[0], inaugural)[size], {})
    yield stage_case("regress", (TEXTS[0], inaugural)[size], {"label": "year"})


GOALS = [
    Goal("small", "counting and mining under 1 s, and --help under 0.15 s", partial(cases, 0)),
    Goal("large", "reported", partial(cases, 1)),
]
