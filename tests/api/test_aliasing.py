"""`out=` must reach its store, and must not be an input under another handle."""

import numpy as np
import pytest

import mazevec as mv

WALLS = np.zeros((3, 4, 5), np.int32)
WALLS[:, 1, :4] = 1
FIELDS = mv.distance_field(WALLS, (0, 0))


def fill(walls, out):
    return mv.distance_field(walls, (0, 0), out=out)


def assert_refused(walls, out):
    with pytest.raises(mv.MazeError, match="would overwrite"):
        fill(walls, out)
    assert np.array_equal(out[:], WALLS)


@pytest.fixture
def group(tmp_path):
    """A Zarr group of `walls` and `fields`, with the names of axes that xarray needs."""
    group = pytest.importorskip("zarr").open_group(tmp_path / "a.zarr", mode="w")
    for name in ("walls", "fields"):
        group.create_array(name, data=WALLS, dimension_names=("grid", "row", "col"))
    return group


def open_view(kind, tmp_path, name):
    dask = pytest.importorskip("dask.array")
    if kind == "dask":
        return dask.from_zarr(pytest.importorskip("zarr").open_array(tmp_path / "a.zarr" / name))
    chunks = {} if kind == "xarray with dask" else None
    xarray = pytest.importorskip("xarray")
    return xarray.open_zarr(tmp_path / "a.zarr", chunks=chunks, consolidated=False)[name]


@pytest.mark.parametrize("kind", ["dask", "xarray", "xarray with dask"])
def test_a_view_of_a_store_is_refused(group, tmp_path, kind):
    with pytest.raises(mv.MazeError, match="leave its store unchanged"):
        fill(WALLS, open_view(kind, tmp_path, "fields"))
    fill(open_view(kind, tmp_path, "walls"), group["fields"])
    assert np.array_equal(group["fields"][:], FIELDS)


@pytest.mark.parametrize("kind", ["dask", "xarray", "xarray with dask"])
def test_the_store_behind_a_view_is_an_input(group, tmp_path, kind):
    assert_refused(open_view(kind, tmp_path, "walls"), group["walls"])


def test_a_dask_array_in_memory_takes_the_results():
    out = pytest.importorskip("dask.array").zeros(WALLS.shape, dtype=np.int32)
    for _ in range(2):
        assert np.array_equal(fill(WALLS, out).compute(), FIELDS)


def test_an_xarray_in_memory_is_its_numpy_array():
    xarray = pytest.importorskip("xarray")
    walls = WALLS.copy()
    assert_refused(walls, xarray.DataArray(walls))
    assert_refused(xarray.DataArray(walls), walls)
    fill(WALLS, xarray.DataArray(walls))
    assert np.array_equal(walls, FIELDS)


def test_two_handles_on_a_zarr_array(group, tmp_path, monkeypatch):
    zarr = pytest.importorskip("zarr")
    monkeypatch.chdir(tmp_path)
    assert_refused(group["walls"], group["walls"])
    assert_refused(group["walls"], zarr.open_array("a.zarr/walls", mode="r+"))
    in_memory = zarr.group()
    in_memory.create_array("walls", data=WALLS)
    assert_refused(in_memory["walls"], in_memory["walls"])


def test_two_handles_on_an_hdf5_dataset(tmp_path):
    h5py = pytest.importorskip("h5py")
    with h5py.File(tmp_path / "a.h5", "w") as file, h5py.File(tmp_path / "a.h5", "r+") as again:
        file["walls"] = WALLS
        file["fields"] = WALLS
        file["link"] = file["walls"]
        for out in (file["walls"], again["walls"], file["link"]):
            assert_refused(file["walls"], out)
        assert_refused(file["walls"].astype(bool), again["walls"])
        fill(file["walls"], again["fields"])
        assert np.array_equal(file["fields"], FIELDS)


def test_two_handles_on_a_netcdf_variable(tmp_path):
    netcdf = pytest.importorskip("netCDF4")
    path = tmp_path / "a.nc"
    with netcdf.Dataset(path, "w", format="NETCDF3_CLASSIC") as file:
        axes = [file.createDimension(f"axis{side}", side) for side in WALLS.shape]
        for name in ("walls", "fields"):
            file.createVariable(name, "i4", axes)[:] = WALLS
    with (
        netcdf.Dataset(path) as file,
        netcdf.Dataset(path, "r+") as again,
    ):
        assert_refused(file["walls"], again["walls"])
        with pytest.importorskip("xarray").open_dataset(path) as view:
            assert_refused(view["walls"], again["walls"])
        fill(file["walls"], again["fields"])
        assert np.array_equal(again["fields"][:], FIELDS)


def test_two_memory_maps_of_a_file_may_share_no_byte(tmp_path):
    path = tmp_path / "a.npy"
    np.save(path, np.stack([WALLS] * 2, axis=1))  # two interleaved channels
    walls = np.load(path, mmap_mode="r")[:, 0]
    channels = np.load(path, mmap_mode="r+")
    assert_refused(walls, channels[:, 0])
    assert_refused(np.asarray(walls), np.asarray(channels)[:, 0])
    fill(walls, channels[:, 1])
    assert np.array_equal(channels, np.stack([WALLS, FIELDS], axis=1))


def test_memory_maps_at_different_offsets(tmp_path):
    path = tmp_path / "a.raw"
    np.stack([WALLS] * 2).tofile(path)
    both = np.memmap(path, np.int32, "r", shape=(2, *WALLS.shape))
    second = np.memmap(path, np.int32, "r+", WALLS.nbytes, WALLS.shape)
    assert_refused(both[1], second)
    assert np.array_equal(fill(both[0], second), FIELDS)


def test_the_endpoints_are_an_input():
    out = np.zeros(WALLS.shape, np.int32)
    with pytest.raises(mv.MazeError, match="would overwrite"):
        mv.distance_field(WALLS, out[:, 0, :2], out=out)
