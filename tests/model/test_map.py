import pickle
import tracemalloc
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import mazevec as mv
from mazevec import native
from mazevec.model import masks


def test_is_a_snapshot():
    walls, costs = np.array([[0, 1, 0]]), np.array([[1, 0, np.inf]], np.float32)
    grid_map = mv.Map(walls, costs, movement="king")
    assert costs.tolist() == [[1, 0, np.inf]]
    walls[:], costs[:] = 1, 5
    assert grid_map.walls.tolist() == [[False, True, True]]
    assert (grid_map.costs.tolist(), grid_map.costs.dtype) == ([[1, np.inf, np.inf]], np.float64)
    assert (grid_map.shape, grid_map.movement) == ((1, 3), mv.Movement("unit", corners="cut"))
    for array in (grid_map.walls, grid_map.costs):
        with pytest.raises(ValueError, match="WRITEABLE"):
            array.flags.writeable = True
    assert mv.Map(walls).costs is None


def test_mazes_share_their_map(tmp_path):
    grid_map = mv.Map(np.zeros((3, 4)))
    one, other = mv.Maze(grid_map), mv.Maze(grid_map, (1, 1))
    assert one.map is grid_map
    assert one.walls is other.walls is grid_map.walls
    assert mv.Maze(grid_map, movement="king").map == mv.Map(grid_map, movement="king") != grid_map
    one, other = pickle.loads(pickle.dumps([one, other]))
    assert one.walls is other.walls

    (tmp_path / "z.map").write_text("type octile\nheight 1\nwidth 3\nmap\n...\n")
    (tmp_path / "z.scen").write_text("version 1\n" + "0 z.map 3 1 0 0 2 0 2\n" * 2)
    one, other = mv.read_all(tmp_path / "z.scen")
    assert one.walls is other.walls


def test_a_map_keeps_its_workspace_and_a_single_maze_does_not():
    walls = mv.generate("dfs", 301).walls
    endpoints = (1, 1), (299, 299)
    mv.solve(mv.Maze(walls, *endpoints))
    for maze, keeps in (
        (mv.Maze(walls, *endpoints), False),
        (mv.Maze(mv.Map(walls), *endpoints), True),
    ):
        if keeps and native.core:
            native.core.free_spares()  # or the map would take over the last search's
        tracemalloc.start()
        mv.solve(maze)
        held = tracemalloc.get_traced_memory()[0]
        tracemalloc.stop()
        assert (held > walls.size) == keeps


@pytest.mark.usefixtures("either_engine")
@pytest.mark.parametrize("options", [{}, {"movement": "octile"}, {"costs": np.full((90, 90), 2)}])
def test_threads_and_pickles(options):
    grid_map = mv.Map(mv.generate("random35", 90).walls, **options)
    pairs = np.random.default_rng(0).choice(np.argwhere(~grid_map.walls), (100, 2))
    copy = pickle.loads(pickle.dumps(grid_map))
    assert (copy, hash(copy)) == (grid_map, hash(grid_map))
    with ThreadPoolExecutor(4) as threads:
        found = list(
            threads.map(lambda endpoints: mv.solve(mv.Maze(grid_map, *endpoints), path=True), pairs)
        )
    assert found == [mv.solve(mv.Maze(copy, *endpoints), path=True) for endpoints in pairs]


@pytest.mark.usefixtures("scipy_engine")
@pytest.mark.parametrize("side", [2, 1100])
def test_packing_uses_nothing_that_numpy_is_retiring(monkeypatch, side):
    class Fixed(np.ndarray):
        def resize(self, *arguments, **options):
            raise AssertionError

    packed, pack = [], masks._pack_octets
    monkeypatch.setattr(masks, "_pack_octets", lambda *a: packed.append(1) or pack(*a).view(Fixed))
    with warnings.catch_warnings(action="error"):
        assert mv.Map(np.eye(side, dtype=bool)).walls.sum() == side
    assert packed


def test_a_volume():
    maze = mv.Maze(mv.Map([[[0, 1]], [[0, 0]]], ndim=3))
    assert (str(maze), maze.goal) == ("S#\n\n.G", (1, 0, 1))
    assert mv.solve(maze, path=True).moves == "BR"
    assert mv.solve(mv.Maze(maze.map, movement="king"), path=True).moves == "(BR)"


def test_costs_of_one_are_steps():
    assert mv.count_steps(mv.Map(costs=[[1, 1], [np.inf, 1]]), (0, 0), (1, 1)) == 2


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "walls, costs or move_costs"),
        ({"costs": [[1, 1], [0, 1]]}, r"cell \(1, 0\) costs 0; .* above 0"),
        ({"costs": [[1, -2]]}, r"cell \(0, 1\) costs -2"),
        ({"costs": [[1, -np.inf]]}, r"cell \(0, 1\) costs -inf"),
        ({"costs": [[[1, 1]], [[1, np.nan]]]}, r"grid 1: the cell \(0, 1\) costs nan"),
        ({"costs": [[[1, 1]], [[1, np.nan]]], "ndim": 3}, r"^the cell \(1, 0, 1\)"),
        ({"costs": [[1, 1e308]]}, r"costs 1e\+308; .* to 1e\+100"),
        ({"costs": [[True]]}, "a mask is given as walls"),
        ({"costs": [[1, "a"]]}, "must be numbers"),
        ({"costs": [[1]], "walls": [[0, 0]]}, "shape"),
        ({"walls": [[0, 5]]}, r"Map\(costs=grid\)"),
        ({"walls": [[0]], "ndim": 3}, "three axes"),
        ({"walls": [[0]], "ndim": 4}, "ndim must be 2 or 3"),
        ({"walls": [[0]], "movement": "diagonal"}, "straight, octile, king"),
        (
            {"walls": [[[0]]], "ndim": 3, "movement": mv.Movement("unit", corners="touch")},
            "two dimensions",
        ),
    ],
)
def test_bad_input_names_its_cause(options, cause):
    with pytest.raises(mv.MazeError, match=cause):
        mv.Map(**options)


def test_bad_movements_and_mazes():
    with pytest.raises(mv.MazeError, match="diagonal must be None, 'unit' or 'euclidean'"):
        mv.Movement(True)
    with pytest.raises(mv.MazeError, match="stack of 2"):
        mv.Maze(mv.Map(np.zeros((2, 2, 2))))
    with pytest.raises(mv.MazeError, match="three integers"):
        mv.Maze(mv.Map(np.zeros((2, 2, 2)), ndim=3), (0, 0))


@pytest.mark.usefixtures("either_engine")
@pytest.mark.parametrize("dtype", ["f4", "f8", ">f8"])
@pytest.mark.parametrize("cols", [1, 63, 512, 1025])
def test_costs_are_copied_and_checked_whatever_their_number(cols, dtype):
    given = np.random.default_rng(0).uniform(1, 9, (4, cols)).astype(dtype)
    given[2, ::3] = np.inf
    walls = np.zeros(given.shape, bool)
    walls[3, -1] = True
    for costs, mask in ((given, walls), (given[::-1], walls[::-1]), (given.T, walls.T)):
        grid_map = mv.Map(mask, costs)
        assert np.array_equal(grid_map.costs, np.where(mask, np.inf, costs))
        assert np.array_equal(grid_map.walls, mask | (costs == np.inf))
        assert not np.shares_memory(grid_map.costs, given)
    for bad in (np.nan, -np.nan, -np.inf, -1, -0.0, 0):
        given[3, -1] = bad
        assert mv.Map(walls, given) == mv.Map(grid_map.walls.T, grid_map.costs.T)
        with pytest.raises(mv.MazeError, match=rf"the cell \(3, {cols - 1}\) costs"):
            mv.Map(costs=given)


@pytest.mark.usefixtures("either_engine")
@pytest.mark.parametrize("writeable", [True, False])
@pytest.mark.parametrize("layers", [0, 2])
def test_the_given_costs_are_left_as_they_were(layers, writeable):
    given = np.full((layers, 3, 3), 2.0)
    given.flags.writeable = writeable
    assert mv.Map(costs=given).costs.shape == given.shape
    assert given.flags.writeable == writeable


@pytest.mark.skipif(np.finfo(np.longdouble).maxexp <= 1024, reason="longdouble is float64 here")
@pytest.mark.usefixtures("either_engine")
def test_a_cost_beyond_float64_is_an_error_and_not_a_wall():
    costs = np.array([["1", "1e400", "inf"]], np.longdouble)
    with pytest.raises(mv.MazeError, match=r"the cell \(0, 1\) costs 1e\+400"):
        mv.Map(costs=costs)
    assert mv.Map([[0, 1, 0]], costs).costs.tolist() == [[1, np.inf, np.inf]]
