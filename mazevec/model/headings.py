"""Maps for a robot that faces one way, and must turn before it goes another."""

import numbers
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mazevec.errors import MazeError
from mazevec.model.costs import GREATEST_COST, LEAST_COST
from mazevec.model.grid import Grid
from mazevec.model.map import Map, grid_of_map
from mazevec.model.movement import move_cost
from mazevec.model.wrap import read_neighbours

# For each heading, the number of its step forward among the moves of a plane: U, R, D and L.
_FORWARD = (0, 3, 1, 2)
_TURNS = 2  # a volume's first moves are F and B, which change the heading; U, D, L and R follow


def heading_map(walls: ArrayLike | Map, *, turn_cost: float = 1) -> Map:
    """Return a volume (4, H, W) whose first axis is a robot's heading: up, right, down and left.

    A move is a step forward, which costs 1, or a quarter turn on the spot. In `Solution.moves`, B
    turns clockwise and F anticlockwise. The result is an ordinary `Map`, with `wrap`, and with
    `exits` if every move costs 1, or else `move_costs`.

    Args:
        walls: A grid (H, W), or a stack of them. Or a `Map` with straight moves, whose exits, wrap
            and costs then apply to the steps forward.
        turn_cost: What a quarter turn costs. If it is 1, the calls that count steps can be used.

    >>> from mazevec import Maze, solve
    >>> robot = heading_map([[0, 0], [1, 0]], turn_cost=2.5)
    >>> found = solve(Maze(robot, (0, 0, 0), (2, 1, 1)), path=True)
    >>> found.cost, found.moves
    (7.0, 'BRBD')
    """
    is_number = isinstance(turn_cost, numbers.Real) and not isinstance(turn_cost, bool)
    if not (is_number and LEAST_COST <= turn_cost <= GREATEST_COST):
        raise MazeError(
            f"turn_cost must be a number from {LEAST_COST:g} to {GREATEST_COST:g}, "
            f"not {turn_cost!r}"
        )
    grid = grid_of_map(walls if isinstance(walls, Map) else Map(walls))
    if grid.rules.ndim != 2 or grid.rules.diagonal:
        raise MazeError(
            f"headings need straight moves in two dimensions, but this map has {grid.rules}"
        )

    forward = np.ones((4, *grid.shape), np.bool_)
    if grid.directions:
        forward = ~grid.directions.forbidden.unpack()
    step_costs = _list_step_costs(grid)
    exits = None
    move_costs = None
    if turn_cost == 1 and step_costs is None:
        exits = _spread_over_headings(forward, True, False)
    else:
        if step_costs is None:  # single precision halves the memory, if it is exact
            with np.errstate(over="ignore"):
                is_exact = float(np.float32(turn_cost)) == turn_cost
            step_costs = np.ones((), np.float32 if is_exact else np.float64)
        move_costs = _spread_over_headings(np.where(forward, step_costs, np.inf), turn_cost, np.inf)
    return Map(
        np.stack([grid.unpack()] * 4, axis=-3),
        ndim=3,
        exits=exits,
        move_costs=move_costs,
        wrap=(True, *(grid.wrap or (False, False))),
    )


def _spread_over_headings(planes: NDArray[Any], turning: Any, sideways: Any) -> NDArray[Any]:
    """Convert planes (..., 4, H, W) for U, D, L and R to planes (..., 6, 4, H, W) of the volume."""
    *stack, _, rows, cols = planes.shape
    volume = np.full((*stack, 6, 4, rows, cols), sideways, planes.dtype)
    volume[..., :_TURNS, :, :, :] = turning
    for heading, move in enumerate(_FORWARD):
        volume[..., _TURNS + move, heading, :, :] = planes[..., move, :, :]
    return volume


def _list_step_costs(grid: Grid) -> NDArray[np.floating] | None:
    """Return what each move of a plane costs from each cell, or None if all cost 1."""
    if grid.rules.unit:
        return None
    if grid.move_costs:
        return grid.move_costs.values.astype(np.float64)
    costs = grid.costs.values.astype(np.float64) if grid.costs else np.ones(grid.shape)
    planes = []
    for move in grid.moves:
        entered = read_neighbours(costs, move.delta, grid.wrap, np.inf)
        planes.append(move_cost(move.length, costs, entered, grid.movement.pay))
    return np.stack(planes, axis=-3)
