"""A square of 16×16 cells as one vector, with a lane for each row.

Bit k of a row is its column k, so `<<` moves every cell to the right and `>>` to the left. In
memory a square is eight words of 32 bits.
"""

from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from mazevec.backends.numba.jit import inline
from mazevec.backends.numba.vectors import Vector, any_set, load, repeat, store, view

Square: TypeAlias = Vector

SQUARE = 8  # words
FULL = 0xFFFF  # as every row of a square

_intrinsic: Any = intrinsic


@inline
def read(words: Any, at: int) -> Square:
    return view(load(words, at), np.uint16)


@inline
def write(words: Any, at: int, square: Square) -> None:
    store(words, at, view(square, np.uint32))


@inline
def blank() -> Square:
    return repeat(np.uint16(0), 16)


@inline
def has_any(square: Square) -> bool:
    found: bool = any_set(view(square, np.uint64))
    return found


@inline
def _unzip_lanes(rows: Vector) -> Vector:
    """Gather the even bits of each word in its low half, and the odd bits in its high half.

    Each round swaps the middle quarters of ever longer runs: aAbB cCdD, abAB cdCD, abcd ABCD.
    """
    for quarter, second in ((1, 0x22222222), (2, 0x0C0C0C0C), (4, 0x00F000F0), (8, 0x0000FF00)):
        differ = (rows ^ rows >> quarter) & second
        rows ^= differ | differ << quarter
    return rows


@inline
def unzip(words: Any, at: int) -> tuple[Square, Square]:
    """Return the even and the odd columns of 16 rows of 32. The eight even rows lie first."""
    upper, lower = _unzip_lanes(load(words, at)), _unzip_lanes(load(words, at + SQUARE))
    even, odd = upper & FULL | lower << 16, upper >> 16 | lower & FULL << 16
    return view(even, np.uint16), view(odd, np.uint16)


def _count_cells(_: Any, squares: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def call(name: str, result: Any, value: Any) -> Any:
            kind = ir.FunctionType(result, [value.type])
            return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [value])

        octets, word = ir.VectorType(ir.IntType(8), 32), ir.IntType(32)
        counts = octets(None)
        for square in cgutils.unpack_tuple(builder, args[0]):
            more = call("llvm.ctpop.v32i8", octets, builder.bitcast(square, octets))
            counts = builder.add(counts, more)
        wide = builder.zext(counts, ir.VectorType(word, 32))
        return call("llvm.vector.reduce.add.v32i32", word, wide)

    return types.int32(squares), generate


count_cells = _intrinsic(_count_cells)  # in a tuple of a few squares
