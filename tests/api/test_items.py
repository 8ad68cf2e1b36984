"""Sharing an array call among threads."""

import threading

import numpy as np
import pytest

import mazevec as mv
from mazevec import threads
from mazevec.api import items, tables
from mazevec.api.ground import Ground
from tests import oracle


@pytest.fixture
def eager(monkeypatch):
    """Make threads and several ranges of even the smallest call."""
    monkeypatch.setattr(items, "_THREAD_CELLS", 1)
    monkeypatch.setattr(items, "_TASK_CELLS", 1)
    monkeypatch.setattr(tables, "RANGE_CELLS", 5_000)


@pytest.mark.parametrize("stacked", [False, True])
@pytest.mark.parametrize("shape", [(1, 9), (9, 1), (7, 65), (3, 4, 5)])
def test_the_compiled_table_is_that_of_numpy(shape, stacked):
    rng = np.random.default_rng(0)
    ground = mv.Map(rng.random((50, *shape) if stacked else shape) < 0.3, ndim=len(shape))
    starts, goals = rng.integers(0, shape, (2, 50, len(shape)))
    for start, goal in (starts, goals), (starts[0], goals[::-1].astype(np.uint8)):
        given = items.Items(Ground.of(ground, None), "unreachable", start=start, goal=goal)
        for trace in (False, True):
            ours, numpys = (given.pair_up(slice(5, 45), way, trace) for way in (True, False))
            assert ours.table.tolist() == numpys.table.tolist()
            assert ours.cells().tolist() == numpys.cells().tolist()


@pytest.mark.usefixtures("eager")
@pytest.mark.parametrize("stacked", [False, True])
def test_threads_change_no_answer(stacked):
    rng = np.random.default_rng(0)
    walls = rng.random((90, 9, 70) if stacked else (9, 70)) < 0.25
    ends = [oracle.random_cells(rng, (9, 70), 90) for _ in range(2)]
    expected = list(map(oracle.steps, np.broadcast_to(walls, (90, 9, 70)), *ends))
    options = {"on_wall": "unreachable", "workers": 3}
    assert mv.count_steps(walls, *ends, **options).tolist() == expected
    assert mv.find_paths(walls, *ends, **options).steps.tolist() == expected
    fields = mv.distance_field(walls, ends[0], **options)
    assert fields[np.arange(90), *np.transpose(ends[1])].tolist() == expected


@pytest.mark.usefixtures("eager")
def test_the_first_end_on_a_wall_is_named_whichever_thread_finds_it():
    walls = np.zeros((400, 9, 70), bool)
    walls[[130, 390], 8, 69] = True
    with pytest.raises(mv.MazeError, match=r"item 130: goal \(8, 69\) is on a wall"):
        mv.count_steps(walls, (0, 0), (8, 69), workers=4)


def test_only_work_that_repays_them_gets_threads():
    def count(walls, goal, strategy="auto"):
        given = items.Items(Ground.of(walls, None), "raise", start=(0, 0), goal=[goal] * 200)
        return given.count_threads(4, strategy)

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
