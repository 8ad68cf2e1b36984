"""What the pipeline needs to know about each kind of array call."""

import math
import numbers
from typing import Any, Generic, TypeAlias, TypeVar

from numpy.typing import DTypeLike

from mazevec.backends.protocol import Engine
from mazevec.errors import MazeError
from mazevec.pipeline.call import Call
from mazevec.pipeline.ranges import CACHED, Pace, Plan, plan_ranges

Answer = TypeVar("Answer")
Layout: TypeAlias = tuple[tuple[int, ...], DTypeLike]  # the shape and dtype of one item's answer


class Operation(Generic[Answer]):
    """One kind of array call, with the options that only it has. Each call makes a new instance.

    A subclass needs `describe_outputs`, and `run` unless it replaces `plan_ranges`. The pipeline
    calls the methods in the order in which they are listed. Up to `describe_outputs` they see the
    user's grid. After that they see its `Grid.base`, and must apply `Call.factor` to any costs.

    Attributes:
        runs_on_gpu: Whether `gpu/kernels.py` has a form of this operation.
        only_searches: Whether it only runs `auto` from a start to a goal. The core then packs only
            those rows of a large array that the search visits.
        strategy: The name that decides the engine.
        pace: How to cut a part into ranges, and how many threads those are worth.
        engine: Set by the pipeline after `check`.
    """

    runs_on_gpu = False
    only_searches = False
    strategy = "auto"
    pace: Pace = CACHED
    engine: Engine

    def check(self, call: Call) -> None:
        """Check the operation's own options, and that it supports the call's map."""

    def describe_outputs(self, call: Call) -> list[Layout]:
        """Return the layout of each array that the pipeline should make for the answer."""
        raise NotImplementedError

    def plan_shared_searches(self, part: Call, outputs: list[Any]) -> Plan | None:
        """Plan a part of several queries on one grid, if sharing searches would make it faster."""
        return None

    def plan_ranges(self, part: Call, outputs: list[Any]) -> Plan:
        """Plan a part as ranges of items, with a call of `run` for each."""
        return plan_ranges(self.run, part, outputs, self.pace)

    def run(self, call: Call, outputs: list[Any]) -> None:
        """Answer a range of items. Each output is contiguous, and has a row for each item.

        Several threads may call this at once.
        """
        raise NotImplementedError

    def finish(self, call: Call, outputs: list[Any]) -> Answer:
        """Return what the user gets, given the finished outputs."""
        answer: Answer = outputs[0]
        return answer


def check_unit_moves(call: Call, function_name: str) -> None:
    """Raise unless every move costs 1."""
    if not call.grid.rules.unit:
        raise MazeError(
            f"{function_name} needs every move to cost 1, but this map has {call.grid.rules}; "
            "use least_cost or cost_field"
        )


def check_limit(limit: float | None) -> float:
    """Return `limit` as a float, which is inf if there is no limit."""
    if limit is None:
        return math.inf
    if not (isinstance(limit, numbers.Real) and limit >= 0):
        raise MazeError(f"limit must be a number from 0 up, not {limit!r}")
    try:
        return float(limit)
    except OverflowError:
        return math.inf
