"""The kernels behind `auto` on plain mazes, each by itself."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import mazevec as mv
from mazevec import native
from mazevec.api.solving import search
from mazevec.model import masks
from tests import oracle
from tests.engines import leaving_out, name_kernel, needs_core

pytestmark = needs_core
CHAIN = ["board", "detour", "tiles", "corridors"]
SHAPES = [(1, 70), (70, 1), (2, 2), (31, 32), (33, 31), (5, 63), (64, 64), (40, 65), (97, 130)]


def check_kernel(name, stack, rng, each=12):
    """Search each grid several times, from varying endpoints, and return the fraction answered."""
    ran = []
    with leaving_out(*CHAIN[: CHAIN.index(name)]):
        for grid_map in map(mv.Map, stack):
            pairs = rng.choice(np.argwhere(~grid_map.walls), (each, 2))
            pairs[1::2, 0] = pairs[::2, 0]
            for maze in (mv.Maze(grid_map, *pair) for pair in pairs):
                found = mv.solve(maze, path=True)
                assert found.steps == oracle.steps(maze.walls, maze.start, maze.goal)
                if found.steps > 0:
                    oracle.assert_walkable(maze, found)
                    ran.append(name_kernel(maze))
    return ran.count(name) / len(ran)


@pytest.mark.parametrize(
    ("name", "shape"),
    [("tiles", shape) for shape in SHAPES if min(shape) >= 16]
    + [("board", (min(rows, 64), min(cols, 64))) for rows, cols in SHAPES],
)
def test_waves(name, shape):
    rng = np.random.default_rng(0)
    stack = rng.random((4, *shape)) < np.array([0, 0.2, 0.35, 0.45])[:, None, None]
    stack[:, 0, 0] = False
    assert check_kernel(name, stack, rng) > 0.9


@pytest.mark.parametrize("shape", [(40, 65), (97, 130), (20, 128), (129, 129), (9, 260)])
def test_the_level_flood(shape):
    rng = np.random.default_rng(0)
    stack = rng.random((4, *shape)) < np.array([0, 0.05, 0.2, 0.35])[:, None, None]
    assert check_kernel("detour", stack, rng) > 0.4


@pytest.mark.parametrize("across", [0, 1, 62, 63, 64, 65, 127, 128])
@pytest.mark.parametrize("down", [0, 1, 9])
def test_the_level_flood_goes_around_a_cup_in_each_quadrant(down, across):
    """The goal lies in line with the start or at the edge of a word, and must first move away."""
    for rows, cols in [(1, 1), (1, -1), (-1, 1), (-1, -1)]:
        start, goal = (12, 131), (12 + rows * down, 131 + cols * across)
        for exit in [(0, 1), (0, -1), (1, 0), (-1, 0)]:
            walls = np.zeros((25, 263), bool)
            walls[goal[0] - 1 : goal[0] + 2, goal[1] - 1 : goal[1] + 2] = True
            walls[start] = walls[goal] = walls[goal[0] + exit[0], goal[1] + exit[1]] = False
            found = mv.solve(maze := mv.Maze(walls, start, goal), path=True)
            assert found.steps == mv.solve(maze, strategy="flat-queue").steps
            oracle.assert_walkable(maze, found)


@pytest.mark.parametrize("shape", [shape for shape in SHAPES if min(shape) >= 16])
def test_corridors_with_loops_and_breaks(shape):
    rng = np.random.default_rng(0)
    kinds = ["dfs", "braid", "prim", "snake"]
    stack = np.array([mv.generate(kind, shape, seed=n).walls for n, kind in enumerate(kinds)] * 2)
    stack[len(kinds) :] |= rng.random(shape) < 0.01
    assert check_kernel("corridors", stack, rng) > 0.5


@pytest.mark.parametrize("side", [16, 56, 57, 58, 113])
def test_a_corridor_that_is_a_ring_with_an_island(side):
    walls = np.zeros((side, side), bool)
    walls[1:-1, 1:-1] = True
    walls[2:-2, side // 2] = False
    assert check_kernel("corridors", np.array([walls, walls.T]), np.random.default_rng(0)) == 1


def test_corridors_leave_open_terrain_to_the_queue():
    assert check_kernel("corridors", np.zeros((1, 20, 20), bool), np.random.default_rng(0)) < 0.1


@pytest.mark.parametrize("kind", ["random35", "rooms", "prim", "dfs", "braid", "snake"])
@pytest.mark.parametrize("shape", [(30, 30), (23, 64), (60, 50), (70, 100), (300, 270)])
def test_a_maze_has_one_answer_alone_on_a_map_and_in_a_table(kind, shape):
    whole = mv.generate(kind, shape)
    pairs = np.random.default_rng(0).choice(np.argwhere(~whole.walls), (20, 2))
    alone = [mv.solve(mv.Maze(whole.walls, *pair), path=True) for pair in pairs]
    with ThreadPoolExecutor(2) as threads:
        shared = threads.map(lambda pair: mv.solve(mv.Maze(whole.map, *pair), path=True), pairs)
    assert list(shared) == alone
    for path, found in zip(mv.find_paths(whole.map, pairs[:, 0], pairs[:, 1]), alone, strict=True):
        assert path.tolist() == ([] if found.path is None else found.path.tolist())


def test_the_paths_of_several_kernels_line_up():
    kinds = ["snake", "empty", "dfs", "prim", "braid"] * 8
    stack = np.array([mv.generate(kind, (70, 91), seed=n).walls for n, kind in enumerate(kinds)])
    rng = np.random.default_rng(0)
    starts, goals = np.stack([rng.choice(np.argwhere(~walls), 2) for walls in stack], 1)
    goals[5], stack[10, :, 45], starts[10], goals[10] = starts[5], True, (0, 0), (0, 90)
    paths, masks = (call(stack, starts, goals) for call in (mv.find_paths, mv.path_mask))
    assert paths.offsets[-1] == len(paths.cells)
    for path, mask, *given in zip(paths, masks, stack, starts, goals, strict=True):
        alone = mv.solve(mv.Maze(*given), path=True).path
        assert path.tolist() == ([] if alone is None else alone.tolist())
        assert mask[tuple(path.T)].sum() == mask.sum()


@pytest.mark.parametrize("shape", [(70, 100), (30, 64), (150, 260)])
@pytest.mark.parametrize("kind", ["empty", "random20"])
def test_a_picture_shows_the_cells_that_were_counted(kind, shape):
    outcome = search(mv.generate(kind, shape), "auto", path=True, watch=True)
    assert outcome.strategy == ("auto" if shape == (30, 64) else "detour")
    assert 0 < outcome.reached.sum() <= outcome.expanded  # which has the other endpoint's trial too
    assert outcome.reached[tuple(outcome.path.T)].all()


@pytest.mark.parametrize(
    "shape", [(1, 1), (8, 8), (256, 256), (183, 181), (1, 40_001), (1100, 1001)]
)
def test_the_kernel_packs_as_numpy_does(shape):
    octets = np.random.default_rng(0).choice(np.array([0, 0, 1, 255], np.uint8), shape)
    bits = native.core.pack(octets.view(bool))
    assert bits.tolist() == masks.pack_bits(octets.clip(0, 1)).tolist()
    assert not bits.flags.writeable
