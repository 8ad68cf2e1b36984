"""Sharing an array call among threads."""

import threading

import numpy as np
import pytest

import mazevec as mv
from mazevec import threads
from mazevec.pipeline.check import check_request
from mazevec.pipeline.cpu import CPU
from mazevec.pipeline.ranges import Pace, count_threads
from mazevec.pipeline.request import Request
from tests import oracle
from tests.engines import needs_core


@pytest.mark.parametrize("stacked", [False, True])
def test_threads_change_no_answer(stacked, pools):
    rng = np.random.default_rng(0)
    walls = rng.random((90, 9, 70) if stacked else (9, 70)) < 0.25
    endpoints = [oracle.random_cells(rng, (9, 70), 90) for _ in range(2)]
    expected = list(map(oracle.steps, np.broadcast_to(walls, (90, 9, 70)), *endpoints))
    options = {"on_wall": "unreachable", "workers": 3}
    assert mv.count_steps(walls, *endpoints, **options).tolist() == expected
    assert mv.find_paths(walls, *endpoints, **options).steps.tolist() == expected
    fields = mv.distance_field(walls, endpoints[0], **options)
    assert fields[np.arange(90), *np.transpose(endpoints[1])].tolist() == expected
    assert pools == [2] * 3


@pytest.mark.usefixtures("pools")
def test_the_first_endpoint_on_a_wall_is_named_whichever_thread_finds_it():
    walls = np.zeros((400, 9, 70), bool)
    walls[[130, 390], 8, 69] = True
    with pytest.raises(mv.MazeError, match=r"item 130: goal \(8, 69\) is on a wall"):
        mv.count_steps(walls, (0, 0), (8, 69), workers=4)


@needs_core
def test_only_enough_work_gets_threads():
    def count(walls, goal, strategy="auto"):
        request = Request(walls, {"start": (0, 0), "goal": [goal] * 200}, "raise", 4, None)
        return count_threads(check_request(request, CPU, False), Pace(1, strategy))

    large, small = np.zeros((1024, 1024), bool), np.zeros((200, 30, 30), bool)
    assert (count(large, (1, 1)), count(small, (1, 1))) == (1, 1)
    assert (count(large, (900, 900)), count(large, (1, 1), None)) == (4, 4)
    assert count(large, (900, 900), "queue") == 1


def test_the_earliest_failure_is_raised_and_no_more_tasks_begin():
    begun, later_failed, before = [], threading.Event(), threading.active_count()

    def work(task):
        begun.append(task)
        if task == 0:
            later_failed.wait(10)
        later_failed.set()
        raise IndexError(task)

    with pytest.raises(IndexError, match=r"^0$"):
        threads.run_all(work, range(100), 2)
    assert (sorted(begun), threading.active_count()) == ([0, 1], before)
