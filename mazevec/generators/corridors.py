"""Mazes of passages one cell wide. Rooms lie at odd rows and columns, so odd sizes fit best."""

import functools

import numpy as np

from mazevec.errors import MazeError
from mazevec.generators.random_streams import RandomStreams
from mazevec.model.masks import Mask
from mazevec.planning.engines import find_engine


def dfs(shape: tuple[int, int], dice: RandomStreams) -> Mask:
    """A perfect maze of long, winding passages."""
    return _grow_trees(shape, dice, newest=True)


def prim(shape: tuple[int, int], dice: RandomStreams) -> Mask:
    """A perfect maze of many short dead ends."""
    return _grow_trees(shape, dice, newest=False)


def braid(shape: tuple[int, int], dice: RandomStreams) -> Mask:
    """A `dfs` maze in which each dead end is knocked through, so that there are many ways."""
    walls, (rows, cols) = dfs(shape, dice), count_rooms(shape)
    corners = (0, 1), (2, 1), (1, 0), (1, 2)
    sides = [walls[:, top::2, left::2][:, :rows, :cols] for top, left in corners]
    closed = np.array(sides)
    waiting = closed.sum(axis=0, dtype=np.uint8) == 3
    closed[0, :, 0] = closed[1, :, -1] = closed[2, ..., 0] = closed[3, ..., -1] = False  # the edge
    rolls = (dice.roll((4, rows, cols)) | 1).swapaxes(0, 1) * closed
    highest = functools.reduce(np.maximum, rolls)
    for side, own, is_closed in zip(sides, rolls, closed, strict=True):
        chosen = waiting & is_closed & (own == highest)
        waiting ^= chosen  # the first of equal rolls wins
        side &= ~chosen
    return walls


def snake(shape: tuple[int, int], dice: RandomStreams) -> Mask:
    """One passage that runs down and up through every second column: the longest way there is."""
    walls = np.zeros((len(dice), *shape), np.bool_)
    walls[:, :-1, 1::4] = walls[:, 1:, 3::4] = True
    return walls


def count_rooms(shape: tuple[int, int]) -> tuple[int, int]:
    """Return the rows and columns of rooms in a `dfs`, `prim` or `braid` maze."""
    rows, cols = (shape[0] - 1) // 2, (shape[1] - 1) // 2
    if not (rows and cols):
        raise MazeError(f"this kind of maze needs at least 3x3 cells, not {shape[0]}x{shape[1]}")
    return rows, cols


def _grow_trees(shape: tuple[int, int], dice: RandomStreams, newest: bool) -> Mask:
    rows, cols = count_rooms(shape)
    # Two closed cells all round, so that a look at the next room never leaves the grid.
    uncut = np.zeros((len(dice), 2 * rows + 3, 2 * cols + 3), np.uint8)
    uncut[:, 2:-2, 2:-2] = 1
    high, low = dice.roll((2,)).astype(np.int64).T
    find_engine().carve(uncut, (high << 16 | low) % (2**31 - 2) + 1, newest)
    walls = np.ones((len(dice), *shape), np.bool_)
    walls[:, 1 : 2 * rows, 1 : 2 * cols] = uncut.view(np.bool_)[:, 2:-2, 2:-2]
    return walls
