"""`auto` against the best named strategy, on other seeds, sizes and orientations."""

from functools import partial

import numpy as np
import pytest

import mazevec as mv
from benchmarks.workloads import FAMILIES

NAMES = ("auto", "detour", "flat-queue", "bidirectional", "astar", "jps")


def turned(maze, way):
    walls, ends = maze.walls, np.array([maze.start, maze.goal])
    if way == "transposed":
        walls, ends = walls.T, ends[:, ::-1]
    elif way == "mirrored":
        walls, ends = walls[:, ::-1], ends * (1, -1) + (0, walls.shape[1] - 1)
    return mv.Maze(walls, *ends)


@pytest.mark.parametrize("goal", ["far", "near", "sealed"])
@pytest.mark.parametrize(
    ("side", "seed", "way"),
    [
        (1024, 0, "plain"),
        (1024, 11, "transposed"),
        (1024, 12, "mirrored"),
        (300, 13, "plain"),
        (2000, 14, "mirrored"),
    ],
)
@pytest.mark.parametrize("family", FAMILIES)
def test_auto(race, family, side, seed, way, goal):
    maze = mv.generate(family, side, seed=seed, solvable=goal != "sealed")
    if goal == "near":
        forty_steps = np.argwhere(mv.distance_field(maze.walls, maze.start) == 40)
        maze = mv.Maze(maze.walls, maze.start, forty_steps[len(forty_steps) // 2])
    maze = turned(maze, way)
    race_all(race, maze, row=family, goal=goal)


@pytest.mark.parametrize("side", [30, 100])
@pytest.mark.parametrize("family", FAMILIES)
def test_small_grids(race, family, side):
    race_all(race, mv.generate(family, side), row=family, goal=f"far, {side} a side")


def race_all(race, maze, **info):
    calls = {name: partial(mv.solve, maze, strategy=name) for name in NAMES}
    answers = race(calls, rounds=9, table="auto", **info)
    assert len({found.steps for found in answers.values()}) == 1
