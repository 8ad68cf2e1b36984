"""A grey picture's levels as costs."""

import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import mazevec as mv
from tests.formats.test_pictures import OPENINGS, picture, saved

pytestmark = pytest.mark.filterwarnings("error::UserWarning")  # a note that is not called for
LEVELS = [[30, 255, 7], [1, 128, 9]]


def grey(levels=LEVELS, dtype=np.uint8):
    return Image.fromarray(np.array(levels, dtype))


def costs_of(data, **options):
    return mv.parse(data, as_costs=True, **options).map.costs.tolist()


@pytest.mark.parametrize(
    ("kind", "modes"),
    [
        ("PNG", "L P RGB RGBA LA"),
        ("BMP", "L RGB"),
        ("GIF", "L"),
        ("PPM", "L RGB"),
        ("TIFF", "L RGB"),
    ],
)
def test_every_kind_and_mode(kind, modes):
    for mode in modes.split():
        assert costs_of(saved(grey().convert(mode), kind)) == LEVELS, mode


def test_sixteen_bits():
    assert costs_of(saved(grey([[3, 60_001]], np.uint16))) == [[3, 60_001]]
    chunks = [
        b"IHDR" + struct.pack(">IIBB3x", 1, 1, 16, 2),
        b"IDAT" + zlib.compress(b"\0" + b"\7" * 6),
    ]
    data = b"".join((len(c) - 4).to_bytes(4) + c + zlib.crc32(c).to_bytes(4) for c in chunks)
    with pytest.raises(mv.MazeError, match="only 8 of this picture's 16 bits"):
        costs_of(b"\x89PNG\r\n\x1a\n" + data)


@pytest.mark.parametrize("white", [9, 255, 1000, 65535])
def test_a_pgms_levels_are_the_numbers_that_it_holds(white):
    assert costs_of(f"P2 3 1 {white}\n1 7 {white}\n".encode()) == [[1, 7, white]]


def test_walls_are_transparent_or_named():
    walled = [[30, 255, 7], [1, np.inf, 9]]
    assert costs_of(saved(grey(), transparency=128)) == walled
    assert costs_of(saved(grey()), wall=128) == costs_of(saved(grey()), wall="gray") == walled


def test_markers_are_the_ends_and_cost_one():
    image = grey().convert("RGB")
    image.putpixel((2, 0), (0, 200, 0))
    image.putpixel((0, 1), (220, 0, 0))
    expected = mv.parse("30 255 S\nG 128 9", as_costs=True)
    assert mv.parse(saved(image), as_costs=True) == expected
    larger = image.resize((12, 8), Image.Resampling.NEAREST)
    assert mv.parse(saved(larger), as_costs=True, cell_size=4) == expected
    with pytest.raises(mv.MazeError, match="uniform squares"):
        mv.parse(saved(larger), as_costs=True, cell_size=3)
    larger.paste((220, 0, 0), (0, 0, 1, 8))
    larger.paste((220, 0, 0), (0, 7, 12, 8))
    with pytest.raises(mv.MazeError, match="hides the costs"):
        mv.parse(saved(larger), as_costs=True)


def test_black_and_white_mazes_stay_mazes_in_a_mixed_batch(cli):
    grey().save("a.png")
    picture(OPENINGS).save("b.tif")
    picture(["S#G", "..."]).save("c.png")
    rows = cli("batch", ".", "--as-costs").stdout.split()[1:]
    assert [row.split(",")[3] for row in rows] == ["138.0", "12.0", "4.0"]


def test_a_jpeg_or_a_heat_map_holds_no_costs():
    with pytest.raises(mv.MazeError, match="a JPEG's grey levels are not exact"):
        costs_of(saved(grey(), "JPEG"))
    with pytest.raises(mv.MazeError, match="in colour, and only grey levels are costs"):
        costs_of(saved(picture(["bob", "bbb"])))


def test_the_pictures_of_one_file_are_all_costs_or_none(cli):
    Path("a.pgm").write_text("P2 2 1 255\n255 255\nP2 2 1 255\n3 4\n")
    assert mv.read_map("a.pgm", as_costs=True).costs.tolist() == [[[255, 255]], [[3, 4]]]
