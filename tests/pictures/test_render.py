from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import mazevec as mv
from mazevec.canvas import OPEN, PATH, WALL


def cell_centres(name, shape):
    pixels = np.asarray(Image.open(name))
    frame = (pixels != pixels[0, 0]).any(axis=1).argmax()
    pixels = pixels[frame:-frame, frame:-frame]
    zoom = pixels.shape[0] // shape[0]
    assert zoom > 4
    return pixels[zoom // 2 :: zoom, zoom // 2 :: zoom]


def test_a_small_maze_is_scaled_up_with_walls_path_and_heat_in_place(cli):
    cli("generate", "dfs", "15x21", "-o", "m.txt")
    assert cli("render", "m.txt", "-o", "m.png").exit_code == 0
    maze = mv.read("m.txt")
    cells = cell_centres("m.png", maze.shape)
    assert np.array_equal(cells == WALL, maze.walls)
    assert set(map(tuple, np.argwhere(cells == PATH))) == set(
        map(tuple, mv.solve(maze, path=True).path)
    )
    heated = (cells != WALL) & (cells != PATH)
    by_distance = cells[heated][mv.distance_field(maze.walls, maze.start)[heated].argsort()]
    assert (np.diff(by_distance.astype(int)) >= 0).all()


def test_a_strategy_colours_only_what_it_reached(cli):
    cli("generate", "empty", 30, "-o", "m.txt")
    blank = {}
    for name in ("queue", "astar"):
        cli("render", "m.txt", "-o", "m.png", "--strategy", name)
        blank[name] = (cell_centres("m.png", (30, 30)) == OPEN).mean()
    assert blank["queue"] == 0
    assert blank["astar"] > 0.8


MINE = """
import mazevec as mv

def manhattan(cell, goal, weight):
    return weight * (abs(cell[0] - goal[0]) + abs(cell[1] - goal[1]))

guided = mv.Search.astar(manhattan, prepare=lambda grid_map: 1)
one, two = {"a": guided}, {"a": guided, "b": "astar"}
def round_about(maze): return "DDRRRUU"
bounded = mv.Search(round_about, bound=1)
def astray(maze): return "UU"
def counts(maze): return mv.Solution(3)
def crashes(maze): return 1 / 0
"""


@pytest.fixture
def render_mine(cli):
    Path("mine.py").write_text(MINE)
    Path("m.txt").write_text("S..G\n....\n....")

    def run(name, *flags):
        return cli("render", "m.txt", "-o", "m.png", "--strategy", f"mine.py:{name}", *flags)

    return run


@pytest.mark.parametrize("name", ["guided", "one"])
def test_a_heuristic_is_drawn_as_astar_is(cli, render_mine, name):
    cli("generate", "caves", 40, "-o", "m.txt", "--force")
    cli("render", "m.txt", "-o", "astar.png", "--strategy", "astar")
    assert render_mine(name).exit_code == 0
    cells = cell_centres("m.png", (40, 40))
    assert (cells == OPEN).any()
    assert np.array_equal(cells, cell_centres("astar.png", (40, 40)))


@pytest.mark.parametrize(("name", "noted"), [("round_about", False), ("bounded", True)])
def test_a_users_own_path_is_drawn(render_mine, name, noted):
    assert ("the fewest is 3" in render_mine(name).stderr) == noted
    drawn = cell_centres("m.png", (3, 4)) == PATH
    assert drawn.tolist() == [[1, 0, 0, 1], [1, 0, 0, 1], [1, 1, 1, 1]]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["astray"], "step 1 leaves the grid"),
        (["counts"], "no path"),
        (["crashes"], "crashes failed: ZeroDivisionError"),
        (["two"], "there are 2: a, b"),
        (["gone"], "cannot load"),
        (["guided", "--budget", 5], "a budget is for built-in"),
    ],
)
def test_a_users_search_that_cannot_be_drawn(render_mine, arguments, message):
    result = render_mine(*arguments)
    assert (result.exit_code, message in result.stderr, Path("m.png").exists()) == (2, True, False)


def test_the_path_stays_visible_on_a_huge_maze(cli):
    cli("generate", "rooms", 4096, "-o", "m.npz")
    cli("render", "m.npz", "-o", "m.png")
    on_screen = np.asarray(Image.open("m.png").resize((512, 512), Image.Resampling.NEAREST))
    assert (on_screen == PATH).any(axis=1).mean() > 0.95


@pytest.mark.parametrize("flags", [[], ["--unsolvable"]])
def test_a_gif_has_a_bounded_number_of_frames(cli, flags):
    cli("generate", "snake", 61, "-o", "m.txt", *flags)
    cli("render", "m.txt", "-o", "m.gif")
    assert 30 < Image.open("m.gif").n_frames <= 60


@pytest.mark.parametrize(
    "arguments", [["-o", "m.png"], ["-o", "x.jpg"], ["-o", "x.png", "--index", 1]]
)
def test_refusals_write_nothing(cli, arguments):
    cli("generate", "dfs", 9, "-o", "m.png")
    assert cli("render", "m.png", *arguments).exit_code == 2
    assert [path.name for path in Path().iterdir()] == ["m.png"]
    assert mv.read("m.png") == mv.generate("dfs", 9)


def test_a_gif_shows_any_strategies_side_by_side(cli):
    Path("mine.py").write_text(MINE)
    cli("generate", "caves", 20, "-o", "m.txt")
    result = cli("render", "m.txt", "-o", "m.gif", "--strategy", "queue,mine.py:guided")
    assert result.exit_code == 0
    expected = mv.animate(mv.read("m.txt"), ["queue", "mine.py:guided"])
    assert Path("m.gif").read_bytes() == expected.gif
    refused = cli("render", "m.txt", "-o", "n.gif", "--strategy", "queue,mine.py:round_about")
    assert "round_about has no order of cells" in refused.stderr
    assert not Path("n.gif").exists()


def test_a_path_of_turning_points_is_drawn(render_mine):
    Path("mine.py").write_text("def turns(maze): return [(0, 0), (0, 3)]")
    assert render_mine("turns").exit_code == 0
    assert (cell_centres("m.png", (3, 4))[0] == PATH).all()
