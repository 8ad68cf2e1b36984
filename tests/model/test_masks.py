"""Arrays as walls and as costs: masked ones, and those of any memory order or type."""

import itertools

import numpy as np
import pytest

import mazevec as mv
from mazevec.model.costs import take_costs
from mazevec.model.masks import as_mask, pack_bits

EXPECTED = [[2, np.inf, 2], [2, 3, 2]]


@pytest.mark.parametrize("dtype", [np.uint8, np.int64, np.float32, np.float64, object])
def test_masked_costs_are_walls(dtype):
    costs = np.ma.masked_equal(np.array([[2, 255, 2], [2, 3, 2]], dtype), 255)
    for given in (costs, list(costs), [list(row) for row in costs]):
        assert mv.Map(costs=given).costs.tolist() == EXPECTED
    assert mv.Map(costs=[costs, costs]).costs.tolist() == [EXPECTED] * 2
    assert mv.Map(costs=[(costs, costs)], ndim=3).costs.tolist() == [[EXPECTED] * 2]
    assert costs.data[0, 1] == 255


def test_masked_costs_add_to_the_walls():
    grid_map = mv.Map([[0, 0, 1]], np.ma.masked_invalid([[1, np.nan, 1]]))
    assert grid_map.walls.tolist() == [[False, True, True]]


def test_a_masked_boolean_array_is_refused_as_costs():
    with pytest.raises(mv.MazeError, match="a mask is given as walls"):
        mv.Map(costs=np.ma.masked_equal([[True, False]], False))


def test_masked_walls_must_be_filled():
    walls = np.ma.masked_equal([[0, 9, 0]], 9)
    for given, advice in [(walls, "walls"), ([walls, walls], "each array's ")]:
        with pytest.raises(mv.MazeError, match=rf"{advice}\.filled\(True\)"):
            mv.Map(given)
    assert mv.Map(walls.filled(True)) == mv.Map([[0, 1, 0]])


@pytest.mark.parametrize("stacked", [False, True])
def test_no_data_cells_of_a_netcdf_variable_are_walls(tmp_path, stacked):
    netcdf = pytest.importorskip("netCDF4")
    with netcdf.Dataset(tmp_path / "a.nc", "w") as file:
        axes = file.createDimension("row", 1), file.createDimension("col", 3)
        variable = file.createVariable("friction", "f4", axes)
        variable[:] = np.ma.masked_equal([[1, 0, 1]], 0)
        grid_map = mv.Map(costs=[variable] if stacked else variable)
    assert grid_map.costs.ravel().tolist() == [1, np.inf, 1]


def test_an_xarray_may_have_an_attribute_named_walls():
    grid = pytest.importorskip("xarray").DataArray([[0, 1], [0, 0]], attrs={"walls": "1 is rock"})
    assert mv.count_steps(grid, (0, 0), (1, 1)) == 2
    assert mv.Map(costs=grid.copy(data=[[1, 2], [3, 4]])).costs[1, 1] == 4


ORDERS = {
    "rows": lambda a: a,
    "fortran": np.asfortranarray,
    "transposed": lambda a: a.swapaxes(-1, -2),
    "first axis last": lambda a: np.moveaxis(a, 0, -1),
    "last axis first": lambda a: np.moveaxis(a, -1, 0),
    "crop": lambda a: a[..., 1:, 1:],
    "every second": lambda a: a[..., ::2],
    "every third": lambda a: a[..., ::2, ::3],
    "every fourth, backward": lambda a: a[..., ::-4],
    "every eighth, transposed": lambda a: a[..., ::8].T,
    "flipped": np.flip,
    "rotated": lambda a: np.rot90(a, axes=(-2, -1)),
    "broadcast rows": lambda a: np.broadcast_to(a[:1], a.shape),
    "broadcast columns": lambda a: np.broadcast_to(a[..., :1], a.shape),
    "unaligned": lambda a: np.ndarray(a.shape, a.dtype, b"\0" + a.tobytes(), 1),
}
NUMBERS = ["u1", "i1", "u2", "i2", ">i2", "u4", "i4", ">u4", "u8", "i8", ">i8"]
NUMBERS += ["f2", ">f2", "f4", ">f4", "f8", ">f8", "g", "O"]
SHAPES = [(1, 1), (3, 5), (64, 64), (70, 131), (9, 30, 33), (67, 2, 3), (2, 9, 10, 17)]


def pack_plainly(mask):
    octets = np.packbits(mask, bitorder="little").tobytes()
    return octets.ljust(mask.size // 64 * 8 + 16, b"\0")


@pytest.mark.parametrize("order", ORDERS)
def test_masks_are_the_same_in_any_order_and_type(order):
    rng = np.random.default_rng(0)
    for shape, dtype in itertools.product(SHAPES, ["?", *NUMBERS]):
        cells = rng.random(shape) < 0.5
        given, expected = ORDERS[order](cells.astype(dtype)), ORDERS[order](cells)
        assert pack_bits(given).tobytes() == pack_plainly(expected), (shape, dtype)
        mask = as_mask(given)
        assert mask.dtype == bool
        assert np.array_equal(mask, expected), (shape, dtype)


@pytest.mark.parametrize("order", ORDERS)
def test_only_the_cells_of_a_view_are_checked(order):
    rng = np.random.default_rng(0)
    for shape, dtype in itertools.product(SHAPES, NUMBERS):
        cells = np.zeros(shape, dtype)
        cells.flat[rng.integers(cells.size)] = 2
        given = ORDERS[order](cells)
        for check in (pack_bits, as_mask):
            if given.any():
                with pytest.raises(mv.MazeError, match="0 and 1, but holds 2"):
                    check(given)
            else:
                assert not check(given).any()


@pytest.mark.parametrize("dtype", ["f2", ">f2", "f4", ">f4", "f8", ">f8"])
def test_a_float_mask_may_hold_negative_zero_but_nothing_near_it(dtype):
    assert as_mask(np.array([[-0.0, 1]], dtype)).tolist() == [[False, True]]
    for value in (-1, np.nan, np.inf, 0.5, np.finfo(dtype).smallest_subnormal):
        with pytest.raises(mv.MazeError, match="0 and 1, but holds"):
            pack_bits(np.array([[0, value]], dtype))


def test_any_byte_but_zero_is_true_in_a_boolean_view():
    octets = np.random.default_rng(0).choice(np.array([0, 1, 2, 255], np.uint8), (70, 140))
    for view in ORDERS.values():
        assert pack_bits(view(octets.view(bool))).tobytes() == pack_plainly(view(octets != 0))


@pytest.mark.parametrize("order", ORDERS)
def test_costs_are_the_same_in_any_order_and_type(order):
    rng = np.random.default_rng(0)
    for shape, dtype in itertools.product(SHAPES, NUMBERS):
        given = ORDERS[order](rng.integers(2, 100, shape).astype(dtype))
        walls = ORDERS[order](rng.random(shape) < 0.2)
        costs, bits = take_costs(given, walls, 2)
        assert np.array_equal(costs.values, np.where(walls, np.inf, given)), (shape, dtype)
        assert bits.tobytes() == pack_plainly(walls)
        if not walls.all():
            assert (costs.cheapest, costs.highest) == (given[~walls].min(), given[~walls].max())


@pytest.mark.parametrize("dtype", ["u1", "u2", ">u2", "u4", ">u4", "u8", "i1", "i2", "i4", ">i8"])
def test_integer_costs_keep_their_sign(dtype):
    limits = np.iinfo(dtype)
    assert mv.Map(costs=np.array([[limits.max]], dtype)).costs[0, 0] == float(limits.max)
    with pytest.raises(mv.MazeError, match=r"\(0, 1\) costs [-0]"):
        mv.Map(costs=np.array([[1, limits.min]], dtype))


def test_every_float16_cost_is_exact():
    up_to_inf = np.arange(1, 0x7C01, dtype=np.uint16).view(np.float16).reshape(1, -1)
    assert np.array_equal(mv.Map(costs=up_to_inf).costs, up_to_inf)
    for value in ("nan", "-1", "-inf", "0"):
        with pytest.raises(mv.MazeError, match=rf"\(0, 1\) costs {value};"):
            mv.Map(costs=np.array([[1, float(value)]], np.float16))
