"""`heading_map`, against a search that knows only how a robot moves."""

import heapq

import numpy as np
import pytest

import mazevec as mv
from tests import explicit

FORWARD = [(-1, 0), (0, 1), (1, 0), (0, -1)]


def drive(graph, turn_cost, start):
    """Return the cost of each state (heading, row, col), given the `Graph` of the floor."""
    best = np.full((4, graph.walls.size), np.inf)
    frontier = [(0, start[0], np.ravel_multi_index(start[1:], graph.shape))]
    while frontier:
        cost, heading, cell = heapq.heappop(frontier)
        if best[heading, cell] < np.inf or cost == np.inf:
            continue
        best[heading, cell] = cost
        move = graph.deltas.tolist().index(list(FORWARD[heading]))
        heapq.heappush(
            frontier, (cost + graph.prices[move, cell], heading, graph.heads[move, cell])
        )
        for turn in (-1, 1):
            heapq.heappush(frontier, (cost + turn_cost, (heading + turn) % 4, cell))
    return best.reshape(4, *graph.shape)


@pytest.mark.usefixtures("either_engine")
@pytest.mark.parametrize("price", explicit.PRICES)
@pytest.mark.parametrize("turn_cost", [1, 0.1, 3])
def test_fields_of_a_stack(price, turn_cost):
    rng = np.random.default_rng(len(price))
    floors = explicit.random_map(rng, (23, 35), (2,), price=price, diagonal=(None, "avoid"))
    start = (1, *np.argwhere(~floors.walls.any(axis=0))[200])
    fields = mv.cost_field(mv.heading_map(floors, turn_cost=turn_cost), start)
    expected = [drive(graph, turn_cost, start) for graph in explicit.split(floors)]
    np.testing.assert_allclose(fields, expected, rtol=1e-12)


def test_it_is_an_ordinary_map():
    robot = mv.heading_map([[0, 0, 1]])
    assert (robot.shape, robot.wrap, robot.move_costs) == ((4, 1, 3), (True, False, False), None)
    assert robot == mv.Map(robot.walls, ndim=3, exits=robot.exits, wrap=robot.wrap)
    assert mv.count_steps(robot, (3, 0, 0), (0, 0, 1)) == 4
    with pytest.raises(mv.MazeError, match="needs every move to cost 1"):
        mv.count_steps(mv.heading_map([[0, 0, 1]], turn_cost=2), (3, 0, 0), (0, 0, 1))


@pytest.mark.parametrize("turn_cost", [0, -1, np.nan, np.inf, "1", None, True])
def test_a_bad_turn_cost(turn_cost):
    with pytest.raises(mv.MazeError, match="turn_cost must be a number from"):
        mv.heading_map([[0, 0]], turn_cost=turn_cost)


def test_diagonals_and_volumes_are_refused():
    for grid_map in (mv.Map([[0, 0]], movement="king"), mv.Map([[[0, 0]]], ndim=3)):
        with pytest.raises(mv.MazeError, match="straight moves in two dimensions"):
            mv.heading_map(grid_map)
