"""Explaining why NumPy or CuPy cannot read a tensor of PyTorch or JAX."""

from typing import Any

from mazevec.errors import MazeError


def check_tensor(values: Any, role: str) -> None:
    """Raise if a tensor, or one in a list, needs gradients or has a float type that NumPy lacks.

    The message says how to convert it.
    """
    if isinstance(values, list | tuple):
        for item in values:
            check_tensor(item, f"an item of {role}")
        return
    causes = []
    conversion = ""
    if getattr(values, "requires_grad", False):
        causes.append("needs gradients")
        conversion += ".detach()"
    dtype = str(getattr(values, "dtype", "")).removeprefix("torch.")
    if dtype.startswith(("bfloat", "float8")):
        causes.append(f"holds {dtype}")
        conversion += ".astype('float32')" if hasattr(values, "astype") else ".float()"
    if causes:
        raise MazeError(
            f"{role} {' and '.join(causes)}, so it cannot be read; convert it with {conversion}"
        ) from None
