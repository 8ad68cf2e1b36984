"""Bad input gets the CPU's errors, and what the GPU cannot do is refused by name."""

import pickle
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

import mazevec as mv
from mazevec.pipeline import parts
from mazevec.pipeline.gpu import chunks
from tests.gpu.conftest import forget_cupy
from tests.gpu.test_contract import assert_same, make
from tests.stores import Store

WALLS = np.zeros((4, 3, 40), bool)
WALLS[2:, 1, 35] = True
LINE = np.zeros((1, 300), bool)
ENDPOINTS = np.zeros((4, 2), int)


def bend(array, index, value):
    bent = array.astype(type(value))
    bent[index] = value
    return bent


@pytest.mark.parametrize("device", [None, "cuda"])
@pytest.mark.parametrize(
    ("call", "arguments", "options"),
    [
        (mv.count_steps, (WALLS, np.array([1, 35]), ENDPOINTS), {}),
        (mv.count_steps, (WALLS, ENDPOINTS, np.array([1, 35])), {}),
        (mv.count_steps, (WALLS[2], (0, 0), (1, 35)), {}),
        (mv.count_steps, (~WALLS, ENDPOINTS, ENDPOINTS + 1), {}),
        (mv.path_mask, (WALLS, ENDPOINTS, bend(ENDPOINTS, (2, 1), 40)), {"on_wall": "unreachable"}),
        (mv.path_mask, (WALLS, bend(ENDPOINTS, (3, 0), -1), bend(ENDPOINTS, (1, 0), 1 << 32)), {}),
        (mv.best_moves, (WALLS, ENDPOINTS[:3]), {}),
        (mv.best_moves, (WALLS[:0], np.array([9, 9])), {}),
        (mv.best_moves, (WALLS[2] * 2, ENDPOINTS[:0]), {}),
        (mv.best_moves, (WALLS, ENDPOINTS + 0.5), {}),
        (mv.best_moves, (WALLS, np.zeros(3, int)), {}),
        (mv.best_moves, (WALLS, np.zeros(0)), {}),
        (mv.best_moves, (WALLS, np.array(1)), {}),
        (mv.best_moves, (WALLS[0, 0], ENDPOINTS), {"on_wall": "skip"}),
        (mv.best_moves, (WALLS, ENDPOINTS), {"on_wall": "skip"}),
        (mv.best_moves, (WALLS, ENDPOINTS), {"workers": 0}),
        (mv.count_steps, (WALLS[0], ENDPOINTS, ENDPOINTS[:3]), {}),
        (mv.count_steps, (WALLS, ENDPOINTS, ENDPOINTS), {"strategy": "best"}),
        (mv.count_steps, (WALLS[0, 0], ENDPOINTS, ENDPOINTS), {}),
        (mv.count_steps, (WALLS[:, :0], ENDPOINTS, ENDPOINTS), {}),
        (mv.count_steps, (bend(WALLS, (3, 2, 9), 255).astype(np.uint8), ENDPOINTS, ENDPOINTS), {}),
        (mv.count_steps, (bend(WALLS, (1, 2, 9), np.nan), ENDPOINTS, ENDPOINTS), {}),
        (mv.count_steps, (bend(WALLS, (1, 2, 9), -1.0), ENDPOINTS, ENDPOINTS), {}),
        (mv.distance_field, (WALLS,), {}),
        (mv.distance_field, (WALLS,), {"nearest": WALLS[2]}),
        (mv.distance_field, (WALLS,), {"nearest": WALLS}),
        (mv.distance_field, (WALLS,), {"nearest": WALLS[:2]}),
        (mv.distance_field, (WALLS,), {"nearest": bend(WALLS[0], (2, 2), 0.5)}),
        (mv.distance_field, (WALLS, ENDPOINTS), {"limit": -1}),
        (mv.distance_field, (WALLS, ENDPOINTS), {"out": np.zeros((4, 3, 41))}),
        (mv.distance_field, (WALLS, ENDPOINTS), {"unreachable": 41}),
        (mv.distance_field, (LINE, (0, 0)), {"dtype": "uint8"}),
        (mv.distance_field, (np.tile(LINE, 3), (0, 0)), {"dtype": "uint8", "limit": 255}),
    ],
)
def test_the_same_error_as_on_the_cpu(cupy, monkeypatch, call, arguments, options, device):
    monkeypatch.setattr(chunks, "_RESIDENT_BYTES", 1)
    monkeypatch.setattr(chunks, "_STAGED_BYTES", 1)
    with pytest.raises(mv.MazeError) as expected:
        call(*arguments, **options)

    def to_device(value):
        return cupy.asarray(value) if isinstance(value, np.ndarray) and not device else value

    with pytest.raises(mv.MazeError) as found:
        call(
            *map(to_device, arguments),
            device=device,
            **{k: to_device(v) for k, v in options.items()},
        )
    assert str(found.value) == str(expected.value)


@pytest.mark.parametrize(
    "attempt",
    [
        lambda store, **device: mv.count_steps(store(WALLS), ENDPOINTS, (1, 35), **device),
        lambda store, **device: mv.best_moves(
            mv.Map(WALLS), store(np.tile((1, 35), (4, 1))), **device
        ),
        lambda store, **device: mv.best_moves(WALLS, store(bend(ENDPOINTS, (3, 0), -1)), **device),
        lambda store, **device: mv.distance_field(WALLS, nearest=store(WALLS), **device),
    ],
)
def test_an_error_in_a_lazy_part_names_the_item_in_the_whole_array(cupy, monkeypatch, attempt):
    monkeypatch.setattr(parts, "_PART_BYTES", 1)
    with pytest.raises(mv.MazeError, match=r"^item [23]: ") as expected:
        attempt(np.asarray)
    with pytest.raises(mv.MazeError) as found:
        attempt(Store, device="cuda")
    assert str(found.value).split(")")[0] == str(expected.value).split(")")[0]


@pytest.mark.parametrize("endpoints", [np.zeros(0), np.zeros((0, 2)), ENDPOINTS[:0]])
def test_empty_endpoints_of_any_type_are_taken_as_on_the_cpu(cupy, endpoints):
    found = mv.count_steps(cupy.asarray(WALLS[0]), cupy.asarray(endpoints), (0, 0))
    assert_same(found, mv.count_steps(WALLS[0], endpoints, (0, 0)))


def test_a_call_reaches_the_gpu_whatever_its_name(cupy, monkeypatch):
    monkeypatch.setattr(mv.count_steps, "__name__", "renamed")
    assert mv.count_steps(cupy.asarray(WALLS), ENDPOINTS, (2, 39)).get().tolist() == [41] * 4


def test_what_it_cannot_do_is_refused_by_name(cupy):
    walls, careful = cupy.asarray(WALLS), mv.Movement("unit")
    priced, volume = mv.Map(costs=WALLS + 2), mv.Map(WALLS, ndim=3)
    for words, attempt in {
        "euclidean diagonals": lambda: mv.path_mask(walls, ENDPOINTS, ENDPOINTS, movement="octile"),
        "avoid corners": lambda: mv.best_moves(WALLS, ENDPOINTS, movement=careful, device="cuda"),
        "search costs": lambda: mv.best_moves(priced, ENDPOINTS, device="cuda"),
        "spacing": lambda: mv.best_moves(mv.Map(WALLS, spacing=2), ENDPOINTS, device="cuda"),
        "a volume": lambda: mv.distance_field(volume, (0, 0, 0), device="cuda"),
        "search a volume": lambda: mv.Map(walls, ndim=3),
        "cannot search costs": lambda: mv.Map(costs=cupy.asarray(WALLS + 2)),
        "search euclidean": lambda: mv.Map(mv.Map(walls), movement="octile"),
        "cannot search wrap": lambda: mv.Map(mv.Map(walls), wrap=True),
        "cannot search exits": lambda: mv.Map(walls, exits=np.ones((4, *WALLS.shape[1:]), bool)),
        "search wrap, but": lambda: mv.distance_field(
            mv.Map(WALLS, wrap=True), ENDPOINTS, device="cuda"
        ),
        "a mask as a goal": lambda: mv.count_steps(walls, ENDPOINTS, walls),
        "a mask as a source": lambda: mv.distance_field(walls, (~WALLS).tolist()),
        "no strategy queue": lambda: mv.count_steps(walls, ENDPOINTS, ENDPOINTS, strategy="queue"),
        "only count_steps": lambda: mv.regions(walls),
        "of the array calls": lambda: mv.least_cost(mv.Map(walls), ENDPOINTS, ENDPOINTS),
        "`goal` is on a GPU": lambda: mv.best_moves(WALLS, cupy.asarray(ENDPOINTS)),
        "out must be": lambda: mv.distance_field(walls, ENDPOINTS, out=np.zeros(WALLS.shape)),
    }.items():
        with pytest.raises(mv.MazeError, match=words) as refusal:
            attempt()
        assert "CPU" in str(refusal.value)
    with pytest.raises(mv.MazeError, match="device must be None, 'cpu' or 'cuda', not 'gpu'"):
        mv.count_steps(walls, ENDPOINTS, ENDPOINTS, device="gpu")
    numbers = cupy.asarray(WALLS.astype(np.int32))
    with pytest.raises(mv.MazeError, match="shares memory"):
        mv.distance_field(numbers, ENDPOINTS, out=numbers)


def test_device_cpu_brings_everything_to_the_host(cupy):
    walls, endpoints = cupy.asarray(WALLS), cupy.asarray(ENDPOINTS)
    for given in (walls, mv.Map(walls)):
        found = mv.path_mask(given, endpoints, (2, 39), movement="octile", device="cpu")
        assert type(found) is np.ndarray
        assert_same(found, mv.path_mask(WALLS, ENDPOINTS, (2, 39), movement="octile"))


def test_a_map_on_the_device_is_a_snapshot(cupy):
    host = make((7, 9), 3)[0]
    grid_map = mv.Map(walls := cupy.asarray(host))
    walls.fill(False)
    grid_map.walls.fill(False)
    assert_same(grid_map.walls, host)
    assert (grid_map.shape, grid_map.costs, repr(grid_map)) == (
        host.shape,
        None,
        "<Map 7x9 × 3 on a GPU>",
    )
    assert pickle.loads(pickle.dumps(grid_map)) == grid_map == mv.Map(host) != mv.Map(~host)
    king, options = mv.Map(grid_map, movement="king"), {"on_wall": "unreachable"}
    expected = mv.distance_field(host, (3, 3), movement="king", **options)
    assert_same(mv.distance_field(king, (3, 3), **options).get(), expected)
    with pytest.raises(mv.MazeError, match="holds 2"):
        mv.Map(cupy.asarray(host * 2))


class Readable:
    """An array of a library that, like JAX, lets NumPy copy it from the device."""

    def __init__(self, array):
        self.array = array

    def __array__(self, *_, **__):
        return self.array.get()

    def __array_namespace__(self):
        return Readable

    from_dlpack = classmethod(lambda cls, array: cls(array))
    asarray = staticmethod(lambda array, copy: array)

    def __dlpack__(self):
        return self.array

    def __dlpack_device__(self):
        return 2, 0


def test_an_array_that_numpy_can_read_goes_on_working_but_not_in_silence(emulated, monkeypatch):
    walls = Readable(emulated.asarray(WALLS))
    assert type(mv.count_steps(walls, ENDPOINTS, (2, 39))) is type(mv.Map(walls).walls) is Readable
    for attempt in (
        mv.regions,
        lambda given: mv.regions(mv.Map(given)),
        lambda given: mv.path_mask(given, ENDPOINTS, (2, 39), movement="octile"),
        lambda given: mv.path_mask(mv.Map(given), ENDPOINTS, (2, 39), movement="octile"),
        lambda given: mv.least_cost(mv.Map(given, movement="octile"), ENDPOINTS, (2, 39)),
    ):
        with pytest.warns(UserWarning, match="copied to the host"):
            assert_same(attempt(walls), attempt(WALLS))
    with pytest.raises(mv.MazeError, match="euclidean"):
        mv.path_mask(walls, ENDPOINTS, ENDPOINTS, movement="octile", device="cuda")
    monkeypatch.setitem(sys.modules, "cupy", None)
    forget_cupy()
    with pytest.warns(UserWarning, match="needs CuPy"):
        assert mv.count_steps(walls, ENDPOINTS, (2, 39)).tolist() == [41] * 4


class Spread(Readable):
    def __dlpack_device__(self):
        raise BufferError("it is sharded")

    def devices(self):
        return [SimpleNamespace(platform="gpu")] * 2


def test_an_array_on_several_gpus(emulated):
    with pytest.warns(UserWarning, match="several GPUs"):
        assert (
            mv.count_steps(Spread(emulated.asarray(WALLS)), ENDPOINTS, (2, 39)).tolist() == [41] * 4
        )


def test_importing_mazevec_imports_none_of_it():
    code = "import sys, mazevec as mv; mv.regions([[0]]); mv.path_mask; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "mazevec.api.paths" in loaded
    assert not [name for name in loaded if name == "cupy" or ".cuda" in name or ".gpu" in name]
