"""python pysubgroup_search.py TABLE.csv COLUMN VALUE ALGORITHM [serve]

Prints the best weighted relative accuracy among the ten best subgroups of up to three conditions.
With `serve`, it reads the table once and searches again for each line of its input.
"""

import sys

import pandas as pd
import pysubgroup as ps

path, column, value, algorithm, *serve = sys.argv[1:]
table = pd.read_csv(path, dtype={column: str})
for _ in sys.stdin if serve else [None]:
    selectors = ps.create_selectors(table, ignore=[column])
    task = ps.SubgroupDiscoveryTask(
        table, ps.BinaryTarget(column, value), selectors, ps.WRAccQF(), result_set_size=10, depth=3
    )
    search = ps.DFS(ps.BitSetRepresentation) if algorithm == "DFS" else getattr(ps, algorithm)()
    print("best", search.execute(task).results[0][0], flush=True)
