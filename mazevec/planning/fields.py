"""The choice of kernels for fields."""

import math
from typing import Any

from numpy.typing import NDArray

from mazevec.model.grid import Rules
from mazevec.model.jobs import Fields
from mazevec.planning.backends import can_compile
from mazevec.planning.bulk import dilates, is_dense
from mazevec.planning.plan import run_kernel

_SMALL = 32  # rows and columns; such a grid fits in registers
_THIN = 8  # rows or columns; a grid with fewer would leave its tiles mostly empty
_WORTH_TRYING = 1 << 14  # cells in all; on fewer, the four-neighbour queue is as quick


def fill_fields(fields: Fields, compile: bool = True) -> NDArray[Any]:
    """Fill any number of fields, and return them. Unless `compile` is set, do without Numba."""
    grid, given = fields.grid, fields.out
    names = choose_fields(grid.rules, grid.shape, len(fields.layers), compile and can_compile())
    for name in names:
        # The room that one kernel made is let go, since the next may know a cheaper place.
        fields.out, fields.may_give_up = given, name != names[-1]
        if run_kernel(name, fields, compile=compile):
            break
    return fields.room()


def choose_fields(
    rules: Rules, shape: tuple[int, ...], count: int, compiled: bool
) -> tuple[str, ...]:
    """Return the names of the kernels to try on `count` fields. The last one serves them all."""
    if not compiled:
        return ("frontier-field",) if rules.unit else ("csgraph-field",)
    if not rules.unit:
        tiled = rules.weighted and rules.ndim == 2 and not rules.diagonal
        return ("tiled-field", "cost-field") if tiled else ("cost-field",)
    queue = "flat-field" if rules.classic else "unit-field"
    if not dilates(rules):
        return (queue,) if rules.diagonal else ("swept-field", queue)
    dense = is_dense(rules, shape, count)
    if max(shape) <= _SMALL or (dense and (rules.diagonal or min(shape) <= _SMALL)):
        tries = {"small-field": rules.classic and max(shape) <= _SMALL, "lane-field": dense}
    else:
        large = count * math.prod(shape) > _WORTH_TRYING
        tiled = min(shape) >= _THIN and (large or not rules.classic)
        tries = {"swept-field": large and rules.classic, "wave-field": tiled}
    return *(name for name, suits in tries.items() if suits), queue
