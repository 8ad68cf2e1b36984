"""Random numbers that stay the same from one NumPy release to the next."""

import math

import numpy as np
from numpy.typing import NDArray

from mazevec.model.endpoints import Indices
from mazevec.planning.engines import find_engine, load_scipy_engine


class RandomStreams:
    """A stream for each of some rising seeds. Every result has a first axis that counts them.

    They are PCG64's raw streams, which NumPy keeps stable, unlike `Generator`'s methods.
    """

    def __init__(self, seed: int, count: int) -> None:
        self._seed, self._used = seed, np.zeros(count, np.int64)
        self._engine = find_engine() if seed + count < 1 << 64 else load_scipy_engine()

    def __len__(self) -> int:
        return len(self._used)

    def roll(self, shape: tuple[int, ...], spent: Indices | None = None) -> NDArray[np.uint16]:
        """Return uniform 16-bit integers. Each stream may have `spent` only so many of them."""
        count = math.prod(shape)
        raw = self._peek(count // 4 + 1).astype("<u8", copy=False)
        self._used += (count if spent is None else spent) // 4 + 1
        return raw.view("<u2")[:, :count].reshape(len(self), *shape)

    def roll_wide(self, count: int) -> Indices:
        """Return uniform 63-bit integers."""
        raw = self._peek(count)
        self._used += count
        return (raw >> 1).astype(np.int64)

    def chance(self, shape: tuple[int, ...], share: float) -> NDArray[np.bool_]:
        """Return booleans, each true with probability `share`."""
        return self.roll(shape) < int(share * (1 << 16))

    def _peek(self, count: int) -> NDArray[np.uint64]:
        raw = np.empty((len(self), count), np.uint64)
        self._engine.roll(self._seed, self._used, raw)
        return raw
