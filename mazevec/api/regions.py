"""What can be said of a grid with no ends: its regions, and its longest shortest path."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mazevec.api.ground import Ground
from mazevec.api.items import Items, Part
from mazevec.model.grid import Grid
from mazevec.model.labels import Diameters, Regions
from mazevec.model.map import Map
from mazevec.model.movement import Movement
from mazevec.planning.bulk import is_flooded
from mazevec.planning.diameters import find_diameters
from mazevec.planning.plan import run_kernel

_RANGE_CELLS = 1 << 20


def regions(
    walls: ArrayLike | Map, *, workers: int | None = None, movement: Movement | str | None = None
) -> NDArray[np.int32]:
    """Number the connected parts of the open ground, in an int32 array shaped like the walls.

    Walls are 0. Each grid's regions count from 1, in the reading order of their first cells. The
    arguments are those of `count_steps`, and it serves every map.

    >>> regions([[0, 1, 0], [0, 1, 0]])
    array([[1, 0, 2],
           [1, 0, 2]], dtype=int32)
    """
    items = Items(ground := Ground.of(walls, movement), "raise")
    out = np.zeros((items.count, *ground.grid.shape), np.int32)

    def work(part: Part) -> None:
        job = Regions(part.grid, part.layers, out[part.span])
        run_kernel("regions", job, compile=is_flooded(part.grid))

    items.run(work, _RANGE_CELLS, workers)
    return out.reshape(ground.shape)


def diameter(
    walls: ArrayLike | Map, *, workers: int | None = None, movement: Movement | str | None = None
) -> Any:
    """Return the most steps that any two connected cells of a grid need, exactly.

    Each allowed move is one step, whatever its length or cost. A grid with no move to make gives 0.
    The arguments are those of `count_steps`, and it serves every map.

    Returns:
        An int for one grid, and an int64 array for a stack.

    >>> diameter([[0, 1, 0], [0, 0, 0]])
    4
    """
    items = Items(Ground.of(walls, movement), "raise")
    out, moves = np.empty(items.count, np.int64), items.ground.grid.movement
    moves = replace(moves, diagonal="unit") if moves.diagonal else moves

    def work(part: Part) -> None:
        plain = Grid(part.grid.bits, part.grid.shape, part.grid.layers, moves).keep()
        find_diameters(Diameters(plain, part.layers, out[part.span]))

    items.run(work, _RANGE_CELLS, workers)
    return items.unwrap(out)
