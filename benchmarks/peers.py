"""Running the peers of `mazevec compare`. A peer's set-up for each map is not timed."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

import mazevec as mv
from benchmarks.workloads import Cell
from mazevec.comparison.peers import PEERS
from mazevec.model.map import grid_of_map


def installed(*names: str) -> list[str]:
    return [name for name in names if PEERS[name].is_installed]


def _converted(name: str, work: Iterable[tuple[mv.Map, Any]]) -> list[tuple[Any, Any, Any]]:
    peer, grids = PEERS[name], [(grid_of_map(grid_map), task) for grid_map, task in work]
    peer.load()
    assert all(peer.supports(grid) for grid, _ in grids)
    return [(peer.convert(grid), grid, task) for grid, task in grids]


def find_paths(
    name: str, work: Iterable[tuple[mv.Map, Sequence[tuple[Cell, Cell]]]]
) -> Callable[[], list[np.ndarray | None]]:
    """Return the call in which a peer finds a path for each pair of endpoints on each map."""
    route = PEERS[name].route
    routers = [(route(own, grid), pairs) for own, grid, pairs in _converted(name, work)]
    return lambda: [router(*pair) for router, pairs in routers for pair in pairs]


def fill_fields(name: str, work: Iterable[tuple[mv.Map, Cell]]) -> Callable[[], list[np.ndarray]]:
    """Return the call in which a peer fills the field of a source on each map."""
    field, converted = PEERS[name].field, _converted(name, work)
    return lambda: [field(*arguments) for arguments in converted]


def as_steps(paths: Iterable[np.ndarray | None]) -> list[int]:
    return [-1 if path is None else len(path) - 1 for path in paths]


def as_fields(fields: list[np.ndarray], unreached: float = -1) -> np.ndarray:
    """Return a peer's fields as a stack, marked as mazevec marks them."""
    stack = np.array(fields)
    return np.where(stack < 2**30, stack, unreached)
