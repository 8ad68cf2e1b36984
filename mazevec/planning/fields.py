"""The choice of kernels for fields."""

from typing import Any

from numpy.typing import NDArray

from mazevec.model.grid import Rules
from mazevec.model.jobs import Fields
from mazevec.planning.backends import can_compile
from mazevec.planning.bulk import is_dense
from mazevec.planning.plan import Plan, make_plan


def plan_fields(rules: Rules, compile: bool = True) -> Plan:
    """Return the plan for fields."""
    return make_plan(choose_fields(rules, compile and can_compile()), compile)


def fill_fields(fields: Fields) -> NDArray[Any]:
    """Fill any number of fields, and return them."""
    rules, shape = fields.grid.rules, fields.grid.shape
    dense = is_dense(rules, shape, len(fields.layers))
    make_plan(choose_fields(rules, can_compile(), dense), True).run(fields)
    return fields.room()


def choose_fields(rules: Rules, compiled: bool, dense: bool = False) -> tuple[str, ...]:
    """Return the names of the kernels that fill fields. `dense` is what `is_dense` says."""
    if not compiled:
        return ("frontier-field",) if rules.unit else ("csgraph-field",)
    last = "flat-field" if rules.classic else "unit-field" if rules.unit else "cost-field"
    if rules.unit and rules.ndim == 3 and not rules.diagonal:
        return "swept-field", last
    return ("lane-field", last) if dense else (last,)
