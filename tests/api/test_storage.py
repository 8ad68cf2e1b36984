"""`dtype=`, `unreachable=`, `limit=` and `out=` on the field calls."""

import tracemalloc

import numpy as np
import pytest

import mazevec as mv
from mazevec import native
from mazevec.pipeline.operations import fields

pytestmark = pytest.mark.usefixtures("either_engine")
ROW = [[0, 0, 0, 1, 0]]


@pytest.mark.parametrize(
    ("call", "options", "far", "dtype"),
    [
        (mv.distance_field, {"dtype": "uint16"}, 65535, "u2"),
        (mv.distance_field, {"dtype": np.int8}, -1, "i1"),
        (mv.distance_field, {"dtype": ">u8"}, 2**64 - 1, ">u8"),
        (mv.distance_field, {"unreachable": 0}, 0, "i4"),
        (mv.distance_field, {"dtype": "f2", "unreachable": np.nan}, np.nan, "f2"),
        (mv.distance_field, {"out": np.empty((1, 10), "i4")[:, ::2]}, -1, "i4"),
        (mv.cost_field, {"dtype": "f4"}, np.inf, "f4"),
        (mv.cost_field, {"unreachable": -1, "movement": "octile"}, -1, "f8"),
        (mv.cost_field, {"dtype": "u1", "movement": "octile"}, 255, "u1"),
        (mv.cost_field, {"limit": np.inf}, np.inf, "f8"),
    ],
)
def test_forms(call, options, far, dtype):
    found = call(ROW, (0, 0), **options)
    assert found.dtype == dtype
    assert found is options.get("out", found)
    np.testing.assert_array_equal(found, np.array([[0, 1, 2, far, far]], dtype))


@pytest.mark.parametrize(
    ("length", "dtype"), [(256, "u1"), (300, "u1"), (129, "i1"), (2050, "f2"), (70_000, "u2")]
)
def test_a_distance_that_does_not_fit_is_an_error(length, dtype):
    walls = np.zeros((1, length), bool)
    with pytest.raises(mv.MazeError, match=f"distance of {length - 1} does not fit"):
        mv.distance_field(walls, (0, 0), dtype=dtype)
    found = mv.distance_field(walls, (0, 0), dtype=dtype, limit=99, unreachable=100)
    assert np.array_equal(found[0], np.arange(length).clip(0, 100))


@pytest.mark.parametrize(
    ("cost", "dtype"), [(1.5, "i4"), (1e60, "f4"), (1e-60, "f4"), (1e30, "i8")]
)
def test_a_cost_that_does_not_fit_is_an_error(cost, dtype):
    with pytest.raises(mv.MazeError, match="does not fit"):
        mv.cost_field(mv.Map(costs=[[1, cost]]), (0, 0), dtype=dtype)


def make_map(shape, density, cost=None, **options):
    walls = np.random.default_rng(0).random(shape) < density
    walls[..., :2, :2] = False
    costs = None if cost is None else cost + np.indices(shape).sum(axis=0) % 2 * cost
    return mv.Map(walls, costs, **options)


MAPS = {  # one for each kernel that fills fields
    "one tile": make_map((3, 30, 29), 0.2),
    "sweeps": make_map((70, 67), 0.01),
    "tiles": make_map((60, 1100), 0.2, movement="king"),
    "queue": make_map((40, 50), 0.2, wrap=True),
    "cost tiles": make_map((50, 45), 0.2, cost=1),
    "buckets": make_map((3, 20, 25), 0.2, cost=2, ndim=3),
    "one spacing": make_map((40, 50), 0.2, spacing=3),
    "no source": mv.Map(np.ones((40, 50), bool)),
}


@pytest.mark.parametrize("dtype", ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f4", "f8"])
@pytest.mark.parametrize("name", MAPS)
def test_every_kernel_stores_every_type(name, dtype):
    grid_map = MAPS[name]
    source = np.ones(len(grid_map.wrap), int)
    whole = mv.cost_field(grid_map, source, on_wall="unreachable")
    greatest = int(whole.max(where=whole < np.inf, initial=1))
    capacity = 2**24 if dtype[0] == "f" else np.iinfo(dtype).max
    for limit, marker in [(None, 0), (None, greatest + 1), (99, 100), (greatest - 1, greatest)]:
        if marker > capacity:
            continue
        room = np.full(whole.size + 128, 77, dtype)
        out = room[64:-64].reshape(whole.shape)
        options = {"limit": limit, "unreachable": marker, "out": out, "on_wall": "unreachable"}
        if limit is None and greatest > capacity:
            with pytest.raises(mv.MazeError, match="does not fit"):
                mv.cost_field(grid_map, source, **options)
            assert ((out == whole) | (out == marker) | (out == 77)).all()  # none has wrapped round
            continue
        mv.cost_field(grid_map, source, **options)
        kept = whole <= (greatest if limit is None else limit)
        assert np.array_equal(out, np.where(kept, whole, marker))
        assert {*room[:64], *room[-64:]} == {77}
    if name != "no source" and greatest <= capacity:
        with pytest.raises(mv.MazeError, match="stands for unreachable"):
            mv.cost_field(grid_map, source, dtype=dtype, unreachable=greatest)


@pytest.mark.parametrize("name", MAPS)
def test_the_core_converts_without_numpy(name, monkeypatch):
    if not native.core:
        pytest.skip("needs the core")
    monkeypatch.setattr(fields, "make_fields", None)
    source = np.ones(len(MAPS[name].wrap), int)
    whole = mv.cost_field(MAPS[name], source, on_wall="unreachable")
    for dtype in ("u2", "f4"):
        found = mv.cost_field(MAPS[name], source, dtype=dtype, unreachable=0, on_wall="unreachable")
        assert np.array_equal(found, np.nan_to_num(whole, posinf=0))


def test_a_limit_that_leaves_most_of_an_open_grid():
    grid_map = MAPS["sweeps"]
    whole = mv.distance_field(grid_map, (1, 1))
    expected = np.where(whole > 99, -1, whole)
    assert np.array_equal(mv.distance_field(grid_map, (1, 1), limit=99.5), expected)
    matrix = mv.distance_matrix(grid_map, [(1, 1)], np.argwhere(~grid_map.walls), limit=99.5)
    assert np.array_equal(matrix[0], expected[~grid_map.walls])


@pytest.mark.parametrize("cost", [2**31, 2**52 - 1, 2**52, 2**53 + 2, 2**62])
def test_a_huge_whole_cost_fits_64_bits(cost):
    found = mv.cost_field(mv.Map(costs=[[1, cost]]), (0, 0), dtype="i8")
    assert found.tolist() == [[0, cost]]


def test_a_cost_that_rounds_to_the_marker_is_an_error():
    with pytest.raises(mv.MazeError, match="stands for unreachable"):
        mv.cost_field(mv.Map(costs=[[1, 5 - 1e-12]]), (0, 0), dtype="f4", unreachable=5)


@pytest.mark.parametrize("limit", [None, 7])
def test_tables_go_to_a_file_a_few_at_a_time(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(fields, "_RANGE_CELLS", 10_000)
    walls = np.zeros((100, 100), bool)
    sources = np.argwhere(~walls)[::130]
    whole = mv.distance_field(walls, sources)  # this also loads the kernels
    mv.distance_field(walls, sources[:1], limit=limit)
    out = np.lib.format.open_memmap(tmp_path / "t.npy", "w+", "uint16", whole.shape)
    tracemalloc.start()
    assert mv.distance_field(walls, sources, out=out, limit=limit, workers=1) is out
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < out.nbytes / 2
    expected = np.where(whole > (limit or np.inf), -1, whole).astype("uint16")
    assert np.array_equal(np.load(tmp_path / "t.npy"), expected)


def test_a_limit_searches_only_a_box(monkeypatch):
    shapes, fill = [], fields.make_fields
    monkeypatch.setattr(
        fields, "make_fields", lambda f, *more: shapes.append(f.grid.shape) or fill(f, *more)
    )
    found = mv.distance_field(np.zeros((500, 400), bool), (3, 399), limit=10)
    assert (shapes, np.count_nonzero(found >= 0)) == ([(21, 21)], 66 + 10 + 9 + 8)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"dtype": bool}, "integer or float"),
        ({"dtype": "wide"}, "integer or float"),
        ({"dtype": "u1", "unreachable": -1}, "that uint8 holds"),
        ({"unreachable": np.inf}, "that int32 holds"),
        ({"unreachable": 0.5}, "that int32 holds"),
        ({"unreachable": "x"}, "that int32 holds"),
        ({"dtype": "f2", "unreachable": 1e9}, "that float16 holds"),
        ({"unreachable": 2}, "stands for unreachable"),
        ({"limit": -1}, "limit"),
        ({"limit": np.nan}, "limit"),
        ({"limit": "9"}, "limit"),
        ({"out": [[0] * 5]}, "NumPy array"),
        ({"out": np.broadcast_to(0, (1, 5))}, "written to"),
        ({"out": np.empty((5, 1), "i4")}, r"shape \(5, 1\).*\(1, 5\)"),
        ({"out": np.empty((1, 5), "i4"), "dtype": "u2"}, "out holds int32"),
    ],
)
def test_refusals(options, cause):
    with pytest.raises(mv.MazeError, match=cause):
        mv.distance_field(ROW, (0, 0), **options)


@pytest.mark.parametrize("walls", [ROW, [ROW]])
def test_an_input_is_never_the_output(walls):
    walls = np.array(walls)
    with pytest.raises(mv.MazeError, match="overwrite"):
        mv.distance_field(walls, (0, 0), out=walls)
