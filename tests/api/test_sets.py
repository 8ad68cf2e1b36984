"""Boolean masks as endpoints: their shapes, their forms, and what is said about bad ones."""

import numpy as np
import pytest

import mazevec as mv
from mazevec.pipeline import parts

pytestmark = pytest.mark.usefixtures("either_engine")

WALLS = np.array([[0, 1, 0, 0], [0, 0, 0, 1], [1, 1, 0, 0]], bool)
LEFT, RIGHT, NOTHING = np.zeros((3, 3, 4), bool)
LEFT[:, 0] = RIGHT[:, -1] = True

CALLS = {
    "count_steps": lambda walls, mask, **more: mv.count_steps(walls, (1, 1), mask, **more),
    "least_cost": lambda walls, mask, **more: mv.least_cost(walls, mask, (1, 1), **more),
    "find_paths": lambda walls, mask, **more: mv.find_paths(walls, mask, RIGHT, **more).steps,
    "many_starts": lambda walls, mask, **more: (
        mv.find_paths(walls, [(1, 1)] * 9, mask, **more).steps
    ),
    "path_mask": lambda walls, mask, **more: mv.path_mask(walls, LEFT, mask, **more),
    "every_path": lambda walls, mask, **more: mv.path_mask(walls, LEFT, mask, every=True, **more),
    "best_moves": mv.best_moves,
    "distance_field": mv.distance_field,
    "cost_field": mv.cost_field,
    "check_masks": lambda walls, mask, **more: (
        mv.check_masks(walls, LEFT, mask, ~WALLS, **more).valid
    ),
}


@pytest.mark.parametrize("name", CALLS)
def test_an_empty_set_has_no_path_and_one_on_walls_follows_on_wall(name):
    call = CALLS[name]
    empty = np.asarray(call(WALLS, NOTHING))
    assert np.isin(empty, [False] if empty.dtype == bool else [-1, np.inf]).all()
    with pytest.raises(mv.MazeError, match=r"mask whose true cells are all on walls.* inverted"):
        call(WALLS, WALLS)
    assert np.array_equal(call(WALLS, WALLS, on_wall="unreachable"), empty)


def test_the_error_names_the_item_and_the_role():
    with pytest.raises(mv.MazeError, match=r"^item 2: goal is a mask"):
        mv.count_steps(WALLS, LEFT, [RIGHT, NOTHING, WALLS])
    with pytest.raises(mv.MazeError, match=r"^item 1: start is a mask"):
        mv.count_steps([WALLS, LEFT, WALLS], LEFT, (1, 2))
    with pytest.raises(mv.MazeError, match=r"^item 1: goal \(0, 1\) is on a wall"):
        mv.count_steps(WALLS, LEFT, [(0, 0), (0, 1)])


def test_shapes_of_answers():
    assert type(mv.count_steps(WALLS, LEFT, RIGHT)) is int
    assert mv.count_steps(WALLS, [LEFT, RIGHT], RIGHT).tolist() == [4, 0]
    assert mv.count_steps(WALLS, [LEFT, RIGHT], [(0, 2), (1, 0)]).tolist() == [3, 4]
    assert mv.count_steps([WALLS, NOTHING], LEFT, RIGHT).tolist() == [4, 3]
    assert mv.distance_field(WALLS, LEFT).shape == (3, 4)
    assert mv.distance_field(WALLS, LEFT[None]).shape == (1, 3, 4)
    assert mv.count_steps(WALLS, np.zeros((0, 3, 4), bool), RIGHT).shape == (0,)


def test_booleans_are_a_set_and_integers_are_cells_of_the_same_shape():
    given = np.array([[0, 1], [1, 1]])
    floor = np.zeros((2, 2), bool)
    assert mv.count_steps(floor, (0, 0), given).tolist() == [1, 2]
    assert mv.count_steps(floor, (0, 0), given == 1) == 1
    assert mv.count_steps(floor, (0, 0), [[False, False], [False, True]]) == 2


@pytest.mark.parametrize(
    ("walls", "start", "message"),
    [
        (WALLS, LEFT.T, r"start is boolean.* shape \(3, 4\) or \(K, 3, 4\), not \(4, 3\)"),
        (WALLS, (True, False), r"start is boolean.* not \(2,\)"),
        (WALLS, LEFT[None, None], r"not \(1, 1, 3, 4\)"),
        ([WALLS] * 3, [LEFT] * 2, r"\(3, 4\) or \(3, 3, 4\), not \(2, 3, 4\)"),
        (WALLS, LEFT.astype(int), "a set of cells is a boolean mask"),
        (WALLS, np.ma.masked_equal(LEFT, True), "start has masked cells"),
    ],
)
def test_bad_masks(walls, start, message):
    with pytest.raises(mv.MazeError, match=message):
        mv.count_steps(walls, start, (1, 1))


def test_what_takes_no_set():
    with pytest.raises(mv.MazeError, match="there are 2 starts but 3 goals"):
        mv.count_steps(WALLS, [LEFT] * 2, [(0, 0)] * 3)
    with pytest.raises(mv.MazeError, match="astar searches from one cell to another"):
        mv.count_steps(WALLS, LEFT, RIGHT, strategy="astar")
    with pytest.raises(mv.MazeError, match=r"np\.argwhere lists the cells of a mask"):
        mv.distance_matrix(WALLS, LEFT)


def test_the_faces_of_a_volume_that_is_passed_as_a_stack():
    volume, front, back = np.zeros((3, 5, 6, 7), bool)
    front[0] = back[-1] = True
    with pytest.warns(UserWarning, match=r"has no true cell in 4 of its 5 grids.* ndim=3"):
        mv.count_steps(volume, front, back)
    assert mv.count_steps(mv.Map(volume, ndim=3), front, back) == 4


def test_other_ways_of_asking_for_a_set_are_explained():
    with pytest.raises(mv.MazeError, match="a face is a boolean mask"):
        mv.count_steps(WALLS, "left", "right")
    with pytest.raises(mv.MazeError, match="use an array call"):
        mv.Maze(WALLS, LEFT, RIGHT)
    for source in (None, (0, 0)):
        with pytest.raises(mv.MazeError, match="toward must be True or False"):
            mv.distance_field(WALLS, source, toward=(1, 1))


def test_nearest_still_refuses_any_mark_on_a_wall():
    with pytest.raises(mv.MazeError, match=r"nearest \(1, 3\) is on a wall"):
        mv.find_paths(WALLS, LEFT, nearest=RIGHT)
    assert mv.find_paths(WALLS, LEFT, nearest=(RIGHT & ~WALLS) * 1).steps.tolist() == [4]


@pytest.mark.usefixtures("pools")
def test_views_and_large_arrays_on_threads():
    walls = np.random.default_rng(0).random((5, 520, 530)) < 0.3
    starts, goals = np.zeros((2, 530, 520, 5), bool)
    starts[0] = True
    goals[np.arange(5) * 20 + 1, :, np.arange(5)] = True
    fields = mv.distance_field(walls, starts.T[0])
    expected = [
        field[goal & (field >= 0)].min() for field, goal in zip(fields, goals.T, strict=True)
    ]
    assert mv.count_steps(walls, starts.T, goals.T, workers=2).tolist() == expected
    assert mv.count_steps(walls[2], starts.T[2], goals.T[2]) == expected[2]


def test_lazy_masks_are_read_in_parts(monkeypatch):
    zarr = pytest.importorskip("zarr")
    monkeypatch.setattr(parts, "_PART_BYTES", 200)
    starts = zarr.array(np.array([LEFT, RIGHT, NOTHING] * 4), chunks=(2, 3, 4))
    assert mv.count_steps(WALLS, starts, zarr.array(RIGHT)).tolist() == [4, 0, -1] * 4
    starts[10] = WALLS
    with pytest.raises(mv.MazeError, match=r"^item 10: start"):
        mv.count_steps([WALLS] * 12, starts, RIGHT)


def test_out_may_not_be_the_mask():
    mask = LEFT.copy()
    with pytest.raises(mv.MazeError, match="out shares memory"):
        mv.path_mask(WALLS, mask, RIGHT, out=mask)
    assert np.array_equal(mask, LEFT)
