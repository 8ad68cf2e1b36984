"""The choice of a strategy. It depends on the query alone, never on what ran before."""

from mazevec.kernels import numba_works
from mazevec.kernels.status import UNFINISHED
from mazevec.model.grid import Grid
from mazevec.strategies import compiled, frontier, wavefront
from mazevec.strategies.contract import Outcome, Query, Scratch

# Grids with more cells than this are "large" to the strategies that need no Numba.
LARGE = 128 * 128

_TINY = 40 * 40
_KEPT_BOARD = 1 << 24  # bytes


def search(query: Query) -> Outcome:
    """Try `detour`, and hand over to `flat-queue` if the wave proves thin."""
    grid = query.grid
    if not (query.compile and numba_works()):
        if query.path or grid.cells <= LARGE:
            return frontier.search(query)._replace(strategy="frontier")
        return wavefront.search(query)._replace(strategy="wavefront")
    if not suits_detour(grid):
        return compiled.flat_queue(query)

    outcome = compiled.detour(query, patience(grid))
    if outcome.steps != UNFINISHED or outcome.expanded > query.budget:
        return outcome
    spent = outcome.expanded
    del outcome
    release_board(query.grid, query.scratch)
    outcome = compiled.flat_queue(query._replace(budget=query.budget - spent))
    return outcome._replace(expanded=outcome.expanded + spent)


def release_board(grid: Grid, scratch: Scratch) -> None:
    """Let go of a large detour board before the flat queue takes its own memory."""
    from mazevec.kernels.board import make_board

    if compiled.board_bytes(grid) > _KEPT_BOARD:
        scratch.pop((make_board,), None)


def suits_detour(grid: Grid) -> bool:
    """A tall grid of a few columns would leave the board's words almost empty.

    On a tiny one, the whole flat queue costs less than handing over to it.
    """
    return grid.cells > _TINY and compiled.board_bytes(grid) <= 4 * grid.cells + (1 << 20)


def patience(grid: Grid) -> int:
    """Return the visits that `detour` gets on any terrain.

    They cost about what the flat queue pays to lay out its grid, so little is lost by trying.
    """
    return 256 + grid.cells // 48
