"""Choosing how a file's pictures are read: as drawn mazes, as numbers, or as a volume's floors."""

import re
from collections.abc import Iterator
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from mazevec.formats.drawing import Drawing, draw
from mazevec.formats.errors import ParseError
from mazevec.formats.legend import Legend
from mazevec.formats.pictures.colours import GREEN, RED, WALL, find_kinds, note_doubtful_greys
from mazevec.formats.pictures.drawn import read_drawn
from mazevec.formats.pictures.levels import are_numbers, name_levels, read_levels
from mazevec.formats.pictures.pixels import open_images
from mazevec.formats.pictures.spots import find_spots
from mazevec.formats.pictures.tags import tags_of
from mazevec.formats.series import Series, Source
from mazevec.formats.signatures import PICTURES
from mazevec.formats.stream import read_bounded
from mazevec.model.endpoints import Indices


def read_pictures(stream: IO[bytes], source: Source) -> Iterator[Series]:
    """A TIFF's pages are all read in one way, and so are pictures that may be costs."""
    data = read_bounded(stream)
    images, options = open_images(data, source.name or "FILE"), source.options
    is_tiff = bool(re.match(PICTURES["Tiff"], data))
    for pages in [[*images]] if is_tiff or options.as_costs else ([image] for image in images):
        try:
            yield from _read_pages(pages, source, is_tiff and options.ndim == 3)
        except ParseError as fault:
            yield source.refuse(fault)


def _read_pages(pages: list[Any], source: Source, is_volume: bool) -> Iterator[Series]:
    if is_volume and (len(pages) == 1 or len({page.size for page in pages}) > 1):
        raise ParseError(
            "a volume needs several pages of one size; without --ndim 3, each is a grid"
        )
    if are_numbers(pages, source):
        for floors in [pages] if is_volume else ([page] for page in pages):
            yield source.attempt(_read_numbers, floors, source)
        return
    sorted_pages, named = find_kinds(pages, source)
    for page in pages:
        page.close()
    if is_volume:
        yield _read_floors(pages[0], np.array(sorted_pages), named, source)
        return
    for page, kinds in zip(pages, sorted_pages, strict=True):
        yield source.attempt(read_drawn, page, kinds, named, source)


def _read_floors(first: Any, kinds: NDArray[np.uint8], named: bool, source: Source) -> Drawing:
    """A volume has no outer wall to go by, so its ends are its markers or the options."""
    source.applied |= {"ndim", "nearest"}
    if not named:
        note_doubtful_greys(kinds, source)
    walls, size = _shrink(kinds == WALL, source), source.options.cell_size or 1
    stated, spacing = _find_markers([*kinds], source), tags_of(first).find_spacing(size)
    return draw(source, walls[None], Legend({}), stated=stated, spacing=spacing, corners=False)


def _read_numbers(floors: list[Any], source: Source) -> Drawing:
    """Return one page as a grid of numbers, or several as a volume."""
    source.applied |= {"wall", "open", "start_mark", "goal_mark", "as_costs", "nearest"}
    source.applied |= {"ndim"} if floors[1:] else set()
    legend, tags = name_levels(source.legend, floors[0]), tags_of(floors[0])
    if tags.scaled:
        source.note(
            "its numbers are read as they are stored, without the scale and offset it states"
        )
    levels = [read_levels(floor, legend) for floor in floors]
    stated = _find_markers([floor.kinds for floor in levels], source)
    for kinds in (floor.kinds for floor in levels if floor.kinds is not None):
        if any(k in kinds and not find_spots(kinds == k, several=True) for k in (GREEN, RED)):
            raise ParseError(
                "some green or red is no spot that marks an end, and hides the costs there"
            )
    missing = [np.zeros(f.values.shape, np.bool_) if f.nodata is None else f.nodata for f in levels]
    cells, nodata = (
        _shrink(np.array(layers), source) for layers in ([f.values for f in levels], missing)
    )
    cells, nodata = (cells[None], nodata[None]) if floors[1:] else (cells, nodata)
    spacing = tags.find_spacing(source.options.cell_size or 1)
    return draw(source, cells, legend, nodata=nodata, stated=stated, spacing=spacing)


def _find_markers(floors: list[NDArray[np.uint8] | None], source: Source) -> dict[str, Indices]:
    """Return the cells of the green spots and of the red ones, as `Drawing.stated`."""
    size, stated = source.options.cell_size or 1, dict[str, Indices]()
    for role, kind in (("start", GREEN), ("goal", RED)):
        cells = [
            (at, row // size, col // size)[len(floors) == 1 :]
            for at, kinds in enumerate(floors)
            if kinds is not None
            for row, col in find_spots(kinds == kind, several=True)
        ]
        stated |= {role: np.array([cells])} if cells else {}
    return stated


def _shrink(floors: NDArray[Any], source: Source) -> NDArray[Any]:
    """Return one cell for each square of `--cell-size` pixels, which must be alike."""
    source.applied.add("cell_size")
    if (size := source.options.cell_size or 1) == 1:
        return floors
    cells = floors[:, ::size, ::size]
    whole = not (floors.shape[1] % size or floors.shape[2] % size)
    if not (
        whole and np.array_equal(cells.repeat(size, 1).repeat(size, 2), floors, equal_nan=True)
    ):
        raise ParseError(
            f"with --cell-size {size}, the picture must be made of even squares of that side"
        )
    return cells
