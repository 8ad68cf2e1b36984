"""The grids that the benchmarks share."""

import functools
from pathlib import Path

import numpy as np
from scipy import ndimage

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
COSTS = ("digits", "floats", "hills")

Pairs = list[tuple[tuple[int, ...], tuple[int, ...]]]
Stack = tuple[np.ndarray, np.ndarray, np.ndarray]


def as_arrays(mazes: list[mv.Maze]) -> Stack:
    """Return walls, starts and goals."""
    walls, starts, goals = zip(*((m.walls, m.start, m.goal) for m in mazes), strict=True)
    return np.array(walls), np.array(starts), np.array(goals)


@functools.cache
def small_stack(family: str, side: int = 30) -> Stack:
    """Return 20,000 different grids."""
    return as_arrays([mv.generate(family, side, seed=seed) for seed in range(20_000)])


def spread_queries(data: Path, scenario: str) -> tuple[np.ndarray, Pairs]:
    """Return a Moving AI map's walls, and 200 queries spread evenly over its scenario."""
    mazes = list(mv.read_all(data / "movingai" / f"{scenario}.map.scen"))
    chosen = (mazes[k] for k in np.linspace(0, len(mazes) - 1, 200, dtype=int))
    return mazes[0].walls.copy(), [(maze.start, maze.goal) for maze in chosen]


def random_ends(region: np.ndarray, count: int) -> Pairs:
    """Return pairs of cells drawn from a mask."""
    pairs = np.random.default_rng(0).choice(np.argwhere(region), (count, 2))
    return [(tuple(start), tuple(goal)) for start, goal in pairs.tolist()]


def make_costs(kind: str) -> np.ndarray:
    """Return 1024×1024 costs: digits from 1 to 9, floats from 1 to 10, or hills from 1 to 10.

    They are in a type that every peer holds exactly.
    """
    rng, shape = np.random.default_rng(0), (1024, 1024)
    if kind == "digits":
        return rng.integers(1, 10, shape, np.uint8)
    noise = rng.random(shape)
    if kind == "hills":
        noise = ndimage.gaussian_filter(noise, 24)
    return (1 + 9 * (noise - noise.min()) / np.ptp(noise)).astype(np.float32)
