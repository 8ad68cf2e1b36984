"""Fixtures that time rivals side by side."""

import contextlib
import os
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import pytest

from mazevec.backends import numba as numba_backend
from mazevec.planning.plan import forget_plans
from mazevec.results.meta import describe_machine

Call = Callable[[], Any]

ROUNDS = 3  # at least
SECONDS = 0.4  # a race of quick calls goes on for this long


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


def _play_round(calls: dict[str, Call], answers: dict[str, Any]) -> dict[str, float]:
    """Time each call once. If Numba compiled or loaded a function meanwhile, start again."""
    from numba.core.event import install_recorder  # noqa: TID251

    seconds = {}
    with install_recorder("numba:compiler_lock") as compiling:
        for name, call in calls.items():
            answers.pop(name, None)  # freeing the last answer is off the clock
            began = time.perf_counter()
            answers[name] = call()
            seconds[name] = time.perf_counter() - began
            if compiling.buffer:
                break
    return _play_round(calls, answers) if compiling.buffer else seconds


@pytest.fixture
def race(benchmark: Any) -> Callable[..., dict[str, Any]]:
    """Time several calls in turn, round after round, and return what each returned.

    A shared machine changes speed from second to second, so a ratio is only good between calls
    that alternate. All run equally often. For the report, each one's median time over `items` goes
    to `extra_info["seconds"]`, beside the `table` and `row` that it is for.
    """

    def run(
        calls: dict[str, Call],
        table: str,
        row: str,
        items: int = 1,
        rounds: int = ROUNDS,
        seconds: float = SECONDS,
    ) -> dict[str, Any]:
        answers: dict[str, Any] = {}
        played: list[dict[str, float]] = []

        def play() -> None:
            spent = 0.0
            while len(played) < rounds or spent < seconds:
                played.append(_play_round(calls, answers))
                spent += sum(played[-1].values())

        benchmark.pedantic(play)
        medians = {name: median(times[name] for times in played) / items for name in calls}
        benchmark.extra_info.update(table=table, row=row, seconds=medians, rounds=len(played))
        return answers

    return run


@pytest.fixture(scope="session")
def data() -> Path:
    if not os.environ.get("MAZEVEC_DATA"):
        pytest.skip("MAZEVEC_DATA is not set")
    return Path(os.environ["MAZEVEC_DATA"])
