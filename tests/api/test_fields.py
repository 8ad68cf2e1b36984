import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mazevec as mv
from mazevec.pipeline.operations import fields
from tests import oracle

pytestmark = pytest.mark.usefixtures("either_engine")


@given(maze=oracle.mazes(st.integers(1, 40), st.sampled_from([1, 5, 63, 64, 65, 130])))
def test_one_field(maze):
    field = mv.distance_field(maze.walls, maze.start)
    assert field.dtype == np.int32
    assert np.array_equal(field, oracle.distances(maze.walls, [maze.start]))


@pytest.mark.parametrize("kind", ["snake", "dfs"])
def test_deep_fields(kind):
    maze = mv.generate(kind, 401)
    expected = oracle.distances(maze.walls, [maze.start])
    assert np.array_equal(mv.distance_field(maze.walls, maze.start), expected)


def test_many_fields(monkeypatch, pools):
    monkeypatch.setattr(fields, "_RANGE_CELLS", 1000)
    rng = np.random.default_rng(1)
    stack, cells = rng.random((11, 13, 17)) < 0.3, oracle.random_cells(rng, (13, 17), 11)
    masks = rng.random(stack.shape) < 0.02
    masks[3] = False
    options = {"on_wall": "unreachable", "workers": 2}

    def check(found, grids, sources):
        assert np.array_equal(found, list(map(oracle.distances, grids, sources)))

    check(mv.distance_field(stack, cells, **options), stack, cells[:, None])
    check(mv.distance_field(stack, cells[0], **options), stack, [cells[:1]] * 11)
    check(mv.distance_field(stack[0], cells, **options), [stack[0]] * 11, cells[:, None])
    check(mv.distance_field(stack, nearest=masks, **options), stack, map(np.argwhere, masks))
    check(
        [mv.distance_field(stack[0], nearest=masks[0], **options)], stack, [np.argwhere(masks[0])]
    )
    assert pools == [1] * 4


def test_more_sources_than_the_queue_first_holds():
    mask = np.random.default_rng(0).random((200, 200)) < 0.5
    found = mv.distance_field(np.zeros_like(mask), nearest=mask)
    assert np.array_equal(found, oracle.distances(np.zeros_like(mask), np.argwhere(mask)))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "either"),
        ({"source": (0, 0), "nearest": [[1, 0]]}, "either"),
        ({"source": [(0, 0), (0, 1)]}, "item 1: source .* wall"),
        ({"source": (0, -1)}, "outside"),
        ({"nearest": [[0, 1]]}, r"nearest \(0, 1\) is on a wall"),
        ({"nearest": [[1]]}, "shape"),
        ({"nearest": [[3, 0]]}, "0 and 1"),
    ],
)
def test_refusals(options, cause):
    with pytest.raises(mv.MazeError, match=cause):
        mv.distance_field([[0, 1]], **options)
