"""Operations on 64 cells at a time.

Kernels index with unsigned integers, for which Numba skips its test for a negative index. It turns
a mix of signed and unsigned 64-bit integers into a float, hence the unsigned constants.
"""

from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from mazevec.backends.numba.jit import inline
from mazevec.model.masks import Bits

Word: TypeAlias = Any  # a uint64: to Python a NumPy scalar, to Numba a register

U: Any = np.uint64
signed: Any = np.int64
ZERO, ONE, TWO, TOP, ALL = U(0), U(1), U(2), U(63), U(2**64 - 1)

_intrinsic: Any = intrinsic


def _count_bits(_: Any, word: Any) -> Any:
    return word(word), lambda context, builder, signature, args: builder.ctpop(args[0])


def _reverse_bits(_: Any, word: Any) -> Any:
    return word(word), lambda context, builder, signature, args: builder.bitreverse(args[0])


def _lowest_bit(_: Any, word: Any) -> Any:
    never_zero = ir.IntType(1)(1)
    return word(word), lambda context, builder, signature, args: builder.cttz(args[0], never_zero)


def _bits_above(_: Any, word: Any) -> Any:
    never_zero = ir.IntType(1)(1)
    return word(word), lambda context, builder, signature, args: builder.ctlz(args[0], never_zero)


def _word_at_byte(_: Any, words: Any, at: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, args[0]).data
        address = builder.gep(builder.bitcast(data, ir.IntType(8).as_pointer()), [args[1]])
        return builder.load(builder.bitcast(address, ir.IntType(64).as_pointer()), align=1)

    return types.uint64(words, at), generate


def _mark_bytes(_: Any, cells: Any, at: Any, word: Any, mark: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        flags, octets = ir.VectorType(ir.IntType(1), 64), ir.VectorType(ir.IntType(8), 64)
        data = context.make_array(signature.args[0])(context, builder, args[0]).data
        target = builder.bitcast(builder.gep(data, [args[1]]), octets.as_pointer())
        first = builder.insert_element(octets(None), args[3], ir.IntType(32)(0))
        marks = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), 64)(None))
        spread = builder.select(builder.bitcast(args[2], flags), marks, octets(None))
        builder.store(builder.or_(builder.load(target, align=1), spread), target, align=1)
        return context.get_dummy_value()

    return types.void(cells, at, word, types.uint8), generate


def _prefetch(_: Any, array: Any, at: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, args[0]).data
        address = builder.bitcast(builder.gep(data, [args[1]]), ir.IntType(8).as_pointer())
        number = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, number, number, number])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, number(1), number(3), number(1)])
        return context.get_dummy_value()

    return types.void(array, at), generate


def _choose(_: Any, condition: Any, yes: Any, no: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        chosen = builder.select(*args)
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    return yes(condition, yes, yes), generate


choose = _intrinsic(_choose)  # `yes if condition else no`, which never becomes a branch
prefetch = _intrinsic(_prefetch)  # start loading array[at] into the cache, to be written
count_bits = _intrinsic(_count_bits)
lowest_bit = _intrinsic(_lowest_bit)  # the place of the lowest set bit; there must be one
bits_above = _intrinsic(_bits_above)  # the zeros above the highest set bit; there must be one
word_at_byte = _intrinsic(_word_at_byte)  # the 64 bits from any byte of an array on
reverse_bits = _intrinsic(_reverse_bits)
mark_bytes = _intrinsic(_mark_bytes)  # cells[at + k] |= mark, for each set bit k of word


@inline
def open_cells(bits: Bits, at: int, count: int) -> Word:
    """Return the open cells among the `count` from position `at`: at least 1, cut off at 64."""
    index, shift = U(at) >> U(6), U(at) & TOP
    walls = bits[index] >> shift | (bits[index + ONE] << ONE) << (TOP - shift)
    return ~walls & ALL >> U(64 - min(count, 64))


@inline
def flood_right(seeds: Word, free: Word) -> Word:
    """Spread seeds toward higher bits through `free`, which must hold them.

    Adding a seed to a run of ones sends a carry to the run's end, clearing every bit on its way.
    """
    return free & ~(free + seeds) | seeds


@inline
def flood_left(seeds: Word, free: Word) -> Word:
    """Spread seeds toward lower bits. Carries only go up, so work in a mirror."""
    return reverse_bits(flood_right(reverse_bits(seeds), reverse_bits(free)))
