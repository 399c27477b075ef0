"""Peers of the basket stages. Items are shown in lower case, not in their commonest spelling."""

_HEADERS = (
    {"receipt": "basket", "item": "item", "quantity": "quantity", "price": "price"},
    {"InvoiceNo": "basket", "Description": "item", "Quantity": "quantity", "UnitPrice": "price"},
)


def _lines(path):
    import polars as pl

    names = _HEADERS["online_retail" in str(path)]
    types = dict(zip(names, (pl.String, pl.String, pl.Int32, pl.Float64), strict=True))
    lines = pl.read_csv(path, columns=list(names), schema_overrides=types).rename(names)
    # Each spelling is tidied once, not on every line.
    tidy = pl.col("item").str.replace_all(r"\s+", " ").str.strip_chars().str.to_lowercase()
    spellings = lines.select(pl.col("item").unique()).with_columns(tidy=tidy.cast(pl.Categorical))
    return lines.join(spellings, "item").drop("item").rename({"tidy": "item"})


def _purchases(lines):
    """Each item once a basket, and the number of baskets."""
    bought = lines.filter(lines["quantity"] > 0).select("basket", "item").unique()
    return bought, bought["basket"].n_unique()


def _mined(path, **settings):
    """pyfim's rows, whose items are the numbers of a Categorical, and those numbers' names."""
    import fim
    import polars as pl

    bought, total = _purchases(_lines(path))
    lists = bought.group_by("basket").agg(pl.col("item").to_physical())["item"].to_list()
    known = bought["item"].unique()
    names = dict(zip(known.to_physical(), known, strict=True))
    return fim.eclat(lists, **settings), names, total


def items(path):
    import polars as pl

    lines, quantity = _lines(path), pl.col("quantity")
    bought, total = _purchases(lines)
    sales = lines.group_by("item").agg(
        quantity.sum(),
        revenue=(quantity * pl.col("price")).sum(),
        returned=-quantity.clip(upper_bound=0).sum(),
    )
    counts = bought.group_by("item").len("count").with_columns(support=pl.col("count") / total)
    return counts.join(sales, "item").sort("count", descending=True)


def cooccur(path, min_count):
    import polars as pl

    rows, names, total = _mined(path, supp=-min_count, zmax=2)
    alone = {names[found[0]]: count for found, count in rows if len(found) == 1}
    pairs = [(*sorted(map(names.get, found)), count) for found, count in rows if len(found) == 2]
    a, b = (pl.col(side).replace_strict(alone) for side in ("item_a", "item_b"))
    both = pl.col("count")
    return pl.DataFrame(pairs, ["item_a", "item_b", "count"], orient="row").with_columns(
        support=both / total,
        lift=both * total / (a * b),
        leverage=both / total - a * b / total**2,
        jaccard=both / (a + b - both),
    )


def itemsets(path, min_count):
    rows, names, total = _mined(path, supp=-min_count)
    return [
        {"items": [names[item] for item in found], "count": count, "support": count / total}
        for found, count in rows
    ]


def rules(path, min_count, min_confidence):
    """With one consequent, as pyfim's have; unranked, and with four of our seven measures."""
    settings = {"target": "r", "mode": "o", "zmin": 2, "report": "ascl"}
    rows, names, _ = _mined(path, supp=-min_count, conf=100 * min_confidence, **settings)
    columns = ("antecedent", "consequent", "count", "support", "confidence", "lift")
    return [
        dict(zip(columns, ([names[item] for item in body], [names[head]], *measures), strict=True))
        for head, body, *measures in rows
    ]


def recommend(path, given, min_count, min_confidence):
    import polars as pl

    bought, total = _purchases(_lines(path))
    holders = bought.filter(item=given)["basket"]
    counts = bought.group_by("item").agg(
        both=pl.col("basket").is_in(holders.implode()).sum(), alone=pl.len()
    )
    confidence = pl.col("both") / len(holders)
    return (
        counts.filter(pl.col("item") != given, pl.col("both") >= min_count)
        .select("item", confidence=confidence, lift=confidence * total / pl.col("alone"))
        .filter(pl.col("confidence") >= min_confidence)
        .sort("confidence", descending=True)
    )


def prefixspan_on(path, min_count):
    """Reads an SPMF file with one item an event, all that rusket takes, and gives its search."""
    import gzip
    import warnings
    from functools import partial

    from rusket import prefixspan

    warnings.simplefilter("ignore", DeprecationWarning)
    with gzip.open(path, "rt") as lines:
        lists = [list(map(int, line.split()[:-1:2])) for line in lines]
    return partial(prefixspan, lists, min_count)


def sequences(path, min_count):
    found = prefixspan_on(path, min_count)()
    return [
        {"pattern": pattern, "count": count}
        for pattern, count in zip(found["sequence"], found["support"], strict=True)
    ]
