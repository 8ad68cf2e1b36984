"""Choosing the engine that runs a job: the compiled core, or the SciPy engine."""

import functools

from mazevec import native
from mazevec.backends.core import CoreEngine
from mazevec.backends.protocol import Engine
from mazevec.errors import BudgetExceeded, MazeError
from mazevec.loading import loading
from mazevec.model.grid import Rules
from mazevec.planning.strategies import STRATEGIES, find_strategy, list_supporting

# The engine for each value that `native.core` has had. Tests and benchmarks change that value.
_engines: dict[object, Engine] = {}


def find_engine() -> Engine:
    """Return the core's engine if the core is loaded, and otherwise the SciPy engine."""
    core = native.core
    try:
        return _engines[core]
    except KeyError:
        pass
    return _engines.setdefault(core, CoreEngine(core) if core else load_scipy_engine())


@functools.cache
def load_scipy_engine() -> Engine:
    """Import the engine that every install has. It also runs the plain Python strategies."""
    with loading:
        from mazevec.backends.scipy import engine
    return engine


def choose_engine(strategy: str, rules: Rules, plain: bool = False) -> Engine:
    """Return the engine for a strategy, or raise if the strategy does not support the rules.

    With `plain`, a strategy that both engines have runs on the SciPy engine.
    """
    if type(strategy) is str and strategy == "auto" and not plain:
        return find_engine()
    if not find_strategy(strategy)._supports(rules.base):
        able = ", ".join(list_supporting(rules))
        raise MazeError(f"{strategy} cannot search {rules}; these can: {able}")
    return find_engine() if runs_compiled(strategy, plain) else load_scipy_engine()


def runs_compiled(strategy: str, plain: bool = False) -> bool:
    """Say whether a strategy runs on the core here, and so without the GIL."""
    engines = STRATEGIES[strategy]._engines
    return native.core is not None and "core" in engines and not (plain and "scipy" in engines)


def exceed(strategy: str, budget: int) -> BudgetExceeded:
    """Build the error for a search that used up its budget. An engine's own has no message."""
    return BudgetExceeded(
        f"{strategy} used up its budget of {budget:,} {STRATEGIES[strategy].expanded_unit} "
        "without an answer; raise the budget or choose another strategy"
    )
