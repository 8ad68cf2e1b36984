"""Writing fields in the form that a caller wants: `dtype`, `unreachable`, `limit` and `out`."""

import math
import numbers
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from mazevec.api.field_checks import check_writeable
from mazevec.errors import MazeError


class Storage(NamedTuple):
    """The type of a result's cells, and the value of those with no way."""

    dtype: np.dtype[Any]
    unreachable: float
    rounds: bool  # whether a float may hold less than all the digits; a count of steps may not

    @classmethod
    def of(cls, dtype: DTypeLike | None, unreachable: float | None, out: Any, costs: bool) -> Self:
        """Check the arguments of `cost_field`, or those of `distance_field`."""
        if out is not None:
            check_writeable(out)
        if dtype is None and unreachable is None and out is None:  # the checks show on a small grid
            return cls(
                np.dtype(np.float64 if costs else np.int32), math.inf if costs else -1, costs
            )
        usual = out.dtype if out is not None else np.float64 if costs else np.int32
        try:
            chosen: np.dtype[Any] = np.dtype(usual if dtype is None else dtype)
        except (TypeError, ValueError):
            raise MazeError(f"dtype must be a type of integer or float, not {dtype!r}") from None
        if chosen.kind not in "iuf":
            raise MazeError(f"dtype must be a type of integer or float, not {chosen}")
        if out is not None and chosen != out.dtype:
            raise MazeError(f"dtype is {chosen}, but out holds {out.dtype}")
        if unreachable is None:
            far = math.inf if costs and chosen.kind == "f" else -1
            unreachable = np.iinfo(chosen).max if chosen.kind == "u" else far
        if not _fits(unreachable, chosen):
            raise MazeError(
                f"unreachable must be a number that {chosen} holds, not {unreachable!r}"
            )
        return cls(chosen, unreachable, costs and chosen.kind == "f")

    def is_native(self, unit: bool) -> bool:
        """Say whether this is the form in which kernels give fields; see `Fields`."""
        dtype, unreachable = (np.int32, -1) if unit else (np.float64, math.inf)
        return self.dtype == dtype and self.unreachable == unreachable

    def convert(self, fields: NDArray[Any]) -> NDArray[Any]:
        """Return a kernel's fields in this form. Raise if that would make a distance untrue."""
        unit = fields.dtype.kind == "i"
        if self.is_native(unit):
            return fields
        with np.errstate(all="ignore"):
            stored, marker = fields.astype(self.dtype), self.dtype.type(self.unreachable)
        lost = fields < 0 if unit else fields == np.inf
        untrue = (
            np.isinf(stored) | (stored == 0) & (fields > 0) if self.rounds else stored != fields
        )
        if (untrue := untrue & ~lost).any():
            raise MazeError(
                f"a distance of {fields[untrue].max():.10g} does not fit {self.dtype}; "
                "choose another dtype, or set a limit"
            )
        # Only a source is at 0, and the caller knows where those are.
        if marker != 0 and ((stored == marker) & ~lost).any():
            raise MazeError(
                f"a distance of {marker} does not fit {self.dtype}, where that stands for "
                "unreachable; choose another dtype or another `unreachable`, or set a limit"
            )
        np.copyto(stored, marker, where=lost)
        return stored


def check_limit(limit: float | None) -> float:
    """Return `limit` as a float, which is inf where there is none."""
    if limit is None:
        return math.inf
    if not (isinstance(limit, numbers.Real) and limit >= 0):
        raise MazeError(f"limit must be a number from 0 up, not {limit!r}")
    try:
        return float(limit)
    except OverflowError:
        return math.inf


def _fits(value: Any, dtype: np.dtype[Any]) -> bool:
    if not isinstance(value, numbers.Real):
        return False
    number: Any = value.item() if isinstance(value, np.generic) else value
    if dtype.kind == "f":
        return not float(np.finfo(dtype).max) < abs(number) < math.inf
    return bool(np.iinfo(dtype).min <= number <= np.iinfo(dtype).max and number == int(number))
