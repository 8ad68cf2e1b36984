"""Work goes on when the system cannot start as many threads as were asked for."""

import threading

import numpy as np
import pytest

import mazevec as mv
from mazevec import threads


@pytest.fixture(params=[0, 1])
def refusals(request, monkeypatch):
    """Let only a few threads start, as a limit on memory does. List those that were refused."""
    allowed = iter(range(request.param))
    refused = []
    start = threading.Thread.start

    def start_or_refuse(thread):
        if next(allowed, None) is None:
            refused.append(thread)
            raise RuntimeError("can't start new thread")
        start(thread)

    monkeypatch.setattr(threading.Thread, "start", start_or_refuse)
    return refused


def test_each_task_runs_once(refusals):
    done = []

    def work(task):
        while not refusals:  # keep the first thread busy, so that a second is wanted
            threading.Event().wait(0.001)
        done.append(task)
        return -task

    assert threads.run_all(work, range(20), 4) == [-task for task in range(20)]
    assert sorted(done) == list(range(20))


def test_ctrl_c_stops_the_tasks_that_the_caller_has_taken_over(refusals):
    begun = []

    def work(task):
        begun.append(task)
        if threading.current_thread() is threading.main_thread():
            raise KeyboardInterrupt
        threading.Event().wait(0.05)

    with pytest.raises(KeyboardInterrupt):
        threads.run_all(work, range(1000), 4)
    assert refusals
    assert len(begun) < 100


def test_a_stream_of_mazes(refusals):
    sides = [3, 400] * 5  # small mazes and large ones have separate pools
    mazes = [mv.Maze(np.zeros((side, side), bool)) for side in sides]
    found = [solution.steps for solution in mv.solve_many(mazes, workers=4)]
    assert found == [2 * side - 2 for side in sides]
    assert refusals
