"""The grids that the benchmarks share."""

import functools
import itertools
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

Cell = tuple[int, ...]
Pairs = list[tuple[Cell, Cell]]
Stack = tuple[np.ndarray, np.ndarray, np.ndarray]


def as_arrays(mazes: list[mv.Maze]) -> Stack:
    """Return walls, starts and goals."""
    walls, starts, goals = zip(*((m.walls, m.start, m.goal) for m in mazes), strict=True)
    return np.array(walls), np.array(starts), np.array(goals)


@functools.cache
def _make_grids(family: str, side: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """Return the walls of 200 seeds, or as few as 4 if large, and the cells of their regions."""
    seeds = range(min(max((1 << 21) // side**2, 4), 200))
    mazes = (mv.generate(family, side, seed=seed) for seed in seeds)
    return [(maze.walls, np.flatnonzero(find_region(maze)).astype(np.int32)) for maze in mazes]


def find_region(maze: mv.Maze) -> np.ndarray:
    """Return the mask of the largest region of a generated maze."""
    labels = ndimage.label(~maze.walls)[0]
    return labels == labels[maze.start]


def make_stack(family: str, side: int, count: int) -> Stack:
    """Return walls, starts and goals. The endpoints are random cells of each grid's largest region.

    The grids repeat in a long stack, but each copy has endpoints of its own.
    """
    rng, grids = np.random.default_rng(0), _make_grids(family, side)
    chosen = list(itertools.islice(itertools.cycle(grids), count))
    indices = np.stack([rng.choice(region, (count // len(grids) + 1, 2)) for _, region in grids], 1)
    starts, goals = np.stack(np.divmod(indices.reshape(-1, 2)[:count].T, side), -1, dtype=np.int64)
    return np.array([walls for walls, _ in chosen]), starts.copy(), goals.copy()


def split_stack(stack: Stack) -> list[tuple[np.ndarray, Cell, Cell]]:
    """Return the arguments of a `Maze` for each grid."""
    walls, starts, goals = stack
    return list(zip(walls, map(tuple, starts.tolist()), map(tuple, goals.tolist()), strict=True))


def read_warehouse(data: Path, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the walls of Moving AI's large warehouse, and some random open cells."""
    walls = mv.read_map(data / "movingai" / "warehouse-20-40-10-2-2.map").walls.copy()
    return walls, np.random.default_rng(0).choice(np.argwhere(~walls), count, replace=False)


def spread_queries(data: Path, scenario: str) -> tuple[np.ndarray, Pairs]:
    """Return a Moving AI map's walls, and 200 queries spread evenly over its scenario."""
    mazes = list(mv.read_all(data / "movingai" / f"{scenario}.map.scen"))
    chosen = (mazes[k] for k in np.linspace(0, len(mazes) - 1, 200, dtype=int))
    return mazes[0].walls.copy(), [(maze.start, maze.goal) for maze in chosen]


def random_endpoints(region: np.ndarray, count: int) -> Pairs:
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
