"""Small calls that between them run every compiled kernel, with every signature that it has."""

from collections.abc import Callable
from functools import partial

import numpy as np

from mazevec.api.fields import cost_field
from mazevec.api.solving import solve
from mazevec.api.steps import least_cost
from mazevec.model.map import Map
from mazevec.model.maze import Maze
from mazevec.planning.plan import run_kernel


def list_exercises() -> list[tuple[str, Callable[[], object]]]:
    """Return each call with a label."""
    plain = Map(np.zeros((3, 3), np.bool_))
    octile = Map(plain, movement="octile")
    searches = {
        "detour": plain,
        "flat-queue": plain,
        "astar": plain,
        "bidirectional": plain,
        "jps": plain,
    }
    exercises: list[tuple[str, Callable[[], object]]] = [
        (name, partial(solve, Maze(ground), strategy=name, path=True))
        for name, ground in searches.items()
    ]
    exercises.append(("jps with diagonals", partial(solve, Maze(octile), strategy="jps")))
    exercises.append(("distance fields", partial(cost_field, plain, (0, 0))))
    for cols in (32, 64):
        stack = np.zeros((8, 3, cols), np.bool_)
        exercises.append((f"stacks {cols} wide", partial(least_cost, stack, (0, 0), (1, 1))))
    rooms = np.pad(np.ones((1, 1), np.uint8), 2).reshape(-1), 5, 12, np.empty(1, np.int64), 1, True
    exercises.append(("generating mazes", partial(run_kernel, "carve", rooms, compile=True)))
    return exercises
