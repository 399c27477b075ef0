"""A library call leaves the process that made it as it found it."""

import gc
import json
import subprocess
import sys
import weakref

import textbasket as tb

# The libraries come first, since what they do on import is not ours. The setters are watched too:
# another thread would see a change that is undone afterwards.
SCRIPT = """
import csv, gc, json, locale, logging, os, random, signal, sys, warnings
import numba, numpy as np, pandas as pd, pyarrow as pa, scipy.sparse, scipy.stats, sklearn.cluster
import threadpoolctl

def state():
    return {
        "collector": (gc.isenabled(), gc.get_threshold(), gc.get_freeze_count()),
        "csv": csv.field_size_limit(),
        "arrow": (pa.default_memory_pool().backend_name, pa.cpu_count(), pa.io_thread_count()),
        "environment": dict(os.environ),
        "folder": os.getcwd(),
        "imports": (list(sys.path), sys.getrecursionlimit(), sys.getswitchinterval()),
        "streams": (sys.stdout, sys.stderr, sys.excepthook),
        "signals": [signal.getsignal(one) for one in (signal.SIGINT, signal.SIGTERM)],
        "logging": [(one.level, one.handlers[:], one.propagate) for one in loggers],
        "random": (random.getstate(), np.random.get_state()[1].tolist()),
        "numpy": (np.geterr(), np.get_printoptions()),
        "locale": locale.setlocale(locale.LC_ALL),
        "warnings": warnings.filters[:],
        "threads": [one.num_threads for one in pools.lib_controllers],
    }

loggers = [logging.getLogger(), logging.getLogger("textbasket")]
pools = threadpoolctl.ThreadpoolController()
changed = []
for module, name in [(gc, "freeze"), (gc, "disable"), (pa, "set_memory_pool")]:
    setattr(module, name, lambda *_, name=name: changed.append(name))
before = state()

import textbasket as tb

shop, news = tb.sample_path("shop.csv"), tb.sample_path("news.jsonl")
tb.rules(shop)
tb.items([["a", "b"]])
tb.tfidf(news, ngrams=2)
tb.cluster(news, k=2)
tb.report(shop, "page.html")
changed += [name for name, value in state().items() if value != before[name]]
print(json.dumps(changed))
"""


def test_nothing_process_wide_changes(tmp_path):
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, cwd=tmp_path)
    assert done.returncode == 0, done.stderr.decode()
    assert json.loads(done.stdout) == []


def test_the_callers_dead_objects_are_still_collected():
    class Loop:
        def __init__(self):
            self.itself = self

    dead = []
    for _ in range(20):
        dead += [weakref.ref(Loop()) for _ in range(50)]
        tb.rules([["a", "b"], ["a", "b"]], min_count=1)
    gc.collect(1)
    assert sum(one() is not None for one in dead) < len(dead) / 10
