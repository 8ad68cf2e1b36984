"""Stacks of small grids: rows that end anywhere in a word, with four neighbours or eight."""

import numpy as np
import pytest

import mazevec as mv
from tests import oracle

pytestmark = pytest.mark.usefixtures("either_engine")
LENIENT = {"on_wall": "unreachable"}
SHAPES = [(1, 1), (9, 1), (1, 9), (7, 16), (5, 17), (12, 32), (6, 33), (7, 64), (64, 3)]


def check(walls, starts, goals, movement):
    maps = [mv.Map(grid, movement=movement) for grid in walls]
    fields = np.nan_to_num(list(map(oracle.costs, maps, starts[:, None])), posinf=-1)
    steps, options = fields[np.arange(len(walls)), *goals.T], {"movement": movement, **LENIENT}
    assert np.array_equal(mv.distance_field(walls, starts, **options), fields)
    assert np.array_equal(mv.count_steps(walls, starts, goals, **options), steps)
    paths = mv.find_paths(walls, starts, goals, **options)
    assert np.array_equal(paths.steps, steps)
    for k in np.flatnonzero(steps >= 0):
        assert mv.check_path(mv.Maze(maps[k], starts[k], goals[k]), paths[k]).optimal
    backward = mv.find_paths(walls[::-1], starts[::-1], goals[::-1], **options)
    assert np.array_equal(np.concatenate(list(backward)[::-1]), paths.cells)
    assert np.array_equal(mv.find_paths(walls[3], starts[3], goals[3], **options)[0], paths[3])


@pytest.mark.parametrize("movement", ["straight", "king"])
@pytest.mark.parametrize("shape", SHAPES)
def test_random_grids(shape, movement):
    rng = np.random.default_rng(0)
    walls = rng.random((70, *shape)) < np.linspace(0, 0.45, 70)[:, None, None]
    check(walls, *(oracle.random_cells(rng, shape, 70) for _ in range(2)), movement)


@pytest.mark.parametrize("movement", ["straight", "king"])
def test_very_long_paths(movement):
    walls = mv.generate("snake", (41, 35)).walls.copy()
    walls[19:21, :2] = False  # or it would pass for corridors
    cells = np.argwhere(~walls)
    field = np.nan_to_num(oracle.costs(mv.Map(walls, movement=movement), cells[:1]), posinf=-1)
    stack, steps = np.array([walls] * len(cells)), field[tuple(cells.T)]
    assert steps.max() > 600
    assert (mv.distance_field(stack[:40], cells[0], movement=movement) == field).all()
    assert (mv.distance_field(stack[:9], cells[0], movement=movement) == field).all()
    assert np.array_equal(mv.count_steps(stack, cells[0], cells, movement=movement), steps)
    paths = mv.find_paths(stack, cells[0], cells, movement=movement)
    assert np.array_equal(field[tuple(paths.cells.T)], np.hstack([np.arange(n + 1) for n in steps]))


def test_king_gives_the_published_fields(data):
    with np.load(data / "planning" / "mazes-32-king.npz") as arrays:
        walls, goals, published = arrays["free"] == 0, arrays["goal"], arrays["distance"]
    options = {"movement": "king", "unreachable": 1024}
    assert len(published) == 100
    assert np.array_equal(mv.distance_field(walls, nearest=goals, **options), published)
    for grid, goal, field in zip(walls, np.argwhere(goals)[:, 1:], published, strict=True):
        assert np.array_equal(mv.distance_field(grid, goal, **options), field)
