import json
import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import mazevec as mv
from mazevec.batch import labels

STORED = Path(__file__).parents[1] / "stored" / "labels-1"
LENIENT = {"on_wall": "unreachable"}


@pytest.fixture(autouse=True)
def _small_ranges(monkeypatch):
    monkeypatch.setattr(labels, "_RANGE_CELLS", 100)


def load(name):
    with np.load(name) as arrays:
        return dict(arrays)


def save_stack(name="s.npz"):
    rng = np.random.default_rng(0)
    walls, (starts, goals) = rng.random((11, 5, 6)) < 0.25, rng.integers(5, size=(2, 11, 2))
    np.savez(name, walls=walls, start=starts, goal=goals)
    return walls, starts, goals


@pytest.mark.usefixtures("either_engine")
@pytest.mark.parametrize("movement", ["straight", "octile"])
def test_the_arrays_are_those_of_the_calls(cli, movement):
    walls, starts, goals = save_stack()
    result = cli(
        "label", "s.npz", "-o", "l.npz", "--movement", movement, "--on-wall", "unreachable"
    )
    assert (result.exit_code, "labelled 11 grids" in result.stderr) == (0, True)
    ground, priced = mv.Map(walls, movement=movement), movement == "octile"
    paths = mv.find_paths(ground, starts, goals, **LENIENT)
    expected = {
        "start": starts.astype("i4"),
        "goal": goals.astype("i4"),
        "steps": paths.steps,
        "path_mask": mv.path_mask(ground, starts, goals, **LENIENT),
        "field": (mv.cost_field if priced else mv.distance_field)(ground, goals, **LENIENT),
        "best_moves": mv.best_moves(ground, goals, **LENIENT),
        "regions": mv.regions(ground),
        "diameter": mv.diameter(ground),
    } | ({"cost": paths.cost} if priced else {})
    found = load("l.npz")
    assert json.loads(found.pop("meta").item())["format"] == 1
    assert found.keys() == expected.keys()
    for name, array in expected.items():
        np.testing.assert_array_equal(found[name], array, name, strict=True)


def test_a_field_of_costs_leads_to_the_goal_even_where_a_range_costs_1(cli):
    costs = np.ones((3, 1, 100))
    costs[1, 0, 0], costs[2, 0, 50] = 9, np.inf
    costs[1, 0, -1] = 4
    np.save("c.npy", costs)
    cli("label", "c.npy", "--as-costs", "-o", "l.npz", "--what", "field, steps")
    found = load("l.npz")
    assert found["field"][:, 0, 0].tolist() == found["cost"].tolist() == [99, 102, np.inf]


def test_text_volumes_and_grids_with_no_ends(cli):
    Path("t.txt").write_text("S.#\n..G\n\nG..\n.S.\n")
    cli("label", "t.txt", "-o", "t.npz", "--what", "steps")
    assert load("t.npz")["steps"].tolist() == [3, 2]
    Path("n.txt").write_text("S.G..G\n")
    cli("label", "n.txt", "-o", "n.npz", "--what", "steps", "--nearest")
    assert load("n.npz")["goal"].tolist() == [[0, 2]]
    np.save("v.npy", np.eye(8).reshape(4, 4, 4))  # both corners are walls
    cli("label", "v.npy", "--ndim", 3, "-o", "v.npz", "--what", "regions")
    assert {name: a.shape for name, a in load("v.npz").items()} == {
        "regions": (1, 4, 4, 4),
        "meta": (),
    }


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["late.npy"], "grid 40: start (0, 0) is on a wall; --on-wall unreachable"),
        (["late.npy", "--wall", "0"], "inverted"),
        (["late.npy", "--goal", "3,0", "--on-wall", "unreachable"], "goal (3, 0) is outside"),
        (["late.npy", "--what", "steps,paths"], "unknown label 'paths'"),
        (["late.npy", "-o", "l.csv"], "must end in .npz"),
        (["s.npz", "-o", "s.npz", "--force"], "both an input and the output"),
        (["late.npy", "-o", "s.npz"], "--force"),
        (["late.npy", "-o", "nowhere/l.npz"], "No such file"),
        (["missing.npy"], "No such file"),
        (["missing.npy", "--what", "regions"], "No such file"),
        (["sizes.txt"], "grid 1 is 1x3"),
        (["posts.txt"], "between"),
        (["posts.txt", "--what", "regions"], "between"),
    ],
)
def test_refusals_leave_nothing(cli, arguments, cause):
    save_stack()
    np.save("late.npy", np.arange(50 * 9).reshape(50, 3, 3) == 40 * 9)
    Path("sizes.txt").write_text("S.\n.G\n\nS.G\n")
    Path("posts.txt").write_text("+---+---+\n| S | G |\n+   +   +\n|       |\n+---+---+\n")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = cli("label", "-o", "l.npz", *arguments)
    assert result.exit_code == 2
    assert cause in result.stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_what_may_be_repeated(cli):
    save_stack()
    cli("label", "s.npz", "-o", "l.npz", "--what", "regions", "--what", "diameter")
    assert sorted(load("l.npz")) == ["diameter", "meta", "regions"]


def test_only_the_missing_end_is_asked_for(cli):
    np.savez("s.npz", walls=np.zeros((2, 3, 3), bool), goal=[(1, 1), (2, 2)])
    assert cli("label", "s.npz", "-o", "l.npz").stderr.endswith("give --start ROW,COL\n")
    cli("label", "s.npz", "-o", "l.npz", "--start", "0,0")
    assert load("l.npz")["steps"].tolist() == [2, 4]


@pytest.mark.parametrize("victim", ["batch.labels.regions", "formats.spool.shutil.copyfileobj"])
def test_an_interrupted_run_keeps_the_old_file(cli, monkeypatch, victim):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    def leave(status):
        raise SystemExit(status)

    save_stack()
    Path("l.npz").write_text("old")
    monkeypatch.setattr(f"mazevec.{victim}", interrupt)
    monkeypatch.setattr(os, "_exit", leave)
    assert cli("label", "s.npz", "-o", "l.npz", "--what", "regions", "--force").exit_code == 130
    assert (sorted(os.listdir()), Path("l.npz").read_text()) == (["l.npz", "s.npz"], "old")


@pytest.mark.parametrize("movement", ["straight", "octile"])
def test_the_stored_format(cli, movement):
    """Each maze has one best path, so no release may differ."""
    cli("label", STORED / "mazes.txt", "-o", "now.npz", "--movement", movement)
    now, then = load("now.npz"), load(STORED / f"{movement}.npz")
    metas = [json.loads(arrays.pop("meta").item()) | {"mazevec": ""} for arrays in (now, then)]
    assert metas[0] == metas[1]
    for name, array in then.items():
        np.testing.assert_array_equal(now[name], array, name, strict=True)


@pytest.mark.parametrize(
    ("arguments", "starts"),
    [
        (["goal.npz"], [[-1, -1]] * 3),
        (["walls.npy", "--goal", "1,2"], [[0, 0]] * 3),  # the corner, although it is a wall
        (["some.txt"], [[-1, -1], [1, 0], [0, 1]]),
        (["long.txt"], [[-1, -1]] * 9000),
        (["red.png"], [[-1, -1]]),
    ],
)
def test_fields_and_best_moves_need_no_start(cli, monkeypatch, arguments, starts):
    monkeypatch.setattr(labels, "_RANGE_CELLS", 10_000)
    walls = np.array([[[1, 0, 0], [0, 0, 0]]] * len(starts), bool)
    np.savez("goal.npz", walls=walls, goal=(1, 2))
    np.save("walls.npy", walls)
    Path("some.txt").write_text("#..\n..G\n\n#..\nS.G\n\n#S.\n..G\n")
    Path("long.txt").write_text("2 3\n#..\n..G\n" * 9000)
    white = (255, 255, 255)
    pixels = [[(0, 0, 0), white, white], [white, white, (255, 0, 0)]]
    Image.fromarray(np.array(pixels, np.uint8)).save("red.png")
    result = cli("label", *arguments, "-o", "l.npz", "--what", "field,best-moves")
    assert result.exit_code == 0, result.stderr
    found = load("l.npz")
    assert found["start"].tolist() == starts
    assert np.array_equal(found["field"], mv.distance_field(walls, (1, 2)))
    assert np.array_equal(found["best_moves"], mv.best_moves(walls, (1, 2)))
    assert cli("label", *arguments, "-o", "s.npz", "--what", "field,steps").exit_code == 2


def test_a_field_asks_for_the_goal_alone(cli):
    Path("t.txt").write_text("#..\n...\n")
    assert cli("label", "t.txt", "-o", "l.npz", "--what", "field").stderr.endswith(
        "give --goal ROW,COL\n"
    )
