"""A real scheduler and two workers, on 127.0.0.1."""

import gzip
import json
import os
import shlex
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pandas as pd
import pytest
from distributed import Client

import textbasket as tb
from textbasket.execution import cluster as cluster_module
from textbasket.execution import shards
from textbasket.reading.tables import blocks

pytestmark = pytest.mark.xdist_group("cluster")
SHOP, NEWS = tb.sample_path("shop"), tb.sample_path("news")
TOKENIZER = """
import textbasket

@textbasket.hookimpl
def textbasket_tokenizers():
    return [textbasket.Tokenizer("{}", lambda text, language: [w[:3] for w in text.split()])]
"""


@contextmanager
def dask(*arguments, cwd):
    command = [sys.executable, "-m", "dask", *map(str, arguments), "--host", "127.0.0.1"]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    local = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with subprocess.Popen([*command, *local], cwd=cwd, **quiet) as process:
        try:
            yield process
        finally:
            process.kill()


def worker(address, folder):
    return dask("worker", address, "--nthreads", 1, "--no-nanny", cwd=folder)


@contextmanager
def scheduler(folder):
    record = folder / "scheduler.json"
    with dask("scheduler", "--port", 0, "--scheduler-file", record, cwd=folder):
        deadline = time.monotonic() + 60
        while not (record.exists() and record.read_text()) and time.monotonic() < deadline:
            time.sleep(0.1)
        yield json.loads(record.read_text())["address"]


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dask")
    with ExitStack() as stack:
        address = stack.enter_context(scheduler(folder))
        for _ in range(2):
            stack.enter_context(worker(address, folder))
        client = stack.enter_context(Client(address, set_as_default=False))
        client.wait_for_workers(2, 120)
        client.run(set_block_bytes)
        yield client


def set_block_bytes():
    from textbasket.reading.tables import blocks

    blocks.BLOCK_BYTES = 40_000


set_block_bytes.__module__ = "__main__"  # So that it is sent whole: workers can't import this file.


@pytest.fixture(autouse=True)
def small_shards(monkeypatch):
    monkeypatch.setattr(shards, "_PARTS_A_SHARD", 6)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """The samples with their baskets and customers scattered over parts and files."""
    folder = tmp_path_factory.mktemp("files")
    lines = pd.read_csv(SHOP, dtype=str).sample(frac=1, random_state=0)
    lines.iloc[::7, lines.columns.get_loc("item")] = lines["item"].iloc[::7].str.upper()
    lines["note"] = 'a "quoted",\nbroken line'
    (folder / "sales").mkdir()
    lines[:9000].to_csv(folder / "sales/a.csv", index=False, encoding="utf-8-sig")
    lines[9000:11000].to_json(folder / "sales/b.jsonl", orient="records", lines=True)
    lines[11000:13000].to_parquet(folder / "sales/c.parquet", row_group_size=700)
    lines[13000:].to_csv(folder / "sales/d.csv.gz", index=False)
    lines.drop(columns="receipt").to_csv(folder / "visits.csv", index=False)
    rows = lines.groupby("receipt")["item"].agg(",".join)
    (folder / "rows.csv").write_text("\n".join([*rows] * 3))
    order = ",".join(f"supply {number}" for number in range(25))
    (folder / "weekly.csv").write_text("\n".join([*rows, *[order] * 52] * 3))
    numbered = lines.assign(item=pd.factorize(lines["item"])[0].astype(str)).sort_values("time")
    histories = numbered.groupby("customer")["item"].agg(lambda items: " -1 ".join(items[:12]))
    (folder / "clicks.spmf").write_text("".join(f"{one} -1 -2\n" for one in [*histories] * 10))
    (folder / "news.jsonl.gz").write_bytes(gzip.compress(NEWS.read_bytes()))
    (folder / "texts").mkdir()
    for story in pd.read_json(NEWS, lines=True).itertuples():
        (folder / "texts" / f"{story.id}.txt").write_text(story.text)
    (folder / "catalog.csv").write_bytes(tb.sample_path("shop_catalog").read_bytes())
    return folder


@pytest.mark.parametrize(
    "command",
    [
        "items sales",
        "items sales --table summary --by store --where 'price>1'",
        "items visits.csv --join catalog.csv --item category --max-basket-size 9",
        "items sales --item-name store --exclude 't*'",
        "items sales/a.csv --layout attributes --missing fill",
        "cooccur sales --with gin",
        "itemsets sales --closed --min-count 5 --window month --max-basket-size 15",
        "itemsets rows.csv --maximal --min-count 30",
        "rules sales",
        "rules weekly.csv",
        "rules rows.csv --min-count 30 --holdout 0.3",
        "rules sales --consequent yeast --holdout 0.2 --min-count 5",
        "rules sales --catalog catalog.csv --level category --min-support 5% --by year",
        "sequences sales --min-count 40 --max-gap 30d --closed",
        "sequences sales --min-count 30 --table rules --max-length 3",
        "sequences sales --min-count 30 --table rules --max-length 2 --significant --max-gap 90d",
        "rules sales --significant --measure missed --sort revenue",
        "sequences clicks.spmf --min-count 100",
        "terms news.jsonl.gz --by year --stem",
        "ngrams texts --min-count 2",
        "items sales --by store,week --per-group 2 --where 'item~*ea*' --where day>-3mo",
        "bow news.jsonl.gz --keep label,quarter --where 'text~nurse*' --where date>-2y",
        "terms news.jsonl.gz --by label,quarter --per-group 2 --split paragraph",
        "bow news.jsonl.gz --ngrams 2 --where label=food",
        "tfidf texts --split paragraph",
        "entities news.jsonl.gz --where label=food",
    ],
)
def test_the_same_bytes_as_on_one_machine(client, files, shell, monkeypatch, command):
    monkeypatch.chdir(files)
    # A receipt's lines are spread over the files of that folder.
    command += " --basket receipt" * (command.split()[1] == "sales")
    local = shell(*shlex.split(command))
    spread = shell(*shlex.split(command), "--scheduler", client.scheduler.address)
    assert (spread.exit_code, local.exit_code) == (0, 0), spread.stderr + local.stderr
    assert "2 Dask workers" in spread.stderr
    assert local.stdout.count("\n") > 1
    assert spread.stdout_bytes == local.stdout_bytes


def test_reused_receipts_and_money_are_settled_on_all_shards(client, tmp_path, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 40_000)
    monkeypatch.setattr(shards, "_PARTS_A_SHARD", 1)
    lines = pd.read_csv(SHOP)
    lines["receipt"] = lines.groupby([lines["time"].str[:10], "store"])["receipt"].rank("dense")
    lines["price"] *= lines["quantity"]
    lines.to_csv(tmp_path / "tills.csv", index=False)
    found = tb.items(tmp_path / "tills.csv", by="month", table="summary", scheduler=client)
    pd.testing.assert_frame_equal(found, tb.items(SHOP, by="month", table="summary"))


def test_python_passes_a_client_and_never_reads_the_blocks(client, monkeypatch):
    expected = tb.rules(SHOP)
    frame = pd.read_csv(SHOP)
    pd.testing.assert_frame_equal(tb.rules(frame, scheduler=client), expected)
    monkeypatch.setattr(blocks, "_records_end", None)
    pd.testing.assert_frame_equal(tb.rules(SHOP, scheduler=client), expected)
    assert client.status == "running"


def test_errors_and_limits_come_back_whole(client, save):
    with pytest.raises(tb.DataError, match="line 20,002: the row has 3 cells"):
        tb.items(save("in.csv", "order,item\n" + "1,tea\n" * 20_000 + "2,a,b\n"), scheduler=client)
    with pytest.raises(tb.LimitError, match="more than 100 itemsets"):
        tb.itemsets(SHOP, min_count=20, max_results=100, scheduler=client)


def test_a_path_that_workers_lack(client, save):
    # To a worker, this link leads into its own process, where there is no such file.
    Path("here").symlink_to("/proc/self/cwd")
    save("in.csv", "order,item\n1,tea\n")
    with pytest.raises(tb.DataError, match="A worker can't find"):
        tb.items("here/in.csv", scheduler=client)


def test_a_plugins_tokenizer_must_be_on_the_workers(client, save):
    plugin = save("clipped.py", TOKENIZER.format("clipped")).absolute()
    command = [sys.executable, "-m", "textbasket", "terms", NEWS, "--plugin", plugin, "-q"]
    command += ["--tokenizer", "clipped"]
    spread = [*command, "--scheduler", client.scheduler.address]
    assert b"lacks the plugin" in subprocess.run(spread, capture_output=True).stderr
    client.run(tb.load_plugin, plugin)
    assert subprocess.check_output(spread) == subprocess.check_output(command)


def test_a_worker_dies_in_mid_run(client, files, tmp_path):
    address = client.scheduler.address
    with worker(address, tmp_path) as doomed:
        client.wait_for_workers(3, 120)
        name = next(key for key, pid in client.run(os.getpid).items() if pid == doomed.pid)

        def kill_once_it_holds_results():
            while doomed.poll() is None:
                if len(client.has_what()[name]) > 1:
                    doomed.kill()
                    doomed.wait()

        threading.Thread(target=kill_once_it_holds_results, daemon=True).start()
        found = tb.rules(files / "sales", basket="receipt", scheduler=client)
        assert doomed.poll() is not None
    pd.testing.assert_frame_equal(found, tb.rules(files / "sales", basket="receipt"))


def test_a_cluster_for_one_run():
    command = [sys.executable, "-m", "textbasket", "itemsets", SHOP, "--min-count", "20", "-q"]
    done = subprocess.run([*command, "--scheduler", "local", "--jobs", "2"], capture_output=True)
    assert (done.stderr, done.stdout) == (b"", subprocess.check_output(command))


def test_clusters_that_cannot_work(shell, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster_module, "_PATIENCE_SECONDS", 1)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        done = shell("items", SHOP, "--scheduler", f"127.0.0.1:{closed.getsockname()[1]}")
    assert (done.exit_code, "Can't reach" in done.stderr) == (1, True)
    done = shell("topics", NEWS, "--scheduler", "local")
    assert (done.exit_code, "These stages do: items" in done.stderr) == (2, True)
    monkeypatch.setattr(cluster_module, "_PATIENCE_SECONDS", 4)
    with scheduler(tmp_path) as address:
        assert "no workers" in shell("items", SHOP, "--scheduler", address).stderr


def test_the_missing_extra_is_named(shell, monkeypatch):
    monkeypatch.delitem(sys.modules, cluster_module.__name__)
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "'.[dask]'" in shell("items", SHOP, "--scheduler", "local").stderr
