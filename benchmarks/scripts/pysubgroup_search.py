"""python pysubgroup_search.py TABLE.csv COLUMN VALUE ALGORITHM BINS [serve]

Prints the best weighted relative accuracy among the ten best subgroups of up to three conditions.
BINS is 5, its default, or more, which also offers it ranges with one open end.
With `serve`, it reads the table once and searches again for each line of its input.
"""

import sys

import pandas as pd
import pysubgroup as ps

path, column, value, algorithm, bins, *serve = sys.argv[1:]
table = pd.read_csv(path, dtype={column: str})
print("ready", flush=True)
for _ in sys.stdin if serve else [None]:
    selectors = ps.create_selectors(table, int(bins), intervals_only=bins == "5", ignore=[column])
    task = ps.SubgroupDiscoveryTask(
        table, ps.BinaryTarget(column, value), selectors, ps.WRAccQF(), result_set_size=10, depth=3
    )
    search = ps.DFS(ps.BitSetRepresentation) if algorithm == "DFS" else getattr(ps, algorithm)()
    print("best", search.execute(task).results[0][0], flush=True)
