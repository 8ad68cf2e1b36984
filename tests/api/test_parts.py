"""Lazy stacks: real Zarr, HDF5 and Dask arrays, and one that records how it is used."""

import dataclasses
import threading
import warnings

import numpy as np
import pytest

import mazevec as mv
from mazevec.model import lazy
from mazevec.pipeline import parts
from tests.stores import Store

WALLS, START, GOAL = mv.generate_stack("random30", (6, 7), 23, ends="random")
MARKS = mv.path_mask(WALLS, START, GOAL)
LISTS = np.stack([START, GOAL], axis=1)
ONE = np.zeros((6, 7), bool)
COSTS = mv.Map(WALLS, np.arange(1.0, 24).repeat(42).reshape(WALLS.shape), movement="octile")
VOLUMES = mv.Map(np.zeros((23, 2, 6, 7)), ndim=3)
CALLS = {
    "count_steps": lambda a: mv.count_steps(a(WALLS), a(START), a(GOAL)),
    "one grid": lambda a: mv.count_steps(a(ONE), a(START), a(GOAL[0])),
    "least_cost": lambda a: mv.least_cost(COSTS, a(START), GOAL),
    "volumes": lambda a: mv.count_steps(VOLUMES, a(np.insert(START, 0, 1, axis=1)), (0, 0, 0)),
    "distance_field": lambda a: mv.distance_field(a(WALLS.view("u1")), GOAL, dtype="u1", limit=4),
    "cost_field": lambda a: mv.cost_field(a(WALLS), nearest=a(MARKS), movement="octile"),
    "one mask": lambda a: mv.distance_field(WALLS, nearest=a(MARKS[0]), on_wall="unreachable"),
    "one field": lambda a: mv.distance_field(ONE, nearest=a(MARKS[0])),
    "find_paths": lambda a: mv.find_paths(a(WALLS), START.tolist(), a(GOAL)),
    "nearest paths": lambda a: mv.find_paths(WALLS, START, nearest=a(MARKS)),
    "path_mask": lambda a: mv.path_mask(a(WALLS), a(START), a(GOAL), every=True),
    "best_moves": lambda a: mv.best_moves(a(WALLS), nearest=a(MARKS), movement="king"),
    "check_masks": lambda a: mv.check_masks(a(WALLS), START, GOAL, a(MARKS)),
    "masks on one grid": lambda a: mv.check_masks(ONE, START[0], GOAL[0], a(MARKS)),
    "flow_field": lambda a: mv.flow_field(a(WALLS), a(LISTS)),
    "labels": lambda a: mv.flow_field(COSTS, labels=a(MARKS * 7)),
    "distance_matrix": lambda a: mv.distance_matrix(
        a(WALLS), a(LISTS), a(START[:3]), on_wall="unreachable"
    ),
    "regions": lambda a: mv.regions(a(WALLS)),
    "diameter": lambda a: mv.diameter(a(WALLS)),
}
WRITERS = {
    "distance_field": lambda **out: mv.distance_field(WALLS, GOAL, dtype="int16", **out),
    "cost_field": lambda **out: mv.cost_field(COSTS, GOAL, **out),
    "many fields": lambda **out: mv.distance_field(ONE, GOAL, **out),
    "one field": lambda **out: mv.distance_field(ONE, (0, 0), **out),
    "path_mask": lambda **out: mv.path_mask(WALLS, START, GOAL, **out),
    "one mask": lambda **out: mv.path_mask(ONE, (0, 0), (3, 3), **out),
    "best_moves": lambda **out: mv.best_moves(WALLS, GOAL, **out),
    "one goal": lambda **out: mv.best_moves(ONE, (0, 0), **out),
}


@pytest.fixture(autouse=True)
def _small_parts(monkeypatch):
    monkeypatch.setattr(parts, "_PART_BYTES", 400)


@pytest.fixture(params=["plain", "zarr", "h5py", "dask.array"])
def store(request, tmp_path):
    """A function that puts an array in a store."""
    if request.param == "plain":
        yield Store
        return
    library = pytest.importorskip(request.param)

    def chunks(array):
        return min(len(array), 5), *array.shape[1:]

    if request.param == "zarr":
        yield lambda array: library.create_array({}, data=array, chunks=chunks(array))
    elif request.param == "dask.array":
        yield lambda array: library.from_array(array, chunks(array))
    else:
        with library.File(tmp_path / "a.h5", "w") as file:
            yield lambda array: file.create_dataset(None, data=array, chunks=chunks(array))


def assert_same(found, expected):
    assert type(found) is type(expected)
    if dataclasses.is_dataclass(expected):
        found, expected = dataclasses.astuple(found), dataclasses.astuple(expected)
    else:
        found, expected = [found], [expected]
    for own, other in zip(found, expected, strict=True):
        np.testing.assert_array_equal(own, other, strict=True)


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_every_call_reads_a_store(call, store):
    assert_same(call(store), call(np.asarray))


@pytest.mark.usefixtures("either_engine")
@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_a_stack_is_read_once_and_never_whole(call):
    made = []
    found = call(lambda array: made.append(Store(array)) or made[-1])
    assert_same(found, call(np.asarray))
    for stack in (each for each in made if each.shape[0] == len(WALLS)):
        sizes = [end - begin for begin, end in stack.reads]
        assert (sum(sizes), max(sizes) < 10) == (len(WALLS), True)


@pytest.mark.parametrize("call", WRITERS.values(), ids=WRITERS)
def test_out_may_be_a_store(call, store):
    expected = call()
    out = store(np.ones_like(expected))
    assert call(out=out) is out
    assert_same(np.asarray(out[0 : len(expected)]), expected)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("call", WRITERS.values(), ids=WRITERS)
def test_out_may_be_an_array(call, order):
    expected = call()
    out = np.ones_like(expected, order=order)
    assert call(out=out) is out
    assert_same(out, expected)


@pytest.mark.usefixtures("pools")
@pytest.mark.parametrize(
    ("layout", "stops"),
    [
        ({"chunks": (5, 3, 3)}, [5, 10, 15, 20, 23]),
        ({"chunks": (2, 6, 7), "shards": (10, 6, 7)}, [10, 20, 23]),
        ({"chunks": ((1, 11, 0, 4, 7), (6,), (7,))}, [12, 16, 23]),
    ],
)
def test_one_thread_writes_whole_chunks(layout, stops):
    walls, out = Store(WALLS, chunks=(7, 6, 7)), Store(np.zeros(WALLS.shape, "i4"), **layout)
    mv.distance_field(walls, GOAL, out=out, workers=3)
    assert out.writes == list(zip([0, *stops], stops, strict=False))
    assert out.threads == {threading.get_ident()}
    assert all(begin % 7 == 0 for begin, _ in walls.reads)
    assert_same(out.array, mv.distance_field(WALLS, GOAL))


@pytest.mark.parametrize("sharded", [False, True])
def test_zarr_chunks_may_differ_in_size(sharded, monkeypatch):
    zarr = pytest.importorskip("zarr")
    if not hasattr(zarr.Array, "write_chunk_sizes"):
        pytest.skip("this Zarr has no rectilinear chunks")
    sizes = [[1, 11, 4, 7], [2, 4], [7]]
    layout = {"chunks": (1, 2, 7), "shards": sizes} if sharded else {"chunks": sizes}
    with zarr.config.set({"array.rectilinear_chunks": True}):
        walls = zarr.create_array({}, shape=WALLS.shape, dtype=bool, **layout)
        out = zarr.create_array({}, shape=WALLS.shape, dtype="i4", **layout)
        walls[:] = WALLS
        stops, write = [], zarr.Array.__setitem__

        def record_write(array, span, rows):
            stops.append(span.stop)
            write(array, span, rows)

        monkeypatch.setattr(zarr.Array, "__setitem__", record_write)
        assert mv.distance_field(walls, GOAL, out=out) is out
        assert stops == [12, 16, 23]
        assert_same(out[:], mv.distance_field(WALLS, GOAL))


def test_chunks_as_long_as_the_stack_are_not_held_at_once(monkeypatch):
    monkeypatch.setattr(lazy, "_MAX_FETCH_BYTES", 10 * 42)
    assert_same(mv.regions(walls := Store(WALLS, chunks=(23, 1, 1))), mv.regions(WALLS))
    assert walls.reads == [(0, 10), (10, 20), (20, 23)]


def test_an_empty_stack():
    assert mv.distance_field(Store(WALLS[:0]), (0, 0)).shape == (0, 6, 7)
    assert len(mv.find_paths(Store(WALLS[:0]), (0, 0), (1, 1))) == 0


def changed(array, at, value):
    array = array.copy()
    array[at] = value
    return array


WALLED = changed(WALLS, (20, *GOAL[20]), True)
BAD_CALLS = [
    lambda a: mv.count_steps(a(WALLED), START, GOAL),
    lambda a: mv.count_steps(WALLS, a(changed(START, 21, 9)), GOAL),
    lambda a: mv.count_steps(a(WALLS), a(START[:-1]), GOAL),
    lambda a: mv.count_steps(a(WALLS), a(START * 1.0), GOAL),
    lambda a: mv.count_steps(a(WALLS[:, None]), START, GOAL),
    lambda a: mv.count_steps(a(WALLS), START, GOAL, strategy="none"),
    lambda a: mv.distance_field(a(WALLED), nearest=a(MARKS)),
    lambda a: mv.distance_field(a(WALLS), nearest=a(MARKS[1:])),
    lambda a: mv.distance_field(ONE, nearest=a(MARKS)),
    lambda a: mv.distance_field(a(WALLS), GOAL, out=a(np.zeros((22, 6, 7), "i4"))),
    lambda a: mv.path_mask(a(WALLS), START, GOAL, out=a(np.zeros(WALLS.shape, "u1"))),
    lambda a: mv.path_mask(own := a(WALLS.copy()), START, GOAL, out=own),
    lambda a: mv.check_masks(a(WALLS), START, GOAL, a(MARKS[1:])),
    lambda a: mv.flow_field(a(WALLED), a(LISTS)),
    lambda a: mv.flow_field(a(WALLED), labels=a(MARKS)),
    lambda a: mv.flow_field(a(WALLS), a(LISTS[1:])),
    lambda a: mv.distance_matrix(a(WALLS), a(changed(LISTS, (19, 1), -1))),
    lambda a: mv.distance_matrix(a(WALLS), [(0, 0), (9, 9)]),
    lambda a: mv.regions(a(changed(WALLS * 1, 22, 5))),
]


@pytest.mark.parametrize("call", BAD_CALLS)
def test_errors_are_those_of_whole_arrays(call):
    with pytest.raises(mv.MazeError) as whole:
        call(np.asarray)
    with pytest.raises(mv.MazeError) as in_parts:
        call(Store)
    assert str(in_parts.value) == str(whole.value)


def test_a_store_that_gives_other_rows_is_refused():
    with pytest.raises(mv.MazeError, match=r"walls\[.*\] gives an array of shape"):
        mv.regions(Store(WALLS, shape=(30, 6, 7)))


def test_a_result_that_cannot_fit_names_out():
    vast = Store(WALLS, shape=(10**13, 6, 7))
    with pytest.raises(MemoryError, match="out="):
        mv.distance_field(vast, (0, 0))
    assert vast.reads == []


def test_a_map_that_cannot_fit_names_the_array_calls():
    vast = pytest.importorskip("zarr").create_array({}, shape=(10**13, 6, 7), dtype=bool)
    with pytest.raises(MemoryError, match="a part at a time"):
        mv.Map(vast)


@pytest.mark.parametrize("kind", [np.asarray, Store])
@pytest.mark.parametrize("call", [mv.distance_field, mv.cost_field, mv.best_moves])
def test_nearest_warns_once_of_a_likely_volume(call, kind):
    walls, marks = np.zeros((2, 23, 6, 7), bool)
    marks[:11, 0, 0] = True
    with pytest.warns(UserWarning, match=r"12 of its 23 grids.*ndim=3") as caught:
        call(kind(walls), nearest=kind(marks))
    assert [each.filename for each in caught] == [__file__]
    with warnings.catch_warnings(action="error"):
        call(mv.Map(walls, ndim=3), nearest=kind(marks))
        call(kind(walls), nearest=kind(changed(marks, 11, True)))


def test_the_masks_of_a_dask_array_are_not_lost():
    da = pytest.importorskip("dask.array")
    costs = da.ma.masked_equal(da.from_array(np.array([[[1, 255, 1]]] * 2), chunks=1), 255)
    for given in (costs, list(costs)):
        assert mv.least_cost(mv.Map(costs=given), (0, 0), (0, 2)).tolist() == [np.inf] * 2
    with pytest.raises(mv.MazeError, match="walls has masked cells"):
        mv.count_steps(costs == 0, (0, 0), (0, 2))
