"""mazevec against its peers. Its clock starts at a plain boolean array, on one thread."""

from functools import partial

import numpy as np
import pytest

import mazevec as mv
from benchmarks.conftest import without_numba
from benchmarks.peers import as_fields, as_steps, fill_fields, find_paths, installed
from benchmarks.workloads import FAMILIES, SCENARIOS, STACK_FAMILIES, small_stack, spread_queries

PATH_PEERS = installed("nano-astar", "pyastar2d", "csgraph", "networkx")
FIELD_PEERS = installed("dijkstra3d", "tcod", "csgraph")
SLOW = "networkx"  # timed on a part of each workload


def ours(call):
    return {"mazevec": call, "without Numba": without_numba(call)}


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("family", FAMILIES)
def test_path(race, family, seed):
    maze = mv.generate(family, 1024, seed=seed)
    walls, start, goal = maze.walls.copy(), maze.start, maze.goal
    calls = ours(lambda: [mv.solve(mv.Maze(walls, start, goal), path=True).path])
    for name in PATH_PEERS:
        if not (name == SLOW and seed):
            calls[name] = find_paths(name, [(maze.map, [(start, goal)])])
    for name, paths in race(calls, table="paths", row=family).items():
        assert mv.check_path(maze, *paths).optimal, name


def race_counts(race, call, queries, grids, every, **info):
    """`grids` lists each map with its queries. The slow peer takes one map in `every`."""
    calls, shares = ours(lambda: call(workers=1)), {SLOW: every}
    calls |= {name: find_paths(name, grids[:: shares.get(name, 1)]) for name in PATH_PEERS}
    answers = race(calls, items={name: queries / shares.get(name, 1) for name in calls}, **info)
    for name, found in answers.items():
        steps = as_steps(found) if name in PATH_PEERS else found
        assert np.array_equal(steps, answers["mazevec"][:: shares.get(name, 1)]), name


@pytest.mark.parametrize("name", SCENARIOS)
def test_queries(race, data, name):
    walls, pairs = spread_queries(data, name)
    call = partial(mv.count_steps, walls, *np.transpose(pairs, (1, 0, 2)))
    race_counts(race, call, len(pairs), [(mv.Map(walls), pairs)], 1, table="queries", row=name)


@pytest.mark.parametrize("family", STACK_FAMILIES)
def test_stack(race, family):
    stack, starts, goals = small_stack(family)
    pairs = zip(map(tuple, starts.tolist()), map(tuple, goals.tolist()), strict=True)
    grids = [(mv.Map(walls), [pair]) for walls, pair in zip(stack, pairs, strict=True)]
    call = partial(mv.count_steps, stack, starts, goals)
    race_counts(race, call, len(stack), grids, 20, table="stack", row=family)


@pytest.mark.parametrize("family", FAMILIES)
def test_field(race, family):
    maze = mv.generate(family, 1024)
    walls = maze.walls.copy()
    calls = ours(lambda: [mv.distance_field(walls, maze.start, workers=1)])
    calls |= {name: fill_fields(name, [(maze.map, maze.start)]) for name in FIELD_PEERS}
    answers = race(calls, table="fields", row=family)
    for name, found in answers.items():
        assert np.array_equal(as_fields(found), answers["mazevec"]), name
