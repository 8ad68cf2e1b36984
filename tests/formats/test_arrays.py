import gzip
import io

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


def test_a_large_stored_member_is_mapped_at_the_right_offset(tmp_path):
    stack = np.zeros((3, 1000, 1000), np.int64)
    stack[1, 5] = 1
    assert read(npz(seed=1, walls=stack), tmp_path) == [1998, -1, 1998]
