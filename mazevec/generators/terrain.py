"""Grids with open ground, where a wave is wide."""

import numpy as np

from mazevec.generators.dice import Dice
from mazevec.loading import loading
from mazevec.model.masks import Mask

_ROOM = 16  # cells from one wall to the next
_DOORS = 0.8  # the share of room walls with a door
_CAVE_BLUR = 4  # cells


def empty(shape: tuple[int, int], dice: Dice) -> Mask:
    """No walls."""
    return np.zeros(shape, np.bool_)


def scatter(shape: tuple[int, int], dice: Dice, density: float) -> Mask:
    """Each cell is a wall by chance."""
    return dice.chance(shape, density)


def rooms(shape: tuple[int, int], dice: Dice) -> Mask:
    """Square rooms, with one door in most walls."""
    counts = -(-shape[0] // _ROOM), -(-shape[1] // _ROOM)
    walls = np.zeros((counts[0] * _ROOM, counts[1] * _ROOM), np.bool_)
    walls[::_ROOM] = walls[:, ::_ROOM] = True
    for view in (walls, walls.T):
        corners = view[::_ROOM, ::_ROOM].shape
        rows, cols = np.nonzero(dice.chance(corners, _DOORS))
        view[rows * _ROOM, cols * _ROOM + 1 + dice.roll(rows.shape) % (_ROOM - 1)] = False
    return walls[: shape[0], : shape[1]].copy()


def caves(shape: tuple[int, int], dice: Dice, density: float) -> Mask:
    """Blurred noise, whose lowest values are rock."""
    with loading:
        from scipy import ndimage

    heights = ndimage.gaussian_filter(dice.roll(shape), _CAVE_BLUR, output=np.float32)
    walls: Mask = heights < np.quantile(heights, density, method="lower")
    return walls
