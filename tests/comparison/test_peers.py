"""Wherever a peer is offered, it gives mazevec's answers. Those not installed are skipped."""

import itertools

import numpy as np
import pytest

import mazevec as mv
from mazevec.comparison.peers import PEERS
from mazevec.model.map import grid_of_map

MOVEMENTS = [
    mv.Movement(diagonal, corners=corners, pay=pay)
    for diagonal in (None, "unit", "euclidean")
    for corners in (("avoid", "touch", "cut") if diagonal else ("avoid",))
    for pay in ("entered", "mean")
]


def every_kind_of_map(rng):
    for movement, ndim, density in itertools.product(MOVEMENTS, (2, 3), (0, 0.3, 0.55)):
        if ndim == 3 and movement.corners == "touch":
            continue
        shape = rng.integers(1, 30 if ndim == 2 else 8, ndim)
        walls = rng.random(shape) < density
        walls.flat[0] = False
        for costs in (None, rng.integers(2, 10, shape), rng.uniform(0.1, 5, shape)):
            yield mv.Map(walls, costs, movement=movement, ndim=ndim)


@pytest.mark.parametrize("name", PEERS)
def test_a_rival_agrees_wherever_it_is_offered(name):
    peer, rng, outcomes = PEERS[name], np.random.default_rng(0), set()
    pytest.importorskip(peer.module)
    for ground in every_kind_of_map(rng):
        if not peer.supports(grid := grid_of_map(ground)):
            continue
        own = peer.convert(grid)
        route = peer.route(own, grid)
        start, *goals = map(tuple, rng.choice(np.argwhere(~ground.walls), 4).tolist())
        field = mv.cost_field(ground, start)
        for goal in (start, *goals):
            path = route(start, goal)
            outcomes.add(path is not None)
            assert (path is None) == np.isinf(field[goal]), ground
            cost = mv.check_path(mv.Maze(ground, start, goal), path).cost
            assert cost == pytest.approx(field[goal], rel=1e-5 if peer.float32 else 1e-12), ground
        if peer.field:
            theirs = peer.field(own, grid, start)
            assert np.where(theirs < 2**30, theirs, np.inf) == pytest.approx(field, rel=1e-5)
    assert outcomes == {True, False}


@pytest.mark.parametrize("name", PEERS)
def test_a_path_through_every_cell(name):
    pytest.importorskip(PEERS[name].module)
    mazes = [mv.Maze([[0]]), mv.parse("S...G"), mv.parse("S\n.\nG")]
    movement = "octile" if name == "semita" else None
    rows = mv.compare(mazes, name, movement=movement, repeats=1, memory=False)
    assert [(row.status, row.steps) for row in rows] == [("ok", 0), ("ok", 4), ("ok", 2)]


@pytest.mark.parametrize(
    ("options", "offered"),
    [
        ({}, {"nano-astar", "pyastar2d", "dijkstra3d", "tcod"}),
        ({"movement": "octile"}, {"nano-astar", "semita"}),
        ({"movement": "king"}, {"pyastar2d", "dijkstra3d", "tcod"}),
        ({"movement": mv.Movement("unit")}, set()),
        ({"costs": [[1, 2.5]]}, {"pyastar2d", "dijkstra3d"}),
        ({"costs": [[1, 1e60]]}, set()),
        ({"costs": [[1, 2]], "movement": mv.Movement("euclidean", pay="mean")}, {"semita"}),
        ({"walls": [[[0, 0]]], "ndim": 3}, {"dijkstra3d"}),
    ],
)
def test_who_is_offered(options, offered):
    grid = grid_of_map(mv.Map(**{"walls": [[0, 0]], **options}))
    able = {name for name, peer in PEERS.items() if peer.supports(grid)}
    assert able == offered | {"csgraph", "networkx"}
