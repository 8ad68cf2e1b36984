"""Each tuned kernel for diagonals by itself, on shapes that end anywhere within a word."""

import numpy as np
import pytest

import mazevec as mv
from mazevec.api.solving import search
from tests import oracle
from tests.engines import leaving_out, name_kernel, needs_core

pytestmark = needs_core
SHAPES = [(4, 200), (200, 4), (63, 65), (64, 64), (65, 63), (129, 150), (9, 1100)]
CHAIN = ["board", "bands", "jumps", "fringe", "queue"]


def check(kernel, walls, movement, rng):
    """Return how many queries a kernel answered. Whichever did, the cost and the path are right."""
    grid_map, answered = mv.Map(walls, movement=movement), 0
    start, *goals = rng.choice(np.argwhere(~walls), 13)
    field = oracle.costs(grid_map, [start])
    with leaving_out(*CHAIN[: CHAIN.index(kernel)]):
        for maze in (mv.Maze(grid_map, start, goal) for goal in goals):
            found = search(maze, "auto", path=True, watch=True)
            assert found.cost == pytest.approx(field[maze.goal], rel=1e-12)
            if found.steps >= 0:
                oracle.assert_priced(maze, found.to_solution())
            assert not (found.reached & walls).any()
            answered += found.steps == 0 or name_kernel(maze) == kernel
    return answered


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("kernel", "least"), [("bands", 20), ("jumps", 12), ("queue", 60)])
def test_king_moves(kernel, least, shape):
    rng = np.random.default_rng(0)
    maps = (rng.random(shape) < density for density in (0, 0.1, 0.3, 0.5, 0.58))
    assert sum(check(kernel, walls, "king", rng) for walls in maps) >= least


@pytest.mark.parametrize("turn", range(4))
def test_bands_go_round_behind_either_endpoint(turn):
    walls = np.random.default_rng(1).random((200, 200)) < 0.1
    endpoints = np.zeros_like(walls)
    endpoints[70, 100] = endpoints[130, 90] = True
    walls[76, 94:107] = walls[62:77, [94, 106]] = True  # cups that open away from each other
    walls[124, 80:101] = walls[124:160, [80, 100]] = True
    grid_map = mv.Map(np.rot90(walls & ~endpoints, turn), movement="king")
    start, goal = np.argwhere(np.rot90(endpoints, turn))
    steps = oracle.costs(grid_map, [start])[*goal]
    for maze in (mv.Maze(grid_map, start, goal), mv.Maze(grid_map, goal, start)):
        found = search(maze, "auto", path=True, watch=True)
        assert (found.steps, name_kernel(maze)) == (steps, "bands")
        assert found.reached[*found.path.T].all()


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("corners", ["avoid", "touch", "cut"])
def test_euclidean_diagonals_in_clutter(corners, shape):
    rng, movement = np.random.default_rng(2), mv.Movement("euclidean", corners=corners)
    for density in (0.12, 0.35):
        assert check("fringe", rng.random(shape) < density, movement, rng) == 12
