"""Reading a picture as a drawn maze: its walls, its endpoints and its scale."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mazevec.formats.drawing import Drawing, make_drawing
from mazevec.formats.endpoints import endpoint_advice
from mazevec.formats.errors import ParseError
from mazevec.formats.legend import Legend
from mazevec.formats.pictures import outline
from mazevec.formats.pictures.colours import GREEN, OPEN, RED, WALL, note_doubtful_greys
from mazevec.formats.pictures.spots import find_spots
from mazevec.formats.pictures.tags import tags_of
from mazevec.formats.series import Source
from mazevec.formats.signatures import WHOLE_GRID
from mazevec.model.arguments import Cell, as_cell
from mazevec.model.masks import Mask


def read_drawn(image: Any, kinds: NDArray[np.uint8], by_option: bool, source: Source) -> Drawing:
    """Return the maze in a picture. `kinds` and `by_option` come from `classify_pages`."""
    source.applied |= {"start", "goal", "one_based", "cell_size", "margin", "nearest"}
    options = source.options
    is_generated = WHOLE_GRID in image.info  # by `mazevec generate`: no margin, and not scaled
    given_starts = [as_cell(options.start, "an endpoint")] if options.start else []
    given_goals = [as_cell(options.goal, "an endpoint")] if options.goal else []

    starts: list[Cell] = []
    goals: list[Cell] = []
    seems_marked = False
    if kinds.max() >= GREEN:
        starts = find_spots(kinds == GREEN, several=False)
        goals = find_spots(kinds == RED, several=bool(options.nearest))
        if not goals and image.info.get(WHOLE_GRID) == "start":
            goals = starts
        seems_marked = bool(starts or goals) or (GREEN in kinds and RED in kinds)
    has_goal = bool(given_goals or goals)
    has_endpoints = bool(given_starts or starts) and has_goal

    walls = kinds == WALL
    if not is_generated:
        _note_doubtful_walls(kinds, walls, by_option, source)
        if options.margin != "open" and walls.any():
            outline.clear_margin(walls, must_ask=has_endpoints and options.margin is None)

    size = options.cell_size or 1
    if size > 1:
        walls, (top, left) = _shrink(walls, size, is_generated)
        starts = [((row + top) // size, (col + left) // size) for row, col in starts]
        goals = [((row + top) // size, (col + left) // size) for row, col in goals]
    elif options.cell_size is None and not is_generated:
        _note_scale(walls, source)

    box = None if is_generated else outline.find_outer_wall(walls)
    if source.needs_endpoints and not has_endpoints:
        openings = outline.find_openings(walls, box) if box else []
        if len(openings) == 2:
            if seems_marked:
                source.note(
                    "it has no clear green and red spot, so its two openings are the endpoints"
                )
            if options.start == openings[1] or options.goal == openings[0]:
                openings.reverse()
            starts = [openings[0]]
            goals = [openings[1]]
        elif source.needs_start or not has_goal:
            raise ParseError(
                "the picture has neither one green and one red marker nor two openings in an outer "
                f"wall (it has {len(openings)}); {endpoint_advice()}, or --nearest if several are "
                "red"
            )
    starts = given_starts or starts
    goals = given_goals or goals

    if box and options.margin != "open":
        walls = outline.close_margin(walls, box, *starts, *goals)
    stated = {"start": np.array([starts]), "goal": np.array([goals])}
    if not starts and not source.needs_start:
        stated["start"] = np.full((1, 1, 2), -1)
    spacing = tags_of(image).find_spacing(size)
    return make_drawing(source, walls[None], Legend({}), stated=stated, spacing=spacing)


def _note_doubtful_walls(
    kinds: NDArray[np.uint8], walls: Mask, by_option: bool, source: Source
) -> None:
    if not by_option:
        note_doubtful_greys(kinds, source)
        if outline.has_light_walls(walls, kinds == OPEN):
            source.note("dark is wall, but it looks like light walls on dark: try --wall 255")
    if not walls.any():
        source.note("it has no walls: only a dark pixel without strong colour is one")


def _note_scale(walls: Mask, source: Source) -> None:
    """Add a note if every row and column of pixels is repeated, as in an enlarged picture."""
    box = outline.bounding_box(walls)
    if box is None:
        return
    inside = walls[box.inside]
    runs = []  # for each axis, the lengths of the runs of identical lines
    for lines in (inside, inside.T):
        changes = np.flatnonzero((lines[1:] != lines[:-1]).any(axis=1)) + 1
        runs.append(np.diff(changes, prepend=0, append=len(lines)))
        if runs[-1].min() == 1:
            return
    scale = int(np.gcd.reduce(np.concatenate(runs)))
    note = "each pixel counts as a cell, but it looks scaled"
    if scale > 1 and min(inside.shape) >= 3 * scale:
        source.note(f"{note} up: try --cell-size {scale}")
    elif scale == 1 and min(map(len, runs)) >= 5:
        source.note(
            f"{note} by a fraction, or unevenly: resize it to whole pixels a cell, and give "
            "--cell-size"
        )


def _shrink(walls: Mask, size: int, is_aligned: bool) -> tuple[Mask, Cell]:
    """Return one cell for each square of pixels, and the padding added at the top and the left.

    Unless the picture `is_aligned` already, it is padded so that its walls start on a whole cell.
    """
    if size > min(walls.shape):
        raise ParseError(f"--cell-size {size} is larger than the picture")
    box = None if is_aligned else outline.bounding_box(walls)
    top = -box.top % size if box else 0
    left = -box.left % size if box else 0
    bottom = -(walls.shape[0] + top) % size
    right = -(walls.shape[1] + left) % size
    padded = np.pad(walls, ((top, bottom), (left, right)))
    squares = padded.reshape(padded.shape[0] // size, size, -1, size)
    middle = size // 2
    cells = squares[:, middle, :, middle]

    # Check only the cross through each square's middle. It meets any wall that is thinner than a
    # cell, but not the smoothed corner of a neighbour.
    row_differs = (squares[:, middle] != cells[:, :, None]).any(axis=2)
    col_differs = (squares[:, :, :, middle] != cells[:, None]).any(axis=1)
    mixed = row_differs | col_differs
    if mixed.any():
        row, col = np.unravel_index(mixed.argmax(), mixed.shape)
        raise ParseError(
            f"with --cell-size {size}, the cell at ({row}, {col}) is part wall and part open; "
            "walls and passages must both be whole cells"
        )
    return cells, (top, left)
