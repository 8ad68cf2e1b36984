"""The distances between every cell of one list and every cell of another."""

from typing import Any

from numpy.typing import ArrayLike, NDArray

from mazevec.model.endpoints import OnWall
from mazevec.model.map import Map
from mazevec.model.movement import Movement
from mazevec.pipeline.operations.matrices import DistanceMatrices
from mazevec.pipeline.request import Request
from mazevec.pipeline.run import run


def distance_matrix(
    walls: ArrayLike | Map,
    sources: ArrayLike,
    targets: ArrayLike | None = None,
    *,
    limit: float | None = None,
    on_wall: OnWall = "raise",
    workers: int | None = None,
    movement: Movement | str | None = None,
) -> NDArray[Any]:
    """Return the distance from each source to each target.

    The other arguments are those of `count_steps`, and it supports every map.

    Args:
        sources: Cells (K, 2). For a stack, all the grids share them, or they are (B, K, 2).
        targets: Likewise, L cells. By default they are the sources.
        limit: A target that is farther than this counts as having no path, and is not sought.

    Returns:
        An array (K, L), or (B, K, L) for a stack. It holds int32 steps, with -1 for no path. On a
        map with costs of cells or moves, spacing or euclidean diagonals it holds float64 costs,
        with inf for no path.

    >>> distance_matrix([[0, 1, 0], [0, 0, 0]], [(0, 0), (0, 2)])
    array([[0, 4],
           [4, 0]], dtype=int32)
    """
    lists = {"source": sources}
    if targets is not None:
        lists["target"] = targets
    request = Request(walls, {}, on_wall, workers, movement, lists=lists)
    return run(request, DistanceMatrices(limit))
