"""Flows: from each cell, which goal is nearest and the first move toward it."""

from numpy.typing import ArrayLike

from mazevec.errors import MazeError
from mazevec.model.endpoints import OnWall
from mazevec.model.flow import Flow
from mazevec.model.map import Map
from mazevec.model.movement import Movement
from mazevec.pipeline.operations.flows import FlowFields
from mazevec.pipeline.request import Request
from mazevec.pipeline.run import run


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
    names. The other arguments are those of `cost_field`, and it supports every map.

    Args:
        goals: Cells (K, ndim). For a stack, all the grids share them, or they are (B, K, ndim).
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
    if labels is None:
        request = Request(walls, {}, on_wall, workers, movement, lists={"goal": goals})
    else:
        request = Request(walls, {}, on_wall, workers, movement, grids={"labels": labels})
    return run(request, FlowFields(limit))
