"""Peers of the stages that count words. Long tables are left in any order."""

from benchmarks.peers.tokenizing import read_documents, read_records, read_terms, read_tokens

_MATTR_WINDOW, _CONTEXT = 100, 40


def _in_sentences(path):
    """Words, stop words too. A sentence ends at every . ! or ?, and at a blank line."""
    import polars as pl

    ends = pl.col("token").is_in([".", "!", "?", "\n\n"]).cum_sum()
    found = read_tokens(read_documents(path), marks=True).with_columns(sentence=ends)
    return found.drop_nulls("term").with_columns(
        pl.col("sentence").rle_id().over("doc") + 1, position=pl.row_index().over("doc") + 1
    )


def _pairs(found):
    """Counted words that stand side by side."""
    import polars as pl

    doc, counted = pl.col("doc"), pl.col("counted")
    return found.with_columns(second=pl.col("term").shift(-1)).filter(
        counted & counted.shift(-1) & (doc == doc.shift(-1))
    )


def _signed_g2(both, row, column, total):
    both, row, column = (one.cast(float) for one in (both, row, column))
    cells = [
        (both, row * column),
        (row - both, row * (total - column)),
        (column - both, (total - row) * column),
        (total - row - column + both, (total - row) * (total - column)),
    ]
    size = sum((seen * (seen * total / product).log()).fill_nan(0) for seen, product in cells)
    return 2 * size * (both * total - row * column).sign()


def tokens(path):
    found = _in_sentences(path).filter("counted")
    return found.select("doc", "sentence", "position", token="term").collect()


def terms(path):
    import polars as pl

    counts = read_terms(read_documents(path)).group_by("term")
    counts = counts.agg(count=pl.len(), documents=pl.col("doc").n_unique())
    return counts.sort("count", descending=True).collect()


def bow(path):
    return read_terms(read_documents(path)).group_by("doc", "term").len("count").collect()


def tfidf(path):
    import polars as pl

    cells, weight = bow(path), pl.col("tfidf")
    idf = ((1 + cells["doc"].n_unique()) / (1 + pl.len().over("term"))).log() + 1
    cells = cells.select("doc", "term", tfidf=pl.col("count") * idf)
    return cells.with_columns(weight / (weight**2).sum().sqrt().over("doc"))


def ngrams(path):
    import polars as pl

    pairs = _pairs(read_tokens(read_documents(path), marks=True)).group_by("term", "second")
    counts = pairs.agg(count=pl.len(), documents=pl.col("doc").n_unique())
    named = counts.select("count", "documents", ngram=pl.format("{} {}", "term", "second"))
    return named.sort("count", descending=True).collect()


def collocations(path, min_count):
    import polars as pl

    found = read_tokens(read_documents(path), marks=True).collect()
    alone = found.drop_nulls("term").group_by("term").len("alone")
    total, both = alone["alone"].sum(), pl.col("count")
    pairs = _pairs(found).group_by("term", "second").len("count").filter(both >= min_count)
    pairs = pairs.join(alone, "term").join(alone.rename({"term": "second"}), "second")
    left, right = pl.col("alone"), pl.col("alone_right")
    pmi = (both / left * total / right).log(2)
    return pairs.select(
        "count",
        phrase=pl.format("{} {}", "term", "second"),
        pmi=pmi,
        npmi=pmi / (total / both).log(2),
        g2=_signed_g2(both, left, right, total),
    ).sort("g2", descending=True)


def kwic(path, query):
    import re

    # With the literal first, the engine searches for it and not for every word's edge.
    pattern = re.compile(rf"{query}(?<![\w-]{query})(?![\w-])")
    return [
        {
            "doc": record["id"],
            "left": " ".join(text[max(match.start() - _CONTEXT, 0) : match.start()].split()),
            "match": text[match.start() : match.end()],
            "right": " ".join(text[match.end() : match.end() + _CONTEXT].split()),
        }
        for record in read_records(path)
        for text in [record["text"]]
        for match in pattern.finditer(text.lower())
    ]


def keyness(path, target):
    import polars as pl

    column, value = target.split("=")
    documents = read_documents(path).with_columns(chosen=pl.col(column) == value)
    counts = read_terms(documents, "chosen").group_by("term")
    counts = counts.agg(target=pl.col("chosen").sum(), reference=(~pl.col("chosen")).sum())
    a, b = pl.col("target").cast(float), pl.col("reference").cast(float)
    total, excess = (a + b).sum(), a * b.sum() - b * a.sum()
    measured = counts.collect().with_columns(
        g2=_signed_g2(a, a + b, a.sum(), total),
        chi2=total * excess * excess.abs() / ((a + b) * (total - a - b) * a.sum() * b.sum()),
        log_ratio=(a.clip(0.5) * b.sum() / (b.clip(0.5) * a.sum())).log(2),
    )
    return measured.sort("g2", descending=True)


def stats(path):
    import polars as pl

    position, term = pl.col("position").cast(int), pl.col("term").to_physical()
    words = _in_sentences(path).sort(term, maintain_order=True)
    again = (term == term.shift()) & (pl.col("doc") == pl.col("doc").shift())
    words = words.with_columns(
        before=pl.when(again).then(position.shift()), size=pl.len().over("doc").cast(int)
    )
    # A word adds a type to each window that holds it and begins after its last use.
    width = pl.col("size").clip(upper_bound=_MATTR_WINDOW)
    windows = pl.col("size") - width + 1
    after = pl.max_horizontal("before", position - _MATTR_WINDOW, 0)
    adding = (pl.min_horizontal(position, windows) - after).clip(0)
    words = words.with_columns(mattr=adding / (windows * width))
    counts = words.group_by("doc").agg(
        tokens=pl.len(),
        types=pl.col("before").null_count(),
        sentences=pl.col("sentence").max(),
        mattr=pl.col("mattr").sum(),
    )
    return counts.with_columns(ttr=pl.col("types") / pl.col("tokens")).collect()
