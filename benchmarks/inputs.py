"""Where the public data and the bundled samples are."""

import os
from pathlib import Path

from benchmarks.peers.tokenizing import read_records

_ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("TEXTBASKET_DATA", _ROOT.parent / "shared" / "data"))
SHOP, NEWS = _ROOT / "corpora" / "shop.csv", _ROOT / "corpora" / "news.jsonl"
ONLINE_RETAIL = DATA / "baskets" / "online_retail.csv.gz"


def corpus_file(name):
    return DATA / "text" / f"{name}.jsonl.gz"


def sequence_file(name):
    return DATA / "sequences" / f"{name}.spmf.gz"


def records(name):
    return read_records(corpus_file(name))


def texts(name, step=1):
    return [record["text"] for record in records(name)[::step]]


def labelled_texts(name):
    import pandas as pd

    return pd.DataFrame(records(name))
