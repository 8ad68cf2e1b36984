"""Random numbers that stay the same from one NumPy release to the next."""

import math

import numpy as np
from numpy.typing import NDArray

from mazevec.loading import loading


class Dice:
    """NumPy keeps the raw stream of a bit generator stable, but not `Generator`'s methods."""

    def __init__(self, seed: int) -> None:
        with loading:
            from numpy.random import PCG64

        self._source = PCG64(seed)

    def roll(self, shape: tuple[int, ...]) -> NDArray[np.uint16]:
        """Return uniform 16-bit integers."""
        count = math.prod(shape)
        raw = self._source.random_raw(count // 4 + 1).astype("<u8", copy=False)
        return raw.view("<u2")[:count].reshape(shape)

    def chance(self, shape: tuple[int, ...], share: float) -> NDArray[np.bool_]:
        """Return booleans, each true with probability `share`."""
        return self.roll(shape) < int(share * (1 << 16))
