"""The one way that inner loops are compiled."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

F = TypeVar("F", bound=Callable[..., Any])
_PLAIN: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
_LEAN: dict[str, Any] = {"_nrt": False, **_PLAIN}


def kernel(function: F) -> F:
    """Compile on first use, keep the machine code on disk, and run without the GIL."""
    return _cached(function, _PLAIN)


def helper(function: F) -> F:
    """A function that only the kernels of its own file call. It is cached as part of them."""
    return cast(F, numba.njit(no_cpython_wrapper=True, **_PLAIN)(function))


def lean_kernel(function: F) -> F:
    """A kernel that allocates nothing. It counts no references, so calling helpers is free."""
    return _cached(function, _LEAN)


def lean_helper(function: F) -> F:
    """A function that only the lean kernels of its own file call."""
    return cast(F, numba.njit(no_cpython_wrapper=True, forceinline=True, **_LEAN)(function))


def python_kernel(function: F) -> F:
    """A lean kernel that keeps the GIL, because it makes Python objects."""
    return _cached(function, {**_LEAN, "nogil": False})


def _cached(function: F, settings: dict[str, Any]) -> F:
    dispatcher = numba.njit(**{"cache": True, "nogil": True, **settings})(function)
    if not numba.config.DISABLE_JIT:
        dispatcher._cache = _QuickCache(function)
    return cast(F, dispatcher)


class _QuickCache(FunctionCache):
    """Before it loads machine code, numba imports its whole compiler and SciPy's BLAS. That is
    a third of a short command's time, and only its memory runtime is needed."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        return super().load_overload(signature, _ForLoading(context))


class _ForLoading:
    def __init__(self, context: Any) -> None:
        self._context = context

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)

    def refresh(self) -> None:
        rtsys.initialize(self._context)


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
