"""Words as one regular expression finds them. It knows no URLs, abbreviations or Unicode forms."""

from pathlib import Path

_STOP_LIST = Path(__file__).parents[2] / "textbasket" / "text" / "words" / "stopwords" / "en.txt"
WORD = r"[^\W_]+(?:['_-][^\W_]+)*"


def stop_words():
    return [line for line in _STOP_LIST.read_text().splitlines() if line and line[0] != "#"]


def read_records(path):
    import gzip
    import json

    with (gzip.open if str(path).endswith(".gz") else open)(path, "rb") as lines:
        return list(map(json.loads, lines))


def read_documents(path):
    import polars as pl

    return pl.read_ndjson(path).with_columns(doc=pl.col("id").cast(pl.Categorical))


def read_tokens(documents, *columns, marks=False):
    """A lazy row for each token. With `marks`, punctuation and blank lines are tokens too.

    `term` is null for those and for numbers; `counted` is false for stop words as well.
    """
    import polars as pl

    pattern = WORD + r"|[^\w\s]|\n\n" * marks
    found = pl.col("text").str.to_lowercase().str.extract_all(pattern)
    tokens = documents.lazy().select("doc", *columns, token=found).explode("token")
    tokens = tokens.with_columns(pl.col("token").cast(pl.Categorical)).collect()
    # Each distinct token is looked at once.
    text, stop = pl.col("token").cast(str), stop_words()
    term = pl.when(text.is_in(stop)).then(text).otherwise(text.str.strip_suffix("'s"))
    types = tokens.select(pl.col("token").unique()).with_columns(
        term=pl.when(text.str.contains(r"\pL")).then(term).cast(pl.Categorical),
        counted=text.str.contains(r"\pL") & ~term.is_in(stop),
    )
    return tokens.lazy().join(types.lazy(), "token", maintain_order="left")


def read_terms(documents, *columns):
    return read_tokens(documents, *columns).filter("counted")
