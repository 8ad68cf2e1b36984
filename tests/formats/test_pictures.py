import io
import itertools
import re
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageFilter, PngImagePlugin

import mazevec as mv

COLOURS = {"#": (0, 0, 0), ".": (255, 255, 255), "S": (34, 177, 76), "G": (237, 28, 36)}
COLOURS |= {"b": (0, 0, 128), "o": (255, 127, 39)}
pytestmark = pytest.mark.filterwarnings("error::UserWarning")  # a note that is not called for
OPENINGS = ["#.#####", "#.....#", "#####.#", "#.....#", "#.#####"]  # 12 steps; 8 round the outside


def picture(rows, scale=1, margin=0):
    pixels = np.array([[COLOURS[cell] for cell in row] for row in rows], np.uint8)
    pixels = pixels.repeat(scale, 0).repeat(scale, 1)
    return Image.fromarray(np.pad(pixels, [(margin, margin)] * 2 + [(0, 0)], constant_values=255))


def saved(image, kind="PNG", **details):
    image.save(out := io.BytesIO(), kind, **details)
    return out.getvalue()


def steps(image, kind="PNG", **options):
    return mv.solve(mv.parse(saved(image, kind), **options)).steps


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
    assert steps(picture(["#G#########", *["#G#.......#"] * 3, "#GGGGGGGGGG", "#" * 11])) == 13
    route = picture(["#b#####", "#bbbbb#", "#####b#", "#bbbbb#", "#b#####"], 3, margin=2)
    assert steps(route, cell_size=3) == 12


@pytest.mark.parametrize(
    ("inner", "cause", "options", "expected"),
    [
        ("#..S..#", "no red spot; give --goal", {"goal": (1, 5)}, 2),
        ("#..G..#", "no green spot; give --start", {"start": (1, 5)}, 2),
        ("#S.G.G#", "2 red spots; .*--nearest", {"nearest": True}, 2),
        ("#S.S.G#", "2 green spots; give --start", {"start": (1, 1)}, 4),
    ],
)
def test_markers_are_never_passed_over_for_the_openings(inner, cause, options, expected):
    image = picture(["#.#####", inner, *OPENINGS[2:]])
    with pytest.raises(mv.MazeError, match=cause):
        steps(image)
    assert steps(image, **options) == expected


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


@pytest.mark.parametrize(
    ("rows", "colour", "as_walls"),
    [
        (["SbG", "...", "#.."], "#000080", 4),
        (["#S###", "#...#", "#bb.#", "#...#", "#G###"], "#000080", 8),
        (["#S###", "#...#", "#bbb#", "#...#", "#G###"], "#000080", -1),
        (["#####", "#SoG#", "#...#", "#####"], "#ff7f27", 4),
    ],
)
def test_a_strong_colour_that_is_no_route_may_be_wall(rows, colour, as_walls):
    with pytest.raises(mv.MazeError, match=f"give --wall dark,{colour} if they are walls"):
        steps(picture(rows))
    assert steps(picture(rows), wall=f"dark,{colour}") == as_walls
    assert steps(picture(rows), wall="dark") in (2, 4)


@pytest.mark.parametrize("colours", [("#440154", "#fde724"), ("0", "#fde724"), ("255", "#000080")])
def test_either_of_two_colours_may_be_the_wall(colours):
    image = Image.fromarray(np.uint8([[0, 1, 0], [0, 0, 0]]))
    rgb = [[int(name)] * 3 if name.isdigit() else bytes.fromhex(name[1:]) for name in colours]
    image.putpalette([*rgb[0], *rgb[1]])
    endpoints = {"start": (0, 0), "goal": (0, 2)}
    both = ",".join(colours)
    useless = [{}, {"wall": both}] if "0" in colours else [{}, {"wall": both}, {"wall": "dark"}]
    for options in useless:
        with pytest.raises(mv.MazeError) as caught:
            steps(image, **endpoints, **options)
        assert all(f"--wall {name} " in str(caught.value).replace("'", "") for name in colours)
    assert steps(image, wall=colours[1], **endpoints) == 4
    assert steps(image, open=both, **endpoints) == 2


@pytest.mark.parametrize(("floor", "wall"), [(0, 1), (65535, 40000)])
def test_an_option_names_a_sixteen_bit_shade(floor, wall):
    image = Image.fromarray(np.uint16([[floor, wall, floor], [floor] * 3]))
    assert steps(image, start=(0, 0), goal=(0, 2), wall=wall) == 4


@pytest.mark.parametrize("kind", ["caves", "random", "rooms", "snake", "braid", "dfs", "prim"])
def test_a_plain_picture_of_walls_is_read_as_those_walls_or_refused(kind):
    errors = []
    for side, seed in itertools.product([8, 11, 15, 16], range(6)):
        maze = mv.generate(kind, side, seed=seed)
        image = Image.fromarray(~maze.walls)
        try:
            assert steps(image, start=maze.start, goal=maze.goal) == mv.solve(maze).steps
        except mv.MazeError as error:
            errors.append(str(error))
    assert all(re.search("--margin|--cell-size|--wall dark", error) for error in errors)
    assert not errors or kind not in ("braid", "dfs", "prim")


@pytest.mark.parametrize(
    "rows",
    [
        ["S###.", "####.", "####.", "###G.", "....."],  # only the margin joins the endpoints
        ["S.##.", "#..#.", "#.#G.", ".###.", "....."],  # the wall is ragged
    ],
)
def test_an_obstacle_is_not_taken_for_an_outer_wall(rows):
    image = picture(rows, margin=1)
    with pytest.raises(mv.MazeError, match="--margin open or --margin closed"):
        steps(image)
    assert steps(image, margin="closed") == -1
    assert steps(image, margin="open") > 0


def test_a_path_does_not_detour_through_a_notch_in_an_obstacle():
    image = picture(["####..", "###..S", "###...", "###..G", "####.."])
    with pytest.raises(mv.MazeError, match="--margin open"):
        steps(image)
    assert steps(image, margin="open") == 2


def test_red_walls_are_no_marker():
    with pytest.raises(mv.MazeError, match="#ed1c24 may be walls"):
        steps(picture([row.replace("#", "G") for row in OPENINGS]))


def test_colour_in_a_closed_margin_does_not_matter():
    assert steps(picture([*OPENINGS, ".......", "..bob.."], margin=2)) == 12


@pytest.mark.parametrize("side", [3, 300])
def test_grey_may_be_wall_however_little_there_is(side):
    levels = np.full((side, side), 254, np.uint8)
    levels[:2, 1] = 205, 0
    endpoints = {"start": (0, 0), "goal": (0, 2)}
    with pytest.raises(mv.MazeError, match="give --wall dark,205"):
        steps(Image.fromarray(levels), **endpoints)
    assert steps(Image.fromarray(levels), wall="dark,205", **endpoints) == 6
    assert steps(Image.fromarray(levels), wall="dark", **endpoints) == 2


@pytest.mark.parametrize(("floor", "wall"), [(0, 1), (255, 230)])
def test_shades_that_are_all_dark_or_all_light(floor, wall):
    image = Image.fromarray(np.uint8([[floor, wall, floor], [floor] * 3]))
    with pytest.raises(mv.MazeError, match="name the walls' shade"):
        steps(image, start=(0, 0), goal=(0, 2))
    assert steps(image, start=(0, 0), goal=(0, 2), wall=wall) == 4


def test_the_soft_edges_of_large_cells_are_not_in_doubt():
    image = picture(OPENINGS).resize((7 * 12, 5 * 12), Image.Resampling.NEAREST)
    blurred = image.filter(ImageFilter.BoxBlur(0.6))
    assert np.isin(np.asarray(blurred), range(128, 224)).mean() > 0.01
    assert steps(blurred, cell_size=12) == 12


def test_a_side_that_was_cropped_off_has_no_openings():
    rows = ["##.##", *["....#", "#.#.#", "....#"] * 4, "##.##"]
    assert steps(picture(rows)) == 15


def test_scale():
    with pytest.raises(mv.MazeError, match="--cell-size 4"):
        steps(picture(OPENINGS, 4, margin=3))
    with pytest.raises(mv.MazeError, match="--cell-size 5"):
        steps(picture(["S#G", "..."], 5))
    assert steps(picture(["S#G", "..."], 5), cell_size=1) == 16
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


def test_options_name_grey_levels_and_colours():
    image = picture(["SbG", ".o.", "..."])
    assert steps(image, wall="navy", margin="open") == steps(image, open="255,#ff7f27") == 4
    assert steps(image, wall="#000080,#ff7f27", open=255) == 6
    with pytest.raises(mv.MazeError, match=r"#ff7f27; .* at \(1, 1\)"):
        steps(image, wall="navy", open="white")
    for wall in ("X", 1):  # meant for the text files of the same batch
        with pytest.warns(UserWarning, match="--wall applied to none"):
            assert steps(picture(OPENINGS), wall=wall) == 12


def test_the_nearest_of_several_red_spots():
    assert steps(picture(["G#S..G", "......"], 3), cell_size=3, nearest=True) == 3


def test_jpeg():
    image = picture(OPENINGS, 11, margin=5)
    assert steps(image, "JPEG", cell_size=11) == 12
    assert steps(image.point(lambda value: 255 - value), "JPEG", cell_size=11, wall=255) == 12


@pytest.mark.parametrize("margin", [0, 3])
def test_light_walls_on_dark(margin):
    maze = mv.generate("dfs", 21)
    image = Image.fromarray(np.pad(maze.walls, margin))
    ends = {"start": np.add(maze.start, margin), "goal": np.add(maze.goal, margin)}
    assert steps(image, wall=255, **ends) == steps(Image.fromarray(~np.asarray(image)), **ends)
    assert steps(image, open="dark", **ends) == steps(image, wall=255, **ends)
    with pytest.raises(mv.MazeError, match="light walls"):
        steps(image, **ends)


def test_markers_tell_dark_corridors_from_a_dark_outer_wall():
    corridors = picture(["S####", "....#", "#####", "#....", "####G"], margin=1)
    with pytest.raises(mv.MazeError, match="light walls"):
        steps(corridors)
    assert steps(corridors, open="dark") == 16
    assert steps(picture(["#####", "#S#G#", "#####"], margin=1)) == -1


def test_a_fractional_scale_is_refused():
    with pytest.raises(mv.MazeError, match="enlarged by a fraction"):
        steps(picture(OPENINGS).resize((25, 18), Image.Resampling.NEAREST))


@pytest.mark.parametrize("depth", [1, 4, 8])
def test_a_bmp_in_black_and_white_at_any_depth(depth):
    white = np.asarray(picture(OPENINGS).convert("1"))
    bits = np.zeros((5, 64), np.uint8)
    bits[:, depth - 1 : 7 * depth : depth] = white[::-1]
    pixels = np.packbits(bits[:, : 64 if depth == 8 else 32]).tobytes()
    head = struct.pack("<2sI4xIIiiHH16xI4x", b"BM", 0, 62, 40, 7, 5, 1, depth, 2)
    assert np.array_equal(mv.parse(head + bytes(4) + b"\xff\xff\xff\0" + pixels).walls, ~white)


def test_a_one_bit_bmp_where_putpalette_loads_the_image(monkeypatch):
    """Pillow does that before version 13, and loading empties `image.tile`."""
    putpalette = Image.Image.putpalette

    def load_and_putpalette(image, *arguments):
        image.load()
        putpalette(image, *arguments)

    monkeypatch.setattr(Image.Image, "putpalette", load_and_putpalette)
    assert steps(picture(OPENINGS).convert("1"), "BMP") == 12


@pytest.mark.parametrize("kind", ["PNG", "JPEG"])
def test_exif_orientation(kind):
    upright, exif = picture(OPENINGS, 8), Image.Exif()
    exif[0x0112] = 6  # to be turned clockwise
    turned = saved(upright.transpose(Image.Transpose.ROTATE_90), kind, exif=exif)
    assert mv.parse(turned, cell_size=8) == mv.parse(saved(upright), cell_size=8)


@pytest.mark.parametrize(("depth", "row"), [(2, b"\xd3"), (4, b"\xf1\x0f")])
def test_a_transparent_grey_of_few_bits(depth, row):
    """The row is white, a dark grey that is transparent, black and white."""
    chunks = [b"IHDR" + struct.pack(">IIB4x", 4, 1, depth), b"tRNS\0\1"]
    chunks += [b"IDAT" + zlib.compress(b"\0" + row), b"IEND"]
    data = b"".join((len(c) - 4).to_bytes(4) + c + zlib.crc32(c).to_bytes(4) for c in chunks)
    maze = mv.parse(b"\x89PNG\r\n\x1a\n" + data, start=(0, 0), goal=(0, 3))
    assert maze.walls.tolist() == [[False, False, True, False]]


@pytest.mark.parametrize("key", ["Comment", "transparency", "interlace", "bbox"])
def test_text_chunks_do_not_matter(key):
    text = PngImagePlugin.PngInfo()
    text.add_text(key, "x" * 3_000_000, zip=True)
    assert mv.solve(mv.parse(saved(picture(OPENINGS).convert("L"), pnginfo=text))).steps == 12


@pytest.mark.parametrize(
    "one",
    [
        b"P5\n" + b"# a long comment\n" * 9000 + b"3 1\n255\n\xff%c\xff",
        b"P5 3 1 1000\n\3\xe8%c\xe8\3\xe8",
        b"P2 3 1 9\n9 %d 9 # P2 in a comment\n",
    ],
    ids=["comments", "two bytes", "plain"],
)
def test_each_picture_of_a_pgm(one, tmp_path):
    light = 255 if b"255" in one else 3 if b"1000" in one else 9
    (tmp_path / "m").write_bytes(one % 0 + one % light + one % 0)
    mazes = mv.read_all(tmp_path / "m", start=(0, 0), goal=(0, 2), wall="dark")
    assert [mv.solve(maze).steps for maze in mazes] == [-1, 2, -1]
