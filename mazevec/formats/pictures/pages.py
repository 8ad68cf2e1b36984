"""Choosing how a file's pages are read: as drawn mazes, as numbers, or as a volume's floors.

A *page* is one picture of a file. A TIFF or a PGM may have several.
"""

import re
from collections.abc import Iterable, Iterator
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from mazevec.formats.drawing import Drawing, make_drawing
from mazevec.formats.errors import ParseError
from mazevec.formats.legend import Legend
from mazevec.formats.pictures.colours import GREEN, RED, WALL, classify_pages, note_doubtful_greys
from mazevec.formats.pictures.drawn import read_drawn
from mazevec.formats.pictures.levels import Levels, add_named_greys, are_numbers, read_levels
from mazevec.formats.pictures.pixels import open_images
from mazevec.formats.pictures.spots import find_spots
from mazevec.formats.pictures.tags import tags_of
from mazevec.formats.series import Series, Source
from mazevec.formats.signatures import PICTURES
from mazevec.formats.stream import read_bounded
from mazevec.model.endpoints import Indices


def read_pictures(stream: IO[bytes], source: Source) -> Iterator[Series]:
    data = read_bounded(stream)
    images = open_images(data, source.name or "FILE")
    is_tiff = bool(re.match(PICTURES["Tiff"], data))
    reads_alike = is_tiff or source.options.as_costs  # then one choice serves all the pages
    groups: Iterable[list[Any]] = [list(images)] if reads_alike else ([image] for image in images)
    for pages in groups:
        try:
            yield from _read_pages(pages, source, is_tiff and source.options.ndim == 3)
        except ParseError as error:
            yield source.failure(error)


def _read_pages(pages: list[Any], source: Source, is_volume: bool) -> Iterator[Series]:
    if is_volume and (len(pages) == 1 or len({page.size for page in pages}) > 1):
        raise ParseError(
            "a volume needs several pages of one size; without --ndim 3, each is a grid"
        )
    if are_numbers(pages, source):
        if is_volume:
            yield source.attempt(_read_numbers, pages, source)
        else:
            for page in pages:
                yield source.attempt(_read_numbers, [page], source)
        return
    page_kinds, by_option = classify_pages(pages, source)
    for page in pages:
        page.close()  # free its pixels; only its `info` is used from here on
    if is_volume:
        yield _read_drawn_volume(pages[0], np.array(page_kinds), by_option, source)
    else:
        for page, kinds in zip(pages, page_kinds, strict=True):
            yield source.attempt(read_drawn, page, kinds, by_option, source)


def _read_drawn_volume(
    first_page: Any, kinds: NDArray[np.uint8], by_option: bool, source: Source
) -> Drawing:
    """A volume has no outer wall with openings, so its endpoints come from markers or options."""
    source.applied |= {"ndim", "nearest"}
    if not by_option:
        note_doubtful_greys(kinds, source)
    walls = _shrink(kinds == WALL, source)
    return make_drawing(
        source,
        walls[None],
        Legend({}),
        stated=_find_markers(list(kinds), source),
        spacing=tags_of(first_page).find_spacing(source.options.cell_size or 1),
        allows_corners=False,
    )


def _read_numbers(pages: list[Any], source: Source) -> Drawing:
    """Return one page as a grid of numbers, or several pages as a volume."""
    is_volume = len(pages) > 1
    source.applied |= {"wall", "open", "start_mark", "goal_mark", "as_costs", "nearest"}
    if is_volume:
        source.applied.add("ndim")
    legend = add_named_greys(source.legend, pages[0])
    tags = tags_of(pages[0])
    if tags.scaled:
        source.note(
            "its numbers are read as they are stored, without the scale and offset it states"
        )
    floors = [read_levels(page, legend) for page in pages]
    stated = _find_markers([floor.kinds for floor in floors], source)
    masks = []
    for floor in floors:
        _check_markers_are_spots(floor)
        if floor.nodata is None:
            masks.append(np.zeros(floor.values.shape, np.bool_))
        else:
            masks.append(floor.nodata)
    cells = _shrink(np.array([floor.values for floor in floors]), source)
    nodata = _shrink(np.array(masks), source)
    if is_volume:  # the first axis must count grids, not floors
        cells = cells[None]
        nodata = nodata[None]
    spacing = tags.find_spacing(source.options.cell_size or 1)
    return make_drawing(source, cells, legend, nodata=nodata, stated=stated, spacing=spacing)


def _check_markers_are_spots(floor: Levels) -> None:
    """Raise if something else is painted green or red, such as a route."""
    if floor.kinds is None:
        return
    for kind in (GREEN, RED):
        if kind in floor.kinds and not find_spots(floor.kinds == kind, several=True):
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
            for row, col in find_spots(kinds == kind, several=True):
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
