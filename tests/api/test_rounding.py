"""Ties on rounded sums, against the same costs as integers, whose sums are exact."""

import numpy as np
import pytest

import mazevec as mv

pytestmark = pytest.mark.usefixtures("either_engine")


def make_costs(shape, barrier):
    """Return costs of 1,000 to 1,003 with many ties, and a column that every path must cross."""
    costs = np.random.default_rng(0).integers(1000, 1004, shape)
    costs[..., shape[-1] // 2] = barrier
    return costs


@pytest.mark.parametrize("pay", ["entered", "mean"])
@pytest.mark.parametrize("barrier", [1000, 10**9, 10**13])
@pytest.mark.parametrize(("shape", "ndim"), [((90, 80), 2), ((2, 50, 60), 2), ((12, 13, 14), 3)])
def test_fractions_tie_exactly_where_their_integers_do(shape, ndim, barrier, pay):
    costs = make_costs(shape, barrier)
    movement = mv.Movement(pay=pay)
    exact, rounded = (mv.Map(costs=costs / by, movement=movement, ndim=ndim) for by in (1, 1000))
    start = (0,) * ndim
    goal = tuple(side - 1 for side in shape[-ndim:])
    marks = np.zeros(shape, bool)
    marks[..., ::7, -1] = True
    for call in (
        lambda grid_map: mv.best_moves(grid_map, goal),
        lambda grid_map: mv.best_moves(grid_map, nearest=marks),
        lambda grid_map: mv.path_mask(grid_map, start, goal, every=True),
    ):
        assert np.array_equal(call(rounded), call(exact))


def test_the_tolerance_of_best_moves_does_not_grow_with_the_grid():
    costs = np.ones((300, 300))
    costs[0, 1] += 1e-12
    up, left = mv.best_moves(mv.Map(costs=costs), (0, 0))[[0, 2], 1, 1]
    assert (up, left) == (False, True)


def test_the_tolerance_of_every_path_does_not_grow_with_the_cells_that_tie():
    costs = np.full((200, 200), 1.1)
    costs[100, 100] += 1e-9
    mask = mv.path_mask(mv.Map(costs=costs), (0, 0), (199, 199), every=True)
    assert np.argwhere(~mask).tolist() == [[100, 100]]


def test_each_of_many_goals_on_one_grid_is_judged_by_its_own_paths():
    costs = make_costs((60, 70), 10**13)
    goals = [(0, 0), (59, 69), (30, 0)]
    found = mv.best_moves(mv.Map(costs=costs / 1000), goals)
    assert np.array_equal(found, mv.best_moves(mv.Map(costs=costs), goals))


def test_a_long_path_that_always_rounds_alike_keeps_its_ties():
    costs = np.full((3, 5000), 0.1)
    costs[1, 1:-1] = np.inf
    costs[2, 1:-1] = [0.05, 0.15] * 2499
    costs[1, 2500] = 1e6  # so that the cost of a path says little about its moves
    grid_map = mv.Map(costs=costs)
    assert mv.best_moves(grid_map, (1, 4999))[:2, 1, 0].tolist() == [True, True]
    assert mv.path_mask(grid_map, (1, 0), (1, 4999), every=True)[[0, 2]].all()
