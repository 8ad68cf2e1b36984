"""Reading a maze from a picture: its walls, its ends and its scale."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mazevec.formats.drawing import Drawing, draw
from mazevec.formats.endpoints import ask_for_ends
from mazevec.formats.errors import ParseError
from mazevec.formats.legend import Legend
from mazevec.formats.pictures import outline
from mazevec.formats.pictures.colours import GREEN, RED, WALL, note_doubtful_greys
from mazevec.formats.pictures.spots import find_spots
from mazevec.formats.pictures.tags import tags_of
from mazevec.formats.series import Source
from mazevec.formats.signatures import WHOLE_GRID
from mazevec.model.arguments import Cell, as_cell
from mazevec.model.masks import Mask


def read_drawn(image: Any, kinds: NDArray[np.uint8], named: bool, source: Source) -> Drawing:
    """Return the maze of a picture whose pixels are sorted, as `find_kinds` does."""
    source.applied |= {"start", "goal", "one_based", "cell_size", "margin", "nearest"}
    options, whole = source.options, image.info.get(WHOLE_GRID)
    given = [[as_cell(cell, "an end")] if cell else [] for cell in (options.start, options.goal)]
    walls, coloured = kinds == WALL, kinds.max() >= GREEN
    starts = find_spots(kinds == GREEN, several=False) if coloured else []
    goals = find_spots(kinds == RED, several=bool(options.nearest)) if coloured else []
    goals = goals or starts * (whole == "start")
    seems_marked = bool(starts or goals) or (coloured and GREEN in kinds and RED in kinds)
    has_ends = bool((given[0] or starts) and (given[1] or goals))
    if whole is None and not named:
        note_doubtful_greys(kinds, source)
        if outline.has_light_walls(walls, kinds < WALL):
            source.note("dark is wall, but it looks like light walls on dark: try --wall 255")
    if whole is None and not walls.any():
        source.note("it has no walls: only a dark pixel without strong colour is one")
    elif whole is None and options.margin != "open":
        outline.clear_margin(walls, ask=has_ends and options.margin is None)

    if (size := options.cell_size or 1) > 1:
        walls, (top, left) = _shrink(walls, size, whole is not None)
        for spots in (starts, goals):
            spots[:] = [((row + top) // size, (col + left) // size) for row, col in spots]
    elif options.cell_size is None and whole is None and (advice := _describe_scale(walls)):
        source.note(f"each pixel counts as a cell, but it looks scaled {advice}")

    box = outline.find_outer_wall(walls) if whole is None else None
    seeks = not has_ends and source.needs_endpoints
    openings = outline.find_openings(walls, box) if seeks and box else []
    if seeks and (len(openings) == 2 or source.needs_start or not (given[1] or goals)):
        if len(openings) != 2:
            raise ParseError(
                "the picture has neither one green and one red marker nor two openings in an outer "
                f"wall (it has {len(openings)}); {ask_for_ends()}, or --nearest if several are red"
            )
        if seems_marked:
            source.note("it has no clear green and red spot, so its two openings are taken as ends")
        if options.start == openings[1] or options.goal == openings[0]:
            openings.reverse()
        starts, goals = openings[:1], openings[1:]
    starts, goals = given[0] or starts, given[1] or goals
    if box and options.margin != "open":
        walls = outline.close_margin(walls, box, *starts, *goals)
    stated = {"start": np.array([starts]), "goal": np.array([goals])}
    if not (starts or source.needs_start):
        stated["start"] = np.full((1, 1, 2), -1)
    spacing = tags_of(image).find_spacing(size)
    return draw(source, walls[None], Legend({}), stated=stated, spacing=spacing)


def _describe_scale(walls: Mask) -> str | None:
    """Return advice if every line of pixels repeats, as it does in an enlarged picture."""
    if (box := outline.bounds(walls)) is None:
        return None
    inside, runs = walls[box.inside], []
    for lines in (inside, inside.T):
        changes = np.flatnonzero((lines[1:] != lines[:-1]).any(axis=1)) + 1
        runs.append(np.diff(changes, prepend=0, append=len(lines)))
        if runs[-1].min() == 1:
            return None
    scale = int(np.gcd.reduce(np.concatenate(runs)))
    if scale > 1:
        return f"up: try --cell-size {scale}" if min(inside.shape) >= 3 * scale else None
    uneven = "by a fraction, or unevenly: resize it to whole pixels a cell, and give --cell-size"
    return uneven if min(map(len, runs)) >= 5 else None


def _shrink(walls: Mask, size: int, whole: bool) -> tuple[Mask, Cell]:
    """Return one cell for each square of pixels, and the padding that lined the squares up."""
    if size > min(walls.shape):
        raise ParseError(f"--cell-size {size} is larger than the picture")
    box = None if whole else outline.bounds(walls)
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
        raise ParseError(
            f"with --cell-size {size}, the cell at ({row}, {col}) is part wall and part open; "
            "walls and passages must both be whole cells"
        )
    return cells, (top, left)
