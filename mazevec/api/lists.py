"""Ends that come as a list for each grid."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mazevec.api.call import Call
from mazevec.errors import MazeError
from mazevec.model.endpoints import (
    OUTSIDE,
    Indices,
    as_cells,
    as_flat_indices,
    check_cell_shape,
    check_cells,
    to_flat_indices,
)


def check_lists(cells: ArrayLike, role: str, call: Call) -> NDArray[Any]:
    """Return an array of the right shape: a cell, a list, or a list for each grid of a stack."""
    array, ndim = as_cells(cells, role), len(call.grid.shape)
    if array.ndim != 3 or call.layers is None:
        return check_cell_shape(array, role, ndim, None)
    if len(array) != call.count:
        raise MazeError(
            f"{role}s has {len(array)} lists of cells for a stack of {call.count} grids"
        )
    check_cell_shape(array[0] if len(array) else array.reshape(0, array.shape[2]), role, ndim, None)
    return array


def as_lists(cells: ArrayLike, role: str, call: Call) -> Indices:
    """Return a row of places for each grid."""
    array, shape = check_lists(cells, role, call), call.grid.shape
    if array.ndim < 3:
        shared = as_flat_indices(array, role, shape, None).reshape(-1)
        return np.broadcast_to(shared, (call.count, len(shared)))
    places = to_flat_indices(array.reshape(-1, len(shape)), shape).reshape(array.shape[:2])
    for layer in np.flatnonzero((places == OUTSIDE).any(axis=1)):
        try:
            check_cells(array[layer], role, shape, array.shape[1])
        except MazeError as error:
            raise MazeError(f"grid {layer}: {error}") from None
    return places


def refuse_walled(ends: Mapping[str, Indices], call: Call) -> None:
    """Raise for an end on a wall, unless the call allows that."""
    for role, places in () if call.allows_walls else ends.items():
        if (walled := call.find_walled(places)).any():
            layer, item = map(int, np.unravel_index(walled.argmax(), walled.shape))
            error = call.refuse_wall(role, places[layer, item], item, ends)
            raise error if call.layers is None else MazeError(f"grid {layer}: {error}")
