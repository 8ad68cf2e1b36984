"""The name by which pickles of release 0.1.0 make a `Maze`."""

import numpy as np

from mazevec.model.arguments import Cell
from mazevec.model.grid import Grid
from mazevec.model.maze import Maze, maze_on


def _restore(bits: bytes, shape: tuple[int, int], start: Cell, goal: Cell, name: str) -> Maze:
    return maze_on(Grid(np.frombuffer(bits, np.uint64), shape), start, goal, name)
