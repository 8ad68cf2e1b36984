"""The operations of `regions` and `diameter`, which need no endpoints."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mazevec.errors import MazeError
from mazevec.model.grid import Grid
from mazevec.model.items import Items
from mazevec.pipeline.call import Call
from mazevec.pipeline.operations.base import Layout, Operation
from mazevec.pipeline.ranges import Pace


class Regions(Operation[NDArray[np.int32]]):
    """Numbers the connected components of each grid."""

    pace = Pace(1 << 20)

    def check(self, call: Call) -> None:
        _refuse_directions(call, "regions")

    def describe_outputs(self, call: Call) -> list[Layout]:
        return [(call.grid.shape, np.int32)]

    def run(self, call: Call, outputs: list[Any]) -> None:
        self.engine.number_regions(call.pack(), outputs[0])


class Diameters(Operation[Any]):
    """Finds the longest shortest path of each grid, with every move counted as one step."""

    pace = Pace(1 << 20)

    def check(self, call: Call) -> None:
        _refuse_directions(call, "diameter")

    def describe_outputs(self, call: Call) -> list[Layout]:
        return [((), np.int64)]

    def run(self, call: Call, outputs: list[Any]) -> None:
        items = call.pack()
        grid = items.grid
        movement = grid.movement
        if movement.diagonal:
            movement = replace(movement, diagonal="unit")
        without_costs = Grid(grid.bits, grid.shape, grid.layers, movement, wrap=grid.wrap).keep()
        self.engine.find_diameters(Items(without_costs, items.count, first=items.first), outputs[0])


def _refuse_directions(call: Call, function_name: str) -> None:
    directions = call.grid.directions
    if directions:
        role = "exits" if directions.closed else "move_costs"
        raise MazeError(
            f"{function_name} needs moves that can be reversed, but this map is directed: it has "
            f"{role}; to ignore them, pass a Map of its walls"
        )
