"""The outer wall of a drawn maze: where it is, its openings, and the margin outside it.

A picture of a maze often has a white margin. If that stayed open, the shortest path from one
opening to the other would go round the outside of the maze.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mazevec.formats.endpoints import endpoint_advice
from mazevec.formats.errors import ParseError
from mazevec.loading import loading
from mazevec.model.arguments import Cell
from mazevec.model.masks import Mask

_Select: TypeAlias = Callable[[NDArray[Any]], Mask]

_WALL_FRACTION = 2 / 3  # of a box's edge must be wall, for it to be an outer wall
_SURE_FRACTION = 0.9  # of it must be wall, for it to be one whatever its openings are like
_MIN_MAZE_SIDE = 5  # a smaller grid has no room for a wall between two corridors
_DARK_FRACTION = 0.3  # of a picture must be dark, for its walls to seem to be the light part
_MANY_LINES = 512  # with more rows or columns, those near the edges are searched first
_EDGE_LINES = 3


class Box(NamedTuple):
    """A rectangle, given by its first and last rows and columns."""

    top: int
    bottom: int
    left: int
    right: int

    @property
    def inside(self) -> tuple[slice, slice]:
        """The index of all its cells, including the edge."""
        return np.s_[self.top : self.bottom + 1, self.left : self.right + 1]


def bounding_box(cells: NDArray[Any], select: _Select = np.asarray) -> Box | None:
    """Return the box round the true cells of `select(cells)`, which it may not have to compute."""
    rows = _find_span(cells, select)
    if rows is None:
        return None
    cols = _find_span(cells[rows[0] : rows[1] + 1].T, select)
    assert cols is not None
    return Box(*rows, *cols)


def _find_span(lines: NDArray[Any], select: _Select) -> tuple[int, int] | None:
    """Return the first and the last line that have a selected cell."""
    if len(lines) > _MANY_LINES:  # those of a maze are near its edges, so look there first
        near_edge = range(_EDGE_LINES)
        first = next((at for at in near_edge if select(lines[at]).any()), None)
        last = next((at for at in near_edge if select(lines[-1 - at]).any()), None)
        if first is not None and last is not None:
            return first, len(lines) - 1 - last
    filled = np.flatnonzero(select(lines).any(axis=1))
    return (int(filled[0]), int(filled[-1])) if len(filled) else None


def label(cells: Mask, diagonals: bool = False) -> NDArray[Any]:
    """Number the connected pieces of some cells from 1."""
    with loading:
        from scipy import ndimage

    pieces: NDArray[Any] = ndimage.label(cells, np.ones((3, 3)) if diagonals else None)[0]
    return pieces


def are_joined(cells: Mask, first: Cell, second: Cell) -> bool:
    """Return whether two of some cells are in the same connected piece."""
    pieces = label(cells)
    return bool(pieces[first] == pieces[second])


def _edge(box: Box) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return the rows and columns of the cells on a box's edge, clockwise."""
    down = np.arange(box.top, box.bottom)
    across = np.arange(box.left, box.right)
    rows = [np.full_like(across, box.top), down, np.full_like(across, box.bottom), down[::-1] + 1]
    cols = [across, np.full_like(down, box.right), across[::-1] + 1, np.full_like(down, box.left)]
    return np.concatenate(rows), np.concatenate(cols)


def _take_edge(walls: Mask, box: Box) -> Mask:
    """Return `walls[_edge(box)]`. Slices are faster than arrays of indices."""
    inside = walls[box.inside]
    return np.concatenate([inside[0, :-1], inside[:-1, -1], inside[-1, :0:-1], inside[:0:-1, 0]])


def _true_fraction(mask: Mask) -> float:
    """Return `mask.mean()`, which is many times slower."""
    return int(np.count_nonzero(mask)) / mask.size


def _is_outer_wall(walls: Mask, box: Box) -> bool:
    if min(box.bottom - box.top, box.right - box.left) < 2:
        return False
    return _true_fraction(_take_edge(walls, box)) >= _WALL_FRACTION and not walls[box.inside].all()


def find_outer_wall(walls: Mask) -> Box | None:
    """Return the bounding box of the walls, if they cover most of its edge."""
    box = bounding_box(walls)
    return box if box and _is_outer_wall(walls, box) else None


def find_wall_in_margin(walls: Mask) -> Box | None:
    """Return the outer wall, whether or not its margin has a caption or a speck."""
    return (find_outer_wall(walls) or _find_wall_in_clutter(walls)) if walls.any() else None


def _find_wall_in_clutter(walls: Mask) -> Box | None:
    """Return an outer wall that has a caption or a speck beside it, with a blank strip between.

    Its sides are the outermost of the rows and columns with the most wall. There must be some wall.
    """
    if find_outer_wall(walls):
        return None
    counts = _count_walls(walls)
    rows, cols = (np.flatnonzero(n >= _WALL_FRACTION * n.max()).tolist() for n in counts)
    box = Box(rows[0], rows[-1], cols[0], cols[-1])
    if not _is_outer_wall(walls, box):
        return None
    wider = walls[max(box.top - 1, 0) : box.bottom + 2, max(box.left - 1, 0) : box.right + 2]
    has_blank_strip = np.count_nonzero(wider) == np.count_nonzero(walls[box.inside])
    return box if has_blank_strip else None


def _count_walls(walls: Mask) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return the walls in each row and in each column. Sums of a narrow type are faster."""
    count_type = np.min_scalar_type(max(walls.shape))
    in_rows = []
    in_cols = np.zeros(walls.shape[1], count_type)
    for top in range(0, len(walls), 255):
        band = walls[top : top + 255].view(np.uint8)
        in_rows.append(band.sum(1, count_type))
        in_cols += band.sum(0, np.uint8)
    return np.concatenate(in_rows), in_cols


def clear_margin(walls: Mask, must_ask: bool) -> None:
    """Erase, in place, any caption or speck outside the outer wall.

    Those may instead be obstacles on open terrain round a building. With `must_ask`, nothing is
    erased, and it is an error if the difference could matter.
    """
    box = _find_wall_in_clutter(walls)
    if box is None:
        return
    if must_ask:
        if len(find_openings(walls, box)) < 2:  # no path can leave and come back
            return
        raise ParseError(
            "the area outside the outer wall holds a caption or obstacles; say whether a path "
            "may use it with --margin open or --margin closed"
        )
    walls[: box.top] = False
    walls[box.bottom + 1 :] = False
    walls[:, : box.left] = False
    walls[:, box.right + 1 :] = False


def has_light_walls(
    dark: Mask, pixels: NDArray[Any], is_light: _Select, markers: list[Cell]
) -> bool:
    """Return whether the picture seems to show light walls on a dark background.

    It does if its innermost outer wall with at most two openings is light, and encloses much dark.
    Dark corridors can look like a wall with openings too. Then the markers tell which is meant.
    """
    box = bounding_box(pixels, is_light)
    if box is None or _true_fraction(dark[box.inside]) < _DARK_FRACTION:
        return False
    light = is_light(pixels)
    if not _is_outer_wall(light, box) or len(find_openings(light, box)) > 2:
        return False
    dark_box = find_outer_wall(dark) or _find_wall_in_clutter(dark)
    if dark_box is None or dark_box.top <= box.top:
        return True
    openings = len(find_openings(dark, dark_box))
    if openings in (1, 2) and len(markers) == 2:
        inside = ~close_margin(dark, dark_box)
        are_inside = all(inside[marker] for marker in markers)
        return are_inside and not are_joined(inside, *markers) and are_joined(~light, *markers)
    return openings > 2


def find_openings(walls: Mask, box: Box) -> list[Cell]:
    """Return the middle cell of each gap in the outer wall, in reading order.

    If a side is mostly open, with many gaps, its wall was cropped off, and it has no openings.
    """
    rows, cols = _edge(box)
    closed = _take_edge(walls, box)
    for side in (rows == box.top, rows == box.bottom, cols == box.left, cols == box.right):
        if closed[side].mean() < 0.5 and np.count_nonzero(np.diff(closed[side])) > 6:
            closed[side] = True
    # Start the ring on a wall, so that no gap wraps round its end.
    rows, cols, closed = (np.roll(ring, -closed.argmax()) for ring in (rows, cols, closed))
    changes = np.flatnonzero(np.diff(np.append(closed, True)))
    middles = (changes[::2] + 1 + changes[1::2]) // 2
    return sorted(zip(rows[middles].tolist(), cols[middles].tolist(), strict=True))


def find_gaps(walls: Mask) -> list[Cell]:
    """Return the openings of a grid whose outer wall runs along its edge, with no margin.

    There are none if any is wider than a cell or lies at a corner, since it names no single cell.
    """
    box = Box(0, len(walls) - 1, 0, len(walls[0]) - 1)
    if not _is_outer_wall(walls, box) or not _has_corners(walls, box):
        return []
    openings = find_openings(walls, box)
    return openings if len(openings) == np.count_nonzero(~_take_edge(walls, box)) else []


def _has_corners(walls: Mask, box: Box) -> bool:
    return bool(walls[np.ix_([box.top, box.bottom], [box.left, box.right])].all())


def is_thin_walled_maze(walls: Mask, gaps: list[Cell]) -> bool:
    """Return whether corridors join two gaps, between walls that are nowhere two cells thick."""
    blocks = walls[1:, 1:] & walls[1:, :-1] & walls[:-1, 1:] & walls[:-1, :-1]
    return min(walls.shape) >= _MIN_MAZE_SIDE and not blocks.any() and are_joined(~walls, *gaps)


def check_margin(walls: Mask, closed: Mask, box: Box, endpoints: list[Cell]) -> None:
    """Raise if the outer wall may be an obstacle, and its margin the floor round that.

    That is so if the wall is ragged, or if it does not hold the path between the endpoints.
    `closed` is the result of `close_margin`.
    """
    if walls[box.inside].size == walls.size:
        return
    edge = _take_edge(walls, box)
    openings = np.count_nonzero(edge & ~np.roll(edge, 1))
    is_sure = edge.mean() >= _SURE_FRACTION or (openings <= 2 and _has_corners(walls, box))
    if is_sure and openings and len(endpoints) > 1 and are_open(walls, endpoints):
        filled = closed.copy()
        filled[box.top + 1 : box.bottom, box.left + 1 : box.right] = True
        stays_outside = are_open(filled, endpoints) and _count_joined(filled, endpoints) > 1
        needs_margin = _count_joined(closed, endpoints) < _count_joined(walls, endpoints)
        is_sure = not (stays_outside or needs_margin)
    if not is_sure:
        raise ParseError(
            "its walls may be an obstacle on an open floor, or a maze with a margin; say whether "
            "a path may go round them with --margin open or --margin closed"
        )


def _count_joined(walls: Mask, cells: list[Cell]) -> int:
    """Return how many of some open cells are joined to the first."""
    pieces = label(~walls)
    return sum(bool(pieces[cell] == pieces[cells[0]]) for cell in cells)


def are_open(walls: Mask, cells: list[Cell]) -> bool:
    """Return whether all of some cells are in the grid, and none is a wall."""
    rows, cols = walls.shape
    return all(0 <= row < rows and 0 <= col < cols and not walls[row, col] for row, col in cells)


def close_margin(walls: Mask, box: Box, *endpoints: Cell) -> Mask:
    """Fill the margin with wall. Unlike cropping, this keeps the coordinates of all cells.

    An endpoint in the margin keeps a straight lane to the opening that it faces.
    """
    if walls[box.inside].size == walls.size:
        return walls
    closed = np.ones_like(walls)
    closed[box.inside] = walls[box.inside]
    for row, col in endpoints:
        door_row = min(max(row, box.top), box.bottom)  # the nearest cell of the box
        door_col = min(max(col, box.left), box.right)
        is_in_picture = 0 <= row < walls.shape[0] and 0 <= col < walls.shape[1]
        if (door_row, door_col) == (row, col) or not is_in_picture:
            continue
        if walls[door_row, door_col] or (door_row != row and door_col != col):
            raise ParseError(
                f"the endpoint at {(row, col)} is outside the outer wall and faces no opening; "
                f"{endpoint_advice()}, or --margin open to walk in the margin"
            )
        top, bottom = sorted((row, door_row))
        left, right = sorted((col, door_col))
        closed[top : bottom + 1, left : right + 1] = False
    return closed
