"""`mazevec solve`."""

import json

import click

from mazevec.cli.options import budget_option, read_mazes, reading_options, strategy_option
from mazevec.cli.terminal import note_if_not_optimal
from mazevec.errors import BudgetExceeded
from mazevec.formats.options import Options
from mazevec.model.maze import Maze, draw_text, grid_of
from mazevec.model.solution import Solution
from mazevec.solver import search, to_solution
from mazevec.strategies.contract import Outcome, Scratch

# Loading Numba takes about a second, and SciPy a third of one. A command that runs once loads
# each only for work that repays it.
_NUMBA_SECONDS = 1.0
_SCIPY_CELLS = 512 * 512


def _seconds_without_numba(maze: Maze, strategy: str) -> float:
    """A rough guess. NumPy's help begins on grids of some size, and only `auto` gets any."""
    cells = grid_of(maze).cells
    return 3e-7 * min(cells, 1 << 16) + 1.2e-7 * cells if strategy == "auto" else 8e-7 * cells


@click.command()
@click.argument("file", default="-")
@strategy_option
@budget_option
@click.option("--path", is_flag=True, help="Add a line of moves: U, D, L and R.")
@click.option("--show", is_flag=True, help="Add the maze, with + on the path.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a maze.")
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
    """Print the fewest steps, or -1, for each maze in FILE or on standard input."""
    if show and as_json:
        raise click.UsageError("--show and --json cannot be combined")
    note_if_not_optimal(strategy)
    seconds, grid = 0.0, None
    scratch: Scratch = {}
    for index, maze in enumerate(read_mazes(file, options)):
        seconds += _seconds_without_numba(maze, strategy)
        compile = seconds > _NUMBA_SECONDS
        small = strategy == "auto" and not compile and grid_of(maze).cells <= _SCIPY_CELLS
        if grid_of(maze) is not grid:
            grid, scratch = grid_of(maze), {}
        chosen = "frontier" if small else strategy
        try:
            outcome = search(
                maze, chosen, path=path or show, budget=budget, compile=compile, scratch=scratch
            )
        except BudgetExceeded as error:
            raise BudgetExceeded(f"{maze.name}, maze {index}: {error}") from None
        found = to_solution(outcome, maze.name, index)
        click.echo(_to_json(found) if as_json else found.steps)
        if path and not as_json:
            click.echo(found.moves or "")
        if show:
            click.echo(_draw(maze, outcome))


def _to_json(found: Solution) -> str:
    names = ("steps", "path", "moves", "strategy", "expanded", "source", "index", "error")
    return json.dumps({name: getattr(found, name) for name in names}, default=lambda a: a.tolist())


def _draw(maze: Maze, outcome: Outcome) -> str:
    """What `backtrack` reached but left off its way are the dead ends that it gave up."""
    dead_ends = [("x", outcome.reached())] if outcome.strategy == "backtrack" else []
    way = [] if outcome.path is None else [("+", tuple(outcome.path.T))]
    return draw_text(maze, *dead_ends, *way)
