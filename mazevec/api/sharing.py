"""Array calls on a lone grid, in which queries with a common end share one search."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mazevec.api.call import PAIR, SEARCHING, Call
from mazevec.errors import BadEndpoint
from mazevec.model.answers import Paths, join_paths
from mazevec.model.endpoints import Indices
from mazevec.model.items import UNLIMITED
from mazevec.model.map import map_on
from mazevec.planning.engines import find_engine
from mazevec.planning.sharing import Group, find_groups
from mazevec.threads import run_all


def count_shared(call: Call, out: NDArray[Any]) -> bool:
    """Fill `out` with steps or costs, unless no search is worth sharing."""
    if not (groups := _list_groups(call)):
        return False
    run_all(lambda group: group.answer(out), groups, call.count_threads(SEARCHING))
    left, rest = _find_rest(call, groups)
    rest.run(find_engine().count, own := out[left], SEARCHING, "auto", UNLIMITED)
    out[left] = own
    return True


def trace_shared(call: Call) -> Paths | None:
    """Return the paths likewise. Only costs and spacing make a search slow enough for that."""
    if not (groups := _list_groups(call) if call.grid.rules.inexact_sums else []):
        return None
    left, rest = _find_rest(call, groups)
    parts = run_all(Group.trace, groups, call.count_threads(SEARCHING))
    found = join_paths(parts + rest.run(find_engine().trace, None, SEARCHING), len(call.grid.shape))
    rows = np.concatenate([*(group.rows for group in groups), left])
    if (np.diff(rows) > 0).all():
        return found
    order = rows.argsort()
    steps, cells = found.steps[order], np.concatenate([found[k] for k in order.tolist()])
    offsets = np.append(0, (steps + 1).cumsum())
    return Paths(steps=steps, cost=found.cost[order], cells=cells, offsets=offsets)


def _list_groups(call: Call) -> list[Group]:
    try:
        return list(find_groups(call))
    except BadEndpoint:
        raise call.word_bad_end() from None


def _find_rest(call: Call, groups: list[Group]) -> tuple[Indices, Call]:
    """Return the rows that are in no group, and their call."""
    left = np.delete(np.arange(call.count), np.concatenate([group.rows for group in groups]))
    ends = call.pick(left, len(left)).endpoints
    return left, Call(map_on(call.grid), None, call.workers, "unreachable", PAIR, ends, len(left))
