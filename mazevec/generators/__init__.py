"""Seeded mazes of eight kinds."""

from collections.abc import Callable

import numpy as np

from mazevec.api.regions import regions
from mazevec.errors import MazeError
from mazevec.generators import corridors, terrain
from mazevec.generators.dice import Dice
from mazevec.model.arguments import Cell, as_count
from mazevec.model.masks import Mask, check_shape
from mazevec.model.maze import Maze

# Each returns walls; those with a default density take one as a third argument.
KINDS: dict[str, tuple[Callable[..., Mask], float | None]] = {
    "empty": (terrain.empty, None),
    "random": (terrain.scatter, 0.3),
    "rooms": (terrain.rooms, None),
    "caves": (terrain.caves, 0.4),
    "prim": (corridors.prim, None),
    "dfs": (corridors.dfs, None),
    "braid": (corridors.braid, None),
    "snake": (corridors.snake, None),
}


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
    shape = _as_shape(size)
    build, density = _find_kind(kind, density)
    dice = Dice(as_count(seed, "seed"))
    walls = build(shape, dice) if density is None else build(shape, dice, density)
    start, goal = _far_ends(walls)
    if not solvable:
        _seal(walls, start, goal)
    return Maze(walls, start, goal, name=f"{kind}:{shape[0]}x{shape[1]}:{seed}")


def _as_shape(size: int | tuple[int, int]) -> tuple[int, int]:
    sides = np.broadcast_to(size, 2) if np.shape(size) in ((), (2,)) else (size, size)
    rows, cols = (as_count(side, "size", 1) for side in np.asarray(sides, object).tolist())
    check_shape(rows, cols)
    return rows, cols


def _find_kind(kind: str, density: float | None) -> tuple[Callable[..., Mask], float | None]:
    name = str(kind).rstrip("0123456789")
    if name not in KINDS:
        raise MazeError(f"unknown kind of maze {kind!r}; choose from {', '.join(KINDS)}")
    if name != kind:
        if density is not None:
            raise MazeError(f"{kind} names its density already; use {name} with a density")
        density = int(kind.removeprefix(name)) / 100
    build, default = KINDS[name]
    if density is None:
        return build, default
    if default is None:
        raise MazeError(f"{name} takes no density; random and caves do")
    if not 0 <= density < 1:
        raise MazeError(f"density is the share of wall, from 0 to below 1, not {density}")
    return build, density


def _far_ends(walls: Mask) -> tuple[Cell, Cell]:
    if walls.all():
        walls[0, 0] = False
    count = (labels := regions(walls)).max()
    sizes = np.zeros(count + 1, np.int64)
    for band in np.array_split(labels.reshape(-1), labels.size // (1 << 24) + 1):
        sizes += np.bincount(band, minlength=count + 1)  # it copies its input to 64 bits
    region = labels == sizes[1:].argmax() + 1
    row, col = _nearest_corner(region[::-1, ::-1])
    return _nearest_corner(region), (walls.shape[0] - 1 - row, walls.shape[1] - 1 - col)


def _nearest_corner(region: Mask) -> Cell:
    rows = np.flatnonzero(region.any(axis=1))
    cols = region.argmax(axis=1)[rows]
    best = (rows + cols).argmin()
    return int(rows[best]), int(cols[best])


def _seal(walls: Mask, start: Cell, goal: Cell) -> None:
    row, col = goal
    if abs(start[0] - row) + abs(start[1] - col) < 2:
        raise MazeError("there is no room to wall in the goal; use a larger size or fewer walls")
    walls[max(row - 1, 0) : row + 2, col] = walls[row, max(col - 1, 0) : col + 2] = True
    walls[goal] = False
