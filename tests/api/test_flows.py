"""`flow_field`, and `nearest=` for paths and best moves."""

import itertools
import pickle

import numpy as np
import pytest

import mazevec as mv
from tests import oracle

pytestmark = pytest.mark.usefixtures("either_engine")
every_kind = pytest.mark.parametrize("rules", oracle.list_rules(), ids=oracle.name_rules)
LENIENT = {"on_wall": "unreachable"}


def random_stack(rules):
    rng, shape = np.random.default_rng(0), (7, 9) if rules[0] == 2 else (3, 4, 4)
    stack = oracle.random_map(rng, rules, shape, (3,))
    if rules[1].diagonal != "unit":
        stack = mv.Map(stack, spacing=(1, (2, 0.3, 5)[-rules[0] :])[rules[1].corners == "avoid"])
    return stack, oracle.random_cells(rng, shape, 9).reshape(3, 3, -1)


def find_costs_to(grid_map, goals):
    """Return the cost from each cell to the nearest of some goals."""
    least = np.full(grid_map.shape, np.inf)
    for cell in np.argwhere(~grid_map.walls):
        least[*cell] = oracle.costs(grid_map, [cell])[*goals.T].min()
    return least


def add_up(grid_map, path):
    cells = map(tuple, path.tolist())
    return sum(oracle.price(grid_map, *pair) for pair in itertools.pairwise(cells))


@every_kind
def test_against_the_oracle(rules):
    stack, goals = random_stack(rules)
    flows = mv.flow_field(stack, goals, **LENIENT)
    marks = np.zeros(stack.shape, bool)
    marks[np.arange(3)[:, None], *goals.transpose(2, 0, 1)] = True
    moves = mv.best_moves(stack, nearest=marks, **LENIENT)
    first = mv.find_paths(stack, (0,) * rules[0], nearest=marks, **LENIENT)
    np.testing.assert_allclose(first.cost, flows.cost.reshape(3, -1)[:, 0], 1e-12)

    grid_map, flow = oracle.split(stack)[1], flows[1]
    np.testing.assert_allclose(flow.cost, find_costs_to(grid_map, goals[1]), 1e-12)
    assert np.array_equal(flow.goal < 0, flow.cost == np.inf)
    assert np.array_equal(flow.move < 0, np.isin(flow.cost, (0, np.inf)))
    assert np.array_equal(moves[1].any(axis=0), flow.move >= 0)
    cells = np.argwhere(np.ones(grid_map.shape))
    together = mv.find_paths(grid_map, cells, nearest=marks[1], **LENIENT)
    for cell, shared in zip(map(tuple, cells), together, strict=True):
        path, alone = flow.path(cell), mv.find_paths(grid_map, cell, nearest=marks[1], **LENIENT)
        assert alone.cost[0] == pytest.approx(flow.cost[cell], rel=1e-12)
        if path is None:
            assert (flow.cost[cell], len(shared), len(alone[0])) == (np.inf, 0, 0)
            continue
        assert path[-1].tolist() == goals[1, flow.goal[cell]].tolist()
        assert flow.move[cell] < 0 or moves[1, flow.move[cell], *cell]
        for route in (path, shared, alone[0]):
            assert (tuple(route[0]), marks[1, *route[-1]]) == (cell, True)
            assert add_up(grid_map, route) == pytest.approx(flow.cost[cell], rel=1e-12)


@pytest.mark.parametrize("movement", ["straight", "octile", mv.Movement("unit", pay="mean")])
def test_the_moves_end_at_the_named_goal_where_costs_vanish_in_the_sum(movement):
    rng = np.random.default_rng(0)
    costs, goals = rng.choice([1e-30, 1e-3, 1], (24, 24)), [(0, 0), (0, 23), (23, 0), (23, 23)]
    costs[[0, 1, -2, -1]] = 1e30
    flow = mv.flow_field(mv.Map(costs=costs, movement=movement), goals)
    for cell in np.ndindex(24, 24):
        assert tuple(flow.path(cell)[-1]) == goals[flow.goal[cell]]


@pytest.mark.parametrize("shape", [(100, 131), (20, 35, 40)])
@pytest.mark.parametrize("movement", ["straight", mv.Movement("euclidean", pay="mean")])
def test_many_goals_on_a_large_grid(shape, movement):
    """Each move leads to a cell with the same goal, and saves what it costs."""
    rng = np.random.default_rng(0)
    walls, costs = rng.random(shape) < 0.25, rng.uniform(1, 9, shape)
    grid_map = mv.Map(walls, costs, movement=movement, ndim=len(shape))
    goals = rng.choice(np.argwhere(~walls), 12, replace=False)
    flow = mv.flow_field(grid_map, goals)
    assert flow.goal[*goals.T].tolist() == list(range(12))
    assert np.array_equal(flow.goal >= 0, oracle.costs(grid_map, goals) < np.inf)
    cells = np.argwhere(flow.move >= 0)
    onward = cells + flow.moves[flow.move[*cells.T]]
    assert np.array_equal(flow.goal[*cells.T], flow.goal[*onward.T])
    for cell, near in zip(map(tuple, cells[::37]), map(tuple, onward[::37]), strict=True):
        assert flow.cost[cell] - flow.cost[near] == pytest.approx(
            oracle.price(grid_map, cell, near)
        )


@pytest.mark.parametrize("shape", [(1, 5), (5, 1), (2, 1, 3), (1, 3, 1)])
def test_grids_one_cell_thick(shape):
    flow = mv.flow_field(
        mv.Map(np.zeros(shape), ndim=len(shape), movement="octile"), [0] * len(shape)
    )
    for cell in np.ndindex(shape):
        assert not flow.path(cell)[-1].any()


def test_labels_limits_and_repeated_goals():
    walls = np.array([[0, 0, 0, 0, 0, 1, 0]])
    flow = mv.flow_field(walls, labels=[[7, 7, 0, 0, 0, 0, -3]], limit=2)
    assert flow.goal.tolist() == [[7, 7, 7, 7, -1, -1, -1]]
    assert flow.move.tolist() == [[-1, -1, 2, 2, -1, -1, -1]]
    assert flow.moves.tolist() == [[-1, 0], [1, 0], [0, -1], [0, 1]]
    assert (flow.cost.dtype, flow.goal.dtype, flow.move.dtype) == ("f8", "i4", "i1")
    assert pickle.loads(pickle.dumps(flow)).path((0, 3)).tolist() == [[0, 3], [0, 2], [0, 1]]
    assert mv.flow_field(walls, [(0, 6), (0, 0), (0, 0)]).goal[0, 3] == 1
    assert (mv.flow_field(walls, []).goal == -1).all()
    assert mv.flow_field([walls] * 2, labels=walls == 0)[1].goal.max() == 1


def test_threads_change_nothing(pools):
    stack, goals = random_stack((2, mv.Movement(), True))
    one, two = (mv.flow_field(stack, goals, workers=n, **LENIENT) for n in (1, 2))
    assert (pools, np.array_equal(one.cost, two.cost)) == ([1], True)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda w: mv.flow_field(w), "either goals or labels"),
        (lambda w: mv.flow_field(w, [(0, 0)], labels=w), "either goals or labels"),
        (lambda w: mv.flow_field(w, [(0, 0), (0, 1)]), r"item 1: goal \(0, 1\) is on a wall"),
        (lambda w: mv.flow_field(w, [(0, 3)]), "outside"),
        (lambda w: mv.flow_field(w, labels=[[0, 2, 0]]), r"labels \(0, 1\) is on a wall"),
        (lambda w: mv.flow_field(w, labels=[[1.5, 0, 0]]), "integers"),
        (lambda w: mv.flow_field(w, labels=[[2**40, 0, 0]]), "int32"),
        (lambda w: mv.flow_field(w, labels=[[1]]), "shape"),
        (lambda w: mv.flow_field([w], [(0, 0)]).path((0, 0)), r"flow\[0\]"),
        (lambda w: mv.flow_field(w, [(0, 0)]).path((0, -1)), "outside"),
        (lambda w: mv.find_paths(w, (0, 0)), "either a goal or nearest"),
        (lambda w: mv.find_paths(w, (0, 1), nearest=[[1, 0, 0]]), r"start \(0, 1\) is on a wall"),
        (lambda w: mv.find_paths(w, (0, 0), nearest=w), r"nearest \(0, 1\) is on a wall"),
        (lambda w: mv.best_moves(w, (0, 0), nearest=w), "either a goal or nearest"),
    ],
)
def test_refusals(call, cause):
    with pytest.raises(mv.MazeError, match=cause):
        call([[0, 1, 0]])
