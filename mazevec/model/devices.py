"""Telling which arrays are on a GPU, and handling those that the GPU cannot search."""

import warnings
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mazevec.errors import MazeError
from mazevec.tensors import check_tensor

Device: TypeAlias = Literal["cpu", "cuda"]

DEVICES = ("cpu", "cuda")
CPU_ONLY = (
    "of the array calls, only count_steps, distance_field, path_mask and best_moves run on a GPU"
)
COPY_ADVICE = "to use the CPU, copy it to the host with .cpu(), .get() or np.asarray"

_CUDA_DEVICE_TYPES = (2, 13)  # DLPack's numbers for plain and managed CUDA memory


def is_on_gpu(value: Any) -> bool:
    """Return whether this is an array in a GPU's memory."""
    if type(value) is np.ndarray:
        return False
    find_device = getattr(value, "__dlpack_device__", None)
    if find_device is None:
        return False
    try:
        return find_device()[0] in _CUDA_DEVICE_TYPES
    except BufferError:  # a JAX array that is sharded over several devices
        return any(device.platform == "gpu" for device in value.devices())
    except ValueError:  # DLPack has no number for its device
        return False


def copy_or_refuse(array: Any, role: str, cause: object) -> NDArray[Any]:
    """Copy a GPU array to the host with a warning, or raise, as the array's own library would.

    JAX lets NumPy copy its arrays implicitly, and programs count on that, so those are copied.
    PyTorch and CuPy do not, so theirs are refused. `cause` says why the GPU cannot be used.
    """
    try:
        host = np.asarray(array)
    except (TypeError, RuntimeError):
        check_tensor(array, role)
        raise MazeError(f"{cause}. `{role}` is on a GPU; {COPY_ADVICE}") from None
    warnings.warn(f"{cause}. `{role}` was copied to the host, and the CPU is used", stacklevel=3)
    return host
