"""GeoTIFFs as GDAL writes them, with the files that it puts beside them."""

import gzip
from pathlib import Path

import numpy as np
import pytest

import mazevec as mv
from mazevec.formats.choice import find_named_files
from tests.formats.test_pictures import OPENINGS, picture
from tests.formats.test_tiff import tiff

rasterio = pytest.importorskip("rasterio")
pytestmark = pytest.mark.filterwarnings("error::UserWarning")  # a note that is not called for

VALUES = np.uint8([[1, 9, 1], [1, 2, 1]])
MASKED = [[1, np.inf, 1], [1, 2, 1]]
NODATA_XML = (
    '<PAMDataset><PAMRasterBand band="1"><NoDataValue>9</NoDataValue></PAMRasterBand></PAMDataset>'
)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def create(values=VALUES, **profile):
    """Return `a.tif`, still open for writing."""
    height, width = values.shape
    defaults = {"count": 1, "transform": rasterio.Affine(1, 0, 10, 0, -1, 60)}
    raster = rasterio.open(
        "a.tif", "w", "GTiff", width, height, dtype=values.dtype, **defaults | profile
    )
    raster.write(values, 1)
    return raster


def costs(name="a.tif", **options):
    return mv.read_map(name, as_costs=True, **options).costs.tolist()


@pytest.mark.parametrize(
    "profile",
    [
        {"compress": "lzw", "predictor": 3},
        {"compress": "lerc"},
        {"compress": "zstd", "tiled": True},
        {"bigtiff": "yes", "endianness": "big"},
    ],
    ids=str,
)
def test_doubles_however_they_are_stored(profile):
    create(np.float64(VALUES), nodata=9, **profile).close()
    assert costs() == MASKED


@pytest.mark.parametrize("internal", [False, True])
def test_a_mask_inside_or_beside(internal):
    with rasterio.Env(GDAL_TIFF_INTERNAL_MASK=internal), create() as raster:
        raster.write_mask(VALUES != 9)
    assert costs() == MASKED
    assert find_named_files("a.tif") == (set() if internal else {"a.tif.msk"})


def test_a_mask_and_a_value_for_no_data_both_count():
    with create(nodata=2) as raster:
        raster.write_mask(VALUES != 9)
    assert costs() == [[1, np.inf, 1], [1, np.inf, 1]]


def test_an_alpha_band_is_a_mask():
    with create(count=2, alpha="yes") as raster:
        raster.write(np.uint8(255) * (VALUES != 9), 2)
    assert costs() == MASKED


def test_overviews_are_no_pages():
    with create(np.full((8, 8), 3.0)) as raster:
        raster.build_overviews([2])
    assert costs() == [[3] * 8] * 8


def test_no_data_in_an_aux_xml():
    Path("a.tif.aux.xml").write_text(NODATA_XML)
    Path("a.tif").write_bytes(tiff(VALUES))
    Path("a.tif.gz").write_bytes(gzip.compress(tiff(VALUES)))
    assert costs() == costs("a.tif.gz") == MASKED
    assert find_named_files("a.tif") == {"a.tif.aux.xml"}


def test_cached_statistics_leave_a_drawing_a_drawing():
    picture(OPENINGS).save("a.tif")
    Path("a.tif.aux.xml").write_text("<PAMDataset><Metadata/></PAMDataset>")
    assert mv.solve(mv.read("a.tif")).steps == 12


def test_a_world_file_gives_the_cell_size():
    Path("a.tif").write_bytes(tiff(VALUES))
    Path("a.tfw").write_text("10\n0\n0\n-30\n500\n900\n")
    assert mv.read_map("a.tif", as_costs=True, spacing="file").spacing == (30, 10)


def test_scale_and_offset_apply_after_no_data():
    with create(nodata=9) as raster:
        raster.scales = [0.5]
        raster.offsets = [8]
    assert costs() == [[8.5, np.inf, 8.5], [8.5, 9, 8.5]]


def test_options_and_advice_name_stored_values():
    with create(np.int16([[10, 32767, 10], [10, -5, 20]])) as raster:
        raster.scales = [0.1]
    assert costs(wall="32767,-5") == [[1, np.inf, 1], [1, np.inf, 2]]
    with pytest.raises(mv.MazeError, match=r"scaled value.* --wall 32767 "):
        costs(wall="3276.7,-5")
    with pytest.raises(mv.MazeError, match="give --wall -5,32767"):
        costs(wall=32767)


def test_a_stored_value_is_not_confused_with_an_equal_scaled_one():
    with create(np.int16([[10, 100]]), nodata=100) as raster:
        raster.scales = [0.1]
    assert costs(wall=10, open=100) == [[np.inf, 1]]


def test_cells_may_be_rotated_but_not_sheared():
    create(transform=rasterio.Affine(8, 6, 0, 6, -8, 0)).close()
    assert mv.read_map("a.tif", as_costs=True, spacing="file").spacing == (10, 10)
    create(transform=rasterio.Affine(10, 6, 0, 0, -8, 0)).close()
    for spacing in (None, "file"):
        with pytest.raises(mv.MazeError, match="sheared"):
            costs(spacing=spacing)
    assert costs(spacing=1) == VALUES.tolist()


@pytest.mark.parametrize("spacing", [None, "file"])
def test_degrees_are_no_cell_size(spacing):
    create(crs="EPSG:4326", transform=rasterio.Affine(0.001, 0, 10, 0, -0.001, 60)).close()
    with pytest.raises(mv.MazeError, match=r"longitude.* --spacing 111\.2,55\.6 "):
        costs(spacing=spacing)
    assert costs(spacing=1) == VALUES.tolist()


@pytest.mark.parametrize(
    ("suffix", "content", "cause"),
    [
        (".aux.xml", NODATA_XML[:-5].encode(), "aux.xml file beside it is damaged"),
        (".msk", b"<VRTDataset/>", "not a TIFF"),
        (".msk", tiff(VALUES)[:12], "msk file beside it is damaged"),
        (
            ".aux.xml",
            b'<PAMDataset><Metadata domain="OVERVIEWS">'
            b'<MDI key="OVERVIEW_FILE">other.vrt</MDI></Metadata></PAMDataset>',
            "refers to 'other.vrt'",
        ),
    ],
    ids=["cut xml", "other format", "cut mask", "other file"],
)
def test_a_sidecar_is_neither_ignored_nor_followed(suffix, content, cause):
    create().close()
    Path(f"a.tif{suffix}").write_bytes(content)
    with pytest.raises(mv.MazeError, match=cause):
        costs()
