"""`mazevec solve`."""

import json

import click
import numpy as np

from mazevec.api.crossings import maze_along, search_crossing
from mazevec.api.solving import Outcome, search
from mazevec.cli.options import budget_option, read_items, reading_options, strategy_option
from mazevec.cli.terminal import note, note_if_not_optimal
from mazevec.errors import BudgetExceeded, MazeError
from mazevec.formats.options import Options
from mazevec.model.faces import Crossing
from mazevec.model.maze import Maze, draw_text, grid_of
from mazevec.model.solution import Solution
from mazevec.model.thin import ThinMaze, searched


@click.command()
@click.argument("file", default="-")
@strategy_option
@budget_option
@click.option("--path", is_flag=True, help="Add a line of moves, such as RR(DR)D.")
@click.option("--show", is_flag=True, help="Add the maze, with + on the path.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object per maze.")
@reading_options
def solve(
    file: str,
    strategy: str,
    budget: int | None,
    path: bool,
    show: bool,
    as_json: bool,
    options: Options,
) -> None:
    """Print the fewest steps, or -1, for each maze in FILE or on standard input.

    Where a move may cost other than 1, print the least cost.
    """
    if show and as_json:
        raise click.UsageError("--show and --json cannot be combined")
    note_if_not_optimal(strategy)
    # The cells that `backtrack` reached but that are not on its path are shown as dead ends.
    watch = show and strategy == "backtrack"
    for index, maze in enumerate(read_items(file, options)):
        grid = maze.grid if isinstance(maze, Crossing) else grid_of(maze)
        if show and len(grid.shape) == 3:
            raise MazeError("--show draws two dimensions, not a volume; --path gives the moves")
        try:
            if isinstance(maze, Crossing):
                outcome = search_crossing(
                    maze, strategy, path=path or show, budget=budget, watch=watch
                )
            else:
                outcome = search(maze, strategy, path=path or show, budget=budget, watch=watch)
        except BudgetExceeded as error:
            raise BudgetExceeded(f"{maze.name}, maze {index}: {error}") from None
        found = outcome.to_solution(maze.name, index)
        has_costs = bool(grid.costs) or not grid.rules.unit
        if as_json:
            click.echo(_to_json(found, has_costs))
        elif has_costs and outcome.steps >= 0:
            click.echo(f"{outcome.cost:.10g}")
        else:
            click.echo(outcome.steps)
        if path and not as_json:
            click.echo(found.moves or "")
            if isinstance(maze, Crossing) and found.path is not None:
                first, last = map(tuple, found.path[[0, -1]].tolist())
                note(f"the path runs from {first} to {last}")
        if show:
            click.echo(_draw(maze, outcome))


def _to_json(found: Solution, has_costs: bool) -> str:
    names = ("steps", "path", "moves", "strategy", "expanded", "source", "index", "error")
    fields = {name: getattr(found, name) for name in names}
    if has_costs:
        fields["cost"] = -1 if found.steps == -1 else found.cost  # JSON has no infinity
    return json.dumps(fields, default=lambda array: array.tolist())


def _draw(maze: Maze | Crossing, outcome: Outcome) -> str:
    if isinstance(maze, Crossing):
        if outcome.path is None:
            return "\n".join(map("".join, np.where(maze.grid.unpack(), "#", ".")))
        maze = maze_along(maze, outcome.path)
    dead_ends = [] if outcome.reached is None else [("x", outcome.reached)]
    cells = outcome.path
    if cells is None:
        path = []
    elif isinstance(maze, ThinMaze):  # its drawing has a position between every two cells
        path = [("+", tuple(marked.T)) for marked in (2 * cells, cells[:-1] + cells[1:])]
    else:
        path = [("+", tuple(cells.T))]
    return draw_text(searched(maze), *dead_ends, *path)
