"""The label calls: shapes, refusals, ranges on threads, and grids too large for a full table."""

import pickle

import numpy as np
import pytest

import mazevec as mv
from mazevec.generators import KINDS
from mazevec.pipeline.operations import base, matrices, regions
from mazevec.pipeline.ranges import Pace
from tests import oracle

pytestmark = pytest.mark.usefixtures("either_engine")
LENIENT = {"on_wall": "unreachable"}
WALLS = np.array([[0, 1, 0], [0, 0, 0]])
TWO_ENDPOINTS = [mv.count_steps, mv.find_paths, mv.path_mask, mv.distance_matrix]


def test_shapes_for_one_grid():
    found = mv.find_paths(WALLS, (0, 0), (0, 2))
    assert (len(found), found.offsets.tolist(), found[-1].shape) == (1, [0, 5], (5, 2))
    assert (found.cells.dtype, found.steps.dtype, found.cost.dtype) == ("i4", "i8", "f8")
    assert np.array_equal(pickle.loads(pickle.dumps(found))[0], found.cells)
    with pytest.raises(IndexError):
        found[1]
    assert np.array_equal(mv.path_mask(WALLS, (0, 0), (0, 2)), WALLS == 0)
    assert mv.best_moves(WALLS, (0, 0)).shape == (4, 2, 3)
    assert mv.best_moves(WALLS, [(0, 0)], movement="octile").shape == (1, 8, 2, 3)
    verdict = mv.check_masks(WALLS, (0, 0), (0, 2), 1 - WALLS)
    assert verdict.valid is verdict.optimal is True
    assert not mv.check_masks(WALLS, (0, 0), (0, 2), WALLS)
    assert type(mv.diameter(WALLS)) is int
    assert (mv.diameter([[1]]), mv.regions([[1]]).tolist()) == (0, [[0]])
    assert mv.distance_matrix(mv.Map(costs=np.ones((2, 2))), [(0, 0)]).dtype == float


@pytest.mark.parametrize(("walls", "endpoints"), [(WALLS, []), (np.zeros((0, 2, 3)), (0, 0))])
def test_nothing_to_do(walls, endpoints):
    found = mv.find_paths(walls, endpoints, endpoints)
    assert (found.cells.shape, found.offsets.tolist(), list(found)) == ((0, 2), [0], [])
    assert mv.path_mask(walls, endpoints, endpoints, every=True).shape == (0, 2, 3)
    assert mv.best_moves(walls, endpoints).shape == (0, 4, 2, 3)
    assert mv.check_masks(walls, endpoints, endpoints, WALLS).valid.shape == (0,)
    assert mv.distance_matrix(walls, endpoints).size == 0
    assert mv.regions(walls).shape == walls.shape
    assert np.shape(mv.diameter(walls)) == walls.shape[:-2]


@pytest.mark.parametrize("kind", [np.asarray, np.asfortranarray, mv.Map])
def test_ranges_and_threads_change_nothing(monkeypatch, kind, pools):
    rng = np.random.default_rng(0)
    walls = rng.random((50, 9, 11)) < 0.25
    starts, goals = (oracle.random_cells(rng, (9, 11), 50) for _ in range(2))

    def label(walls, **options):
        both = options | LENIENT
        return (
            mv.find_paths(walls, starts, goals, **both).cells,
            one := mv.path_mask(walls, starts, goals, **both),
            mv.path_mask(walls, starts, goals, every=True, **both),
            mv.best_moves(walls, goals, **both),
            mv.check_masks(walls, starts, goals, np.asfortranarray(one), **both).optimal,
            mv.distance_matrix(walls, starts[:12], **both),
            mv.regions(walls, **options),
            mv.diameter(walls, **options),
        )

    whole = label(walls, workers=1)
    monkeypatch.setattr(matrices, "_TASK_CELLS", 900)
    for operation in (regions.Regions, regions.Diameters):
        monkeypatch.setattr(operation, "pace", Pace(900))
    monkeypatch.setattr(base.Operation, "pace", Pace(300))
    assert all(map(np.array_equal, label(kind(walls), workers=2), whole))
    assert pools == [1] * 8


@pytest.mark.parametrize("kind", KINDS)
def test_larger_grids(kind):
    walls, rng = mv.generate(kind, (45, 140)).walls, np.random.default_rng(0)
    cells = np.r_[
        oracle.random_cells(rng, walls.shape, 16), [(0, 63), (44, 64), (1, 127), (9, 139)]
    ]
    fields = np.array([oracle.distances(walls, [cell]) for cell in cells])
    table = fields[:, *cells.T]
    assert np.array_equal(mv.distance_matrix(walls, cells, **LENIENT), table)
    found = mv.distance_matrix([walls[::-1], walls], cells, cells[:2], **LENIENT)
    assert np.array_equal(found[1], table[:, :2])
    start = cells[table.argmax() // len(cells)]
    for grid_map in (walls, [walls] * len(cells)):
        found = mv.find_paths(grid_map, start, cells, **LENIENT)
        assert np.array_equal(found.steps, table[table.argmax() // len(cells)])
        for k in np.flatnonzero(found.steps >= 0):
            assert mv.check_path(mv.Maze(walls, start, cells[k]), found[k]).optimal
    moves = mv.best_moves(walls, start)
    field = np.pad(oracle.distances(walls, [start]), 1, constant_values=-1)
    near = field[:-2, 1:-1], field[2:, 1:-1], field[1:-1, :-2], field[1:-1, 2:]
    assert np.array_equal(moves, (near == field[1:-1, 1:-1] - 1) & (np.array(near) >= 0))


def test_diameters_are_exact_where_two_sweeps_are_not():
    walls = np.random.default_rng(0).random((400, 10, 10)) < 0.25
    cells = np.argwhere(np.ones((10, 10)))
    table = mv.distance_matrix(walls, cells, **LENIENT)
    each = np.arange(len(walls))
    first = (table >= 0).sum(axis=2).argmax(axis=1)
    swept = table[each, table[each, first].argmax(axis=1)].max(axis=1)
    assert np.array_equal(mv.diameter(walls), table.max(axis=(1, 2)))
    wide = np.pad(walls, ((0, 0), (0, 0), (0, 30)), constant_values=True)  # too wide for `reaches`
    found = mv.diameter(wide)
    assert np.array_equal(found, table.max(axis=(1, 2)))
    assert (found > swept).any()


def test_the_diameter_of_a_ring_and_of_many_rooms():
    assert mv.diameter(np.pad(np.ones((18, 68)), 1)) == 19 + 69
    assert mv.diameter(np.tile(np.pad(np.zeros((4, 5)), 1, constant_values=1), (20, 20))) == 7


def test_rounding_neither_loses_a_long_path_nor_joins_near_ties():
    costs = np.full((2, 20_000), 0.1)
    costs[1] += 1e-6
    grid_map, endpoints = mv.Map(costs=costs), ((0, 0), (1, 19_999))
    mask = mv.path_mask(grid_map, *endpoints, every=True)
    assert mask.sum(axis=1).tolist() == [20_000, 1]
    assert mv.check_masks(grid_map, *endpoints, mask).optimal


@pytest.mark.parametrize("pay", ["entered", "mean"])
@pytest.mark.parametrize(("floor", "penalty"), [(1, 1e15), (1.1, 2e12)])
def test_a_huge_cost_hides_no_detour(floor, penalty, pay):
    costs = np.full((100, 100), float(floor))
    costs[:, 50] = penalty
    grid_map, endpoints = mv.Map(costs=costs, movement=mv.Movement(pay=pay)), ((0, 0), (0, 99))
    straight = np.zeros((100, 100), bool)
    straight[0] = True
    detour = straight.copy()
    detour[0, 2], detour[1, 1:4] = False, True
    assert mv.check_masks(grid_map, *endpoints, [straight, detour]).optimal.tolist() == [
        True,
        False,
    ]
    assert np.array_equal(mv.path_mask(grid_map, *endpoints, every=True), straight)


def test_integer_costs_tie_exactly_alone_and_in_a_stack():
    costs = np.array([[1, 2, 1e15, 1], [1, 1, 1e15, 1], [1, 1, 1e15, 1]])
    grid_map = mv.Map(costs=[costs, costs + 0.1], movement="king")
    moves = mv.best_moves(grid_map, (0, 3))[0, :, 1, 0]
    assert np.flatnonzero(moves).tolist() == [3, 7]  # R and DR, but not UR


def test_bad_arguments_are_named():
    with pytest.raises(mv.MazeError, match="movement='king'"):
        mv.Map(WALLS, "king")
    paths = mv.find_paths(WALLS, (0, 0), (0, 0))
    for index in (np.s_[:1], np.ones(2, bool)):
        with pytest.raises(TypeError, match="one integer"):
            paths[index]


@pytest.mark.parametrize("call", TWO_ENDPOINTS)
def test_most_endpoints_on_walls_suggest_an_inverted_mask(call):
    starts, goals = [(0, 0), (1, 0), (1, 1)], [(0, 2), (1, 2), (0, 1)]
    for walls in (1 - WALLS, [1 - WALLS] * 3, mv.Map([1 - WALLS] * 3)):
        with pytest.raises(mv.MazeError, match=r"\(0, 0\) is on a wall.* inverted") as caught:
            call(walls, starts, goals)
        assert "unreachable" not in str(caught.value)
    with pytest.raises(mv.MazeError, match=r"item 2: \w+ \(0, 1\) is on a wall; on_wall="):
        call(WALLS, starts, goals)


def test_fields_suggest_an_inverted_mask_too():
    for endpoints in ({"source": [(0, 0), (1, 1)]}, {"nearest": 1 - WALLS}):
        with pytest.raises(mv.MazeError, match="inverted"):
            mv.distance_field(1 - WALLS, **endpoints)


@pytest.mark.parametrize(
    ("call", "arguments", "cause"),
    [
        (mv.find_paths, ([(0, 0)] * 2, [(0, 0)] * 3), "2 starts but 3 goals"),
        (mv.best_moves, ((2, 0),), "outside"),
        (mv.check_masks, ((0, 0), (0, 0), WALLS * 0.7), "masks must be boolean"),
        (mv.check_masks, ((0, 0), (0, 0), WALLS.T), "masks has shape"),
        (mv.check_masks, ([(0, 0)] * 2, (0, 0), [WALLS] * 3), r"call for \(2, 2, 3\)"),
        (mv.distance_matrix, ([[(0, 0)]],), "source must be integers"),
        (mv.distance_matrix, ([(0, 0)], [(0, 0), (0, 3)]), "item 1: target .* outside"),
    ],
)
def test_refusals(call, arguments, cause):
    with pytest.raises(mv.MazeError, match=cause):
        call(WALLS, *arguments)
