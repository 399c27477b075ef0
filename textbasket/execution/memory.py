"""Memory that a step has finished with, given back for the next to use."""

import pyarrow as pa


def release_unused() -> None:
    pa.default_memory_pool().release_unused()
