import gzip
import re
import struct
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
PIXEL_SCALE, TRANSFORMATION, METADATA, NODATA = 33550, 34264, 42112, 42113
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
def read(tmp_path):
    def read_map(data, **options):
        (tmp_path / "a.tif").write_bytes(data)
        return mv.read_map(tmp_path / "a.tif", **options)

    return read_map


@pytest.mark.parametrize("compression", ["raw", "tiff_lzw", "packbits"])
@pytest.mark.parametrize("mode", ["1", "L", "P", "RGB", "RGBA", "CMYK"])
def test_a_picture(mode, compression):
    data = saved(picture(OPENINGS, margin=2).convert(mode), "TIFF", compression=compression)
    assert mv.solve(mv.parse(data)).steps == 12


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_white_may_be_zero(read, dtype):
    pixels = np.array([[0, np.iinfo(dtype).max]], dtype)
    assert read(tiff(pixels), margin="open").walls.tolist() == [[True, False]]
    assert read(tiff((pixels, {PHOTOMETRIC: 0})), margin="open").walls.tolist() == [[False, True]]
    assert read(tiff((pixels // 5 + 1, {PHOTOMETRIC: 0})), as_costs=True).costs[0, 0] == 1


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
        ("f4", 0.25, "-3.4028234663852886e+38"),
    ],
)
def test_costs_with_no_data(read, dtype, dear, nodata, planes, deflate):
    page = np.array([[3, float(nodata), dear]]).astype(dtype), {NODATA: nodata, PLANAR: planes}
    assert read(tiff(page, deflate=deflate), as_costs=True).costs.tolist() == [[3, INF, dear]]


@pytest.mark.parametrize("dtype", ["u2", "i2", "f4"])
def test_big_endian_costs(read, dtype):
    assert read(tiff(np.array([[3, 900]], dtype), order=">"), as_costs=True).costs[0, 1] == 900


def test_no_data_is_a_wall_without_costs_too(read):
    for pixels, nodata in [(np.uint8([[255, 254, 0]]), "254"), (np.float32([[0, -1, 1]]), "-1")]:
        assert read(tiff((pixels, {NODATA: nodata}))).walls.tolist() == [[False, True, True]]


def test_a_rasters_numbers_are_neither_a_maze_nor_its_palette(read):
    assert read(tiff((np.uint8([[255, 0]]), {NODATA: "0"})), as_costs=True).costs[0, 0] == 255
    classes = Image.fromarray(np.uint8([[1, 2]]))
    classes.putpalette([0, 0, 0, 0, 200, 0, 0, 0, 200])
    data = saved(classes, "TIFF", tiffinfo={NODATA: "0"})
    assert read(data, as_costs=True).costs.tolist() == [[1, 2]]


@pytest.mark.parametrize(
    ("tags", "size"),
    [
        ({PIXEL_SCALE: [30, 20, 0]}, "20 by 30"),
        ({PIXEL_SCALE: [30, 20, 0], ORIENTATION: 6}, "30 by 20"),
        ({TRANSFORMATION: [3, 8, 0, 0, 4, -6, *[0] * 9, 1]}, "10 by 5"),
    ],
)
def test_a_pixel_size_gets_a_note(read, tags, size):
    pixels = np.float32([[1, 2, 3], [4, 5, 6]])
    with pytest.warns(UserWarning, match=f"states cells of {size}") as notes:
        costs = read(tiff((pixels, tags), (pixels, tags)), as_costs=True).costs
    assert len(notes) == 1
    assert np.array_equal(costs[1], np.rot90(pixels, -(ORIENTATION in tags)))


def test_a_scale_that_is_not_applied_gets_a_note(read):
    item, pixels = '<Item name="SCALE" sample="0" role="scale">{}</Item>', np.int16([[5]])
    read(tiff((pixels, {METADATA: item.format(1)})), as_costs=True)
    with pytest.warns(UserWarning, match="without the scale"):
        assert read(tiff((pixels, {METADATA: item.format(0.1)})), as_costs=True).costs == 5


def test_pages_are_a_stack_or_a_volume_and_overviews_are_neither(read):
    costs = np.arange(1, 13, dtype=np.uint16).reshape(2, 2, 3)
    data = tiff(costs[0], (costs[0, :1, :2], {SUBFILE: 1}), costs[1])
    assert read(data, as_costs=True) == mv.Map(costs=costs)
    assert read(data, as_costs=True, ndim=3) == mv.Map(costs=costs, ndim=3)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
def test_a_named_level_holds_for_a_page_that_lacks_it(read, dtype):
    walls = np.array([[[0, 1, 0]], [[0, 0, 0]]], dtype)
    assert read(tiff(*walls), wall=1, ndim=3) == mv.Map(walls, ndim=3)
    warnings.filterwarnings("ignore", ".*it has no walls")
    assert read(tiff(*walls), wall=1) == mv.Map(walls)


def test_a_volume_with_markers():
    first, *others = (picture(rows, 2) for rows in (["S#."], [".#G"], ["..."]))
    data = saved(first, "TIFF", save_all=True, append_images=others)
    assert mv.parse(data, ndim=3, cell_size=2) == mv.parse("S#.\n\n.#G\n\n...", ndim=3)


def test_pillows_size_guard_is_not_met(monkeypatch):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 600_000)
    image = Image.new("1", (1500, 1500), 1)
    image.putpixel((5, 5), 0)
    monkeypatch.setattr("mazevec.formats.pictures.pixels._BAND_PIXELS", 500_000)
    assert steps(image, "TIFF", start=(0, 0), goal=(0, 9)) == 9


ONES = np.ones((2, 2), np.int16)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (tiff(np.ones((2, 2))), "64-bit floats.*tifffile.imread"),
        (tiff((np.ones((2, 2)), {NODATA: "0"})), "64-bit floats.*rasterio.open"),
        (tiff(np.ones((2, 2), np.float16)), "16-bit floats.*tifffile.imread"),
        (tiff(ONES, order=">", deflate=True), "big-endian"),
        (b"MM\0+\0\x08" + bytes(20), "BigTIFF"),
        (tiff((np.ones((2, 2, 2), np.uint8), {338: 0})), "2 bands"),
        (tiff(ONES, (ONES, {SUBFILE: 4})), "a mask.*masked=True"),
        (tiff((ONES, {259: 34887})), "compression 34887"),
        (tiff((ONES, {279: 0})), "sparse"),
        (tiff((ONES, {DESCRIPTION: "ImageJ=1\nchannels=2\nslices=12"}), ONES), "several axes"),
        (tiff((ONES, {DESCRIPTION: "ImageJ=1\nimages=12"})), "a stack behind one page"),
        (tiff((ONES, {NODATA: "none"})), "'none', not a number"),
        (tiff((ONES, {NODATA: "-9999"}))[:-3], "truncated"),
        (tiff((ONES, {256: 60_000, 257: 60_000})), "over the limit"),
        (tiff((ONES, {256: 30_000, 257: 30_000})), "damaged"),
        (NIFTI, "NIfTI.*nibabel.load"),
        (gzip.compress(b"\x1c\2\0\0n+2\0" + bytes(600)), "NIfTI"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refused(read, data, cause):
    with pytest.raises(mv.MazeError, match=cause):
        read(data, as_costs=True)


@pytest.mark.parametrize("deflate", [False, True])
def test_a_damaged_byte_raises_nothing_but_a_maze_error(read, deflate):
    data, refused = tiff((ONES, {NODATA: "-9999", PIXEL_SCALE: [1, 1, 0]}), deflate=deflate), 0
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
    data = tiff(costs)
    if library == "rasterio":
        data = tiff((np.array([[1.5, 255, 2]]), {NODATA: "255"}))
    elif library == "nibabel":
        data = module.Nifti1Image(costs, np.eye(4)).to_bytes()
    Path(name := "a.nii" if library == "nibabel" else "a.tif").write_bytes(data)
    warnings.filterwarnings("ignore", "Dataset has no geotransform")
    (line,) = re.findall("`(.*)`", cli("solve", name, "--as-costs").stderr)
    assert mv.Map(costs=eval(line, {library: module})) == mv.Map(costs=costs)
