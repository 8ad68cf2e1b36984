"""Paths on plain mazes. mazevec's clock starts at a plain boolean array, on one thread."""

from functools import partial

import numpy as np
import pytest

import mazevec as mv
from benchmarks import plain_bfs
from benchmarks.conftest import OnScipy
from benchmarks.peers import as_steps, find_paths, installed
from benchmarks.workloads import (
    FAMILIES,
    SCENARIOS,
    as_arrays,
    make_stack,
    split_stack,
    spread_queries,
)

MAZES = {30: 1_000, 128: 128, 1024: 16}  # that are solved one by one, by side
STACKED = {30: 2_000, 64: 600, 128: 200, 256: 64}


def race_paths(race, ours, plain, work, table, row, *, with_scipy=True):
    """`work` lists each map with its queries. Every call must return a shortest path for each."""
    calls = {"mazevec": ours, "Numba BFS": plain}
    calls |= {name: find_paths(name, work) for name in installed("nano-astar", "pyastar2d")}
    if with_scipy:
        calls["SciPy engine"] = OnScipy(ours)
    mazes = [mv.Maze(grid_map, *pair) for grid_map, pairs in work for pair in pairs]
    answers = race(calls, table, row, len(mazes))
    for name, paths in answers.items():
        assert as_steps(paths) == as_steps(answers["Numba BFS"]), name
    for name in answers.keys() & {"mazevec", "SciPy engine"}:
        assert all(found.valid for found in map(mv.check_path, mazes[::7], [*answers[name]][::7]))


def list_work(stack):
    return [(mv.Map(walls), [(start, goal)]) for walls, start, goal in split_stack(stack)]


def race_one_by_one(race, stack, table, row):
    mazes = split_stack(stack)
    race_paths(
        race,
        lambda: [mv.solve(mv.Maze(*given), path=True).path for given in mazes],
        lambda: [plain_bfs.find_path(*given) for given in mazes],
        list_work(stack),
        table,
        row,
    )


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("side", MAZES)
def test_random_endpoints(race, side, family):
    race_one_by_one(race, make_stack(family, side, MAZES[side]), f"path {side}", family)


@pytest.mark.parametrize("family", FAMILIES)
def test_one_call_on_an_array(race, family):
    stack = make_stack(family, 1024, MAZES[1024])
    mazes = split_stack(stack)
    race_paths(
        race,
        lambda: [mv.find_paths(*given)[0] for given in mazes],
        lambda: [plain_bfs.find_path(*given) for given in mazes],
        list_work(stack),
        "array 1024",
        family,
        with_scipy=False,
    )


@pytest.mark.parametrize("family", FAMILIES)
def test_far_corners(race, family):
    stack = as_arrays([mv.generate(family, 1024, seed=seed) for seed in range(3)])
    race_one_by_one(race, stack, "far corners", family)


@pytest.mark.parametrize("name", SCENARIOS)
def test_queries(race, data, name):
    walls, pairs = spread_queries(data, name)
    starts, goals = np.transpose(pairs, (1, 0, 2)).copy()
    ours = partial(mv.find_paths, walls, starts, goals, workers=1)
    plain = partial(plain_bfs.find_paths, walls[None], starts, goals)
    race_paths(race, ours, plain, [(mv.Map(walls), pairs)], "queries", name)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("side", STACKED)
def test_stack(race, side, family):
    stack = make_stack(family, side, STACKED[side])
    ours, plain = partial(mv.find_paths, *stack, workers=1), partial(plain_bfs.find_paths, *stack)
    race_paths(race, ours, plain, list_work(stack), f"stack {side}", family, with_scipy=side == 30)


@pytest.mark.parametrize("family", FAMILIES)
def test_counts(race, family):
    """The peers have no part in this, since they cannot count steps without making a path."""
    stack = make_stack(family, 30, 20_000)
    calls = {
        "mazevec": partial(mv.count_steps, *stack, workers=1),
        "Numba BFS": partial(plain_bfs.count_steps, *stack),
    }
    answers = race(calls, "counts", family, len(stack[0]))
    assert np.array_equal(*answers.values())
