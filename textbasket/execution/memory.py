"""Memory that a step has finished with, given back for the next to use."""

from collections.abc import Iterator
from contextlib import contextmanager

import pyarrow as pa


def release_unused() -> None:
    pa.default_memory_pool().release_unused()


@contextmanager
def shared_allocator() -> Iterator[None]:
    """Arrow's own allocator holds some 20 MB for each thread, which NumPy can't use."""
    own = pa.default_memory_pool()
    if own.backend_name == "system":
        yield
        return
    pa.set_memory_pool(pa.system_memory_pool())
    try:
        yield
    finally:
        pa.set_memory_pool(own)
