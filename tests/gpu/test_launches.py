"""How a GPU is shared among large grids: by their size, and by how their waves behave."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mazevec as mv
from mazevec.cuda import waves
from mazevec.cuda.runtime import Limits
from mazevec.planning.gpu import choose_launches
from tests.gpu import emulator
from tests.gpu.test_contract import assert_same

TINY = Limits(processors=1, threads=128, block_threads=128, shared_words=2048)
H200 = Limits(processors=132, threads=2048, block_threads=1024, shared_words=58096)
SIDE = 256  # on the tiny GPU: one large block of 128 threads, or four small ones


@pytest.fixture
def work(cupy, monkeypatch):
    """For each launch on a tiny GPU: the threads of a block, and the items that it completed."""
    done, launch = [], waves.launch

    def watch(name, threads, job, *arguments, block, **options):
        answers = job.steps if job.fields is None else job.fields[:, -1, -1]
        before = cupy.asarray(answers.get())
        answers.fill(-1)  # so that an item which is done again shows again
        launch(name, threads, job, *arguments, block=block, **options)
        done.append((block, np.flatnonzero(answers.get() >= 0).tolist()))
        if len(done) > 1:
            cupy.copyto(answers, before, where=answers < 0)

    monkeypatch.setitem(emulator.ATTRIBUTES, "MaxSharedMemoryPerBlockOptin", 1 << 14)
    monkeypatch.setattr("mazevec.planning.gpu.find_limits", lambda device: TINY)
    monkeypatch.setattr(waves, "launch", watch)
    return done


def make_stack(corridors):
    """Return four grids with room at the far corner. Some begin with a corridor along two sides."""
    walls = np.zeros((4, SIDE, SIDE), bool)
    walls[:, 30:-30, 30:-30] = True  # less to emulate
    for item in corridors:
        walls[item, 1 : -20 - item] = True
        walls[item, :, -1] = False
    return walls


@pytest.mark.parametrize("movement", ["straight", "king"])
@pytest.mark.parametrize(
    ("call", "endpoints"),
    [(mv.count_steps, [(0, 0), (SIDE - 1, SIDE - 1)]), (mv.distance_field, [(0, 0)])],
)
@pytest.mark.parametrize(
    ("corridors", "expected"),
    [
        ([], [(128, [0, 1, 2, 3]), (32, []), (128, [])]),
        ([1, 3], [(128, [0, 2]), (32, []), (128, [1, 3])]),
        ([0, 1, 3], [(128, [2]), (32, [0, 1, 3]), (128, [])]),
    ],
)
def test_enough_corridors_go_to_small_blocks(
    cupy, work, corridors, expected, call, endpoints, movement
):
    walls = make_stack(corridors)
    found = call(cupy.asarray(walls), *endpoints, movement=movement)
    assert_same(found, call(walls, *endpoints, movement=movement))
    assert work == expected


def test_a_short_limit_needs_one_launch(cupy, work):
    walls = make_stack([0, 1, 3])
    found = mv.distance_field(cupy.asarray(walls), (0, 0), limit=300)
    assert_same(found, mv.distance_field(walls, (0, 0), limit=300))
    assert len(work) == 1


def test_the_blocks_of_an_h200():
    def choose(items):
        launches = choose_launches(waves.Job(items, 1024, 1024, waves.Layers()), H200)
        return [(how.blocks, how.threads) for how in launches]

    assert choose(1) == [(1, 1024)]
    assert choose(264) == [(264, 512)]
    assert choose(496) == [(264, 512), (496, 256), (264, 512)]
    assert choose(1056) == [(264, 512), (1056, 128), (264, 512)]


@given(st.integers(1, 1 << 20), st.integers(1, 1 << 13), st.integers(1, 1 << 13))
def test_every_launch_fits_and_the_last_leaves_nothing(items, rows, cols):
    job = waves.Job(items, rows, cols, waves.Layers())
    launches = choose_launches(job, H200)
    for how in launches:
        assert 1 <= how.blocks <= items
        assert how.threads in range(32, H200.block_threads + 1, 32)
        assert waves.count_shared_words(job, how.threads, how.shared) <= H200.shared_words
    assert launches[-1].schedule == waves.Schedule(min_postponed=int(len(launches) > 1))
