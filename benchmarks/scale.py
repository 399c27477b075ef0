"""A hundred million lines, two gigabytes of text, and a cluster. The inputs need 5 GB of disk."""

import subprocess
import sys
import time
from contextlib import ExitStack
from functools import partial

from benchmarks.harness import SCRATCH, TEXTBASKET, Case, Contender, Goal, command, generated
from benchmarks.sales import sales_file

LINES = (1_000_000, 10_000_000, 100_000_000)
MEGABYTES = (20, 200, 2000)
WORKER_MEMORY = "1.5GB"
_CORE_WORDS, _MOST_WORDS, _DOCUMENTS_AT_A_TIME = 8000, 5_000_000, 1000


def text_file(megabytes):
    return generated(f"text-{megabytes}.jsonl", partial(_write_text, megabytes * 10**6))


def _write_text(size, path):
    """Half the words are function words. The others follow Zipf's law in two regimes, so the
    vocabulary grows about as size**0.55, and a fifth of all repeat a word from just before.
    That gives about as many matrix cells for each megabyte as 20 Newsgroups does."""
    import numpy as np
    import polars as pl
    import pyarrow as pa
    import pyarrow.compute as pc

    from textbasket.text.words.stop_lists import function_words

    random = np.random.default_rng(1)
    stop = pa.array(sorted(function_words("en"), key=lambda word: (len(word), word))[:120])
    syllables = pa.array([c + v for c in "bcdfghjklmnpqrstvwxz" for v in "aeiou"])
    numbers = np.arange(_MOST_WORDS)
    made_up = [syllables.take(numbers // 100**place % 100) for place in range(4)]
    words = pa.concat_arrays([stop, pc.binary_join_element_wise(*made_up, "")])
    words = pa.concat_arrays([words, pc.binary_join_element_wise(words, ".", "")])
    with path.open("wb") as sink:
        while sink.tell() < size:
            ends = np.cumsum(random.integers(20, 600, _DOCUMENTS_AT_A_TIME))
            kind, first, second = random.random((3, ends[-1]), np.float32)
            rare = _CORE_WORDS * (1 - second) ** -1.25
            ranks = np.where(first < 0.85, _CORE_WORDS ** (first / 0.85), rare).astype(np.int64)
            ranks = np.where(kind < 0.5, len(stop) ** second, len(stop) + ranks % _MOST_WORDS)
            earlier = np.maximum(np.arange(len(ranks)) - 1 - (first * 20).astype(int), 0)
            ranks = np.where(kind > 0.8, ranks[earlier], ranks).astype(np.int64)
            ranks[::15] += len(words) // 2
            texts = pc.binary_join(pa.ListArray.from_arrays([0, *ends], words.take(ranks)), " ")
            sink.write(pl.DataFrame({"text": texts}).write_ndjson().encode())


def _rules(lines, *options):
    # The same support at every size, so that the work per line is the same.
    output = ["--min-support", "0.002%", "-o", SCRATCH / "rules.parquet"]
    return [TEXTBASKET, "rules", sales_file(lines), *output, *options]


def line_cases():
    for lines in LINES:
        yield Case(f"rules, {lines:,} lines", command(*_rules(lines)))
    yield Case(
        "rules, the largest, no thresholds", command(TEXTBASKET, "rules", sales_file(LINES[-1]))
    )


def text_cases():
    for stage, output in (("terms", "terms.parquet"), ("tfidf", "tfidf.npz")):
        for megabytes in MEGABYTES:
            words = [TEXTBASKET, stage, text_file(megabytes), "-o", SCRATCH / output]
            yield Case(f"{stage}, {megabytes:,} MB", command(*words))


def _on_two_workers(stage, path, options):
    import distributed

    import textbasket

    def dask(*words):
        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        line = [sys.executable, "-m", "dask", *map(str, words), *local]
        process = stack.enter_context(subprocess.Popen(line, stderr=subprocess.DEVNULL))
        stack.callback(process.terminate)

    record, begun = SCRATCH / "scheduler.json", time.perf_counter()
    record.unlink(missing_ok=True)
    with ExitStack() as stack:
        dask("scheduler", "--port", 0, "--scheduler-file", record)
        limits = ["--nworkers", 2, "--nthreads", 1, "--memory-limit", WORKER_MEMORY]
        dask("worker", "--scheduler-file", record, *limits)
        client = stack.enter_context(distributed.Client(scheduler_file=str(record)))
        client.wait_for_workers(2)
        starting = time.perf_counter() - begun
        with distributed.get_task_stream(client) as stream:
            table = getattr(textbasket, stage).run(path, scheduler=client, **options).table()
        sent = client.run(lambda dask_worker: dask_worker.transfer_outgoing_bytes_total)
        spans = [span for task in stream.data for span in task["startstops"]]
    tasks = [span["stop"] - span["start"] for span in spans if span["action"] == "compute"]
    figures = f"{starting:.1f} s to start; {sum(sent.values()) / 1e6:,.0f} MB between workers; "
    figures += f"{len(tasks):,} tasks of "
    return _digest(table), figures + f"{sum(tasks):.0f} s in all, the longest {max(tasks):.1f} s"


def _digest(table):
    import hashlib
    import io

    from textbasket.writing.delimited import write_delimited

    write_delimited(table, text := io.BytesIO(), ",")
    return hashlib.sha256(text.getvalue()).hexdigest()


def _on_one_machine(stage, path, options):
    import textbasket

    return _digest(getattr(textbasket, stage).run(path, **options).table()), "one process"


def cluster_cases():
    jobs = [("rules", sales_file(lines), {"min_support": "0.002%"}) for lines in LINES[1:]]
    for stage, path, options in [*jobs, ("terms", text_file(MEGABYTES[-1]), {})]:
        spread, local = (
            Contender(partial(partial, run, stage, path, options), lambda summary: summary)
            for run in (_on_two_workers, _on_one_machine)
        )
        yield Case(
            f"{stage}, {path.stat().st_size / 1e6:,.0f} MB, two workers of {WORKER_MEMORY}",
            spread,
            {"one machine": local},
            agree=lambda ours, theirs: ours[0] == theirs[0],
            show=lambda summary: summary[1],
        )


GOALS = [
    Goal("scale-lines", "100 million lines in under 4 GB, in linear time", line_cases, slow=True),
    Goal("scale-text", "2 GB to terms in 1 GB, and to TF-IDF in 4 GB", text_cases, slow=True),
    Goal(
        "scale-cluster", "the same bytes, on input larger than a worker", cluster_cases, slow=True
    ),
]
