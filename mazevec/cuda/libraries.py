"""Borrowing the arrays of PyTorch, JAX and CuPy through DLPack, and returning the same kind."""

import contextlib
import functools
import sys
from collections.abc import Callable, Iterator
from types import SimpleNamespace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from mazevec.cuda.runtime import Array, current_device, explaining_failures, load_cupy
from mazevec.errors import GpuError, MazeError
from mazevec.tensors import check_tensor


class Home(NamedTuple):
    """The GPU and the library of the caller's arrays."""

    device: int
    adopt: Callable[[Array], Any]  # converts a CuPy array to the caller's library
    find_stream: Callable[[int], Any] | None = None  # if its library has a current stream
    narrow: Callable[[np.dtype[Any]], np.dtype[Any]] = np.dtype  # the dtype after `adopt`

    @classmethod
    def of(cls, array: Any) -> Self:
        load_cupy()
        try:
            device = int(array.__dlpack_device__()[1])
        except BufferError:
            raise GpuError(
                "a search cannot take an array that is spread over several GPUs"
            ) from None
        torch = sys.modules.get("torch")
        if torch and isinstance(array, torch.Tensor):
            return cls(device, torch.from_dlpack, torch.cuda.current_stream)
        if hasattr(array, "__array_namespace__") and not isinstance(array, load_cupy().ndarray):
            home = cls(device, functools.partial(_copy, array.__array_namespace__()))
            if (jax := sys.modules.get("jax")) and isinstance(array, jax.Array):
                return home._replace(narrow=jax.dtypes.canonicalize_dtype)
            return home
        return cls(device, _keep)

    @contextlib.contextmanager
    def entered(self) -> Iterator[None]:
        """Work on the caller's device and stream.

        DLPack synchronises two streams when an array passes between libraries. But once the caller
        frees an answer, its memory may be reused while the caller's kernels still read it, which
        is safe only on the same stream. Arguments that are CuPy arrays do not pass through DLPack,
        so the caller's stream first waits for CuPy's.
        """
        cuda = load_cupy().cuda
        with explaining_failures(self.device), cuda.Device(self.device):
            if self.find_stream is None:
                yield
                return
            theirs = cuda.Stream.from_external(_Handle(self.find_stream(self.device)))
            theirs.wait_event(cuda.get_current_stream().record())
            with theirs:
                yield


class _Handle(NamedTuple):
    """One of PyTorch's streams, with the CUDA stream protocol that its older releases lack."""

    stream: Any

    def __cuda_stream__(self) -> tuple[int, int]:
        return 0, self.stream.cuda_stream


def _keep(array: Array) -> Array:
    return array


def _copy(library: Any, array: Array) -> Any:
    """Return a copy, since JAX releases borrowed memory while its kernels still read it."""
    own = library.asarray(library.from_dlpack(array), copy=True)
    return own.block_until_ready() if hasattr(own, "block_until_ready") else own


def is_writeable(array: Any) -> bool:
    """Say whether an array's library lets it change, which DLPack does not reliably tell."""
    torch = sys.modules.get("torch")
    if isinstance(array, load_cupy().ndarray):
        return True
    return torch is not None and isinstance(array, torch.Tensor)


def borrow(array: Any, role: str) -> Array:
    """Return a view of any library's array, which is safe to read on the current stream."""
    cupy = load_cupy()
    try:
        view = array if isinstance(array, cupy.ndarray) else cupy.from_dlpack(array)
    except (BufferError, TypeError, NotImplementedError) as error:
        raise GpuError(f"CuPy cannot read {role}: {error}") from None
    if view.device.id != current_device():
        raise MazeError(
            f"{role} is on GPU {view.device.id}, but the search is on {current_device()}"
        )
    return view


def download(array: Any) -> NDArray[Any]:
    """Return a copy on the host. PyTorch and JAX make it themselves, without CuPy."""
    if (torch := sys.modules.get("torch")) and isinstance(array, torch.Tensor):
        try:
            return np.asarray(array.detach().cpu())
        except TypeError as error:  # such as bfloat16
            check_tensor(array.detach(), "an array")
            raise MazeError(f"NumPy cannot read a tensor: {error}") from None
    try:
        return np.asarray(array)  # JAX allows this
    except (TypeError, RuntimeError):
        with Home.of(array).entered():
            return np.asarray(borrow(array, "an array").get())


def share_memory(first: Array, second: Array) -> bool:
    """Say whether two arrays on the device have a byte in common.

    `cupy.may_share_memory` misses two views that were borrowed one by one, and reports an overlap
    between the channels of one array. NumPy's test is exact, and looks only at addresses.
    """
    if not (first.size and second.size):
        return False
    return np.shares_memory(_at_same_addresses(first), _at_same_addresses(second))


def _at_same_addresses(array: Array) -> NDArray[Any]:
    """Return a NumPy array at the same addresses. Reading or printing it would crash."""
    layout = {
        "shape": array.shape,
        "strides": array.strides,
        "typestr": f"|V{array.dtype.itemsize}",
    }
    interface = {**layout, "data": (array.data.ptr, True), "version": 3}
    return np.asarray(SimpleNamespace(__array_interface__=interface))
