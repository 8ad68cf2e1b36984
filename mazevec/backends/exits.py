"""The moves that each cell of the padded layout allows. This mirrors `core/prepared/exit_table.h`.

Where a move needs more than an open cell to end on, a search reads one *word* for each cell:

    bit      30 .. 26        25 .. 0
             its zone        a bit for each move that is allowed from it

A cell's *zone* says whether it is first, last or neither on each wrapped axis. All the cells of a
zone have the same offsets to their neighbours, even across a seam. Here both axes wrap:

    4 3 3 5      From zone 0, the move right adds 1 to the column.
    1 0 0 2      From zones 2, 5 and 8 it subtracts 3.
    7 6 6 8

A *backward* search has the words of the reversed graph. There a cell has the move to each neighbour
from which it can be entered.
"""

import functools
import itertools
from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mazevec.backends.layout import Layout, make_layout
from mazevec.model.arguments import Cell
from mazevec.model.endpoints import Indices
from mazevec.model.grid import Grid, Rules
from mazevec.model.masks import Mask
from mazevec.model.move_rules import clears_corners, list_opposites
from mazevec.model.movement import Move
from mazevec.model.wrap import Wrap, read_neighbours

Words: TypeAlias = NDArray[np.uint32]
Steps: TypeAlias = tuple[tuple[int, int], ...]  # the number and the offset of each of some moves

NO_WORDS = np.empty(0, np.uint32)

_ZONE_SHIFT = 26
MOVE_BITS = (1 << _ZONE_SHIFT) - 1

_FIRST, _LAST = 1, 2  # a zone has a digit in base 3 for each axis: one of these, or else 0
_CACHED_WORDS = 2048  # about as many as a plane can have


def needs_words(rules: Rules) -> bool:
    """Return whether a search must know more than which cells are open."""
    return rules.checks_corners or not rules.regular


class _AllowedSteps(dict[int, Steps]):
    """Maps a word to the moves that it allows, and works them out when it first meets the word."""

    def __init__(self, steps_by_zone: list[Steps]) -> None:
        self._steps_by_zone = steps_by_zone

    def __missing__(self, word: int) -> Steps:
        steps = self._steps_by_zone[word >> _ZONE_SHIFT]
        allowed = tuple([step for step in steps if (word >> step[0]) & 1])
        if len(self) < _CACHED_WORDS:
            self[word] = allowed
        return allowed


class Offsets:
    """What each move adds to a padded index.

    Attributes:
        by_zone: An array with a row of offsets for each zone.
        inner: The row of zone 0, which touches no seam.
        steps: The same row, for a Python loop.
        allowed: Maps a word to the `Steps` that it allows.
        opposites: For each move, the number of the move that undoes it.
    """

    def __init__(self, moves: tuple[Move, ...], layout: Layout, is_periodic: bool) -> None:
        zones = itertools.product(range(3 if is_periodic else 1), repeat=layout.ndim)
        rows = [[_find_offset(layout, zone, move.delta) for move in moves] for zone in zones]
        self.by_zone = np.array(rows, np.int64)
        self.inner = self.by_zone[0]
        self.opposites = list_opposites(moves)
        steps = [tuple(enumerate(row)) for row in rows]
        self.steps: Steps = steps[0]
        self.allowed = _AllowedSteps(steps)

    def follow(self, words: Words, cells: Indices, moves: Any) -> Indices:
        """Return where some moves lead from some cells. The two are broadcast together."""
        if len(self.by_zone) == 1:
            return np.asarray(cells + self.inner[moves])
        return np.asarray(cells + self.by_zone[words.take(cells) >> _ZONE_SHIFT, moves])


_make_offsets = functools.lru_cache(32)(Offsets)


def get_offsets(grid: Grid) -> Offsets:
    """Return the offsets of a grid's moves, which grids of one shape share."""
    return _make_offsets(grid.moves, make_layout(grid.shape), grid.rules.periodic)


def spread_offsets(grid: Grid) -> Iterator[Any]:
    """Yield each move's offset: a number, or a grid of them if it differs from cell to cell."""
    zones: Any = 0
    if grid.wrap:
        zones = np.zeros(grid.shape, np.uint32)
        _add_zones(zones, grid.wrap)
        zones >>= _ZONE_SHIFT
    for offsets in get_offsets(grid).by_zone.T:
        yield offsets[zones]


def _find_offset(layout: Layout, zone: tuple[int, ...], delta: Cell) -> int:
    steps = []
    for digit, step, side in zip(zone, delta, layout.shape, strict=True):
        crosses_seam = (digit, step) in ((_FIRST, -1), (_LAST, 1))
        steps.append(step * (1 - side) if crosses_seam else step)
    return layout.offset(tuple(steps))


def find_exits(grid: Grid, layers: Indices, free: Mask, backward: bool = False) -> Words:
    """Return a word for each padded index of some layers, whose open cells are `free`.

    The words of walls and of padding have no meaning.
    """
    layout = make_layout(grid.shape)
    moves = grid.moves
    inner = slice(layout.origin, len(free) - layout.origin)

    def shift(padded: Mask, delta: Cell) -> Mask:
        if grid.wrap:
            neighbours = read_neighbours(layout.view(padded), delta, grid.wrap, False)
            return layout.pad(neighbours, False)[inner]
        offset = layout.offset(delta)
        return padded[inner.start + offset : inner.stop + offset]

    is_open = functools.cache(functools.partial(shift, free))
    permitted = grid.directions.select_permitted(layers) if grid.directions else None

    def find_allowed(number: int) -> Mask:
        move = moves[number]
        allowed: Mask = is_open(move.delta)
        if move.needed:
            allowed = allowed & clears_corners(move, is_open)
        if permitted is not None and backward:
            opposite = list_opposites(moves)[number]
            allowed = allowed & shift(layout.pad(permitted[:, opposite], False), move.delta)
        elif permitted is not None:
            allowed = allowed & layout.pad(permitted[:, number], False)[inner]
        return allowed

    words = np.zeros(len(free), np.uint32)
    # Gather eight moves at a time in bytes, which NumPy handles four times as fast.
    for first in range(0, len(moves), 8):
        bits = np.zeros(inner.stop - inner.start, np.uint8)
        for bit in range(min(8, len(moves) - first)):
            bits |= find_allowed(first + bit).view(np.uint8) * np.uint8(1 << bit)
        words[inner] |= np.left_shift(bits, first, dtype=np.uint32)
    if grid.wrap:
        _add_zones(layout.view(words), grid.wrap)
    return words


def _add_zones(stack: Words, wrap: Wrap) -> None:
    for axis in range(-len(wrap), 0):
        if wrap[axis]:
            weight = 3 ** (-1 - axis) << _ZONE_SHIFT
            planes = stack.swapaxes(0, axis)
            planes[0] += _FIRST * weight
            planes[-1] += _LAST * weight
