"""Telling that an array call has just one item, which then needs no arrays of ends."""

from typing import Any

from mazevec.api.items import is_cell
from mazevec.errors import MazeError
from mazevec.model.arguments import as_cell, check_choice
from mazevec.model.ends import ON_WALL, OnWall, find_place
from mazevec.model.grid import Grid
from mazevec.model.maze import find_plain_places
from mazevec.threads import count_workers


def find_lone_places(
    grid: Grid, start: Any, goal: Any, on_wall: OnWall, workers: int | None
) -> tuple[int, int] | None:
    """Return the places of two open cells on a lone grid, and check the options that go unused.

    For any other ends return None: `Items` has the words for a fault, or the leave to pass over it.
    A call with one end gives it twice.
    """
    if grid.layers is not None:
        return None
    if not (places := find_plain_places(grid, start, goal)):
        if not (is_cell(start) and is_cell(goal)):
            return None
        try:
            first = _convert(grid, start)
            places = first, first if goal is start else _convert(grid, goal)
        except MazeError:
            return None
    if on_wall is not ON_WALL[0] or workers is not None:  # the defaults need no check
        check_choice(on_wall, "on_wall", ON_WALL)
        count_workers(workers, compiled=False)
    return places


def _convert(grid: Grid, end: Any) -> int:
    return find_place(grid, as_cell(end, "an end", len(grid.shape)), "an end")
