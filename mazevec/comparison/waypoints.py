"""Filling in a path that lists only its turning points.

The Grid-based Path Planning Competition allows such a path, if each point is joined to the next by
a straight or diagonal run.
"""

import numpy as np

from mazevec.api.verdict import find_problem
from mazevec.errors import MazeError
from mazevec.model.endpoints import OUTSIDE, Indices, to_flat_indices
from mazevec.model.grid import Grid
from mazevec.model.maze import maze_on


def fill_runs(grid: Grid, points: Indices) -> Indices:
    """Return the points with the cells of each run between them. Other gaps are left as they are.

    Two points that are one legal move apart are that move. So on a periodic map a move may cross
    the seam, but a run never does.

    >>> from mazevec.model.grid import pack
    >>> fill_runs(pack(np.zeros((4, 4), bool)), np.array([(0, 0), (2, 2), (2, 0)])).tolist()
    [[0, 0], [1, 1], [2, 2], [2, 1], [2, 0]]
    """
    deltas = np.diff(points, axis=0)
    spans = np.abs(deltas)
    lengths = spans.max(axis=1, initial=0)
    if lengths.max(initial=0) <= 1:
        return points
    inside = to_flat_indices(points, grid.shape) != OUTSIDE
    in_line = ((spans == 0) | (spans == lengths[:, None])).all(axis=1)
    is_run = (lengths > 1) & in_line & inside[:-1] & inside[1:]
    from_edge_to_edge = (spans + 1 == grid.shape).any(axis=1)
    for at in np.flatnonzero(is_run & from_edge_to_edge):
        is_run[at] = not _is_one_move(grid, points[at : at + 2])
    counts = np.where(is_run, lengths, 1)
    moves = np.repeat(deltas // counts[:, None], counts, axis=0)
    return np.cumsum(np.concatenate([points[:1], moves]), axis=0)


def _is_one_move(grid: Grid, pair: Indices) -> bool:
    try:
        maze = maze_on(grid, pair[0], pair[1])
    except MazeError:  # one of them is a wall
        return False
    return find_problem(maze, pair) is None
