"""Offers: learn from the earliest 80% of the baskets, hide one item in each of 3,000 later ones,
and count how often it is among five offers.

`python -m benchmarks.offers [SHOP...]` chooses the peers' settings again, by the same test inside
the earliest 80%. That takes far longer than the benchmark.
"""

import io
import logging
import sys
from functools import partial
from itertools import product
from statistics import geometric_mean

from benchmarks.harness import TEXTBASKET, Case, Contender, Goal, command, generated
from benchmarks.inputs import DATA
from benchmarks.peers.offers import GRIDS, OFFERS, PEERS

QUESTIONS = 3000
SHOPS = {
    "Bakery": ("BreadBasket_DMS.csv", {}),
    "Groceries": ("groceries_baskets.csv", {}),
    "Belgian retail": ("retail.dat.gz", {}),
    "Online Retail": ("online_retail.csv.gz", {}),
    "Ta Feng, products": ("ta_feng.csv.xz", {"item": "PRODUCT_ID"}),
    "Ta Feng, subclasses": ("ta_feng.csv.xz", {"item": "PRODUCT_SUBCLASS"}),
}
WITH_CUSTOMERS = ("Online Retail", "Ta Feng, products", "Ta Feng, subclasses")
IMPLICIT = ("ALS", "BM25", "cosine")
CHOSEN = {
    "Bakery": {"EASE": (30,)},
    "Groceries": {"EASE": (3000,)},
    "Belgian retail": {"EASE": (30,)},
    "Online Retail": {"EASE": (10,), "ALS": (256, 1, 15), "BM25": (500, 0.75), "cosine": (5,)},
    "Ta Feng, products": {
        "EASE": (100,),
        "ALS": (256, 1, 15),
        "BM25": (20, 0.25),
        "cosine": (500,),
    },
    "Ta Feng, subclasses": {
        "EASE": (1000,),
        "ALS": (16, 1, 15),
        "BM25": (500, 0.25),
        "cosine": (500,),
    },
}


def write_lines(shop, path):
    """The products of each basket, with the baskets numbered by time, or else by lot."""
    import numpy as np

    import textbasket
    from textbasket.baskets.advice import NON_PRODUCTS

    logging.disable()
    file, options = SHOPS[shop]
    baskets = textbasket.read_baskets(
        DATA / "baskets" / file, price="none", amount="none", **options
    )
    lines = baskets.to_frame().filter(["basket", "item", "customer", "time"])
    lines = lines[~lines["item"].str.fullmatch(NON_PRODUCTS)].drop_duplicates(["basket", "item"])
    firsts = lines.drop_duplicates("basket").sample(frac=1, random_state=0)
    firsts = firsts.sort_values("time", kind="stable") if "time" in lines else firsts
    lines["basket"] = lines["basket"].map(
        dict(zip(firsts["basket"], np.arange(len(firsts)), strict=True))
    )
    lines.astype({"basket": int}).sort_values("basket", kind="stable").to_parquet(path, index=False)


def lines_file(shop):
    return generated(f"offers-{shop}.parquet", partial(write_lines, shop))


def split(lines):
    """The earlier lines, the lines that are shown, and each question's hidden item."""
    earlier = lines["basket"] < 0.8 * (lines["basket"].max() + 1)
    later = lines[~earlier & lines.duplicated("basket", keep=False)]
    hidden = later.sample(frac=1, random_state=0).drop_duplicates("basket")
    hidden = hidden.sample(min(QUESTIONS, len(hidden)), random_state=0).sort_values("basket")
    shown = later[later["basket"].isin(hidden["basket"])].drop(hidden.index)
    return lines[earlier], shown, hidden.set_index("basket")["item"]


def split_of(path):
    import pandas as pd

    return split(pd.read_parquet(path))


def ours(path, **options):
    def prepare():
        import textbasket

        logging.disable()
        earlier, shown, hidden = split_of(path)
        return lambda: (
            textbasket.recommend(earlier, for_=shown, per_basket=OFFERS, **options),
            hidden,
        )

    def hit_rate(result):
        offers, hidden = result
        wanted = hidden[offers["basket"].astype(int)].to_numpy()
        return ("textbasket", (offers["item"].to_numpy() == wanted).sum() / len(hidden))

    return Contender(prepare, hit_rate)


def peer_test(earlier, shown, hidden):
    """A function of a peer and its settings, which gives their hit rate."""
    import numpy as np
    import pandas as pd
    from scipy.sparse import csr_matrix

    items = pd.Index(earlier["item"].unique())

    def matrix(lines):
        rows, baskets = pd.factorize(lines["basket"])
        columns = items.get_indexer(lines["item"])
        cells = (rows[columns >= 0], columns[columns >= 0])
        return csr_matrix((np.ones(len(cells[0]), np.float32), cells), (len(baskets), len(items)))

    train, asked, wanted = matrix(earlier), matrix(shown), items.get_indexer(hidden)[:, None]
    return lambda name, settings: (
        (PEERS[name](train, asked, *settings) == wanted).any(axis=1).mean()
    )


def peer(path, name, settings):
    return Contender(
        lambda: partial(peer_test(*split_of(path)), name, settings), lambda rate: (name, rate)
    )


def quality_cases():
    rates = {shop: {} for shop in SHOPS}

    def level(shop, mine, theirs):
        """Never below the best sellers, nor below another by more than chance."""
        rates[shop] |= dict([mine, theirs])
        return mine[1] >= theirs[1] - 0.01 * (theirs[0] != "popular")

    for shop in SHOPS:
        path = lines_file(shop)
        peers = {
            name: peer(path, name, one) for name, one in {"popular": (), **CHOSEN[shop]}.items()
        }
        yield Case(shop, ours(path), peers, partial(level, shop), lambda one: f"{one[1]:.1%} hits")
    if all(found := [rates[shop] for shop in WITH_CUSTOMERS]):
        over_ease, over_implicit = (
            geometric_mean(one["textbasket"] / max(map(one.get, names)) for one in found)
            for names in (["EASE"], IMPLICIT)
        )
        print(
            f"\nHit rate with customers: {over_ease:.2f}x EASE's, and {over_implicit:.2f}x that of "
            "the best of implicit. The ratios in the table and below are of time."
        )


def command_cases():
    for shop in ("Bakery", *WITH_CUSTOMERS[:2]):
        path = lines_file(shop)

        def write(side, file, path=path):
            split_of(path)[side].to_parquet(file, index=False)

        def hit_rate(output, path=path):
            import pandas as pd

            offers = pd.read_csv(io.BytesIO(output), dtype={"item": str})
            hidden = split_of(path)[2]
            return (offers["item"] == hidden[offers["basket"]].to_numpy()).sum() / len(hidden)

        earlier, shown = (generated(f"{n}-{path.name}", partial(write, n)) for n in (0, 1))
        ease = (sys.executable, "-m", "benchmarks.scripts.ease_offers", earlier, shown)
        yield Case(
            shop,
            command(TEXTBASKET, "recommend", earlier, "--for", shown, summary=hit_rate),
            {"EASE": command(*ease, *CHOSEN[shop]["EASE"], summary=hit_rate)},
            lambda ours, theirs: ours >= theirs - 0.01,
            "{:.1%} hits".format,
        )


def small_shop(shop, size, runs=30, later=200):
    """Our hit rate and the best sellers', over runs of a few baskets from all through the data."""

    def prepare():
        import numpy as np
        import pandas as pd

        import textbasket

        logging.disable()
        lines = pd.read_parquet(lines_file(shop))
        firsts = np.linspace(0, lines["basket"].max() - size - later, runs).astype(int)
        shops = [lines[lines["basket"].between(one, one + size + later - 1)] for one in firsts]
        tested = partial(textbasket.recommend, holdout=later / (size + later))
        return lambda: np.mean([tested(one)["hit_rate"] for one in shops], axis=0)

    return Contender(prepare, list)


def small_cases():
    for shop, size in product(SHOPS, (60, 250)):
        lines_file(shop)
        shown = "{0[0]:.1%} hits, and {0[1]:.1%} for the best sellers".format
        yield Case(f"{shop}, {size} baskets", small_shop(shop, size), show=shown)


def write_wide_shop(path, items=100_000, baskets=300_000, size=10, customers=40_000):
    """Half of each basket is from one aisle of 50 items, and half from a long tail."""
    import numpy as np
    import pandas as pd

    random = np.random.default_rng(1)
    popularity = 1 / (np.arange(items) + 50.0)
    anywhere = random.choice(items, (baskets, size // 2), p=popularity / popularity.sum())
    aisle = random.integers(0, items // 50, (baskets, 1)) * 50 + random.integers(
        0, 50, anywhere.shape
    )
    columns = {
        "basket": np.repeat(np.arange(baskets), size),
        "item": np.hstack([anywhere, aisle]).ravel(),
        "customer": np.repeat(random.integers(0, customers, baskets), size),
        "time": np.datetime64("2024-01-01") + np.repeat(np.arange(baskets) * 365 // baskets, size),
    }
    pd.DataFrame(columns).to_parquet(path)


def one_basket(path):
    """1,000 calls, so that the table's seconds are milliseconds for one."""

    def prepare():
        import textbasket

        model = textbasket.Recommender.load(generated(path.stem + ".offers", save))
        baskets = split_of(path)[1].groupby("basket").agg({"item": list, "customer": "first"})
        asked = baskets.head(1000).values.tolist()
        return lambda: [model.offer(basket, customer) for basket, customer in asked]

    def save(file):
        import textbasket

        logging.disable()
        textbasket.recommend(split_of(path)[0], save=file, save_customers=True)

    return Contender(prepare)


def size_cases():
    feng = lines_file("Ta Feng, products")
    asked = generated(
        "offers-asked.parquet", lambda path: split_of(feng)[1].to_parquet(path, index=False)
    )
    yield Case(
        "Ta Feng, all 23,812 products, and 3,000 baskets: the command",
        command(TEXTBASKET, "recommend", feng, "--for", asked),
    )
    wide = generated("offers-wide.parquet", write_wide_shop)
    yield Case(
        "100,000 products in 3 million lines: the command",
        command(TEXTBASKET, "recommend", wide, "--given", "7"),
    )
    for shop in WITH_CUSTOMERS[:2]:
        yield Case(f"{shop}, 1,000 baskets one at a time", one_basket(lines_file(shop)))


def tune(shop):
    test = peer_test(*split(split_of(lines_file(shop))[0]))
    chosen = {}
    for name, grid in GRIDS.items():
        if name not in IMPLICIT or shop in WITH_CUSTOMERS:
            rates = {settings: round(float(test(name, settings)), 4) for settings in grid}
            print(f"{shop}, {name}: {rates}", file=sys.stderr, flush=True)
            chosen[name] = max(rates, key=rates.get)
    print(f"{shop!r}: {chosen},", flush=True)


GOALS = [
    Goal(
        "offers",
        "never below the best sellers; level with EASE; with customers, 1.2x EASE's hit rate and "
        "1.4x implicit's",
        quality_cases,
    ),
    Goal("offers-small", "reported", small_cases),
    Goal("offers-commands", "reported", command_cases),
    Goal(
        "offers-size",
        "Ta Feng in 15 s and 2 GB; 100,000 products in 4 GB; a basket in 2 ms",
        size_cases,
    ),
]

if __name__ == "__main__":
    for name in sys.argv[1:] or SHOPS:
        tune(name)
