"""Every array call for labels, on every kind of map, against a table of all distances."""

import numpy as np
import pytest

import mazevec as mv
from tests import oracle
from tests.api.graphs import Graph, sample, stack_and_single

pytestmark = [
    pytest.mark.usefixtures("either_engine"),
    pytest.mark.parametrize("rules", oracle.list_rules(), ids=oracle.name_rules),
]
LENIENT = {"on_wall": "unreachable"}


def test_paths_and_their_masks(rules):
    for grid_map, graphs, starts, goals in stack_and_single(rules):
        paths = mv.find_paths(grid_map, starts, goals, **LENIENT)
        best = list(map(Graph.cost, graphs, starts, goals))
        np.testing.assert_allclose(paths.cost, best, 1e-12)
        assert np.array_equal(paths.steps < 0, np.isinf(best))
        assert [len(path) - 1 for path in paths] == paths.steps.tolist()
        masks = mv.path_mask(grid_map, starts, goals, **LENIENT)
        for k, path in enumerate(paths):
            assert np.argwhere(masks[k]).tolist() == sorted(path.tolist())
            if len(path):
                assert np.array_equal(path[[0, -1]], [starts[k], goals[k]])
                assert graphs[k].price(path) == pytest.approx(best[k], rel=1e-12)
        every = mv.path_mask(grid_map, starts, goals, every=True, **LENIENT)
        assert np.array_equal(every, list(map(Graph.every, graphs, starts, goals)))


def test_best_moves(rules):
    for grid_map, graphs, _, goals in stack_and_single(rules):
        found = mv.best_moves(grid_map, goals, **LENIENT)
        assert np.array_equal(found, list(map(Graph.moves, graphs, goals)))


def test_check_masks(rules):
    rng, seen = np.random.default_rng(0), set()
    for grid_map, graphs, starts, goals in stack_and_single(rules):
        one, every = (mv.path_mask(grid_map, starts, goals, every=e, **LENIENT) for e in (0, 1))
        plain = mv.Map(grid_map.walls, ndim=rules[0])
        noise = rng.random(one.shape)
        for masks in (
            one,
            every,
            one ^ (noise < 0.04),
            every & (noise < 0.7),
            (noise < 0.6) & ~grid_map.walls,
            mv.path_mask(plain, starts, goals, **LENIENT),
            mv.path_mask(plain, starts, goals, movement="king", **LENIENT),
        ):
            found = mv.check_masks(grid_map, starts, goals, masks, **LENIENT)
            expected = list(map(Graph.judge, graphs, starts, goals, masks))
            assert list(zip(found.valid, found.optimal, strict=True)) == expected
            seen.update(expected)
    assert len(seen) == 3


def test_distance_matrix(rules):
    stack, graphs, starts, goals = sample(rules)
    unit = not rules[2] and rules[1].diagonal != "euclidean"

    def check(found, graphs, sources, targets):
        best = [
            graph.best[np.ix_(*(list(map(graph.flat_index, endpoints)) for endpoints in lists))]
            for graph, *lists in zip(graphs, sources, targets, strict=False)
        ]
        assert found.dtype == (np.int32 if unit else np.float64)
        np.testing.assert_allclose(found, np.nan_to_num(best, posinf=-1) if unit else best, 1e-12)

    single, own = graphs[7].grid_map, np.stack([starts, goals], 1)
    check(mv.distance_matrix(single, starts, **LENIENT)[None], graphs[7:], [starts], [starts])
    found = mv.distance_matrix(single, starts, goals[:3], **LENIENT)
    check(found[None], graphs[7:], [starts], [goals[:3]])
    check(mv.distance_matrix(stack, own, goals[:5], **LENIENT), graphs, own, [goals[:5]] * 20)


def test_regions_and_diameter(rules):
    stack, graphs, _, _ = sample(rules)
    assert np.array_equal(mv.regions(stack), list(map(Graph.regions, graphs)))
    assert mv.diameter(stack).tolist() == list(map(Graph.diameter, graphs))
    assert np.array_equal(mv.regions(graphs[15].grid_map), graphs[15].regions())
    assert mv.diameter(graphs[15].grid_map) == graphs[15].diameter()


def test_limits(rules):
    """The small limit is searched in a box round each source, and the large one is not."""
    rng, shape = np.random.default_rng(4), (17, 19) if rules[0] == 2 else (8, 9, 10)
    walls = rng.random((9, *shape)) < 0.2
    costs = rng.choice([1, 1.5, 2], walls.shape) if rules[2] else None
    stack = mv.Map(walls, costs, movement=rules[1], ndim=rules[0])
    single = mv.Map(walls[0], costs[0] if rules[2] else None, movement=rules[1], ndim=rules[0])
    sources = oracle.random_cells(rng, shape, 9)
    for grid_map, endpoints in (
        (stack, {"source": sources}),
        (single, {"source": sources}),
        (single, {"source": np.argwhere(~walls[0])[40]}),
        (single, {"nearest": rng.random(shape) < 0.02}),
    ):
        whole = mv.cost_field(grid_map, **endpoints, **LENIENT)
        for limit in (0, 2, 9.5):
            found = mv.cost_field(grid_map, **endpoints, limit=limit, **LENIENT)
            assert np.array_equal(found, np.where(whole <= limit, whole, np.inf))
