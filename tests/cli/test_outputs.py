"""No command writes over a file that it reads, and few replace any other without `--force`."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import mazevec as mv

ROS = "image: {}\nresolution: 1\norigin: [0, 0, 0]\nnegate: 0\n"
ROS += "occupied_thresh: 0.65\nfree_thresh: 0.196\n"
MAP = "type octile\nheight 1\nwidth 2\nmap\n..\n"
SCENARIO = "version 1\n0\t{}\t2\t1\t0\t0\t1\t0\t1\n"
COMPARE = ["compare", "--strategy", "queue", "--repeats", "1"]
CORNERS = ["--start", "0,0", "--goal", "2,2"]


def read_folder():
    return {path.name: path.read_bytes() for path in Path().iterdir() if path.is_file()}


def assert_refused(cli, arguments, *words, input=None):
    before = read_folder()
    result = cli(*arguments, input=input)
    assert read_folder() == before
    assert result.exit_code == 2
    assert all(word in result.stderr for word in words), result.stderr


@pytest.mark.parametrize(
    ("picture", "command"),
    [
        ("map.png", ["render", "-o", "map.png"]),
        ("map.csv", ["batch", "-o", "map.csv", "--force"]),
        ("map.csv", [*COMPARE, "-o", "map.csv", "--force"]),
        ("map.png", [*COMPARE, "--plot", "map.png"]),
        ("map.npz", ["label", "-o", "map.npz", "--force"]),
        ("a.csv.meta.json", ["batch", "-o", "a.csv", "--force"]),
        ("a.csv.meta.json", [*COMPARE, "-o", "a.csv", "--force"]),
    ],
)
def test_the_picture_of_a_ros_map_is_an_input(cli, picture, command):
    if "--plot" in command:
        pytest.importorskip("matplotlib")
    Image.new("L", (3, 3), 254).save(picture, "PNG")
    Path("map.yaml").write_text(ROS.format(picture), encoding="utf-8")
    assert_refused(cli, [*command, "map.yaml", *CORNERS], picture, "map.yaml refers to it")


@pytest.mark.parametrize("name", ["map.yaml.txt", "map.scen", "-"])
def test_a_ros_map_under_another_name_keeps_its_picture(cli, name):
    Image.new("L", (3, 3), 254).save("map.png")
    settings = ROS.format("map.png")
    Path("unused" if name == "-" else name).write_text(settings, encoding="utf-8")
    assert cli("render", name, *CORNERS, "-o", "other.png", input=settings).exit_code == 0
    command = ["render", name, *CORNERS, "-o", "map.png"]
    assert_refused(cli, command, "refers to it", input=settings)


@pytest.mark.parametrize("command", [["batch"], COMPARE])
def test_the_map_of_a_scenario_is_an_input(cli, command):
    Path("a.map").write_text(MAP, encoding="utf-8")
    Path("a.map.scen").write_text(SCENARIO.format("a.map"), encoding="utf-8")
    os.link("a.map", "a.csv")
    assert_refused(cli, [*command, "a.map.scen", "-o", "a.csv", "--force"], "both an input")


@pytest.mark.parametrize("command", [["batch"], COMPARE])
@pytest.mark.parametrize("inputs", [["maze.csv", "other.txt"], ["."]])
def test_a_maze_with_metadata_of_its_own_is_not_taken_for_results(cli, command, inputs):
    Path("other.txt").write_text("SG", encoding="utf-8")
    Path("maze.csv").write_text("S,G", encoding="utf-8")
    Path("maze.csv.meta.json").write_text('{"author": "me"}', encoding="utf-8")
    assert_refused(cli, [*command, *inputs, "-o", "maze.csv", "--force"], "both an input")


@pytest.mark.parametrize("linked", ["rows.csv", "rows.csv.meta.json"])
def test_a_report_keeps_its_results_under_any_name(cli, linked):
    pytest.importorskip("matplotlib")
    Path("a.txt").write_text("SG", encoding="utf-8")
    assert cli(*COMPARE, "a.txt", "-o", "rows.csv").exit_code == 0
    os.link(linked, "chart.png")
    assert_refused(cli, ["report", "rows.csv", "--plot", "chart.png"], "both an input")


def test_standard_input_may_be_the_output_file(tmp_path):
    picture = tmp_path / "maze.png"
    Image.new("L", (3, 3), 255).save(picture)
    before = picture.read_bytes()
    command = [sys.executable, "-m", "mazevec", "render", "-", "-o", picture, *CORNERS]
    with picture.open("rb") as stream:
        result = subprocess.run(
            command, stdin=stream, capture_output=True, cwd=Path(mv.__file__).parents[1]
        )
    assert picture.read_bytes() == before
    assert b"both an input" in result.stderr


@pytest.mark.parametrize("name", ["mazes.txt", "mazes.npz", "maze.png"])
def test_generate_replaces_a_file_only_with_force(cli, name):
    Path(name).write_text("mine", encoding="utf-8")
    assert_refused(cli, ["generate", "dfs", 9, "-o", name], name, "--force")
    assert cli("generate", "dfs", 9, "-o", name, "--force").exit_code == 0
    assert np.array_equal(mv.read(name).walls, mv.generate("dfs", 9).walls)


@pytest.mark.parametrize("command", [["batch"], ["batch", "--resume"], COMPARE])
@pytest.mark.parametrize("content", ['{"author": "me"}', "[1]", "my notes"])
def test_a_meta_file_that_is_not_ours_needs_force(cli, command, content):
    Path("a.txt").write_text("SG", encoding="utf-8")
    meta = Path("out.csv.meta.json")
    meta.write_text(content, encoding="utf-8")
    assert_refused(cli, [*command, "a.txt", "-o", "out.csv"], meta.name, "--force")
    assert cli(command[0], "a.txt", "-o", "out.csv", "--force").exit_code == 0
    assert json.loads(meta.read_bytes())["command"] == command[0]


@pytest.mark.parametrize("command", [["batch"], COMPARE])
def test_the_meta_file_of_a_deleted_run_is_replaced(cli, command):
    Path("a.txt").write_text("SG", encoding="utf-8")
    for _ in range(2):
        assert cli(*command, "a.txt", "-o", "out.csv").exit_code == 0
        os.remove("out.csv")


def test_a_picture_replaces_an_earlier_one(cli):
    pictures = set()
    for maze in ("SG", "S.G"):
        Path("a.txt").write_text(maze, encoding="utf-8")
        assert cli("render", "a.txt", "-o", "a.png").exit_code == 0
        pictures.add(Path("a.png").read_bytes())
    assert len(pictures) == 2
