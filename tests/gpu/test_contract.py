"""Every answer of the GPU equals the CPU's, whatever the grids and however they come."""

import numpy as np
import pytest

import mazevec as mv
from mazevec.pipeline import parts
from mazevec.pipeline.gpu import chunks
from tests import oracle
from tests.stores import Store

KINDS = ["empty", "random35", "rooms", "caves", "prim", "dfs", "braid", "snake"]
# In a warp: one word, several words a row, several rows a lane. Then in tiles: few enough for the
# emulator's shared memory, too many for that, a single row and a single column.
SHAPES = [(1, 1), (30, 30), (32, 32), (33, 95), (128, 128), (500, 7)]
SHAPES += [(3, 601), (190, 231), (1, 700), (700, 1)]
movements = pytest.mark.parametrize("movement", ["straight", "king"])


def make(shape, count, density=0.3, seed=0):
    """Return walls, starts and goals. Some endpoints are equal, on walls, or unreachable."""
    rng = np.random.default_rng(seed)
    walls = rng.random((count, *shape)) < density * rng.random((count, 1, 1)) * 2
    starts, goals = rng.integers(0, shape, (2, count, 2))
    goals[-1:] = starts[-1:]
    for endpoints in (starts, goals):
        walls[np.arange(1, count), *endpoints[1:].T] = False
    return walls, starts, goals


def assert_same(found, expected):
    np.testing.assert_array_equal(
        found.get() if hasattr(found, "get") else found, expected, strict=True
    )


def check(given, walls, starts, goals, device=None, **options):
    """Compare all four calls, on `given`, with the CPU's on `walls`."""
    options["on_wall"] = "unreachable"
    for call, endpoints, more in (
        (mv.count_steps, (starts, goals), {}),
        (mv.distance_field, (starts,), {}),
        (mv.best_moves, (goals,), {}),
        (mv.path_mask, (starts, goals), {"every": True}),
    ):
        found = call(given, *endpoints, device=device, **options, **more)
        assert_same(found, call(walls, *endpoints, **options, **more))
    masks = mv.path_mask(given, starts, goals, device=device, **options)
    masks, steps = masks if device else masks.get(), mv.count_steps(walls, starts, goals, **options)
    assert_same(masks.sum(axis=(-2, -1)), steps + 1)
    assert_same(mv.check_masks(walls, starts, goals, masks, **options).optimal, steps >= 0)


@movements
@pytest.mark.parametrize("shape", SHAPES)
def test_any_shape(cupy, shape, movement):
    density = 0.002 if 1 in shape else 0.3
    walls, starts, goals = make(shape, 4 if min(shape) > 100 else 13, density)
    check(cupy.asarray(walls), walls, starts, goals, movement=movement)


@pytest.mark.parametrize("shape", [(31, 31), (33, 95), (33, 301)])
def test_families_against_the_oracle(cupy, shape):
    mazes = [
        mv.generate(kind, shape, solvable=solvable) for kind in KINDS for solvable in (True, False)
    ]
    walls, starts, goals = map(
        np.array, zip(*((m.walls, m.start, m.goal) for m in mazes), strict=True)
    )
    expected = [oracle.steps(maze.walls, maze.start, maze.goal) for maze in mazes]
    assert mv.count_steps(cupy.asarray(walls), starts, goals).get().tolist() == expected
    assert_same(mv.distance_field(cupy.asarray(walls), starts), mv.distance_field(walls, starts))


@pytest.mark.parametrize("shape", [(30, 30), (3, 601)])
def test_one_grid_with_many_endpoints(cupy, shape):
    walls, starts, goals = make(shape, 9, 0.1)
    check(cupy.asarray(walls[0]), walls[0], starts, goals)
    check(cupy.asarray(walls[0]), walls[0], tuple(starts[0]), goals[:1])


@pytest.mark.parametrize("shape", [(30, 30), (190, 231)])
@pytest.mark.parametrize("share", [0, 0.001, 0.5])
@pytest.mark.filterwarnings("ignore:.*volume")
def test_nearest_and_limit(cupy, shape, share):
    walls = make(shape, 3, 0.1)[0]
    marks = np.random.default_rng(1).random(walls.shape) < share
    for nearest, limit in ((marks, None), (marks[0], 8.5), (marks, 0)):
        options = {"limit": limit, "on_wall": "unreachable"}
        found = mv.distance_field(cupy.asarray(walls), nearest=cupy.asarray(nearest), **options)
        assert_same(found, mv.distance_field(walls, nearest=nearest, **options))
    found = mv.best_moves(cupy.asarray(walls), nearest=cupy.asarray(marks), on_wall="unreachable")
    assert_same(found, mv.best_moves(walls, nearest=marks, on_wall="unreachable"))


@movements
def test_tiles_at_every_offset(cupy, monkeypatch, movement):
    """Waves cross the borders and corners of tiles, or meet a limit, at each step of a round."""
    monkeypatch.setattr("mazevec.planning.gpu._WARP_WORDS", 0)
    starts = np.argwhere(np.ones((8, 8))) * (1, 2) + (12, 9)
    for walls in (np.zeros((47, 49), bool), make((48, 48), 1, 0.2, seed=1)[0][0]):
        options = {"movement": movement, "on_wall": "unreachable"}
        for call, endpoints in (
            (mv.distance_field, [starts]),
            (mv.count_steps, [starts, starts[::-1]]),
        ):
            assert_same(
                call(cupy.asarray(walls), *endpoints, **options), call(walls, *endpoints, **options)
            )
        for limit in range(6, 18):
            found = mv.distance_field(cupy.asarray(walls), starts[limit], limit=limit, **options)
            assert_same(found, mv.distance_field(walls, starts[limit], limit=limit, **options))


@pytest.mark.parametrize(
    "dtype", ["bool", "uint8", "int16", "int64", "float16", "float32", "float64"]
)
def test_views_of_any_type(cupy, dtype):
    walls = make((29, 31), 12)[0]
    values = np.where(walls, 1, -0.0).astype(dtype)
    on_device = cupy.asarray(values)
    for view in (np.s_[:], np.s_[1:], np.s_[::-2, 3:, ::-1], np.s_[:, ::3, 1::2], np.s_[5, :, 2:3]):
        found = mv.distance_field(on_device[view], (2, 0), on_wall="unreachable")
        assert_same(found, mv.distance_field(walls[view], (2, 0), on_wall="unreachable"))


@pytest.mark.parametrize("dtype", ["int64", "int32", "uint8"])
def test_endpoints_on_the_device(cupy, dtype):
    walls, starts, goals = make((30, 30), 12)
    both = cupy.asarray(np.hstack([starts, goals]).astype(dtype))
    for given, device in ((cupy.asarray(walls), None), (walls, "cuda")):
        options = {"on_wall": "unreachable"}
        found = mv.count_steps(given, both[:, :2], both[3, 2:], device=device, **options)
        assert_same(found, mv.count_steps(walls, starts, goals[3], **options))


@pytest.mark.parametrize("device", [None, "cuda"])
def test_nothing_to_do(cupy, device):
    none = np.empty((0, 2), int)
    for walls, endpoints in ((np.zeros((0, 5, 700), bool), (0, 0)), (np.zeros((5, 5), bool), none)):
        check(walls if device else cupy.asarray(walls), walls, endpoints, endpoints, device)
    assert mv.count_steps(walls, [], (0, 0), device="cuda").shape == (0,)


@pytest.mark.parametrize("shape", [(29, 31), (3, 601)])
@pytest.mark.parametrize("form", ["host", "host Map", "device", "device Map"])
def test_chunks(cupy, monkeypatch, shape, form):
    monkeypatch.setattr(chunks, "_RESIDENT_BYTES", 1000)
    monkeypatch.setattr(chunks, "_STAGED_BYTES", 1000)
    walls, starts, goals = make(shape, 11, 0.15)
    given, device = (walls, "cuda") if "host" in form else (cupy.asarray(walls), None)
    given = mv.Map(given) if "Map" in form else given
    check(given, walls, starts, goals, device, workers=3)


@pytest.mark.parametrize("workers", [1, 3])
def test_running_out_of_memory_shrinks_the_chunk(emulated, monkeypatch, workers):
    walls, starts, goals = make((30, 30), 11)
    monkeypatch.setattr(emulated, "largest_allocation", 2 * 4 * 30 * 30)
    check(walls, walls, starts, goals, "cuda", workers=workers)
    monkeypatch.setattr(emulated, "largest_allocation", 30 * 30)
    with pytest.raises(MemoryError):
        mv.distance_field(walls, (0, 0), device="cuda", workers=workers)


@pytest.mark.parametrize("shape", [(30, 30), (3, 601)])
@pytest.mark.parametrize("device", [None, "cuda"])
def test_storage(cupy, shape, device):
    walls, starts, _ = make(shape, 3, 0.1)
    given = walls if device else cupy.asarray(walls)
    for options in (
        {"dtype": "uint16"},
        {"dtype": "uint8", "limit": 254},
        {"dtype": "float32", "unreachable": np.inf},
        {"unreachable": 0},
    ):
        options["on_wall"] = "unreachable"
        found = mv.distance_field(given, starts, device=device, **options)
        assert_same(found, mv.distance_field(walls, starts, **options))
    for dtype, view in (("int32", np.s_[:3]), ("int32", np.s_[::2]), ("int16", np.s_[::-2])):
        out = (np if device else cupy).zeros((6, *shape), dtype)[view]
        options = {"on_wall": "unreachable", "dtype": dtype}
        assert mv.distance_field(given, starts, out=out, device=device, **options) is out
        assert_same(out, mv.distance_field(walls, starts, **options))


@pytest.mark.parametrize("device", [None, "cuda"])
@pytest.mark.parametrize("view", [np.s_[:3], np.s_[::-2]])
def test_masks_go_to_out(cupy, device, view):
    walls, starts, goals = make((30, 30), 3, 0.1)
    given, lenient = walls if device else cupy.asarray(walls), {"on_wall": "unreachable"}
    for call, endpoints, options in (
        (mv.best_moves, [goals], lenient),
        (mv.path_mask, [starts, goals], lenient | {"every": True}),
    ):
        expected = call(walls, *endpoints, **options)
        out = (np if device else cupy).zeros((6, *expected.shape[1:]), bool)[view]
        assert call(given, *endpoints, out=out, device=device, **options) is out
        assert_same(out, expected)
        with pytest.raises(mv.MazeError, match="out has shape"):
            call(given, *endpoints, out=out[1:], device=device, **options)


def test_a_lazy_stack_is_sent_in_parts(cupy, monkeypatch):
    monkeypatch.setattr(parts, "_PART_BYTES", 2 * 4 * 900)
    walls, starts, _ = make((30, 30), 5, 0.1)
    given, out = Store(walls), Store(np.zeros(walls.shape, np.int32))
    mv.distance_field(given, starts, out=out, on_wall="unreachable", device="cuda")
    assert given.reads == out.writes == [(0, 2), (2, 4), (4, 5)]
    assert_same(out.array, mv.distance_field(walls, starts, on_wall="unreachable"))


def test_a_call_reads_back_once(emulated):
    walls, starts, goals = (emulated.asarray(array) for array in make((30, 30), 5, 0))
    for call, arguments, options in (
        (mv.count_steps, (starts, goals), {}),
        (mv.distance_field, (starts,), {"dtype": "uint8"}),
        (mv.path_mask, (starts, goals), {}),
        (mv.best_moves, (goals,), {}),
        (mv.Map, (), {}),
    ):
        emulated.read_backs.clear()
        call(walls, *arguments, **options)
        assert emulated.read_backs == [128]


def test_few_chunks_are_tried_after_one_runs_out_of_memory(emulated):
    tried = []

    def work(span):
        tried.append(span)
        if span.stop - span.start > 3:
            raise emulated.OutOfMemoryError

    chunks._shrink_to_fit(work, 1000, 400, 1)
    done = [span for span in tried if span.stop - span.start <= 3]
    assert sorted(item for span in done for item in range(1000)[span]) == list(range(1000))
    assert len(tried) - len(done) < 10
