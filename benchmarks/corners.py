"""Inputs of unusual shape. Each is timed beside an ordinary or a ten times smaller one."""

import json
from functools import partial

from benchmarks.baskets import refused
from benchmarks.harness import TEXTBASKET, Case, Contender, Goal, command, generated, stage_call
from benchmarks.inputs import DATA, ONLINE_RETAIL, texts


def _one_hot(rows, columns):
    def write(path):
        import numpy as np

        marks = np.random.default_rng(0).random((rows, columns)) < 0.01
        header = ",".join(f"product {number}" for number in range(columns))
        np.savetxt(path, marks, "%d", ",", header=header, comments="")

    return generated(f"one-hot-{rows}-{columns}.csv", write)


def _call(stage, path, **options):
    return stage_call(stage, lambda: path, **options)


def wide_cases():
    wide, tall = _one_hot(300, 10_000), _one_hot(30_000, 100)
    for form, run in [
        ("command", partial(command, TEXTBASKET, "items")),
        ("call", partial(_call, "items")),
    ]:
        yield Case(f"300 x 10,000, {form}", run(wide), {"30,000 x 100": run(tall)}, agree=None)


def _marks(size):
    word = "a" + "\u0301\u0316" * (size // 2)
    return f"order_id,item,text\n1,{word},some {word} tea\n2,tea,more tea\n"


def _keys(size):
    records = ({"order_id": n // 3, "item": f"p{n % 50}", f"key {n}": 1} for n in range(size))
    return "\n".join(map(json.dumps, records))


def _written(name, text, size):
    return generated(f"{size}-{name}", lambda path: path.write_text(text(size), "utf-8"))


def _refusal(stage, path):
    def prepare():
        import textbasket

        def run():
            try:
                getattr(textbasket, stage)(path)
            except textbasket.LimitError:
                return
            raise AssertionError("This was to pass the limit.")

        return run

    return Contender(prepare)


def growth_cases():
    for label, stage, name, text, size in [
        ("combining marks", "terms", "marks.csv", _marks, 300_000),
        ("combining marks", "items", "marks.csv", _marks, 300_000),
        ("JSON keys", "items", "keys.jsonl", _keys, 10_000),
    ]:
        large, small = (_call(stage, _written(name, text, one)) for one in (size, size // 10))
        yield Case(f"{stage}, {size:,} {label}", large, {"a tenth": small}, agree=None)
    page = _written("deep.html", lambda size: "<div>tea " * size, 100_000)
    yield Case("refusing HTML 100,000 levels deep", _refusal("terms", page))


def refusal_cases():
    for stage, path, count in [
        ("itemsets", ONLINE_RETAIL, 5),
        ("itemsets", DATA / "baskets" / "chess.dat.gz", 2),
        ("itemsets", DATA / "baskets" / "connect.dat.gz", 2),
        ("sequences", ONLINE_RETAIL, 9),
        ("sequences", DATA / "sequences" / "MSNBC.spmf.gz", 2),
        ("sequences", DATA / "sequences" / "LEVIATHAN.spmf.gz", 3),
    ]:
        label = f"{stage} --closed of {path.name.split('.')[0]}, count {count}"
        yield Case(label, refused(stage, path, closed=True, min_count=count))


def _write_stores(path):
    import numpy as np
    import pandas as pd

    random, shares = np.random.default_rng(0), 1 / np.arange(1, 301)
    orders = np.repeat(np.arange(150_000), random.integers(2, 7, 150_000))
    items = random.choice(300, len(orders), p=shares / shares.sum())
    lines = {
        "order_id": orders,
        "item": np.char.add("p", items.astype(str)),
        "store": orders % 2500,
        "customer": orders % 37_500,
        "date": np.datetime64("2025-01-01") + orders // 500,
    }
    pd.DataFrame(lines).to_csv(path, index=False)


def _write_desks(path):
    posts = enumerate(texts("20newsgroups"))
    path.write_text("\n".join(json.dumps({"text": one, "desk": n % 2500}) for n, one in posts))


def group_cases():
    sales, posts = generated("branches.csv", _write_stores), generated("desks.jsonl", _write_desks)
    mining = ("items", "cooccur", "itemsets", "rules", "sequences", "recommend --given p1")
    for path, key, stages in [
        (sales, "store", mining),
        (posts, "desk", ("terms", "ngrams", "stats", "tfidf", "topics -k 10")),
    ]:
        for stage in stages:
            run = partial(command, TEXTBASKET, *stage.split(), path, "--top", 10)
            yield Case(f"{stage}, 2,500 groups", run("--by", key), {"ungrouped": run()}, agree=None)


GOALS = [
    Goal("corners-wide", "at least 0.33x the same cells in a tall file", wide_cases),
    Goal("corners-growth", "about 0.1x a tenth of the input, or a quick refusal", growth_cases),
    Goal("corners-refusals", "under 2 s", refusal_cases),
    Goal("corners-groups", "at least 0.33x the ungrouped run", group_cases),
]
