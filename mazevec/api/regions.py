"""Properties of a grid that need no endpoints: its regions, and its longest shortest path."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mazevec.model.map import Map
from mazevec.model.movement import Movement
from mazevec.pipeline.operations.regions import Diameters, Regions
from mazevec.pipeline.request import Request
from mazevec.pipeline.run import run


def regions(
    walls: ArrayLike | Map, *, workers: int | None = None, movement: Movement | str | None = None
) -> NDArray[np.int32]:
    """Number the connected components of the open cells, in an int32 array shaped like the walls.

    Walls are 0. Each grid's regions count from 1, in the reading order of their first cells. The
    arguments are those of `count_steps`, and it supports every map that is not directed.

    >>> regions([[0, 1, 0], [0, 1, 0]])
    array([[1, 0, 2],
           [1, 0, 2]], dtype=int32)
    """
    return run(Request(walls, {}, "raise", workers, movement), Regions())


def diameter(
    walls: ArrayLike | Map, *, workers: int | None = None, movement: Movement | str | None = None
) -> Any:
    """Return the most steps that any two connected cells of a grid need, exactly.

    Each allowed move is one step, whatever its length or cost. A grid with no possible move gives
    0. The arguments are those of `count_steps`, and it supports every map that is not directed.

    Returns:
        An int for one grid, and an int64 array for a stack.

    >>> diameter([[0, 1, 0], [0, 0, 0]])
    4
    """
    return run(Request(walls, {}, "raise", workers, movement), Diameters())
