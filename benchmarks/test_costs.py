"""Costs and volumes, where the peers are closest. The clock includes making the `Map`."""

from functools import partial

import numpy as np
import pytest
from scipy import ndimage

import mazevec as mv
from benchmarks.workloads import make_costs, random_endpoints

CUTTING = mv.Movement("euclidean", corners="cut")


@pytest.mark.parametrize("other", ["scikit-image", "cost_field"])
def test_flow_field(race, other):
    """Each has its own race, since whatever follows scikit-image pays for the memory it freed."""
    graph = pytest.importorskip("skimage.graph")
    rng, spacing = np.random.default_rng(0), (20, 30)
    costs, goals = rng.uniform(1, 10, (2048, 2048)), rng.integers(2048, size=(50, 2))
    marks = np.zeros(costs.shape, bool)
    marks[*goals.T] = True
    movement = mv.Movement("euclidean", corners="cut", pay="mean")
    make_map = partial(mv.Map, costs=costs, spacing=spacing, movement=movement)
    others = {
        "cost_field": lambda: mv.cost_field(make_map(), nearest=marks),
        "scikit-image": lambda: graph.MCP_Geometric(costs, sampling=spacing).find_costs(goals)[0],
    }
    calls = {"mazevec": lambda: mv.flow_field(make_map(), goals).cost, other: others[other]}
    table = "flow and field" if other == "cost_field" else "flow"
    np.testing.assert_allclose(*race(calls, table, "floats", seconds=5).values(), 1e-9)


def make_volume(kind):
    """Return 160³ walls, with a source in their largest region."""
    rng, shape = np.random.default_rng(0), (160,) * 3
    if kind == "30% walls":
        walls = rng.random(shape) < 0.3
    elif kind == "sponge":
        walls = ndimage.gaussian_filter(rng.normal(size=shape), 3) < 0
    else:  # a tube that winds back and forth, 7 voxels across
        walls = np.ones(shape, bool)
        walls[70:77] = mv.generate("snake", 23).walls.repeat(7, 0).repeat(7, 1)[:160, :160]
    labels = mv.regions(mv.Map(walls, ndim=3, movement=CUTTING))
    region = labels == np.bincount(labels[~walls]).argmax()
    return walls, region


@pytest.mark.parametrize("spacing", [None, (40, 4, 4)])
@pytest.mark.parametrize("kind", ["30% walls", "sponge"])
def test_euclidean_volume_field(race, kind, spacing):
    dijkstra3d = pytest.importorskip("dijkstra3d")
    walls, region = make_volume(kind)
    ((source, _),), free = random_endpoints(region, 1), ~walls.T
    calls = {
        "mazevec": lambda: mv.cost_field(
            mv.Map(walls, ndim=3, movement=CUTTING, spacing=spacing), source
        ),
        "dijkstra3d": lambda: dijkstra3d.euclidean_distance_field(
            free, source[::-1], anisotropy=(spacing or (1, 1, 1))[::-1]
        ),
    }
    row = f"{kind}, with spacing" if spacing else kind
    ours, theirs = race(calls, "euclidean volume", row).values()
    np.testing.assert_allclose(ours[region], theirs.T[region], 1e-4)


@pytest.mark.parametrize("kind", ["30% walls", "sponge", "tube"])
def test_a_path_in_a_volume(race, kind):
    """The path joins the first and the last voxel of the region, which is near the worst case."""
    walls, region = make_volume(kind)
    start, goal = np.argwhere(region)[[0, -1]]
    make_map = partial(mv.Map, walls, ndim=3, movement=CUTTING)
    calls = {
        "path": lambda: mv.find_paths(make_map(), start, goal).cost[0],
        "field": lambda: mv.cost_field(make_map(), start)[*goal],
    }
    found = race(calls, "volume path", kind)
    assert found["path"] == found["field"]


def test_eight_neighbour_cost_field(race):
    dijkstra3d, costs = pytest.importorskip("dijkstra3d"), make_costs("floats")
    calls = {
        "mazevec": lambda: mv.cost_field(mv.Map(costs=costs, movement="king"), (300, 400)),
        "dijkstra3d": lambda: dijkstra3d.distance_field(costs.T, (400, 300), connectivity=8),
    }
    ours, theirs = race(calls, "king cost field", "floats", seconds=2).values()
    np.testing.assert_allclose(ours, theirs.T.reshape(ours.shape), 1e-4)


@pytest.mark.parametrize("common", ["start", "goal"])
@pytest.mark.parametrize("call", ["least_cost", "find_paths", "distance_matrix"])
def test_queries_with_a_common_endpoint(race, call, common):
    costs, one = make_costs("floats"), [(300, 400)]
    many = np.random.default_rng(0).integers(1024, size=(1000, 2))
    one = one if call == "distance_matrix" else one[0]
    endpoints = (one, many) if common == "start" else (many, one)
    calls = {
        "queries": lambda: getattr(mv, call)(mv.Map(costs=costs), *endpoints, workers=1),
        "field": lambda: mv.cost_field(mv.Map(costs=costs), (300, 400))[*many.T],
    }
    found = race(calls, "common endpoint", f"{call}, {common}")
    correction = (costs[300, 400] - costs[*many.T].astype(float)) * (common == "goal")
    ours = np.ravel(getattr(found["queries"], "cost", found["queries"]))
    np.testing.assert_allclose(ours, found["field"] + correction, 1e-9)


@pytest.mark.parametrize("tiny", [20, 2_000, 40_000])
def test_tiny_costs(race, tiny):
    rng = np.random.default_rng(0)
    costs = rng.uniform(1, 2, (2000, 2000))
    cheap, pairs = costs.copy(), random_endpoints(costs > 0, 4)
    cheap.flat[rng.choice(costs.size, tiny, replace=False)] = 1e-12
    calls = {
        name: lambda given=given: [mv.least_cost(mv.Map(costs=given), *pair) for pair in pairs]
        for name, given in (("with", cheap), ("without", costs))
    }
    found = race(calls, "tiny costs", f"{tiny:,}", len(pairs))
    assert np.less_equal(found["with"], np.multiply(found["without"], 1 + 1e-12)).all()


def test_a_short_query_from_an_array(race):
    costs = make_costs("floats")
    calls = {
        "query": lambda: mv.least_cost(mv.Map(costs=costs), (500, 500), (500, 501)),
        "copy": costs.copy,
    }
    assert race(calls, "short costed query", "floats")["query"] <= costs[500, 501]


@pytest.mark.parametrize("kind", ["ring", "closed corridor", "closed corridor with a spur"])
def test_diameters_of_loops(race, kind):
    walls, start = np.pad(np.ones((998, 998), bool), 1), (0, 0)
    if kind != "ring":  # a snake whose two ends are joined along the bottom
        walls, start = np.pad(mv.generate("snake", (253, 255)).walls, ((0, 3), (0, 0))), (254, 5)
        walls[253, 1:-1] = walls[:252, [0, -1]] = walls[255] = True
    has_spur = "spur" in kind
    if has_spur:
        start = (255, 5)
        walls[start] = False
    calls = {
        "diameter": partial(mv.diameter, walls),
        "field": lambda: mv.distance_field(walls, start).max(),
    }
    found = race(calls, "spur" if has_spur else "loops", kind, rounds=1)
    assert found["diameter"] == found["field"]
