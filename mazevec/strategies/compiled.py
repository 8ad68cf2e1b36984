"""The two compiled wavefronts, as strategies. The searches themselves are in `mazevec.kernels`."""

from mazevec.errors import MazeError
from mazevec.model.grid import Grid
from mazevec.strategies.contract import UNLIMITED, Outcome, Query, prepare


def board_bytes(grid: Grid) -> int:
    """Return the size of the detour kernel's board, which rounds rows up to whole words."""
    return 32 * (grid.rows + 2) * ((grid.cols + 63) // 64 + 2)


def check_board(grid: Grid) -> None:
    """Raise if the board is too large for the detour kernel's 32-bit indices."""
    if board_bytes(grid) >= 8 << 32:
        raise MazeError(
            f"a {grid.rows}x{grid.cols} grid is too tall and narrow for detour; "
            "transpose it, or use auto or flat-queue"
        )


def detour(query: Query, patience: int = UNLIMITED) -> Outcome:
    """Flood words toward the goal. After `patience` visits, a thin wave ends `UNFINISHED`."""
    from mazevec.kernels.board import make_board, reached_cells
    from mazevec.kernels.detour import search

    grid = query.grid
    check_board(grid)
    board = prepare(query.scratch, make_board, grid)
    steps, cells, path = search(
        board, grid.bits, query.start, query.goal, query.budget, patience, query.path
    )
    found = path if len(path) else None
    return Outcome(steps, cells, found, lambda: reached_cells(board, grid), True, "detour")


def flat_queue(query: Query) -> Outcome:
    """Spread single cells from both ends."""
    from mazevec.kernels.flat_queue import make_floor, reached_cells, search

    grid = query.grid
    used = (make_floor, query.path) in query.scratch
    floor = prepare(query.scratch, make_floor, grid, query.path)
    steps, cells, path = search(floor, grid.bits, query.start, query.goal, query.budget, used)
    found = path if len(path) else None
    return Outcome(steps, cells, found, lambda: reached_cells(floor, grid), True, "flat-queue")
