import gzip

import pytest

import mazevec as mv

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
