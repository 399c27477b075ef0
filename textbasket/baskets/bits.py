"""The processor's instruction that counts set bits, for kernels."""

from typing import Any

from numba.extending import intrinsic


@intrinsic
def popcount(context: Any, word: Any) -> Any:
    return word(word), lambda _, builder, __, arguments: builder.ctpop(arguments[0])
