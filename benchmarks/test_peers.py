"""mazevec against its peers. Its clock starts at a plain boolean array, on one thread."""

from functools import partial

import numpy as np
import pytest

import mazevec as mv
from benchmarks.conftest import without_numba
from benchmarks.rivals import as_field, installed
from benchmarks.workloads import FAMILIES, SCENARIOS, STACK_FAMILIES, small_stack


def answer(rival, work):
    """Return a rival's steps for `work`, which lists grids in its own type, each with queries."""
    solvers = ((rival.steps(own), pairs) for own, pairs in work)
    return [solver(*pair) for solver, pairs in solvers for pair in pairs]


def ours(call):
    return {"mazevec": call, "without Numba": without_numba(call)}


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("family", FAMILIES)
def test_path(race, family, seed):
    maze = mv.generate(family, 1024, seed=seed)
    walls, start, goal = maze.walls.copy(), maze.start, maze.goal
    calls = ours(lambda: len(mv.solve(mv.Maze(walls, start, goal), path=True).path) - 1)
    for name, rival in installed("steps").items():
        if not (rival.slow and seed):
            calls[name] = partial(answer, rival, [(rival.convert(walls), [(start, goal)])])
    assert len(set(np.hstack(list(race(calls, table="paths", row=family).values())))) == 1


def race_counts(race, call, queries, grids, every, **info):
    """`grids` lists each grid with its queries. A slow rival takes one grid in `every`."""
    calls, shares = ours(lambda: call(workers=1)), {}

    for name, rival in installed("steps").items():
        shares[name] = every if rival.slow else 1
        work = [(rival.convert(walls), pairs) for walls, pairs in grids[:: shares[name]]]
        calls[name] = partial(answer, rival, work)
    answers = race(calls, items={name: queries / shares.get(name, 1) for name in calls}, **info)
    for name, found in answers.items():
        assert np.array_equal(found, answers["mazevec"][:: shares.get(name, 1)]), name


@pytest.mark.parametrize("name", SCENARIOS)
def test_queries(race, data, name):
    mazes = list(mv.read_all(data / "movingai" / f"{name}.map.scen"))
    pairs = [
        (mazes[k].start, mazes[k].goal) for k in np.linspace(0, len(mazes) - 1, 200, dtype=int)
    ]
    walls, (starts, goals) = mazes[0].walls.copy(), np.transpose(pairs, (1, 0, 2))
    call = partial(mv.count_steps, walls, starts, goals)
    race_counts(race, call, len(pairs), [(walls, pairs)], 1, table="queries", row=name)


@pytest.mark.parametrize("family", STACK_FAMILIES)
def test_stack(race, family):
    stack, starts, goals = small_stack(family)
    pairs = zip(map(tuple, starts.tolist()), map(tuple, goals.tolist()), strict=True)
    grids = [(walls, [pair]) for walls, pair in zip(stack, pairs, strict=True)]
    call = partial(mv.count_steps, stack, starts, goals)
    race_counts(race, call, len(stack), grids, 20, table="stack", row=family)


@pytest.mark.parametrize("family", FAMILIES)
def test_field(race, family):
    maze = mv.generate(family, 1024)
    walls = maze.walls.copy()
    calls = ours(partial(mv.distance_field, walls, maze.start, workers=1))
    for name, rival in installed("field").items():
        calls[name] = partial(rival.field, rival.convert(walls), maze.start)
    answers = race(calls, table="fields", row=family)
    for name, found in answers.items():
        assert np.array_equal(as_field(found), answers["mazevec"]), name
