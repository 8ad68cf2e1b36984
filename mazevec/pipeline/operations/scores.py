"""The operation of `check_masks`: whether masks show valid and shortest paths."""

from typing import Any

import numpy as np

from mazevec.model.answers import Verdicts
from mazevec.model.items import UNLIMITED
from mazevec.model.masks import as_mask
from mazevec.model.sets import is_set
from mazevec.model.ties import find_ceilings
from mazevec.pipeline.call import Call
from mazevec.pipeline.operations.base import Layout, Operation
from mazevec.planning.marks import search_marks


class CheckMasks(Operation[Verdicts]):
    """Searches within each mask, and compares the cost with that of a search of the whole grid."""

    def describe_outputs(self, call: Call) -> list[Layout]:
        return [((), np.bool_)] * 3

    def run(self, call: Call, outputs: list[Any]) -> None:
        valid, optimal, correct = outputs
        items = call.pack()
        grid = items.grid
        single_cells = [endpoint for endpoint in items.endpoints if not is_set(endpoint)]
        layers, endpoint_indices, _ = items.with_endpoints(*single_cells).locate()

        # Work on a copy, since an endpoint counts as marked if it is a single cell.
        masks = np.broadcast_to(as_mask(call.grids["masks"], "masks"), (items.count, *grid.shape))
        masks = np.array(masks, order="C")
        flat = masks.reshape(items.count, -1)
        rows = np.arange(items.count)
        for indices in endpoint_indices:
            flat[rows, indices] = False
        is_empty = ~flat.any(axis=1)
        for indices in endpoint_indices:
            flat[rows, indices] = True

        mask_costs, is_one_path = search_marks(items, masks)
        covers_wall = (masks & grid.select(layers)[0]).reshape(flat.shape).any(axis=1)
        valid[:] = (mask_costs < np.inf) & ~covers_wall
        is_one_path &= valid

        # Only a mask that is exactly one path, or is empty, needs a search of the whole grid. The
        # others get their start as their goal, which takes no time. Sets are always searched.
        queries = items
        if not items.has_sets:
            start, goal = items.endpoints
            needs_search = (is_one_path | is_empty)[:, None]
            queries = items.with_endpoints(start, np.where(needs_search, goal, start))
        terms: Any = 0  # the number of rounded additions in the two costs
        if grid.rules.inexact_sums:
            paths = self.engine.trace(queries)
            least_costs = paths.cost
            terms = paths.steps[:, None] + np.count_nonzero(flat, axis=1, keepdims=True)
        else:
            least_costs = np.empty(items.count)
            self.engine.count(queries, least_costs, "auto", UNLIMITED)

        ceilings = find_ceilings(grid, layers, least_costs[:, None], terms)[:, 0]
        optimal[:] = is_one_path & (mask_costs <= ceilings)
        correct[:] = optimal | (is_empty & (least_costs == np.inf))

    def finish(self, call: Call, outputs: list[Any]) -> Verdicts:
        valid, optimal, correct = outputs
        return Verdicts(valid=valid, optimal=optimal, correct=correct)
