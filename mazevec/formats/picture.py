"""Reading a maze from a picture: its walls, its ends and its scale."""

import math
from collections.abc import Iterator
from typing import IO

import numpy as np
from numpy.typing import NDArray

from mazevec.formats.options import Options
from mazevec.formats.outline import (
    bounds,
    close_margin,
    find_openings,
    find_outer_wall,
    find_wall_in_clutter,
)
from mazevec.formats.pixels import GREEN, RED, WALL, read_pixels
from mazevec.formats.stream import Fault
from mazevec.model.arguments import Cell
from mazevec.model.masks import Mask
from mazevec.model.maze import Maze

# The PNG text chunk that `generate` writes, to say that no part of the picture is a margin. Its
# value is "ends" where both markers are drawn, and "start" where the goal lies under the start.
WHOLE_GRID = "mazevec-grid-1"


class Note(str):
    """Something that the user should know about a file that was read all the same."""


def read_picture(stream: IO[bytes], name: str, options: Options) -> Iterator[Note | Maze]:
    """Yield any notes, then the maze."""
    kinds, info = read_pixels(stream)
    coloured = kinds.max() > WALL
    start, goal = (_find_marker(kinds, colour) if coloured else None for colour in (GREEN, RED))
    if info.get(WHOLE_GRID) == "start":
        goal = goal or start
    seems_marked = bool(start or goal) or (coloured and GREEN in kinds and RED in kinds)
    has_ends = bool((options.start or start) and (options.goal or goal))
    walls = kinds == WALL
    del kinds
    if WHOLE_GRID not in info:
        if not walls.any():
            yield Note("it has no walls: only a dark pixel without strong colour is one")
        elif options.margin != "open":
            _clear_margin(walls, ask=has_ends and options.margin is None)

    if (size := options.cell_size or 1) > 1:
        walls, (top, left) = _shrink(walls, size, WHOLE_GRID in info)
        start, goal = (
            at and ((at[0] + top) // size, (at[1] + left) // size) for at in (start, goal)
        )
    elif options.cell_size is None and WHOLE_GRID not in info and (scale := _find_scale(walls)) > 1:
        yield Note(f"each pixel counts as a cell, but it looks scaled up: try --cell-size {scale}")

    box = None if WHOLE_GRID in info else find_outer_wall(walls)
    if not has_ends:
        openings = find_openings(walls, box) if box else []
        if len(openings) != 2:
            raise Fault(
                "the picture has neither one green and one red marker nor two openings in an outer "
                f"wall (it has {len(openings)}); give --start ROW,COL and --goal ROW,COL"
            )
        if seems_marked:
            yield Note("it has no clear green and red spot, so its two openings are taken as ends")
        start, goal = openings
        if options.start == goal or options.goal == start:
            start, goal = goal, start
    ends = options.start or start, options.goal or goal
    assert ends[0] is not None
    assert ends[1] is not None
    if box and options.margin != "open":
        walls = close_margin(walls, box, ends[0], ends[1])
    yield Maze(walls, ends[0], ends[1], name=name)


def _clear_margin(walls: Mask, ask: bool) -> None:
    """Wipe out whatever lies beside an outer wall. It may also be a yard among obstacles."""
    box = find_wall_in_clutter(walls)
    if box is None or (ask and len(find_openings(walls, box)) < 2):  # no way leads out and back
        return
    if ask:
        raise Fault(
            "the ground outside the outer wall holds a caption or obstacles; say whether a path "
            "may use it with --margin open or --margin closed"
        )
    walls[: box.top] = walls[box.bottom + 1 :] = False
    walls[:, : box.left] = walls[:, box.right + 1 :] = False


def _find_marker(kinds: NDArray[np.uint8], colour: int) -> Cell | None:
    """Return the middle of the only spot of a colour; None for several spots, or for a route."""
    box = bounds(kinds == colour)
    if box is None:
        return None
    spot = kinds[box.inside] == colour
    if spot.size > 1:
        from scipy import ndimage

        compact = 2 * np.count_nonzero(spot) >= spot.size and max(spot.shape) <= 3 * min(spot.shape)
        if not compact or ndimage.label(spot)[1] > 1:
            return None
    cells = np.argwhere(spot)
    row, col = cells[np.abs(2 * cells - spot.shape + 1).sum(axis=1).argmin()].tolist()
    return box.top + row, box.left + col


def _find_scale(walls: Mask) -> int:
    """Return the largest square that the walls are all made of."""
    box = bounds(walls)
    if box is None:
        return 1
    inside = walls[box.inside]
    scale = math.gcd(*inside.shape)
    for lines in (inside, inside.T):
        for at in range(1, len(lines)):
            if at % scale and not np.array_equal(lines[at], lines[at - 1]):
                scale = math.gcd(scale, at)
            if scale == 1:
                return 1
    return scale if min(inside.shape) >= 3 * scale else 1


def _shrink(walls: Mask, size: int, whole: bool) -> tuple[Mask, Cell]:
    """Return one cell for each square of pixels, and the padding that lined the squares up."""
    if size > min(walls.shape):
        raise Fault(f"--cell-size {size} is larger than the picture")
    box = None if whole else bounds(walls)
    top, left = (-box.top % size, -box.left % size) if box else (0, 0)
    bottom, right = -(walls.shape[0] + top) % size, -(walls.shape[1] + left) % size
    padded = np.pad(walls, ((top, bottom), (left, right)))
    squares = padded.reshape(padded.shape[0] // size, size, -1, size)
    middle = size // 2
    cells = squares[:, middle, :, middle]
    # The cross through a square's middle meets any thin wall, but not a smoothed corner.
    across = (squares[:, middle] != cells[:, :, None]).any(axis=2)
    mixed = across | (squares[:, :, :, middle] != cells[:, None]).any(axis=1)
    if mixed.any():
        row, col = np.unravel_index(mixed.argmax(), mixed.shape)
        raise Fault(
            f"with --cell-size {size}, the cell at ({row}, {col}) is part wall and part open; "
            "walls and passages must both be whole cells"
        )
    return cells, (top, left)
