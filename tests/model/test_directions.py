"""Making maps with exits, move costs and wrap, and what is said about bad ones."""

import pickle

import numpy as np
import pytest

import mazevec as mv
from tests import explicit

FLOOR = np.zeros((3, 5), bool)
EXITS = np.ones((4, 3, 5), bool)
PRICES = np.full((4, 3, 5), 2.0)


def with_price(value, index=(2, 1, 3), prices=PRICES):
    prices = prices.copy()
    prices[index] = value
    return prices


@pytest.mark.usefixtures("either_engine")
@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            {"exits": EXITS[:3]},
            r"exits has shape \(3, 3, 5\).* 4 moves \(U, D, L, R\).*\(4, 3, 5\)",
        ),
        ({"exits": EXITS[:, :2]}, r"exits has shape \(4, 2, 5\)"),
        ({"exits": EXITS[0]}, r"a grid for each of the M moves"),
        ({"exits": [EXITS] * 2}, r"exits has shape \(2, 4, 3, 5\)"),
        ({"exits": np.ones((8, 3, 5), bool)}, "for diagonals, give a movement"),
        ({"exits": EXITS, "movement": "king"}, r"8 moves \(U, D, L, R, UL"),
        ({"exits": np.moveaxis(EXITS, 0, -1)}, r"np.moveaxis\(exits, -1, -3\)"),
        ({"exits": PRICES}, "exits must be boolean or 0 and 1, but holds 2.0"),
        ({"exits": np.full((4, 3, 5), "U")}, "exits must be boolean"),
        ({"exits": np.ma.masked_equal(EXITS, 1)}, "exits has masked cells"),
        (
            {"move_costs": EXITS},
            "move_costs must be real numbers, not bool; a mask is given as exits",
        ),
        ({"move_costs": with_price(0)}, r"the move L from the cell \(1, 3\) costs 0; .* above 0"),
        ({"move_costs": with_price(np.nan)}, "costs nan; .* inf to forbid the move"),
        ({"move_costs": with_price(-1)}, "costs -1"),
        ({"move_costs": with_price(1e200)}, "from 1e-100 to 1e.100"),
        ({"move_costs": PRICES, "costs": FLOOR + 2.0}, "cannot be combined with costs"),
        ({"move_costs": PRICES, "spacing": 2}, "cannot be combined with spacing"),
        ({"wrap": (0, 1)}, "wrap must be True or False"),
        ({"wrap": "rows"}, "wrap must be True or False"),
        ({"wrap": (True,) * 3}, "but a grid has 2 axes"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(mv.MazeError, match=message):
        mv.Map(FLOOR, **options)


def test_an_error_names_the_grid_of_a_stack_and_the_short_axis():
    with pytest.raises(mv.MazeError, match=r"^grid 1: in move_costs, the move D from .*\(0, 4\)"):
        mv.Map(move_costs=with_price(0, (1, 1, 0, 4), np.stack([PRICES] * 2)))
    with pytest.raises(mv.MazeError, match=r"the rows cannot wrap: .* at least 3 cells.* has 2"):
        mv.Map(FLOOR[:2], wrap=True)
    with pytest.raises(mv.MazeError, match="for a volume, give ndim=3"):
        mv.Map(move_costs=np.ones((6, 2, 3, 5)))
    with pytest.raises(mv.MazeError, match=r"np.moveaxis\(move_costs"):
        mv.Map(move_costs=np.ones((6, 7, 4)))
    assert mv.Map(FLOOR[:2], wrap=(False, True)).wrap == (False, True)


def test_a_call_may_change_the_corners_but_not_the_number_of_moves():
    grid_map = mv.Map([[0, 1], [1, 0]], exits=np.ones((8, 2, 2), bool), movement="octile")
    assert mv.least_cost(grid_map, (0, 0), (1, 1)) == np.inf
    assert mv.count_steps(grid_map, (0, 0), (1, 1), movement="king") == 1
    with pytest.raises(mv.MazeError, match="exits for 8 moves, but that movement has the 4"):
        mv.count_steps(grid_map, (0, 0), (1, 1), movement="straight")
    with pytest.raises(mv.MazeError, match="move_costs for 4 moves"):
        mv.Maze(mv.Map(move_costs=PRICES), movement="king")


def test_the_attributes_are_snapshots():
    exits, prices = EXITS.copy(), with_price(np.inf).astype(np.float32)
    grid_map = mv.Map(exits=exits, move_costs=prices, wrap=True)
    exits[...] = prices[...] = 0
    assert np.array_equal(grid_map.exits, EXITS)
    assert np.array_equal(grid_map.move_costs, with_price(np.inf))
    assert grid_map.move_costs.dtype == np.float64
    assert (grid_map.wrap, grid_map.costs, grid_map.walls.any()) == ((True, True), None, False)
    assert repr(grid_map) == "<Map 3x5 with exits and move costs, rows and cols wrap>"
    for array in (grid_map.exits, grid_map.move_costs):
        with pytest.raises(ValueError, match="WRITEABLE"):
            array.flags.writeable = True
    plain = mv.Map(FLOOR)
    assert (plain.exits, plain.move_costs, plain.wrap) == (None, None, (False, False))


@pytest.mark.parametrize("junk", [np.nan, 0, -9999])
def test_a_move_that_is_never_made_may_cost_anything(junk):
    walls = FLOOR.copy()
    walls[1, 1] = True
    exits = with_price(0, (3, 2, 2)) > 0
    prices = PRICES.copy()
    prices[:, 1, 1] = prices[1, 0, 1] = prices[0, 0] = prices[3, 2, 2] = junk
    expected = mv.cost_field(mv.Map(walls, exits=exits, move_costs=PRICES), (0, 0))
    for given in (walls, [walls, walls]):
        found = mv.cost_field(mv.Map(given, exits=exits, move_costs=prices), (0, 0))
        assert (found == expected).all()
    for options in ({"exits": exits, "wrap": True}, {}, {"exits": exits, "walls": [walls, FLOOR]}):
        with pytest.raises(mv.MazeError, match="a cost must be above 0"):
            mv.Map(**{"walls": walls, "move_costs": prices} | options)


def test_masked_move_costs_forbid_their_moves():
    masked = np.ma.masked_equal(with_price(-9999), -9999)
    assert mv.Map(move_costs=masked) == mv.Map(move_costs=with_price(np.inf))


def test_move_costs_of_one_are_steps_even_on_diagonals():
    grid_map = mv.Map(move_costs=np.ones((8, 3, 5)), movement="octile")
    assert mv.count_steps(grid_map, (0, 0), (2, 4)) == 4
    assert mv.distance_matrix(grid_map, [(0, 0)], [(2, 4)]).dtype == np.float64
    with pytest.raises(mv.MazeError, match="this map has move costs"):
        mv.count_steps(mv.Map(move_costs=PRICES), (0, 0), (2, 4))


def test_options_carry_over_to_a_new_map():
    first = mv.Map(FLOOR, exits=with_price(0) > 0, wrap=True)
    assert mv.Map(first, costs=FLOOR + 2.0) == mv.Map(
        FLOOR, FLOOR + 2.0, exits=first.exits, wrap=True
    )
    assert mv.Map(first, wrap=False) == mv.Map(FLOOR, exits=first.exits)
    assert mv.Map(first, exits=EXITS).exits.all()


def test_maps_that_differ_in_one_option_are_not_equal():
    maps = [
        mv.Map(FLOOR),
        mv.Map(FLOOR, wrap=True),
        mv.Map(FLOOR, wrap=(False, True)),
        mv.Map(exits=with_price(0) > 0),
        mv.Map(exits=with_price(0, (0, 1, 1)) > 0),
        mv.Map(move_costs=PRICES),
        mv.Map(move_costs=with_price(3)),
    ]
    assert np.array_equal([[one == other for one in maps] for other in maps], np.eye(len(maps)))


@pytest.mark.parametrize("seed", range(25))
def test_pickles(seed):
    rng = np.random.default_rng(seed)
    grid_map = explicit.random_map(rng, explicit.random_shape(rng), [(), (3,)][seed % 2])
    copy = pickle.loads(pickle.dumps(grid_map))
    assert copy == grid_map
    for name in ("exits", "move_costs", "wrap"):
        assert np.array_equal(getattr(copy, name), getattr(grid_map, name))


@pytest.mark.parametrize("function", [mv.regions, mv.diameter])
def test_regions_and_diameters_refuse_directions(function):
    for role, planes in (("exits", EXITS), ("move_costs", PRICES)):
        with pytest.raises(mv.MazeError, match=f"{function.__name__} needs .* it has {role}"):
            function(mv.Map(**{role: planes}))


@pytest.mark.parametrize(("movement", "ndim"), [("straight", 2), ("king", 2), ("octile", 3)])
def test_move_offsets_are_in_the_order_of_best_moves(movement, ndim):
    offsets = mv.move_offsets(movement, ndim)
    middle = np.ones(ndim, int)
    grid_map = mv.Map(np.zeros((3,) * ndim, bool), movement=movement, ndim=ndim)
    best = mv.best_moves(grid_map, middle + offsets)[:, :, *middle]
    assert np.array_equal(best, np.eye(len(offsets)))
