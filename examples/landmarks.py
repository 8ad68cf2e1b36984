"""Landmarks: a heuristic with a preparation step, which is all that `mv.Search.astar` needs.

A path from a cell to the goal is no shorter than the difference of their distances from any third
cell, a landmark. This is also known as ALT, or the differential heuristic.

Name it to `mazevec compare --strategy` as `examples/landmarks.py:LANDMARKS`, or `:FOUR`.
"""

import math
from functools import partial

import numpy as np

import mazevec as mv

Cell = tuple[int, int]
Prepared = tuple[np.ndarray, float]

DIAGONALS = {None: 2, "euclidean": math.sqrt(2), "unit": 1}  # the cost of one row and one column


def place_landmarks(grid_map: mv.Map, count: int) -> Prepared:
    """Return each cell's distance from each landmark, and a diagonal's cost. Runs once per map.

    The landmarks lie in the largest region, each as far as possible from those before it.
    """
    if grid_map.costs is not None or grid_map.spacing != (1, 1):
        raise ValueError("this heuristic is for two dimensions, with no costs or spacing")
    regions = mv.regions(grid_map)
    inside = regions == np.bincount(regions[~grid_map.walls]).argmax()
    table = np.zeros((*grid_map.shape, count))
    # Each cell's distance to the nearest landmark, or at first to an arbitrary cell.
    apart = np.where(inside, mv.cost_field(grid_map, np.argwhere(inside)[0]), -1)
    for number in range(count):
        landmark = np.unravel_index(apart.argmax(), apart.shape)
        table[inside, number] = mv.cost_field(grid_map, landmark)[inside]
        distances = np.where(inside, table[..., number], -1)
        apart = distances if number == 0 else np.minimum(apart, distances)
    return table, DIAGONALS[grid_map.movement.diagonal]


def estimate(cell: Cell, goal: Cell, prepared: Prepared) -> float:
    """Return the best landmark's bound, or the distance with no walls if that is longer."""
    table, diagonal = prepared
    rows, cols = abs(cell[0] - goal[0]), abs(cell[1] - goal[1])
    direct = max(rows, cols) + (diagonal - 1) * min(rows, cols)
    return max(direct, *map(abs, (table[cell] - table[goal]).tolist()))


def with_landmarks(count: int) -> mv.Search:
    return mv.Search.astar(estimate, prepare=partial(place_landmarks, count=count))


FOUR = with_landmarks(4)
LANDMARKS = {"4 landmarks": FOUR, "16 landmarks": with_landmarks(16)}
