"""Python lists from arrays, made by a kernel that calls CPython's own list functions.

For a large result, making its lists takes longer than mining it. This way takes half as long as
the quickest that NumPy offers.
"""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from textbasket.execution.kernels import python_kernel

_ROWS_BETWEEN_SIGNALS = 1 << 19


def python_lists(labels: np.ndarray, codes: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """An object array. Its nth list holds the `labels` at `codes[offsets[n]:offsets[n + 1]]`."""
    if len(codes) and not 0 <= codes.min() <= codes.max() < len(labels):
        raise IndexError("A code has no label.")
    labels = np.ascontiguousarray(labels, object)
    lists = np.empty(len(offsets) - 1, object)
    codes, offsets = np.asarray(codes, np.int32).view(), offsets.astype(np.int64)
    codes.flags.writeable = False  # As Arrow's are: one kind of array, so one compilation.
    with _collector_paused():
        for first in range(0, len(lists), _ROWS_BETWEEN_SIGNALS):
            bounds = offsets[first : first + _ROWS_BETWEEN_SIGNALS + 1]
            if not _fill(lists[first:].ctypes.data, labels.ctypes.data, codes, bounds):
                raise MemoryError
    return lists


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A million new lists would start hundreds of collections that can free nothing."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if not gc.get_freeze_count():
            # This moves them to the oldest generation without visiting each.
            gc.freeze()
            gc.unfreeze()
        if was_on:
            gc.enable()


@intrinsic
def _new_list(typing_context: Any, array: Any, place: Any, size: Any) -> Any:
    """Put a new list in the place of an object array's None, and give its address or 0."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        python = context.get_python_api(builder)
        array, place, size = arguments
        slot = builder.gep(builder.inttoptr(array, python.pyobjptr), [place])
        made = python.list_new(size)
        python.decref(builder.load(slot))
        builder.store(made, slot)
        return builder.ptrtoint(made, array.type)

    return types.intp(types.intp, types.intp, types.intp), generate


@intrinsic
def _set_member(typing_context: Any, made: Any, place: Any, array: Any, code: Any) -> Any:
    """`made[place] = array[code]`, for the addresses of a list and an object array."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        python = context.get_python_api(builder)
        made, place, array, code = arguments
        label = builder.load(builder.gep(builder.inttoptr(array, python.pyobjptr), [code]))
        python.incref(label)
        python.list_setitem(builder.inttoptr(made, python.pyobj), place, label)

    return types.void(types.intp, types.intp, types.intp, types.intp), generate


@python_kernel
def _fill(lists: int, labels: int, codes: np.ndarray, offsets: np.ndarray) -> bool:
    for row in range(len(offsets) - 1):
        start, size = offsets[row], offsets[row + 1] - offsets[row]
        made = _new_list(lists, row, size)
        if not made:
            return False
        for place in range(size):
            _set_member(made, place, labels, codes[np.uint64(start + place)])
    return True
