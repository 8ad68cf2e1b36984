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

    The ends are the cells of the largest open region nearest the top-left and bottom-right corners.

    Args:
        kind: One of empty, random, rooms, caves, prim, dfs, braid and snake. A kind that takes a
            density may carry it as a percentage, as in "random35".
        size: The side of a square, or (rows, cols).
        seed: Chooses among the mazes of that kind and size.
        density: The share of wall, for random (0.3 by default) and caves (0.4).
        solvable: If false, the goal is walled in.

    >>> print(generate("snake", (3, 5)))
    S#...
    .#.#.
    ...#G
    """
    order = MazeSpec(kind, size, density, solvable)
    (walls,), (start,), (goal,) = order.make(as_count(seed, "seed"), 1).mazes
    return Maze(walls, start, goal, name=f"{kind}:{order.shape[0]}x{order.shape[1]}:{seed}")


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
    """Make `count` mazes from rising seeds, as the arrays `walls`, `start` and `goal` of `Mazes`.

    By default, grid k and its ends are those of `generate(kind, size, seed=seed + k)`, whose
    arguments it takes. A longer stack begins with the shorter one. The result depends on neither
    the workers nor the engine.

    Args:
        ends: "random" draws two different cells of the largest region. A seed that has no such
            pair is skipped.
        steps: (least, most) keeps to that many four-neighbour steps, both bounds included. Random
            ends are drawn up to eight times, and a seed that still misses is skipped. If nearly
            all do, the error says what steps were seen.
        workers: The threads to use; by default, every core this process may use.

    >>> walls, start, goal = generate_stack("dfs", 15, 100, ends="random", steps=(20, 30))
    >>> walls.shape, start.shape
    ((100, 15, 15), (100, 2))
    """
    order, count = MazeSpec(kind, size, density, solvable, ends, steps), as_count(count, "count")
    parts, done = order.stream(as_count(seed, "seed"), count, workers), 0
    try:
        cells = np.empty((2, count, 2), np.int64)
        stack = Mazes(np.empty((count, *order.shape), np.bool_), *cells)
    except (MemoryError, ValueError):
        raise MemoryError(
            f"{count:,} mazes do not fit in memory; `mazevec generate -o` streams them to a file"
        ) from None
    for part in parts:
        for whole, own in zip(stack, part, strict=True):
            whole[done : done + len(own)] = own
        done += len(part.walls)
    return stack
