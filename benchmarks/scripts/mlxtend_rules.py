"""Rules as mlxtend's users get them: FILE BASKET ITEM MIN_COUNT OUTPUT [QUANTITY]."""

import sys

import pandas as pd
from mlxtend.frequent_patterns import association_rules, fpgrowth
from mlxtend.preprocessing import TransactionEncoder

path, basket, item, min_count, output, *quantity = sys.argv[1:]
lines = pd.read_csv(path, usecols=[basket, item, *quantity], dtype={basket: str}).dropna()
if quantity:
    lines = lines[lines[quantity[0]] > 0]
names = lines[item].str.split().str.join(" ").str.lower()
baskets = names.groupby(lines[basket]).agg(list).tolist()
encoder = TransactionEncoder().fit(baskets)
onehot = pd.DataFrame(encoder.transform(baskets), columns=encoder.columns_)
itemsets = fpgrowth(onehot, (int(min_count) - 0.5) / len(onehot), use_colnames=True)
association_rules(itemsets, len(onehot), min_threshold=0.5 - 1e-9).to_csv(output, index=False)
