"""What raster formats have in common: a value that means "no data", and a cell size."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mazevec.formats.legend import Legend, canonical_number
from mazevec.model.masks import Mask


def find_nodata(values: NDArray[Any], nodata: float | None, legend: Legend) -> Mask | None:
    """Return the cells that hold the no-data value; None if an option gives it another role.

    Floats are compared in single precision, since writers round the value in different ways.
    """
    if nodata is None:
        return None
    symbol = canonical_number(repr(nodata))
    if symbol is None or (symbol in legend.declared and legend.roles[symbol] != "wall"):
        return None
    if math.isnan(nodata):
        return np.asarray(np.isnan(values))
    if values.dtype.kind != "f":
        return np.asarray(values == nodata)
    with np.errstate(over="ignore"):
        return np.asarray(values.astype(np.float32, copy=False) == np.float32(nodata))


def valid_spacing(*sides: float) -> tuple[float, ...] | None:
    """Return a cell's size along each axis, or None unless all are positive and finite."""
    if all(0 < side < math.inf for side in sides):
        return tuple(map(float, sides))
    return None
