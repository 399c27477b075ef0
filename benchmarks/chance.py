"""Rules against chance: nothing is to be found in shuffled data, and the allowance is cheap."""

from functools import partial
from unittest import mock

from benchmarks.harness import Case, Contender, Goal, stage_call
from benchmarks.inputs import DATA

SHUFFLES = 20
SETS = {
    "Groceries": ("groceries_long.csv", {}),
    "Online Retail": ("online_retail.csv.gz", {}),
    "Ta Feng, subclasses": ("ta_feng.csv.xz", {"item": "PRODUCT_SUBCLASS"}),
}
BOUGHT_NEXT = {"table": "rules", "max_length": 2, "min_confidence": 0.1, "min_lift": 0}


def _read(name):
    import textbasket

    file, options = SETS[name]
    return textbasket.read_baskets(DATA / "baskets" / file, **options)


def _significant_rules(name):
    """In the real baskets, and in each shuffle."""
    import textbasket
    from benchmarks.shuffles import shuffled_baskets

    real = _read(name)
    copies = (shuffled_baskets(real, seed) if seed else real for seed in range(SHUFFLES + 1))
    return [len(textbasket.rules.run(one, significant=True).table()) for one in copies]


def _significant_sequences(name):
    import textbasket
    from benchmarks.shuffles import shuffled_histories

    real = _read(name).to_frame()[["customer", "time", "item"]].dropna()
    copies = (shuffled_histories(real, seed) if seed else real for seed in range(SHUFFLES + 1))
    return [len(textbasket.sequences(one, significant=True, **BOUGHT_NEXT)) for one in copies]


def _shuffle_cases(count, names):
    def show(found):
        clean = found[1:].count(0)
        return f"{found[0]:,} significant; none in {clean} of {SHUFFLES} shuffles"

    for name in names:
        yield Case(name, Contender(partial(partial, count, name), list), show=show)


def _without_allowance(ours):
    def prepare():
        import numpy as np

        mock.patch(
            "textbasket.baskets.rules.search.excess_over_chance",
            lambda baskets, itemsets: np.ones(len(itemsets)),
        ).start()
        return ours.prepare()

    return Contender(prepare, ours.summary)


def _cost_cases():
    for name, low in zip(SETS, (5, 100, 30), strict=True):
        for label, options in (("automatic", {}), (f"count {low}", {"min_count": low})):
            ours = stage_call("rules", partial(_read, name), **options)
            yield Case(
                f"{name}, {label}", ours, {"with no model of chance": _without_allowance(ours)}
            )


GOALS = [
    Goal("chance-cost", "allowing for basket size adds at most 25% to rules: 0.80x", _cost_cases),
    Goal(
        "chance-shuffles",
        "no significant rule in 19 of 20 shuffles that keep basket sizes and item counts",
        partial(_shuffle_cases, _significant_rules, list(SETS)),
        slow=True,
    ),
    Goal(
        "chance-order",
        "no significant sequential rule once each customer's visits are shuffled",
        partial(_shuffle_cases, _significant_sequences, list(SETS)[1:]),
        slow=True,
    ),
]
