"""Whole commands, start-up included, and the readers and writers behind them."""

import gzip
import io
import sys
from functools import partial
from pathlib import Path

from benchmarks.harness import (
    SCRATCH,
    TEXTBASKET,
    Case,
    Contender,
    Goal,
    command,
    generated,
    stage_call,
)
from benchmarks.inputs import DATA, NEWS, ONLINE_RETAIL, SHOP
from benchmarks.sales import sales_file

SCRIPTS = Path(__file__).with_name("scripts")
OUTPUT = SCRATCH / "rules.csv"


def _writing_rules(*words):
    return command(*words, summary=lambda _: OUTPUT.read_bytes().count(b"\n") - 1)


def _our_rules(path, count, *more):
    options = ["--min-count", count, "--min-confidence", 0.5, "-o", OUTPUT, *more]
    return _writing_rules(TEXTBASKET, "rules", path, *options)


def rule_commands():
    sales = sales_file(5_000_000)
    script = partial(_writing_rules, sys.executable, SCRIPTS / "mlxtend_rules.py")
    path = DATA / "baskets/groceries_long.csv"
    peer = script(path, "transaction_id", "item", 10, OUTPUT)
    yield Case("Groceries, count 10", _our_rules(path, 10), {"mlxtend": peer})
    path = ONLINE_RETAIL
    peer = script(path, "InvoiceNo", "Description", 200, OUTPUT, "Quantity")
    yield Case("Online Retail, count 200", _our_rules(path, 200), {"mlxtend": peer})
    peer = _writing_rules(sys.executable, SCRIPTS / "pyfim_rules.py", sales, 20, OUTPUT)
    ours = _our_rules(sales, 20, "--max-consequent", 1)
    yield Case("5 million lines, count 20", ours, {"pyarrow and pyfim": peer})


def first_runs():
    for line, sample in [("rules", SHOP), ("sequences", SHOP), ("tfidf", NEWS)]:
        fresh = f'NUMBA_CACHE_DIR=$(mktemp -d -p "{SCRATCH}") "$0" "$@"'
        yield Case(f"{line} {sample.name}", command("sh", "-c", fresh, TEXTBASKET, line, sample))


def _resaved(extension, lines):
    def write(path):
        import pandas as pd

        source = sales_file(lines)
        writers = {
            "quoted.csv": lambda frame: frame.to_csv(path, index=False, quoting=1),
            "csv.gz": lambda _: path.write_bytes(gzip.compress(source.read_bytes(), 1)),
            "parquet": lambda frame: frame.to_parquet(path),
            "jsonl": lambda frame: frame.to_json(path, orient="records", lines=True),
            "json": lambda frame: frame.to_json(path, orient="records"),
            "xlsx": lambda frame: frame.to_excel(path, index=False),
        }
        writers[extension](pd.read_csv(source))

    return (
        sales_file(lines) if extension == "csv" else generated(f"sales-{lines}.{extension}", write)
    )


def _plain_read(path):
    import pandas as pd
    from pyarrow import csv, json, parquet

    readers = {
        ".parquet": parquet.read_table,
        ".jsonl": json.read_json,
        ".json": pd.read_json,
        ".xlsx": partial(pd.read_excel, engine="calamine"),
    }
    return partial(readers.get(path.suffix, csv.read_csv), path)


def readers():
    sizes = dict.fromkeys(["csv", "quoted.csv", "csv.gz", "parquet"], 5_000_000)
    for extension, lines in (
        sizes | {"jsonl": 1_000_000, "json": 200_000, "xlsx": 200_000}
    ).items():
        path = _resaved(extension, lines)
        ours = stage_call("read_baskets", partial(Path, path), lambda baskets: len(baskets.lines))
        peer = "pandas" if extension in ("json", "xlsx") else "pyarrow"
        theirs = Contender(partial(_plain_read, path), len)
        yield Case(f"{extension}, {lines:,} lines", ours, {peer: theirs})


def _many_rules(rows):
    import textbasket

    return textbasket.rules.run(ONLINE_RETAIL, min_count=100, top=rows)


def _our_write(format_name, rows):
    from textbasket.writing.formats import write

    result = _many_rules(rows)
    return lambda: write(result, io.BytesIO(), format_name)


def _pandas_write(format_name, rows):
    import textbasket
    from textbasket.writing.frames import to_frame

    frame = to_frame(_many_rules(rows).table())
    flat = textbasket.as_text(frame)
    return {
        "csv": lambda: flat.to_csv(io.BytesIO(), index=False),
        "jsonl": lambda: frame.to_json(io.BytesIO(), orient="records", lines=True),
        "parquet": lambda: frame.to_parquet(io.BytesIO()),
        "xlsx": lambda: flat.to_excel(io.BytesIO(), index=False, engine="xlsxwriter"),
    }[format_name]


def writers():
    for name, rows in {
        "csv": 200_000,
        "jsonl": 200_000,
        "parquet": 200_000,
        "xlsx": 20_000,
    }.items():
        ours, theirs = (Contender(partial(one, name, rows)) for one in (_our_write, _pandas_write))
        yield Case(f"{name}, {rows:,} rules", ours, {"pandas": theirs})


GOALS = [
    Goal("commands", "2x each script, and 10x mlxtend on Online Retail", rule_commands),
    Goal("first-run", "under 5 s with nothing compiled", first_runs),
    Goal("readers", "CSV to baskets in at most 3 times a plain read (0.33x)", readers),
    Goal("writers", "reported", writers),
]
