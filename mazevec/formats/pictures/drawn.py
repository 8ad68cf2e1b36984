"""Reading a picture as a drawn maze: its walls, its endpoints and its scale."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mazevec.formats import outline
from mazevec.formats.drawing import Drawing, make_drawing
from mazevec.formats.endpoints import endpoint_advice
from mazevec.formats.errors import ParseError
from mazevec.formats.legend import Legend
from mazevec.formats.options import Options
from mazevec.formats.pictures import doubts
from mazevec.formats.pictures.colours import GREEN, RED, Page
from mazevec.formats.pictures.spots import find_spots
from mazevec.formats.pictures.tags import tags_of
from mazevec.formats.series import Source
from mazevec.formats.signatures import WHOLE_GRID
from mazevec.model.arguments import Cell, as_cell
from mazevec.model.masks import Mask


def read_drawn(page: Page, source: Source) -> Drawing:
    source.applied |= {"start", "goal", "one_based", "cell_size", "margin", "nearest"}
    options = source.options
    kinds = page.kinds
    pixel_size = tags_of(page.image).size
    is_generated = WHOLE_GRID in page.image.info  # by `mazevec generate`: no margin, and not scaled

    green: list[Cell] = []
    red: list[Cell] = []
    if page.highest_kind >= GREEN:
        green = find_spots(kinds == GREEN)
        red = find_spots(kinds == RED)
        if not red and page.image.info.get(WHOLE_GRID) == "start":
            red = green

    walls = page.find_walls()
    has_endpoints = bool((options.start or green) and (options.goal or red))
    seems_inverted = not is_generated and doubts.seems_inverted(page, walls, green + red)
    if seems_inverted and (any(options.faces) or not options.has_endpoints):
        raise doubts.light_walls_error()
    margin = options.margin
    if options.uses_edges:
        _check_fills_picture(walls, options, is_generated)
        margin = "open"
    if not is_generated:
        if margin != "open" and walls.any():
            outline.clear_margin(walls, must_ask=has_endpoints and margin is None)
        if options.cell_size is None and pixel_size is None:
            doubts.check_scale(kinds, walls)

    side = options.cell_size or 1
    top = left = 0
    if side > 1:
        walls, (top, left) = _shrink(walls, side, is_generated or options.uses_edges)
        green = [((row + top) // side, (col + left) // side) for row, col in green]
        red = [((row + top) // side, (col + left) // side) for row, col in red]
    box = None if is_generated else outline.find_outer_wall(walls)
    openings = outline.find_openings(walls, box) if box else []
    if seems_inverted:  # it is not, if both endpoints are light and a dark wall surrounds them
        given = [as_cell(cell, "an endpoint") for cell in (options.start, options.goal)]
        if box is None or not outline.are_open(walls, given):
            raise doubts.light_walls_error()

    paint = doubts.find_paint(page)
    if paint is not None:
        painted = _sample_cells(paint, walls.shape, side, (top, left))
        markers = _sample_cells(kinds >= GREEN, walls.shape, side, (top, left))
        closed = outline.close_margin(walls, box) if box and margin != "open" else walls
        is_harmless = not (painted & ~closed).any()  # as in a closed margin
        if not (is_harmless or doubts.is_route(painted, markers, closed, green + red or openings)):
            raise doubts.paint_error(paint, page)

    starts, goals = _choose_endpoints(green, red, openings, source)
    if box and margin != "open":
        closed = outline.close_margin(walls, box, *starts, *goals)
        if margin is None and (has_endpoints or len(openings) != 2):
            outline.check_margin(walls, closed, box, starts + goals)
        walls = closed
    stated = {"start": np.array([starts]), "goal": np.array([goals])}
    if not starts and not source.needs_start:
        stated["start"] = np.full((1, 1, 2), -1)
    return make_drawing(
        source, walls[None], Legend({}), stated=stated, size=pixel_size, pixels_per_cell=side
    )


def _check_fills_picture(walls: Mask, options: Options, is_generated: bool) -> None:
    """Raise if the edges of a picture, where faces and seams lie, may not be those of its grid."""
    size = options.cell_size or 1
    if any(side % size for side in walls.shape):
        raise ParseError(
            f"with wrap or a face, --cell-size {size} must divide the picture's height and width"
        )
    if is_generated or options.margin == "open":
        return
    box = outline.find_wall_in_margin(walls)
    if box and walls[box.inside].shape != walls.shape:
        raise ParseError(
            "the picture has a margin round an outer wall, so a face or a seam would lie in that "
            "margin; crop it, or give --margin open if it is part of the grid"
        )


def _list_cells(given: Cell | str | None, spots: list[Cell]) -> list[Cell]:
    """Return the cell that an option gives, or else the spots. A face has the coordinates -1."""
    if isinstance(given, str):
        return [(-1, -1)]
    return [as_cell(given, "an endpoint")] if given else spots


def _choose_endpoints(
    green: list[Cell], red: list[Cell], openings: list[Cell], source: Source
) -> tuple[list[Cell], list[Cell]]:
    """Return the start, as a list of one or none, and the goals. Only `--nearest` allows several.

    Options come before the spots. The openings are used only in a picture that has no spot.
    """
    options = source.options
    starts = _list_cells(options.start, green)
    goals = _list_cells(options.goal, red)
    if not source.needs_endpoints:
        return starts, goals
    if len(starts) > 1:
        if source.needs_start:
            raise ParseError(f"it has {len(starts)} green spots; {endpoint_advice(2, ['start'])}")
        starts = []
    if len(goals) > 1 and not options.nearest:
        advice = f"{endpoint_advice(2, ['goal'])}, or --nearest for the cheapest to reach"
        raise ParseError(f"it has {len(goals)} red spots; {advice}")

    if len(openings) == 2 and not (green or red or any(options.faces)):
        first, second = openings
        if options.start == second or options.goal == first:
            first, second = second, first
        return starts or [first], goals or [second]
    if goals and (starts or not source.needs_start):
        return starts, goals
    if green or red or any(options.faces):
        colour, role = ("green", "start") if goals else ("red", "goal")
        found = "a marker, but no" if green or red else "no"
        raise ParseError(f"it has {found} {colour} spot; {endpoint_advice(2, [role])}")
    raise ParseError(
        "the picture has neither a green and a red spot nor two openings in an outer wall "
        f"(it has {len(openings)}); {endpoint_advice()}"
    )


def _sample_cells(pixels: NDArray[Any], shape: tuple[int, ...], side: int, padding: Cell) -> Mask:
    """Return the middle pixel of each cell of the grid that `_shrink` made."""
    rows, cols = (
        np.clip(np.arange(count) * side + side // 2 - before, 0, limit - 1)
        for count, before, limit in zip(shape, padding, pixels.shape, strict=True)
    )
    return pixels[np.ix_(rows, cols)]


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
