"""Fixtures that time rivals side by side."""

import contextlib
import math
import os
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pytest

from mazevec.backends import numba as numba_backend
from mazevec.planning.plan import forget_plans
from mazevec.results.meta import describe_machine

Call = Callable[[], Any]

_TURN = 0.02  # seconds; a quicker call is repeated, up to ten times, so that it runs warm
_ENOUGH = 1.5  # seconds; a rival that has had this long sits the remaining rounds out


def pytest_benchmark_update_machine_info(machine_info: dict[str, Any]) -> None:
    machine_info["mazevec"] = describe_machine()


@pytest.fixture(scope="session", autouse=True)
def _settle_malloc() -> None:
    """Free one large block, after which glibc reuses memory below that size.

    Otherwise a rival pays for page faults or not, by what happened to run before it.
    """
    np.ones(31 << 20, np.uint8)


def _forget_numba() -> None:
    numba_backend.is_installed.cache_clear()
    numba_backend.load.cache_clear()
    forget_plans()


@contextlib.contextmanager
def numba_hidden() -> Iterator[None]:
    """Behave as an install without the `fast` extra."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "numba", None)
        _forget_numba()
        yield
    _forget_numba()


def without_numba(call: Call) -> Call:
    def hidden() -> Any:
        with numba_hidden():
            return call()

    return hidden


@pytest.fixture
def race(benchmark: Any) -> Callable[..., dict[str, Any]]:
    """Time several calls in turn, round after round, and return what each returned.

    A shared machine changes speed from second to second, so a ratio is only good between calls
    that alternate. pytest-benchmark times the first call; the others run between its rounds.
    For the report, each one's best time goes to `extra_info["seconds"]`, and its best of each round
    to `extra_info["turns"]`.
    """

    def run(
        calls: dict[str, Call],
        rounds: int = 7,
        enough: float = _ENOUGH,
        turn: float = _TURN,
        **info: Any,
    ) -> dict[str, Any]:
        best: dict[str, float] = {}
        spent, answers = dict.fromkeys(calls, 0.0), {}
        turns: dict[str, list[float]] = {name: [] for name in calls}

        def clock(name: str) -> float:
            answers.pop(name, None)
            began = time.perf_counter()
            answers[name] = calls[name]()
            seconds = time.perf_counter() - began
            best[name] = min(seconds, best.get(name, seconds))
            spent[name] += seconds
            turns[name][-1] = min(seconds, turns[name][-1])
            return seconds

        subject, *others = calls

        def warm(name: str) -> None:
            turns[name].append(math.inf)
            for _ in range(min(int(turn / best.get(name, math.inf)), 10)):
                clock(name)

        def between_rounds() -> None:
            for name in others:
                if spent[name] < enough:
                    warm(name)
                    clock(name)
            warm(subject)

        benchmark.pedantic(lambda: clock(subject), setup=between_rounds, rounds=rounds)
        benchmark.extra_info.update(info, seconds={name: best[name] for name in calls}, turns=turns)
        return answers

    return run


@pytest.fixture(scope="session")
def data() -> Path:
    if not os.environ.get("MAZEVEC_DATA"):
        pytest.skip("MAZEVEC_DATA is not set")
    return Path(os.environ["MAZEVEC_DATA"])


@pytest.fixture(scope="session", autouse=True)
def _compile_everything() -> None:
    """Keep imports and compiling out of every clock."""
    import mazevec as mv

    maze = mv.generate("dfs", 101)
    for name in ("detour", "flat-queue", "wavefront", "bidirectional", "astar", "jps"):
        mv.solve(maze, strategy=name, path=True)
