import hashlib
import json
from pathlib import Path

import numpy as np
import pytest

import mazevec as mv
from mazevec import native
from mazevec.generators import KINDS, spec
from tests import oracle
from tests.engines import needs_core

SEEDS = json.loads((Path(__file__).parent / "stored" / "seeds.json").read_text())
REQUESTS = [
    ("dfs", 15, {"steps": (40, 50)}),
    ("braid", (9, 20), {"ends": "random"}),
    ("rooms", 35, {"ends": "random", "solvable": False}),
    ("caves", (12, 30), {"ends": "random", "steps": (30, 30)}),
    ("random45", 8, {"ends": "random", "steps": (12, 40)}),
]


def assert_same(found, expected):
    for own, other in zip(found, expected, strict=True):
        np.testing.assert_array_equal(own, other, strict=True)


def list_steps(stack):
    return [oracle.steps(walls, tuple(s), tuple(g)) for walls, s, g in zip(*stack, strict=True)]


@pytest.mark.usefixtures("either_engine")
def test_released_seeds_give_the_same_mazes():
    """The digests are of ten calls of `generate` each, in a release that had no stacks."""
    for request, digest in SEEDS.items():
        kind, *numbers = request.split()
        rows, cols, seed = map(int, numbers)
        walls, start, goal = mv.generate_stack(kind, (rows, cols), 10, seed=seed)
        data = walls.tobytes() + np.hstack([start, goal]).astype("<i8").tobytes()
        assert hashlib.sha256(data).hexdigest()[:16] == digest, request


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("solvable", [True, False])
def test_grid_k_is_that_of_seed_plus_k(kind, solvable):
    stack = mv.generate_stack(kind, (18, 21), 6, seed=7, solvable=solvable)
    expected = [mv.generate(kind, (18, 21), seed=7 + k, solvable=solvable) for k in range(6)]
    assert list(map(mv.Maze, *stack)) == expected


@pytest.mark.parametrize(("kind", "size", "options"), REQUESTS)
def test_the_endpoints_are_as_requested(kind, size, options):
    stack = mv.generate_stack(kind, size, 40, **options)
    minimum, maximum = options.get("steps", (1, 999) if options.get("solvable", True) else (-1, -1))
    assert all(minimum <= steps <= maximum for steps in list_steps(stack))
    assert (len({*map(tuple, stack.start)}) > 10) == ("ends" in options)


@needs_core
@pytest.mark.parametrize(("kind", "size", "options"), REQUESTS)
def test_neither_length_workers_nor_engine_matter(kind, size, options, monkeypatch):
    whole = mv.generate_stack(kind, size, 50, workers=1, **options)
    assert_same(mv.generate_stack(kind, size, 1, **options), (array[:1] for array in whole))
    monkeypatch.setattr(spec, "_MAX_RANGE_SEEDS", 3)
    assert_same(mv.generate_stack(kind, size, 50, workers=3, **options), whole)
    monkeypatch.setattr(native, "core", None)
    assert_same(mv.generate_stack(kind, size, 20, **options), (array[:20] for array in whole))


def test_a_seed_outside_the_range_of_steps_is_skipped():
    every = mv.generate_stack("dfs", 11, 200)
    kept = np.isin(mv.count_steps(*every), (24, 28))
    assert 0 < kept.sum() < 150
    found = mv.generate_stack("dfs", 11, kept.sum(), steps=(24, 28))
    assert_same(found, (array[kept] for array in every))


def test_random_endpoints_leave_the_walls_alone_and_are_uniform():
    walls, start, goal = mv.generate_stack("empty", (2, 2), 6000, ends="random")
    _, counts = np.unique(np.hstack([start, goal]), axis=0, return_counts=True)
    assert (len(counts), counts.min() > 400, walls.any()) == (12, True, False)
    drawn, usual = (mv.generate_stack("caves", 20, 9, ends=ends) for ends in ("random", "corners"))
    assert np.array_equal(drawn.walls, usual.walls)


def test_no_mazes():
    assert [array.shape for array in mv.generate_stack("dfs", 5, 0)] == [(0, 5, 5), (0, 2), (0, 2)]


@pytest.mark.parametrize("workers", [1, 3])
def test_a_range_that_cannot_be_met_says_what_was_seen(workers):
    steps = mv.count_steps(*mv.generate_stack("dfs", 15, 2000))
    with pytest.raises(
        mv.MazeError, match=f"none of 2,000 .* {steps.min()} to {steps.max()} steps"
    ):
        mv.generate_stack("dfs", 15, 5000, steps=(500, 600), workers=workers)


@pytest.mark.parametrize(
    ("size", "options", "cause"),
    [
        (5, {"ends": "random", "steps": (9, 10**30)}, "were 8 steps apart"),
        (1, {"ends": "random"}, "larger size"),
        (5, {"ends": "random", "steps": (0, 0)}, "different cells"),
        (5, {"ends": "far"}, "'corners' or 'random'"),
        (5, {"steps": 8}, "two whole numbers"),
        (5, {"steps": (1.5, 8)}, "two whole numbers"),
        (5, {"steps": (9, 8)}, "9 is more than 8"),
        (5, {"steps": (8, 8), "solvable": False}, "unsolvable"),
        (5, {"count": -1}, "count"),
        (5, {"workers": 0}, "workers"),
    ],
)
def test_refusals(size, options, cause):
    with pytest.raises(mv.MazeError, match=cause):
        mv.generate_stack("empty", size, **{"count": 2} | options)


def test_a_stack_that_cannot_fit_names_the_command():
    with pytest.raises(MemoryError, match="mazevec generate"):
        mv.generate_stack("dfs", 1001, 10**12)
