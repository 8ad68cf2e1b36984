import gzip
import io
import logging
import re
import struct
import sys
import warnings
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import mazevec as mv
from tests.formats.test_pictures import OPENINGS, picture, saved, steps

pytestmark = pytest.mark.filterwarnings("error::UserWarning")  # a note that is not called for
INF = np.inf
SUBFILE, PHOTOMETRIC, DESCRIPTION, ORIENTATION, PLANAR = 254, 262, 270, 274, 284
PIXEL_SCALE, TRANSFORMATION, NODATA = 33550, 34264, 42113
NIFTI = struct.pack("<i340x4s", 348, b"n+1\0")


def tiff(*pages, order="<", deflate=False):
    """Write pages of any dtype, which Pillow cannot. Each is an array, or that and its tags."""
    data = bytearray((b"II*\0" if order == "<" else b"MM\0*") + bytes(4))
    link = 4
    for page in pages:
        array, extra = page if isinstance(page, tuple) else (page, {})
        raw = array.astype(array.dtype.newbyteorder(order)).tobytes()
        raw = zlib.compress(raw) if deflate else raw
        tags = {256: array.shape[1], 257: len(array), 258: 8 * array.itemsize, 278: len(array)}
        tags |= {259: 8 if deflate else 1, PHOTOMETRIC: 1, 273: len(data), 279: len(raw)}
        tags |= {277: array[0, 0].size, 339: " uif".index(array.dtype.kind)} | extra
        data += raw
        struct.pack_into(f"{order}I", data, link, len(data))
        link, values = len(data) + 2 + 12 * len(tags), b""
        data += struct.pack(f"{order}H", len(tags))
        for tag, value in sorted(tags.items()):
            if isinstance(value, str):
                kind, count, packed = 2, len(value) + 1, value.encode() + b"\0"
            elif isinstance(value, list):
                kind, count, packed = 12, len(value), np.array(value, f"{order}f8").tobytes()
            else:
                kind, count, packed = 3, 1, struct.pack(f"{order}H", value)
            if len(packed) > 4:
                packed, values = struct.pack(f"{order}I", link + 4 + len(values)), values + packed
            data += struct.pack(f"{order}HHI4s", tag, kind, count, packed)
        data += bytes(4) + values
    return bytes(data)


@pytest.fixture
def no_extra(monkeypatch):
    """Behave as an install without the raster extra."""
    for module in ("geo", "scientific"):
        monkeypatch.delitem(sys.modules, f"mazevec.formats.tiff.{module}", raising=False)
    for library in ("rasterio", "tifffile"):
        monkeypatch.setitem(sys.modules, library, None)


@pytest.fixture
def read(tmp_path):
    for library in ("rasterio", "tifffile", "imagecodecs"):
        pytest.importorskip(library)

    def read_map(data, **options):
        (tmp_path / "a.tif").write_bytes(data)
        return mv.read_map(tmp_path / "a.tif", **options)

    return read_map


@pytest.mark.parametrize("compression", ["raw", "tiff_lzw", "packbits"])
@pytest.mark.parametrize("mode", ["1", "L", "P", "RGB", "RGBA", "CMYK"])
def test_a_picture_needs_no_extra(no_extra, mode, compression):
    data = saved(picture(OPENINGS, margin=2).convert(mode), "TIFF", compression=compression)
    assert mv.solve(mv.parse(data)).steps == 12


@pytest.mark.parametrize("page", [np.ones((2, 2)), (np.ones((2, 2), np.uint8), {NODATA: "0"})])
def test_without_the_extra_one_line_names_it(no_extra, cli, page):
    result = cli("solve", "--as-costs", input=tiff(page))
    assert (result.exit_code, result.stderr.count("\n")) == (2, 1)
    assert 'pip install ".[raster]"' in result.stderr


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_white_may_be_zero(read, dtype):
    pixels = np.array([[0, np.iinfo(dtype).max]], dtype)
    assert read(tiff(pixels), margin="open").walls.tolist() == [[True, False]]
    assert read(tiff((pixels, {PHOTOMETRIC: 0})), margin="open").walls.tolist() == [[False, True]]
    assert read(tiff((pixels // 5 + 1, {PHOTOMETRIC: 0})), as_costs=True).costs[0, 0] == 1


@pytest.mark.parametrize("description", ["", "ImageJ=1.54\nunit=pixel"])
def test_options_name_stored_values_whatever_the_look_up_table(read, description):
    stored = np.uint8([[255, 0, 255]])
    inverted = tiff((stored, {PHOTOMETRIC: 0, DESCRIPTION: description}))
    indexed = Image.fromarray(stored)
    indexed.putpalette([200] * 3 + [90] * 765)
    for data in (inverted, saved(indexed, "TIFF", description=description)):
        assert read(data, open=255).walls.tolist() == [[False, True, False]]
    assert read(inverted, open="white").walls.tolist() == [[True, False, True]]


@pytest.mark.parametrize("deflate", [False, True])
@pytest.mark.parametrize("planes", [1, 2])
@pytest.mark.parametrize(
    ("dtype", "dear", "nodata"),
    [
        ("u1", 200, "255"),
        ("i1", 100, "-128"),
        ("u2", 60_000, "0"),
        ("i2", 30_000, "-9999"),
        ("u4", 4_000_000_000, "4294967295"),
        ("i4", 2_000_000_000, "-2147483648"),
        ("f4", 0.25, "nan"),
        ("f8", 0.1, "-9999"),
        ("f4", 0.25, "-3.4028234663852886e+38"),
    ],
)
def test_costs_with_no_data(read, dtype, dear, nodata, planes, deflate):
    page = np.array([[3, float(nodata), dear]]).astype(dtype), {NODATA: nodata, PLANAR: planes}
    assert read(tiff(page, deflate=deflate), as_costs=True).costs.tolist() == [[3, INF, dear]]


@pytest.mark.parametrize("deflate", [False, True])
@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("dtype", ["u2", "i2", "i8", "f2", "f4", "f8"])
def test_numbers_of_any_type_and_byte_order(read, dtype, order, deflate):
    data = tiff((np.array([[3, 900]], dtype), {PLANAR: 1 + deflate}), order=order, deflate=deflate)
    assert read(data, as_costs=True).costs.tolist() == [[3, 900]]


def test_a_geotiff_holds_numbers_unless_it_is_called_a_picture(read):
    data = tiff((np.uint8([[255, 254, 0]]), {NODATA: "254"}))
    with pytest.raises(mv.MazeError, match=r"holds 255.*--as-costs"):
        read(data)
    assert read(data, open=255).walls.tolist() == [[False, True, True]]
    assert read(data, format="picture").walls.tolist() == [[False, False, True]]
    assert read(tiff((np.float32([[0, -1, 1]]), {NODATA: "-1"}))).walls.tolist() == [[0, 1, 1]]


def test_a_rasters_numbers_are_neither_a_maze_nor_its_palette(read):
    assert read(tiff((np.uint8([[255, 0]]), {NODATA: "0"})), as_costs=True).costs[0, 0] == 255
    classes = Image.fromarray(np.uint8([[1, 2]]))
    classes.putpalette([0, 0, 0, 0, 200, 0, 0, 0, 200])
    data = saved(classes, "TIFF", tiffinfo={NODATA: "0"})
    assert read(data, as_costs=True).costs.tolist() == [[1, 2]]


@pytest.mark.parametrize(
    ("tags", "size"),
    [
        ({PIXEL_SCALE: [30, 20, 0]}, (20, 30)),
        ({PIXEL_SCALE: [30, 20, 0], ORIENTATION: 6}, (20, 30)),  # GDAL ignores the orientation
        ({TRANSFORMATION: [3, 8, 0, 0, 4, -6, *[0] * 9, 1]}, (10, 5)),
    ],
)
def test_a_pixel_size(read, tags, size):
    pixels = np.float32([[1, 2, 3], [4, 5, 6]])
    data = tiff((pixels, tags), (pixels + 1, tags))
    with pytest.raises(mv.MazeError, match=f"cells are {size[0]} by {size[1]}.*--spacing"):
        read(data, as_costs=True)
    expected = mv.Map(costs=np.array([pixels, pixels + 1]), spacing=size)
    assert read(data, as_costs=True, spacing="file") == expected


@pytest.mark.parametrize("dtype", [np.uint16, np.float64])
def test_pages_are_a_stack_or_a_volume_and_overviews_are_neither(read, dtype):
    costs = np.arange(1, 13, dtype=dtype).reshape(2, 2, 3)
    data = tiff(costs[0], (costs[0, :1, :2], {SUBFILE: 1}), costs[1])
    assert read(data, as_costs=True) == mv.Map(costs=costs)
    assert read(data, as_costs=True, ndim=3) == mv.Map(costs=costs, ndim=3)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
def test_a_named_level_holds_for_a_page_that_lacks_it(read, dtype):
    walls = np.array([[[0, 1, 0]], [[0, 0, 0]]], dtype)
    assert read(tiff(*walls), wall=1, ndim=3) == mv.Map(walls, ndim=3)
    assert read(tiff(*walls), wall=1) == mv.Map(walls)


def test_pages_of_different_shapes_keep_their_order(read, tmp_path):
    (tmp_path / "a.tif").write_bytes(tiff(*(np.zeros((1, width)) for width in (2, 3, 2, 4))))
    assert [maze.shape[1] for maze in mv.read_all(tmp_path / "a.tif")] == [2, 3, 2, 4]


@pytest.fixture
def imwrite(read):
    def write(array, **details):
        sys.modules["tifffile"].imwrite(out := io.BytesIO(), array, **details)
        return out.getvalue()

    return write


@pytest.mark.parametrize(
    "details",
    [{"compression": "lzw"}, {"bigtiff": True, "byteorder": ">"}, {"truncate": True}],
    ids=str,
)
def test_what_tifffile_saves(read, imwrite, details):
    costs = np.arange(1.0, 21).reshape(2, 2, 5)
    assert read(imwrite(costs, **details), as_costs=True) == mv.Map(costs=costs)


OME_SIZES = {"PhysicalSizeZ": 3, "PhysicalSizeY": 0.25, "PhysicalSizeX": 0.5}


@pytest.mark.parametrize(
    ("details", "metadata"),
    [
        ({"imagej": True, "resolution": (2, 4)}, {"spacing": 3, "unit": "um"}),
        ({"imagej": True, "resolution": (2, 4)}, {"spacing": 3000, "unit": "um", "zunit": "nm"}),
        ({"ome": True}, OME_SIZES),
    ],
)
def test_slices_are_a_volume_with_a_voxel_size(read, imwrite, details, metadata):
    walls = np.random.default_rng(0).random((2, 3, 5)) < 0.3
    data = imwrite(np.uint8(255) * ~walls, metadata={"axes": "ZYX", **metadata}, **details)
    with pytest.raises(mv.MazeError, match="slices of a volume; give --ndim 3"):
        read(data)
    with pytest.raises(mv.MazeError, match="unequal sides"):
        read(data, ndim=3)
    volume = read(data, ndim=3, spacing="file")
    assert np.array_equal(volume.walls, walls)
    assert volume.spacing == pytest.approx((3, 0.25, 0.5))
    assert read(data, ndim=2, spacing="file") == mv.Map(walls, spacing=(0.25, 0.5))


def test_a_calibrated_drawing_in_colour_keeps_its_markers(imwrite):
    data = imwrite(np.asarray(picture(["S#G", "..."])), imagej=True, metadata={"unit": "mm"})
    assert mv.parse(data) == mv.parse("S#G\n...")


def test_ndim_settles_pages_that_are_called_channels(imwrite):
    data = imwrite(np.ones((5, 6, 7), np.float32), imagej=True)
    with pytest.raises(mv.MazeError, match=r"channels; give --ndim 3 .* --ndim 2"):
        mv.parse(data, as_costs=True)
    assert mv.parse(data, as_costs=True, ndim=3).shape == (5, 6, 7)


@pytest.mark.parametrize("axes", ["ZCYX", "TZYX"])
def test_pages_along_several_axes_are_no_floors(read, imwrite, axes):
    data = imwrite(np.ones([2] * len(axes), np.uint8), imagej=True, metadata={"axes": axes})
    with pytest.raises(mv.MazeError, match=r"several axes.*tifffile.imread"):
        read(data, ndim=3)


def test_a_stack_that_is_cut_short_is_refused(read, imwrite):
    data = imwrite(np.ones((5, 40, 40), np.float32), imagej=True, metadata={"axes": "ZYX"})
    with pytest.raises(mv.MazeError, match="truncated"):
        read(data[: len(data) // 2], ndim=3, as_costs=True)


def test_a_volume_with_markers():
    first, *others = (picture(rows, 2) for rows in (["S#."], [".#G"], ["..."]))
    data = saved(first, "TIFF", save_all=True, append_images=others)
    assert mv.parse(data, ndim=3, cell_size=2) == mv.parse("S#.\n\n.#G\n\n...", ndim=3)


def test_pillows_size_guard_is_not_met(monkeypatch):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 600_000)
    image = Image.new("1", (1500, 1500), 1)
    image.putpixel((5, 5), 0)
    monkeypatch.setattr("mazevec.formats.pictures.mapping._BAND_BYTES", 500_000)
    assert steps(image, "TIFF", start=(0, 0), goal=(0, 9)) == 9


ONES = np.ones((2, 2), np.int16)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (tiff((np.ones((2, 2, 2), np.uint8), {338: 0})), "2 bands"),
        (tiff((np.ones((2, 2, 3), np.uint8), {PHOTOMETRIC: 2, NODATA: "0"})), "3 bands"),
        (tiff((ONES, {DESCRIPTION: "ImageJ=1\nimages=1200\nslices=1200"})), "damaged"),
        (b"MM\0+\0\x08" + bytes(20), "no page"),
        (tiff((ONES, {NODATA: "-9999"}))[:-3], "truncated"),
        (tiff((ONES, {256: 60_000, 257: 60_000})), "over the limit"),
        (tiff((ONES, {256: 30_000, 257: 30_000})), "damaged"),
        (tiff((ONES, {256: 30_000, 257: 30_000, NODATA: "0"})), "damaged"),
        (NIFTI, "NIfTI.*nibabel.load"),
        (gzip.compress(b"\x1c\2\0\0n+2\0" + bytes(600)), "NIfTI"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refused(read, data, cause):
    with pytest.raises(mv.MazeError, match=cause):
        read(data, as_costs=True)


def test_missing_pages_are_noticed_while_logging_is_off(read):
    logging.disable()
    try:
        with pytest.raises(mv.MazeError, match="damaged"):
            read(tiff((ONES, {DESCRIPTION: "ImageJ=1\nimages=1200\nslices=1200"})), as_costs=True)
    finally:
        logging.disable(logging.NOTSET)


@pytest.mark.parametrize(
    "page",
    [np.uint8(ONES), ONES, (ONES, {NODATA: "-9999", PIXEL_SCALE: [1, 1, 0]})],
    ids=list("PTG"),
)
def test_a_damaged_byte_raises_nothing_but_a_maze_error(read, page):
    data, refused = tiff(page, deflate=True), 0
    warnings.simplefilter("ignore")  # Pillow's own
    for at in range(len(data)):
        for byte in (b"\0", b"\2", b"\5", b"\xff"):
            try:
                read(data[:at] + byte + data[at + 1 :], as_costs=True)
            except mv.MazeError:
                refused += 1
    assert refused > 100


@pytest.mark.parametrize("library", ["tifffile", "rasterio", "nibabel"])
def test_the_line_of_python_loads_what_is_refused(cli, library):
    module, costs = pytest.importorskip(library), np.array([[1.5, INF, 2]])
    if library == "tifffile":
        costs = np.array([[[1.5, 1.5], [INF, INF], [2, 2]]])
        data = tiff((costs, {338: 0}))
    elif library == "rasterio":
        costs = np.array([[1.5, INF, 2], [3, 4, 5]])
        data = b"DSAA\n3 2\n0 2\n0 1\n1.5 5\n3 4 5\n1.5 1.70141e38 2\n"
    else:
        data = module.Nifti1Image(costs, np.eye(4)).to_bytes()
    Path(name := "a.nii" if library == "nibabel" else "a.dat").write_bytes(data)
    (line,) = re.findall("`(.*)`", cli("solve", name, "--as-costs").stderr)
    assert mv.Map(costs=eval(line, {library: module})) == mv.Map(costs=costs)
