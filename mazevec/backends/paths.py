"""Walking a path back from the goal: along links to parents, or down the distances."""

from typing import Any

from mazevec.backends.layout import Layout, cell_at


def follow(parent: Any, goal: int, indices: Any) -> int:
    """Walk to the cell that is its own parent, and return the steps.

    Unless `indices` is empty, it has room for exactly the path, and gets it from start to goal.
    """
    cell, steps = goal, 0
    while True:
        if len(indices):
            indices[len(indices) - 1 - steps] = cell
        if parent[cell] == cell:
            return steps
        cell = int(parent[cell])
        steps += 1


def fill_in_jumps(layout: Layout, parent: Any, goal: int) -> None:
    """Turn each link on the path that spans a straight or diagonal run into links of one move."""
    cell = goal
    while parent[cell] != cell:
        target = int(parent[cell])
        (_, row, col), (_, to_row, to_col) = cell_at(layout, cell), cell_at(layout, target)
        step = (target - cell) // max(abs(to_row - row), abs(to_col - col))
        while cell != target:
            parent[cell] = cell + step
            cell += step


def descend(distances: Any, offsets: list[int], exits: Any, goal: int) -> list[int]:
    """Return the indices from start to goal, where each cell holds its steps from the start."""
    cell, indices = goal, [goal]
    for distance in reversed(range(distances[goal])):
        for offset in offsets:
            if distances[cell + offset] == distance and (
                not exits or exits[cell] >> offsets.index(offset) & 1
            ):
                cell += offset
                break
        indices.append(cell)
    return indices[::-1]
