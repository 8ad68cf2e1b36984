"""Whether a command that runs once should load Numba at all."""

import itertools
from collections.abc import Iterator

from mazevec.errors import MazeError
from mazevec.model.maze import Maze, grid_of

_NUMBA_SECONDS = 1.0  # to import it and load a cached kernel
_CALL_SECONDS = 5e-5  # of even the smallest search, which also bounds the mazes read ahead


def weigh_numba(mazes: Iterator[Maze], strategy: str) -> tuple[bool, Iterator[Maze]]:
    """Say whether the mazes repay loading Numba, and return an iterator over them all.

    It reads ahead until that is clear, and so decides before the first search. Other kernels choose
    other paths among equally short ones, so a run must not change its mind.
    """
    ahead, seconds = [], 0.0
    try:
        for maze in mazes:
            ahead.append(maze)
            seconds += _guess_seconds_without_numba(maze, strategy)
            if seconds > _NUMBA_SECONDS:
                return True, itertools.chain(ahead, mazes)
    except MazeError as error:
        return False, _then_raise(ahead, error)
    return False, iter(ahead)


def _then_raise(mazes: list[Maze], error: MazeError) -> Iterator[Maze]:
    yield from mazes
    raise error


def _guess_seconds_without_numba(maze: Maze, strategy: str) -> float:
    """NumPy's help begins on grids of some size, and only `auto` gets any."""
    grid = grid_of(maze)
    cells = grid.cells * len(grid.moves) / 4
    if strategy != "auto":
        return _CALL_SECONDS + 8e-7 * cells
    each = 1.2e-7 if grid.rules.unit else 4e-7
    return _CALL_SECONDS + 3e-7 * min(cells, 1 << 16) + each * cells
