"""Ends that come as a list for each grid."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from mazevec.api.call import Call
from mazevec.errors import MazeError
from mazevec.model.ends import Indices, as_places, refuse_wall


def as_lists(cells: ArrayLike, role: str, call: Call) -> Indices:
    """Return a row of places for each grid."""
    shape, count = call.grid.shape, call.count
    try:
        array = np.asarray(cells)
    except ValueError:
        array = np.asarray(None)
    if array.ndim == 3 and call.layers is not None:
        if len(array) != count:
            raise MazeError(f"{role}s has {len(array)} lists of cells for a stack of {count} grids")
        listed = array.reshape(count * array.shape[1], array.shape[2])
        return as_places(listed, role, shape, None).reshape(array.shape[:2])
    places = as_places(array, role, shape, None).reshape(-1)
    return np.broadcast_to(places, (count, len(places)))


def refuse_walled(ends: Mapping[str, Indices], call: Call) -> None:
    """Raise for an end on a wall, unless the call allows that."""
    for role, places in () if call.passes_walls else ends.items():
        if (walled := call.find_walled(places)).any():
            layer, item = map(int, np.unravel_index(walled.argmax(), walled.shape))
            mostly = call.lie_on_walls(ends)
            error = refuse_wall(role, places[layer, item], call.grid.shape, item, mostly)
            raise error if call.layers is None else MazeError(f"grid {layer}: {error}")
