"""Telling which arrays are on a GPU, and what becomes of those that it cannot serve."""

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

_CUDA_MEMORY = (2, 13)  # DLPack's numbers for plain and managed memory


def is_on_gpu(value: Any) -> bool:
    """Say whether this is an array in a GPU's memory."""
    if type(value) is np.ndarray or (locate := getattr(value, "__dlpack_device__", None)) is None:
        return False
    try:
        return locate()[0] in _CUDA_MEMORY
    except BufferError:  # JAX has spread it over several devices
        return any(device.platform == "gpu" for device in value.devices())
    except ValueError:  # DLPack has no number for its device
        return False


def copy_or_refuse(array: Any, role: str, cause: object) -> NDArray[Any]:
    """Follow the library of an array that the GPU cannot serve.

    JAX lets NumPy copy its arrays, and programs count on that, so those go to the CPU with a
    warning. PyTorch and CuPy do not, so theirs are refused.
    """
    try:
        host = np.asarray(array)
    except (TypeError, RuntimeError):
        check_tensor(array, role)
        raise MazeError(f"{cause}. `{role}` is on a GPU; {COPY_ADVICE}") from None
    warnings.warn(f"{cause}. `{role}` was copied to the host, and the CPU is used", stacklevel=3)
    return host
