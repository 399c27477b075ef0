"""Gives `COL~QUERY` its matcher, so that it works on sales too. Nothing heavy is imported."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar, cast

from textbasket.core.values import Condition

if TYPE_CHECKING:
    import numpy as np
    import pyarrow as pa

Options = TypeVar("Options", bound=Mapping[str, object])


def with_matcher(checked: Options) -> Options:
    """Checked options, with every condition among them ready for use."""
    return cast(Options, {name: _bound(value) for name, value in checked.items()})


def _bound(value: object) -> object:
    if isinstance(value, tuple) and value and isinstance(value[0], Condition):
        return tuple(map(_bound, value))
    return replace(value, matcher=_holding) if isinstance(value, Condition) else value


def _holding(query: str, texts: "pa.Array") -> "np.ndarray":
    from textbasket.text.queries.matching import texts_holding

    return texts_holding(query, texts)
