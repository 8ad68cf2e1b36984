"""The choice of kernels for whole arrays of answers."""

from mazevec.model.grid import Rules

_FEW = 8  # fewer queries than this do not fill enough lanes to pay for dilating side by side


def choose_fields(rules: Rules, compiled: bool) -> tuple[str, ...]:
    """Return the names of the kernels that fill fields."""
    if not compiled:
        return ("frontier-field",) if rules.unit else ("csgraph-field",)
    if rules.classic:
        return ("flat-field",)
    return ("unit-field",) if rules.unit else ("cost-field",)


def is_dense(rules: Rules, shape: tuple[int, ...], queries: int) -> bool:
    """Say whether to count steps on many grids side by side, which needs a row to be one word."""
    return rules.classic and queries >= _FEW and max(shape) <= 64
