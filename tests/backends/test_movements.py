"""The contract over every movement, corner rule, rule for paying and dimension."""

import os

import numpy as np
import pytest

import mazevec as mv
from mazevec.api.solving import search
from mazevec.model.maze import grid_of
from mazevec.planning.strategies import list_supporting
from tests import oracle

MAPS = int(os.environ.get("MAZEVEC_EXAMPLES", "100")) // 8
every_kind = pytest.mark.parametrize("rules", oracle.list_rules(), ids=oracle.name_rules)


def random_maps(rules, count, max_side):
    rng = np.random.default_rng(0)
    for _ in range(count):
        shape = rng.integers(1, max_side[rules[0]], rules[0], endpoint=True)
        grid_map = oracle.random_map(rng, rules, shape)
        yield grid_map, rng.choice(np.argwhere(~grid_map.walls), 4)


def check(maze, name, best, **options):
    counted, traced = (search(maze, name, path=p, **options).to_solution() for p in (False, True))
    assert counted.path is None
    assert (counted.steps, counted.cost) == (traced.steps, traced.cost)
    if mv.STRATEGIES[name].optimal or best == np.inf:
        assert traced.cost == pytest.approx(best, rel=1e-12, abs=0)
    if best == np.inf:
        assert (traced.steps, traced.path) == (-1, None)
    else:
        oracle.assert_priced(maze, traced)
    return traced


@every_kind
def test_every_strategy_that_supports_the_map(rules):
    for grid_map, (start, *goals) in random_maps(rules, MAPS, {2: 14, 3: 5}):
        field = oracle.costs(grid_map, [start])
        for goal in goals:
            maze, best = mv.Maze(grid_map, start, goal), field[tuple(goal)]
            for name in sorted({*list_supporting(grid_of(maze).rules)} - {"exhaustive"}):
                verdict = mv.check_path(maze, (found := check(maze, name, best)).moves)
                assert verdict.valid == (best < np.inf)
                assert verdict.optimal or not (verdict.valid and mv.STRATEGIES[name].optimal)
                assert verdict.cost == pytest.approx(found.cost, rel=1e-12)
                if name in ("auto", "astar", "greedy", "bidirectional", "jps"):
                    in_python = check(maze, name, best, plain=True)
                    assert in_python == found or name == "auto"


@every_kind
def test_the_tuned_kernels_on_grids_of_many_words(rules):
    for grid_map, (start, *goals) in random_maps(rules, MAPS // 3, {2: 150, 3: 16}):
        field = oracle.costs(grid_map, [start])
        np.testing.assert_allclose(mv.cost_field(grid_map, start), field, 1e-12)
        for goal in goals:
            check(mv.Maze(grid_map, start, goal), "auto", field[tuple(goal)])


@every_kind
@pytest.mark.usefixtures("either_engine")
def test_the_array_calls(rules):
    rng, options = np.random.default_rng(1), {"on_wall": "unreachable", "workers": 2}
    shape = (9, 11) if rules[0] == 2 else (3, 4, 5)
    stack = oracle.random_map(rng, rules, shape, (12,))
    paid = [None] * 12 if stack.costs is None else stack.costs
    maps = [
        mv.Map(*arrays, movement=stack.movement, ndim=rules[0])
        for arrays in zip(stack.walls, paid, strict=True)
    ]
    starts, goals = (oracle.random_cells(rng, shape, 12) for _ in range(2))
    starts[6:] = starts[0]
    for given, each in ((stack, maps), (maps[0], maps[:1] * 12)):
        fields = np.array(list(map(oracle.costs, each, starts[:, None])))
        best = fields[np.arange(12), *goals.T]
        np.testing.assert_allclose(mv.cost_field(given, starts, **options), fields, 1e-12)
        np.testing.assert_allclose(mv.least_cost(given, starts, goals, **options), best, 1e-12)
        if rules[2] or rules[1].diagonal == "euclidean":
            for call, endpoints in (
                (mv.count_steps, [starts, goals]),
                (mv.distance_field, [starts]),
            ):
                with pytest.raises(mv.MazeError, match="least_cost or cost_field"):
                    call(given, *endpoints, **options)
        else:
            steps = mv.count_steps(given, starts, goals, **options)
            assert np.array_equal(steps, np.nan_to_num(best, posinf=-1))
            found = mv.distance_field(given, starts, **options)
            assert np.array_equal(found, np.nan_to_num(fields, posinf=-1))
    masks = rng.random(stack.shape) < 0.03
    nearest = list(map(oracle.costs, maps, map(np.argwhere, masks)))
    np.testing.assert_allclose(mv.cost_field(stack, nearest=masks, **options), nearest, 1e-12)


@every_kind
def test_an_unsupported_map_names_the_strategies_that_support_it(rules):
    grid_map = oracle.random_map(np.random.default_rng(0), rules, (4,) * rules[0])
    maze = mv.Maze(grid_map, *[(0,) * rules[0]] * 2)
    able = list_supporting(grid_of(maze).rules)
    assert {"auto", "dijkstra", "astar", "greedy", "bidirectional"} <= {*able}
    for name in mv.STRATEGIES.keys() - able:
        with pytest.raises(mv.MazeError, match=f"{name} cannot .* these can: {', '.join(able)}$"):
            mv.solve(maze, strategy=name)


@every_kind
def test_budgets_are_exact(rules):
    rng, shape = np.random.default_rng(2), (40, 40) if rules[0] == 2 else (6, 6, 6)
    walls = rng.random(shape) < 0.15
    walls.flat[[0, -1]] = False
    paid = rng.integers(1, 10, shape) if rules[2] else None
    maze = mv.Maze(mv.Map(walls, paid, movement=rules[1], ndim=rules[0]))
    for name in sorted({*list_supporting(grid_of(maze).rules)} - {"exhaustive"}):
        found = mv.solve(maze, strategy=name)
        assert mv.solve(maze, strategy=name, budget=found.expanded) == found
        with pytest.raises(mv.BudgetExceeded):
            mv.solve(maze, strategy=name, budget=found.expanded - 1)


@pytest.mark.parametrize("diagonal", ["unit", "euclidean"])
@pytest.mark.parametrize("corners", ["avoid", "touch", "cut"])
@pytest.mark.parametrize("kind", ["random3", "random20", "random40", "rooms", "caves", "braid"])
def test_diagonals_on_every_family(diagonal, corners, kind):
    """The oracle is too slow for these, so use `dijkstra` and the fields, which it checks above."""
    walls, rng = mv.generate(kind, (131, 192)).walls, np.random.default_rng(3)
    grid_map = mv.Map(walls, movement=mv.Movement(diagonal, corners=corners))
    for start in rng.choice(np.argwhere(~walls), 3):
        field = mv.cost_field(grid_map, start)
        for goal in rng.choice(np.argwhere(~walls), MAPS):
            maze = mv.Maze(grid_map, start, goal)
            found = mv.solve(maze, path=True)
            assert found.cost == mv.solve(maze, strategy="jps").cost == field[tuple(goal)]
            assert mv.check_path(maze, found.path).cost == found.cost
    assert mv.solve(maze, strategy="dijkstra").cost == found.cost


@pytest.mark.parametrize("movement", ["octile", "king"])
@pytest.mark.parametrize("shape", [(5, 3000), (3000, 5), (1500, 1300)])
def test_jumps_longer_than_one_leg(movement, shape):
    short, long = sorted(side - 1 for side in shape)
    best = long + short * (2**0.5 - 1) * (movement == "octile")
    corners = (0, 0), np.subtract(shape, 1)
    for endpoints in (corners, corners[::-1]):
        check(mv.Maze(np.zeros(shape, bool), *endpoints, movement=movement), "auto", best)


@pytest.mark.parametrize("density", [0, 0.3, 0.55, 0.67])
@pytest.mark.parametrize("shape", [(9, 11, 16), (6, 7, 64), (5, 6, 150), (1, 20, 70), (20, 1, 70)])
def test_fields_in_volumes_with_long_rows(shape, density):
    rng = np.random.default_rng(4)
    grid_map = mv.Map(rng.random(shape) < density, ndim=3)
    sources = rng.choice(np.argwhere(~grid_map.walls), 3)
    expected = [oracle.costs(grid_map, [source]) for source in sources]
    assert np.array_equal(mv.cost_field(grid_map, sources), expected)


@pytest.mark.parametrize("movement", ["straight", "octile", mv.Movement(pay="mean")])
@pytest.mark.parametrize("orders", [1, 3, 10])
def test_costs_that_overflow_the_ring_and_then_the_heap(movement, orders):
    rng = np.random.default_rng(5)
    grid_map = mv.Map(costs=1e-4 * 10 ** rng.uniform(0, orders, (150, 150)), movement=movement)
    for sources in ([(3, 4)], np.argwhere(rng.random(grid_map.shape) < 0.2)):
        mask = np.zeros(grid_map.shape, bool)
        mask[*np.transpose(sources)] = True
        field = oracle.costs(grid_map, sources)
        np.testing.assert_allclose(mv.cost_field(grid_map, nearest=mask), field, 1e-12)
    for start, goal in oracle.random_cells(rng, grid_map.shape, 2 * MAPS).reshape(-1, 2, 2):
        check(mv.Maze(grid_map, start, goal), "auto", mv.cost_field(grid_map, start)[*goal])
