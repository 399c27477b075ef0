"""Made-up sales whose range of items grows with their size, as a real shop's does."""

from pathlib import Path

from benchmarks.harness import generated

_BASKETS_AT_A_TIME = 500_000


def sales_file(lines: int, items: int | None = None, mean_size: int = 5, seed: int = 1) -> Path:
    """A CSV of order_id, product and quantity, with about this many lines."""
    items = items or int(10 * lines**0.5)
    name = f"sales-{lines}-{items}-{mean_size}-{seed}.csv"
    return generated(name, lambda path: _write(path, lines // mean_size, items, mean_size, seed))


def _write(path: Path, baskets: int, items: int, mean_size: int, seed: int) -> None:
    import numpy as np
    import pyarrow as pa
    from pyarrow import csv

    random = np.random.default_rng(seed)
    popularity = np.cumsum(1 / (np.arange(items) + 20.0))
    names = pa.array([f"product {number}" for number in random.permutation(items)])
    schema = pa.schema({"order_id": pa.int64(), "product": pa.string(), "quantity": pa.int64()})
    options = csv.WriteOptions(quoting_style="none", quoting_header="none")
    with csv.CSVWriter(path, schema, write_options=options) as writer:
        for first in range(0, baskets, _BASKETS_AT_A_TIME):
            sizes = random.geometric(1 / mean_size, min(_BASKETS_AT_A_TIME, baskets - first))
            order = np.repeat(np.arange(len(sizes)), sizes)
            item = np.searchsorted(popularity, random.random(len(order)) * popularity[-1])
            # A third of the lines come from the same shelf of eight as the basket's first.
            shelf = item[np.cumsum(sizes) - sizes][order] // 8 * 8
            related = np.minimum(shelf + random.integers(0, 8, len(order)), items - 1)
            item = np.where(random.random(len(order)) < 1 / 3, related, item)
            columns = [order + first + 1, names.take(item), random.integers(1, 6, len(order))]
            writer.write_table(pa.table(columns, schema=schema))
