"""Flows: from each cell, which goal is nearest and the first move toward it."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mazevec.api.call import Call, Pace
from mazevec.api.field_checks import check_nearest
from mazevec.api.lists import as_lists, refuse_walled
from mazevec.api.marks import check_marks
from mazevec.api.parts import any_lazy, run_in_parts
from mazevec.api.storage import check_limit
from mazevec.errors import MazeError
from mazevec.model.endpoints import OnWall
from mazevec.model.flow import Flow
from mazevec.model.items import NO_PATH, Items
from mazevec.model.map import Map
from mazevec.model.masks import as_grids
from mazevec.model.movement import Movement
from mazevec.planning.engines import find_engine
from mazevec.planning.fields import is_directed

_PACE = Pace(1 << 21)


def flow_field(
    walls: ArrayLike | Map,
    goals: ArrayLike | None = None,
    *,
    labels: ArrayLike | None = None,
    limit: float | None = None,
    on_wall: OnWall = "raise",
    workers: int | None = None,
    movement: Movement | str | None = None,
) -> Flow:
    """Return, as a `Flow`, each cell's nearest goal, the cost to it, and the first move toward it.

    Among equally near goals any may win, but the moves from a cell always end at the one that it
    names. The other arguments are those of `cost_field`, and it serves every map.

    Args:
        goals: Cells (K, ndim). For a stack they serve every grid, or are (B, K, ndim).
        labels: In place of `goals`, integers shaped like a grid or the stack. Each cell above 0 is
            a goal, named by its label.

    >>> flow = flow_field([[0, 0, 0, 1, 0]], [(0, 4), (0, 0)])
    >>> flow.goal, flow.cost
    (array([[ 1,  1,  1, -1,  0]], dtype=int32), array([[ 0.,  1.,  2., inf,  0.]]))
    >>> flow.path((0, 2)).tolist()
    [[0, 2], [0, 1], [0, 0]]
    """
    if (goals is None) == (labels is None):
        raise MazeError("give either goals or labels=")
    call, farthest = Call(walls, movement, workers, on_wall), check_limit(limit)
    if any_lazy(walls, goals, labels):
        return run_in_parts(flow_field, call, locals())
    goal = _number_goals(call, goals) if labels is None else _take_labels(call, labels)
    cost, move = np.empty(call.shape), np.empty(call.shape, np.int8)

    def work(part: Items, own: NDArray[np.int32]) -> None:
        if labels is not None:
            check_marks(part, own >= 0, "labels")
        outs = own, cost[part.span], move[part.span]
        find_engine().flow(part, *outs, farthest, is_directed(part.grid))

    call.run(work, goal, _PACE)
    moves = np.array([each.delta for each in call.grid.moves], np.int32)
    return Flow(cost=cost, goal=goal, move=move, moves=moves)


def _number_goals(call: Call, goals: Any) -> NDArray[np.int32]:
    """Return grids of -1, with each goal's row on its cell. Of equal ones, the first counts."""
    places = as_lists(goals, "goal", call)
    refuse_walled({"goal": places}, call)
    numbers = np.full((call.count, call.grid.cells), np.iinfo(np.uint32).max, np.uint32)
    rows = np.arange(places.shape[1], dtype=np.uint32)
    np.minimum.at(numbers, (np.arange(call.count)[:, None], places), rows)
    return numbers.view(np.int32).reshape(call.shape)


def _take_labels(call: Call, labels: ArrayLike) -> NDArray[np.int32]:
    given = as_grids(labels, "labels", ndim=len(call.grid.shape), stack=True)
    if given.dtype.kind not in "biu":
        raise MazeError(f"labels must be integers, not {given.dtype}; convert them with astype")
    check_nearest(given.shape, call.shape, call.grid.shape, "labels")
    if (most := int(given.max(initial=0))) > np.iinfo(np.int32).max:
        raise MazeError(f"a label of {most} does not fit int32; number them with np.unique")
    goal = np.full(call.shape, NO_PATH, np.int32)
    np.copyto(goal, given, "unsafe", where=given > 0)
    return goal
