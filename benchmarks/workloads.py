"""The grids that the benchmarks share."""

import functools

import numpy as np

import mazevec as mv

FAMILIES = ("empty", "random20", "rooms", "caves", "random35", "prim", "dfs", "snake")
STACK_FAMILIES = ("random20", "random35", "prim", "dfs")
SCENARIOS = (
    "8room_000",
    "Berlin_0_512",
    "Berlin_0_1024",
    "den520d",
    "maze512-1-0",
    "maze512-32-0",
    "random512-10-0",
    "random512-40-0",
)

Stack = tuple[np.ndarray, np.ndarray, np.ndarray]


def as_arrays(mazes: list[mv.Maze]) -> Stack:
    """Return walls, starts and goals."""
    walls, starts, goals = zip(*((m.walls, m.start, m.goal) for m in mazes), strict=True)
    return np.array(walls), np.array(starts), np.array(goals)


@functools.cache
def small_stack(family: str) -> Stack:
    """Return 20,000 different grids of 30×30."""
    return as_arrays([mv.generate(family, 30, seed=seed) for seed in range(20_000)])
