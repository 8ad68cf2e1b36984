"""The short cuts for large pictures, against decoding and classifying every pixel."""

import io
import zlib

import numpy as np
import pytest
from PIL import Image

import mazevec as mv
from mazevec import native
from mazevec.formats import outline
from mazevec.formats.pictures import mapping, pixels, png
from mazevec.formats.pictures.colours import classify_colours
from mazevec.formats.pictures.tags import tags_of
from tests.engines import needs_core

WALLS = mv.generate("random20", (260, 301), seed=0).walls
OPEN_CELLS = np.argwhere(~WALLS)
ENDPOINTS = {"start": tuple(OPEN_CELLS[0]), "goal": tuple(OPEN_CELLS[-1])}


def save(image, **options):
    image.save(file := io.BytesIO(), "PNG", **options)
    return file.getvalue()


def two_colours(first, second, **options):
    image = Image.fromarray(WALLS.view(np.uint8)).convert("P")
    image.putpalette([*first, *second])
    return save(image, bits=1, **options)


def add_chunk_at_the_end(data, chunk_type, content):
    body = chunk_type + content
    return data[:-12] + len(content).to_bytes(4) + body + zlib.crc32(body).to_bytes(4) + data[-12:]


def read(data, **options):
    try:
        return mv.parse(data, **ENDPOINTS, **options)
    except mv.MazeError as error:
        return str(error)


def read_with_pillow_alone(data, **options):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(png, "decode_bitmap", lambda *_: None)
        return read(data, **options)


WHITE, BLACK, NAVY, GREY = (255, 255, 255), (0, 0, 0), (0, 0, 128), (200, 200, 200)
PLAIN = save(Image.fromarray(~WALLS))
UPSIDE_DOWN = Image.Exif()
UPSIDE_DOWN[0x0112] = 3
ONE_BIT = {  # each file, and whether it takes the short cut
    "grey": (PLAIN, True),
    "white first": (two_colours(WHITE, BLACK), True),
    "black first": (two_colours(BLACK, WHITE), True),
    "navy": (two_colours(WHITE, NAVY), True),
    "light": (two_colours(WHITE, GREY), True),
    "transparent": (two_colours(BLACK, BLACK, transparency=0), False),
    "rotated": (save(Image.fromarray(~WALLS), exif=UPSIDE_DOWN), False),
    "rotated late": (add_chunk_at_the_end(PLAIN, b"eXIf", UPSIDE_DOWN.tobytes()[6:]), False),
}


@pytest.mark.filterwarnings("ignore:.*applied to none")
@pytest.mark.parametrize("kind", ONE_BIT)
def test_a_png_of_one_bit_reads_as_pillow_decodes_it(kind):
    data, is_bitmap = ONE_BIT[kind]
    assert (tags_of(next(pixels.open_images(data))).bitmap is not None) == is_bitmap
    for options in ({}, {"wall": "navy,200"}, {"open": "dark"}, {"as_costs": True}):
        assert read(data, **options) == read_with_pillow_alone(data, **options)
    if kind in ("grey", "white first", "transparent"):
        assert np.array_equal(read(data).walls, WALLS)


def test_a_damaged_png_of_one_bit_gives_the_same_error():
    rng = np.random.default_rng(0)
    errors = 0
    for at in [*rng.integers(8, len(PLAIN), 30), *range(len(PLAIN) - 22, len(PLAIN))]:
        for data in (PLAIN[:at], PLAIN[:at] + b"\x07" + PLAIN[at + 1 :]):
            found = read(data)
            assert found == read_with_pillow_alone(data)
            errors += "damaged" in str(found)
    assert errors > 30


@needs_core
@pytest.mark.parametrize("colours", [1, 2, 6, 7])
@pytest.mark.parametrize("mode", ["1", "L", "P", "RGB", "RGBA"])
def test_a_few_colours_are_mapped_as_each_pixel_would_be(mode, colours, monkeypatch):
    rng = np.random.default_rng(colours)
    indices = WALLS % min(colours, 2)
    for index in range(2, colours):  # these first appear in later bands
        indices[rng.integers(100, 260), rng.integers(301)] = index
    image = Image.fromarray(rng.integers(256, size=(7, 4), dtype=np.uint8)[indices]).convert(mode)

    def classify(rgba):
        return classify_colours(rgba, {}, 0) + rgba[..., 1] // 2

    expected = classify(np.asarray(image.convert("RGBA")))
    mapped = []
    map_colours = native.core.map_colours
    monkeypatch.setattr(native.core, "map_colours", lambda *a: mapped.append(a) or map_colours(*a))
    monkeypatch.setattr(mapping, "_BAND_BYTES", 10_000)
    assert np.array_equal(mapping.map_pixels(image, classify), expected)
    assert mapped


@pytest.mark.parametrize("margin", [0, 2, 3, 20])
def test_a_large_maze_with_a_margin_and_a_caption(margin):
    walls = np.pad(mv.generate("dfs", 601, seed=0).walls, 1, constant_values=True)
    walls[0, 1] = walls[-1, -2] = False
    padded = np.pad(walls, margin)
    last = margin + len(walls) - 1
    assert outline.bounding_box(padded) == (margin, last, margin, last)
    if margin > 10:
        padded[2:5, 2:9] = True
    maze = mv.parse(save(Image.fromarray(~padded)))
    assert (maze.start, maze.goal) == ((margin, margin + 1), (last, last - 1))
    assert np.array_equal(maze.walls, np.pad(walls, margin, constant_values=True))
    with pytest.raises(mv.MazeError, match="light walls on a dark background"):
        mv.parse(save(Image.fromarray(np.pad(walls, margin))))
