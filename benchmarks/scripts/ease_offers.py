"""python -m benchmarks.scripts.ease_offers EARLIER.parquet SHOWN.parquet PENALTY

Prints five offers for each basket that is shown, as CSV.
"""

import sys

import numpy as np
import polars as pl
from scipy.sparse import csr_matrix

from benchmarks.peers.offers import OFFERS, ease

earlier, shown = (pl.read_parquet(path, columns=["basket", "item"]) for path in sys.argv[1:3])
items = earlier.select(pl.col("item").unique()).with_row_index("column")


def matrix(lines):
    cells = lines.with_columns(row=pl.col("basket").rank("dense") - 1).join(items, "item")
    places, shape = (cells["row"], cells["column"]), (lines["basket"].n_unique(), len(items))
    return csr_matrix((np.ones(len(cells), np.float32), places), shape)


offers = ease(matrix(earlier), matrix(shown), float(sys.argv[3]))
baskets = shown["basket"].unique().sort().to_numpy().repeat(OFFERS)
table = pl.DataFrame({"basket": baskets, "item": items["item"][offers.ravel()]})
table.write_csv(sys.stdout.buffer)
