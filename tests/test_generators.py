import numpy as np
import pytest

import mazevec as mv
from mazevec import native
from mazevec.generators import KINDS
from tests import oracle


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("size", [7, (8, 35), (41, 20)])
def test_seeded_and_solvable_unless_asked(kind, size):
    for seed in range(4):
        maze = mv.generate(kind, size, seed=seed)
        assert maze.shape == tuple(np.broadcast_to(size, 2))
        assert maze == mv.generate(kind, size, seed=seed)
        assert oracle.steps(maze.walls, maze.start, maze.goal) > 0
        sealed = mv.generate(kind, size, seed=seed, solvable=False)
        assert oracle.steps(sealed.walls, sealed.start, sealed.goal) == -1


@pytest.mark.parametrize("kind", sorted(set(KINDS) - {"empty", "snake"}))
def test_seeds_differ(kind):
    assert mv.generate(kind, 41, seed=1) != mv.generate(kind, 41, seed=2)


@pytest.mark.parametrize("kind", ["dfs", "prim"])
def test_perfect_mazes_are_trees_and_the_same_on_both_engines(kind, monkeypatch):
    maze = mv.generate(kind, (41, 61), seed=5)
    free = ~maze.walls
    links = (free[1:] & free[:-1]).sum() + (free[:, 1:] & free[:, :-1]).sum()
    assert links == free.sum() - 1 == 2 * 20 * 30 - 2
    monkeypatch.setattr(native, "core", None)
    assert mv.generate(kind, (41, 61), seed=5) == maze


def test_braid_has_no_dead_end_and_keeps_its_outer_wall():
    free = ~mv.generate("braid", 41).walls
    exits = free[2:, 1:-1].astype(int) + free[:-2, 1:-1] + free[1:-1, 2:] + free[1:-1, :-2]
    assert exits[free[1:-1, 1:-1]].min() == 2
    assert free[1:-1, 1:-1].sum() == free.sum()


def test_density():
    assert mv.generate("random", 200, density=0.2).walls.mean() == pytest.approx(0.2, abs=0.01)
    assert mv.generate("random20", 30) == mv.generate("random", 30, density=0.2)


@pytest.mark.parametrize(
    ("kind", "size", "options", "cause"),
    [
        ("spiral", 9, {}, "choose from"),
        ("dfs", 2, {}, "3x3"),
        ("dfs", 0, {}, "size"),
        ("dfs", 9.5, {}, "size"),
        ("dfs", (3, 3, 3), {}, "size"),
        ("empty", 40_000, {}, "limit"),
        ("dfs", 9, {"density": 0.2}, "no density"),
        ("random", 9, {"density": 1.5}, "density"),
        ("dfs", 9, {"seed": -1}, "seed"),
        ("empty", (1, 2), {"solvable": False}, "no room"),
    ],
)
def test_refusals(kind, size, options, cause):
    with pytest.raises(mv.MazeError, match=cause):
        mv.generate(kind, size, **options)
