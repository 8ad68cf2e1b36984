"""The kernels behind `auto` on plain mazes, each by itself, and the way of a lone query."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import mazevec as mv
from mazevec.api.solving import search
from mazevec.model import masks
from mazevec.model.jobs import UNFINISHED, Queries
from mazevec.model.map import grid_of_map
from mazevec.planning.plan import make_plan
from tests import oracle

SHAPES = [(1, 70), (70, 1), (2, 2), (31, 32), (33, 31), (5, 63), (64, 64), (40, 65), (97, 130)]


def check_kernel(name, stack, rng, each=12):
    """Search each grid several times, from one end or another, and return the share answered."""
    layers = np.repeat(np.arange(len(stack)), each)
    starts, goals = np.concatenate([rng.choice(np.flatnonzero(~w), (each, 2)) for w in stack]).T
    starts[1::2], blocked = starts[::2], np.zeros(len(layers), bool)
    queries = Queries.between(grid_of_map(mv.Map(stack)), layers, starts, goals, blocked, True)
    make_plan((name,), True).run(queries)
    for layer, start, goal, steps, _, first, _ in queries.table.tolist():
        if steps == UNFINISHED:
            continue
        maze = mv.Maze(stack[layer], *(divmod(end, stack.shape[2]) for end in (start, goal)))
        assert steps == oracle.steps(maze.walls, maze.start, maze.goal)
        if steps >= 0:
            oracle.assert_walkable(
                maze, mv.Solution(steps, path=queries.cells()[first:][: steps + 1])
            )
    return np.mean(queries.table["steps"] != UNFINISHED)


@pytest.mark.parametrize(
    ("name", "shape"),
    [("checkers", shape) for shape in SHAPES]
    + [("one-board", (min(rows, 64), min(cols, 64))) for rows, cols in SHAPES],
)
def test_waves(name, shape):
    rng = np.random.default_rng(0)
    stack = rng.random((4, *shape)) < np.array([0, 0.2, 0.35, 0.45])[:, None, None]
    stack[:, 0, 0] = False
    assert check_kernel(name, stack, rng) == 1


@pytest.mark.parametrize("shape", [*SHAPES, (20, 128), (129, 129), (9, 260)])
def test_the_folded_flood(shape):
    rng = np.random.default_rng(0)
    stack = rng.random((4, *shape)) < np.array([0, 0.2, 0.35, 0.45])[:, None, None]
    stack[:, 0, 0] = False
    assert check_kernel("folded", stack, rng) > 0.6 or 1 in shape  # a line has no open square


@pytest.mark.parametrize("across", [0, 1, 62, 63, 64, 65, 127, 128])
@pytest.mark.parametrize("down", [0, 1, 9])
def test_the_folded_flood_rounds_a_cup_in_each_quarter(down, across):
    """The goal lies on a crease or at the edge of a strip, and must first move away."""
    for rows, cols in [(1, 1), (1, -1), (-1, 1), (-1, -1)]:
        start, goal = (12, 131), (12 + rows * down, 131 + cols * across)
        for exit in [(0, 1), (0, -1), (1, 0), (-1, 0)]:
            walls = np.zeros((25, 263), bool)
            walls[goal[0] - 1 : goal[0] + 2, goal[1] - 1 : goal[1] + 2] = True
            walls[start] = walls[goal] = walls[goal[0] + exit[0], goal[1] + exit[1]] = False
            found = mv.solve(maze := mv.Maze(walls, start, goal), path=True)
            assert found.steps == mv.solve(maze, strategy="flat-queue").steps
            oracle.assert_walkable(maze, found)


@pytest.mark.parametrize("shape", SHAPES)
def test_corridors_with_loops_and_breaks(shape):
    rng = np.random.default_rng(0)
    kinds = ["dfs", "braid", "prim", "snake"] if min(shape) > 2 else ["snake"]
    stack = np.array([mv.generate(kind, shape, seed=n).walls for n, kind in enumerate(kinds)] * 2)
    stack[len(kinds) :] |= rng.random(shape) < 0.01
    assert check_kernel("corridors", stack, rng) > 0.5


@pytest.mark.parametrize("side", [3, 56, 57, 58, 113])
def test_a_corridor_that_is_a_ring_with_an_island(side):
    walls = np.zeros((side, side), bool)
    walls[1:-1, 1:-1] = True
    walls[2:-2, side // 2] = False
    assert check_kernel("corridors", np.array([walls, walls.T]), np.random.default_rng(0)) == 1


def test_corridors_leave_open_ground_to_the_queue():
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


def test_sketched_paths_line_up_among_the_others():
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
    assert outcome.strategy == "auto"
    assert 0 <= outcome.expanded - outcome.reached.sum() < 100  # the waves overlap a little
    assert outcome.reached[tuple(outcome.path.T)].all()


@pytest.mark.parametrize("shape", [(256, 256), (183, 181), (1, 40_001), (1100, 1001)])
def test_the_kernel_packs_as_numpy_does(shape):
    mv.solve(mv.parse("SG"))  # which loads it
    assert masks.packers
    octets = np.random.default_rng(0).choice(np.array([0, 0, 1, 255], np.uint8), shape)
    bits = masks.pack_bits(octets.view(bool))
    assert bits.tolist() == masks.pack_bits(octets.clip(0, 1)).tolist()
    assert not bits.flags.writeable


def test_a_small_maze_is_packed_only_on_demand_and_equals_one_that_was():
    whole = mv.generate("random20", (9, 37))
    ends = (0, 0), (8, 36)
    walls = np.asfortranarray(whole.walls)
    walls[0, 0] = walls[8, 36] = False
    lazy, packed = mv.Maze(walls, *ends), mv.Maze(walls.astype(int), *ends)
    walls[:] = True
    assert mv.solve(lazy, path=True) == mv.solve(packed, path=True)
    assert lazy._grid._bits is None
    assert pickle.loads(pickle.dumps(lazy)) == lazy == packed
