"""What can be said of a grid with no ends: its regions, and its longest shortest path."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mazevec.api.call import Call, Pace
from mazevec.api.parts import any_lazy, run_in_parts
from mazevec.model.grid import Grid
from mazevec.model.items import Items
from mazevec.model.map import Map
from mazevec.model.movement import Movement
from mazevec.planning.engines import find_engine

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
    call = Call(walls, movement, workers)
    if call.batch and any_lazy(walls):
        return run_in_parts(regions, call, locals())
    out = np.empty(call.shape, np.int32)
    call.run(find_engine().number_regions, out, Pace(_RANGE_CELLS))
    return out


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
    call = Call(walls, movement, workers)
    if call.batch and any_lazy(walls):
        return run_in_parts(diameter, call, locals())
    out, moves = np.empty(call.batch, np.int64), call.grid.movement
    moves = replace(moves, diagonal="unit") if moves.diagonal else moves

    def work(part: Items, own: NDArray[np.int64]) -> None:
        plain = Grid(part.grid.bits, part.grid.shape, part.grid.layers, moves).keep()
        find_engine().find_diameters(Items(plain, part.count, first=part.first), own)

    call.run(work, out, Pace(_RANGE_CELLS))
    return call.unwrap(out)
