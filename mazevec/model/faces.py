"""The faces of a grid as endpoints. A face is the set of cells along one edge, or on one side."""

from typing import NamedTuple, TypeAlias

import numpy as np

from mazevec.errors import MazeError
from mazevec.model.arguments import Cell
from mazevec.model.grid import Grid
from mazevec.model.masks import Mask
from mazevec.model.wrap import AXIS_NAMES

# Each face's axis, counted from the last, and its index along that axis.
FACES = {
    "top": (-2, 0),
    "bottom": (-2, -1),
    "left": (-1, 0),
    "right": (-1, -1),
    "front": (-3, 0),
    "back": (-3, -1),
}

Faces: TypeAlias = tuple[str | None, str | None]  # of the start and the goal; None for a cell
NO_FACES: Faces = (None, None)


class Crossing(NamedTuple):
    """Like a `Maze`, but one endpoint or both are the name of a face. Any other is an open cell."""

    grid: Grid
    start: Cell | str
    goal: Cell | str
    name: str


def check_face(face: str, ndim: int) -> None:
    """Raise unless a grid with so many axes has this face."""
    if -FACES[face][0] > ndim:
        raise MazeError(
            f"a flat grid has no {face} face; choose top, bottom, left or right, "
            "or read a volume with --ndim 3"
        )


def name_axis(face: str) -> str:
    """Return the name of the axis that begins or ends at a face."""
    return AXIS_NAMES[FACES[face][0]]


def mask_face(face: str, shape: tuple[int, ...]) -> Mask:
    """Return a mask that is true on a face.

    >>> mask_face("right", (2, 3)).astype(int)
    array([[0, 0, 1],
           [0, 0, 1]])
    """
    axis, index = FACES[face]
    mask = np.zeros(shape, np.bool_)
    mask.swapaxes(0, axis)[index] = True
    return mask


def as_endpoint(given: Cell | str, shape: tuple[int, ...]) -> Cell | Mask:
    """Return a cell or a face in the form that the engines take."""
    return mask_face(given, shape) if isinstance(given, str) else given
