"""Mazes of passages one cell wide. Rooms lie at odd rows and columns, so odd sizes fit best."""

import numpy as np

from mazevec.errors import MazeError
from mazevec.generators.dice import Dice
from mazevec.model.masks import Mask
from mazevec.planning.engines import find_engine


def dfs(shape: tuple[int, int], dice: Dice) -> Mask:
    """A perfect maze of long, winding passages."""
    return _grow_tree(shape, dice, newest=True)


def prim(shape: tuple[int, int], dice: Dice) -> Mask:
    """A perfect maze of many short dead ends."""
    return _grow_tree(shape, dice, newest=False)


def braid(shape: tuple[int, int], dice: Dice) -> Mask:
    """A `dfs` maze in which each dead end is knocked through, so that there are many ways."""
    walls = dfs(shape, dice)
    rows, cols = (shape[0] - 1) // 2, (shape[1] - 1) // 2
    sides = [walls[top::2, left::2][:rows, :cols] for top, left in ((0, 1), (2, 1), (1, 0), (1, 2))]
    closed = np.array(sides)
    dead_end = closed.sum(axis=0) == 3
    closed[0, 0] = closed[1, -1] = closed[2, :, 0] = closed[3, :, -1] = False  # the outer wall
    choice = np.where(closed, dice.roll(closed.shape) | 1, 0).argmax(axis=0)
    for number, side in enumerate(sides):
        side[dead_end & closed[number] & (choice == number)] = False
    return walls


def snake(shape: tuple[int, int], dice: Dice) -> Mask:
    """One passage that runs down and up through every second column: the longest way there is."""
    walls = np.zeros(shape, np.bool_)
    walls[:-1, 1::4] = walls[1:, 3::4] = True
    return walls


def _grow_tree(shape: tuple[int, int], dice: Dice, newest: bool) -> Mask:
    rows, cols = (shape[0] - 1) // 2, (shape[1] - 1) // 2
    if not (rows and cols):
        raise MazeError(f"this kind of maze needs at least 3x3 cells, not {shape[0]}x{shape[1]}")
    # Two closed cells all round, so that a look at the next room never leaves the array.
    uncut = np.zeros((2 * rows + 3, 2 * cols + 3), np.uint8)
    uncut[2:-2, 2:-2] = 1
    high, low = dice.roll((2,)).tolist()
    state = (high << 16 | low) % (2**31 - 2) + 1
    width = uncut.shape[1]
    find_engine().carve(uncut.reshape(-1), width, 2 * width + 2, state, newest)
    walls = np.ones(shape, np.bool_)
    walls[1 : 2 * rows, 1 : 2 * cols] = uncut[2:-2, 2:-2]
    return walls
