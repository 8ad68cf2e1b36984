import io

import numpy as np
import pytest
from PIL import Image

import mazevec as mv

COLOURS = {"#": (0, 0, 0), ".": (255, 255, 255), "S": (34, 177, 76), "G": (237, 28, 36)}
COLOURS |= {"b": (0, 0, 128), "o": (255, 127, 39)}
OPENINGS = ["#.#####", "#.....#", "#####.#", "#.....#", "#.#####"]  # 12 steps; 8 round the outside


def picture(rows, scale=1, margin=0):
    pixels = np.array([[COLOURS[cell] for cell in row] for row in rows], np.uint8)
    pixels = pixels.repeat(scale, 0).repeat(scale, 1)
    return Image.fromarray(np.pad(pixels, [(margin, margin)] * 2 + [(0, 0)], constant_values=255))


def steps(image, kind="PNG", **options):
    image.save(out := io.BytesIO(), kind)
    return mv.solve(mv.parse(out.getvalue(), **options)).steps


@pytest.mark.parametrize(
    ("kind", "modes"),
    [("PNG", "1 L P RGB RGBA LA"), ("BMP", "1 L P RGB"), ("GIF", "L P"), ("PPM", "1 L")],
)
def test_every_kind_and_mode(kind, modes):
    assert {steps(picture(OPENINGS).convert(mode), kind) for mode in modes.split()} == {12}


def test_sixteen_bit_grey():
    grey = np.where(np.asarray(picture(OPENINGS).convert("L")), 60_000, 9_000).astype(np.uint16)
    assert steps(Image.fromarray(grey)) == steps(Image.fromarray(grey).convert("I"), "PPM") == 12


def test_transparent_black_is_open():
    pixels = np.zeros((5, 7, 4), np.uint8)
    pixels[..., 3] = 255 - np.asarray(picture(OPENINGS).convert("L"))
    assert steps(Image.fromarray(pixels)) == 12
    indexed = Image.fromarray(pixels[..., 3] // 255)
    indexed.putpalette([0] * 6)
    indexed.info["transparency"] = 0
    assert steps(indexed) == 12


def test_markers_come_before_openings_and_a_drawn_route_is_open():
    assert steps(picture(["#.#####", "#Sbbbo#", "#####o#", "#..Gbb#", "#.#####"])) == 8
    assert steps(picture(["#G#####", "#GGGGG#", "#####.#", "#GGGGG#", "#G#####"])) == 12
    with pytest.warns(UserWarning, match="no clear green and red spot"):
        assert steps(picture(["#.#####", "#..S..#", *OPENINGS[2:]])) == 12


def test_a_margin_is_no_way_round():
    assert steps(picture(OPENINGS, margin=3)) == 12
    assert steps(picture([".S.....", *OPENINGS, ".G....."], margin=2)) == 14
    assert steps(picture(["S......", ".......", "..#...G"])) == 8
    assert steps(picture([".....", ".###.", "S###G", ".###."])) == 8
    with pytest.raises(mv.MazeError, match="faces no opening"):
        steps(picture(["...S...", *OPENINGS, ".G....."]))


def test_a_caption_does_not_open_the_margin():
    caption = [".......", ".......", "..#.#.."]
    assert steps(picture([*OPENINGS, *caption], margin=2)) == 12
    assert steps(picture([*OPENINGS, *caption], 3, margin=2), cell_size=3) == 12
    rows = ["#S#######", "#.......#", "#######.#", "#.......#", "#G#######", "." * 9, "..#.#...."]
    marked = picture(rows, margin=2)
    with pytest.raises(mv.MazeError, match="--margin open or --margin closed"):
        steps(marked)
    assert (steps(marked, margin="closed"), steps(marked, margin="open")) == (16, 12)


@pytest.mark.parametrize("green", [(0, 176, 80), (146, 208, 80), (46, 139, 87), (15, 157, 88)])
def test_the_greens_of_common_palettes(green, monkeypatch):
    monkeypatch.setitem(COLOURS, "S", green)
    assert steps(picture(["#.#####", "#..S.G#", *OPENINGS[2:]])) == 2


def test_walls_in_a_strong_colour_get_a_note():
    with pytest.warns(UserWarning, match="no walls"):
        assert steps(picture(["SbG", "..."])) == 2


def test_a_side_that_was_cropped_off_has_no_openings():
    rows = ["##.##", *["....#", "#.#.#", "....#"] * 4, "##.##"]
    assert steps(picture(rows)) == 15


def test_scale():
    with pytest.warns(UserWarning, match="--cell-size 4"):
        assert steps(picture(OPENINGS, 4, margin=3)) > 12
    assert steps(picture(OPENINGS, 4, margin=3), cell_size=4) == 12
    assert steps(picture(["S#G", "..."], 5), cell_size=5) == 4
    with pytest.raises(mv.MazeError, match="part wall"):
        steps(picture(OPENINGS, 4), cell_size=6)


def test_ends_by_option():
    sealed = picture(["#####", "#...#", "#####"])
    with pytest.raises(mv.MazeError, match="--start"):
        steps(sealed)
    assert steps(sealed, start=(1, 1), goal=(1, 3)) == 2


def test_pillows_size_guard_is_neither_met_nor_changed(monkeypatch):
    image = Image.new("1", (2001, 2001), 1)
    image.putpixel((5, 5), 0)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 1_500_000)
    assert steps(image, start=(0, 0), goal=(2000, 2000)) == 4000
    assert Image.MAX_IMAGE_PIXELS == 1_500_000


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"P5 30000 30000 255\n..", "truncated"), (b"P5 90000 90000 255\n", "limit")],
)
def test_a_header_is_not_taken_at_its_word(data, cause):
    with pytest.raises(mv.MazeError, match=cause):
        mv.parse(data)


@pytest.mark.parametrize(
    ("name", "expected"),
    {
        "tiny": 15,
        "small": 44,
        "normal": 308,
        "braid200": 596,
        "combo400": 1008,
        "braid2k": 4572,
        "perfect2k": 24668,
    }.items(),
)
def test_published_answers(data, name, expected):
    assert mv.solve(mv.read(data / "pictures" / f"{name}.png")).steps == expected
