"""The operations of `count_steps` and `least_cost`: one number for each start and goal."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mazevec.errors import BudgetExceeded, MazeError
from mazevec.model.endpoints import Indices
from mazevec.model.items import Items
from mazevec.model.uniform import ONE
from mazevec.pipeline.call import Call
from mazevec.pipeline.operations.base import Layout, Operation, check_unit_moves
from mazevec.pipeline.ranges import SEARCHING, Plan
from mazevec.pipeline.sharing import plan_groups
from mazevec.planning.engines import exceed
from mazevec.planning.strategies import STRATEGIES, find_strategy


class Distances(Operation[Any]):
    """Searches from each start to its goal. The output's dtype selects steps or costs."""

    pace = SEARCHING

    def __init__(self, strategy: str) -> None:
        self.strategy = strategy
        self.only_searches = strategy == "auto"
        if strategy != "auto":
            self.pace = SEARCHING._replace(strategy=strategy)

    def check(self, call: Call) -> None:
        if self.strategy != "auto" and call.has_sets:
            find_strategy(self.strategy)
            raise MazeError(
                f"{self.strategy} searches from one cell to another; only auto takes a mask as an "
                "endpoint"
            )

    def run(self, call: Call, outputs: list[Any]) -> None:
        self._search(call.pack(), outputs[0])

    def _search(self, items: Items, out: NDArray[Any]) -> None:
        budget = STRATEGIES[self.strategy]._budget
        try:
            # This is `CoreEngine.count`, or the function `count` in `backends/scipy/engine.py`.
            self.engine.count(items, out, self.strategy, budget)
        except BudgetExceeded:
            raise exceed(self.strategy, budget) from None

    def plan_shared_searches(self, part: Call, outputs: list[Any]) -> Plan | None:
        if self.strategy != "auto":
            return None
        (out,) = outputs

        def answer_others(rows: Indices, items: Items) -> None:
            found = np.empty(len(rows), out.dtype)
            self._search(items, found)
            out[rows] = found

        return plan_groups(part, lambda group: group.measure(out), answer_others)


class CountSteps(Distances):
    runs_on_gpu = True

    def check(self, call: Call) -> None:
        check_unit_moves(call, "count_steps")
        super().check(call)

    def describe_outputs(self, call: Call) -> list[Layout]:
        return [((), np.int64)]


class LeastCost(Distances):
    def describe_outputs(self, call: Call) -> list[Layout]:
        return [((), np.float64)]

    def finish(self, call: Call, outputs: list[Any]) -> Any:
        (costs,) = outputs
        if call.factor != ONE:
            costs = call.factor.scale(costs)
        return costs
