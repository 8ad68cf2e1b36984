"""Finding the strategies whose paths were not all optimal, which every table and chart marks."""

from collections.abc import Iterable

from mazevec.comparison.row import Row

SUBOPTIMAL = "§"  # follows the name of such a strategy


def find_cost_ratio(row: Row) -> float:
    """Return a row's cost over the least. Rows of format 1 have only steps."""
    if row.cost_ratio is not None:
        return row.cost_ratio
    if row.steps and row.optimum and row.steps > row.optimum > 0:
        return row.steps / row.optimum
    return 1.0


def has_cost_ratio(row: Row) -> bool:
    """Return whether a path could have been too long: there is one, and it is not empty."""
    least = row.optimum if row.least_cost is None else row.least_cost
    return least is None or least > 0


def find_suboptimal(rows: Iterable[Row]) -> dict[str, float]:
    """Return the worst cost ratio of each strategy that ever missed the optimum."""
    worst: dict[str, float] = {}
    for row in rows:
        ratio = find_cost_ratio(row)
        if ratio > 1 or row.status == "longer":
            worst[row.strategy] = max(ratio, worst.get(row.strategy, 1))
    return worst


def describe_suboptimal(worst: dict[str, float]) -> list[str]:
    """Explain the mark, with each strategy's worst ratio."""
    if not worst:
        return []
    listed = ", ".join(f"{ratio:.3f}× for {name}" for name, ratio in worst.items())
    return [f"{SUBOPTIMAL} is suboptimal: at worst, a path's cost over the least is {listed}."]
