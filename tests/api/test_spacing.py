"""Cells of any size, through every call and strategy."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest

import mazevec as mv
from mazevec.api.solving import search
from mazevec.comparison.peers import PEERS
from mazevec.model.maze import grid_of
from mazevec.planning.strategies import list_supporting
from tests import oracle

LENIENT = {"on_wall": "unreachable"}
spaced_kinds = pytest.mark.parametrize(
    "rules", [r for r in oracle.list_rules() if r[1].diagonal != "unit"], ids=oracle.name_rules
)


def spaced_maps(rules, shape, layers=()):
    rng = np.random.default_rng(0)
    for spacing in (rng.uniform(0.3, 9, rules[0]), (40, 4, 3)[-rules[0] :], 0.25):
        yield rng, mv.Map(oracle.random_map(rng, rules, shape, layers), spacing=spacing)


@spaced_kinds
def test_every_strategy_that_supports_the_map(rules):
    for rng, grid_map in spaced_maps(rules, (11, 14) if rules[0] == 2 else (4, 5, 6)):
        start, *goals = rng.choice(np.argwhere(~grid_map.walls), 5)
        field = oracle.costs(grid_map, [start])
        for maze in (mv.Maze(grid_map, start, goal) for goal in goals):
            able = list_supporting(grid_of(maze).rules)
            general = {"auto", "astar", "greedy", "bidirectional", "dijkstra"}
            assert {*able} == general or grid_of(maze).rules.uniform
            for name in general:
                found, in_python = (search(maze, name, path=True, plain=p) for p in (False, True))
                assert name == "auto" or found.to_solution() == in_python.to_solution()
                for each in (found, in_python) if name != "greedy" else ():
                    assert each.cost == pytest.approx(field[maze.goal], rel=1e-12)
                    if each.steps >= 0:
                        oracle.assert_priced(maze, each.to_solution())
                        assert mv.check_path(maze, each.path).optimal


@spaced_kinds
@pytest.mark.usefixtures("either_engine")
def test_the_array_calls(rules):
    shape = (8, 9) if rules[0] == 2 else (3, 4, 5)
    for rng, stack in spaced_maps(rules, shape, (5,)):
        starts, goals = (oracle.random_cells(rng, shape, 5) for _ in range(2))
        maps = oracle.split(stack)
        fields = np.array(list(map(oracle.costs, maps, starts[:, None])))
        best, options = fields[np.arange(5), *goals.T], {"rtol": 1e-12}
        np.testing.assert_allclose(mv.cost_field(stack, starts, **LENIENT), fields, **options)
        np.testing.assert_allclose(mv.least_cost(stack, starts, goals, **LENIENT), best, **options)
        table = mv.distance_matrix(stack, starts[:, None], goals[:, None], **LENIENT)
        np.testing.assert_allclose(table.ravel(), best, **options)
        limit = 1.0001 * np.median(fields[fields < np.inf]) / 2
        near = mv.cost_field(stack, starts, limit=limit, **LENIENT)
        np.testing.assert_allclose(near, np.where(fields <= limit, fields, np.inf), **options)
        one, every = (mv.path_mask(stack, starts, goals, every=e, **LENIENT) for e in (False, True))
        assert (every >= one).all()
        verdicts = mv.check_masks(stack, starts, goals, one, **LENIENT)
        assert np.array_equal(verdicts.optimal, best < np.inf)


@pytest.mark.usefixtures("either_engine")
def test_ties_survive_rounding_and_a_limit_reaches_past_small_cells():
    grid_map = mv.Map(np.zeros((30, 40)), spacing=(0.1, 0.7))
    assert mv.path_mask(grid_map, (0, 0), (29, 39), every=True).all()
    assert mv.best_moves(grid_map, (29, 39))[[1, 3], :-1, :-1].all()
    assert (mv.cost_field(grid_map, (0, 0), limit=2.05)[:, 0] < np.inf).sum() == 21


def test_a_map_keeps_its_spacing():
    grid_map = mv.Map([[0, 0], [0, 0]], spacing=(20, 30))
    assert (grid_map.spacing, mv.Map([[0]]).spacing) == ((20, 30), (1, 1))
    assert repr(grid_map) == "<Map 2x2, spacing 20 by 30>"
    assert pickle.loads(pickle.dumps(grid_map)) == grid_map != mv.Map(grid_map, spacing=(30, 20))
    assert mv.Map(grid_map, spacing=1) == mv.Map(grid_map.walls)
    assert mv.least_cost(mv.Map(grid_map, costs=[[2, 2], [2, 2]]), (0, 0), (1, 1)) == 100
    assert mv.least_cost(grid_map, (0, 0), (1, 1), movement="octile") == np.hypot(20, 30)
    assert mv.count_steps(mv.Map(grid_map, movement="king", spacing=1), (0, 0), (1, 1)) == 1
    assert mv.diameter(grid_map) == 2


@pytest.mark.parametrize(
    "spacing", [0, -1, np.nan, np.inf, 1e40, (1, 2, 3), (), "2", "file", True, [[1, 2]], (1, None)]
)
def test_a_bad_spacing(spacing):
    with pytest.raises(mv.MazeError, match="spacing"):
        mv.Map([[0, 0]], spacing=spacing)


def test_what_does_not_support_a_spacing_says_so():
    grid_map = mv.Map([[0, 0]], spacing=(2, 3))
    with pytest.raises(mv.MazeError, match=r"has spacing; use least_cost or cost_field"):
        mv.count_steps(grid_map, (0, 0), (0, 1))
    with pytest.raises(mv.MazeError, match="jps cannot search spacing"):
        mv.solve(mv.Maze(grid_map), strategy="jps")
    with pytest.raises(mv.MazeError, match="unit diagonals take no spacing"):
        mv.least_cost(grid_map, (0, 0), (0, 1), movement="king")
    with pytest.raises(mv.MazeError, match="no spacing"):
        mv.parse("+---+---+\n| S   G |\n+---+---+", spacing=2)


def test_a_batch_keeps_the_spacing_of_each_maze():
    mazes = [mv.Maze(mv.Map(np.zeros((3, 3)), spacing=1 + k // 20)) for k in range(80)]
    assert [found.cost for found in mv.solve_many(mazes, path=True)] == [
        4 * (1 + k // 20) for k in range(80)
    ]


@pytest.mark.parametrize("movement", ["straight", "octile"])
def test_compare_and_its_peers(movement):
    peers = [name for name, peer in PEERS.items() if peer.is_installed]
    maze, zero = mv.generate("random20", 15), mv.Search.astar(lambda cell, goal: 0)
    rows = mv.compare([maze], ["astar", zero, *peers], spacing=(2, 5), movement=movement, repeats=1)
    least = oracle.costs(mv.Map(maze.map, movement=movement, spacing=(2, 5)), [maze.start])
    assert {row.status for row in rows} <= {"ok", "skipped"}
    assert "csgraph" in {row.strategy for row in rows if row.status == "ok"}
    assert all(r.cost == pytest.approx(least[maze.goal]) for r in rows if r.status == "ok")


def test_the_commands(cli):
    Path("a.txt").write_text("S..\n..G\n\nS..\n.#G\n")
    Path("b.asc").write_text("ncols 3\nnrows 2\ndx 4\ndy 3\n1 1 1\n1 1 1\n")
    assert cli("solve", "a.txt", "--spacing", "3,4").stdout == "11\n11\n"
    assert cli("solve", "b.asc", "--as-costs", "--spacing", "file").output == "11\n"
    assert "--spacing file" in cli("solve", "b.asc", "--as-costs").stderr
    for spacing in ("file", "0", "3,4,5", "wide"):
        result = cli("solve", "a.txt", "--spacing", spacing)
        assert (result.exit_code, "spacing" in result.stderr) == (2, True)

    batch = "batch", "a.txt", "-o", "out.csv"
    cli(*batch, "--spacing", "3,4")
    whole = Path("out.csv").read_text()
    assert whole.splitlines()[1:] == ["a.txt,0,3,11.0,", "a.txt,1,3,11.0,"]
    Path("out.csv").write_text(whole[:-4], newline="")
    assert "other options (--spacing)" in cli(*batch, "--spacing", "4,3", "--resume").stderr
    cli(*batch, "--spacing", "3,4", "--resume")
    assert Path("out.csv").read_text() == whole

    cli("label", "a.txt", "-o", "l.npz", "--spacing", "3,4")
    with np.load("l.npz") as labels:
        assert labels["cost"].tolist() == labels["field"][:, 0, 0].tolist() == [11, 11]
        assert json.loads(labels["meta"].item())["spacing"] == [3, 4]
