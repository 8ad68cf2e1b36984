"""Answering a range of queries in one thread, by the fastest route that is open."""

import numpy as np

from mazevec.batch import dense, fields
from mazevec.batch.ends import Cells
from mazevec.kernels import numba_works
from mazevec.kernels.status import UNFINISHED
from mazevec.model.grid import Grid, pack
from mazevec.model.maze import maze_on
from mazevec.solver import search
from mazevec.strategies import auto, compiled
from mazevec.strategies.contract import UNLIMITED, Scratch, prepare

_QUOTA = 1 << 25  # the cells that one call of a kernel may reach: a fraction of a second
_FEW = 8  # fewer queries than this do not fill enough lanes to pay for a dense dilation


def is_small(shape: tuple[int, int]) -> bool:
    """Say whether grids are small enough for a dense dilation, which needs a row to be one word."""
    return shape[1] <= 64 and shape[0] <= 64


def answer(
    grid: Grid, stacked: bool, ends: Cells, steps: Cells, strategy: str, scratch: Scratch
) -> None:
    """Fill in the `UNFINISHED` items of `steps`, whose ends are on open ground.

    `scratch` may be shared by the ranges that one thread runs on one grid.
    """
    steps[(steps == UNFINISHED) & (ends[:, 0] == ends[:, 2]) & (ends[:, 1] == ends[:, 3])] = 0
    stride = grid.cells * stacked
    if strategy == "auto" and is_small(grid.shape) and len(ends) >= _FEW:
        if numba_works():
            from mazevec.kernels import lanes

            word = np.empty(0, dense.word_type(grid.cols))
            lanes.count(grid.bits, stride, grid.shape, ends, steps, word)
        else:
            dense.count(grid, stride, ends, steps)
    elif strategy in ("auto", "detour", "flat-queue") and numba_works():
        _in_kernels(grid, stride, ends, steps, strategy, scratch)
    elif strategy == "auto" and stacked and len(ends) > 1:
        _by_fields(grid, ends, steps)
    else:
        if strategy == "auto" and not stacked and len(ends) > 1:
            strategy = "frontier"  # unlike a dilation, it costs only what it touches
        layers = grid.unpack() if stacked else None
        for k in np.flatnonzero(steps == UNFINISHED):
            maze = maze_on(
                grid if layers is None else pack(layers[k]), ends[k, :2], ends[k, 2:], ""
            )
            steps[k] = search(maze, strategy, scratch=None if stacked else scratch).steps


def _in_kernels(
    grid: Grid, stride: int, ends: Cells, steps: Cells, strategy: str, scratch: Scratch
) -> None:
    """Do what `auto` does for one query, for all: `detour` first, then `flat-queue` on the rest."""
    from mazevec.kernels import board, detour, flat_queue

    at = 0
    if strategy == "detour" or (strategy == "auto" and auto.suits_detour(grid)):
        compiled.check_board(grid)
        patience = auto.patience(grid) if strategy == "auto" else UNLIMITED
        words = prepare(scratch, board.make_board, grid)
        while at < len(ends):
            at = detour.count(words, grid.bits, stride, ends, steps, at, _QUOTA, patience)
        del words
    at = 0
    while (steps[at:] == UNFINISHED).any():
        auto.release_board(grid, scratch)
        floor = prepare(scratch, flat_queue.make_floor, grid, False)
        at = flat_queue.count(floor, grid.bits, stride, ends, steps, at, _QUOTA)


def _by_fields(grid: Grid, ends: Cells, steps: Cells) -> None:
    layers = np.flatnonzero(steps == UNFINISHED)
    out = np.empty((len(ends), *grid.shape), np.int32)
    sources = layers * grid.cells + ends[layers, 0] * grid.cols + ends[layers, 1]
    fields.fill(grid, True, sources, out)
    steps[layers] = out[layers, ends[layers, 2], ends[layers, 3]]
