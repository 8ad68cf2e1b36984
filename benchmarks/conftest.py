"""Fixtures that time mazevec and other libraries side by side."""

import os
import time
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import pytest
from numba.core.event import install_recorder

from benchmarks.earlier import Earlier
from mazevec import native
from mazevec.comparison.peers import PEERS
from mazevec.results.meta import describe_machine

Call = Callable[[], Any]

ROUNDS = 3  # at least
SECONDS = 0.4  # a race of quick calls goes on for this long
OTHERS = {*PEERS, "Numba BFS", "scikit-image", "baseline", "processes"}  # calls that are not ours


def pytest_benchmark_update_machine_info(machine_info: dict[str, Any]) -> None:
    machine_info["mazevec"] = describe_machine()


@pytest.fixture(scope="session", autouse=True)
def _settle_malloc() -> None:
    """Free one large block, after which glibc reuses memory below that size.

    Otherwise a peer pays for page faults or not, depending on what happened to run before it.
    """
    np.ones(31 << 20, np.uint8)


@dataclass
class OnScipy:
    """A call that runs as in an install that has no core."""

    call: Call

    def __call__(self) -> Any:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(native, "core", None)
            return self.call()


@pytest.fixture(scope="session")
def earlier() -> Iterator[dict[str, Earlier]]:
    """The release that `MAZEVEC_EARLIER` names, if any, on each engine."""
    python = os.environ.get("MAZEVEC_EARLIER")
    releases = {engine: Earlier(python, engine) for engine in ("core", "scipy")} if python else {}
    yield releases
    for release in releases.values():
        release.close()


def _play_round(calls: dict[str, Call], answers: dict[str, Any]) -> dict[str, float]:
    """Time each call once. If Numba compiled a peer meanwhile, start again."""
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
def race(benchmark: Any, earlier: dict[str, Earlier]) -> Callable[..., dict[str, Any]]:
    """Time several calls in turn, round after round, and return what each returned.

    A shared machine changes speed from second to second, so a ratio is only reliable between calls
    that alternate. All run equally often. For the report, each call's median time, divided by
    `items`, goes to `extra_info["seconds"]`, beside its `table` and `row`. The times of an earlier
    release go to `extra_info["earlier"]`. `only_here` names the calls that cannot run in that
    release's process, or is True for all of them.
    """

    def run(
        calls: dict[str, Call],
        table: str,
        row: str,
        items: int = 1,
        rounds: int = ROUNDS,
        seconds: float = SECONDS,
        only_here: bool | Collection[str] = False,
    ) -> dict[str, Any]:
        answers: dict[str, Any] = {}
        played: list[dict[str, float]] = []
        before: list[dict[str, float]] = []
        releases = {}
        skipped = set(calls if only_here is True else only_here or ())
        for name in calls.keys() - OTHERS - skipped if earlier else ():
            call = calls[name]
            on_scipy = isinstance(call, OnScipy)
            releases[name] = earlier["scipy" if on_scipy else "core"]
            releases[name].learn(name, call.call if on_scipy else call)

        def play() -> None:
            spent = 0.0
            while len(played) < rounds or spent < seconds:
                played.append(_play_round(calls, answers))
                before.append({name: release.time(name) for name, release in releases.items()})
                spent += sum(played[-1].values())

        benchmark.pedantic(play)
        medians = {name: median(times[name] for times in played) / items for name in calls}
        benchmark.extra_info.update(table=table, row=row, seconds=medians, rounds=len(played))
        benchmark.extra_info["earlier"] = {
            name: median(times[name] for times in before) / items for name in releases
        }
        for release in earlier.values():
            release.forget()
        return answers

    return run


@pytest.fixture(scope="session")
def data() -> Path:
    if not os.environ.get("MAZEVEC_DATA"):
        pytest.skip("MAZEVEC_DATA is not set")
    return Path(os.environ["MAZEVEC_DATA"])
