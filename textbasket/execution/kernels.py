"""The one way that inner loops are compiled."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

F = TypeVar("F", bound=Callable[..., Any])
_LEAN: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: F) -> F:
    """Compile on first use, keep the machine code on disk, and run without the GIL."""
    compile_it = numba.njit(cache=True, nogil=True, error_model="numpy", no_cfunc_wrapper=True)
    return cast(F, compile_it(function))


def helper(function: F) -> F:
    """A function that only the kernels of its own file call. It is cached as part of them."""
    compile_it = numba.njit(error_model="numpy", no_cfunc_wrapper=True, no_cpython_wrapper=True)
    return cast(F, compile_it(function))


def lean_kernel(function: F) -> F:
    """A kernel that allocates nothing. It counts no references, so calling helpers is free."""
    compile_it = numba.njit(cache=True, nogil=True, **_LEAN)
    return cast(F, compile_it(function))


def lean_helper(function: F) -> F:
    """A function that only the lean kernels of its own file call."""
    return cast(F, numba.njit(no_cpython_wrapper=True, forceinline=True, **_LEAN)(function))


class _CompileNotice(event.Listener):
    said = False

    def on_start(self, started: Any) -> None:
        if not self.said and started.data["dispatcher"].__module__.startswith("textbasket"):
            self.said = True
            # Not a note: it is no fact about the data, and would make saved notes differ.
            logging.getLogger("textbasket").info(
                "Compiling for this machine. It takes a few seconds, on the first run only."
            )

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
