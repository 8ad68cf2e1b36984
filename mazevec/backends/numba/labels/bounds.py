"""One round of bounding diameters; `planning.diameters` explains it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mazevec.backends.numba.jit import helper, inline, kernel
from mazevec.backends.numba.words import U
from mazevec.model.labels import Bounds

_narrow: Any = np.int32  # Numba widens every sum to 64 bits, which would halve a vector


@inline
def _find(values: NDArray[np.int32], wanted: int) -> int:
    at = 0
    while values[U(at)] != wanted:
        at += 1
    return at


@helper
def _tighten_all(bounds: Bounds, steps: NDArray[np.int32]) -> None:
    for k, region in enumerate(bounds.live):
        own, owner = slice(bounds.firsts[region], bounds.firsts[region + 1]), bounds.owners[region]
        members, upper, lower = bounds.members[own], bounds.upper[own], bounds.lower[own]
        field, farthest, reach = bounds.fields[bounds.bases[k] :], _narrow(0), _narrow(0)
        for at in range(len(members)):
            steps[at] = field[np.uint32(members[at])]
        for at in range(len(members)):
            farthest = max(farthest, steps[at])
        longest = bounds.longest[owner] = max(bounds.longest[owner], farthest)
        for at in range(len(members)):
            reach = max(reach, _narrow(steps[at] * (upper[at] > longest)))
        ceiling, floor, hopeful = _narrow(0), _narrow(len(members)), _narrow(0)
        for at in range(len(members)):
            upper[at] = highest = min(upper[at], _narrow(steps[at] + reach))
            lower[at] = lowest = max(lower[at], steps[at], _narrow(farthest - steps[at]))
            ceiling, floor = max(ceiling, highest), min(floor, lowest)
            hopeful = _narrow(hopeful + (highest > longest))
        bounds.ceilings[k] = ceiling if hopeful > 1 else 0
        if hopeful <= 1:
            continue
        bounds.sources[k] = members[
            _find(lower, floor) if bounds.central else _find(upper, ceiling)
        ]


@kernel
def _tighten(fields: Any, steps: NDArray[np.int32]) -> None:
    _tighten_all(Bounds(*fields), steps)  # in a helper, a slice counts no references


def tighten(bounds: Bounds) -> bool:
    """Tighten the bounds of every live region, and choose its next source."""
    _tighten(tuple(bounds), np.empty(len(bounds.members), np.int32))
    return True
