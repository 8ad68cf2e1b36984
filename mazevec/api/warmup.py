"""Small calls that between them run every compiled kernel, with every signature that it has."""

from collections.abc import Callable
from functools import partial

import numpy as np

from mazevec.api import label_warmup
from mazevec.api.fields import cost_field
from mazevec.api.solving import solve
from mazevec.api.steps import least_cost
from mazevec.model.map import Map
from mazevec.model.maze import Maze
from mazevec.planning.plan import run_kernel


def _solve_both_ways(maze: Maze, strategy: str = "auto") -> None:
    """On a `Map`, some searches have one kernel for a lone count and another for all else."""
    for path in (False, True):
        solve(maze, strategy=strategy, path=path)


def list_exercises() -> list[tuple[str, Callable[[], object]]]:
    """Return each call with a label."""
    walls = np.zeros((5, 5), np.bool_)
    plain, octile = Map(walls), Map(walls, movement="octile")
    priced, volume = Map(costs=walls + 2), Map([walls], ndim=3)
    crossing = Map(costs=walls + 2, movement="king")
    searches = {
        "detour": ("detour", plain),
        "flat-queue": ("flat-queue", Map(np.zeros((16, 16), np.bool_))),
        "astar and greedy": ("astar", plain),
        "bidirectional": ("bidirectional", plain),
        "jps": ("jps", plain),
        "jps with diagonals": ("jps", octile),
        "paths with diagonals": ("auto", octile),
        "king paths on small grids": ("auto", Map(walls, movement="king")),
        "king paths": ("auto", Map(np.zeros((41, 41), np.bool_), movement="king")),
        "paths with costs": ("auto", priced),
        "paths with costs and diagonals": ("auto", crossing),
        "paths in volumes": ("auto", volume),
    }
    exercises: list[tuple[str, Callable[[], object]]] = [
        (label, partial(_solve_both_ways, Maze(ground), name))
        for label, (name, ground) in searches.items()
    ]
    for side in (5, 64, 65):
        square = np.zeros((side, side), np.bool_)
        square[1:-1:2, 1:-1:2] = True  # with no open square, `folded` leaves it to `checkers`
        exercises.append(
            (f"paths on maps {side} wide", partial(_solve_both_ways, Maze(Map(square))))
        )
        exercises.append((f"lone paths {side} wide", partial(solve, Maze(square))))
    exercises.append(("lone corridors", partial(solve, Maze(square), strategy="flat-queue")))
    exercises.append(("packing", partial(Map, np.zeros((200, 200), np.bool_))))
    fields = {
        "fields": plain,
        "cost fields": priced,
        "cost fields with diagonals": crossing,
        "volume fields": volume,
    }
    for label, ground in fields.items():
        exercises.append((label, partial(cost_field, ground, Maze(ground).start)))
    wide = Map(np.zeros((2, 2, 64), np.bool_), ndim=3)
    exercises.append(("fields of wide volumes", partial(cost_field, wide, (0, 0, 0))))
    for cols in (32, 64):
        stack = np.zeros((8, 3, cols), np.bool_)
        exercises.append((f"stacks {cols} wide", partial(least_cost, stack, (0, 0), (1, 1))))
    rooms = np.pad(np.ones((1, 1), np.uint8), 2).reshape(-1), 5, 12, np.empty(1, np.int64), 1, True
    exercises.append(("generating mazes", partial(run_kernel, "carve", rooms, compile=True)))
    return exercises + label_warmup.list_exercises()
