"""Diagonals, costs and volumes against the peers. mazevec's clock includes making the `Map`."""

import math
from functools import partial

import numpy as np
import pytest

import mazevec as mv
from benchmarks import plain_bfs
from benchmarks.peers import as_fields, fill_fields, find_paths, installed
from benchmarks.workloads import (
    COSTS,
    FAMILIES,
    SCENARIOS,
    make_costs,
    make_stack,
    random_endpoints,
    spread_queries,
)
from mazevec.api.verdict import as_cells, find_problem, measure_cost
from mazevec.comparison.peers import PEERS
from mazevec.model.maze import grid_of

PAIRS = 8  # of random endpoints; a row's time is their mean


def cost_of(maze, path):
    if path is None:
        return math.inf
    cells = as_cells(maze, path)
    assert find_problem(maze, cells) is None
    return measure_cost(grid_of(maze), cells)


def race_paths(race, make_map, pairs, names, table, row, *, shared=False, plain=None):
    """Queries that are not `shared` each pay for a map of their own. `plain` is a BFS."""
    groups = [pairs] if shared else [[pair] for pair in pairs]

    def ours():
        maps = ((make_map(), group) for group in groups)
        return [
            mv.solve(mv.Maze(grid_map, *pair), path=True).path
            for grid_map, group in maps
            for pair in group
        ]

    grid_map = make_map()
    peers = {name: find_paths(name, [(grid_map, pairs)]) for name in installed(*names)}
    if plain:
        peers["Numba BFS"] = lambda: [plain(*pair) for pair in pairs]
    answers = race({"mazevec": ours, **peers}, table, row, len(pairs))
    paths = answers.pop("mazevec")
    mazes = [mv.Maze(grid_map, *pair) for pair in pairs]
    costs = list(map(cost_of, mazes, paths))
    for name, found in answers.items():
        theirs = list(map(cost_of, mazes, found))
        rough = name in PEERS and PEERS[name].float32
        assert costs == pytest.approx(theirs, rel=1e-5 if rough else 1e-12), name
        assert np.all(np.less_equal(costs, np.multiply(theirs, 1 + 1e-12))), name


def race_fields(race, ours, work, unreached, table, row, *, plain=None):
    peers = {name: fill_fields(name, work) for name in installed("dijkstra3d")}
    if plain:
        peers["Numba BFS"] = plain
    answers = race({"mazevec": ours, **peers}, table, row, len(work))
    fields = answers.pop("mazevec")
    for found in answers.values():
        theirs = as_fields(found, unreached).reshape(fields.shape)
        np.testing.assert_allclose(fields, theirs, rtol=1e-5)  # dijkstra3d adds up in float32


@pytest.mark.parametrize("name", SCENARIOS)
def test_octile(race, data, name):
    walls, pairs = spread_queries(data, name)
    race_paths(
        race,
        lambda: mv.Map(walls, movement="octile"),
        pairs,
        ("nano-astar", "semita"),
        "octile",
        name,
        shared=True,
    )


@pytest.mark.parametrize("family", FAMILIES)
def test_king_path(race, family):
    maze = mv.generate(family, 1024)
    walls = maze.walls.copy()
    race_paths(
        race,
        lambda: mv.Map(walls, movement="king"),
        random_endpoints(mv.distance_field(walls, maze.start, movement="king") >= 0, PAIRS),
        ("pyastar2d", "dijkstra3d"),
        "king paths",
        family,
        plain=partial(plain_bfs.find_king_path, walls),
    )


@pytest.mark.parametrize("family", ["random20", "dfs"])
def test_king_fields(race, family):
    stack, _, goals = make_stack(family, 32, 20_000)
    maps = (mv.Map(walls, movement="king") for walls in stack)
    race_fields(
        race,
        lambda: mv.distance_field(stack, goals, movement="king", workers=1),
        list(zip(maps, map(tuple, goals.tolist()), strict=True)),
        -1,
        "king fields",
        family,
        plain=partial(plain_bfs.fill_fields, stack, goals, plain_bfs.KING),
    )


@pytest.mark.parametrize("kind", COSTS)
def test_cost_field(race, kind):
    costs, source = make_costs(kind), (300, 400)
    race_fields(
        race,
        lambda: mv.cost_field(mv.Map(costs=costs), source, workers=1),
        [(mv.Map(costs=costs), source)],
        math.inf,
        "cost fields",
        kind,
    )


@pytest.mark.parametrize("kind", COSTS)
def test_cost_path(race, kind):
    costs = make_costs(kind)
    race_paths(
        race,
        lambda: mv.Map(costs=costs),
        random_endpoints(costs > 0, PAIRS),
        ("pyastar2d", "dijkstra3d"),
        "cost paths",
        kind,
    )


def test_volume_field(race):
    walls, source = np.random.default_rng(0).random((160,) * 3) < 0.3, (50, 60, 70)
    walls[source] = False
    race_fields(
        race,
        lambda: mv.distance_field(mv.Map(walls, ndim=3), source, workers=1),
        [(mv.Map(walls, ndim=3), source)],
        -1,
        "volume field",
        "30% walls",
        plain=partial(plain_bfs.fill_volume, walls, source),
    )
