import gzip

import numpy as np
import pytest

import mazevec as mv
from mazevec.formats.choice import find_named_files

pytestmark = pytest.mark.filterwarnings("error::UserWarning")  # a note that is not called for
HEADER = "ncols 3\nnrows 2\nxllcorner 10\nyllcorner -5.5\ncellsize 1\nNODATA_value 255\n"
VALUES = "4 255 1.5\n2 3 7\n"
RASTER = HEADER + VALUES
GRASS = "north: 2\nsouth: 0\neast: 3\nwest: 0\nrows: 2\ncols: 3\n"
POINTS = "50.5 81 4\n52.5 81 1.5\n50.5 80 2\n51.5 80 3\n52.5 80 7\n"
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
        HEADER.replace("255", "-3.402823e+38") + VALUES.replace("255", "-3.4028234663853e+38"),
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


@pytest.mark.parametrize("size", ["cellsize 30.0", "dx 30.001\ndy 30"])
def test_the_size_of_square_cells_gets_a_note(size):
    with pytest.warns(UserWarning, match="states cells of 30 by 30.*, but lengths count cells"):
        assert mv.solve(mv.parse(RASTER.replace("cellsize 1", size), as_costs=True)).cost == 12


@pytest.mark.parametrize("size", ["dx 0.5\ndy 20", "dx 30.01\ndy 30"])
def test_cells_that_are_not_square_need_a_spacing(size):
    text = RASTER.replace("cellsize 1", size)
    with pytest.raises(mv.MazeError, match="unequal sides"):
        mv.parse(text, as_costs=True)
    assert mv.solve(mv.parse(text, as_costs=True, spacing=1)).cost == 12


@pytest.mark.parametrize("spacing", [None, "file"])
def test_a_size_in_degrees(tmp_path, spacing):
    path = tmp_path / "a.asc"
    path.write_text(RASTER.replace("cellsize 1", "cellsize 0.001").replace("-5.5", "60"))
    with pytest.raises(mv.MazeError, match="longitude"):
        mv.read(path, as_costs=True, spacing=spacing)
    (tmp_path / "a.prj").write_text('GEOGCS["GCS_WGS_1984",DATUM["D_WGS_1984"]]')
    with pytest.raises(mv.MazeError, match=r"longitude.* --spacing 111\.2,55\.6 "):
        mv.read(path, as_costs=True, spacing=spacing)
    assert find_named_files(str(path)) == {str(tmp_path / "a.prj")}
    (tmp_path / "a.prj").write_text('PROJCS["UTM",GEOGCS["GCS_WGS_1984"]]')
    assert mv.solve(mv.read(path, as_costs=True, spacing="file")).cost == pytest.approx(0.012)


def test_only_a_prj_file_shows_that_large_cells_are_degrees(tmp_path):
    (path := tmp_path / "a.txt").write_text(RASTER)
    (tmp_path / "a.prj").write_text("Projection    GEOGRAPHIC\nDatum WGS84")
    with pytest.raises(mv.MazeError, match="longitude"):
        mv.read(path, as_costs=True)


def test_lines_that_fit_the_sides_the_other_way_round():
    text = HEADER + "4 255\n1.5 2\n3 7"
    with pytest.raises(mv.MazeError, match="lines hold 2 values each"):
        mv.parse(text, as_costs=True)
    assert mv.parse(text, as_costs=True, format="raster").map.costs.tolist() == COSTS


@pytest.mark.parametrize(
    "text",
    [
        GRASS + "4 * 1.5\n2 3 7\n",
        GRASS.upper() + "4 * 1,5\n2 3 7\n",
        GRASS + "null: 255\ntype: float\n" + VALUES,
        GRASS + "null: NULL\n" + VALUES.replace("255", "NULL"),
        GRASS + "null: 9\nmultiplier: 0.5\n8 9 3\n4 6 14",
    ],
)
def test_grass(text):
    assert mv.parse(text, as_costs=True).map.costs.tolist() == COSTS


def test_the_edges_of_a_grass_raster_give_its_cell_size():
    text = GRASS.replace("north: 2", "north: 40").replace("east: 3", "east: 90") + "1 1 1\n" * 2
    assert mv.parse(text, as_costs=True, spacing="file").map.spacing == (20, 30)
    degrees = "north: 60:00:03.6N\nsouth: 59:59:56.4N\neast: 0:00:05.4E\nwest: 0:00:05.4W\n"
    with pytest.raises(mv.MazeError, match=r"longitude.* --spacing 111\.2,55\.6 "):
        mv.parse(degrees + "rows: 2\ncols: 3\n" + VALUES, as_costs=True)


@pytest.mark.parametrize(
    "text",
    [
        POINTS,
        "\n".join(POINTS.split("\n")[::-1]),
        POINTS.replace(" ", ","),
        POINTS.replace(" ", ";").replace(".", ","),
        '"X" "Y" "Z"\n' + POINTS,
    ],
)
def test_a_table_of_x_y_and_value(text, tmp_path):
    (path := tmp_path / "a.xyz").write_text(text)
    assert mv.read_map(path, as_costs=True).costs.tolist() == COSTS
    assert mv.parse(text, as_costs=True, format="xyz").map.costs.tolist() == COSTS


@pytest.mark.parametrize(
    ("labels", "line"),
    [
        ("y,x,z", "{up},{col},{value}"),
        ("lat,lon,z", "{up},{col},{value}"),
        ("row,col,value", "{row},{col},{value}"),
        ("Col Row Cost", "{col} {row} {value}"),
        ("# z;Northing (m);x_utm", "{value};{up};{col}"),
    ],
)
def test_labels_say_which_column_is_which(labels, line):
    values = [[1, 2, 3], [4, 5, 6]]
    lines = [
        line.format(row=row, up=9 - row, col=col, value=value)
        for (row, col), value in np.ndenumerate(values)
    ]
    text = "\n".join([labels, *lines])
    assert mv.parse(text, as_costs=True, format="xyz", spacing=1).map.costs.tolist() == values


@pytest.mark.parametrize("name", ["a.asc", "a.xyz", "a.pgm"])
def test_an_aux_xml_gives_no_data_a_scale_and_an_offset(name, tmp_path):
    contents = {
        "a.asc": HEADER + "6 9 1\n2 4 12",
        "a.xyz": "0 1 6\n1 1 9\n2 1 1\n0 0 2\n1 0 4\n2 0 12",
        "a.pgm": "P2 3 2 255\n6 9 1\n2 4 12\n",
    }
    (path := tmp_path / name).write_text(contents[name])
    band = "<NoDataValue>9</NoDataValue><Scale>0.5</Scale><Offset>1</Offset>"
    xml = f'<PAMDataset><PAMRasterBand band="1">{band}</PAMRasterBand></PAMDataset>'
    (sidecar := tmp_path / f"{name}.aux.xml").write_text(xml)
    assert mv.read_map(path, as_costs=True).costs.tolist() == COSTS
    sidecar.write_text(xml[:-5])
    with pytest.raises(mv.MazeError, match="beside it is damaged"):
        mv.read_map(path, as_costs=True)


@pytest.mark.parametrize(
    "text",
    [
        "2,{},2\n2,2,2",
        "[[2, {}, 2], [2, 2, 2]]",
        '{{"grid": [[2, {}, 2], [2, 2, 2]]}}',
        HEADER + "2 {} 2\n2 2 2",
        "x y z\n0 1 2\n1 1 {}\n0 0 2\n1 0 2",
    ],
)
def test_a_number_that_overflows_is_no_wall(text):
    text = text.format("1e400")
    with pytest.raises(mv.MazeError, match="a cost must be from"):
        mv.parse(text, as_costs=True)
    assert mv.parse(text, as_costs=True, wall="1e400").walls[0, 1]


@pytest.mark.skipif(np.finfo(np.longdouble).maxexp <= 1024, reason="longdouble is a double here")
def test_a_longdouble_that_overflows_is_not_called_inf(tmp_path):
    np.save(path := tmp_path / "a.npy", np.array([["1", "1e400"]], np.longdouble))
    with pytest.raises(mv.MazeError, match=r"costs 1e\+400; .* for a wall$"):
        mv.read_map(path, as_costs=True)


def test_x_y_and_value_need_a_name_or_labels_or_an_option():
    assert mv.parse("x,y,cost\n" + POINTS.replace(" ", ","), as_costs=True).shape == (2, 3)
    wide = "".join(f"{500 + 30 * col} {900 - 30 * row} 2\n" for row, col in np.ndindex(2, 300))
    for text in (POINTS, wide):
        with pytest.raises(mv.MazeError, match="looks like a table of `x y value`"):
            mv.parse(text, as_costs=True)
    assert mv.parse(POINTS, as_costs=True, format="grid").shape == (5, 3)
    assert mv.parse("0 0 0\n0 1 0\n1 0 0\n1 1 0").shape == (4, 3)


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
        (GRASS + "1 1 1", "rows 2 and cols 3 make 6 cells, but only 3"),
        ("x y z\n" + POINTS + "50.5 81 9", "a cell twice"),
        ("x y z\n" + POINTS + "53.1 81 9", "x coordinates .* not evenly spaced"),
        ("x y z\n" + POINTS + "53.5 81", "line 7: expected `x y value`"),
        ("x y z\n0 0 1\n1 1 1\n2000 2000 1", "too sparse"),
        ("lon lat cost\n" + POINTS, "longitude"),
        ("lat lon cost\n" + POINTS, "longitude"),
        ("row col cost\n0 0 1\n0 2 1\n2 0 1", "count from 0"),
        (b"DSAA\r\n2 2\r\n0 1\r\n0 1\r\n1 4\r\n1 2\r\n3 4\r\n", "Surfer grid.*rasterio.open"),
        (b"DSRB\4\0\0\0\2\0\0\0GRID", "Surfer grid"),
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
