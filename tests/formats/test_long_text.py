"""Texts of many mazes: read a part at a time, and with no maze lost to its neighbour's damage."""

import gc
import gzip
import tracemalloc

import numpy as np
import pytest

import mazevec as mv
from mazevec.api.nearest import find_nearest
from mazevec.formats import stream
from mazevec.formats.choice import read_series
from mazevec.formats.options import Options
from mazevec.formats.series import Source

MAZES = [mv.generate("random", (5, 6), seed=seed) for seed in range(7)]
FORMS = {
    "headers": lambda k, maze: f"5 6\n{maze}\n",
    "blank lines": lambda k, maze: f"{maze}\n\n",
    "titles": lambda k, maze: f"Maze {k}\r\n5\r\n6\r\n{maze}\r\n",
    "commas": lambda k, maze: "\n".join(map(",".join, str(maze).split())) + "\n\n",
    "spaces": lambda k, maze: f"5 6\n{maze}\n".replace(".", " "),
}


def many(form, count):
    return "".join(FORMS[form](k, MAZES[k % 7]) for k in range(count))


def rows(tmp_path, text, **options):
    (tmp_path / "m.txt").write_bytes(text.encode())
    source = Source("m", Options(**options), find_nearest)
    return [item for series in read_series(str(tmp_path / "m.txt"), source) for item in series]


@pytest.fixture
def short_parts(monkeypatch):
    for module in ("stream", "text", "text.repeats"):
        monkeypatch.setattr(f"mazevec.formats.{module}.HEAD_SIZE", 300)


@pytest.mark.usefixtures("short_parts")
@pytest.mark.parametrize("form", FORMS)
def test_parts_give_every_maze_and_the_line_of_a_bad_one(form, tmp_path):
    before, bad = many(form, 120), FORMS[form](120, MAZES[0]).replace("G", "?")
    found = rows(tmp_path, before + bad + many(form, 120))
    assert found[:120] == found[121:] == [MAZES[k % 7] for k in range(120)]
    line = (before + bad.partition("?")[0]).count("\n") + 1
    assert str(found[120]).startswith(f"m, line {line}: unknown symbol '?'")


@pytest.mark.usefixtures("short_parts")
def test_what_the_first_part_says_holds_to_the_end(tmp_path):
    assert len(rows(tmp_path, f"90\n{many('headers', 90)}0 0\n")) == 90
    assert "says 91 mazes, but 90" in str(rows(tmp_path, f"91\n{many('headers', 90)}")[90])
    unmarked = rows(tmp_path, "000\n000\n000\n\n" * 90 + "000\n\n000\n000\n")
    assert [isinstance(item, mv.Maze) for item in unmarked[89:]] == [True, False, False]
    (one,) = rows(tmp_path, "...\n...\n\n" * 90 + "S..\n..G\n", format="grid")
    assert one.shape == (182, 3)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1 2\nSG\n1 3\nS.G\nEND", [1, 2, None]),
        ("SG\n\nS.G\n\nthe end", [1, 2, None]),
        ("1 2\nSG\n1 x\nS.G\n1 4\nS..G", [1, None, 3]),
        ("1 2\nSG\n1\nS.G\n1 4\nS..G", [1, None, 3]),
        ("1 2\nSG\n0 3\nS.G\n1 4\nS..G", [1, None, 3]),
        ("l 2\nSG\n1 3\nS.G", [None, 2]),
        ("3\n1 2\nSG\n1 3\nS.G", [1, 2, None]),
        ("S.\n.G\n\nSxG\n\nS.\n.G", [2, None, 2]),
        ("2 3\n000\n000\n0 1 1 1", [None, None]),  # the corners may not be its ends
    ],
)
def test_whole_mazes_outlast_damage(text, expected, tmp_path):
    found = rows(tmp_path, text)
    assert [mv.solve(m).steps if isinstance(m, mv.Maze) else None for m in found] == expected


def peak_of(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_memory_does_not_grow_with_the_file(tmp_path):
    (tmp_path / "m.txt").write_text(many("headers", 7) * 200_000)  # 55 MB
    source, seen = Source("m", Options(), find_nearest), []

    def count():
        for series in read_series(str(tmp_path / "m.txt"), source):
            seen.append((len(series), source.done))

    assert peak_of(count) < 30e6
    counts, shares = np.array(seen).T
    assert counts.sum() == 1_400_000
    assert (np.diff(shares) >= 0).all()
    assert len(set(shares)) > 20


def test_a_text_that_is_cut_while_it_is_read_ends_in_an_error(tmp_path):
    (tmp_path / "m.txt").write_text(many("headers", 7) * 1000)
    mazes = mv.read_all(tmp_path / "m.txt")
    next(mazes)
    (tmp_path / "m.txt").write_text(many("headers", 7) * 500)
    with pytest.raises(mv.MazeError, match="changed while it was being read"):
        list(mazes)


@pytest.mark.parametrize("opening", ["", "type octile\nheight 9\nwidth 9\nmap\n"])
@pytest.mark.parametrize("end", ["\n", "\r\n", ""])
def test_too_many_cells_are_refused_before_they_are_kept(opening, end, monkeypatch):
    monkeypatch.setattr(stream, "MAX_CELLS", 4000 * 4000)
    for module in ("stream", "text"):
        monkeypatch.setattr(f"mazevec.formats.{module}.LARGE_SIZE", 1 << 18)
    data = gzip.compress((opening + ("." * 4000 + end) * 4002).encode(), 1)

    def refuse():
        with pytest.raises(mv.MazeError, match="over the limit"):
            mv.parse(data)

    assert peak_of(refuse) < 10e6


def test_a_header_over_the_limit_is_refused_at_once():
    with pytest.raises(mv.MazeError, match="40000x40000 grid is over the limit"):
        mv.parse(gzip.compress(b"40000 40000\n" + (b"." * 40000 + b"\n") * 9, 1))


def test_a_text_is_freed_without_the_garbage_collector(tmp_path):
    """A layout that was tried and failed must not hold the lines, or a batch's memory grows."""
    path = tmp_path / "a.txt"
    path.write_text(f"400 400\n{mv.generate('random20', 400)}\n")

    def count_lines():
        return sum(type(kept).__name__ == "Lines" for kept in gc.get_objects())

    gc.collect()
    before = count_lines()
    gc.disable()
    try:
        mv.read(path)
        assert count_lines() == before
    finally:
        gc.enable()
