"""The operation of `flow_field`: one search from all the goals of a grid at once."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mazevec.errors import MazeError
from mazevec.model.flow import Flow
from mazevec.model.items import NO_PATH
from mazevec.model.uniform import ONE
from mazevec.pipeline.call import Call
from mazevec.pipeline.lists import list_indices
from mazevec.pipeline.marks import check_marks
from mazevec.pipeline.operations.base import Layout, Operation, check_limit
from mazevec.pipeline.ranges import Pace
from mazevec.threads import ranges

_FILL_CELLS = 1 << 22  # the most to write in one NumPy call, which Ctrl-C cannot interrupt


class FlowFields(Operation[Flow]):
    """Writes each goal's number on its cell, and lets the engine spread the numbers from there."""

    pace = Pace(1 << 21)

    def __init__(self, limit: float | None) -> None:
        self.limit = check_limit(limit)

    def check(self, call: Call) -> None:
        labels = call.grids.get("labels")
        if labels is not None and labels.dtype.kind not in "biu":
            raise MazeError(
                f"labels must be integers, not {labels.dtype}; convert them with astype"
            )

    def describe_outputs(self, call: Call) -> list[Layout]:
        shape = call.grid.shape
        return [(shape, np.int32), (shape, np.float64), (shape, np.int8)]

    def run(self, call: Call, outputs: list[Any]) -> None:
        goal, cost, move = outputs
        items = call.pack()
        for span in ranges(goal.size, _FILL_CELLS):
            goal.reshape(-1)[span] = NO_PATH
        if "labels" in call.grids:
            _write_labels(call.grids["labels"], goal)
            check_marks(items, goal >= 0, "labels", call.first)
        else:
            _write_goal_numbers(call, goal)
        limit = call.factor.unscale_bound(self.limit)
        self.engine.flow(items, goal, cost, move, limit, not items.grid.is_symmetric)
        if call.factor != ONE:
            for span in ranges(cost.size, _FILL_CELLS):
                some = cost.reshape(-1)[span]
                some[:] = call.factor.scale(some)

    def finish(self, call: Call, outputs: list[Any]) -> Flow:
        goal, cost, move = outputs
        moves = np.array([each.delta for each in call.grid.moves], np.int32)
        return Flow(cost=cost, goal=goal, move=move, moves=moves)


def _write_labels(labels: NDArray[Any], goal: NDArray[np.int32]) -> None:
    highest = int(labels.max(initial=0))
    if highest > np.iinfo(np.int32).max:
        raise MazeError(f"a label of {highest} does not fit int32; number them with np.unique")
    np.copyto(goal, labels, "unsafe", where=labels > 0)


def _write_goal_numbers(call: Call, goal: NDArray[np.int32]) -> None:
    """Write each goal's position in its list. If a cell is listed twice, the first counts."""
    indices = list_indices(call, "goal")
    numbers = np.arange(indices.shape[1], dtype=np.uint32)
    unsigned = goal.reshape(call.count, -1).view(np.uint32)  # where -1 is the highest value
    np.minimum.at(unsigned, (np.arange(call.count)[:, None], indices), numbers)
