"""Distance fields."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mazevec.batch.ends import Cells, OnWall, as_ends, check_on_wall, describe, find_walled
from mazevec.batch.pool import count_workers, ranges, run_all
from mazevec.errors import MazeError
from mazevec.kernels import numba_works
from mazevec.model.grid import Grid, pack
from mazevec.model.masks import as_grids, as_mask
from mazevec.strategies import frontier
from mazevec.strategies.flat import unflatten

Trail: TypeAlias = NDArray[np.uint32] | None

_RANGE_CELLS = 1 << 21


def distance_field(
    walls: ArrayLike,
    source: ArrayLike | None = None,
    *,
    nearest: ArrayLike | None = None,
    on_wall: OnWall = "raise",
    workers: int | None = None,
) -> NDArray[np.int32]:
    """Return the steps from a source to every cell, with -1 on walls and unreached cells.

    Args:
        walls: A grid (H, W), or a stack (B, H, W).
        source: A cell (2,), for one field a grid. Or cells (K, 2): K fields on one grid, or one
            field for each grid of a stack.
        nearest: In place of `source`, a mask shaped like the grid or the stack. Each grid gets
            one field, to the nearest true cell.
        on_wall: "unreachable" passes over a source on a wall, which is otherwise an error.
        workers: The threads to use; by default, every core this process may use.

    >>> distance_field([[0, 1, 0], [0, 0, 0]], (0, 0))
    array([[ 0, -1,  4],
           [ 1,  2,  3]], dtype=int32)
    """
    grids = as_grids(walls, stack=True)
    check_on_wall(on_wall)
    threads = count_workers(workers, numba_works())
    if (source is None) == (nearest is None):
        raise MazeError("give either a source or nearest=mask")
    stacked, (rows, cols) = grids.ndim == 3, grids.shape[-2:]
    if nearest is not None:
        targets = as_grids(nearest, "nearest", stack=True)
        if targets.shape not in (grids.shape, (rows, cols)):
            raise MazeError(f"nearest has shape {targets.shape}, but walls has {grids.shape}")
        shape = grids.shape
    else:
        assert source is not None
        targets = as_ends(source, "source", grids.shape)
        shape = grids.shape if stacked else (*targets.shape[:-1], rows, cols)
    out, trail = make_fields(shape)
    shared = None if stacked else pack(grids)

    def work(span: slice) -> None:
        grid, layers = shared or pack(grids[span]), span.stop - span.start
        first = span.start if len(shape) == 3 else None
        if nearest is not None:
            masks = np.broadcast_to(targets, out.shape)[span]
            sources = _mask_sources(grid, masks, on_wall, first)
        else:
            cells = np.broadcast_to(targets, (len(out), 2))[span]
            walled = find_walled(grid, stacked, cells, "source", on_wall, first)
            sources = (np.arange(layers) * grid.cells + cells[:, 0] * cols + cells[:, 1])[~walled]
        fill(grid, stacked, sources, out[span], trail)

    run_all(work, ranges(len(out), _RANGE_CELLS // (rows * cols)), threads)
    return out.reshape(shape)


def _mask_sources(grid: Grid, masks: NDArray[Any], on_wall: OnWall, first: int | None) -> Cells:
    sources = np.flatnonzero(as_mask(masks, "nearest"))
    walled = grid.unpack().reshape(-1)[sources]
    if on_wall == "raise" and walled.any():
        layer, *cell = np.unravel_index(sources[walled.argmax()], masks.shape)
        item = None if first is None else first + int(layer)
        raise MazeError(
            f"{describe('nearest', np.array(cell), item)} is on a wall; "
            "on_wall='unreachable' passes over it"
        )
    return sources[~walled]


def make_fields(shape: tuple[int, ...]) -> tuple[NDArray[np.int32], Trail]:
    """Return room for fields, with three axes, and for a lone one the `trail` to give to `fill`.

    A lone field is copied to the front of its own trail, which halves the memory to touch.
    """
    rows, cols = shape[-2:]
    if len(shape) == 3 or not numba_works():
        return np.empty(shape, np.int32).reshape(-1, rows, cols), None
    from mazevec.kernels.spread import padded_size

    trail = np.zeros(padded_size(rows, cols), np.uint32)
    return trail[: rows * cols].view(np.int32).reshape(1, rows, cols), trail


def fill(
    grid: Grid, stacked: bool, sources: Cells, out: NDArray[np.int32], trail: Trail = None
) -> None:
    """Fill each layer of `out`. The sources are open cells, as sorted places in `out.flat`."""
    if numba_works():
        from mazevec.kernels import field, spread

        size = spread.padded_size(*grid.shape)
        trail = np.zeros(size, np.uint32) if trail is None else trail
        field.fill(np.zeros(size, np.uint8), trail, grid.bits, grid.cells * stacked, sources, out)
        return
    # Padding keeps the layers apart, so one frontier serves them all.
    walls = grid.unpack().reshape(-1, *grid.shape)
    distances = frontier.blank_distances(np.broadcast_to(walls, out.shape))
    layer, row, col = np.unravel_index(sources, out.shape)
    width = grid.cols + 1
    frontier.spread(distances, width, (layer * (grid.rows + 2) + row + 1) * width + col)
    np.maximum(unflatten(distances, out.shape), frontier.UNREACHED, out=out)
