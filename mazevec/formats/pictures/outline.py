"""A picture's outer wall: where it is, its openings, and the margin outside it."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mazevec.formats.endpoints import ask_for_ends
from mazevec.formats.errors import ParseError
from mazevec.model.arguments import Cell
from mazevec.model.masks import Mask

_MOSTLY = 2 / 3  # the share of a box's edge that must be wall for it to be an outer wall


class Box(NamedTuple):
    """The first and last rows and columns that hold a wall."""

    top: int
    bottom: int
    left: int
    right: int

    @property
    def inside(self) -> tuple[slice, slice]:
        return np.s_[self.top : self.bottom + 1, self.left : self.right + 1]


def bounds(mask: Mask) -> Box | None:
    rows, cols = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
    return Box(int(rows[0]), int(rows[-1]), int(cols[0]), int(cols[-1])) if len(rows) else None


def _edge(box: Box) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return the rows and columns of the cells round a box, clockwise."""
    down, across = np.arange(box.top, box.bottom), np.arange(box.left, box.right)
    rows = [np.full_like(across, box.top), down, np.full_like(across, box.bottom), down[::-1] + 1]
    cols = [across, np.full_like(down, box.right), across[::-1] + 1, np.full_like(down, box.left)]
    return np.concatenate(rows), np.concatenate(cols)


def _encloses(walls: Mask, box: Box) -> bool:
    if min(box.bottom - box.top, box.right - box.left) < 2:
        return False
    return bool(walls[_edge(box)].mean() >= _MOSTLY and not walls[box.inside].all())


def find_outer_wall(walls: Mask) -> Box | None:
    """Return the box round all the walls, if they line most of its edge."""
    box = bounds(walls)
    return box if box and _encloses(walls, box) else None


def _find_wall_in_clutter(walls: Mask) -> Box | None:
    """Return an outer wall that has a caption or a speck beside it, with a blank strip between.

    Its sides are the outermost of the longest lines. `walls` must hold some wall.
    """
    if find_outer_wall(walls):
        return None
    lengths = walls.sum(axis=1), walls.sum(axis=0)
    rows, cols = (np.flatnonzero(n >= _MOSTLY * n.max()).tolist() for n in lengths)
    box = Box(rows[0], rows[-1], cols[0], cols[-1])
    wider = walls[max(box.top - 1, 0) : box.bottom + 2, max(box.left - 1, 0) : box.right + 2]
    apart = np.count_nonzero(wider) == np.count_nonzero(walls[box.inside])
    return box if apart and _encloses(walls, box) else None


def clear_margin(walls: Mask, ask: bool) -> None:
    """Wipe out whatever lies beside an outer wall. It may also be a yard among obstacles."""
    box = _find_wall_in_clutter(walls)
    if box is None or (ask and len(find_openings(walls, box)) < 2):  # no way leads out and back
        return
    if ask:
        raise ParseError(
            "the ground outside the outer wall holds a caption or obstacles; say whether a path "
            "may use it with --margin open or --margin closed"
        )
    walls[: box.top] = walls[box.bottom + 1 :] = False
    walls[:, : box.left] = walls[:, box.right + 1 :] = False


def has_light_walls(dark: Mask, light: Mask) -> bool:
    """Say whether the innermost ring with at most two openings is light, round much dark."""
    box = find_outer_wall(light)
    if box is None or len(find_openings(light, box)) > 2 or dark[box.inside].mean() < 0.3:
        return False
    ring = find_outer_wall(dark) or _find_wall_in_clutter(dark)
    return ring is None or ring.top <= box.top or len(find_openings(dark, ring)) > 2


def find_openings(walls: Mask, box: Box) -> list[Cell]:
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


def close_margin(walls: Mask, box: Box, *ends: Cell) -> Mask:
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
            raise ParseError(
                f"the end at {(row, col)} is outside the outer wall and faces no opening; "
                f"{ask_for_ends()}, or --margin open to walk in the margin"
            )
        (top, bottom), (left, right) = sorted((row, door[0])), sorted((col, door[1]))
        closed[top : bottom + 1, left : right + 1] = False
    return closed
