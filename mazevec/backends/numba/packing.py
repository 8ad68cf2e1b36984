"""Packing booleans one bit a cell, which is most of the time of an easy search on a large grid."""

from typing import Any

import numpy as np
from numba import types
from numba.core.imputils import impl_ret_borrowed
from numba.extending import intrinsic, overload

from mazevec.backends.numba.jit import kernel
from mazevec.backends.numba.vectors import load, to_word
from mazevec.backends.numba.words import ZERO, U
from mazevec.model.masks import Bits, Mask

_PARTS = 4  # read side by side: the processor fetches ahead only so far in each


@kernel
def _pack(cells: Any, bits: Bits) -> None:
    each = len(cells) // (64 * _PARTS)
    for k in range(each):
        for part in range(_PARTS):
            bits[U(part * each + k)] = to_word(load(cells, 64 * (part * each + k), 64) != 0)
    whole, rest = len(cells) // 64, ZERO
    for word in range(_PARTS * each, whole):
        bits[U(word)] = to_word(load(cells, 64 * word, 64) != 0)
    for k in range(len(cells) % 64):
        rest |= U(cells[U(64 * whole + k)] != 0) << U(k)
    bits[whole], bits[whole + 1] = rest, ZERO


def _read_only(_: Any, array: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return impl_ret_borrowed(context, builder, signature.return_type, args[0])

    return array.copy(readonly=True)(array), generate


_intrinsic: Any = intrinsic
_freeze = _intrinsic(_read_only)  # gives an array the type of `Grid.bits`


def _pack_octets(walls: Any) -> Any:
    bits = np.empty(len(walls) // 64 + 2, np.uint64)
    _pack(np.frombuffer(walls, np.uint8), bits)
    return _freeze(bits)


def _keep_bits(walls: Any) -> Any:
    return walls


def as_bits(walls: Bits | bytes) -> Bits:
    """In compiled code, return a grid's bits, given those or the `octets` of a `SmallGrid`."""
    raise NotImplementedError


def _choose_as_bits(walls: Any) -> Any:
    return _pack_octets if isinstance(walls, types.Bytes) else _keep_bits


overload(as_bits)(_choose_as_bits)


def pack(job: tuple[Mask, Bits]) -> bool:
    """Fill the bits from a contiguous array, as `masks.pack_bits` would."""
    walls, bits = job
    _pack(np.frombuffer(walls.data.toreadonly(), np.uint8), bits)
    return True
