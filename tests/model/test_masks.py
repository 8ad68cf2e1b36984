"""NumPy's masked arrays, as costs and as walls."""

import numpy as np
import pytest

import mazevec as mv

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
