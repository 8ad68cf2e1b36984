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


def check_run(options: Options, flags: Collection[str], local: bool = True) -> None:
    """Raise, before anything is written, unless a GPU can do a run.

    Args:
        options: The reading options.
        flags: The flags that were given and that the GPU does not support.
        local: Whether the run uses this machine's GPU, and not those of a cluster.
    """
    unsupported = list(flags)
    rules = options.find_rules()
    if not rules.dilates:
        unsupported.append(str(rules))
    if any(options.faces):
        unsupported.append("a face as an endpoint")
    if unsupported:
        raise MazeError(
            f"--device cuda cannot do {' or '.join(unsupported)}; leave it out to use the CPU"
        )
    if local:  # only a real search shows that the kernels compile and run
        count_steps([[0]], (0, 0), (0, 0), device="cuda")


def count_rows(grid: Grid, starts: Endpoint, goals: Endpoint) -> Any:
    """Return the number of steps from each start to its goal."""
    return count_steps(map_on(grid.afresh()), starts, goals, on_wall="unreachable", device="cuda")


def count_maze(maze: Maze) -> int:
    """Return the number of steps in one maze."""
    plain = searched(maze)
    grid_map = map_on(grid_of(plain).afresh())
    steps: int = count_steps(grid_map, plain.start, plain.goal, device="cuda")
    # A maze with walls between its cells is searched on a grid where each move is two steps.
    return steps if plain is maze else steps // 2
