"""Storing fields in the form that the user asks for with `dtype`, `unreachable` and `out`."""

import functools
import math
import numbers
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from mazevec.errors import MazeError
from mazevec.model.uniform import ONE, Factor


class Storage(NamedTuple):
    """The form of a field.

    Attributes:
        dtype: The type of its cells.
        unreachable: The value of a wall, or of a cell with no path.
        may_round: Whether a distance may be rounded to fit. A cost in a float may, but a number of
            steps may not.
    """

    dtype: np.dtype[Any]
    unreachable: float
    may_round: bool

    def is_native(self, unit: bool) -> bool:
        """Return whether engines write fields in this form. `unit` means that all moves cost 1."""
        native = STEPS if unit else COSTS
        return self.dtype == native.dtype and self.unreachable == native.unreachable

    def convert(self, fields: NDArray[Any], factor: Factor = ONE) -> NDArray[Any]:
        """Return an engine's fields, times a factor, in this form. Raise if they do not fit it."""
        if factor != ONE:
            fields = np.where(fields < 0, np.inf, factor.scale(fields))
        unit = fields.dtype.kind == "i"
        if self.is_native(unit):
            return fields
        with np.errstate(all="ignore"):
            stored = fields.astype(self.dtype)
            marker = self.dtype.type(self.unreachable)
        unreached = fields < 0 if unit else fields == np.inf
        if self.may_round:  # but neither overflow nor underflow
            wrong = np.isinf(stored) | ((stored == 0) & (fields > 0))
        else:
            wrong = stored != fields
        wrong &= ~unreached
        if wrong.any():
            fractions = fields[wrong & (fields != np.rint(fields))]
            if self.dtype.kind != "f" and len(fractions):
                raise MazeError(
                    f"a distance of {fractions.max():.10g} does not fit {self.dtype}, since it is "
                    "not a whole number; choose a float dtype"
                )
            raise MazeError(
                f"a distance of {fields[wrong].max():.10g} does not fit {self.dtype}; "
                "choose another dtype, or set a limit"
            )
        # A marker of 0 is allowed: only a source is at 0, and the caller knows where those are.
        if marker != 0 and ((stored == marker) & ~unreached).any():
            raise MazeError(
                f"a distance of {marker} does not fit {self.dtype}, where that stands for "
                "unreachable; choose another dtype or another `unreachable`, or set a limit"
            )
        np.copyto(stored, marker, where=unreached)
        return stored


# The forms that engines write, which are also the defaults of `distance_field` and `cost_field`.
STEPS = Storage(np.dtype(np.int32), -1, may_round=False)
COSTS = Storage(np.dtype(np.float64), math.inf, may_round=True)


def choose_storage(
    default: Storage, dtype: DTypeLike | None, unreachable: float | None, out: Any
) -> Storage:
    """Check the options of a field, and return its form. `default` is `STEPS` or `COSTS`."""
    if dtype is None and unreachable is None and out is None:
        return default
    if dtype is None:
        dtype = default.dtype if out is None else out.dtype
    try:
        chosen: np.dtype[Any] = np.dtype(dtype)
    except (TypeError, ValueError):
        raise MazeError(f"dtype must be a type of integer or float, not {dtype!r}") from None
    if chosen.kind not in "iuf":
        raise MazeError(f"dtype must be a type of integer or float, not {chosen}")
    if out is not None and chosen != out.dtype:
        raise MazeError(f"dtype is {chosen}, but out holds {out.dtype}")
    if unreachable is None:
        if chosen.kind == "u":
            unreachable = 256**chosen.itemsize - 1
        else:
            unreachable = default.unreachable if chosen.kind == "f" else -1
    elif not _fits(unreachable, chosen):
        raise MazeError(f"unreachable must be a number that {chosen} holds, not {unreachable!r}")
    return Storage(chosen, unreachable, default.may_round and chosen.kind == "f")


@functools.lru_cache(64)
def find_safe_range(storage: Storage) -> tuple[float, float]:
    """Return the bounds between which `Storage.convert` refuses no distance for its size.

    An integer type still refuses a fraction. The distance 0 is always safe.
    """
    dtype = storage.dtype
    marker = dtype.type(storage.unreachable)
    if dtype.kind != "f":
        most = int(marker) - 1 if marker > 0 else np.iinfo(dtype).max
        return 0, float(min(most, 2**53))
    info = np.finfo(dtype)
    greatest = float(info.max) if storage.may_round else 2.0 ** (info.nmant + 1)
    if 0 < marker < np.inf:
        greatest = min(greatest, float(np.nextafter(marker, dtype.type(0))))
    return float(info.tiny), greatest


def _fits(value: Any, dtype: np.dtype[Any]) -> bool:
    if not isinstance(value, numbers.Real):
        return False
    number: Any = value.item() if isinstance(value, np.generic) else value
    if dtype.kind == "f":  # inf and NaN fit any float
        return not float(np.finfo(dtype).max) < abs(number) < math.inf
    limits = np.iinfo(dtype)
    return bool(limits.min <= number <= limits.max and number == int(number))
