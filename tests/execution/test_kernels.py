"""The kernel cache leans on numba's private classes. These fail if a release changes them."""

import os
import subprocess
import sys

import pytest

KERNEL = """
import logging, sys
import numpy as np
from textbasket.execution.kernels import kernel

@kernel
def doubled(numbers):
    return numbers * 2

logging.basicConfig(level="INFO", format="%(message)s")
assert doubled(np.arange(3)).tolist() == [0, 2, 4]
print(sum(doubled.stats.cache_hits.values()), "numba.np.linalg" in sys.modules)
"""
LOADED_WITHOUT_THE_COMPILER = "1 False\n"


@pytest.fixture
def run(save, tmp_path):
    script = save("work.py", KERNEL)

    def run_kernel(**variables):
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")} | variables
        done = subprocess.run(
            [sys.executable, script], capture_output=True, text=True, env=environment
        )
        assert done.returncode == 0, done.stderr
        return done

    return run_kernel


def test_a_kernel_is_compiled_once_and_again_if_its_cache_is_damaged(run, tmp_path):
    assert "first run only" in run().stderr
    again = run()
    assert (again.stdout, again.stderr) == (LOADED_WITHOUT_THE_COMPILER, "")
    for suffix in ("nbi", "nbc"):
        [stored] = tmp_path.rglob(f"*.{suffix}")
        stored.write_bytes(stored.read_bytes()[:40])
        assert "Compiling" in run().stderr
        assert run().stdout == LOADED_WITHOUT_THE_COMPILER


def test_a_kernel_runs_where_no_cache_can_be_written(run, save):
    # Nobody, not even root, can make a folder inside a file.
    blocked = str(save("__pycache__", "").absolute() / "cache")
    done = run(NUMBA_CACHE_DIR=blocked, XDG_CACHE_HOME=blocked, HOME=blocked)
    assert "on every run" in done.stderr


AHEAD = """
import time
from pathlib import Path
from textbasket.execution.kernels import compiling_ahead, kernel
import later

@kernel
def tripled(number):
    return number * 3

with compiling_ahead(later.rehearse):
    tripled(1)
    while tripled.stats.cache_misses and not later.DONE.exists():
        time.sleep(0.05)
print(later.DONE.exists())
later.DONE.unlink(missing_ok=True)
"""
LATER = """
from pathlib import Path
DONE = Path(__file__).with_name("done")
def rehearse(_):
    DONE.touch()
"""


def printed_by(*words, **variables):
    settings = {"capture_output": True, "text": True, "timeout": 300, "check": True}
    return subprocess.run([sys.executable, *words], env=os.environ | variables, **settings).stdout


@pytest.mark.skipif(os.cpu_count() < 2, reason="One core has no time to spare.")
def test_another_process_rehearses_only_while_something_is_compiled(save, tmp_path):
    save("later.py", LATER)
    script, cache = save("ahead.py", AHEAD), str(tmp_path / "cache")
    assert [printed_by(script, NUMBA_CACHE_DIR=cache) for _ in range(2)] == ["True\n", "False\n"]


def test_the_rehearsal_of_rules_compiles_what_rules_will_call():
    script = """
import textbasket
from textbasket.baskets.itemsets import chance, ordering, search
from textbasket.baskets.rules import fisher, ranking, rehearsal, splits
kernels = [chance._fit, chance._expect, ordering._pack, fisher._log_tails, ranking._pick,
           splits._fill, splits.split_itemsets, search._spell_out]
rehearsal.rehearse(None)
print([len(one.signatures) for one in kernels])
textbasket.rules(textbasket.sample_path("shop.csv"))
print([len(one.signatures) for one in kernels])
"""
    assert printed_by("-c", script).splitlines() == [str([1] * 8)] * 2
