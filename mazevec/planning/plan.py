"""From a strategy's name and a task to the kernels that do it."""

import functools
from typing import Any, NamedTuple

from mazevec.errors import MazeError
from mazevec.model.grid import Grid, Rules
from mazevec.model.jobs import UNLIMITED, Fields, Queries
from mazevec.model.masks import packers
from mazevec.planning import auto, bulk
from mazevec.planning.backends import Offer, can_compile, find_kernel
from mazevec.planning.strategies import KERNEL_STRATEGIES, find_budget, find_strategy, list_able
from mazevec.planning.task import Task


class Plan(NamedTuple):
    """Kernels that take a job in turn. Each but the last may leave work to the next.

    Attributes:
        direct: From `plan_one_search`, if every kernel can take one query with no table: each
            one's function for that, and the strategy that its answers name.
        budget: From `plan_one_search`: the strategy's own.
    """

    offers: tuple[Offer, ...]
    direct: tuple[tuple[Any, str], ...] = ()
    budget: int = UNLIMITED

    def run(self, job: Queries | Fields) -> Offer:
        """Do the whole job, and return the kernel that finished it."""
        for offer in self.offers:
            job.may_give_up = offer is not self.offers[-1]
            if offer.kernel(job):
                break
        return offer

    @property
    def compiled(self) -> bool:
        """Whether it runs as machine code, and so without the GIL."""
        return self.offers[0].compiled


def plan_search(strategy: str, task: Task, compile: bool = True) -> Plan:
    """Return the plan for a table of queries, or say why the strategy cannot do them.

    Unless `compile` is set, a strategy that has the choice does without Numba.
    """
    find_strategy(strategy)
    return _plan_search(strategy, task, compile)


@functools.lru_cache(1024)
def plan_one_search(
    strategy: str, rules: Rules, shape: tuple[int, ...], trace: bool, one_off: bool, compile: bool
) -> Plan:
    """Do `plan_search` for one query on a lone grid, in the least time that a look-up takes."""
    offers = plan_search(strategy, Task(rules, shape, trace, one_off=one_off), compile).offers
    binds: list[Any] = [getattr(offer.kernel, "bind", None) for offer in offers]
    if not all(binds):
        return Plan(offers, (), find_budget(strategy))
    direct = (
        (bind(shape, trace, offer is not offers[-1]), KERNEL_STRATEGIES.get(offer.name, strategy))
        for bind, offer in zip(binds, offers, strict=True)
    )
    return Plan(offers, tuple(direct), find_budget(strategy))


@functools.lru_cache(1024)
def _plan_search(strategy: str, task: Task, compile: bool) -> Plan:
    if strategy not in (able := list_able(task.rules)):
        raise MazeError(f"{strategy} cannot search {task.rules}; these can: {', '.join(able)}")
    if strategy == "auto":
        return make_plan(auto.choose_searches(task, compile and can_compile()), compile)
    queue = strategy == "flat-queue"
    return make_plan(auto.choose_queue(task.shape) if queue else (strategy,), compile)


def plan_paths(grid: Grid, as_solve: bool) -> Plan:
    """Return the plan for many paths."""
    return _plan_paths(describe_task(grid, True), as_solve)


@functools.lru_cache(1024)
def _plan_paths(task: Task, as_solve: bool) -> Plan:
    chain = auto.choose_searches(task, can_compile())
    return make_plan(bulk.choose_paths(task, chain, can_compile(), as_solve), True)


@functools.cache
def make_plan(names: tuple[str, ...], compile: bool) -> Plan:
    """Return the plan that runs the kernels of these names."""
    offers = tuple(filter(None, (find_kernel(name, compile) for name in names)))
    assert len(offers) == len(names), f"no back end offers one of {names}"
    if not packers and offers[0].compiled and (packer := find_kernel("pack", True)):
        packers.append(packer.kernel)
    return Plan(offers)


def run_kernel(name: str, job: object, *, compile: bool) -> bool:
    """Do a job that is no search with the kernel of that name, compiled if that is possible."""
    (offer,) = make_plan((name,), compile).offers
    return offer.kernel(job)


def describe_task(grid: Grid, trace: bool, queries: int = 1) -> Task:
    """Return the task of some queries on a grid."""
    stacked = grid.layers is not None
    return Task(grid.rules, grid.shape, trace, queries, stacked)


@functools.lru_cache(64)
def runs_compiled(strategy: str, compile: bool = True) -> bool:
    """Say whether a strategy runs as machine code here, whatever it is to search."""
    if strategy == "auto":
        return compile and can_compile()
    offer = find_kernel(strategy, compile)
    return offer is not None and offer.compiled


def forget_plans() -> None:
    """Choose anew from now on. That is for tests which change what is installed."""
    packers.clear()
    make_plan.cache_clear()
    _plan_search.cache_clear()
    _plan_paths.cache_clear()
    runs_compiled.cache_clear()
    plan_one_search.cache_clear()
