"""What rasters have in common: a value that stands for no data, and a size of cell."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mazevec.formats.legend import Legend, as_number
from mazevec.model.masks import Mask


def find_nodata(values: NDArray[Any], nodata: float | None, legend: Legend) -> Mask | None:
    """Return the cells that hold the declared value, unless an option gives it another role.

    Floats are compared in single precision, since writers round the value in different ways.
    """
    if nodata is None or (symbol := as_number(repr(nodata))) is None:
        return None
    if symbol in legend.declared and legend.roles[symbol] != "wall":
        return None
    if math.isnan(nodata):
        return np.asarray(np.isnan(values))
    if values.dtype.kind != "f":
        return np.asarray(values == nodata)
    with np.errstate(over="ignore"):
        return np.asarray(values.astype(np.float32, copy=False) == np.float32(nodata))


def as_spacing(*sides: float) -> tuple[float, ...] | None:
    """Return a cell's size along each axis; None if these numbers are no sizes."""
    return tuple(map(float, sides)) if all(0 < side < math.inf for side in sides) else None
