"""`check_masks` as a score: grids with no path, and costs that vanish in a sum."""

import numpy as np
import pytest

import mazevec as mv

pytestmark = pytest.mark.usefixtures("either_engine")
B = 1e20


@pytest.mark.parametrize("movement", ["straight", "octile"])
@pytest.mark.parametrize("costs", [None, 1.5])
def test_a_perfect_model_is_correct_everywhere(movement, costs):
    walls = np.random.default_rng(0).random((200, 6, 6)) < 0.3
    grid_map = mv.Map(walls, costs and np.full(walls.shape, costs), movement=movement)
    query = grid_map, (0, 0), (5, 5)

    def judge(masks):
        return mv.check_masks(*query, masks, on_wall="unreachable")

    masks, endpoints = mv.path_mask(*query, on_wall="unreachable"), np.zeros((6, 6), bool)
    solvable = masks.any(axis=(1, 2))
    assert 20 < solvable.sum() < 180
    assert judge(masks).correct.all()
    assert np.array_equal(judge(masks).optimal, solvable)
    assert np.array_equal(judge(endpoints).correct, ~solvable)
    endpoints[0, 0] = endpoints[5, 5] = True
    assert np.array_equal(judge(endpoints).correct, ~solvable)
    endpoints[0, 5] = True
    assert not judge(endpoints).correct.any()


def test_our_own_path_is_optimal_beside_huge_costs():
    costs = [[3, 3, B, 2], [3, 1, B, 3], [B, B, B, B], [B, 1, 3, 1]]
    query = mv.Map(costs=costs, movement="octile"), (0, 0), (3, 3)
    assert mv.check_masks(*query, mv.path_mask(*query)).optimal is True


@pytest.mark.parametrize(
    "movement", ["straight", "octile", "king", mv.Movement("unit", pay="mean")]
)
@pytest.mark.parametrize("vast", [1e15, 1e16, B])
def test_our_own_path_is_optimal_on_random_costs(movement, vast):
    costs = np.random.default_rng(1).choice([1, 2, 3, vast, vast], (300, 9, 9))
    query = mv.Map(costs=costs, movement=movement), (0, 0), (8, 8)
    assert mv.check_masks(*query, mv.path_mask(*query)).optimal.all()


def test_a_cell_whose_cost_vanishes_must_still_be_on_the_path():
    grid_map = mv.Map(costs=[[1, B, 1, 1, 1], [1] * 5, [1] * 5])
    masks = np.zeros((3, 3, 5), bool)
    masks[:, 0, 1:] = True
    masks[1, 1, 2] = masks[2, 2, 0] = True  # a spur, and an island
    assert mv.check_masks(grid_map, (0, 4), (0, 1), masks).optimal.tolist() == [True, False, False]


def test_a_corner_that_ties_with_its_diagonal():
    query = mv.Map(costs=[[1, 1], [9, 3]], spacing=(4, 3), movement="octile"), (0, 0), (1, 1)
    masks = [[[1, 0], [0, 1]], [[1, 1], [0, 1]], [[1, 0], [1, 1]]]
    assert mv.check_masks(*query, masks).optimal.tolist() == [True, True, False]
