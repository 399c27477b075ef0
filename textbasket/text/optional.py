"""Packages that only some features need, checked before the work starts."""

import sys
from importlib.util import find_spec

from textbasket.core.errors import UsageError


def is_installed(module: str) -> bool:
    """Without importing it."""
    return find_spec(module) is not None


def require_gensim(feature: str, instead: str) -> None:
    """gensim is a dependency wherever it has a wheel."""
    if not is_installed("gensim"):
        how = "Run `pip install gensim`"
        if sys.version_info >= (3, 14):
            how = "It has no wheel for Python 3.14 and later, so use Python 3.13"
        raise UsageError(f"{feature} needs gensim, which is not installed. {how}, or {instead}.")
