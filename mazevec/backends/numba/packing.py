"""Packing booleans one bit a cell, which is most of the time of an easy search on a large grid."""

from typing import Any

import numpy as np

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
    for word in range(_PARTS * each, len(bits)):
        bits[word] = ZERO
    for k in range(64 * _PARTS * each, len(cells)):
        bits[k >> 6] |= U(cells[k] != 0) << U(k & 63)


def pack(job: tuple[Mask, Bits]) -> bool:
    """Fill the bits from a contiguous array, as `masks.pack_bits` would."""
    walls, bits = job
    _pack(np.frombuffer(walls.data.toreadonly(), np.uint8), bits)
    return True
