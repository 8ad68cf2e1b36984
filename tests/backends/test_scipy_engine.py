"""The kernels behind `auto` for large plain mazes without the core."""

import dataclasses

import numpy as np
import pytest

import mazevec as mv
from mazevec.backends.jobs import UNFINISHED, Query
from mazevec.backends.scipy import order, rows
from mazevec.model.items import UNLIMITED
from mazevec.model.maze import endpoints_of, grid_of
from tests import oracle

pytestmark = pytest.mark.usefixtures("scipy_engine")


@pytest.mark.parametrize("kernel", [rows, order], ids=["rows", "order"])
@pytest.mark.parametrize("shape", [(1, 40), (40, 1), (2, 2), (9, 29), (7, 63), (8, 64), (21, 65)])
def test_against_the_oracle(kernel, shape):
    rng = np.random.default_rng(0)
    for density in np.linspace(0, 0.45, 40):
        walls = rng.random(shape) < density
        indices = rng.choice(walls.size, 2, replace=False)
        walls.flat[indices] = False
        maze = mv.Maze(walls, *np.transpose(np.unravel_index(indices, shape)))
        found = kernel.search(Query(grid_of(maze), *endpoints_of(maze), True, UNLIMITED, False))
        field, reached = oracle.distances(walls, [maze.goal]), found.reached()
        assert found.steps == field[maze.start]
        assert found.expanded == np.count_nonzero(reached)
        if found.steps < 0:
            assert np.array_equal(reached, field >= 0)
        else:
            assert mv.check_path(maze, found.path).optimal
            assert reached[tuple(found.path.T)].all()
            assert (field[reached] >= 0).all()


@pytest.mark.parametrize(("kind", "calls"), [("empty", 0), ("random20", 0), ("dfs", 1)])
def test_only_corridors_go_to_scipy(monkeypatch, kind, calls):
    built, build = [], order._build_graph
    monkeypatch.setattr(order, "_build_graph", lambda grid: built.append(1) or build(grid))
    maze = mv.generate(kind, 301)
    found = mv.solve(maze, path=True)
    oracle.assert_walkable(maze, found)
    assert (found.steps, found.strategy) == (
        oracle.steps(maze.walls, maze.start, maze.goal),
        "auto",
    )
    assert len(built) == calls


def test_a_near_goal_costs_little_and_a_budget_holds():
    walls = np.zeros((2000, 2000), bool)
    assert mv.solve(mv.Maze(walls, (900, 900), (903, 904))).expanded == 4 * 5
    with pytest.raises(mv.BudgetExceeded):
        mv.solve(mv.Maze(walls), budget=1000)


def test_a_maze_has_the_same_solution_alone_and_in_a_batch(tmp_path):
    mazes = [mv.generate(kind, 128) for kind in ("random20", "dfs", "caves", "snake", "empty")]
    walls, starts, goals = zip(*((m.walls, m.start, m.goal) for m in mazes), strict=True)
    np.savez(tmp_path / "s.npz", walls=walls, start=starts, goal=goals)
    alone = [mv.solve(maze, path=True) for maze in mazes]
    for items in (mazes, [tmp_path / "s.npz"]):
        together = mv.solve_many(items, path=True)
        assert [dataclasses.replace(one, source=None, index=None) for one in together] == alone


def test_a_flood_detects_corridors_before_its_limit_on_visits(monkeypatch):
    maze = mv.Maze(mv.generate("snake", 513).walls, (256, 0), (256, 512))
    query = Query(grid_of(maze), *endpoints_of(maze), False, UNLIMITED, True)
    early = rows.search(query)
    monkeypatch.setattr(rows, "_FIRST_CHECK", np.inf)
    late = rows.search(query)
    assert early.steps == late.steps == UNFINISHED
    assert early.expanded < late.expanded


@pytest.mark.usefixtures("scipy_engine")
@pytest.mark.parametrize("movement", ["straight", "octile"])
def test_ties_do_not_depend_on_the_rest_of_a_stack(movement):
    costs = np.random.default_rng(0).integers(1, 3, (6, 12, 13))
    goals = [(0, 0), (11, 12), (0, 12)]
    stack = mv.Map(costs=costs, movement=movement)
    flows = mv.flow_field(stack, [goals] * len(costs))
    paths = mv.find_paths(stack, goals[0], goals[1])
    for layer, own in enumerate(costs):
        single = mv.Map(costs=own, movement=movement)
        flow = mv.flow_field(single, goals)
        assert np.array_equal(flows.goal[layer], flow.goal)
        assert np.array_equal(flows.move[layer], flow.move)
        assert np.array_equal(paths[layer], mv.find_paths(single, goals[0], goals[1])[0])


@pytest.mark.usefixtures("scipy_engine")
@pytest.mark.filterwarnings("error")
def test_choosing_endpoints_raises_no_warning():
    walls, starts, goals = mv.generate_stack("random35", 20, 4)
    assert (mv.count_steps(walls, starts, goals) > 0).all()
