"""Refusing a drawn maze whose walls may not be its dark pixels, or whose cells are not its pixels.

Each error names an option for every reading, the literal one included.
"""

import shlex
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from mazevec.formats import outline
from mazevec.formats.errors import ParseError
from mazevec.formats.pictures.colours import (
    COLOURED,
    GREEN,
    GREY,
    OPEN,
    RED,
    WALL,
    Page,
    find_distinct,
)
from mazevec.formats.pictures.spots import find_spots
from mazevec.formats.series import Source
from mazevec.model.arguments import Cell
from mazevec.model.masks import Mask

# Smoothing and JPEG leave stray shades along edges. They may be this fraction of the pixels, in a
# picture that has more than `_FEW_COLOURS` colours. With fewer, every colour is there on purpose.
_STRAY_FRACTION = 0.01
_FEW_COLOURS = 16
_LISTED_COLOURS = 4  # a message names at most this many
_SAMPLED_ROWS = 16


def check_greys(pages: list[Page], cell_side: int) -> None:
    """Raise if a file's grey levels do not divide into dark walls and light open cells."""
    if pages[0].by_option or all(map(_is_two_tone, pages)):
        return
    for page in pages:
        grey = page.kinds == GREY
        if _is_deliberate(grey, page) and _has_square(grey, cell_side // 2):
            raise _colour_error(grey, page, ", or --as-costs if the levels are costs")
    has_dark = any(WALL in page.kinds for page in pages)
    has_light = any(OPEN in page.kinds or COLOURED in page.kinds for page in pages)
    if has_dark and has_light:
        return
    # A picture of one shade is all wall or all open. In one of several, a shade may be the wall.
    for page in pages:
        shaded = page.kinds <= WALL
        shades = page.name_colours(shaded, 2)
        if len(shades) > 1:
            raise ParseError(
                f"it is all {'dark' if has_dark else 'light'}, but has the shades "
                f"{' and '.join(shades)}; name the walls' shade with --wall, "
                "or give --as-costs if the levels are costs"
            )


def _is_two_tone(page: Page) -> bool:
    return page.highest_kind == WALL and not page.find_walls().all()


def _has_square(pixels: Mask, side: int) -> bool:
    """Return whether four pixels are the corners of a square, as those of a soft edge are not."""
    if side == 0:
        return True
    pairs = pixels[:-side] & pixels[side:]
    return bool((pairs[:, :-side] & pairs[:, side:]).any())


def check_named_walls(pages: list[Page], source: Source) -> None:
    """Raise if `--wall` alone gives all of a file's several colours the same role."""
    if not pages[0].by_option or source.options.open is not None:
        return
    has_walls = any(WALL in page.kinds for page in pages)
    if has_walls and any(OPEN in page.kinds for page in pages):
        return
    for page in pages:
        paint = _find_unmarked_paint(page)
        if has_walls and paint.any():  # green or red is the floor
            return
        names = page.name_colours(paint | (page.kinds < GREEN), _LISTED_COLOURS + 1)
        cause = f"--wall leaves this picture with no {'open cell' if has_walls else 'wall'}"
        if len(names) > _LISTED_COLOURS:  # too many for `--open` to name, if that is what is meant
            source.note(cause)
        elif len(names) > 1:
            raise ParseError(f"{cause}; {_offer_each(names)}")


def _offer_each(names: list[str]) -> str:
    """Return the advice for a picture in which any colour could be the wall."""
    walls = " or ".join(f"--wall {shlex.quote(name)}" for name in names)
    every = shlex.quote(",".join(names))
    return f"give {walls} to name the walls' colour, or --open {every} if there are no walls"


def seems_inverted(page: Page, walls: Mask, markers: list[Cell]) -> bool:
    if page.by_option:
        return False
    return outline.has_light_walls(walls, page.kinds, lambda kinds: kinds == OPEN, markers)


def light_walls_error() -> ParseError:
    return ParseError(
        "it looks like light walls on a dark background; give --open dark if it is, "
        "or --wall dark if the dark pixels are the walls"
    )


def find_paint(page: Page) -> Mask | None:
    """Return the pixels in a strong colour that are not markers, if they need explaining."""
    if page.by_option or page.highest_kind < COLOURED:
        return None
    paint = _find_unmarked_paint(page)
    return paint if _is_deliberate(paint, page) else None


def _find_unmarked_paint(page: Page) -> Mask:
    paint: Mask = page.kinds == COLOURED
    for kind in (GREEN, RED):
        if not find_spots(page.kinds == kind):
            paint |= page.kinds == kind
    return paint


def check_colours(page: Page) -> None:
    """Raise if a page has any strong colour but that of its markers."""
    paint = find_paint(page)
    if paint is not None:
        raise paint_error(paint, page)


def is_route(paint: Mask, markers: Mask, walls: Mask, endpoints: Sequence[Cell]) -> bool:
    """Return whether the painted cells can only be a path that was drawn between two endpoints.

    That is so if they join the endpoints in one piece, and if as walls they would leave no path.
    """
    is_inside = all(0 <= row < len(walls) and 0 <= col < len(walls[0]) for row, col in endpoints)
    if len(endpoints) != 2 or not is_inside or not walls.any():
        return False
    at_endpoints = tuple(np.transpose(endpoints))
    line = paint | markers
    line[at_endpoints] = True
    pieces = outline.label(line, diagonals=True)
    if np.ptp(np.append(pieces[paint], pieces[at_endpoints])):
        return False
    unpainted = ~walls & ~paint
    unpainted[at_endpoints] = True
    return not outline.are_joined(unpainted, *endpoints)


def paint_error(paint: Mask, page: Page) -> ParseError:
    return _colour_error(paint, page, "")


def _is_deliberate(pixels: Mask, page: Page) -> bool:
    count = np.count_nonzero(pixels)
    if count == 0:
        return False
    if count > _STRAY_FRACTION * pixels.size:
        return True
    image = page.image
    if image.mode.startswith("I"):  # 16-bit grey, whose colours Pillow cannot count
        return len(find_distinct(np.asarray(image))) <= _FEW_COLOURS
    return image.format != "JPEG" and image.getcolors(_FEW_COLOURS) is not None


def _colour_error(pixels: Mask, page: Page, other_advice: str) -> ParseError:
    names = page.name_colours(pixels, _LISTED_COLOURS + 1)
    if WALL not in page.kinds or OPEN not in page.kinds:  # then `dark` may not divide the colours
        every = page.name_colours(pixels | (page.kinds < GREEN), _LISTED_COLOURS + 1)
        if 1 < len(every) <= _LISTED_COLOURS:
            cause = f"the pixels of {' and '.join(names)} may be walls or open cells"
            return ParseError(f"{cause}; {_offer_each(every)}{other_advice}")
    if len(names) > _LISTED_COLOURS:
        cause = f"its many shades, such as {names[0]}, may be walls or open cells"
        advice = "name those that are walls with --wall, or give --wall dark if none is"
    else:
        cause = f"the pixels of {' and '.join(names)} may be walls or open cells"
        advice = f"give --wall dark,{','.join(names)} if they are walls, or --wall dark if not"
    return ParseError(f"{cause}; {advice}{other_advice}")


def check_scale(kinds: NDArray[np.uint8], walls: Mask) -> None:
    """Raise if every row and column of pixels is repeated, as in an enlarged picture."""
    box = outline.bounding_box(walls)
    runs = None if box is None else _measure_runs(walls[box.inside])
    if runs is None:
        return
    scale = int(np.gcd.reduce(np.concatenate(runs)))
    literal = "--cell-size 1 if each pixel is a cell"
    if scale == 1:
        if min(map(len, runs)) >= 5:
            raise ParseError(
                "it looks enlarged by a fraction, or unevenly; resize it to a whole number of "
                f"pixels a cell and give that as --cell-size, or give {literal}"
            )
        return
    if min(map(sum, runs)) < 3 * scale:  # so few walls are evidence only if the markers agree
        runs = _measure_runs(kinds) if kinds.max() >= GREEN else None
        scale = 1 if runs is None else int(np.gcd.reduce(np.concatenate(runs)))
    if scale > 1:
        raise ParseError(
            f"it looks enlarged {scale} times; give --cell-size {scale} if it is, or {literal}"
        )


def _measure_runs(pixels: NDArray[np.generic]) -> list[NDArray[np.intp]] | None:
    """Return the lengths of the runs of equal rows, and of equal columns; None if any is 1."""
    # Most pictures are not enlarged, and show that in their first few rows.
    top = pixels[:_SAMPLED_ROWS]
    differs = (top[1:] != top[:-1]).any(axis=1)
    if (differs[1:] & differs[:-1]).any():
        return None
    runs = []
    for lines in (pixels, pixels.T):
        changes = np.flatnonzero((lines[1:] != lines[:-1]).any(axis=1)) + 1
        runs.append(np.diff(changes, prepend=0, append=len(lines)))
        if runs[-1].min() == 1:
            return None
    return runs
