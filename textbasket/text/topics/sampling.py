"""Collapsed Gibbs sampling (Griffiths and Steyvers, "Finding scientific topics", 2004).

Topics are weighed eight at a time. The compiler may not reorder a sum of floats, so it can't
do that unaided: the first half of this file gives numba a vector type, and the second half is
the sampler. They share a file because only an edit to this file refreshes the cached code.
"""

import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from textbasket.execution.instructions import prefetch
from textbasket.execution.kernels import helper, kernel

LANES = 8
_LOOK_AHEAD = 6
_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTEGERS = ir.VectorType(ir.IntType(32), LANES)
# The lane that each lane adds. Only the last step crosses the register's halves, which is slow.
_SCAN_STEPS = (
    (None, 0, 1, 2, None, 4, 5, 6),
    (None, None, 0, 1, None, None, 4, 5),
    (None, None, None, None, 3, 3, 3, 3),
)


class _Lanes(types.Type):
    """Eight float32 values in one register."""


_lanes = _Lanes("Lanes")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _FLOATS)


def _address(context: Any, builder: Any, signature: Any, arguments: Any, vector: Any) -> Any:
    """A pointer to `array[start : start + LANES]`, which are the first two arguments."""
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    start = arguments[1]
    if context.enable_boundscheck:
        for index in (start, builder.add(start, start.type(LANES - 1))):
            cgutils.do_boundscheck(context, builder, index, array.nitems)
    return builder.bitcast(builder.gep(array.data, [start]), vector.as_pointer())


def _repeated(builder: Any, value: Any) -> Any:
    first = builder.insert_element(
        ir.VectorType(value.type, LANES)(None), value, cgutils.int32_t(0)
    )
    return builder.shuffle_vector(first, first, _INTEGERS([0] * LANES))


@intrinsic
def _load(typing: Any, array: Any, start: Any) -> Any:
    """Eight values of a flat float32 or int32 array."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = {types.float32: _FLOATS, types.int32: _INTEGERS}[array.dtype]
        values = builder.load(_address(context, builder, signature, arguments, vector), align=4)
        return values if vector is _FLOATS else builder.sitofp(values, _FLOATS)

    return _lanes(array, types.intp), generate


@intrinsic
def _store(typing: Any, array: Any, start: Any, values: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, signature, arguments, _FLOATS)
        builder.store(arguments[2], address, align=4)

    return types.void(array, types.intp, _lanes), generate


@intrinsic
def _add_to_lane(typing: Any, array: Any, start: Any, lane: Any, change: Any) -> Any:
    """`array[start + lane] += change`. A narrower write would stall the next `_load`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, signature, arguments, _INTEGERS)
        lanes = _INTEGERS(list(range(LANES)))
        chosen = builder.icmp_signed("==", lanes, _repeated(builder, arguments[2]))
        changes = builder.select(chosen, _repeated(builder, arguments[3]), _INTEGERS(None))
        builder.store(builder.add(builder.load(address, align=4), changes), address, align=4)

    return types.void(array, types.intp, types.int32, types.int32), generate


@intrinsic
def _repeat(typing: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _repeated(builder, arguments[0])

    return _lanes(types.float32), generate


@intrinsic
def _cumulative(typing: Any, values: Any) -> Any:
    """Each lane plus the lanes before it."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        sums = arguments[0]
        for sources in _SCAN_STEPS:
            order = _INTEGERS([LANES if lane is None else lane for lane in sources])
            sums = builder.fadd(sums, builder.shuffle_vector(sums, _FLOATS(None), order))
        return sums

    return _lanes(_lanes), generate


@intrinsic
def _last(typing: Any, values: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.extract_element(arguments[0], ir.IntType(32)(LANES - 1))

    return types.float32(_lanes), generate


@intrinsic
def _count_up_to(typing: Any, values: Any, limit: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        within = builder.fcmp_ordered("<=", arguments[0], _repeated(builder, arguments[1]))
        count = builder.ctpop(builder.bitcast(within, ir.IntType(LANES)))
        return builder.zext(count, cgutils.intp_t)

    return types.intp(_lanes, types.float32), generate


def _define(operation: Any, instruction: str) -> None:
    @intrinsic
    def apply(typing: Any, left: Any, right: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return getattr(builder, instruction)(*arguments)

        return _lanes(_lanes, _lanes), generate

    @overload(operation)
    def choose(left, right):  # type: ignore[no-untyped-def]  # numba compares the signatures
        return (lambda left, right: apply(left, right)) if left == right == _lanes else None


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")


@helper
def _uniform(state: np.uint64) -> tuple[np.uint64, np.float32]:
    """The next state of Knuth's 64-bit congruential generator, and its top bits in [0, 1)."""
    state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return state, np.float32(np.int32(state >> np.uint64(40))) * np.float32(2.0**-24)


@kernel
def resample(
    documents: np.ndarray,
    words: np.ndarray,
    topics: np.ndarray,
    document_topic: np.ndarray,
    word_topic: np.ndarray,
    totals: np.ndarray,
    mass: np.ndarray,
    alpha: np.ndarray,
    beta: np.float32,
    beta_sum: np.float32,
    state: np.uint64,
    stop: np.ndarray,
) -> None:
    """Draw a new topic for each token of a block, whose words all lie in one group.

    With the token itself left out of the counts, topic k has the weight

        (document_topic[k] + alpha[k]) * (word_topic[k] + beta) * mass[k] / (totals[k] + beta_sum)

    The two tables are flat, with rows as long as `alpha`: a multiple of LANES, padded with
    topics of no mass.
    """
    width = len(alpha)
    scale = np.empty(width, np.float32)
    # A window on this array blanks out any one topic.
    blank = np.empty(2 * width, np.float32)
    for topic in range(width):
        scale[topic] = mass[topic] / (np.float32(totals[topic]) + beta_sum)
        blank[topic] = blank[width + topic] = 1
    blank[width] = 0
    running = np.empty(width + LANES, np.float32)
    # Repeats of a word that share a topic have the same weights, until a token moves.
    last_document = last_cell = -1
    stay, sums, lane_ends = np.float32(0), _repeat(0), _repeat(0)

    for token in range(len(topics)):
        if stop[0]:
            return
        document, word, old = documents[token] * width, words[token] * width, topics[token]
        coming = words[min(token + _LOOK_AHEAD, len(topics) - 1)] * width

        if (document != last_document) | (word + old != last_cell):
            last_document, last_cell = document, word + old
            stay = (
                (np.float32(document_topic[np.uintp(document + old)] - 1) + alpha[old])
                * (np.float32(word_topic[np.uintp(word + old)] - 1) + beta)
                * (mass[old] / (np.float32(totals[old] - 1) + beta_sum))
            )
            sums = _repeat(0)
            for row in range(width // LANES):
                first = row * LANES
                prefetch(word_topic, coming + first)
                in_document = _load(document_topic, document + first) + _load(alpha, first)
                in_word = _load(word_topic, word + first) + _repeat(beta)
                others = _load(scale, first) * _load(blank, width - old + first)
                sums = sums + in_document * in_word * others
                _store(running, first, sums)
            lane_ends = _cumulative(sums)

        # Most tokens keep their topic. Testing that first spares the search and the writes.
        state, uniform = _uniform(state)
        target = uniform * _last(lane_ends) - (np.float32(1) - uniform) * stay
        if target < 0:
            continue

        # Find the lane, then the topic within it. Counting, unlike searching, has no branch
        # for the processor to guess wrong.
        lane = np.uintp(min(_count_up_to(lane_ends, target), LANES - 1))
        _store(running, width, _repeat(target) - (lane_ends - sums))
        target = running[np.uintp(width) + lane]
        new = lane
        for row in range(width // LANES - 1):
            new += np.uintp(LANES * (running[np.uintp(row * LANES) + lane] <= target))
        if mass[new] == 0:  # Rounding ran past the last topic.
            continue

        topics[token] = new
        last_cell = -1
        for changed, change in ((np.intp(old), -1), (np.intp(new), 1)):
            start, place = changed & -LANES, changed & (LANES - 1)
            _add_to_lane(document_topic, document + start, place, change)
            _add_to_lane(word_topic, word + start, place, change)
            _add_to_lane(totals, start, place, change)
            _store(scale, start, _load(mass, start) / (_load(totals, start) + _repeat(beta_sum)))
