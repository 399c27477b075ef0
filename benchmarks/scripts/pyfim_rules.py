"""Rules from generated sales with pyarrow and pyfim, written for speed: FILE MIN_COUNT OUTPUT."""

import csv
import gc
import sys
from itertools import pairwise

import fim
import numpy as np
import pyarrow.compute as pc
from pyarrow.csv import read_csv

gc.disable()
path, min_count, output = sys.argv[1:]
lines = read_csv(path)
lines = lines.filter(pc.greater(lines["quantity"], 0))
products = lines["product"].combine_chunks().dictionary_encode()
orders = lines["order_id"].to_numpy()
order = np.argsort(orders, kind="stable")
items = products.indices.to_numpy()[order].tolist()
bounds = [0, *(np.flatnonzero(np.diff(orders[order])) + 1).tolist(), len(items)]
baskets = [items[start:end] for start, end in pairwise(bounds)]
rules = fim.fpgrowth(
    baskets, target="r", supp=-int(min_count), conf=50, mode="o", zmin=2, report="ascl"
)
names = products.dictionary.to_pylist()
with open(output, "w", newline="") as sink:
    writer = csv.writer(sink)
    writer.writerow(["antecedent", "consequent", "count", "support", "confidence", "lift"])
    for head, body, *measures in rules:
        writer.writerow([", ".join(names[item] for item in body), names[head], *measures])
