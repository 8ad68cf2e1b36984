"""The table of the kinds of maze, and the checks of a kind, a size and a density."""

from collections.abc import Callable

import numpy as np

from mazevec.errors import MazeError
from mazevec.generators import corridors, terrain
from mazevec.model.arguments import as_count
from mazevec.model.masks import Mask, check_shape

# Each kind's function and its default density. The function takes a shape, the random streams and,
# if the kind has one, a density. It returns a stack of walls.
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
CARVED = ("prim", "dfs", "braid")  # in these, all the rooms are connected


def as_shape(size: int | tuple[int, int]) -> tuple[int, int]:
    """Return the rows and columns of a size."""
    sides = np.broadcast_to(size, 2) if np.shape(size) in ((), (2,)) else (size, size)
    rows, cols = (as_count(side, "size", 1) for side in np.asarray(sides, object).tolist())
    check_shape(rows, cols)
    return rows, cols


def find_kind(kind: str, density: float | None) -> tuple[Callable[..., Mask], float | None]:
    """Return the function that builds a kind, and its density if it takes one."""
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
        raise MazeError(f"density is the fraction of walls, from 0 to below 1, not {density}")
    return build, density
