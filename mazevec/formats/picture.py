"""Reading a maze from a picture: its outer wall, its ends and its scale."""

import math
from collections.abc import Iterator
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mazevec.arguments import Cell
from mazevec.formats.options import Options
from mazevec.formats.pixels import GREEN, RED, WALL, read_pixels
from mazevec.formats.stream import Fault
from mazevec.grid import Mask
from mazevec.maze import Maze

# The PNG text chunk that `generate` writes, to say that no part of the picture is a margin. Its
# value is "ends" where both markers are drawn, and "start" where the goal lies under the start.
WHOLE_GRID = "mazevec-grid-1"

_MOSTLY = 2 / 3  # the share of a box's edge that must be wall for it to be an outer wall


class Note(str):
    """Something that the user should know about a file that was read all the same."""


class _Box(NamedTuple):
    """The first and last rows and columns that hold a wall."""

    top: int
    bottom: int
    left: int
    right: int

    @property
    def inside(self) -> tuple[slice, slice]:
        return np.s_[self.top : self.bottom + 1, self.left : self.right + 1]


def read_picture(stream: IO[bytes], name: str, options: Options) -> Iterator[Note | Maze]:
    """Yield any notes, then the maze."""
    kinds, info = read_pixels(stream)
    coloured = kinds.max() > WALL
    start, goal = (_find_marker(kinds, colour) if coloured else None for colour in (GREEN, RED))
    if info.get(WHOLE_GRID) == "start":
        goal = goal or start
    walls = kinds == WALL
    del kinds

    if (size := options.cell_size or 1) > 1:
        walls, (top, left) = _shrink(walls, size, WHOLE_GRID in info)
        start, goal = (
            at and ((at[0] + top) // size, (at[1] + left) // size) for at in (start, goal)
        )
    elif options.cell_size is None and WHOLE_GRID not in info and (scale := _find_scale(walls)) > 1:
        yield Note(f"each pixel counts as a cell, but it looks scaled up: try --cell-size {scale}")

    box = None if WHOLE_GRID in info else _find_outer_wall(walls)
    if not ((options.start or start) and (options.goal or goal)):
        openings = _find_openings(walls, box) if box else []
        if len(openings) != 2:
            raise Fault(
                "the picture has neither one green and one red marker nor two openings in an outer "
                f"wall (it has {len(openings)}); give --start ROW,COL and --goal ROW,COL"
            )
        if start or goal:
            yield Note("it has only one clear marker, so the two openings are taken as the ends")
        start, goal = openings
        if options.start == goal or options.goal == start:
            start, goal = goal, start
    ends = options.start or start, options.goal or goal
    assert ends[0] is not None
    assert ends[1] is not None
    if box:
        walls = _close_margin(walls, box, ends[0], ends[1])
    yield Maze(walls, ends[0], ends[1], name=name)


def _bounds(mask: Mask) -> _Box | None:
    rows, cols = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
    return _Box(int(rows[0]), int(rows[-1]), int(cols[0]), int(cols[-1])) if len(rows) else None


def _find_marker(kinds: NDArray[np.uint8], colour: int) -> Cell | None:
    """Return the middle of the only spot of a colour; None for several spots, or for a route."""
    box = _bounds(kinds == colour)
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


def _edge(box: _Box) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return the rows and columns of the cells round a box, clockwise."""
    down, across = np.arange(box.top, box.bottom), np.arange(box.left, box.right)
    rows = [np.full_like(across, box.top), down, np.full_like(across, box.bottom), down[::-1] + 1]
    cols = [across, np.full_like(down, box.right), across[::-1] + 1, np.full_like(down, box.left)]
    return np.concatenate(rows), np.concatenate(cols)


def _find_outer_wall(walls: Mask) -> _Box | None:
    box = _bounds(walls)
    if box is None or min(box.bottom - box.top, box.right - box.left) < 2:
        return None
    encloses = walls[_edge(box)].mean() >= _MOSTLY and not walls[box.inside].all()
    return box if encloses else None


def _find_openings(walls: Mask, box: _Box) -> list[Cell]:
    """Return the middle cell of each gap in the outer wall, in reading order.

    A side that is mostly open, in many places, has had its wall cropped off: it has no openings.
    """
    rows, cols = _edge(box)
    closed = walls[rows, cols]
    for side in (rows == box.top, rows == box.bottom, cols == box.left, cols == box.right):
        if closed[side].mean() < 0.5 and np.count_nonzero(np.diff(closed[side])) > 6:
            closed[side] = True
    rows, cols, closed = (np.roll(ring, -closed.argmax()) for ring in (rows, cols, closed))
    changes = np.flatnonzero(np.diff(np.append(closed, True)))
    middles = (changes[::2] + 1 + changes[1::2]) // 2
    return sorted(zip(rows[middles].tolist(), cols[middles].tolist(), strict=True))


def _close_margin(walls: Mask, box: _Box, *ends: Cell) -> Mask:
    """Fill the margin with wall, so that cells keep their places but there is no way round.

    An end in the margin keeps a straight lane to the opening that it faces.
    """
    if walls[box.inside].size == walls.size:
        return walls
    closed = np.ones_like(walls)
    closed[box.inside] = walls[box.inside]
    for row, col in ends:
        door = min(max(row, box.top), box.bottom), min(max(col, box.left), box.right)
        if door == (row, col) or not (0 <= row < walls.shape[0] and 0 <= col < walls.shape[1]):
            continue
        if walls[door] or (door[0] != row and door[1] != col):
            raise Fault(
                f"the end at {(row, col)} is outside the outer wall and faces no opening; "
                "give --start ROW,COL and --goal ROW,COL, or, if the margin is open ground, "
                "draw a wall round the whole picture"
            )
        (top, bottom), (left, right) = sorted((row, door[0])), sorted((col, door[1]))
        closed[top : bottom + 1, left : right + 1] = False
    return closed


def _find_scale(walls: Mask) -> int:
    """Return the largest square that the walls are all made of."""
    box = _bounds(walls)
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
    box = None if whole else _bounds(walls)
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
