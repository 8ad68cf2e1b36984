"""What every strategy must guarantee, on each engine."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mazevec as mv
from mazevec.api.solving import search
from tests import oracle
from tests.engines import needs_core, on_each_engine

KINDS = ["empty", "random35", "rooms", "caves", "prim", "dfs", "braid", "snake"]
CLASSICS = ["bidirectional", "astar", "jps", "greedy"]
every = on_each_engine(mv.STRATEGIES)


def all_but(*names):
    return on_each_engine(name for name in mv.STRATEGIES if name not in names)


polynomial, scalable = all_but("exhaustive"), all_but("exhaustive", "dilation")


def check(maze, name, expected=None, **options):
    if expected is None:
        expected = oracle.steps(maze.walls, maze.start, maze.goal)
    counted = search(maze, name, **options).to_solution()
    traced = search(maze, name, path=True, **options).to_solution()
    assert counted.steps == traced.steps
    assert counted.path is counted.moves is None
    if mv.STRATEGIES[name].optimal or expected <= 0:
        assert traced.steps == expected
    assert traced.steps >= expected
    if expected < 0:
        assert traced.path is traced.moves is None
    else:
        oracle.assert_walkable(maze, traced)


@every
@given(maze=oracle.mazes(st.integers(1, 4), st.integers(1, 5)))
def test_tiny_grids(name, maze):
    check(maze, name)


@polynomial
@given(maze=oracle.mazes(st.integers(1, 20), st.sampled_from([1, 7, 63, 64, 65, 127, 128, 129])))
def test_widths_around_a_word(name, maze):
    check(maze, name)


@on_each_engine(["auto", "detour", "flat-queue", "jps", "wavefront", "frontier"])
@settings(max_examples=settings().max_examples // 2)
@given(maze=oracle.mazes(st.integers(60, 200), st.integers(60, 260)))
def test_grids_of_many_words(name, maze):
    check(maze, name)


@needs_core
@pytest.mark.parametrize("name", CLASSICS)
@given(maze=oracle.mazes(st.integers(1, 25), st.integers(1, 25)))
def test_plain_python_agrees(name, maze):
    plain, compiled = (search(maze, name, path=True, plain=p, watch=True) for p in (True, False))
    assert plain.to_solution() == compiled.to_solution()
    assert np.array_equal(plain.reached, compiled.reached)


@scalable
@pytest.mark.parametrize("kind", KINDS)
def test_families_from_every_side(name, kind):
    maze = mv.generate(kind, (97, 141), seed=3)
    expected = oracle.steps(maze.walls, maze.start, maze.goal)
    (a, b), (c, d) = maze.start, maze.goal
    check(maze, name, expected)
    check(mv.Maze(maze.walls.T, (d, c), (b, a)), name, expected)
    check(mv.Maze(maze.walls[:, ::-1], (a, 140 - b), (c, 140 - d)), name, expected)
    check(mv.generate(kind, (97, 141), seed=3, solvable=False), name, -1)


@every
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("S..#.\n##.#.\n.....\n.###G", 7),
        ("S#\n#G", -1),
        ("SG", 1),
        ("G\nS", 1),
        ("#S\nG#", -1),  # neighbours in memory only
        ("#" * 63 + "S\nG" + "#" * 63, -1),
        ("S...\n..#.\n.#G#\n..#.", -1),
        ("G...\n..#.\n.#S#\n..#.", -1),
    ],
)
def test_known_answers(name, text, expected):
    check(mv.parse(text), name, expected)


@every
@pytest.mark.parametrize("shape", [(1, 1), (3, 3)])
def test_start_is_goal_takes_no_search(name, shape):
    maze = mv.Maze(np.zeros(shape), (0, 0), (0, 0))
    check(maze, name, 0)
    assert mv.solve(maze, strategy=name, budget=0).expanded == 0


@every
def test_a_kernel_leaves_alone_the_rows_whose_start_is_their_goal(name):
    corridor, cells = np.zeros((1, 4)), [(0, col) for col in range(4)]
    for walls in (corridor, [corridor] * 4):
        assert mv.count_steps(walls, (0, 1), cells, strategy=name).tolist() == [1, 0, 1, 2]


@all_but("dilation")
@pytest.mark.parametrize("shape", [(1, 70_000), (70_000, 1)])
def test_corridor_longer_than_16_bits(name, shape):
    check(mv.Maze(np.zeros(shape, bool)), name, 69_999)


@every
def test_every_dtype_and_layout(name):
    base = np.array([[0, 0, 1, 0], [1, 0, 1, 0], [0, 0, 0, 0]])
    dtypes = [*"?bBhHiIlLefdgFO", ">i4", ">f8"]
    spaced = np.zeros((6, 8), bool)
    spaced[::2, ::2] = base
    grids = [base.astype(dtype) for dtype in dtypes]
    grids += [np.asfortranarray(base), spaced[::2, ::2], base[::-1, ::-1].copy()[::-1, ::-1]]
    grids.append((base * 255).astype(np.uint8).view(bool))  # as Pillow makes booleans
    for grid in grids:
        grid.flags.writeable = False
        check(mv.Maze(grid, (0, 0), (0, 3)), name, 7)


@every
def test_a_search_leaves_its_map_as_it_was(name):
    """A kernel never sees the caller's array, but it does share what a `Map` keeps."""
    walls = mv.generate("braid", 9).walls
    grid_map = mv.Map(walls)
    for endpoints in [((1, 1), (7, 7)), ((7, 1), (1, 7))] * 2:
        fresh = mv.solve(mv.Maze(walls, *endpoints), strategy=name, path=True)
        assert mv.solve(mv.Maze(grid_map, *endpoints), strategy=name, path=True) == fresh
        assert mv.solve(mv.Maze(grid_map, *endpoints), strategy="dijkstra").steps > 0
    assert grid_map == mv.Map(walls)


@scalable
@pytest.mark.parametrize("kind", ["random40", "dfs", "snake"])
def test_a_shared_map_changes_nothing(name, kind):
    whole = mv.generate(kind, (71, 133))
    free = np.argwhere(~whole.walls)
    rng = np.random.default_rng(0)
    for _ in range(30):
        first = rng.integers(len(free))
        second = (first + rng.choice([1, 3, 70, 2000])) % len(free)
        maze = mv.Maze(whole.map, free[first], free[second])
        alone = mv.Maze(whole.walls, maze.start, maze.goal)
        assert mv.solve(maze, strategy=name, path=True) == mv.solve(alone, strategy=name, path=True)


@every
@pytest.mark.parametrize("solvable", [True, False])
def test_budget_is_exact_and_never_means_no_path(name, solvable):
    maze = mv.generate("dfs", 21 if name in ("dilation", "exhaustive") else 101, solvable=solvable)
    found = mv.solve(maze, strategy=name)
    assert mv.solve(maze, strategy=name, budget=found.expanded) == found
    for budget in (0, found.expanded // 2, found.expanded - 1):
        with pytest.raises(mv.BudgetExceeded, match=mv.STRATEGIES[name].expanded_unit):
            mv.solve(maze, strategy=name, budget=budget)


@all_but("jps")
def test_reached_cells_hold_the_path_and_no_wall(name):
    maze = mv.generate("dfs", (15, 71))
    outcome = search(maze, name, path=True, watch=True)
    reached = outcome.reached
    assert reached[tuple(outcome.path.T)].all()
    assert not (reached & maze.walls).any()
