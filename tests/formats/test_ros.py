import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import mazevec as mv

pytestmark = pytest.mark.filterwarnings("error::UserWarning")  # a note that is not called for
SETTINGS = "image: a.png\nresolution: 1\norigin: [0, 0, 0]\nnegate: 0\n"
SETTINGS += "occupied_thresh: 0.65\nfree_thresh: 0.196\n"
GREYS = [0, 50, 99, 100, 205, 206, 255]


@pytest.fixture
def walls(cli):
    pixels = [(grey, grey, grey, 255) for grey in GREYS] + [(255, 255, 255, 0), (255, 255, 0, 255)]
    Image.fromarray(np.uint8([pixels])).save("a.png")

    def read(text, **options):
        Path("a.yaml").write_text(text)
        return "".join(".#"[wall] for wall in mv.read_map("a.yaml", **options).walls[0].tolist())

    return read


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (SETTINGS, "#####..##"),
        (SETTINGS.replace("0.196", "1.95e-1"), "#####..##"),
        (SETTINGS.replace("0.196", "0"), "######.##"),
        (SETTINGS.replace("0.65", "1.0") + "mode: scale", "#......#."),
        *((SETTINGS.replace("negate: 0", f"negate: {no}"), "#####..##") for no in ("no", "Off")),
        *((SETTINGS.replace("negate: 0", f"negate: {on}"), ".########") for on in ("YES", "on")),
        (SETTINGS.replace("negate: 0", "negate: true"), ".########"),
        (SETTINGS + "mode: scale", "##.....#."),
        (SETTINGS + "mode: raw", "...######"),
    ],
)
def test_thresholds_negate_and_mode(walls, text, expected):
    assert walls(text) == expected


def test_options_override_the_thresholds_for_the_levels_that_they_name(walls):
    assert walls(SETTINGS, open=[0, 205], wall="white,yellow") == ".###..###"
    assert walls(SETTINGS + "mode: scale", wall=100) == "##.#...#."
    with pytest.warns(UserWarning, match="--wall applied to none"):
        assert walls(SETTINGS, wall=7) == "#####..##"


def test_unknown_ground_that_the_file_makes_free_gets_a_note(walls):
    humble = SETTINGS.replace("0.196", "0.25")
    assert (walls(humble, wall=205), walls(humble, open=205)) == ("#####..##", "####...##")
    with pytest.warns(UserWarning, match="grey 205.* --wall 205"):
        assert walls(humble) == "####...##"


def test_the_resolution_gets_a_note(walls):
    with pytest.warns(UserWarning, match="states cells of 0.05 by 0.05"):
        walls(SETTINGS.replace("resolution: 1", "resolution: 0.05"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("grid:\n  - [0, 1]\n  - [0, 0]", "the only YAML that is read is a ROS map"),
        ("!!python/object/apply:os.getcwd []", "the only YAML"),
        (SETTINGS + "[", "YAML is damaged"),
        (SETTINGS.replace("a.png", "b.png"), "b.png: No such file"),
        (SETTINGS.replace("a.png", "/moved/a.png"), "/moved/a.png: No such file"),
        (SETTINGS.replace("a.png", "a.yaml"), "not a PNG"),
        (SETTINGS.replace("0.196", "low"), "free_thresh"),
        (SETTINGS + "mode: other", "trinary, scale or raw"),
    ],
)
def test_refused(walls, text, cause):
    with pytest.raises(mv.MazeError, match=cause):
        walls(text)


def test_a_folder_gives_the_map_and_neither_its_picture_nor_other_yaml(cli, walls):
    walls(SETTINGS)
    Path("launch.yaml").write_text("rate: 10")
    result = cli("batch", ".", "--start", "0,5", "--goal", "0,6")
    assert result.stdout.split()[1:] == [f".{os.sep}a.yaml,0,1,"]


@pytest.mark.parametrize(("movement", "cost"), [("straight", 78), ("octile", 73.3137)])
def test_a_real_map(data, movement, cost):
    ends = {"start": (183, 165), "goal": (183, 235)}
    with pytest.warns(UserWarning, match="states cells of 0.05"):
        maze = mv.read(data / "ros" / "tb3_sandbox.yaml", movement=movement, **ends)
    assert mv.solve(maze).cost == pytest.approx(cost, abs=1e-4)
