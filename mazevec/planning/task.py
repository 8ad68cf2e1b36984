"""What the planner knows of a table of queries."""

import math
from typing import NamedTuple

from mazevec.model.grid import Rules


class Task(NamedTuple):
    """All that the choice depends on."""

    rules: Rules
    shape: tuple[int, ...]
    trace: bool = False
    queries: int = 1
    stacked: bool = False
    one_off: bool = False  # the process ends after this, so an import has to repay itself

    @property
    def cells(self) -> int:
        return math.prod(self.shape)
