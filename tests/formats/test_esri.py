import gzip

import numpy as np
import pytest

import mazevec as mv

pytestmark = pytest.mark.filterwarnings("error::UserWarning")  # a note that is not called for
HEADER = "ncols 3\nnrows 2\nxllcorner 10\nyllcorner -5.5\ncellsize 1\nNODATA_value 255\n"
VALUES = "4 255 1.5\n2 3 7\n"
RASTER = HEADER + VALUES
COSTS = [[4, np.inf, 1.5], [2, 3, 7]]


@pytest.mark.parametrize(
    "text",
    [
        RASTER,
        RASTER.upper(),
        RASTER.replace("corner", "center"),
        RASTER.replace("cellsize 1", "dx 1.0\ndy 1"),
        RASTER.replace(" ", "\t").replace("\n", " \r\n"),
        RASTER.replace(".", ","),
        RASTER.replace(" ", ","),
        RASTER.replace(" ", ";").replace(".", ","),
        RASTER.replace("\n", "\n\n"),
        "Slopes of the valley\n" + RASTER,
        "\n".join(HEADER.split("\n")[::-1]) + "\n" + VALUES,
        HEADER + VALUES.replace("\n", " "),
        HEADER + "4 255\n1.5 2 3\n7",
        *(RASTER.replace("255", word) for word in ["-9999", "0", "nan", "NaN", "NA", "-1.79e308"]),
        HEADER.replace("255", "9.96921e+36") + VALUES.replace("255", "9.969209968386869e36"),
        RASTER.encode("utf-16"),
        gzip.compress(RASTER.encode()),
    ],
)
def test_costs_with_no_data(text):
    assert mv.parse(text, as_costs=True).map.costs.tolist() == COSTS


def test_without_costs_it_is_zeros_and_ones():
    assert mv.parse(HEADER + "0 255 1\n0 0 0") == mv.parse("S##\n..G")


def test_an_option_may_name_the_value_for_no_data():
    assert mv.parse(RASTER, as_costs=True, open=255).map.costs[0].tolist() == [4, 1, 1.5]
    assert mv.parse(RASTER, as_costs=True, wall=3).walls.tolist() == [[0, 1, 0], [0, 1, 0]]


@pytest.mark.parametrize(
    ("size", "stated"), [("cellsize 30.0", "30 by 30"), ("dx 0.5\ndy 20", "20 by 0.5")]
)
def test_a_cell_size_gets_a_note(size, stated):
    with pytest.warns(UserWarning, match=f"states cells of {stated}, but lengths count cells"):
        assert mv.solve(mv.parse(RASTER.replace("cellsize 1", size), as_costs=True)).cost == 12


def test_lines_that_fit_the_sides_the_other_way_round_get_a_note():
    with pytest.warns(UserWarning, match="lines hold 2 values, but ncols is 3"):
        assert mv.parse(HEADER + "4 255\n1.5 2\n3 7", as_costs=True).map.costs.tolist() == COSTS


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HEADER + "4 4 4\n", "nrows 2 and ncols 3 make 6 cells, but only 3"),
        (HEADER, "only 0 values"),
        (RASTER + "1 1 1", "line 9: there are more values than nrows"),
        (RASTER.replace("3 7", "x 7"), "line 8: .* not 'x'"),
        (RASTER.replace("nrows 2\n", ""), "needs nrows"),
        (RASTER.replace("ncols 3", "ncols 2.5"), "needs ncols"),
        (RASTER.replace("cellsize 1", "cellsize"), "line 5: .* not a number"),
        (HEADER + "nrows 1\n" + VALUES, "line 7: .* nrows twice"),
        (RASTER.replace("ncols 3", "ncols 9000000000"), "over the limit"),
    ],
)
def test_refused(text, cause):
    with pytest.raises(mv.MazeError, match=cause):
        mv.parse(text, as_costs=True)


def test_the_two_sides_alone_are_a_title():
    assert mv.parse("nrows 1\nncols 3\n\nS.G").shape == (1, 3)


def test_a_raster_of_several_parts(tmp_path):
    costs = np.random.default_rng(0).uniform(1, 9, (300, 400))
    header = HEADER.replace("ncols 3", "ncols 400").replace("nrows 2", "nrows 300")
    np.savetxt(path := tmp_path / "a.asc", costs, header=header.strip(), comments="")
    assert np.array_equal(mv.read_map(path, as_costs=True).costs, costs)
    path.write_text(path.read_text().rstrip() + "?")
    with pytest.raises(mv.MazeError, match="line 306"):
        mv.read_map(path, as_costs=True)
