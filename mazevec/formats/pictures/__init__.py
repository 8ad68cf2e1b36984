"""Reading a maze from a picture: its walls, its ends and its scale."""

from collections.abc import Iterator
from typing import IO, Any

import numpy as np

from mazevec.formats.drawing import Drawing, draw
from mazevec.formats.ends import ask_for_ends
from mazevec.formats.legend import Legend
from mazevec.formats.pictures import outline
from mazevec.formats.pictures.colours import GREEN, GREY, RED, WALL, find_kinds
from mazevec.formats.pictures.pixels import open_images
from mazevec.formats.series import Series, Source
from mazevec.formats.signatures import WHOLE_GRID
from mazevec.formats.stream import Fault
from mazevec.loading import loading
from mazevec.model.arguments import Cell, as_cell
from mazevec.model.masks import Mask


def read_pictures(stream: IO[bytes], source: Source) -> Iterator[Series]:
    source.applied |= {"start", "goal", "one_based", "cell_size", "margin", "nearest"}
    for image in open_images(stream):
        yield source.attempt(_read_picture, image, source)


def _read_picture(image: Any, source: Source) -> Drawing:
    options, whole = source.options, image.info.get(WHOLE_GRID)
    given = [[as_cell(cell, "an end")] if cell else [] for cell in (options.start, options.goal)]
    kinds, named = find_kinds(image, source)
    image.close()
    walls, coloured = kinds == WALL, kinds.max() >= GREEN
    starts = _find_spots(kinds == GREEN, several=False) if coloured else []
    goals = _find_spots(kinds == RED, several=bool(options.nearest)) if coloured else []
    goals = goals or starts * (whole == "start")
    seems_marked = bool(starts or goals) or (coloured and GREEN in kinds and RED in kinds)
    has_ends = bool((given[0] or starts) and (given[1] or goals))
    if whole is None and not named:
        if np.count_nonzero(kinds == GREY) > kinds.size // 100:
            source.note("its mid-grey counts as open; name every wall's level, as in --wall 0,205")
        if outline.has_light_walls(walls, kinds < WALL):
            source.note("dark is wall, but it looks like light walls on dark: try --wall 255")
    del kinds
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
    if not has_ends and source.needs_ends:
        openings = outline.find_openings(walls, box) if box else []
        if len(openings) != 2:
            raise Fault(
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
    return draw(source, walls[None], Legend({}), stated=stated)


def _find_spots(painted: Mask, several: bool) -> list[Cell]:
    """Return the middle of each spot; nothing for a route, or for several where one is wanted."""
    box = outline.bounds(painted)
    if box is None or (box.top, box.left) == (box.bottom, box.right):  # with no need of SciPy
        return [(box.top, box.left)] if box else []
    with loading:
        from scipy import ndimage

    labels, count = ndimage.label(painted[box.inside])
    middles: list[Cell] = []
    for label, (rows, cols) in enumerate(ndimage.find_objects(labels), 1):
        spot = labels[rows, cols] == label
        compact = 2 * np.count_nonzero(spot) >= spot.size and max(spot.shape) <= 3 * min(spot.shape)
        if not compact or (count > 1 and not several):
            return []
        cells = np.argwhere(spot)
        row, col = cells[np.abs(2 * cells - spot.shape + 1).sum(axis=1).argmin()].tolist()
        middles.append((box.top + rows.start + row, box.left + cols.start + col))
    return middles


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
        raise Fault(f"--cell-size {size} is larger than the picture")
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
        raise Fault(
            f"with --cell-size {size}, the cell at ({row}, {col}) is part wall and part open; "
            "walls and passages must both be whole cells"
        )
    return cells, (top, left)
