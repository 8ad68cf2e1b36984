"""Mazes of passages one cell wide. Rooms lie at odd rows and columns, so odd sizes fit best."""

import functools

import numpy as np

from mazevec.errors import MazeError
from mazevec.generators.random_streams import RandomStreams
from mazevec.model.masks import Mask
from mazevec.planning.engines import find_engine


def dfs(shape: tuple[int, int], streams: RandomStreams) -> Mask:
    """A perfect maze of long, winding passages."""
    return _grow_trees(shape, streams, newest=True)


def prim(shape: tuple[int, int], streams: RandomStreams) -> Mask:
    """A perfect maze of many short dead ends."""
    return _grow_trees(shape, streams, newest=False)


def braid(shape: tuple[int, int], streams: RandomStreams) -> Mask:
    """A `dfs` maze with one more wall of each dead end opened, so that it has many paths."""
    walls = dfs(shape, streams)
    rows, cols = count_rooms(shape)
    # Views of the cell above each room, below it, to its left and to its right.
    first_cells = ((0, 1), (2, 1), (1, 0), (1, 2))
    sides = [walls[:, top::2, left::2][:, :rows, :cols] for top, left in first_cells]
    closed = np.array(sides)
    dead_ends = closed.sum(axis=0, dtype=np.uint8) == 3
    # The outer wall is never opened.
    closed[0, :, 0] = closed[1, :, -1] = closed[2, ..., 0] = closed[3, ..., -1] = False

    # Give each closed side a random score above 0, and open the side with the highest.
    scores = (streams.draw_uint16((4, rows, cols)) | 1).swapaxes(0, 1) * closed
    highest = functools.reduce(np.maximum, scores)
    for side, score, is_closed in zip(sides, scores, closed, strict=True):
        chosen = dead_ends & is_closed & (score == highest)
        dead_ends ^= chosen  # so that the first of equal scores wins
        side &= ~chosen
    return walls


def snake(shape: tuple[int, int], streams: RandomStreams) -> Mask:
    """One passage that runs down and up through every second column: the longest possible path."""
    walls = np.zeros((len(streams), *shape), np.bool_)
    walls[:, :-1, 1::4] = walls[:, 1:, 3::4] = True
    return walls


def count_rooms(shape: tuple[int, int]) -> tuple[int, int]:
    """Return the rows and columns of rooms in a `dfs`, `prim` or `braid` maze."""
    rows = (shape[0] - 1) // 2
    cols = (shape[1] - 1) // 2
    if not (rows and cols):
        raise MazeError(f"this kind of maze needs at least 3x3 cells, not {shape[0]}x{shape[1]}")
    return rows, cols


def _grow_trees(shape: tuple[int, int], streams: RandomStreams, newest: bool) -> Mask:
    rows, cols = count_rooms(shape)
    # A border of two cells that may not be cut, so that the next room is always in the array.
    uncut = np.zeros((len(streams), 2 * rows + 3, 2 * cols + 3), np.uint8)
    uncut[:, 2:-2, 2:-2] = 1
    high, low = streams.draw_uint16((2,)).astype(np.int64).T
    states = ((high << 16) | low) % (2**31 - 2) + 1  # in the range of Lehmer's generator
    find_engine().carve(uncut, states, newest)
    walls = np.ones((len(streams), *shape), np.bool_)
    walls[:, 1 : 2 * rows, 1 : 2 * cols] = uncut.view(np.bool_)[:, 2:-2, 2:-2]
    return walls
