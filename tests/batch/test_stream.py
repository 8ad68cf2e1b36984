import dataclasses
import itertools
import multiprocessing
import signal
import threading
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest

import mazevec as mv
from mazevec.batch import tasks
from tests import oracle

MAZES = [mv.generate(kind, side, seed=side) for side in (9, 31, 99) for kind in ("caves", "braid")]


@pytest.mark.usefixtures("either_engine")
def test_results_depend_on_neither_workers_nor_company():
    alone = [
        dataclasses.replace(mv.solve(maze, path=True), source=maze.name, index=index)
        for index, maze in enumerate(MAZES * 5)
    ]
    for workers in (1, 4):
        assert list(mv.solve_many(MAZES * 5, path=True, workers=workers)) == alone


def test_bad_items_are_solutions_with_errors(tmp_path):
    (tmp_path / "three.txt").write_text("1 2\nSG\n1 3\nS?G\n1 3\nS.G\n")
    items = [tmp_path / "three.txt", "missing.txt", np.zeros((2, 2)), MAZES[-1], mv.parse("SG")]
    found = list(mv.solve_many(items, budget=50))
    assert [(f.index, f.steps) for f in found] == [
        (0, 1),
        (1, None),
        (2, 2),
        (0, None),
        (2, None),
        (3, None),
        (4, 1),
    ]
    errors = [f.error for f in found if f.steps is None]
    causes = ["line 4", "No such file", "not ndarray", "budget"]
    assert all(cause in error for cause, error in zip(causes, errors, strict=True))


@pytest.mark.usefixtures("either_engine")
@pytest.mark.parametrize("name", ["stack.npy", "stack.npz", "unknown.bin"])
def test_a_stack_is_split_and_a_bad_grid_spoils_nothing(name, tmp_path, monkeypatch):
    monkeypatch.setattr(tasks, "RANGE_CELLS", 1000)
    stack = (np.random.default_rng(0).random((50, 9, 9)) < 0.2).astype(np.uint8)
    stack[20, 4, 4] = 7
    with (tmp_path / name).open("wb") as out:
        (np.savez_compressed if name.endswith("z") else np.save)(out, stack)
    bad = [grid[0, 0] or grid[8, 8] or grid.max() > 1 for grid in stack]
    expected = [
        None if b else oracle.steps(g, (0, 0), (8, 8)) for g, b in zip(stack, bad, strict=True)
    ]
    for path in (False, True):
        found = list(mv.solve_many([tmp_path / name], path=path))
        assert [(f.index, f.steps) for f in found] == list(enumerate(expected))
        assert "grid 20: the array holds 7" in found[20].error
    split = list(mv.solve_many([tmp_path / name]))
    monkeypatch.setattr(tasks, "RANGE_CELLS", 100_000)
    assert list(mv.solve_many([tmp_path / name])) == split


def test_an_endless_source_is_read_only_a_little_ahead():
    large, taken = mv.generate("empty", 2048), itertools.count()
    endless = mv.solve_many((large for _ in taken), workers=2)
    assert [found.steps for found in itertools.islice(endless, 30)] == [4094] * 30
    assert next(taken) <= 40


def test_a_name_that_no_file_can_have_is_one_bad_item():
    assert [found.steps for found in mv.solve_many(["a\0b", mv.parse("SG")])] == [None, 1]


def test_a_failing_source_loses_no_earlier_result():
    def source():
        yield from MAZES
        raise KeyError("the user's own")

    results = mv.solve_many(source())
    assert [next(results).index for _ in MAZES] == list(range(len(MAZES)))
    with pytest.raises(KeyError):
        next(results)


def test_bad_arguments_fail_at_the_call():
    with pytest.raises(mv.MazeError, match="unknown strategy"):
        mv.solve_many(MAZES, strategy="nope")


def test_any_executor(tmp_path):
    np.save(tmp_path / "stack.npy", np.zeros((20, 4, 4), bool))
    items = [*MAZES, tmp_path / "stack.npy", "missing.txt"]
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as executor:
        found = list(mv.solve_many(items, path=True, executor=executor))
    assert found == list(mv.solve_many(items, path=True))


def test_an_item_that_runs_out_of_memory_is_an_error_row(tmp_path, monkeypatch):
    def greedy(work):
        def run(*arguments):
            if arguments[0].shape == (1, 3):
                np.empty(1 << 60, np.uint8)
            return work(*arguments)

        return run

    monkeypatch.setattr(tasks, "solve_item", greedy(tasks.solve_item))
    monkeypatch.setattr(tasks, "solve_bulk", greedy(tasks.solve_bulk))
    (tmp_path / "a.txt").write_text("SG\n\nS.G\n\nS..G")
    np.save(tmp_path / "b.npy", np.zeros((2, 1, 3), bool))
    found = list(mv.solve_many([tmp_path / "a.txt", tmp_path / "b.npy", mv.parse("SG")]))
    assert [f.steps for f in found] == [1, None, 3, None, None, 1]
    assert "a.txt: out of memory" in found[1].error


def test_a_file_that_runs_out_of_memory_as_it_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr("mazevec.formats.text.cells.encode", lambda _: np.empty(1 << 60, np.uint8))
    (tmp_path / "a.txt").write_text("SG")
    bad, good = mv.solve_many([tmp_path / "a.txt", MAZES[0]])
    assert ("a.txt: out of memory" in bad.error, good.error) == (True, None)


@pytest.mark.skipif(not hasattr(signal, "pthread_kill"), reason="needs POSIX signals")
def test_an_interrupt_does_not_wait_for_the_last_task(monkeypatch):
    release, ended = threading.Event(), threading.Event()

    def stuck(*_):
        time.sleep(0.05)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        release.wait(10)
        ended.set()

    monkeypatch.setattr(tasks, "solve_item", stuck)
    with pytest.raises(KeyboardInterrupt):
        list(mv.solve_many(MAZES[:1]))
    assert not ended.is_set()
    release.set()


def test_a_strategy_that_cannot_serve_the_run_fails_at_the_call():
    with pytest.raises(mv.MazeError, match="queue cannot search"):
        mv.solve_many(["missing.txt"], strategy="queue", movement="octile")
