"""Seeded mazes of eight kinds."""

import numpy as np

from mazevec.generators.kinds import KINDS as KINDS
from mazevec.generators.spec import Ends, MazeSpec
from mazevec.model.answers import Mazes
from mazevec.model.arguments import as_count
from mazevec.model.maze import Maze


def generate(
    kind: str,
    size: int | tuple[int, int],
    *,
    seed: int = 0,
    density: float | None = None,
    solvable: bool = True,
) -> Maze:
    """Make a maze. The same arguments give the same maze, on either engine.

    The start and the goal are the cells of the largest open region that are nearest the top-left
    and the bottom-right corner.

    Args:
        kind: One of empty, random, rooms, caves, prim, dfs, braid and snake. A kind that takes a
            density may carry it as a percentage, as in "random35".
        size: The side of a square, or (rows, cols).
        seed: Chooses among the mazes of that kind and size.
        density: The fraction of walls, for random (0.3 by default) and caves (0.4).
        solvable: If false, the goal is surrounded by walls.

    >>> print(generate("snake", (3, 5)))
    S#...
    .#.#.
    ...#G
    """
    spec = MazeSpec(kind, size, density, solvable)
    (walls,), (start,), (goal,) = spec.make(as_count(seed, "seed"), 1).mazes
    return Maze(walls, start, goal, name=f"{kind}:{spec.shape[0]}x{spec.shape[1]}:{seed}")


def generate_stack(
    kind: str,
    size: int | tuple[int, int],
    count: int,
    *,
    seed: int = 0,
    density: float | None = None,
    solvable: bool = True,
    ends: Ends = "corners",
    steps: tuple[int, int] | None = None,
    workers: int | None = None,
) -> Mazes:
    """Make `count` mazes from consecutive seeds, as the arrays `walls`, `start` and `goal`.

    By default, maze k is `generate(kind, size, seed=seed + k)`, and the arguments of that function
    apply here too. A longer stack begins with the mazes of a shorter one. The result depends on
    neither the workers nor the engine.

    Args:
        ends: "corners" chooses the endpoints as `generate` does. "random" draws two different cells
            of the largest region, and skips a seed that has no such pair.
        steps: (minimum, maximum) keeps only mazes whose shortest path has that many straight
            steps, both bounds included. Random endpoints are drawn up to eight times before a seed
            is skipped. If nearly all seeds are skipped, the error says what lengths were seen.
        workers: The threads to use; by default, every core this process may use.

    >>> walls, start, goal = generate_stack("dfs", 15, 100, ends="random", steps=(20, 30))
    >>> walls.shape, start.shape
    ((100, 15, 15), (100, 2))
    """
    spec = MazeSpec(kind, size, density, solvable, ends, steps)
    count = as_count(count, "count")
    parts = spec.stream(as_count(seed, "seed"), count, workers)
    try:
        starts, goals = np.empty((2, count, 2), np.int64)
        stack = Mazes(np.empty((count, *spec.shape), np.bool_), starts, goals)
    except (MemoryError, ValueError):
        raise MemoryError(
            f"{count:,} mazes do not fit in memory; `mazevec generate -o` streams them to a file"
        ) from None
    done = 0
    for part in parts:
        for array, rows in zip(stack, part, strict=True):
            array[done : done + len(rows)] = rows
        done += len(part.walls)
    return stack
