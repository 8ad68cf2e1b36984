"""The flat form of a grid, in which a neighbour is an offset that needs no bounds check.

A row of wall goes above and below the grid, and one column of wall to its right. That column also
lies just before the next row, so it guards both sides.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mazevec.model.arguments import Cell
from mazevec.model.solution import Path


def flatten(grids: NDArray[Any], wall: Any) -> NDArray[Any]:
    """Pad a grid, or each grid of a stack, with the value `wall`, and flatten the whole."""
    *layers, rows, cols = grids.shape
    padded = np.full((*layers, rows + 2, cols + 1), wall, grids.dtype)
    padded[..., 1:-1, :-1] = grids
    return padded.reshape(-1)


def unflatten(flat: NDArray[Any], shape: tuple[int, ...]) -> NDArray[Any]:
    """Return a view of a flat array without its padding."""
    *layers, rows, cols = shape
    return flat.reshape(*layers, rows + 2, cols + 1)[..., 1:-1, :-1]


def flat_index(cell: Cell, width: int) -> int:
    """Return a cell's place in a flat grid whose padded rows are `width` long."""
    return (cell[0] + 1) * width + cell[1]


def to_path(places: Sequence[int] | NDArray[Any], width: int) -> Path:
    """Turn places in a flat grid into (row, col) cells."""
    rows, cols = np.divmod(places, width)
    return np.stack([rows - 1, cols], axis=1).astype(np.int32)
