"""The operations of `path_mask` and `best_moves`: boolean grids that describe shortest paths."""

from typing import Any

import numpy as np

from mazevec.model.answers import Paths
from mazevec.model.endpoints import Indices
from mazevec.model.masks import Mask
from mazevec.pipeline.call import Call
from mazevec.pipeline.operations.base import Layout, Operation
from mazevec.pipeline.operations.paths import plan_shared_paths
from mazevec.pipeline.ranges import SEARCHING, Pace, Plan
from mazevec.planning.fields import mark_downhill, mark_every_path

_DILATING = Pace(1 << 26, speed_up=3)  # the engine's own best moves, which need no temporaries


class MarkOnePath(Operation[Mask]):
    """Marks the path that `FindPaths` finds."""

    runs_on_gpu = True
    only_searches = True
    pace = SEARCHING

    def describe_outputs(self, call: Call) -> list[Layout]:
        return [(call.grid.shape, np.bool_)]

    def run(self, call: Call, outputs: list[Any]) -> None:
        self.engine.mark_paths(call.pack(), outputs[0])

    def plan_shared_searches(self, part: Call, outputs: list[Any]) -> Plan | None:
        (out,) = outputs

        def mark(rows: Indices, paths: Paths) -> None:
            out[rows] = False
            out[rows.repeat(paths.steps + 1), *paths.cells.T] = True

        return plan_shared_paths(self.engine, part, mark)


class MarkEveryPath(Operation[Mask]):
    """Marks each cell that lies on some shortest path."""

    runs_on_gpu = True

    def describe_outputs(self, call: Call) -> list[Layout]:
        return [(call.grid.shape, np.bool_)]

    def run(self, call: Call, outputs: list[Any]) -> None:
        (out,) = outputs
        out[...] = mark_every_path(call.pack()).reshape(out.shape)


class BestMoves(Operation[Mask]):
    """Marks each move that lowers the distance to the goal by exactly the cost of the move."""

    runs_on_gpu = True

    def check(self, call: Call) -> None:
        if call.grid.base.rules.dilates and not call.has_sets:
            self.pace = _DILATING

    def describe_outputs(self, call: Call) -> list[Layout]:
        return [((len(call.grid.moves), *call.grid.shape), np.bool_)]

    def run(self, call: Call, outputs: list[Any]) -> None:
        items = call.pack()
        if call.grid.rules.dilates:
            self.engine.mark_downhill(items, outputs[0])
        else:
            mark_downhill(items, outputs[0])
