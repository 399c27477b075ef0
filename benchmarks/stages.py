"""Every stage from a file, as a command and as a Python call, beside its peer in `peers/`."""

import json
import sys
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from benchmarks.agreement import Check, SameClusters, SameMetrics, SameRows, SameTopics
from benchmarks.harness import (
    TEXTBASKET,
    Case,
    Contender,
    Goal,
    command,
    in_own_process,
    stage_call,
)
from benchmarks.inputs import NEWS, ONLINE_RETAIL, SHOP, corpus_file, sequence_file
from benchmarks.peers import peer_of

SIZES = ("small", "large")
SALES, TEXTS = (SHOP, ONLINE_RETAIL), (NEWS, corpus_file("movie_reviews"))
# Entities are too slow for the reviews, which also have no number to predict.
ADDRESSES = (NEWS, corpus_file("inaugural"))
# The reviews have no clear topics, so two fits of them share few terms.
SUBJECTS = (NEWS, corpus_file("20newsgroups"))
SEQUENCES = (sequence_file("SIGN"), sequence_file("MSNBC"))
# We add a name's later mentions, give it one label, and cut long documents into pieces.
SAME_ENTITIES = SameRows("doc start end", share=0.95)


@dataclass(frozen=True)
class Match:
    """A stage against its peer. Any tuple holds a value for each size."""

    stage: str
    peer: str
    paths: tuple[Any, Any]
    check: Check | tuple[Check, Check]
    options: dict[str, Any] = field(default_factory=dict)
    only_ours: dict[str, Any] = field(default_factory=dict)
    """Options that make our stage do what the peer always does."""


def _words(equal, close="", share=0.99, **more):
    """The peers' one regular expression finds all of our words in the sample. In the reviews it
    cuts a few differently (URLs, `U.S.`, `3.14`), which also moves the measures a little."""
    return SameRows(equal, close, **more), SameRows(equal, close, share, 0.01, **more)


def _with_next_token(table):
    # One word cut differently would shift every later position.
    return table.with_columns(following=table["token"].shift(-1))


def _with_word_before(table):
    return table.with_columns(before=table["left"].str.extract(r"(\w+)\W*$"))


def _sold(table):
    """We also list what was only returned."""
    return table.filter(table["count"] > 0)


def _in_order(table):
    import polars as pl

    items = pl.col("pattern")
    if table.schema["pattern"].inner == pl.List:
        items = items.list.eval(pl.element().list.first())
    return table.with_columns(items.cast(pl.List(str)).list.join(" "))


def pipeline_folder():
    from textbasket.text.spacy_pipelines import locate_pipeline

    return str(locate_pipeline("en_core_web_sm"))


def matches():
    count = {"min_count": (10, 100)}
    check = SameRows("item count", "support quantity revenue returned", view=_sold)
    yield Match("items", "Polars", SALES, check)
    check = SameRows("item_a item_b count", "support lift leverage jaccard")
    yield Match("cooccur", "pyfim", SALES, check, count)
    yield Match("itemsets", "pyfim", SALES, SameRows("items count", "support"), count)
    check = SameRows("antecedent consequent count", "support confidence lift")
    yield Match(
        "rules", "pyfim", SALES, check, count | {"min_confidence": 0.5}, {"max_consequent": 1}
    )
    options = count | {"given": ("gin", "party bunting"), "min_confidence": 0.1}
    yield Match("recommend", "Polars", SALES, SameRows("item", "confidence lift"), options)
    check = SameRows("pattern count", view=_in_order)
    yield Match("sequences", "rusket", SEQUENCES, check, {"min_count": (146, 636)})

    yield Match("tokens", "Polars", TEXTS, _words("doc token following", view=_with_next_token))
    yield Match("terms", "Polars", TEXTS, _words("term count documents"))
    yield Match("bow", "Polars", TEXTS, _words("doc term count"))
    yield Match("tfidf", "Polars", TEXTS, _words("doc term", "tfidf"))
    yield Match("ngrams", "Polars", TEXTS, _words("ngram count documents"))
    check = _words("phrase count", "pmi npmi g2")
    yield Match("collocations", "Polars", TEXTS, check, {"min_count": 5})
    check = _words("doc before", view=_with_word_before)
    yield Match("kwic", "re", TEXTS, check, {"query": ("rain", "plot")})
    no_negations = {"stopwords": "built-in"}
    check = _words("term target reference", "g2 chi2 log_ratio")
    yield Match(
        "keyness", "Polars", TEXTS, check, {"target": ("label=food", "label=pos")}, no_negations
    )
    yield Match("stats", "Polars", TEXTS, _words("doc", "tokens types ttr mattr"))

    # tomotopy shares about 0.8 and 0.5 of our top terms; its threads make runs differ.
    options = {"k": (6, 20), "iterations": (1000, 200), "min_df": (2, 5), "max_df": 0.5}
    yield Match("topics", "tomotopy", SUBJECTS, (SameTopics(0.6), SameTopics(0.4)), options)
    yield Match(
        "entities", "spaCy", ADDRESSES, SAME_ENTITIES, {"model": in_own_process(pipeline_folder)}
    )

    check = _words("id neighbour", "score", share=0.98)
    yield Match("similar", "sparse_dot_topn", TEXTS, check, {"neighbours": 5})
    # The reviews have no sharp clusters: two fits reach an NMI of about 0.55.
    checks = SameClusters(0.95), SameClusters(0.4)
    yield Match("cluster", "scikit-learn", TEXTS, checks, {"k": (6, 10)}, {"table": "members"})
    label = {"label": "label"}
    yield Match(
        "informative", "Polars", TEXTS, _words("feature count", "gain"), label, no_negations
    )
    yield Match("classify", "scikit-learn", TEXTS, SameMetrics("accuracy f1", 0.02), label)
    yield Match(
        "regress", "scikit-learn", ADDRESSES, SameMetrics("mae rmse", 0.1), {"label": "year"}
    )


def _as_table(result):
    """From a command's JSON Lines, our pandas DataFrame, or whatever a peer gives."""
    import polars as pl

    return pl.read_ndjson(result) if isinstance(result, bytes) else pl.DataFrame(result)


def as_commands(stage, path, options, only_ours, summary):
    words = [TEXTBASKET, stage, path, "--format=jsonl"]
    for name, value in (options | only_ours).items():
        words += [("-" if len(name) == 1 else "--") + name.replace("_", "-"), value]
    theirs = [sys.executable, "-m", "benchmarks.peers", stage, path, json.dumps(options)]
    return command(*words, summary=summary), command(*theirs, summary=summary)


def as_calls(stage, path, options, only_ours, summary):
    ours = stage_call(stage, lambda: path, summary, **options, **only_ours)
    return ours, Contender(lambda: partial(peer_of(stage), path, **options), summary)


def matched_case(match, size, contenders):
    def sized(value):
        return value[SIZES.index(size)] if isinstance(value, tuple) else value

    path, check = sized(match.paths), sized(match.check)
    options = {name: sized(value) for name, value in match.options.items()}
    ours, theirs = contenders(
        match.stage, path, options, match.only_ours, lambda result: check.summary(_as_table(result))
    )
    return Case(f"{match.stage}, {path.name}", ours, {match.peer: theirs}, check.agree)


def cases(size, contenders):
    return (matched_case(match, size, contenders) for match in matches())


def small_commands():
    yield Case("--help", command(TEXTBASKET, "--help"))
    yield from cases("small", as_commands)
    # No peer takes events of several items, but the bundled sample has a goal of its own.
    yield Case(f"sequences, {SHOP.name}", command(TEXTBASKET, "sequences", SHOP, "--format=jsonl"))


GOALS = [
    Goal(
        "small-commands", "counting and mining under 1 s, and --help under 0.15 s", small_commands
    ),
    Goal("small-calls", "reported", partial(cases, "small", as_calls)),
    Goal("large-commands", "reported", partial(cases, "large", as_commands)),
    Goal("large-calls", "reported", partial(cases, "large", as_calls)),
]
