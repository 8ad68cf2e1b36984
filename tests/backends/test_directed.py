"""Exits, move costs, wrap and sets in the searches and fields, against an explicit graph."""

import numpy as np
import pytest
from scipy.sparse import csgraph

import mazevec as mv
from mazevec.backends.scipy import frontier
from tests import explicit
from tests.engines import leaving_out, name_kernel, needs_core
from tests.explicit import Graph, costs_of, draw_case, random_endpoints, random_map, random_shape

LENIENT = {"on_wall": "unreachable"}

pytestmark = pytest.mark.filterwarnings("ignore:three axes are a stack")  # of empty sets


def check_paths(rng, grid_map, graphs, kinds=(None, None)):
    shape = graphs[0].shape
    (start, starts), (goal, goals) = (random_endpoints(rng, shape, len(graphs), k) for k in kinds)
    paths = mv.find_paths(grid_map, start, goal, **LENIENT)
    costs = np.ravel(mv.least_cost(grid_map, start, goal, **LENIENT))
    masks = mv.path_mask(grid_map, start, goal, **LENIENT).reshape(-1, *shape)
    np.testing.assert_allclose(costs, paths.cost, rtol=1e-12)
    for item in range(len(costs)):
        graphs[item].assert_best_path(starts[item], goals[item], paths[item], costs[item])
        assert sorted(paths[item].tolist()) == np.argwhere(masks[item]).tolist()


def check_fields(rng, grid_map, graphs, kind=None):
    shape = graphs[0].shape
    source, sources = random_endpoints(rng, shape, len(graphs), kind)
    for toward in (False, True):
        limit = None if rng.integers(3) else rng.integers(40) + 0.123456
        fields = mv.cost_field(grid_map, source, toward=toward, limit=limit, **LENIENT)
        for field, graph, own in zip(fields.reshape(-1, *shape), graphs, sources, strict=False):
            expected = graph.field(own, toward)
            expected[expected > (limit or np.inf)] = np.inf
            np.testing.assert_allclose(field, expected, rtol=1e-11)


@pytest.mark.usefixtures("either_engine")
@pytest.mark.parametrize("first", range(0, 160, 20))
def test_paths_and_fields(first):
    for seed in range(first, first + 20):
        rng, grid_map, graphs = draw_case(seed)
        check_paths(rng, grid_map, graphs)
        check_fields(rng, grid_map, graphs)


@needs_core
@pytest.mark.parametrize("first", range(200, 260, 20))
def test_the_last_kernels_of_the_chains(first):
    with leaving_out("tile-field", "cost-tiles"):
        for seed in range(first, first + 20):
            rng, grid_map, graphs = draw_case(seed)
            check_paths(rng, grid_map, graphs)
            check_fields(rng, grid_map, graphs)


@pytest.mark.usefixtures("either_engine")
@pytest.mark.parametrize("first", range(300, 360, 20))
def test_matrices_and_flows(first):
    for seed in range(first, first + 20):
        rng, grid_map, graphs = draw_case(seed, 2)
        shape = graphs[0].shape
        sources, targets = (
            rng.integers(shape, size=(rng.integers(1, 5), len(shape))) for _ in "st"
        )
        limit = None if seed % 2 else rng.integers(40) + 0.123456
        matrices = mv.distance_matrix(grid_map, sources, targets, limit=limit, **LENIENT)
        flows = mv.flow_field(grid_map, targets, **LENIENT)
        is_stack = matrices.ndim == 3
        for item, graph in enumerate(graphs[: 1 + is_stack]):
            expected = np.array([graph.field(cell)[tuple(targets.T)] for cell in sources])
            nearest = expected.min(axis=1)
            expected[expected > (limit or np.inf)] = np.inf
            found = costs_of(matrices[item] if is_stack else matrices)
            np.testing.assert_allclose(found, expected, rtol=1e-11)
            flow = flows[item] if is_stack else flows
            np.testing.assert_allclose(flow.cost[tuple(sources.T)], nearest, rtol=1e-11)
            for cell in sources[nearest < np.inf]:
                goal = targets[flow.goal[tuple(cell)]]
                graph.assert_best_path(cell, goal, flow.path(cell), flow.cost[tuple(cell)])


@pytest.mark.usefixtures("either_engine")
@pytest.mark.parametrize("first", range(400, 460, 20))
def test_regions_and_diameters_across_seams(first):
    for seed in range(first, first + 20):
        rng = np.random.default_rng(seed)
        shape = random_shape(rng, (3, 4, 5, 9, 17))
        rules = random_map(rng, shape, price="none", exits=False, wrap=False).movement
        wrap = [bool(side >= 3 and rng.integers(4)) for side in shape]
        walls = rng.random((3, *shape)) < np.reshape([0, 0.3, 0.6], (3, *[1] * len(shape)))
        stack = mv.Map(walls, movement=rules, ndim=len(shape), wrap=wrap)
        numbers, diameters = mv.regions(stack), mv.diameter(stack)
        for graph, found, diameter in zip(explicit.split(stack), numbers, diameters, strict=True):
            steps = csgraph.shortest_path(graph.edges, unweighted=True)
            assert diameter == steps[steps < np.inf].max()
            first_cells = (steps < np.inf).argmax(axis=1)[~graph.walls.ravel()]
            expected = np.unique(first_cells, return_inverse=True)[1] + 1
            assert found[~graph.walls].tolist() == expected.tolist()
            assert not found[graph.walls].any()


@pytest.mark.usefixtures("either_engine")
@pytest.mark.parametrize(
    ("options", "kernel"),
    [
        ({"price": "none", "diagonal": (None, "avoid"), "exits": True}, "tile-field"),
        ({"price": "none", "diagonal": ("unit", "cut"), "exits": True}, "tile-field"),
        ({"price": "none", "diagonal": ("unit", "touch"), "exits": True}, "queue"),
        ({"price": "none", "diagonal": (None, "avoid"), "wrap": True}, "tile-field"),
        ({"price": "none", "diagonal": ("unit", "cut"), "wrap": True}, "queue"),
        ({"price": "none", "diagonal": ("euclidean", "avoid"), "exits": True}, "cost-tiles"),
        ({"price": "move_costs", "diagonal": ("euclidean", "cut")}, "cost-tiles"),
        ({"price": "costs", "diagonal": (None, "avoid"), "exits": True}, "cost-tiles"),
        ({"price": "move_costs", "diagonal": (None, "avoid"), "wrap": True}, "buckets"),
    ],
)
def test_large_grids(options, kernel):
    rng = np.random.default_rng(3)
    grid_map = random_map(rng, (290, 333), **{"wrap": False, **options})
    graph = Graph(grid_map)
    check_paths(rng, grid_map, [graph] * 2, ("cells", "cells"))
    check_fields(rng, grid_map, [graph], "cell")
    left, right = np.zeros((2, *graph.shape), bool)
    left[:, 0] = right[:, 170] = True
    paths = mv.find_paths(grid_map, left, right)
    assert paths.steps[0] > 100
    graph.assert_best_path(left, right, paths[0], paths.cost[0])
    if mv.native.core:
        with leaving_out("astar"):
            assert name_kernel(mv.Maze(grid_map, *paths[0][[0, -1]])) == kernel


@pytest.mark.usefixtures("either_engine")
@pytest.mark.parametrize("kind", ["empty", "random35", "dfs", "caves"])
@pytest.mark.parametrize("movement", ["straight", "king", "octile"])
def test_sets_on_large_regular_grids(kind, movement):
    maze = mv.generate(kind, 301)
    grid_map = mv.Map(maze.walls, movement=movement)
    graph = Graph(grid_map)
    top, bottom = np.zeros((2, *graph.shape), bool)
    top[:9] = bottom[-9:] = True
    for start, goal in [(top, bottom), (maze.start, bottom), (top, maze.goal)]:
        paths = mv.find_paths(grid_map, start, goal)
        graph.assert_best_path(start, goal, paths[0], paths.cost[0])


@pytest.mark.usefixtures("either_engine")
def test_many_queries_share_a_set():
    for seed in range(500, 512):
        rng = np.random.default_rng(seed)
        grid_map = random_map(rng, (23, 30))
        graphs = [Graph(grid_map)] * 70
        check_paths(rng, grid_map, graphs, ("cells", "set") if seed % 2 else ("set", "cells"))


@pytest.mark.usefixtures("either_engine")
def test_a_one_way_street_far_longer_than_the_count_of_low_digits():
    """The cell beside the goal is reached 16 steps later, and must not pass for the one before."""
    exits = np.ones((4, 40, 40), bool)
    walls = np.zeros((40, 40), bool)
    exits[0, 20] = False  # nothing goes up from row 20,
    exits[0, 20, 30] = True  # but for one cell
    grid_map = mv.Map(walls, exits=exits)
    graph = Graph(grid_map)
    for col in range(29):
        found = mv.solve(mv.Maze(grid_map, (39, 0), (20, col)), path=True)
        graph.assert_best_path((39, 0), (20, col), found.path, found.cost)


@pytest.mark.usefixtures("scipy_engine")
def test_more_paths_than_are_traced_one_by_one():
    for seed in range(600, 616):
        rng = np.random.default_rng(seed)
        shape = (3, 4, 6) if seed % 4 == 0 else (9, 11)
        price = "move_costs" if seed % 8 == 1 else "none"
        diagonal = [(None, "avoid"), ("unit", "avoid"), ("unit", "cut")][seed % 3]
        stack = random_map(rng, shape, (24,), price=price, diagonal=diagonal, wrap=True)
        kinds = ("cells", "cells") if seed < 608 else ("cells", "sets")
        check_paths(rng, stack, explicit.split(stack), kinds)


@pytest.mark.usefixtures("either_engine")
def test_a_search_leaves_nothing_behind_across_a_seam():
    torus = mv.Map(np.zeros((50, 50), bool), wrap=True)
    for _ in range(2):
        assert mv.solve(mv.Maze(torus, (0, 0), (48, 49)), strategy="frontier").steps == 3
        assert mv.solve(mv.Maze(torus, (45, 49), (49, 49)), strategy="frontier").steps == 4


@pytest.mark.usefixtures("scipy_engine")
def test_the_diameter_of_an_open_torus_takes_one_field(monkeypatch):
    fills, fill = [], frontier.fill
    monkeypatch.setattr(frontier, "fill", lambda fields: fills.append(fill(fields)))
    assert mv.diameter(mv.Map(np.zeros((40, 51), bool), wrap=True)) == 20 + 25
    assert len(fills) == 1


@pytest.mark.usefixtures("scipy_engine")
def test_a_search_between_sets_stops_near_its_goal(monkeypatch):
    work, spread = [], frontier.Wave.spread
    monkeypatch.setattr(
        frontier.Wave, "spread", lambda *given, **more: work.append(spread(*given, **more))
    )
    goals = np.zeros((200, 200), bool)
    goals[5] = goals[-1] = True
    assert mv.count_steps(np.zeros_like(goals), (0, 0), goals) == 5
    assert 0 < sum(work) < 100
