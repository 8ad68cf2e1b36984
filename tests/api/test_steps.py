import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import mazevec as mv
from mazevec.pipeline.operations.steps import Distances
from mazevec.pipeline.ranges import Pace
from mazevec.planning import sharing
from tests import oracle

pytestmark = pytest.mark.usefixtures("either_engine")
SHAPES = [(1, 1), (1, 9), (9, 1), (30, 30), (5, 32), (5, 33), (64, 64), (7, 65), (70, 20)]


def sample(shape, count, density=0.3):
    rng = np.random.default_rng(count)
    stack = rng.random((count, *shape)) < density
    return stack, oracle.random_cells(rng, shape, count), oracle.random_cells(rng, shape, count)


@pytest.mark.parametrize("shape", SHAPES)
def test_a_stack(shape, monkeypatch, pools):
    monkeypatch.setattr(Distances, "pace", Pace(70 * shape[0] * shape[1], "auto"))
    stack, starts, goals = sample(shape, 143)
    expected = list(map(oracle.steps, stack, starts, goals))
    for workers in (1, 3):
        found = mv.count_steps(stack, starts, goals, on_wall="unreachable", workers=workers)
        assert found.tolist() == expected
    assert pools == [2]


@pytest.mark.parametrize("kind", ["dfs", "snake", "rooms"])
@pytest.mark.parametrize("side", [31, 131])
def test_a_stack_of_deep_mazes(kind, side):
    mazes = [mv.generate(kind, side, seed=seed) for seed in range(9)]
    stack, starts, goals = zip(*((m.walls, m.start, m.goal) for m in mazes), strict=True)
    assert mv.count_steps(stack, starts, goals).tolist() == list(
        map(oracle.steps, stack, starts, goals)
    )


@pytest.mark.parametrize("strategy", ["auto", "detour", "flat-queue", "queue", "wavefront", "jps"])
@pytest.mark.parametrize(("kind", "side"), [("random35", 20), ("random35", 90), ("dfs", 91)])
def test_queries_on_one_map(strategy, kind, side):
    walls = mv.generate(kind, side).walls
    _, starts, goals = sample(walls.shape, 60)
    expected = [oracle.steps(walls, *endpoints) for endpoints in zip(starts, goals, strict=True)]
    options = {"strategy": strategy, "on_wall": "unreachable", "workers": 2}
    assert mv.count_steps(walls, starts, goals, **options).tolist() == expected
    assert mv.count_steps([walls] * 60, starts, goals, **options).tolist() == expected


def test_far_queries_that_share_an_endpoint_share_a_field_and_near_ones_do_not(monkeypatch):
    calls, fill = [], sharing.make_fields
    monkeypatch.setattr(sharing, "make_fields", lambda *a, **k: calls.append(1) or fill(*a, **k))
    walls = mv.generate("dfs", 201).walls
    cells, field = np.argwhere(~walls)[::40], oracle.distances(walls, [(1, 1)])
    assert np.array_equal(mv.count_steps(walls, (1, 1), cells), field[tuple(cells.T)])
    assert np.array_equal(mv.count_steps(walls, cells, (1, 1)), field[tuple(cells.T)])
    assert len(calls) == 2
    near = np.argwhere((field >= 0) & (field < 12))
    assert np.array_equal(mv.count_steps(walls, (1, 1), near), field[tuple(near.T)])
    assert len(calls) == 2


def test_shapes_of_results(tmp_path):
    walls = np.zeros((3, 4), np.uint8)
    assert type(mv.count_steps(walls, (0, 0), (2, 3))) is int
    assert mv.count_steps(walls, [(0, 0)], (2, 3)).tolist() == [5]
    assert mv.count_steps(walls, [], (2, 3)).shape == (0,)
    assert mv.count_steps(np.zeros((0, 3, 4)), (0, 0), (2, 3)).shape == (0,)
    np.save(tmp_path / "s.npy", [walls, walls])
    mapped = np.load(tmp_path / "s.npy", mmap_mode="r")
    assert mv.count_steps(mapped, (0, 0), np.array([(2, 3), (0, 0)], np.uint8)).tolist() == [5, 0]


@pytest.mark.parametrize(
    ("start", "goal", "options", "cause"),
    [
        ((0, 0), [(0, 0), (0, 1)], {}, r"item 1: goal \(0, 1\) is on a wall"),
        (
            [(0, 0), (-1, 0)],
            (0, 0),
            {"on_wall": "unreachable"},
            r"item 1: start \(-1, 0\) is outside",
        ),
        ((0, 0), (2, 0), {}, "outside"),
        ([(0, 0)] * 3, [(0, 0)] * 2, {}, "3 .* 2"),
        ((0.0, 0.0), (0, 0), {}, "integers"),
        ((0, 0), (0, 0), {"on_wall": "skip"}, "on_wall"),
        ((0, 0), (0, 0), {"workers": 0}, "workers"),
    ],
)
@pytest.mark.parametrize("walls", [[[0, 1], [0, 0]], [[[0, 1], [0, 0]]] * 2])
def test_refusals(walls, start, goal, options, cause):
    with pytest.raises(mv.MazeError, match=cause):
        mv.count_steps(walls, start, goal, **options)


def count_sample(_):
    stack, starts, goals = sample((90, 90), 40)
    return mv.count_steps(stack[0], starts, goals, on_wall="unreachable", workers=2).tolist()


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_callers_threads_and_forks(pools):
    expected = count_sample(0)
    assert pools == [1]  # before the fork, which must not inherit it
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(count_sample, range(8))) == [expected] * 8
    assert pools == [1] * 9
    if "fork" in multiprocessing.get_all_start_methods():
        with multiprocessing.get_context("fork").Pool(2) as processes:
            assert processes.map_async(count_sample, range(2)).get(120) == [expected] * 2
