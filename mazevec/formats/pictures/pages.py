"""Choosing how a file's pages are read: as drawn mazes, as numbers, or as a volume's floors.

A *page* is one picture of a file. A TIFF or a PGM may have several.
"""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mazevec.formats.drawing import Drawing, make_drawing
from mazevec.formats.errors import ParseError
from mazevec.formats.legend import Legend
from mazevec.formats.pictures.colours import COLOURED, GREEN, RED, WALL, Page, classify_pages
from mazevec.formats.pictures.doubts import check_colours, check_greys, check_named_walls
from mazevec.formats.pictures.drawn import read_drawn
from mazevec.formats.pictures.levels import (
    Levels,
    add_named_greys,
    apply_band,
    are_numbers,
    read_levels,
)
from mazevec.formats.pictures.pixels import open_images
from mazevec.formats.pictures.spots import find_spots
from mazevec.formats.pictures.tags import tags_of
from mazevec.formats.rasters import CellSize, read_auxiliary
from mazevec.formats.series import Series, Source
from mazevec.model.endpoints import Indices


def read_pictures(data: bytes, source: Source) -> Iterator[Series]:
    """Yield the mazes of any picture file but a TIFF."""
    images = open_images(data)
    # Under `--as-costs`, either all of a file's pages are costs or none is.
    groups: Iterable[list[Any]] = (
        [list(images)] if source.options.as_costs else ([image] for image in images)
    )
    for pages in groups:
        try:
            yield from read_pages(pages, source)
        except ParseError as error:
            yield source.failure(error)


def read_pages(images: list[Any], source: Source, may_be_volume: bool = False) -> Iterator[Series]:
    """Yield the mazes of some decoded pages, which are all read in the same way."""
    if are_numbers(images, source):
        legend = add_named_greys(source.legend, images[0])
        band = read_auxiliary(source)
        floors = [apply_band(read_levels(image), band, legend) for image in images]
        yield from read_numbers(floors, tags_of(images[0]).size, legend, source, may_be_volume)
        return
    pages = classify_pages(images, source)
    check_named_walls(pages, source)
    check_greys(pages, source.options.cell_size or 1)
    for page in pages:
        if page.by_option or page.highest_kind < COLOURED:  # then no error will name a colour
            page.image.close()  # this frees its pixels, and keeps its `info`
    if may_be_volume and _is_volume([page.kinds for page in pages], source):
        yield _read_drawn_volume(pages, source)
    else:
        for page in pages:
            yield source.attempt(read_drawn, page, source)


def read_numbers(
    floors: list[Levels], size: CellSize | None, legend: Legend, source: Source, may_be_volume: bool
) -> Iterator[Series]:
    """Yield each page as a grid of numbers, or all of them as one volume."""
    source.applied |= {"wall", "open", "start_mark", "goal_mark", "as_costs", "nearest"}
    if may_be_volume and _is_volume([floor.values for floor in floors], source):
        yield source.attempt(_to_drawing, floors, size, legend, source)
    else:
        for floor in floors:
            yield source.attempt(_to_drawing, [floor], size, legend, source)


def _is_volume(pages: list[NDArray[Any]], source: Source) -> bool:
    source.applied.add("ndim")
    if source.options.ndim != 3:
        return False
    if len(pages) == 1 or len({page.shape for page in pages}) > 1:
        raise ParseError(
            "a volume needs several pages of one size; without --ndim 3, each is a grid"
        )
    return True


def _read_drawn_volume(pages: list[Page], source: Source) -> Drawing:
    """A volume has no outer wall with openings, so its endpoints come from markers or options."""
    source.applied.add("nearest")
    for page in pages:
        check_colours(page)
    floors = [page.kinds for page in pages]
    return make_drawing(
        source,
        _shrink(np.array(floors) == WALL, source)[None],
        Legend({}),
        stated=_find_markers(list(floors), source),
        size=tags_of(pages[0].image).size,
        pixels_per_cell=source.options.cell_size or 1,
        allows_corners=False,
    )


def _to_drawing(
    floors: list[Levels], size: CellSize | None, legend: Legend, source: Source
) -> Drawing:
    """Return one page as a grid of numbers, or several pages as a volume."""
    for floor in floors:
        _check_markers_are_spots(floor)

    def stack(pages: list[NDArray[Any]]) -> NDArray[Any]:
        shrunk = _shrink(np.array(pages), source)
        return shrunk[None] if len(pages) > 1 else shrunk  # the first axis counts grids, not floors

    scaled = None
    if any(floor.scaled is not None for floor in floors):
        scaled = stack([floor.values if floor.scaled is None else floor.scaled for floor in floors])
    return make_drawing(
        source,
        stack([floor.values for floor in floors]),
        legend,
        nodata=stack([floor.nodata for floor in floors]),
        scaled=scaled,
        stated=_find_markers([floor.kinds for floor in floors], source),
        size=size,
        pixels_per_cell=source.options.cell_size or 1,
    )


def _check_markers_are_spots(floor: Levels) -> None:
    """Raise if something else is painted green or red, such as a route."""
    if floor.kinds is None:
        return
    for kind in (GREEN, RED):
        if kind in floor.kinds and not find_spots(floor.kinds == kind):
            raise ParseError(
                "some green or red is no spot that marks an endpoint, and hides the costs there"
            )


def _find_markers(floors: list[NDArray[np.uint8] | None], source: Source) -> dict[str, Indices]:
    """Return the cells of the green spots and of the red ones, for `Drawing.stated`."""
    size = source.options.cell_size or 1
    stated = {}
    for role, kind in (("start", GREEN), ("goal", RED)):
        cells = []
        for floor, kinds in enumerate(floors):
            if kinds is None:
                continue
            for row, col in find_spots(kinds == kind):
                cell = (row // size, col // size)
                cells.append((floor, *cell) if len(floors) > 1 else cell)
        if cells:
            stated[role] = np.array([cells])
    return stated


def _shrink(floors: NDArray[Any], source: Source) -> NDArray[Any]:
    """Return one cell for each square of `--cell-size` pixels, all of which must be equal."""
    source.applied.add("cell_size")
    size = source.options.cell_size or 1
    if size == 1:
        return floors
    cells = floors[:, ::size, ::size]
    if floors.shape[1] % size == 0 and floors.shape[2] % size == 0:
        enlarged = cells.repeat(size, 1).repeat(size, 2)
        if np.array_equal(enlarged, floors, equal_nan=True):
            return cells
    raise ParseError(
        f"with --cell-size {size}, the picture must be made of uniform squares of that side"
    )
