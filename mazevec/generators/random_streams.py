"""Random numbers that stay the same from one NumPy release to the next."""

import math

import numpy as np
from numpy.typing import NDArray

from mazevec.model.endpoints import Indices
from mazevec.planning.engines import find_engine, load_scipy_engine


class RandomStreams:
    """A stream for each of `count` consecutive seeds. Every result has a row for each stream.

    They are PCG64's raw streams, which NumPy keeps stable, unlike the methods of its `Generator`.
    """

    def __init__(self, seed: int, count: int) -> None:
        self._seed = seed
        self._used = np.zeros(count, np.int64)  # the 64-bit numbers taken from each stream
        self._engine = find_engine() if seed + count < 1 << 64 else load_scipy_engine()

    def __len__(self) -> int:
        return len(self._used)

    def draw_uint16(
        self, shape: tuple[int, ...], needed: Indices | None = None
    ) -> NDArray[np.uint16]:
        """Return uniform 16-bit integers.

        If each stream needs only its first few, `needed` gives those counts. A stream then advances
        as if no more had been drawn, so that it does not depend on the other streams.
        """
        count = math.prod(shape)
        raw = self._peek(count // 4 + 1).astype("<u8", copy=False)
        self._used += (count if needed is None else needed) // 4 + 1
        return raw.view("<u2")[:, :count].reshape(len(self), *shape)

    def draw_int64(self, count: int) -> Indices:
        """Return uniform integers from 0 to 2⁶³ - 1."""
        raw = self._peek(count)
        self._used += count
        return (raw >> 1).astype(np.int64)

    def draw_bool(self, shape: tuple[int, ...], probability: float) -> NDArray[np.bool_]:
        """Return booleans that are true with a given probability."""
        return self.draw_uint16(shape) < int(probability * (1 << 16))

    def _peek(self, count: int) -> NDArray[np.uint64]:
        """Return the next raw numbers of each stream, without advancing it."""
        raw = np.empty((len(self), count), np.uint64)
        self._engine.draw_random(self._seed, self._used, raw)
        return raw
