"""Whoever does as a reader's error or note says gets the right answer."""

import ast
import gzip
import io
import re
import shlex
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import mazevec.formats
from tests.formats.test_arrays import npy, npz
from tests.formats.test_ascii_grids import GRASS, HEADER, POINTS
from tests.formats.test_pictures import OPENINGS, picture, saved
from tests.formats.test_ros import SETTINGS
from tests.formats.test_tiff import DESCRIPTION, NODATA, PHOTOMETRIC, TRANSFORMATION, tiff

ENDS = "--start 0,0 --goal 0,2"
DETOUR = np.array([[0, 1, 0], [0, 0, 0]])  # 4 steps between those ends, and 3 between its corners
MAP = "type octile\nheight 2\nwidth 3\nmap\n.{}.\n...\n"
SCENARIO = "version 1\n0 a.map 3 2 0 0 2 0 4\n"
POSTS = "+-+-+\n|S|G|\n+ + +\n|   |\n+-+-+"
YARD = ["#S#######", "#.......#", "#######.#", "#.......#", "#G#######", "." * 9, "..#.#...."]
OBLONG = "ncols 2\nnrows 2\ndx 10\ndy 30\n2 2\n2 2"
DEGREES = "north: 61N\nsouth: 59N\neast: 2E\nwest: 0E\nrows: 2\ncols: 2\n1 1\n1 1"
UNEVEN = "00\n\n00\n\n\n00\n\n00"
LIGHT_WALLS = saved(picture(OPENINGS).point(lambda level: 255 - level))
SLICES = tiff(*[(np.uint8(255 - 255 * DETOUR), {DESCRIPTION: "ImageJ=1\nimages=2\nslices=2"})] * 2)
SHEARED = tiff((np.ones((2, 3), np.uint8), {TRANSFORMATION: [10, 6, 0, 0, 0, -8, *[0] * 9, 1]}))
GEO_DRAWING = tiff((np.asarray(picture(OPENINGS)), {PHOTOMETRIC: 2, NODATA: "7"}))


def grey(levels):
    return saved(Image.fromarray(np.uint8(levels)))


def spreadsheet():
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        archive.writestr("xl/workbook.xml", "")
    return out.getvalue()


# The content, its options, the advice that they get, and the answer once those options are added.
# Where the advice is None, the options are taken from the message as they stand.
BY_OPTION = [
    # Cells with a size
    ("ncols 2\nnrows 1\ncellsize 30\n2 2", "--as-costs", "--spacing file", "60"),
    ("S.\n.G", "--spacing file", "--spacing 20,30", "50"),
    (OBLONG, "--as-costs", "--spacing file", "80"),
    (OBLONG, "--as-costs", "--spacing 1", "4"),
    (DEGREES, "--as-costs", None, "166800"),
    (DEGREES, "--as-costs --spacing file", "--spacing 1", "2"),
    (SHEARED, "--as-costs", "--spacing 1", "3"),
    # Costs with no data
    (GRASS + "multiplier: 0.5\n2 9 2\n2 2 2", f"--as-costs {ENDS} --wall 4.5", None, "4"),
    ("5.0,,5.0\n5.0,5.0,5.0", "--as-costs --goal 0,2", None, "20"),
    ("5,5,\n5,5,5", "--as-costs", None, "15"),
    ("5,,5\n5,,5\n5,5,5", "--as-costs --goal 0,2", None, "30"),
    ("5.0,5.0\n,\n5.0,5.0", "--as-costs", None, "-1"),
    ("5.0,5.0\n,\n5.0,5.0", "--as-costs", "--format grid", "10"),
    ("5.0,5.0\n,\n5.0,5.0", "--as-costs", "--format several", "5 5"),
    (",5.0,7.0,9.0\n,5.0,7.0,9.0", "--as-costs --start 0,1 --goal 0,2", "--format grid", "9"),
    (",5.0,7.0,9.0\n,5.0,7.0,9.0", "--as-costs --start 0,1 --goal 0,2", None, "7"),
    ("5,5\n,\n5,5\n5,5", "--as-costs", None, "-1"),
    (",\n5.0,6.0\n7.0,8.0", "--as-costs --start 1,0 --goal 1,1", None, "6"),
    (",0,1,2\n0,5.0,6.0,\n1,7.0,8.0,", "--as-costs --goal 1,1", None, "14"),
    ("5,-9999,5\n5,5,5", "--as-costs --goal 0,2", None, "20"),
    ("5,-9999,5\n5,,5\n5,5,5", "--as-costs --goal 0,2 --wall -9999", None, "30"),
    ("5 -1 5\n5 nan 5\n5 0 5\n5 5 5", "--as-costs --goal 0,2", None, "40"),
    ("5 # 5\n5 -1 5\n5 5 5", "--as-costs --goal 0,2 --wall -1", None, "30"),
    ('"","V1","V2","V3"\n"1",5,NA,5\n"2",5,5,5', "--as-costs --goal 0,2", None, "20"),
    (HEADER + "5 -9999 5\n5 5 5", "--as-costs --goal 0,2", None, "20"),
    (npy(np.where(DETOUR, np.finfo("f4").min, np.float32(5))), f"--as-costs {ENDS}", None, "20"),
    (npy(np.where(DETOUR, np.finfo("f8").max, 5)), f"--as-costs {ENDS}", None, "20"),
    (tiff(np.float32(np.where(DETOUR, np.nan, 5))), f"--as-costs {ENDS}", None, "20"),
    (grey(5 - 5 * DETOUR), f"--as-costs {ENDS}", None, "20"),
    # Symbols
    ("0,,0\n1,1,0", "", None, "3"),
    ("1,,1\n0,0,1", "--wall 0", None, "3"),
    ("SXG\n...", "", "--wall X", "4"),
    ("*#G\n...", "", "--start-mark *", "4"),
    ("5,x,5\n5,5,5", "--as-costs --goal 0,2", "--open x", "6"),
    ("1 9 1\n1 1 1", "--goal 0,2", "--as-costs", "4"),
    (npy(5 + DETOUR), "", "--as-costs", "15"),
    (HEADER + "5 255 5\n5 5 5", "--goal 0,2", "--as-costs", "20"),
    ("S1G\n...", "", "--wall 1", "4"),
    (npy([[*"S1G"], [*"..."]]), "", "--open 1,.", "2"),
    (MAP.format("X"), ENDS, "--wall X", "4"),
    (MAP.format("2"), ENDS, "--open 2", "2"),
    ("S   G", "", "--open ' '", "4"),
    ("S   G", "", "--open .", "1"),
    ("-1,12,-1\n-1,-1,-1", "--goal 0,2", "--open -1", "4"),
    ("# s # #\n# - - #\n# # g #", "", "--open -", "3"),
    # Endpoints
    ("1 1 0 1\n1 1 0 0\n1 1 0 0\n1 1 1 1", "", "--wall 0", "6"),
    ("1 1 0 1\n1 1 0 0\n1 1 1 1", "", "--wall 0", "5"),
    ("1 1 0 1\n1 1 0 0\n1 1 1 1", "", "--wall 1", "2"),
    ("1 0 1\n1 1 1", "--goal 0,2", "--wall 0", "4"),
    ("1 0 0\n0 0 0", "", "--start 0,1", "2"),
    ("S..", "", "--goal 0,2", "2"),
    ("G.S..G", "", "--nearest", "2"),
    ("S.E.G", "", "--goal-mark G --open .,E", "4"),
    ("S.B", "", "--start-mark S --goal-mark B", "2"),
    ("2 3\n1 1 1 3\n.#.\n...", "", "--one-based", "4"),
    ("3 2\n0 0 2 0\n.#.\n...", "", ENDS, "4"),
    ('{"grid": [".#.", "..."], "start": [0, 0], "end": [2, 0]}', "", ENDS, "4"),
    (npz(walls=DETOUR, source=(0, 0), target=(0, 2)), "", ENDS, "4"),
    ("voxel 1 1 3", "", "--start 0,0,0 --goal 0,0,2", "2"),
    # Layout
    ("1\n0\n0", "--start 1,0", "--format grid", "1"),
    ("00\n\n00\n00", "", "--format several", "1 2"),
    ("00\n\n00\n00", "", "--format grid", "3"),
    ("2 1 3\nS..\n\n..G", "", "--ndim 3", "3"),
    ("S.\n..\n\n..\n.G", "", "--ndim 3", "3"),
    ("S.\n..\n\n..\n.G", "", "--format grid", "4"),
    ("0,1\n0,0\n0,0", "", "--format table", "2"),
    ("0,1\n0,0\n0,0", "", "--format grid", "3"),
    (UNEVEN, "--ndim 3", "--format several", "2 2"),
    (UNEVEN, "--ndim 3", "--format grid", "4"),
    (HEADER + "4 255\n1.5 2\n3 7", "--as-costs", "--format raster", "12"),
    (POINTS, "--as-costs", "--format xyz", "12"),
    (POINTS, "--as-costs", "--format grid", "98.5"),
    (SLICES, "--start 0,0,0 --goal 1,0,2", "--ndim 3", "5"),
    (SLICES, ENDS, "--ndim 2", "4 4"),
    (GEO_DRAWING, "", "--format picture", "12"),
    (npy([[DETOUR, DETOUR]]), "", "--ndim 3", "4"),
    (npz(walls=[DETOUR, DETOUR], start=(0, 0, 0), goal=(1, 0, 2)), "", "--ndim 3", "5"),
    (npz(a=DETOUR, b=1 - DETOUR), "", "--key a", "3"),
    ('{"a": ["S.G"], "b": ["SG"]}', "", "--key a", "2"),
    ('[{"a": ["S.G"]}, {"a": ["SG"]}]', "", "--key a", "2 1"),
    # Pictures
    (saved(picture(["S###.", "####.", "###G.", "....."], margin=1)), "", "--margin open", "9"),
    (saved(picture(["obo", "ooo"])), ENDS, None, "4"),
    (saved(picture(["obo", "ooo"])), f"{ENDS} --wall dark", None, "4"),
    (saved(picture([".#.", "..."])), "", ENDS, "4"),
    (saved(picture(["G#S.G", "....."])), "", "--nearest", "2"),
    (saved(picture(OPENINGS, margin=2)), "--start top --goal bottom", "--margin open", "8"),
    (npy(np.zeros((3, 2, 2))), "--wrap floors", "--ndim 3", "3"),
    (saved(picture(YARD, margin=2)), "", "--margin closed", "16"),
    (saved(picture(YARD, margin=2)), "", "--margin open", "12"),
    (saved(picture(["...S...", *OPENINGS, ".G....."])), "", "--margin open", "16"),
    (saved(picture(OPENINGS, 4)), "", "--cell-size 4", "12"),
    (saved(picture(["S#G", "..."], 5)), "", "--cell-size 1", "16"),
    (LIGHT_WALLS, "", "--open dark", "12"),
    (saved(picture(["S#.", "..."])), "", "--goal 0,2", "4"),
    (saved(picture(["SbG", ".#.", "..."])), "", None, "6"),
    (saved(picture(["SbG", ".#.", "..."])), "", "--wall dark", "2"),
    (grey([[255, *range(130, 136), 255]]), "--start 0,0 --goal 0,7", None, "7"),
    (
        saved(picture(["SbG", ".o.", "..."])),
        "--wall navy --open white",
        "--open white,#ff7f27",
        "4",
    ),
    (grey(255 - 50 * DETOUR), ENDS, None, "4"),
    (grey(DETOUR), ENDS, "--wall 1", "4"),
    (grey(5 + 90 * DETOUR), ENDS, "--as-costs", "20"),
    (tiff(np.uint16(DETOUR)), ENDS, "--wall 1", "4"),
    (SETTINGS.replace("0.196", "0.25"), ENDS, "--wall 205", "4"),
]

# The content and its options; words of the advice; the same as it says to write them; the answer.
BY_EDITING = [
    ("S#.\n...", "", "mark it with G", "S#G\n...", "", "4"),
    (
        "i j v\n0 0 1\n0 1 5",
        "--as-costs --format xyz",
        "call the columns",
        "row col v\n0 0 1\n0 1 5",
        "--as-costs",
        "5",
    ),
    ("S#G\n.S.", "", "keep one", "S#G\n...", "", "4"),
    ("Map\nS#G\n...", "", "leave a blank line", "Map\n\nS#G\n...", "", "4"),
    (",east,west\n0,5,6\n1,7,8", "--as-costs", "no labels at all", "5,6\n7,8", "--as-costs", "14"),
    ("S# \n\n # \n  G", "", "put a header line", "4 3\nS# \n\n # \n  G", "", "5"),
    ("2 4\n\nS\n\n G\n", "", "fill each row out", "4 2\n  \nS \n  \n G\n", "", "3"),
    (POSTS, "--wall '+-|'", "without --wall", POSTS, "", "3"),
    ("[0, 1, 0, 0, 0, 0]", "", "each row in brackets", "[[0, 1, 0], [0, 0, 0]]", "", "3"),
    ("[[0, 1, 0],\n ...,\n [0, 0, 0]]", "", "np.save", npy(DETOUR), "", "3"),
    ("S·G".encode("cp1252"), "--open ·", "as UTF-8", "S·G", "--open ·", "2"),
    ("█S\n.G".encode("utf-16-le"), "", "as UTF-8", "█S\n.G", "", "1"),
    ("[[0 1 ... 0]\n [0 0 ... 0]]", "", "np.save", npy(DETOUR), "", "3"),
    (spreadsheet(), "", "as CSV", "S,#,G\n.,.,.", "", "4"),
    (npy(DETOUR) * 2, "", "as one stack", npy([DETOUR] * 2), "", "3 3"),
    (gzip.compress(npy([DETOUR] * 20)), "", "uncompressed", npy([DETOUR] * 20), "", "3 " * 20),
    (
        npz(walls=DETOUR, src=(0, 0), dst=(0, 2)),
        "",
        "`start` and `goal`",
        npz(walls=DETOUR, start=(0, 0), goal=(0, 2)),
        "",
        "4",
    ),
    (SCENARIO.replace("a.map", "b.map"), "", "beside the scenario", SCENARIO, "", "4"),
    (
        saved(
            picture(OPENINGS),
            "GIF",
            save_all=True,
            append_images=[picture(OPENINGS[::-1]).rotate(90)],
        ),
        "",
        "save the one",
        saved(picture(OPENINGS), "GIF"),
        "",
        "12",
    ),
    (
        saved(picture(OPENINGS).resize((25, 18), Image.Resampling.NEAREST)),
        "",
        "resize it",
        saved(picture(OPENINGS, 4)),
        "--cell-size 4",
        "12",
    ),
    (
        saved(picture(OPENINGS, 4)),
        "--cell-size 6",
        "whole cells",
        saved(picture(OPENINGS, 4)),
        "--cell-size 4",
        "12",
    ),
    (
        b"P3 1 1 999\n5 5 5",
        "--as-costs",
        "save it as grey",
        b"P2 2 1 999\n5 700",
        "--as-costs",
        "700",
    ),
    (
        saved(picture(["...", "..."], 3)),
        "--start top --goal bottom --cell-size 2",
        "must divide",
        saved(picture(["...", "..."], 3)),
        "--start top --goal bottom --cell-size 3",
        "1",
    ),
    (tiff(np.int16(DETOUR)), "--ndim 3", "without --ndim 3", tiff(np.int16(DETOUR)), "", "3"),
    (b"DSAA 3 2 0 2 0 1 0 1 0 0 0 0 1 0", "", "mazevec.Map", npy(DETOUR), "", "3"),
    (saved(picture(["bob"])), "--as-costs", "as a grey PNG", grey([[5, 6, 7]]), "--as-costs", "13"),
]


@pytest.fixture
def solve(cli, monkeypatch):
    monkeypatch.setattr("mazevec.formats.npy.MAX_CELLS", 100)
    Path("a.map").write_text(MAP.format("@"))
    Path("a.png").write_bytes(grey(254 - 49 * DETOUR))

    def run(content, options):
        if content[:2] == b"II":  # a TIFF, which may need the raster extra
            pytest.importorskip("rasterio")
            pytest.importorskip("tifffile")
        Path("m").write_bytes(content if isinstance(content, bytes) else content.encode())
        return cli("solve", "m", *shlex.split(options))

    return run


def name_case(value):
    return repr(value)[:24]


@pytest.mark.parametrize(("content", "options", "advice", "answer"), BY_OPTION, ids=name_case)
def test_advice_to_give_an_option(solve, content, options, advice, answer):
    said = solve(content, options).stderr
    advice = advice or re.findall(r"give (--\w+ (?:'.*?'|[^\s;]+))", said)[-1]
    assert set(re.findall(r"--[a-z-]+", advice)) <= set(re.findall(r"--[a-z-]+", said))
    assert solve(content, f"{options} {advice}").stdout.split() == answer.split()


@pytest.mark.parametrize("case", BY_EDITING, ids=lambda case: case[2])
def test_advice_to_write_it_otherwise(solve, case):
    content, options, advice, *edited, answer = case
    assert advice in solve(content, options).stderr
    assert solve(*edited).stdout.split() == answer.split()


def test_no_advice_is_left_out(solve):
    said = "".join(solve(*case[:2]).stderr for case in BY_OPTION + BY_EDITING)
    advises = re.compile(r"--[a-z]|\b(give|save|put|leave|resize|call|keep|load) ")
    texts = set()
    for path in Path(mazevec.formats.__file__).parent.rglob("*.py"):
        nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        constants = (n for n in nodes if isinstance(n, ast.Constant) and n not in docstrings)
        texts |= {node.value for node in constants if advises.search(str(node.value))}
    assert len(texts) > 50
    assert [text for text in texts if text not in said] == []
