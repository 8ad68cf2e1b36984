"""Costs, volumes, several goals, movement and `read_map`, in each format that can hold them."""

import json

import numpy as np
import pytest

import mazevec as mv
from tests.formats.test_arrays import npy, npz

INF = np.inf
COSTS = [[1, 20, 3.5], [INF, 5, 6]]
VOLUME = np.array([[[0, 1, 0], [0, 0, 1]], [[1, 0, 0], [0, 1, 0]]], bool)


@pytest.fixture
def file(tmp_path):
    def save(content, name="m"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("1,20,3.5\ninf,5,6", {}),
        ("2 3\n1 20 3.5\n# 5 6", {}),
        ("1;20;3,5\nInf;5.0;6e0", {}),
        (",0,1,2\n0,1.0,20.0,3.5\n1,inf,5.0,6.0", {}),
        ("S 20 3.5\n-1 5 6", {"wall": -1, "goal": (1, 2)}),
        (json.dumps(COSTS), {}),
        (json.dumps({"costs": COSTS}), {}),
        (repr(np.array(COSTS)), {}),
        ('["1 20 3.5", "# 5 6"]', {}),
        (npy(COSTS), {}),
        (npy(np.float32([[1, 20, 3.5], [np.nan, 5, 6]])), {"wall": "nan"}),
        (npy([["1", "20", "3.5"], ["#", "5", "6"]]), {"start": (0, 0), "goal": (1, 2)}),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_costs(content, options):
    assert mv.parse(content, as_costs=True, **options) == mv.Maze(mv.Map(costs=COSTS))


def test_more_distinct_costs_than_there_are_stand_ins(file):
    costs = np.random.default_rng(0).uniform(1, 9, (80, 80))
    text = "\n".join(",".join(map(repr, row)) for row in costs.tolist())
    assert np.array_equal(mv.read_map(file(text), as_costs=True).costs, costs)


def test_the_costs_of_a_title_or_a_header_are_in_no_grid(file):
    text = "Level 12\n10 1\n" + "7.5\n" * 10 + "Level 13\n1 2\n11 12\n"
    assert [mv.solve(m).cost for m in mv.read_all(file(text), as_costs=True)] == [67.5, 12]


@pytest.mark.parametrize(
    "content", ["1 2\n3 4\n5 6", "1,inf\n1,1", "[[1, 2]]", npy([[1, 2]]), "S.3\n..G"]
)
def test_numbers_without_the_option_name_it(content):
    with pytest.raises(mv.MazeError, match="--as-costs"):
        mv.parse(content)


@pytest.mark.parametrize("content", ["1,1,1\n1,0,1", "1,1,1\n1,-2,1", npy([[1, 1], [1, np.nan]])])
def test_a_bad_cost_is_named_by_its_cell(content):
    with pytest.raises(mv.MazeError, match=r"the cell \(1, 1\) costs"):
        mv.parse(content, as_costs=True)


@pytest.mark.parametrize(
    "content",
    [
        "2 2 3\n010\n001\n\n100\n010\n\n0 0 0",
        "2 2 3\n0 1 0\n0 0 1\n1 0 0\n0 1 0",
        "Floor 0\nS#.\n..#\n\nFloor 1\n#..\n.#G",
        "2 2 3\nS#\n  #\n\n#\n #G",
        json.dumps(VOLUME.tolist()),
        json.dumps({"grid": [["S#.", "..#"], ["#..", ".#G"]]}),
        str(VOLUME.astype(int)),
        npy(VOLUME),
        npz(walls=[VOLUME], start=(0, 0, 0), goal=[(1, 1, 2)]),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_volumes(content):
    assert mv.parse(content, ndim=3) == mv.Maze(mv.Map(VOLUME, ndim=3))


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("2 2 3\nS..\n...\n\n...\n..G", {}, "line 1: .*--ndim 3"),
        ("3 2 2\nS.\n..\n..\n\n..\n..\n.G", {"ndim": 3}, "3 floors of 2 rows"),
        ("S.\n..\n\n.G", {"ndim": 3}, "line 4: this floor"),
        ("S.\n..\n\n..G\n...", {"ndim": 3}, "line 4: this row has 3 cells"),
        ("[[[0], [0]], [[0]]]", {"ndim": 3}, "floors differ"),
        (npy(VOLUME[0]), {"ndim": 3}, "three axes"),
        (npy([VOLUME]), {}, "--ndim 3"),
        (npy(VOLUME), {"ndim": 3, "start": (0, 0)}, "three integers"),
        ("S.G", {"start": (0, 0, 0)}, "pair of integers"),
        ("S.G", {"ndim": 4}, "ndim must be 2 or 3"),
        ("S.G", {"movement": "knight"}, "unknown movement"),
        ("S.G", {"movement": "king", "corners": "touch", "ndim": 3}, "two dimensions"),
        ("S.G\nS..", {"nearest": True}, "more than one start"),
        (npz(walls=VOLUME[0], start=(0, 0), goal=[(0, 2), (1, 1)]), {}, "--nearest"),
        (npz(walls=VOLUME[0], start=(0, 0), goal=[(0, 1), (1, 1)]), {"nearest": True}, "on a wall"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_refused(content, options, cause):
    with pytest.raises(mv.MazeError, match=cause):
        mv.parse(content, **options)


@pytest.mark.parametrize(
    ("content", "options", "goal"),
    [
        ("G#S..G\n......", {}, (0, 5)),
        ("G9S11G", {"as_costs": True}, (0, 5)),
        ('["G..S.G"]', {}, (0, 5)),
        ("G#S#G", {}, (0, 0)),
        ("G..S\n\n...G", {"ndim": 3}, (1, 0, 3)),
        (npy([[3, 0, 2, 3]]), {"start_mark": 2, "goal_mark": 3}, (0, 3)),
        (npz(walls=np.zeros((1, 5), bool), start=(0, 3), goals=[(0, 0), (0, 4)]), {}, (0, 4)),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_the_nearest_goal(content, options, goal):
    assert mv.parse(content, nearest=True, **options).goal == goal


def test_corners_and_pay_change_the_named_movement():
    maze = mv.parse("S2\n3G", movement="octile", corners="cut", pay="mean", as_costs=True)
    assert maze.map.movement == mv.Movement("euclidean", corners="cut", pay="mean")
    assert mv.parse("SG", movement=mv.Movement("unit")).map.movement == mv.Movement("unit")


@pytest.mark.parametrize(
    "content",
    [
        "#..\n..#",
        "#SS\nG.#",
        "2 3\n1 1 2 2\n100\n001",
        '{"grid": [[1, 0, 0], [0, 0, 1]], "start": [0, 1]}',
        "type octile\nheight 2\nwidth 3\nmap\n@..\n..T",
        b"P1 3 2\n1 0 0 0 0 1",
        npz(walls=[[1, 0, 0], [0, 0, 1]], end=(0, 2)),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_map_needs_no_ends(content, file):
    assert mv.read_map(file(content), movement="king") == mv.Map(
        [[1, 0, 0], [0, 0, 1]], movement="king"
    )


def test_several_grids_are_a_stacked_map(file):
    assert (
        mv.read_map(file(npy(VOLUME)))
        == mv.read_map(file("010\n001\n\n100\n010"))
        == mv.Map(VOLUME)
    )
    assert mv.read_map(file(npy(VOLUME[:1]))).shape == (1, 2, 3)
    assert mv.read_map(file("12\n34\n\n56\n78"), as_costs=True).costs[1].tolist() == [
        [5, 6],
        [7, 8],
    ]
    for text, cause in [("SG\n\nS.G", "differ in shape"), ("S.\n.G\n\nS.\n?G", "line 5")]:
        with pytest.raises(mv.MazeError, match=cause):
            mv.read_map(file(text))


def test_a_scenarios_mazes_share_a_map_that_keeps_what_is_prepared(file):
    file("type octile\nheight 1\nwidth 3\nmap\n...", "a.map")
    scenario = file("version 1\n" + "0 a.map 3 1 0 0 2 0 2\n" * 2)
    one, other = mv.read_all(scenario)
    assert one.walls is other.walls
    assert (one._grid.cache is not None, mv.parse("SG")._grid.cache) == (True, None)
    assert mv.read_map(scenario) == one.map


@pytest.mark.parametrize(
    ("options", "flag"),
    [
        ({"cell_size": 2}, "--cell-size"),
        ({"key": "grid"}, "--key"),
        ({"corners": "cut"}, "--corners"),
        ({"pay": "mean"}, "--pay"),
    ],
)
def test_an_option_that_applied_to_nothing_gets_a_note(options, flag):
    with pytest.warns(UserWarning, match=f"^{flag} applied to none"):
        mv.parse("SG", **options)


def test_one_input_is_enough_for_an_option(cli, file):
    file("SG", "a.txt"), file('{"g": ["SG"]}', "b.json")
    assert "--key applied to none" in cli("batch", "a.txt", "--key", "g").stderr
    assert (
        "--key applied to none"
        in cli("compare", "a.txt", "--key", "g", "--strategy", "queue").stderr
    )
    assert "note" not in cli("batch", "b.json", "a.txt", "--key", "g").stderr
    with pytest.warns(UserWarning, match="--movement applied to none"):
        list(mv.solve_many([mv.parse("SG")], movement="king"))


@pytest.mark.parametrize("row", ["S?.G", "S..B"])
def test_text_and_arrays_agree_on_what_is_refused(row):
    for content in (row, json.dumps([row]), npy([list(row)])):
        with pytest.raises(mv.MazeError):
            mv.parse(content)


def test_every_published_field_of_king_moves(data):
    path = data / "planning" / "mazes-32-king.npz"
    ground, published = mv.read_map(path, key="free", wall=0, movement="king"), np.load(path)
    fields = mv.distance_field(ground, nearest=published["goal"])
    assert np.array_equal(np.where(fields < 0, 1024, fields), published["distance"])


@pytest.mark.parametrize("wall", [[0, 7], (0.0, "7"), {0, 7}, np.array([0, 7]), ["0,7"]], ids=repr)
def test_a_list_is_several_symbols(wall):
    assert mv.parse("1 0 7\n1 1 1", wall=wall) == mv.parse("S##\n..G")


def test_a_list_may_hold_a_comma_and_is_neither_empty_nor_nested():
    assert mv.parse("S,X\n..G", wall=[",", "X"]) == mv.parse("S##\n..G")
    for wall, cause in [([], "empty"), ([(0, 0, 0)], r"not \(0, 0, 0\)")]:
        with pytest.raises(mv.MazeError, match=cause):
            mv.parse("SG", wall=wall)
