"""Best moves, every path and `check_masks` with exits, move costs, wrap and sets."""

import numpy as np
import pytest

import mazevec as mv
from tests.explicit import Graph, draw_case, random_endpoints, random_map

pytestmark = [
    pytest.mark.usefixtures("either_engine"),
    pytest.mark.filterwarnings("ignore:three axes are a stack"),  # of empty sets
]
LENIENT = {"on_wall": "unreachable"}
SMALL = (1, 2, 3, 4, 7, 9, 17)


def check_labels(rng, grid_map, graphs, kinds=(None, None)):
    shape = graphs[0].shape
    (start, starts), (goal, goals) = (random_endpoints(rng, shape, len(graphs), k) for k in kinds)
    moves = mv.best_moves(grid_map, goal, **LENIENT).reshape(-1, len(graphs[0].deltas), *shape)
    for found, graph, own in zip(moves, graphs, goals, strict=False):
        assert np.array_equal(found, graph.best_moves(own))
    masks = mv.path_mask(grid_map, start, goal, every=True, **LENIENT).reshape(-1, *shape)
    for found, graph, *endpoints in zip(masks, graphs, starts, goals, strict=False):
        assert np.array_equal(found, graph.every_path(*endpoints))


@pytest.mark.parametrize("first", range(0, 80, 20))
def test_best_moves_and_every_path(first):
    for seed in range(first, first + 20):
        check_labels(*draw_case(seed, 3, sides=SMALL))


@pytest.mark.parametrize(
    "options",
    [
        {"price": "none", "diagonal": (None, "avoid"), "exits": True, "wrap": False},
        {"price": "none", "diagonal": ("unit", "avoid"), "exits": False, "wrap": True},
        {"price": "move_costs", "diagonal": ("euclidean", "touch"), "wrap": False},
    ],
)
def test_large_grids(options):
    rng = np.random.default_rng(3)
    grid_map = random_map(rng, (150, 300), **options)
    check_labels(rng, grid_map, [Graph(grid_map)], ("cell", "cell"))


def test_a_move_onto_a_long_detour_is_never_best():
    """Row 1 leads only to the right, so the moves down to it add every number of steps."""
    exits = np.ones((4, 2, 600), bool)
    exits[[0, 2], 1] = False
    exits[0, 1, -1] = True
    exits[1, 0, ::2] = False
    for cols in (599, 600):
        grid_map = mv.Map(exits=exits[..., -cols:])
        assert not mv.best_moves(grid_map, (0, 0))[1].any()
    king = np.ones((8, 2, 600), bool)
    king[:, 1] = False
    king[3, 1] = king[0, 1, -1] = True
    grid_map = mv.Map(exits=king, movement="king")
    for goal in [(0, 0), (0, 1)]:
        assert np.array_equal(mv.best_moves(grid_map, goal), Graph(grid_map).best_moves(goal))


@pytest.mark.parametrize("barrier", [1000, 10**13])
@pytest.mark.parametrize("wrap", [False, True])
@pytest.mark.parametrize("shape", [(4, 40, 50), (2, 4, 20, 30)])
def test_fractional_move_costs_tie_exactly_where_their_integers_do(shape, wrap, barrier):
    costs = np.random.default_rng(0).integers(1000, 1004, shape)
    costs[..., [5, 15]] = barrier
    exact, rounded = (mv.Map(move_costs=costs / by, wrap=wrap) for by in (1, 1000))
    goal = (shape[-2] - 4, 10)
    face = np.zeros(shape[-2:], bool)
    face[::7, -9] = True
    for call in (
        lambda grid_map: mv.best_moves(grid_map, goal),
        lambda grid_map: mv.path_mask(grid_map, face, goal, every=True),
        lambda grid_map: mv.path_mask(grid_map, goal, face, every=True),
    ):
        assert np.array_equal(call(rounded), call(exact))


def test_integer_move_costs_never_tie_by_rounding():
    costs = np.full((4, 2, 2), 2.0**50)
    costs[1, 0, 0] += 1
    assert mv.best_moves(mv.Map(move_costs=costs), (1, 1))[:, 0, 0].tolist() == [0, 0, 0, 1]


@pytest.mark.parametrize("first", range(100, 160, 20))
def test_check_masks(first):
    seen = set()
    for seed in range(first, first + 20):
        rng, grid_map, graphs = draw_case(seed, 3, sides=SMALL)
        shape = graphs[0].shape
        (start, starts), (goal, goals) = (random_endpoints(rng, shape, 3) for _ in "sg")
        best = mv.path_mask(grid_map, start, goal, **LENIENT) | np.zeros((3, *shape), bool)
        noise = rng.random(best.shape)
        extra = best | ((noise < 0.1) & ~grid_map.walls)
        for masks in (best, extra, best & (noise < 0.8), ~grid_map.walls & (noise < 0.8)):
            found = mv.check_masks(grid_map, start, goal, masks, **LENIENT)
            expected = list(map(Graph.judge_mask, graphs, starts, goals, masks))
            assert list(zip(found.valid, found.optimal, found.correct, strict=True)) == expected
            seen.update(expected)
    assert len(seen) == 4


@pytest.mark.parametrize("movement", ["straight", "octile"])
def test_a_mask_must_include_a_cell_of_a_set(movement):
    right = np.array([[0, 0, 0, 1], [0, 0, 0, 1]], bool)
    masks = [
        [[0, 1, 1, 1], [0, 0, 0, 0]],
        [[0, 1, 1, 0], [0, 0, 0, 0]],
        [[0, 1, 1, 1], [0, 0, 0, 1]],
        [[0, 0, 0, 0], [0, 0, 0, 0]],
        [[1, 0, 0, 0], [0, 0, 0, 0]],
        [[0, 0, 0, 1], [0, 0, 0, 0]],
    ]
    found = mv.check_masks(np.zeros((2, 4)), (0, 0), right, masks, movement=movement)
    assert found.valid.tolist() == [1, 0, 1, 0, 0, 0]
    assert found.correct.tolist() == [1, 0, 0, 0, 0, 0]
    found = mv.check_masks([[0, 0, 1, 0]] * 2, (0, 0), right, masks, movement=movement)
    assert found.correct.tolist() == [0, 0, 0, 1, 1, 0]


def test_check_masks_refuses_a_set_that_is_all_walls():
    walls = np.eye(3, dtype=bool)
    with pytest.raises(mv.MazeError, match="goal is a mask whose true cells are all on walls"):
        mv.check_masks(walls, (0, 1), walls, ~walls)


@pytest.mark.parametrize("movement", ["straight", "king"])
@pytest.mark.parametrize("wrap", [False, True])
def test_our_own_path_is_optimal_beside_huge_move_costs(movement, wrap):
    rng = np.random.default_rng(1)
    planes = (100, len(mv.move_offsets(movement)), 9, 9)
    costs = rng.choice([1, 2, 3, 1e20, 1e20, 1e20, np.inf], planes)
    grid_map = mv.Map(move_costs=costs, movement=movement, wrap=wrap)
    rows = np.indices((9, 9))[0]
    for endpoints in [
        ((0, 0), (5, 5)),
        ((0, 0), rows == 5),
        (rows < 2, (5, 5)),
        (rows < 2, rows > 4),
    ]:
        masks = mv.path_mask(grid_map, *endpoints)
        assert mv.check_masks(grid_map, *endpoints, masks).correct.all()
