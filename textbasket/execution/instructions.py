"""Two instructions of the processor that numba does not offer."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic


@intrinsic
def popcount(typing_context: Any, word: Any) -> Any:
    return word(word), lambda _, builder, __, arguments: builder.ctpop(arguments[0])


@intrinsic
def prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    """Start to load `array[index]` into the cache. Any index is safe."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), ir.IntType(8).as_pointer())
        number = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, number, number, number])
        function = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind)
        builder.call(function, [address, number(0), number(3), number(1)])

    return types.void(array, types.intp), generate
