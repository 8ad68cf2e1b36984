"""Reading a path out of the links that a search left."""

from typing import Any


def follow(parent: Any, width: int, goal: int, places: Any) -> int:
    """Walk from the goal to the cell that is its own parent, and return the steps.

    A link may span a straight run of cells. As many cells as fit are written to `places`.
    """
    cell, steps = goal, 0
    while True:
        target = int(parent[cell])
        step = width if abs(target - cell) >= width else 1
        while True:
            if steps < len(places):
                places[steps] = cell
            if cell == target:
                break
            cell += step if target > cell else -step
            steps += 1
        if parent[cell] == cell:
            return steps
