"""Which engine does a job."""

import functools
from collections.abc import Callable
from typing import Any

from mazevec import native
from mazevec.backends.core import CoreEngine
from mazevec.backends.protocol import Engine
from mazevec.errors import BudgetExceeded, MazeError
from mazevec.loading import loading
from mazevec.model.grid import Rules
from mazevec.planning.strategies import STRATEGIES, find_strategy, list_supporting


def find_engine() -> Engine:
    """Return the core if it is there, and otherwise the SciPy engine."""
    core = native.core
    return load_scipy_engine() if core is None else _wrap_core(core)


_wrap_core: Callable[[Any], Engine] = functools.cache(CoreEngine)


@functools.cache
def load_scipy_engine() -> Engine:
    """Return the engine that is always there, and that has the strategies in plain Python."""
    with loading:
        from mazevec.backends.scipy import engine
    return engine


def choose_engine(strategy: str, rules: Rules, plain: bool = False) -> Engine:
    """Return the engine for a strategy, or say why that cannot search such a grid.

    With `plain`, a strategy that has the choice does without the core.
    """
    if type(strategy) is str and strategy == "auto" and not plain:
        return find_engine()
    if not find_strategy(strategy)._supports(rules):
        able = ", ".join(list_supporting(rules))
        raise MazeError(f"{strategy} cannot search {rules}; these can: {able}")
    return find_engine() if runs_compiled(strategy, plain) else load_scipy_engine()


def runs_compiled(strategy: str, plain: bool = False) -> bool:
    """Say whether a strategy runs on the core here, and so without the GIL."""
    engines = STRATEGIES[strategy]._engines
    return native.core is not None and "core" in engines and not (plain and "scipy" in engines)


def exceed(strategy: str, budget: int) -> BudgetExceeded:
    """Return an engine's `BudgetExceeded` with its message."""
    return BudgetExceeded(
        f"{strategy} used up its budget of {budget:,} {STRATEGIES[strategy].expanded_unit} "
        "without an answer; raise the budget or choose another strategy"
    )
