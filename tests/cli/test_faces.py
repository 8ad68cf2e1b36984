"""`--wrap`, and faces as endpoints, in every command that reads mazes."""

import csv
import io
import json
import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import mazevec as mv
from mazevec import canvas, native
from tests.explicit import Graph

pytestmark = pytest.mark.usefixtures("either_engine")

# It can be crossed from top to bottom only through the seam of the columns.
SAMPLE = ".####\n.###.\n####.\n"
ACROSS = ["--start", "top", "--goal", "bottom"]
SIDES = {
    "top": np.s_[..., 0, :],
    "bottom": np.s_[..., -1, :],
    "left": np.s_[..., 0],
    "right": np.s_[..., -1],
    "front": np.s_[0],
    "back": np.s_[-1],
}


def as_set(endpoint, shape):
    if endpoint not in SIDES:
        return tuple(map(int, endpoint.split(",")))
    mask = np.zeros(shape, bool)
    mask[SIDES[endpoint]] = True
    return mask


def read_rows(result):
    return list(csv.DictReader(io.StringIO(result.stdout)))


def assert_refused(result, cause):
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in " ".join(result.stderr.split())


@pytest.mark.parametrize(
    ("flags", "steps"),
    [
        ([], 7),
        (["--wrap", "rows"], 5),
        (["--wrap", "cols"], 4),
        (["--wrap", "cols, ROWS"], 2),
        (["--wrap", "rows", "--wrap", "cols"], 2),
        (["--wrap", "all"], 2),
    ],
)
def test_wrap_names_the_periodic_axes(cli, flags, steps):
    result = cli("solve", *flags, input="S....\n.....\n.....\n....G\n")
    assert (result.stdout, result.stderr) == (f"{steps}\n", "")


@pytest.mark.parametrize(
    ("wrap", "flags"),
    [
        (True, (True, True)),
        (False, (False, False)),
        ((), (False, False)),
        ("cols", (False, True)),
        (["cols", "rows"], (True, True)),
        (np.array([True, False]), (True, False)),
    ],
)
def test_the_readers_take_names_or_flags(tmp_path, wrap, flags):
    file = tmp_path / "two.txt"
    file.write_text("S..\n...\n..G\n\nS..\n.#.\n..G\n")
    assert mv.read_map(file, wrap=wrap).wrap == flags
    assert [maze.map.wrap for maze in mv.read_all(file, wrap=wrap)] == [flags] * 2


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"wrap": (0, 1)}, "wrap must be True or False"),
        ({"wrap": (True, True, False)}, "a grid has 2 axes"),
        ({"wrap": (False, True), "goal": "left"}, "but the cols wrap"),
        ({"start": "middle"}, "one of the faces"),
    ],
)
def test_the_readers_refuse_bad_values(options, cause):
    with pytest.raises(mv.MazeError, match=cause):
        mv.parse("S..\n...\n..G", **options)


def test_a_long_text_wraps_and_needs_no_marks(cli):
    rows = ["." + "#" * 599] * 300 + ["." + "#" * 598 + "."] + ["#" * 599 + "."] * 299
    Path("long.txt").write_text("\n".join(rows))
    assert cli("solve", "long.txt", *ACROSS).stdout == "-1\n"
    assert cli("solve", "long.txt", *ACROSS, "--wrap", "cols").stdout == "600\n"


@pytest.mark.parametrize(
    ("flags", "text", "cause"),
    [
        (["--wrap", "x"], SAMPLE, "wrap takes rows, cols, floors or all, not 'x'"),
        (["--wrap", "floors", *ACROSS], SAMPLE, "a flat grid has no floors"),
        (["--wrap", "rows"], "S..\n..G", "needs at least 3 cells"),
        (["--wrap", "rows", "--as-costs"], "1 2 3\n4 5 6", "needs at least 3 cells"),
        (["--wrap", "rows", *ACROSS], SAMPLE, "the start is the top face, but the rows wrap"),
        (["--wrap", "all", "--goal", "back"], SAMPLE, "but the floors wrap"),
        (["--start", "front", "--goal", "back"], SAMPLE, "a flat grid has no front face"),
        (["--start", "up"], SAMPLE, "or a face (top,"),
        (["--start", "top"], SAMPLE, "the maze has no goal"),
        (["--start", "top", "--goal", "0,1"], SAMPLE, "wall"),
        (["--start", "9,9", "--goal", "top"], SAMPLE, "outside"),
        (["--wrap", "cols", *ACROSS, "--strategy", "jps"], SAMPLE, "jps cannot search wrap"),
        (["--wrap", "cols"], "+-+-+-+\n|S   G|\n+-+-+-+", "neither wrap nor a face"),
        (ACROSS, "+-+-+-+\n|S   G|\n+-+-+-+", "neither wrap nor a face"),
        (["--wrap", "cols"], "  #####\n  #S G#\n  #####", "blanks to the left"),
    ],
)
def test_solve_refuses(cli, flags, text, cause):
    assert_refused(cli("solve", *flags, input=text), cause)


def test_solve_says_where_the_path_runs(cli):
    result = cli("solve", *ACROSS, "--wrap", "cols", "--path", "--show", input=SAMPLE)
    assert result.stdout.split() == ["3", "DLD", "S####", "+###+", "####G"]
    assert "the path runs from (0, 0) to (2, 4)" in result.stderr
    found = json.loads(cli("solve", *ACROSS, "--json", "--path", input="#.\n..").stdout)
    assert (found["path"], found["expanded"]) == ([[0, 1], [1, 1]], None)


@pytest.mark.parametrize("text", [SAMPLE, "###\n...\n", "###\n###\n"])
@pytest.mark.parametrize("flags", [[], ["--strategy", "astar"], ["--movement", "octile"]])
def test_no_crossing_gives_minus_one(cli, text, flags):
    result = cli("solve", *ACROSS, "--show", *flags, input=text)
    assert (result.exit_code, result.stdout) == (0, "-1\n" + text)


@pytest.mark.parametrize("flags", [[], ["--path"], ["--strategy", "queue"]])
def test_a_spacing_scales_a_crossing(cli, flags):
    np.save("stack.npy", np.zeros((2, 3, 3), bool))
    Path("one.txt").write_text(SAMPLE)
    result = cli(
        "batch", "stack.npy", "one.txt", *ACROSS, "--wrap", "cols", "--spacing", 2.5, *flags
    )
    assert [row["cost"] for row in read_rows(result)] == ["5.0", "5.0", "7.5"]


def test_a_named_strategy_runs_between_the_best_cells(cli):
    text = "....\n###.\n....\n"
    result = cli("solve", *ACROSS, "--strategy", "queue", "--json", input=text)
    assert [json.loads(result.stdout)[key] for key in ("steps", "strategy")] == [2, "queue"]
    assert cli("solve", *ACROSS, "--strategy", "queue", "--budget", 1, input=text).exit_code == 1


@pytest.mark.parametrize("min_cells", [0, 1000])
def test_the_nearest_goal_is_the_first_among_equals(monkeypatch, min_cells):
    monkeypatch.setattr("mazevec.api.nearest._MIN_CELLS", min_cells)
    assert mv.parse("G 1 S 1 G\nG 9 9 9 9", nearest=True, as_costs=True).goal == (0, 0)
    text = "......\n#...G.\n..G..G\n"
    assert mv.parse(text, start="top", nearest=True).goal == (1, 4)
    assert mv.parse(text, start="bottom", nearest=True).goal == (2, 2)
    assert mv.parse("G...S..G\n........\n........", nearest=True).goal == (0, 7)
    assert mv.parse(".G...G.S\n........\n........", nearest=True, wrap="cols").goal == (0, 1)
    assert mv.parse("G#S#G", nearest=True).goal == (0, 0)


def test_read_gives_a_maze_with_the_same_answer():
    faces = {"start": "Top", "goal": "bottom"}
    maze = mv.parse("....\n###.\n....", **faces)
    assert (maze.start, maze.goal) == ((0, 3), (2, 3))
    assert mv.solve(mv.parse(SAMPLE, **faces)).steps == -1
    with pytest.raises(mv.MazeError, match="the top face has no open cell"):
        mv.parse("##\n..", **faces)


@pytest.mark.parametrize("as_costs", [False, True])
@pytest.mark.parametrize(
    ("shape", "start", "goal", "wrap", "movement"),
    [
        ((7, 9), "top", "bottom", "cols", "straight"),
        ((7, 70), "right", "left", "rows", "octile"),
        ((7, 9), "3,4", "right", None, "king"),
        ((7, 9), "left", "3,4", "rows", "straight"),
        ((7, 9), "top", "left", None, "straight"),
        ((7, 9), "0,0", "6,7", "all", "straight"),
        ((4, 5, 6), "front", "back", "rows,cols", "straight"),
        ((4, 5, 6), "bottom", "top", "floors", "king"),
    ],
)
def test_a_batch_matches_an_explicit_graph(cli, shape, start, goal, wrap, movement, as_costs):
    rng = np.random.default_rng(1)
    walls = rng.random((9, *shape)) < 0.3
    walls[0][SIDES.get(start, 0)] = True
    costs = np.where(walls, np.inf, rng.integers(1, 5, walls.shape) if as_costs else 1)
    np.save("stack.npy", costs if as_costs else walls)
    np.save("single.npy", (costs if as_costs else walls)[3])
    flags = ["--start", start, "--goal", goal, "--movement", movement, "--ndim", len(shape)]
    flags += ["--on-wall", "unreachable", *(["--as-costs"] if as_costs else [])]
    flags += ["--wrap", wrap] if wrap else []
    axes = ["floors", "rows", "cols"][-len(shape) :]
    periodic = [wrap == "all" or axis in (wrap or "") for axis in axes]
    endpoints = as_set(start, shape), as_set(goal, shape)

    for more in [], ["--path"], ["--path", "--strategy", "dijkstra"]:
        result = cli("batch", "stack.npy", "single.npy", *flags, *more, "-o", "a.jsonl", "--force")
        assert result.exit_code == 0
        rows = list(map(json.loads, Path("a.jsonl").read_text().splitlines()))
        assert {**rows[-1], "source": "stack.npy", "index": 3} == rows[3]
        for row, layer in zip(rows[:-1], costs, strict=True):
            grid_map = mv.Map(costs=layer, movement=movement, ndim=len(shape), wrap=periodic)
            graph = Graph(grid_map)
            least = graph.least(*endpoints)
            assert row.get("cost", row["steps"]) == pytest.approx(-1 if least == np.inf else least)
            if more and least < np.inf:
                first, last = row.get("start", endpoints[0]), row.get("goal", endpoints[1])
                assert graph.mask(endpoints[0])[tuple(first)]
                assert graph.mask(endpoints[1])[tuple(last)]
                verdict = mv.check_path(mv.Maze(grid_map, first, last), row["moves"])
                assert (verdict.steps, verdict.cost) == (row["steps"], pytest.approx(least))


def test_a_cell_on_a_wall_is_still_an_error_in_a_batch(cli):
    np.save("stack.npy", np.array([np.zeros((3, 3)), np.eye(3)], bool))
    rows = read_rows(cli("batch", "stack.npy", "--start", "left", "--goal", "1,1"))
    assert [(row["steps"], "wall" in row["error"]) for row in rows] == [("1", False), ("", True)]


def test_solve_many_sends_faces_and_wrap_to_other_processes(tmp_path):
    class Pickling(ThreadPoolExecutor):
        def submit(self, *call):
            return super().submit(*pickle.loads(pickle.dumps(call)))

    (tmp_path / "many.txt").write_text("\n".join([SAMPLE] * 3))
    np.save(tmp_path / "stack.npy", np.array([[list(row) for row in SAMPLE.split()]] * 2) == "#")
    files = tmp_path / "many.txt", tmp_path / "stack.npy"
    with Pickling(1) as executor:
        found = mv.solve_many(
            files, start="top", goal="bottom", wrap="cols", path=True, executor=executor
        )
        assert [each.path.tolist() for each in found] == [[[0, 0], [1, 0], [1, 4], [2, 4]]] * 5


def test_a_batch_resumes_only_with_the_same_wrap_and_faces(cli):
    Path("many.txt").write_text("\n".join([SAMPLE] * 3))
    command = ["batch", "many.txt", "--path", "--start", "top", "-o", "out.csv"]
    cli(*command, "--goal", "bottom", "--wrap", "cols")
    whole = Path("out.csv").read_bytes()
    assert whole.splitlines()[:2] == [
        b"source,index,steps,error,start,goal,moves",
        b'many.txt,0,3,,"(0, 0)","(2, 4)",DLD',
    ]
    Path("out.csv").write_bytes(whole[:-12])
    assert_refused(cli(*command, "--goal", "bottom", "--resume"), "other options (--wrap)")
    assert_refused(cli(*command, "--goal", "top", "--wrap", "cols", "--resume"), "(--goal)")
    assert cli(*command, "--goal", "BOTTOM", "--wrap", "cols,cols", "--resume").exit_code == 0
    assert Path("out.csv").read_bytes() == whole


def test_cells_that_auto_chose_tie_a_batch_to_its_engine(cli):
    Path("one.txt").write_text(SAMPLE)
    command = ["batch", "one.txt", *ACROSS, "--strategy", "greedy", "-o", "out.csv"]
    cli(*command)
    meta = Path("out.csv.meta.json")
    meta.write_text(meta.read_text().replace(f'"{native.name_engine()}",', '"other",'))
    assert_refused(cli(*command, "--resume"), "came from the other engine")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (["batch", "--device", "cuda", "--wrap", "rows"], "cuda cannot do wrap"),
        (["batch", "--device", "cuda", *ACROSS], "cuda cannot do a face"),
        (["label", "-o", "a.npz", "--device", "cuda", "--wrap", "all"], "cuda cannot do wrap"),
        (["label", "-o", "a.npz", *ACROSS], "neither can be a face"),
        (["compare", *ACROSS], "cannot be a face"),
    ],
)
def test_other_commands_refuse(cli, command, cause):
    Path("one.txt").write_text(SAMPLE)
    assert_refused(cli(*command, "one.txt"), cause)


def test_labels_cross_the_seam_and_record_it(cli):
    Path("two.txt").write_text("S####\n.###.\n####G\n\nS####\n.###G\n#####\n")
    assert cli("label", "two.txt", "-o", "a.npz", "--wrap", "cols").exit_code == 0
    with np.load("a.npz") as labels:
        assert labels["steps"].tolist() == labels["diameter"].tolist() == [3, 2]
        assert labels["field"][:, 0, 0].tolist() == [3, 2]
        assert labels["regions"].max() == 1
        assert json.loads(str(labels["meta"]))["wrap"] == [False, True]


def save_picture(walls, scale=1):
    pixels = np.where(walls, 0, 255).astype(np.uint8)
    Image.fromarray(pixels.repeat(scale, 0).repeat(scale, 1)).save("picture.png")


def test_a_picture_is_taken_whole(cli):
    walls = np.zeros((6, 7), bool)
    walls[2, :5] = walls[4, 2:] = True
    save_picture(walls, 3)
    assert cli("solve", "picture.png", *ACROSS, "--cell-size", 3).stdout == "9\n"
    assert cli("solve", "picture.png", *ACROSS, "--cell-size", 3, "--wrap", "cols").stdout == "6\n"
    assert_refused(cli("solve", "picture.png", *ACROSS, "--cell-size", 2), "must divide")
    assert_refused(cli("solve", "picture.png", "--cell-size", 3, "--start", "top"), "no red spot")


@pytest.mark.parametrize("flags", [ACROSS, ["--wrap", "rows"]])
def test_a_margin_must_be_cropped_or_opened(cli, flags):
    walls = mv.generate("dfs", 11).walls.copy()
    walls[0, 1] = walls[-1, -2] = False
    save_picture(np.pad(walls, 2))
    assert_refused(cli("solve", "picture.png", *flags), "crop it, or give --margin open")
    assert_refused(cli("solve", "picture.png", *flags, "--margin", "closed"), "crop it")
    opened = cli("solve", "picture.png", *flags, "--margin", "open")
    assert opened.stdout == ("14\n" if flags == ACROSS else "13\n")
    save_picture(walls)
    expected = mv.count_steps(mv.Map(walls, wrap=(flags != ACROSS, False)), (0, 1), (10, 9))
    assert cli("solve", "picture.png", *flags).stdout == f"{expected}\n"


def test_render_shades_from_the_whole_face(cli):
    def render(text, *flags):
        result = cli("render", "-", "-o", "a.png", *ACROSS, *flags, input=text)
        assert result.exit_code == 0
        with Image.open("a.png") as image:
            return np.asarray(image)

    blocked = render(".#.\n###\n...")
    assert blocked[24, 24] == blocked[24, -24] != canvas.OPEN == blocked[-24, 24]
    assert canvas.PATH not in blocked
    assert canvas.PATH not in render("###\n...")
    assert canvas.PATH in render(SAMPLE, "--wrap", "cols")
    assert canvas.PATH in render(SAMPLE, "--wrap", "cols", "--strategy", "astar")
    assert cli("render", "-", "-o", "a.gif", *ACROSS, "--wrap", "cols", input=SAMPLE).exit_code == 0
