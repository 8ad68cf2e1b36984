"""Arrays of PyTorch and JAX, by stand-ins for those on the emulator."""

import sys
from types import SimpleNamespace

import numpy as np
import pytest

import mazevec as mv
from mazevec.cuda.libraries import share_memory
from tests.gpu.conftest import forget_cupy
from tests.gpu.test_contract import assert_same
from tests.gpu.test_errors import Readable

WALLS = np.array([[0, 1, 0], [0, 0, 0]], bool)
NARROWER = {"int64": "int32", "uint64": "uint32", "float64": "float32"}


class Tensor:
    def __init__(self, array):
        self.array = array

    def __array__(self, *_, **__):
        raise TypeError("use Tensor.cpu() to copy the tensor to host memory first")

    def __dlpack__(self):
        return self.array

    def __dlpack_device__(self):
        return 2, 0

    def detach(self):
        return self

    def cpu(self):
        return self.array.get()


@pytest.fixture
def torch(emulated, monkeypatch):
    cuda = SimpleNamespace(current_stream=lambda device: SimpleNamespace(cuda_stream=7))
    module = SimpleNamespace(Tensor=Tensor, from_dlpack=Tensor, cuda=cuda)
    monkeypatch.setitem(sys.modules, "torch", module)


def canonicalize_dtype(dtype):
    return np.dtype(NARROWER.get(np.dtype(dtype).name, dtype))


@pytest.fixture
def jax(emulated, monkeypatch):
    """JAX without its 64-bit mode, which narrows whatever it is given."""

    def from_dlpack(array):
        return Readable(emulated.asarray(array.get().astype(canonicalize_dtype(array.dtype))))

    dtypes = SimpleNamespace(canonicalize_dtype=canonicalize_dtype)
    monkeypatch.setitem(sys.modules, "jax", SimpleNamespace(Array=Readable, dtypes=dtypes))
    monkeypatch.setattr(Readable, "from_dlpack", from_dlpack)


@pytest.mark.parametrize("wrap", [Tensor, lambda array: array], ids=["PyTorch", "CuPy"])
def test_out_is_refused_just_where_it_overlaps_an_input(emulated, torch, wrap):
    both = emulated.zeros((4, 3, 5, 2), np.int32)
    early, late = wrap(both[:-1, :, :, 0]), wrap(both[1:, :, :, 0])
    with pytest.raises(mv.MazeError, match="shares memory"):
        mv.distance_field(early, (0, 0), out=late)
    with pytest.raises(mv.MazeError, match="shares memory"):
        mv.distance_field(wrap(both[1:, :, :, 1]), nearest=early, out=late)
    mv.distance_field(wrap(both[:, :, :, 0]), (0, 0), out=wrap(both[:, :, :, 1]))
    assert_same(both[:, :, :, 1], mv.distance_field(both[:, :, :, 0].get(), (0, 0)))


def test_pytorch_walls_wait_for_the_work_on_cupy_arrays(emulated, torch):
    walls, goal = Tensor(emulated.asarray(WALLS)), emulated.zeros(2, np.int64)
    out = emulated.empty(WALLS.shape, np.int32)
    with emulated.cuda.Stream() as stream:
        stream.queued.append(lambda: goal.fill(1))
        assert mv.count_steps(walls, (0, 0), goal).cpu() == 2
        stream.queued.append(lambda: out.fill(9))
        mv.distance_field(mv.Map(walls), (0, 0), out=out)
        stream.synchronize()
    assert_same(out, mv.distance_field(WALLS, (0, 0)))


def test_device_cpu_needs_no_cupy(emulated, torch, monkeypatch):
    walls, goal = (Tensor(emulated.asarray(values)) for values in (WALLS, (0, 2)))
    monkeypatch.setitem(sys.modules, "cupy", None)
    forget_cupy()
    assert mv.count_steps(walls, (0, 0), goal, device="cpu") == 4
    monkeypatch.setattr(Tensor, "cpu", lambda self: self)  # as for a type that NumPy lacks
    with pytest.raises(mv.MazeError, match="NumPy cannot read"):
        mv.count_steps(walls, (0, 0), goal, device="cpu")


def test_a_field_must_fit_the_type_that_jax_keeps(emulated, jax):
    walls = Readable(emulated.asarray(WALLS))
    for given in (walls, mv.Map(walls)):
        for dtype, unreachable in (("int64", 2**40), ("uint64", 2**32 + 4), ("float64", 1e300)):
            with pytest.raises(mv.MazeError, match=f"{NARROWER[dtype]} holds.*64-bit mode"):
                mv.distance_field(given, (0, 0), dtype=dtype, unreachable=unreachable)
    for dtype, narrow in NARROWER.items():
        found = mv.distance_field(walls, (0, 0), dtype=dtype)
        assert_same(np.asarray(found), mv.distance_field(WALLS, (0, 0), dtype=narrow))


def test_detecting_an_overlap_reads_no_memory():
    def at(address, count):
        data, dtype = SimpleNamespace(ptr=address), np.dtype(np.int32)
        return SimpleNamespace(data=data, dtype=dtype, size=count, shape=(count,), strides=(8,))

    others = at(11, 1), at(12, 5), at(40, 1), at(48, 1), at(0, 0)  # the host has nothing there
    assert [share_memory(at(8, 5), other) for other in others] == [True, False, True, False, False]
