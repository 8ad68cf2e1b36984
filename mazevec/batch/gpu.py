"""What `--device cuda` does in `batch` and `label`. Files are still read on the CPU."""

from collections.abc import Collection
from typing import Any

from mazevec.api.steps import count_steps
from mazevec.errors import MazeError
from mazevec.formats.options import Options
from mazevec.model.grid import Grid
from mazevec.model.items import Endpoint
from mazevec.model.map import map_on
from mazevec.model.maze import Maze, grid_of
from mazevec.model.thin import searched


def check_run(options: Options, flags: Collection[str], here: bool = True) -> None:
    """Raise, before anything is written, unless a GPU can do a run.

    `flags` are those given that it does not serve. Unless `here` is set, the GPUs are a cluster's.
    """
    rules = options.find_rules()
    if unserved := [*flags, *[str(rules)] * (not rules.dilates)]:
        raise MazeError(
            f"--device cuda cannot do {' or '.join(unserved)}; leave it out to use the CPU"
        )
    if here:  # only a search shows that the kernels compile and run
        count_steps([[0]], (0, 0), (0, 0), device="cuda")


def count_rows(grid: Grid, starts: Endpoint, goals: Endpoint) -> Any:
    """Return the steps for rows of a start and a goal."""
    return count_steps(map_on(grid.afresh()), starts, goals, on_wall="unreachable", device="cuda")


def count_maze(maze: Maze) -> int:
    """Return the steps of one maze."""
    plain = searched(maze)
    ground = map_on(grid_of(plain).afresh())
    steps: int = count_steps(ground, plain.start, plain.goal, device="cuda")
    return steps if plain is maze else steps // 2
