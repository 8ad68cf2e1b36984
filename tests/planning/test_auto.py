"""What `auto` does where its first choice would be slow, and that a run keeps to one choice."""

from pathlib import Path

import numpy as np
import pytest

import mazevec as mv
from mazevec.backends.scipy import frontier
from tests.engines import name_kernel, needs_core


def comb(side):
    walls = np.ones((side, side), bool)
    walls[0] = walls[:, ::2] = False
    return mv.Maze(walls, (side - 1, 0), (side - 1, side - 2))


def rim(side):
    """One corridor round the edge, like the outer turn of a spiral."""
    walls = np.zeros((side, side), bool)
    walls[1:-1, 1:-1] = walls[1, 0] = True
    return mv.Maze(walls, (0, 0), (2, 0))


@pytest.mark.usefixtures("scipy_engine")
@pytest.mark.parametrize("side", [500, 1100])
@pytest.mark.parametrize("make", [comb, rim])
def test_a_winding_path_is_not_counted_by_scanning_the_grid(make, side):
    plain = make(side)
    maze = mv.Maze(plain.walls, plain.start, plain.goal, movement="king")
    counted, traced = (mv.solve(maze, path=path) for path in (False, True))
    assert (counted.steps, counted.strategy) == (traced.steps, "frontier")
    assert counted.expanded <= 2.1 * traced.expanded


@pytest.mark.usefixtures("scipy_engine")
def test_near_goals_in_a_stack_fill_no_fields(monkeypatch):
    work, spread = [], frontier.Wave.spread
    monkeypatch.setattr(
        frontier.Wave, "spread", lambda *given, **more: work.append(spread(*given, **more))
    )
    stack = [mv.generate("snake", 300).walls] * 20
    assert mv.count_steps(stack, (0, 0), (1, 0)).tolist() == [1] * 20
    assert 0 < sum(work) <= 100


@needs_core
@pytest.mark.parametrize(
    ("kind", "movement", "last"),
    [
        ("caves", "octile", "jumps"),
        ("random20", "octile", "fringe"),
        ("dfs", "octile", "corridors"),
        ("snake", "king", "jumps"),
        ("dfs", "king", "queue"),
        ("random35", "king", "bands"),
    ],
)
def test_the_kernel_for_diagonals_depends_on_the_map(kind, movement, last):
    maze = mv.generate(kind, 201)
    maze = mv.Maze(maze.walls, maze.start, maze.goal, movement=movement)
    assert mv.solve(maze).cost == mv.solve(maze, strategy="dijkstra").cost
    assert name_kernel(maze) == last


@needs_core
@pytest.mark.parametrize(("kind", "kernel"), [("rooms", "cost-tiles"), ("dfs", "buckets")])
def test_without_costs_the_tiles_give_up_in_corridors(kind, kernel):
    plain = mv.generate(kind, 201)
    maze = mv.Maze(mv.Map(plain.walls, spacing=(2, 3)), plain.start, plain.goal)
    assert name_kernel(maze) == kernel
    assert mv.solve(maze).cost == mv.solve(maze, strategy="dijkstra").cost


@needs_core
@pytest.mark.parametrize("movement", ["king", "octile"])
def test_a_straight_path_on_a_torus_expands_few_cells(movement):
    torus = mv.Map(np.zeros((500, 500), bool), wrap=True, movement=movement)
    found = mv.solve(mv.Maze(torus, (0, 0), (400, 300)))
    assert (found.steps, found.expanded) == (200, 200)


def test_costs_that_vanish_in_the_sum_still_give_a_path():
    costs = np.full((9, 9), 1e-30)
    costs[:, 2] = costs[:, 6] = 1e30
    maze = mv.Maze(mv.Map(costs=costs))
    found = mv.solve(maze, path=True)
    assert (found.cost, mv.check_path(maze, found.path).optimal) == (2e30, True)
    assert mv.cost_field(maze.map, (0, 0))[8, 8] == 2e30


def test_a_file_of_one_maze_many_times_has_one_path(cli):
    maze = mv.generate("random20", 200)
    Path("many.txt").write_text(f"200 200\n{maze}\n" * 80)
    lines = cli("solve", "many.txt", "--path").stdout.splitlines()
    assert (len(lines), len({*lines})) == (160, 2)


def test_no_answer_is_lost_before_a_bad_maze(cli):
    result = cli("solve", input="1 2\nSG\n1 3\nS?G\n")
    assert (result.exit_code, result.stdout) == (2, "1\n")
