"""The operations of `distance_field` and `cost_field`: a distance for every cell."""

import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from mazevec.errors import MazeError
from mazevec.model.items import Items
from mazevec.model.uniform import ONE, Factor
from mazevec.pipeline.call import Call
from mazevec.pipeline.operations.base import Layout, Operation, check_limit, check_unit_moves
from mazevec.pipeline.ranges import Pace
from mazevec.pipeline.storage import COSTS, STEPS, Storage, choose_storage, find_safe_range
from mazevec.planning.fields import make_fields
from mazevec.planning.windows import cut_windows

_RANGE_CELLS = 1 << 21  # in a range that may need temporary arrays
_IN_PLACE_RANGE_CELLS = 1 << 26  # in one that the engine writes straight to the output
_BITWISE_SPEED_UP = 3  # over a queue, of the kernels that fill many cells at a time


class Fields(Operation[NDArray[Any]]):
    """Fills a field from each source. With `toward`, it holds the distances to the source."""

    default_storage: Storage

    def __init__(
        self,
        limit: float | None = None,
        dtype: DTypeLike | None = None,
        unreachable: float | None = None,
        toward: bool = False,
    ) -> None:
        if not isinstance(toward, bool | np.bool_):
            raise MazeError(
                "toward must be True or False; give the cell as the source, with toward=True"
            )
        self.limit = check_limit(limit)
        self.dtype = dtype
        self.unreachable = unreachable
        self.toward = bool(toward)

    def check(self, call: Call) -> None:
        rules = call.grid.base.rules
        self.storage = choose_storage(self.default_storage, self.dtype, self.unreachable, call.out)
        self._in_place = self.storage.is_native(rules.unit) and call.grid.factor == ONE
        has_sets = call.has_sets
        self._may_use_windows = self.limit < math.inf and rules.regular and not has_sets
        needs_temporaries = has_sets or self._may_use_windows or not self._in_place
        self.pace = Pace(
            _RANGE_CELLS if needs_temporaries else _IN_PLACE_RANGE_CELLS,
            None,
            _BITWISE_SPEED_UP if rules.dilates else 1,
        )

    def describe_outputs(self, call: Call) -> list[Layout]:
        return [(call.grid.shape, self.storage.dtype)]

    def run(self, call: Call, outputs: list[Any]) -> None:
        (out,) = outputs
        items = call.pack()
        limit = call.factor.unscale_bound(self.limit)
        backward = self.toward and not items.grid.is_symmetric
        windows = cut_windows(items, limit) if self._may_use_windows else None
        if windows:  # the limit confines each search to a box round its source
            boxes = make_fields(windows.items, limit, self.toward)
            out[...] = self.storage.unreachable
            windows.paste(self.storage.convert(boxes, call.factor), out)
        elif self._in_place:
            self.engine.fill(items, out, limit, backward)
        elif not self._convert_in_engine(items, out, limit, backward, call.factor):
            # NumPy converts to any type, and says which distance does not fit.
            out[...] = self.storage.convert(make_fields(items, limit, self.toward), call.factor)

    def _convert_in_engine(
        self, items: Items, out: NDArray[Any], limit: float, backward: bool, factor: Factor
    ) -> bool:
        """Let the engine store the fields in their final form, and return whether it could."""
        least, most = find_safe_range(self.storage)
        if factor.scale(items.grid.cheapest_move) < least:
            return False
        unreached = np.array(self.storage.unreachable, self.storage.dtype).tobytes()
        most = factor.unscale_bound(most)
        return self.engine.fill_converted(items, out, limit, backward, unreached, factor, most)


class DistanceFields(Fields):
    runs_on_gpu = True
    default_storage = STEPS

    def check(self, call: Call) -> None:
        check_unit_moves(call, "distance_field")
        super().check(call)


class CostFields(Fields):
    default_storage = COSTS
