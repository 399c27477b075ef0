"""Itemsets and rules, from read baskets to a DataFrame.

Each peer starts from the input form that it is fastest on. pyfim is timed to its own list of
tuples, and rusket to a DataFrame that holds Python lists, as ours does. The goal
`itemsets-arrow` times rusket's own output, whose lists stay in Arrow, against the same of ours.
"""

from functools import partial

from benchmarks.harness import Case, Contender, Goal, stage_call
from benchmarks.inputs import DATA, ONLINE_RETAIL
from benchmarks.sales import sales_file

SPARSE = {
    "retail.dat.gz": (9, 44),
    "online_retail.csv.gz": (100, 200),
    "kosarak25k.dat.gz": (40, 100),
    "groceries_long.csv": (3, 10),
}
DENSE = {
    "chess.dat.gz": (1900, 2400),
    "mushroom.dat.gz": (800, 1625),
    "connect.dat.gz": (56_000, 60_000),
}


DENSE_RULES = {name: counts[1:] for name, counts in DENSE.items()}


def inputs(sets, unseen=False):
    for name, counts in sets.items():
        for count in counts:
            yield f"{name.split('.')[0]}, count {count:,}", DATA / "baskets" / name, count
    if unseen:
        yield "generated, 70,000 items, count 20", sales_file(2_000_000, 70_000, seed=2), 20
        yield "generated, long baskets, count 150", sales_file(400_000, 3000, 40, seed=3), 150


def _read(path):
    import textbasket

    return textbasket.read_baskets(path)


def _rows_and_counts(frame):
    return len(frame), int(frame["count"].to_numpy().sum())


def ours(stage_name, path, **options):
    return stage_call(stage_name, partial(_read, path), _rows_and_counts, **options)


def ours_in_arrow(path, count):
    def prepare():
        import textbasket

        baskets = _read(path)
        return lambda: textbasket.itemsets.run(baskets, min_count=count).table()

    return Contender(prepare, _rows_and_counts)


def pyfim(method, path, count, **options):
    def prepare():
        import fim

        # pyfim leaves out itemsets of items that are in every basket; an empty basket stops that.
        lists = [*_read(path).to_lists(), []]
        return partial(getattr(fim, method), lists, supp=-count, **options)

    place = 2 if options.get("target") == "r" else 1
    return Contender(prepare, lambda rows: (len(rows), sum(row[place] for row in rows)))


def rusket(method, path, count, real_lists):
    def prepare():
        import pyarrow as pa
        import rusket

        baskets = _read(path)
        matrix, names, total = baskets.to_matrix(), baskets.items.to_pylist(), len(baskets)

        def run():
            frame = getattr(rusket, method)(matrix, (count - 0.5) / total, column_names=names)
            if real_lists:
                frame["itemsets"] = pa.array(frame["itemsets"]).to_pylist()
            return frame, total

        return run

    def summary(result):
        frame, total = result
        return len(frame), int((frame["support"] * total).round().sum())

    return Contender(prepare, summary)


_METHODS = ("eclat", "fpgrowth")


def itemset_cases():
    for name, path, count in inputs(SPARSE | DENSE, unseen=True):
        peers = {f"pyfim {one}": pyfim(one, path, count) for one in _METHODS}
        peers |= {f"rusket {one}": rusket(one, path, count, True) for one in _rusket_methods(name)}
        yield Case(name, ours("itemsets", path, min_count=count), peers)


def _rusket_methods(name):
    # Its Eclat intersects every pair of items over all baskets, so is slow where items are many.
    return ("fpgrowth",) if name.startswith(("generated", "retail")) else _METHODS


def arrow_cases():
    for name, path, count in inputs(SPARSE | DENSE):
        peers = {f"rusket {one}": rusket(one, path, count, False) for one in _rusket_methods(name)}
        yield Case(name, ours_in_arrow(path, count), peers)


def condensed_cases(kind):
    for name, path, count in inputs(SPARSE | DENSE, unseen=True):
        peers = {f"pyfim {one}": pyfim(one, path, count, target=kind[0]) for one in _METHODS}
        yield Case(name, ours("itemsets", path, min_count=count, **{kind: True}), peers)


def rule_cases(sets):
    settings = {"target": "r", "conf": 50, "mode": "o", "zmin": 2, "report": "aScl"}
    for name, path, count in inputs(sets, unseen=sets is SPARSE):
        peers = {f"pyfim {one}": pyfim(one, path, count, **settings) for one in _METHODS}
        options = {"min_count": count, "min_confidence": 0.5, "max_consequent": 1}
        yield Case(name, ours("rules", path, **options), peers)


def refused(stage_name, path, **options):
    def prepare():
        import textbasket

        def run():
            try:
                getattr(textbasket, stage_name)(baskets, **options)
            except textbasket.LimitError:
                return "refused"
            raise AssertionError("This was to pass the limit.")

        baskets = _read(path)
        return run

    return Contender(prepare)


def limit_cases():
    retail, chess = ONLINE_RETAIL, DATA / "baskets" / "chess.dat.gz"
    million = ours("rules", retail, min_count=66)
    yield Case("online_retail, count 66", million, show=lambda found: f"{found[0]:,} rules")
    for name, path, options in [
        ("itemsets", retail, {"min_count": 5}),
        ("itemsets", retail, {"min_count": 5, "closed": True}),
        ("itemsets", chess, {"min_count": 300}),
        ("rules", chess, {"min_count": 1900}),
        ("sequences", retail, {"min_count": 9}),
    ]:
        label = f"refusing {name}{' --closed' * ('closed' in options)} of {path.name.split('.')[0]}"
        yield Case(f"{label}, count {options['min_count']:,}", refused(name, path, **options))


GOALS = [
    Goal("itemsets", "2x the fastest of pyfim and rusket", itemset_cases),
    Goal("itemsets-arrow", "reported, with no Python lists on either side", arrow_cases),
    Goal("closed", "2x pyfim", partial(condensed_cases, "closed")),
    Goal("maximal", "2x pyfim", partial(condensed_cases, "maximal")),
    Goal("rules", "2x pyfim on sparse data", partial(rule_cases, SPARSE)),
    Goal("rules-dense", "reported", partial(rule_cases, DENSE_RULES)),
    Goal("limits", "a million rules in 500 MB; refusals in seconds and 2 GB", limit_cases),
]
