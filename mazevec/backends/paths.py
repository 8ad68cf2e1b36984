"""Walking a path back from the goal: along links to parents, or down a field of distances."""

from typing import Any

from mazevec.backends.exits import Offsets
from mazevec.backends.layout import Layout, cell_at


def follow(parent: Any, goal: int, indices: Any) -> int:
    """Walk from the goal to the start, which is its own parent, and return the number of steps.

    `indices` is either empty, or has room for exactly the path and receives it from start to goal.
    """
    cell = goal
    steps = 0
    while True:
        if len(indices):
            indices[len(indices) - 1 - steps] = cell
        if parent[cell] == cell:
            return steps
        cell = int(parent[cell])
        steps += 1


def fill_in_jumps(layout: Layout, parent: Any, goal: int) -> None:
    """Replace each link on the path that spans a straight or diagonal run by links of one move."""
    cell = goal
    while parent[cell] != cell:
        target = int(parent[cell])
        _, row, col = cell_at(layout, cell)
        _, target_row, target_col = cell_at(layout, target)
        step = (target - cell) // max(abs(target_row - row), abs(target_col - col))
        while cell != target:
            parent[cell] = cell + step
            cell += step


def descend(distances: Any, offsets: Offsets, entries: Any, goal: int) -> list[int]:
    """Return the padded indices from start to goal, given each cell's steps from the start.

    `entries` holds the backward words of `exits.py`, or is empty if the rules need none.
    """
    cell = goal
    indices = [goal]
    steps = offsets.steps
    has_words = len(entries) > 0
    for distance in reversed(range(distances[goal])):
        for _, offset in offsets.allowed[entries[cell]] if has_words else steps:
            if distances[cell + offset] == distance:
                cell += offset
                break
        indices.append(cell)
    return indices[::-1]
