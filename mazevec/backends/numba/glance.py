"""A glance at the ground round a cell, to guess which kernel suits it. No answer rests on that."""

from mazevec.backends.layout import Layout
from mazevec.backends.numba.jit import inline
from mazevec.backends.numba.words import ONE, ZERO, count_bits, open_cells, signed
from mazevec.model.masks import Bits

_ROWS = 16  # of the patch, which is 64 columns wide
_FORK = 12  # open cells; a bushy maze has a fork to about 7, and a winding one to about 20


@inline
def _find_patch(layout: Layout, layer: int, row: int, col: int) -> tuple[int, int, int]:
    """Return where the patch begins in the bits and where it ends, and its width."""
    rows, cols = layout.rows, layout.cols
    top, left = max(min(row - _ROWS // 2, rows - _ROWS), 0), max(min(col - 32, cols - 64), 0)
    first = (layer * rows + top) * cols + left
    return first, first + min(rows, _ROWS) * cols, cols - left


@inline
def is_roomy(layout: Layout, bits: Bits, layer: int, row: int, col: int) -> bool:
    """Say whether a square of four cells is open, which it never is in a maze of corridors."""
    at, end, width = _find_patch(layout, layer, row, col)
    above = ZERO
    while at < end:
        here = open_cells(bits, at, width)
        if above & here & (above & here) >> ONE:
            return True
        at, above = at + layout.cols, here
    return False


@inline
def is_bushy(layout: Layout, bits: Bits, layer: int, row: int, col: int) -> bool:
    """Say whether many cells have three open neighbours, so that a thin wave will soon widen."""
    at, end, width = _find_patch(layout, layer, row, col)
    above = here = ground = forks = ZERO
    while at < end:
        below, left, right = open_cells(bits, at, width), here << ONE, here >> ONE
        forks += count_bits(
            here & (left & right & (above | below) | above & below & (left | right))
        )
        at, above, here, ground = at + layout.cols, here, below, ground + count_bits(here)
    bushy: bool = _FORK * signed(forks) > signed(ground)
    return bushy
