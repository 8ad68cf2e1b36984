import gzip
import io
import os
import tracemalloc
import warnings

import numpy as np
import pytest

import mazevec as mv

WALLS = np.array([[0, 1, 0], [0, 0, 0]])


def npy(array, **options):
    np.save(out := io.BytesIO(), array, **options)
    return out.getvalue()


def npz(save=np.savez, **arrays):
    save(out := io.BytesIO(), **arrays)
    return out.getvalue()


def read(data, tmp_path, **options):
    (tmp_path / "m").write_bytes(data)
    return [mv.solve(maze).steps for maze in mv.read_all(tmp_path / "m", **options)]


@pytest.mark.parametrize(
    ("data", "options", "expected"),
    [
        (npy(WALLS), {}, [3]),
        (npy(np.asfortranarray(WALLS, ">f4")), {"goal": (0, 2)}, [4]),
        (gzip.compress(npy([WALLS, 0 * WALLS])), {"goal": (0, 2)}, [4, 2]),
        (npy(WALLS == 0), {"wall": 0}, [3]),
        (npy(255 * WALLS), {"wall": 255}, [3]),
        (npy(np.where(WALLS, np.inf, 1)), {"wall": "inf", "open": 1}, [3]),
        (npy(np.where(WALLS, np.nan, 0)), {"wall": "nan"}, [3]),
        (npy([[2, 1, 3], [0, 0, 0]]), {"start_mark": 2, "goal_mark": 3}, [4]),
        (npy([list("S#G"), list("...")]), {}, [4]),
        (npz(np.savez_compressed, anything=WALLS, seed=3), {}, [3]),
        (npz(a=WALLS, b=WALLS[:, :1]), {"key": "b"}, [1]),
        (npz(walls=[WALLS, WALLS], start=(0, 0), goals=[(0, 2), (1, 0)]), {}, [4, 1]),
    ],
    ids=lambda _: "",
)
def test_read(data, options, expected, tmp_path):
    assert read(data, tmp_path, **options) == expected


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (npy(2 * WALLS), "holds 2.*--wall"),
        (npy([WALLS, 2 * WALLS]), "grid 1: the array holds 2"),
        (npy(WALLS.astype(object)), "pickled"),
        (npy(WALLS[0]), "two axes"),
        (npy(np.zeros((0, 2, 2))), "empty"),
        (npy(WALLS)[:-3], "truncated"),
        (npy(WALLS)[:30], "truncated"),
        (npy(WALLS).replace(b"(2, 3), }        ", b"(30000, 30000), }"), "truncated"),
        (npy(WALLS).replace(b"(2, 3), }        ", b"(90000, 90000), }"), "over the limit"),
        (npy(WALLS) * 2, "several arrays"),
        (npz(walls=WALLS, p=(0, 2), q=(1, 0)), "'p' may hold an end"),
        (npz(a=WALLS, b=WALLS), "--key: a, b"),
        (npz(walls=WALLS, end=(0, 2)), "'end' may hold an end"),
        (npz(walls=WALLS, start=(0.0, 2.0)), "must be integers"),
        (npz(walls=WALLS)[:-30], "truncated"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refused(data, cause, tmp_path):
    with pytest.raises(mv.MazeError, match=cause):
        read(data, tmp_path)


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("save", [npy, lambda stack: npz(seed=1, walls=stack)], ids=["npy", "npz"])
def test_a_large_stack_is_read_a_range_at_a_time(save, order, tmp_path, monkeypatch):
    monkeypatch.setattr("mazevec.formats.drawing._RANGE_CELLS", 1 << 16)
    walls = np.random.default_rng(0).random((33, 250, 260)) < 0.2
    walls[:, 0, 0] = walls[:, -1, -1] = False
    (tmp_path / "m").write_bytes(save(walls.astype(np.int64, order=order)))  # 17 MB
    mv.parse(npz(walls=WALLS))  # the imports
    tracemalloc.start()
    same = [
        np.array_equal(m.walls, w) for m, w in zip(mv.read_all(tmp_path / "m"), walls, strict=True)
    ]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (all(same), peak < 3e6) == (True, True)


@pytest.mark.parametrize("change", ["replace", "cut", "overwrite"])
def test_a_stack_that_changes_during_a_batch_ends_in_errors(change, tmp_path, monkeypatch):
    if change == "replace" and os.name == "nt":
        pytest.skip("Windows does not let an open file be replaced")
    monkeypatch.setattr("mazevec.batch.tasks.RANGE_CELLS", 60)
    path, other = tmp_path / "a.npy", tmp_path / "b.npy"
    np.save(path, np.zeros((6000, 2, 3), bool))
    np.save(other, np.tile(np.array([0, 1, 0], bool), (6000, 2, 1)))
    os.utime(other, (1e9, 1e9)), os.utime(path, (1e9, 1e9))
    results = mv.solve_many([path], workers=1)
    found = [next(results)]
    if change == "replace":
        other.replace(path)
    elif change == "cut":
        os.truncate(path, 200)
    else:
        path.write_bytes(other.read_bytes())
    found += results
    assert (len(found), {f.steps for f in found}) == (6000, {3, None})
    assert "replaced, cut or changed" in found[-1].error


def test_reading_leaves_the_callers_warnings_alone(monkeypatch):
    """Two threads that save and restore the filters can leave them switched off."""
    monkeypatch.delattr(warnings, "catch_warnings")
    maze = mv.parse(npz(walls=WALLS))
    monkeypatch.undo()
    assert maze == mv.Maze(WALLS)


@pytest.mark.parametrize("kind", ["U", "S"])
@pytest.mark.parametrize("rows", [["S.1", "..G"], ["S0#", "00G"], ["S01", "..G"]])
def test_characters_that_mix_digits_with_a_drawing_are_refused(rows, kind):
    with pytest.raises(mv.MazeError, match=r"mixes '[01]' with .* --wall"):
        mv.parse(npy(np.array([*map(list, rows)], kind)))


@pytest.mark.filterwarnings("error")
def test_characters_that_leave_no_doubt():
    mixed, digits = (npy([list(top), list(end)]) for top, end in (("S.1", "..G"), ("S01", "00G")))
    assert mv.parse(mixed, wall=1) == mv.parse(digits) == mv.parse("S.#\n..G")
    assert not mv.parse(mixed, as_costs=True).walls.any()


def test_a_digit_late_in_a_stack_of_characters_spoils_only_its_grid(cli):
    np.save("a.npy", [[list("S.G.")]] * 4 + [[list("S1G.")]])
    *good, bad = cli("batch", "a.npy").stdout.splitlines()[1:]
    assert good == [f"a.npy,{at},2," for at in range(4)]
    assert "mixes '1' with '.'" in bad


def test_with_open_alone_every_other_number_is_a_wall():
    cells = np.random.default_rng(0).uniform(1, 9, (300, 300))
    cells[0] = cells[:, -1] = -1
    cells[5, 5] = np.nan
    assert np.array_equal(mv.parse(npy(cells), open=-1).walls, cells != -1)
    assert mv.parse(npy([[7, 0, 8], [5, 5, 5]]), open=5, start_mark=7, goal_mark=8) == mv.parse(
        "S#G\n..."
    )
