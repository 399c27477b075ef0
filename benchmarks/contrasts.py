"""`contrast` beside pysubgroup, on two months of a grocer, and on shuffled labels.

pysubgroup needs an older NumPy, so install it in an environment of its own, and give that
environment's python in PYSUBGROUP_PYTHON. It is asked for ten subgroups, while `contrast` gives
all that are significant. Apriori and DFS are its quickest searches.
"""

import io
import os
import subprocess
from functools import partial
from pathlib import Path

from benchmarks.harness import TEXTBASKET, Case, Contender, Goal, command, generated, stage_call
from benchmarks.inputs import DATA, ONLINE_RETAIL, corpus_file

PEER_PYTHON = os.environ.get("PYSUBGROUP_PYTHON")
PEER = Path(__file__).parent / "scripts" / "pysubgroup_search.py"
TITANIC, TA_FENG = DATA / "baskets" / "titanic.csv", DATA / "baskets" / "ta_feng.csv.xz"
SHUFFLES = 20


def read(path, **options):
    import pandas as pd

    return pd.read_csv(path, **options)


def write_titanic(path):
    read(TITANIC).drop(columns=["PassengerId", "Name", "Ticket", "Cabin"]).to_csv(path, index=False)


def write_mushrooms(path):
    table = read(DATA / "baskets" / "mushroom.dat.gz", sep=r"\s+", header=None, dtype=str)
    ("v" + table).add_prefix("a").to_csv(path, index=False)


def write_subscribers(path, rows=100_000):
    import numpy as np
    import pandas as pd

    random = np.random.default_rng(1)
    table = pd.DataFrame({f"n{n}": random.lognormal(3, 0.6, rows).round(1) for n in range(6)})
    for n in range(10):
        table[f"c{n}"] = random.choice(list("abcdefghijkl"[: n + 2]), rows)
    odds = (
        2 * table.eval("n0 > 17 and c0 == 'a'")
        + table.eval("n1 < 30")
        - table.eval("c3 == 'b'") * 1
    )
    table["left"] = (random.random(rows) < 1 / (1 + np.exp(2.5 - odds))).astype(int)
    table.to_csv(path, index=False)


def best_quality(found):
    """Weighted relative accuracy: the difference of the shares, times those of the two sides."""
    rise = found.loc[found["difference"].idxmax()]
    spread = found[found["reference"] > 0].iloc[0]
    sides = rise["target"] / rise["target_share"], spread["reference"] / spread["reference_share"]
    return rise["difference"] * sides[0] * sides[1] / sum(sides) ** 2


def peer_quality(output):
    return float(output.rpartition(b"best")[2])


def peer_call(words):
    def prepare():
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        server = subprocess.Popen([*map(str, words), "serve"], bufsize=0, **pipes)

        def search():
            server.stdin.write(b"\n")
            return next(line for line in server.stdout if line.startswith(b"best"))

        server.stdout.readline()  # Its imports and the reading are not timed.
        return search

    return Contender(prepare, peer_quality)


def subgroup_cases():
    tables = [
        ("Titanic", generated("titanic.csv", write_titanic), "Survived", "1"),
        ("8,124 mushrooms", generated("mushrooms.csv", write_mushrooms), "a0", "v2"),
        ("100,000 made-up rows", generated("subscribers.csv", write_subscribers), "left", "1"),
    ]
    judged = {"agree": lambda ours, theirs: ours >= theirs - 1e-9, "show": "WRAcc {:.4f}".format}
    for name, path, column, value in tables:
        target = f"{column}={value}"
        searches = ("Apriori", "DFS") if PEER_PYTHON else ()
        peers = {one: [PEER_PYTHON, PEER, path, column, value, one, 5] for one in searches}
        ours = stage_call(
            "contrast", partial(read, path), best_quality, layout="attributes", target=target
        )
        calls = {one: peer_call(words) for one, words in peers.items()}
        yield Case(f"{name}, call", ours, calls, **judged)
        ours = command(
            *(TEXTBASKET, "contrast", path, "--layout", "attributes", "--target", target),
            summary=lambda output: best_quality(read(io.BytesIO(output))),
        )
        commands = {"DFS": command(*peers["DFS"], summary=peer_quality)} if peers else {}
        yield Case(f"{name}, command", ours, commands, **judged)
    # Its default of five bins misses cut points, so here it searches for them as well.
    path = generated("few-subscribers.csv", partial(write_subscribers, rows=20_000))
    ours = stage_call(
        "contrast", partial(read, path), best_quality, layout="attributes", target="left=1"
    )
    calls = (
        {"DFS": peer_call([PEER_PYTHON, PEER, path, "left", 1, "DFS", 20])} if PEER_PYTHON else {}
    )
    # Its cut points need be neither round nor significant, so it can come out slightly ahead.
    name = "20,000 made-up rows, call, the peer with 20 cut points"
    yield Case(name, ours, calls, agree=None, show=judged["show"])


def month_cases():
    months = ("--target", "month=2001-01", "--against", "month=2000-12")
    ours = command(
        TEXTBASKET, "contrast", TA_FENG, *months, summary=lambda out: out.count(b"\n") - 1
    )
    yield Case("Ta Feng, January against December", ours, show="{:,} sets".format)


def sides_of(path, **options):
    import logging

    from textbasket.core.options import check_options, declare_group
    from textbasket.core.values import condition
    from textbasket.kinds import EitherOptions
    from textbasket.learning.contrasts.loading import Question, load_sides

    logging.disable()
    question = Question([condition(options.pop("target"))], [])
    return load_sides(
        path, check_options(declare_group(EitherOptions), options, ""), question, None
    )


def empty_shuffles(sides, by_size):
    """`by_size` makes the label of a larger row likelier, and otherwise leaves it to chance."""
    from dataclasses import replace

    import numpy as np

    from textbasket.learning.contrasts.tables import contrast_tables

    sizes, empty = sides.contents.lengths, 0
    for seed in range(SHUFFLES):
        random = np.random.default_rng(seed)
        labels = random.permutation(sides.in_target)
        if by_size:
            labels = random.random(len(sizes)) < sizes / (sizes + np.median(sizes))
        tables = contrast_tables(replace(sides, in_target=labels), None, 1)
        empty += not len(tables["contrast"])
    return empty


def shuffle_cases():
    sources = {
        "Titanic": partial(sides_of, TITANIC, layout="attributes", target="Survived=1"),
        "Online Retail": partial(sides_of, ONLINE_RETAIL, target="month=2011-11"),
        "Ta Feng": partial(sides_of, TA_FENG, target="month=2001-01"),
        "film reviews": partial(sides_of, corpus_file("movie_reviews"), target="label=neg"),
    }
    for name, load in sources.items():
        for by_size in (False,) if name == "Titanic" else (False, True):
            ours = Contender(lambda load=load, by=by_size: partial(empty_shuffles, load(), by), int)
            labels = "labels by size" if by_size else "shuffled labels"
            yield Case(f"{name}, {labels}", ours, show=f"nothing in {{}} of {SHUFFLES}".format)


GOALS = [
    Goal("contrast-subgroups", "as good as pysubgroup, and 10x on the larger", subgroup_cases),
    Goal("contrast-months", "under 3 s", month_cases),
    Goal("contrast-shuffles", "nothing in 19 of 20", shuffle_cases, slow=True),
]
