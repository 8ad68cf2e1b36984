"""What sets each strategy apart."""

import numpy as np
import pytest

import mazevec as mv
from tests import oracle
from tests.engines import needs_core


@needs_core
def test_auto_floods_open_terrain_and_queues_in_corridors():
    ran = {kind: mv.solve(mv.generate(kind, 257)).strategy for kind in ("rooms", "dfs", "snake")}
    assert ran == {"rooms": "detour", "dfs": "flat-queue", "snake": "flat-queue"}


@needs_core
@pytest.mark.parametrize("kind", ["empty", "dfs"])
def test_auto_sees_a_sealed_goal_at_once(kind):
    assert mv.solve(mv.generate(kind, 257, solvable=False)).expanded == 1


def test_the_flat_queue_counts_a_cell_once():
    assert mv.solve(mv.generate("empty", 32), strategy="flat-queue").expanded <= 32 * 32


@pytest.mark.usefixtures("scipy_engine")
def test_without_the_core():
    large = mv.generate("rooms", 200)
    king = mv.Maze(large.walls, large.start, large.goal, movement="king")
    assert mv.solve(king).strategy == "wavefront"
    assert mv.solve(king, path=True).strategy == "frontier"
    assert mv.solve(large, strategy="astar").steps == mv.solve(large).steps
    for name in ("detour", "flat-queue"):
        assert not mv.STRATEGIES[name].available
        assert mv.solve(large, strategy=name, path=True) == mv.solve(large, path=True)


def test_flat_queue_grows_its_queue_for_a_huge_frontier():
    walls = np.ones((1024, 1024), bool)  # an H-tree, whose leaves are all equally far from its root
    tips, reach = [(511, 511)], 256
    while reach >= 2:
        for row, col in tips:
            walls[row, col - reach : col + reach + 1] = False
            walls[row - reach : row + reach + 1, [col - reach, col + reach]] = False
        turns = (-reach, reach)
        tips = [(row + a, col + b) for row, col in tips for a in turns for b in turns]
        reach //= 2
    both = np.hstack([walls, walls])
    maze = mv.Maze(both, (511, 511), (511, 1535))
    assert mv.solve(maze, strategy="flat-queue", path=True).steps == -1
    field = mv.distance_field(walls, (511, 511))
    assert np.array_equal(field, oracle.distances(walls, [(511, 511)]))


def test_astar_crosses_open_terrain_without_filling_it():
    assert mv.solve(mv.generate("empty", 50), strategy="astar").expanded == 98
    assert mv.solve(mv.generate("empty", 50), strategy="jps").expanded < 5


def test_backtrack_tries_north_east_south_west():
    maze = mv.parse("...\nS..\nG..")
    assert mv.solve(maze, strategy="backtrack", path=True).moves == "URRDDLL"


def test_exhaustive_counts_every_simple_path_and_has_a_default_budget():
    assert mv.solve(mv.parse("S.\n.G"), strategy="exhaustive", path=True).moves == "RD"
    assert mv.solve(mv.parse("S.\n.G"), strategy="exhaustive").expanded == 4
    with pytest.raises(mv.BudgetExceeded, match="1,000,000"):
        mv.solve(mv.generate("empty", 9), strategy="exhaustive")


def test_the_table_is_read_only_and_names_its_choices():
    with pytest.raises(TypeError):
        mv.STRATEGIES["mine"] = None
    with pytest.raises(mv.MazeError, match="choose from auto, queue"):
        mv.solve(mv.parse("SG"), strategy="bfs")
