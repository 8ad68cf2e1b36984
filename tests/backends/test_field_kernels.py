"""Each of the core's kernels for fields of steps, with those before it in the chain left out."""

import numpy as np
import pytest

import mazevec as mv
from mazevec.model.grid import pack
from mazevec.model.items import Items
from mazevec.model.movement import MOVEMENTS
from mazevec.planning.engines import find_engine
from tests import oracle
from tests.engines import leaving_out, needs_core

pytestmark = needs_core
CHAIN = ["one-tile-field", "sweeps", "tile-field", "queue"]
LENIENT = {"on_wall": "unreachable"}
GUARD = 64  # cells on both sides of a result, which no kernel may write


def expect(walls, marks, movement="straight", ndim=2):
    maps = (mv.Map(grid, movement=movement, ndim=ndim) for grid in walls)
    fields = [oracle.costs(*pair) for pair in zip(maps, map(np.argwhere, marks), strict=True)]
    return np.nan_to_num(fields, posinf=-1)


def run(name, walls, marks, movement="straight", limit=np.inf):
    """Return the fields, and the fraction of them that the kernel did not give up on."""
    grid = pack(walls, ndim=walls.ndim - 1, movement=MOVEMENTS[movement]).keep()
    fields, ran = [], []
    with leaving_out(*CHAIN[: CHAIN.index(name)]):
        for layer, own in enumerate(marks):
            room = np.full(own.size + 2 * GUARD, 7777, np.int32)
            fields.append(out := room[GUARD:-GUARD].reshape(own.shape))
            kernel = find_engine().fill(Items(grid, 1, (own,), first=layer), out, limit, False)
            ran += [kernel] * bool(own.any())
            assert (room[:GUARD] == 7777).all()
            assert (room[-GUARD:] == 7777).all()
    return np.array(fields), ran.count(name) / len(ran)


def check(name, walls, marks, movement="straight", limits=(np.inf,)):
    """Return the smallest fraction that the kernel filled."""
    fields, shares = expect(walls, marks, movement, walls.ndim - 1), []
    for limit in limits:
        found, share = run(name, walls, marks, movement, limit)
        assert np.array_equal(found, np.where(fields > limit, -1, fields))
        shares.append(share)
    return min(shares)


def scatter(count, shape, density, sources=1):
    """Return grids from empty up to a density, and marks on open cells."""
    rng = np.random.default_rng(0)
    walls = (rng.random((*shape[::-1], count)) < np.linspace(0, density, count)).T.copy()
    marks = np.zeros_like(walls)
    indices = rng.integers(marks[0].size, size=(sources, count))
    marks.reshape(count, -1)[np.arange(count), indices] = True
    return walls & ~marks, marks


@pytest.mark.parametrize(
    "shape", [(1, 1), (1, 32), (32, 1), (2, 3), (15, 17), (16, 16), (17, 31), (31, 2), (32, 32)]
)
def test_small_grids(shape):
    walls, marks = scatter(20, shape, 0.5)
    marks[[0, 7, -1]] = False
    assert check("one-tile-field", walls, marks, limits=(0, 1, 6, 7, np.inf)) == 1


def test_small_grids_with_several_sources_or_more_steps_than_a_byte_holds():
    check("one-tile-field", *scatter(3, (9, 9), 0.2, sources=2))
    snake = mv.generate("snake", 32).walls
    starts = np.argwhere(np.isin(oracle.distances(snake, [(0, 0)]), range(10, 26)))
    marks = np.zeros((len(starts), 32, 32), np.bool_)
    marks[np.arange(len(starts)), *starts.T] = True
    assert check("one-tile-field", np.array([snake] * len(starts)), marks) > 0


@pytest.mark.parametrize("movement", ["straight", "king"])
@pytest.mark.parametrize(
    ("count", "shape", "sources"),
    [(70, (9, 15), 1), (7, (16, 63), 2), (4, (33, 64), 1), (4, (47, 65), 9), (2, (290, 17), 1)],
)
def test_waves_in_tiles(count, shape, sources, movement):
    walls, marks = scatter(count, shape, 0.35, sources)
    marks[count // 2 : -1] &= count < 7
    assert check("tile-field", walls, marks, movement, (0, 8, 9, 21, np.inf)) > 0.4


def test_a_wave_counts_far_and_gives_up_in_corridors():
    marks = np.zeros((1, 16, 30_000), np.bool_)
    marks[0, 0, 0] = True
    found, share = run("tile-field", np.zeros_like(marks), marks)
    assert np.array_equal(found[0], np.add.outer(np.arange(16), np.arange(30_000)))
    snake = mv.generate("snake", 150).walls
    corner = marks[:, :1, : snake.size].reshape(1, 150, 150)
    assert (share, check("tile-field", snake[None], corner)) == (1, 0)


@pytest.mark.parametrize(
    "shape",
    [(1, 5000), (300, 17), (70, 63), (70, 64), (70, 65), (25, 200), (13, 14, 33), (5, 8, 130)],
)
def test_sweeps(shape):
    assert check("sweeps", *scatter(4, shape, 0.3 if len(shape) == 3 else 0.01)) > 0.4


def test_sweeps_finish_shelves_and_give_up_on_mazes():
    walls = np.tile(np.pad(np.ones((2, 10), np.bool_), 1), (9, 17))
    cells = np.argwhere(~walls)[::701]
    marks = np.zeros((len(cells), *walls.shape), np.bool_)
    marks[np.arange(len(cells)), *cells.T] = True
    assert check("sweeps", np.array([walls] * len(cells)), marks) == 1
    maze = mv.generate("prim", walls.shape)
    marks[0] = False
    marks[0, *maze.start] = True
    assert check("sweeps", maze.walls[None], marks[:1]) == 0


@pytest.mark.parametrize("movement", ["straight", "king"])
@pytest.mark.parametrize("shape", [(1, 1), (1, 300), (300, 1), (5, 7), (6, 32), (4, 65)])
def test_best_moves(shape, movement):
    walls, marks = scatter(9, shape, 0.3)
    fields = np.pad(expect(walls, marks, movement), ((0, 0), (1, 1), (1, 1)), constant_values=-1)
    found = mv.best_moves(walls, np.argwhere(marks)[:, 1:], movement=movement)
    for number, move in enumerate(pack(walls, movement=MOVEMENTS[movement]).moves):
        near = np.roll(fields, np.negative(move.delta), (1, 2))
        best = (near == fields - 1) & (near >= 0)
        assert np.array_equal(found[:, number], best[:, 1:-1, 1:-1])


@pytest.mark.parametrize("shape", [(1, 1), (1, 2), (1, 16), (32, 1), (3, 16), (14, 14), (32, 16)])
def test_diameters_of_small_grids(shape):
    others = [np.ones(shape, np.bool_), mv.generate("snake", shape).walls]
    walls = np.append(scatter(60, shape, 0.6)[0], others, axis=0)
    table = mv.distance_matrix(walls, np.argwhere(np.ones(shape)), **LENIENT)
    assert np.array_equal(mv.diameter(walls), table.max(axis=(1, 2)).clip(0))


@pytest.mark.parametrize("offset", [0, 1, 4])
@pytest.mark.parametrize("shape", [(30, 30), (17, 65), (70, 130)])
def test_out_may_have_any_address_and_a_source_on_a_wall_reaches_nothing(shape, offset):
    walls, marks = scatter(5, shape, 0.2)
    sources = np.argwhere(marks)[:, 1:]
    walls[2] |= marks[2]
    marks[2] = False
    block = np.full(4 * (walls.size + GUARD), 77, np.uint8)
    out = np.ndarray(walls.shape, np.int32, block, offset)
    mv.distance_field(walls, sources, out=out, **LENIENT)
    assert np.array_equal(out, expect(walls, marks))
    assert (np.delete(block, slice(offset, offset + out.nbytes)) == 77).all()


@pytest.mark.parametrize("limit", [np.float32(2), 2.5, np.inf, 10**400])
def test_a_limit_is_any_real_number(limit):
    found = mv.distance_field([[0] * 5], (0, 0), limit=limit)
    assert found.tolist() == [[steps if steps <= limit else -1 for steps in range(5)]]
