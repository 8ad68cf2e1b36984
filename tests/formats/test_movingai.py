import gzip

import numpy as np
import pytest

import mazevec as mv
from mazevec.api.nearest import find_nearest
from mazevec.formats.choice import read_series
from mazevec.formats.options import Options
from mazevec.formats.series import Source

MAP = "type octile\nheight 2\nwidth 3\nmap\n.@.\n...\n"


def test_a_scenario_with_every_quirk(tmp_path):
    (tmp_path / "a b.map").write_text(MAP)
    (tmp_path / "c.map.gz").write_bytes(gzip.compress(MAP.replace("@", ".").encode()))
    (tmp_path / "s.scen").write_text(
        "version 1.0\n"
        "0 wrong/folder/a b.map 3 2 0 0 2 0 4\n\n"
        "0\tc.map\t3\t2\t0\t0\t2\t0\t2\r\n"
        "0 a b.map 3 2 1 0 2 0 0\n"
        "0 gone.map 3 2 0 0 2 0 0\n"
        "0 c.map 2 3 0 0 1 0 0\n"
        "0 c.map 3 2 0 0\n"
        "0 c.map 3 2 0 0 3 0 0\n"
        "0 c.map 3 2 0 1 2 0 3\n"
    )
    found = list(mv.solve_many([tmp_path / "s.scen"]))
    assert [f.steps for f in found] == [4, 2, None, None, None, None, None, 3]
    causes = ["line 5: start (0, 1) is on a wall", "missing", "2 wide", "line 8", "outside"]
    assert all(cause in f.error for cause, f in zip(causes, found[2:], strict=False))
    mazes = mv.read_all(tmp_path / "s.scen")
    assert [next(mazes).goal, next(mazes).goal] == [(0, 2), (0, 2)]
    with pytest.raises(mv.MazeError, match="line 5"):
        next(mazes)


def test_an_unknown_terrain_is_refused_until_an_option_names_it():
    ends = {"start": (0, 0), "goal": (0, 2)}
    with pytest.raises(mv.MazeError, match="line 5: unknown symbol 'X'"):
        mv.parse(MAP.replace("@", "X"), **ends)
    assert mv.solve(mv.parse(MAP.replace("@", "X"), wall="X", **ends)).steps == 4


def test_a_voxel_scenario(tmp_path):
    (tmp_path / "a.3dmap").write_text("voxel 2 3 4\r\n0 1 0\r\n\r\n1 2 3\r\n")
    (tmp_path / "s").write_text("version 1\na.3dmap\n0 0 0 0 2 0 2.8 1\n0 0 0\n0 0 0 1 2 3 0 0\n")
    walls = mv.read_map(tmp_path / "a.3dmap").walls
    assert (walls.shape, np.argwhere(walls).tolist()) == ((2, 3, 4), [[0, 1, 0], [1, 2, 3]])
    good, short, walled = mv.solve_many([tmp_path / "s"])
    assert (good.steps, "line 4" in short.error, "on a wall" in walled.error) == (4, True, True)
    assert not mv.parse("voxel 1 1 2", start=(0, 0, 0), goal=(0, 0, 1)).walls.any()


def test_a_reversed_voxel_map_lists_what_is_free():
    maze = mv.parse("rev_voxel 1 2 2\n0 0 0\n0 1 0\n0 1 1\n", start=(0, 0, 0), goal=(0, 1, 1))
    assert maze.walls.tolist() == [[[False, True], [False, False]]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("voxel 2 2 2\n0 0 1\n1 1\n", "line 3"),
        ("rev_voxel 2 2 2\n0 0 1\n1 1\n", "line 3: expected a free voxel"),
        ("voxel 2 2 2\n0 0 2", "0 0 2 is outside"),
        ("voxel 2000 2000 2000\n0 0 1", "over the limit"),
        ("voxel 2 2 2\n0 0 1", "--start FLOOR,ROW,COL"),
    ],
)
def test_a_bad_voxel_map(text, cause):
    with pytest.raises(mv.MazeError, match=cause):
        mv.parse(text)


def test_maps_that_alternate_are_solved_a_map_at_a_time(tmp_path):
    (tmp_path / "a.map").write_text(MAP)
    (tmp_path / "b.map").write_text(MAP.replace("@", "."))
    (tmp_path / "s.scen").write_text(
        "version 1\n" + "3 a.map 3 2 0 0 2 0 4\n5 b.map 3 2 0 0 2 0 2.5\n" * 3
    )
    (series,) = read_series(str(tmp_path / "s.scen"), Source("s", Options(), find_nearest))
    assert [bulk.rows.tolist() for bulk in series.bulks()] == [[0, 2, 4], [1, 3, 5]]
    assert series.cut(3, 5).published(0) == (5, 2.5)
    found = [(f.index, f.steps) for f in mv.solve_many([tmp_path / "s.scen"])]
    assert found == list(enumerate([4, 2] * 3))
