"""For processes of our own: a command, or a worker. These take a third off their start."""

import gc
import os
import sys


def tune_process() -> None:
    # Imports make many objects and no garbage, so collecting during them only costs time.
    gc.set_threshold(200_000, 20, 100)
    # Arrow's own allocator keeps what it frees, where NumPy can't use it.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    # Idle BLAS threads otherwise spin for a tenth of a second, on cores that have other work.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")


def start_arrow_without_pandas() -> None:
    """Arrow imports pandas once, only to ask whether an argument is a Series. No built-in stage
    gives it one, and it tries again when it is asked for a DataFrame."""
    if "pandas" in sys.modules:
        return
    import pyarrow as pa

    sys.meta_path.insert(0, hiding := _NoPandas())
    try:
        pa.array([0])
    finally:
        sys.meta_path.remove(hiding)


class _NoPandas:
    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name == "pandas":
            raise ImportError(name)
