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
