"""A stand-in for the part of CuPy that mazevec uses, which compiles the kernels for the CPU.

Its GPU is tiny, so that small grids take every route. Fresh memory is poisoned, and like CuPy's
its arrays do not mix with NumPy's.
"""

import contextlib
import contextvars
import ctypes
import functools
import re
import subprocess
import tempfile
import threading
from pathlib import Path
from types import SimpleNamespace

import numpy as np

ATTRIBUTES = {
    "MultiProcessorCount": 1,
    "MaxThreadsPerMultiProcessor": 128,
    "MaxThreadsPerBlock": 64,
    "MaxSharedMemoryPerBlockOptin": 1088,
}
_OUTCOMES = ("done", "wrong arguments", "a deadlock", "a write past the shared memory")
_one_launch = threading.Lock()

read_backs = []  # the bytes of each
largest_allocation = 1 << 40


class OutOfMemoryError(MemoryError):
    pass


class CompileException(Exception):
    pass


class ndarray:
    device = SimpleNamespace(id=0)

    def __init__(self, values, memory=None):
        """A view has the `memory` of its base: the address at which that was allocated."""
        self._values, self._memory = values, memory or values.ctypes.data

    def __getattr__(self, name):
        if name in ("shape", "ndim", "size", "dtype", "strides", "flags", "nbytes", "fill"):
            return getattr(self._values, name)
        if name in ("view", "reshape"):
            return lambda form: ndarray(getattr(self._values, name)(form), self._memory)
        raise AttributeError(name)

    @property
    def data(self):
        return SimpleNamespace(ptr=self._values.ctypes.data)

    def __array__(self, *_, **__):
        raise TypeError("an array on the device is not copied implicitly")

    def __dlpack_device__(self):
        return 2, 0

    def __len__(self):
        return len(self._values)

    def __getitem__(self, index):
        index = (*index, ...) if isinstance(index, tuple) else index
        return ndarray(self._values[index], self._memory)

    def __lt__(self, number):
        return ndarray(self._values < number)

    def get(self, out=None):
        read_backs.append(self.nbytes)
        if out is None:
            return self._values.copy()
        assert (out.shape, out.dtype, out.flags.c_contiguous) == (self.shape, self.dtype, True)
        out[...] = self._values
        return out


def empty(shape, dtype):
    values = np.empty(shape, dtype)
    if values.nbytes > largest_allocation:
        raise OutOfMemoryError(f"no room for {values.nbytes} bytes")
    values.reshape(-1).view(np.uint8)[:] = 0xAB
    return ndarray(values)


def zeros(shape, dtype):
    return ndarray(np.zeros(shape, dtype))


def asarray(host):
    array = empty(np.shape(host), np.asarray(host).dtype)
    array._values[...] = host
    return array


def ascontiguousarray(array, dtype):
    return ndarray(np.ascontiguousarray(array._values, dtype))


def from_dlpack(foreign):
    """PyTorch exports a view by its own address, which CuPy takes for that of an allocation."""
    return ndarray(foreign.__dlpack__()._values)


def copyto(target, source, casting="same_kind", where=None):
    source = source if isinstance(source, np.generic) else source._values
    with np.errstate(over="ignore"):
        np.copyto(target._values, source, casting, True if where is None else where._values)


def may_share_memory(a, b):
    """CuPy compares only the bounds, and only within one allocation."""
    return a._memory == b._memory and np.may_share_memory(a._values, b._values)


def unpackbits(array, bitorder):
    return ndarray(np.unpackbits(array._values, bitorder=bitorder))


@functools.cache
def _build(code, options):
    names = {*re.findall(r"__global__ void (?:__launch_bounds__\(.*?\)\s+)?(\w+)", code)}
    exports = "".join(f"EXPORT({name})\n" for name in names)
    flags = "-O1 -shared -fPIC -w -U_FORTIFY_SOURCE -fno-strict-aliasing -fvisibility=hidden"
    header = Path(__file__).with_suffix(".h")
    with tempfile.TemporaryDirectory() as folder:
        command = ["g++", *flags.split(), *options, "-include", header, "-xc++", "-"]
        subprocess.run(
            [*command, "-o", f"{folder}/k.so"], input=(code + exports).encode(), check=True
        )
        return ctypes.CDLL(f"{folder}/k.so")


class RawModule:
    def __init__(self, code, options):
        self._library = _build(code, options)

    def get_function(self, name):
        return _Kernel(getattr(self._library, f"launch_{name}"))


class _Kernel:
    max_dynamic_shared_size_bytes = 0

    def __init__(self, function):
        self._function = function

    def __call__(self, grid, block, arguments, shared_mem):
        assert 0 < grid[0] < 1 << 31
        assert shared_mem <= self.max_dynamic_shared_size_bytes
        shape = (ctypes.c_long * 3)(*grid, *block, shared_mem)
        values = (ctypes.c_void_p * len(arguments))(*(value.ctypes.data for value in arguments))
        sizes = (ctypes.c_long * 32)(*(value.nbytes for value in arguments))
        get_current_stream().synchronize()
        with _one_launch:
            outcome = _OUTCOMES[self._function(shape, values, sizes)]
        assert outcome == "done", outcome


class Device(contextlib.nullcontext):
    attributes = ATTRIBUTES
    compute_capability = "90"

    def __init__(self, number=0):
        super().__init__(self)


class Stream:
    """What a test puts in `queued` runs as late as it may: before this stream's next launch."""

    def __init__(self, non_blocking=False):
        self.queued = []

    def __enter__(self):
        self._token = _current.set(self)
        return self

    def __exit__(self, *_):
        _current.reset(self._token)

    @classmethod
    def from_external(cls, foreign):
        assert foreign.__cuda_stream__()[0] == 0  # the version of the protocol
        return cls()

    def synchronize(self):
        while self.queued:
            self.queued.pop(0)()

    def record(self):
        return SimpleNamespace(synchronize=self.synchronize)

    def wait_event(self, event):
        self.queued.append(event.synchronize)


_current, _default = contextvars.ContextVar("stream"), Stream()


def get_current_stream():
    return _current.get(_default)


cuda = SimpleNamespace(
    Device=Device,
    Stream=Stream,
    get_current_stream=get_current_stream,
    compiler=SimpleNamespace(CompileException=CompileException),
    memory=SimpleNamespace(OutOfMemoryError=OutOfMemoryError),
    nvrtc=SimpleNamespace(getVersion=lambda: (13, 0)),
    runtime=SimpleNamespace(getDeviceCount=lambda: 1, getDevice=lambda: 0),
)
