"""Loading CuPy, and compiling and launching kernels with it."""

import contextlib
import functools
import math
from collections import defaultdict
from collections.abc import Iterator
from importlib import resources
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from mazevec.errors import GpuError
from mazevec.loading import loading

Array: TypeAlias = Any  # a CuPy array

_BLOCK = 256  # the threads in a block, unless a kernel asks for another number

# Cards below this compute capability run the driver of CUDA 13, but it cannot compile for them.
_OLDEST_FOR_CUDA_13 = 75

_idle_streams: defaultdict[int, list[Any]] = defaultdict(list)


class Limits(NamedTuple):
    """The size of a GPU."""

    processors: int
    threads: int  # that one processor runs at once
    block_threads: int  # the most in a block
    shared_words: int  # the most shared memory that a block may have, in 32-bit words


@functools.cache
def load_cupy() -> Any:
    """Return CuPy, or say in one line why it cannot run kernels here."""
    try:
        with loading:
            import cupy
    except ImportError as error:
        if error.name == "cupy":
            raise GpuError(
                "the GPU needs CuPy, which is not installed; install mazevec with its `cuda13` "
                "extra, or with `cuda12` for an older driver or a V100, P100, GTX 10 or older card"
            ) from None
        raise GpuError(f"CuPy failed to load: {_on_one_line(error)}") from None
    try:
        cupy.cuda.runtime.getDeviceCount()
        cupy.cuda.nvrtc.getVersion()
    except RuntimeError as error:
        cause = _on_one_line(error)
        if "InsufficientDriver" in cause:
            cause = f"NVIDIA's driver is missing or too old ({cause})"
        raise GpuError(f"CuPy cannot use a GPU: {cause}") from None
    return cupy


@contextlib.contextmanager
def explaining_failures(device: int | None = None) -> Iterator[None]:
    """Turn an error of the compiler, the driver or the runtime into one line.

    `device` is the number of the GPU that does the work; by default, the current one.
    """
    cuda = load_cupy().cuda
    try:
        yield
    except (RuntimeError, cuda.compiler.CompileException) as error:
        raise GpuError(
            _explain_old_card(device) or f"the GPU failed: {_on_one_line(error)}"
        ) from error


def _explain_old_card(device: int | None) -> str | None:
    """Return a message with advice if the GPU is too old for the compiler, and otherwise None."""
    cuda = load_cupy().cuda
    with contextlib.suppress(RuntimeError):  # it may no longer answer at all
        capability = int(cuda.Device(device).compute_capability)
        release, _ = cuda.nvrtc.getVersion()
        if release >= 13 and capability < _OLDEST_FOR_CUDA_13:
            return (
                f"CUDA {release} cannot compile for a GPU of compute capability {capability / 10}; "
                "install mazevec with its `cuda12` extra instead, in a fresh environment"
            )
    return None


def _on_one_line(error: Exception) -> str:
    return " ".join(str(error).replace("=", " ").split())[:300]


def current_device() -> int:
    number: int = load_cupy().cuda.runtime.getDevice()
    return number


@functools.cache
def find_limits(device: int) -> Limits:
    """Return the size of a GPU, given its number."""
    sizes = load_cupy().cuda.Device(device).attributes
    return Limits(
        sizes["MultiProcessorCount"],
        sizes["MaxThreadsPerMultiProcessor"],
        sizes["MaxThreadsPerBlock"],
        sizes["MaxSharedMemoryPerBlockOptin"] // 4 - 16,  # a kernel has a few words of its own
    )


@contextlib.contextmanager
def own_stream(device: int) -> Iterator[None]:
    """Work on a stream that no other thread is using, and wait for that work.

    Streams are reused, because CuPy reserves freed memory for the stream that allocated it.
    """
    cuda = load_cupy().cuda
    with cuda.Device(device):
        try:
            stream = _idle_streams[device].pop()
        except IndexError:
            stream = cuda.Stream(non_blocking=True)
        try:
            with stream:
                yield
        finally:
            stream.synchronize()
            _idle_streams[device].append(stream)


def read_source(file: str) -> str:
    """Return the whole text to compile for one of the `.cu` files."""
    folder = resources.files(__package__)
    return "\n".join(folder.joinpath(f"{name}.cu").read_text("utf-8") for name in ("common", file))


@functools.cache
def _compile(device: int, name: str, options: tuple[str, ...], uses_shared: bool) -> Any:
    """Return a kernel. CuPy caches compiled code on disk, by its text and options."""
    file, function = name.split(".")
    with loading:
        module = load_cupy().RawModule(code=read_source(file), options=("--std=c++17", *options))
        kernel = module.get_function(function)
    if uses_shared:
        kernel.max_dynamic_shared_size_bytes = 4 * find_limits(device).shared_words
    return kernel


def launch(
    name: str,
    threads: int,
    *arguments: Any,
    block: int = _BLOCK,
    shared_words: int = 0,
    **constants: int,
) -> None:
    """Start the kernel "file.function" on the current stream, with at least `threads` threads.

    An argument is a number, an array, None for a null pointer, or a tuple of those for a struct.
    Each value has 64 bits in the kernel. The `constants` become macros when it is compiled.
    """
    options = tuple(f"-D{key}={value:d}" for key, value in constants.items())
    kernel = _compile(current_device(), name, options, shared_words > 0)
    packed = tuple(
        np.array(words, np.uint64).view(f"V{8 * len(words)}") for words in map(_flatten, arguments)
    )
    blocks = math.ceil(threads / block)
    kernel((blocks,), (block,), packed, shared_mem=4 * shared_words)


def _flatten(value: Any) -> list[int]:
    if isinstance(value, tuple):
        return [word for member in value for word in _flatten(member)]
    if isinstance(value, int):
        return [value % (1 << 64)]
    return [0 if value is None else value.data.ptr]
