"""The one way that inner loops are compiled."""

import pickle
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache, NullCache
from numba.core.runtime import rtsys
from numba.extending import register_jitable

from textbasket.core.notes import logger

F = TypeVar("F", bound=Callable[..., Any])
_PLAIN: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
_LEAN: dict[str, Any] = {"_nrt": False, **_PLAIN}
_on_compiling: ContextVar[Callable[[], None] | None] = ContextVar("on_compiling", default=None)


def kernel(function: F) -> F:
    """Compile on first use, keep the machine code on disk, and run without the GIL."""
    return _cached(function, _PLAIN)


def helper(function: F) -> F:
    """A function that only the kernels of its own file call. It is cached as part of them.

    `njit` would compile it again for each constant that it is called with.
    """
    return cast(F, register_jitable(**_PLAIN)(function))


def lean_kernel(function: F) -> F:
    """A kernel that allocates nothing. It counts no references, so calling helpers is free."""
    return _cached(function, _LEAN)


def lean_helper(function: F) -> F:
    """A function that only the lean kernels of its own file call."""
    return cast(F, register_jitable(forceinline=True, **_LEAN)(function))


def switch(is_on: object) -> bool | None:
    """An argument for a kernel. What stands under `if it is not None` is compiled only for the
    runs that need it, so the first run of the others is shorter."""
    return True if is_on else None


@contextmanager
def compiling_ahead(rehearsal: Callable[[Any], object]) -> Iterator[None]:
    """If a kernel must be compiled in this block, another process runs `rehearsal(None)`
    meanwhile. The kernels that it calls are then on disk by the time that they are needed."""
    with ExitStack() as stack:

        @cache
        def start() -> None:
            from textbasket.execution.processes import working

            stack.enter_context(working(rehearsal, None)).expect(1)

        stack.callback(_on_compiling.reset, _on_compiling.set(start))
        yield


def _cached(function: F, settings: dict[str, Any]) -> F:
    dispatcher = numba.njit(nogil=True, **settings)(function)
    if not numba.config.DISABLE_JIT:
        try:
            dispatcher._cache = _DiskCache(function)
        except (RuntimeError, OSError):  # numba found no folder that it may write to.
            dispatcher._cache = _NoCache()
    return cast(F, dispatcher)


class _DiskCache(FunctionCache):
    """numba's private cache, which pyproject.toml bounds its version for. A fault in it only
    costs a compilation."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            loaded = super().load_overload(signature, _ForLoading(context))
        except Exception:  # A damaged pickle can raise anything.
            loaded = None
            with suppress(OSError):
                self.flush()
        if loaded is None:
            _say_once("Compiling for this machine. It takes a few seconds, on the first run only.")
            if start := _on_compiling.get():
                start()
        return loaded

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            super().save_overload(signature, compiled)


class _NoCache(NullCache):
    def load_overload(self, signature: Any, context: Any) -> None:
        _say_once(
            "Compiling for this machine, on every run. To keep the result, set NUMBA_CACHE_DIR to "
            "a folder that may be written."
        )


class _ForLoading:
    """Before it loads machine code, numba imports its whole compiler and SciPy's BLAS. That is
    a third of a short command's time, and only its memory runtime is needed."""

    def __init__(self, context: Any) -> None:
        self._context = context

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)

    def refresh(self) -> None:
        rtsys.initialize(self._context)


@cache
def _say_once(message: str) -> None:
    # Not a note: it is no fact about the data, and would make saved notes differ.
    logger.info(message)
