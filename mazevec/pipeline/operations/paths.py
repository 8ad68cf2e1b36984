"""The operations of `find_paths`: the cells of a shortest path for each query."""

from collections.abc import Callable
from typing import Any

import numpy as np

from mazevec.backends.protocol import Engine
from mazevec.model.answers import Paths, join_paths
from mazevec.model.endpoints import Indices
from mazevec.model.uniform import ONE
from mazevec.pipeline.call import Call
from mazevec.pipeline.operations.base import Layout, Operation
from mazevec.pipeline.ranges import SEARCHING, Plan
from mazevec.pipeline.sharing import plan_groups


class CollectPaths(Operation[Paths]):
    """Paths differ in length, so they have no output array. Each task adds a piece to a list."""

    def __init__(self) -> None:
        self._pieces: list[tuple[range | Indices, Paths]] = []  # with the numbers of their items

    def describe_outputs(self, call: Call) -> list[Layout]:
        return []

    def add_range(self, call: Call, paths: Paths) -> None:
        self._pieces.append((range(call.first, call.first + call.count), paths))

    def finish(self, call: Call, outputs: list[Any]) -> Paths:
        paths = self._join_pieces(call)
        if call.factor != ONE:
            paths.cost[:] = call.factor.scale(paths.cost)
        return paths

    def _join_pieces(self, call: Call) -> Paths:
        """Join the pieces in the order of their items."""
        if len(self._pieces) == 1:
            return self._pieces[0][1]
        pieces = sorted(self._pieces, key=lambda piece: piece[0][0])
        joined = join_paths([paths for _, paths in pieces], len(call.grid.shape))
        if all(numbers[-1] - numbers[0] + 1 == len(numbers) for numbers, _ in pieces):
            return joined
        # Shared searches have left the items of some pieces interleaved.
        order = np.concatenate([numbers for numbers, _ in pieces]).argsort()
        steps = joined.steps[order]
        cells = np.concatenate([joined[k] for k in order.tolist()])
        offsets = np.append(0, (steps + 1).cumsum())
        return Paths(steps=steps, cost=joined.cost[order], cells=cells, offsets=offsets)


class FindPaths(CollectPaths):
    """Finds a path from each start to its goal, or to the nearest mark."""

    pace = SEARCHING

    def __init__(self, has_marks: bool = False) -> None:
        super().__init__()
        self.only_searches = not has_marks

    def run(self, call: Call, outputs: list[Any]) -> None:
        self.add_range(call, self.engine.trace(call.pack()))

    def plan_shared_searches(self, part: Call, outputs: list[Any]) -> Plan | None:
        def add_rows(rows: Indices, paths: Paths) -> None:
            self._pieces.append((part.first + rows, paths))

        return plan_shared_paths(self.engine, part, add_rows)


def plan_shared_paths(
    engine: Engine, part: Call, store: Callable[[Indices, Paths], None]
) -> Plan | None:
    """Plan shared searches for paths. Each task calls `store` with its rows and their paths."""
    # Between two cells with no costs or spacing, separate searches are faster.
    if not (part.grid.rules.inexact_sums or part.has_sets):
        return None
    return plan_groups(
        part,
        lambda group: store(group.rows, group.trace()),
        lambda rows, items: store(rows, engine.trace(items)),
    )
