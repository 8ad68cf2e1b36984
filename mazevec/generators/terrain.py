"""Grids with open terrain, on which a search has a wide frontier."""

import math

import numpy as np

from mazevec.generators.random_streams import RandomStreams
from mazevec.model.masks import Mask
from mazevec.planning.engines import find_engine

_ROOM = 16  # the cells from one wall to the next
_DOOR_PROBABILITY = 0.8  # for each wall of a room
_SIGMA = 4  # of the Gaussian that blurs caves, in cells; it is cut off at four times that
_GAUSSIAN = np.exp(-0.5 / _SIGMA**2 * np.arange(-4 * _SIGMA, 4 * _SIGMA + 1) ** 2)


def empty(shape: tuple[int, int], streams: RandomStreams) -> Mask:
    """No walls."""
    return np.zeros((len(streams), *shape), np.bool_)


def scatter(shape: tuple[int, int], streams: RandomStreams, density: float) -> Mask:
    """Each cell is a wall with probability `density`."""
    return streams.draw_bool(shape, density)


def rooms(shape: tuple[int, int], streams: RandomStreams) -> Mask:
    """Square rooms, with one door in most walls."""
    whole_rooms = [math.ceil(side / _ROOM) * _ROOM for side in shape]
    walls = np.zeros((len(streams), *whole_rooms), np.bool_)
    walls[:, ::_ROOM] = walls[:, :, ::_ROOM] = True
    for view in (walls, walls.mT):  # the horizontal walls, and then the vertical ones
        has_door = streams.draw_bool(view[0, ::_ROOM, ::_ROOM].shape, _DOOR_PROBABILITY)
        grids, rows, cols = np.nonzero(has_door)
        doors = np.bincount(grids, minlength=len(streams))
        max_doors = int(doors.max())
        numbers = streams.draw_uint16((max_doors,), doors)[np.arange(max_doors) < doors[:, None]]
        view[grids, rows * _ROOM, cols * _ROOM + 1 + numbers % (_ROOM - 1)] = False
    return walls[:, : shape[0], : shape[1]].copy()


def caves(shape: tuple[int, int], streams: RandomStreams, density: float) -> Mask:
    """Blurred noise, whose lowest values become walls."""
    heights = streams.draw_uint16(shape).astype(np.float32, order="C")
    find_engine().blur(heights, _GAUSSIAN / _GAUSSIAN.sum())
    flat = heights.reshape(len(streams), -1)
    if len(streams) == 1:
        thresholds = np.quantile(flat, density, axis=1, method="lower")
    else:
        # The same result in a third of the time. Grids that are made several at a time are small,
        # so float32 holds their ranks exactly.
        ranks = np.arange(flat.shape[1], dtype=np.float32)
        rank = int(np.quantile(ranks, density, method="lower"))
        thresholds = np.partition(flat, rank)[:, rank]
    walls: Mask = heights < thresholds[:, None, None]
    return walls
