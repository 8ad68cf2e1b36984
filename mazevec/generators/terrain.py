"""Grids with open ground, where a wave is wide."""

import numpy as np

from mazevec.generators.random_streams import RandomStreams
from mazevec.model.masks import Mask
from mazevec.planning.engines import find_engine

_ROOM = 16  # cells from one wall to the next
_DOORS = 0.8  # the share of room walls with a door
_CAVE_BLUR = 4  # cells; the bell curve is cut off at four times that
_BELL = np.exp(-0.5 / _CAVE_BLUR**2 * np.arange(-4 * _CAVE_BLUR, 4 * _CAVE_BLUR + 1) ** 2)


def empty(shape: tuple[int, int], dice: RandomStreams) -> Mask:
    """No walls."""
    return np.zeros((len(dice), *shape), np.bool_)


def scatter(shape: tuple[int, int], dice: RandomStreams, density: float) -> Mask:
    """Each cell is a wall by chance."""
    return dice.chance(shape, density)


def rooms(shape: tuple[int, int], dice: RandomStreams) -> Mask:
    """Square rooms, with one door in most walls."""
    counts = -(-shape[0] // _ROOM), -(-shape[1] // _ROOM)
    walls = np.zeros((len(dice), counts[0] * _ROOM, counts[1] * _ROOM), np.bool_)
    walls[:, ::_ROOM] = walls[:, :, ::_ROOM] = True
    for view in (walls, walls.mT):
        grids, rows, cols = np.nonzero(dice.chance(view[0, ::_ROOM, ::_ROOM].shape, _DOORS))
        doors = np.bincount(grids, minlength=len(dice))
        rolls = dice.roll((most := int(doors.max()),), doors)[np.arange(most) < doors[:, None]]
        view[grids, rows * _ROOM, cols * _ROOM + 1 + rolls % (_ROOM - 1)] = False
    return walls[:, : shape[0], : shape[1]].copy()


def caves(shape: tuple[int, int], dice: RandomStreams, density: float) -> Mask:
    """Blurred noise, whose lowest values are rock."""
    heights = dice.roll(shape).astype(np.float32, order="C")
    find_engine().blur(heights, _BELL / _BELL.sum())
    flat = heights.reshape(len(dice), -1)
    if len(dice) == 1:
        levels = np.quantile(flat, density, axis=1, method="lower")
    else:  # the same at a third of the time; these grids are small, so float32 holds their ranks
        ranks = np.arange(flat.shape[1], dtype=np.float32)
        rank = int(np.quantile(ranks, density, method="lower"))
        levels = np.partition(flat, rank)[:, rank]
    walls: Mask = heights < levels[:, None, None]
    return walls
