"""Each tuned kernel for diagonals by itself, on shapes that end anywhere within a word."""

import numpy as np
import pytest

import mazevec as mv
from mazevec.model.jobs import UNFINISHED, Queries
from mazevec.model.map import grid_of_map
from tests import oracle

pytest.importorskip("numba")
from mazevec.backends.numba import bands, fringe, jumps, king_queue

SHAPES = [(4, 200), (200, 4), (63, 65), (64, 64), (65, 63), (129, 150), (9, 1100)]


def run(answer, ground, start, goals, layer=0):
    """Return the queries that a kernel has been through, all on one work space."""
    grid, count = grid_of_map(ground), len(goals)
    starts, places = (
        np.ravel_multi_index(np.transpose(cells), grid.shape) for cells in ([start] * count, goals)
    )
    queries = Queries.between(grid, layer, starts, places, np.zeros(count, bool), trace=True)
    queries.watch = True
    answer(queries)
    return queries


def check(answer, walls, movement, rng):
    """Return how many queries were answered, each with a right cost and path."""
    ground = mv.Map(walls, movement=movement)
    start, *goals = rng.choice(np.argwhere(~walls), 13)
    field = oracle.costs(ground, [start])
    queries = run(answer, mv.Map([~walls, walls], movement=movement), start, goals, layer=1)
    for goal, query, cost in zip(goals, queries.table, queries.costs(), strict=True):
        if query["steps"] != UNFINISHED:
            assert cost == pytest.approx(field[*goal], rel=1e-12)
        if query["steps"] >= 0:
            path = queries.cells()[query["path_at"] :][: query["steps"] + 1]
            verdict = mv.check_path(mv.Maze(ground, start, goal), path)
            assert (verdict.valid, verdict.cost) == (True, pytest.approx(cost, rel=1e-12))
    assert not (queries.reached & walls).any()
    return np.count_nonzero(queries.table["steps"] != UNFINISHED)


@pytest.mark.parametrize("shape", [(1, 70), (70, 1), *SHAPES])
@pytest.mark.parametrize(("kernel", "least"), [(bands, 20), (king_queue, 60)])
def test_king_moves(kernel, least, shape):
    rng = np.random.default_rng(0)
    maps = (rng.random(shape) < density for density in (0, 0.1, 0.3, 0.5, 0.58))
    assert sum(check(kernel.answer, walls, "king", rng) for walls in maps) >= least


@pytest.mark.parametrize("turn", range(4))
def test_bands_go_round_behind_either_end(turn):
    walls = np.random.default_rng(1).random((200, 200)) < 0.1
    ends = np.zeros_like(walls)
    ends[70, 100] = ends[130, 90] = True
    walls[76, 94:107] = walls[62:77, [94, 106]] = True  # cups that open away from each other
    walls[124, 80:101] = walls[124:160, [80, 100]] = True
    ground = mv.Map(np.rot90(walls & ~ends, turn), movement="king")
    start, goal = np.argwhere(np.rot90(ends, turn))
    steps = oracle.costs(ground, [start])[*goal]
    found = [run(bands.answer, ground, a, [b]) for a, b in ((start, goal), (goal, start))]
    assert [queries.table["steps"].item() for queries in found] == [steps, steps]
    assert found[0].reached[*found[0].cells().T].all()


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("corners", ["avoid", "touch", "cut"])
def test_euclidean_diagonals_in_clutter(corners, shape):
    rng, movement = np.random.default_rng(2), mv.Movement("euclidean", corners=corners)
    for density in (0.12, 0.35):
        assert check(jumps.answer, rng.random(shape) < density, movement, rng) == 12


def test_a_fringe_that_overflows_starts_again_on_buckets(monkeypatch):
    monkeypatch.setattr(fringe, "make_lists", lambda *_: np.empty(6 * 60, np.uint64))
    rng = np.random.default_rng(3)
    assert check(jumps.answer, rng.random((90, 90)) < 0.2, "octile", rng) == 12
