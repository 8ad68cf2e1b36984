"""The arguments of an array call, as the user gave them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from mazevec.errors import MazeError
from mazevec.model.arguments import check_choice
from mazevec.model.devices import DEVICES, Device, is_on_gpu
from mazevec.model.endpoints import OnWall
from mazevec.model.map import Map, find_resident
from mazevec.model.movement import Movement


@dataclass(slots=True)
class Request:
    """The arrays of a call and the options that all calls share. Nothing is checked yet.

    The mappings are keyed by *role*, which is what error messages call the argument.

    Attributes:
        walls: A grid, a stack or a `Map`.
        endpoints: Arguments that are a cell or a set of cells, for all the items or for each:
            "start", "goal", "source".
        grids: Arguments that are shaped like one grid or a stack: "nearest", "labels", "masks".
        lists: Arguments that are a list of cells, or such a list for each grid of a stack.
        out: An array to fill, in place of a new one.
    """

    walls: Any
    endpoints: Mapping[str, Any]
    on_wall: OnWall
    workers: int | None
    movement: Movement | str | None
    device: Device | None = None
    out: Any = None
    grids: Mapping[str, Any] | None = None
    lists: Mapping[str, Any] | None = None

    def involves_gpu(self) -> bool:
        """Return whether the walls are on a GPU or a device is named, so arrays may need moving."""
        if self.device is not None:
            check_choice(self.device, "device", (None, *DEVICES))
            return True
        if type(self.walls) is np.ndarray:
            return False
        if isinstance(self.walls, Map):
            return find_resident(self.walls) is not None
        return is_on_gpu(self.walls)


def cells_or_nearest(role: str, cells: Any, nearest: Any) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the `endpoints` and the `grids` of a call that takes either cells or `nearest=`."""
    if (cells is None) == (nearest is None):
        raise MazeError(f"give either a {role} or nearest=mask")
    if nearest is None:
        return {role: cells}, {}
    return {}, {"nearest": nearest}
