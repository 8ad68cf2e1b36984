"""What a `Map` holds: packed walls, costs, the movement, and what searches prepare from them."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from mazevec.model.costs import Costs, take_costs
from mazevec.model.masks import Bits, Mask, as_mask, pack_bits
from mazevec.model.movement import STRAIGHT, WHOLE_LENGTHS, Move, Movement, list_moves
from mazevec.model.spacing import Spacing, as_spacing, check_movement

T = TypeVar("T")


class Rules(NamedTuple):
    """The properties of a grid that decide which searches support it."""

    ndim: int
    diagonal: str | None
    corners: str
    weighted: bool  # some cell costs other than 1
    spaced: bool = False  # along some axis, a cell's size is not 1

    @property
    def unit(self) -> bool:
        """Whether every move costs 1, so that the cheapest path has the fewest steps."""
        return not (self.weighted or self.spaced) and self.diagonal != "euclidean"

    @property
    def inexact_sums(self) -> bool:
        """Whether a path's cost may be rounded at every move. Otherwise it is exact."""
        return self.weighted or self.spaced

    @property
    def classic(self) -> bool:
        """Whether this is the plain maze: four neighbours, and every move costs 1."""
        return self.ndim == 2 and self.diagonal is None and not self.inexact_sums

    @property
    def checks_corners(self) -> bool:
        """Whether a move depends on more than the cell that it enters."""
        return self.diagonal is not None and self.corners != "cut"

    @property
    def dilates(self) -> bool:
        """Whether a step of a wave is a plain dilation of a flat grid."""
        return self is CLASSIC or (self.unit and self.ndim == 2 and not self.checks_corners)

    def __str__(self) -> str:
        """Describe how it differs from the plain maze."""
        features = []
        if self.ndim == 3:
            features.append("a volume")
        if self.diagonal:
            features.append(f"{self.diagonal} diagonals that {self.corners} corners")
        if self.weighted:
            features.append("costs")
        if self.spaced:
            features.append("spacing")
        return " with ".join(features) or "straight moves"


CLASSIC = Rules(2, STRAIGHT.diagonal, STRAIGHT.corners, False)
_CLASSIC_MOVES = list_moves(STRAIGHT, 2)


class Grid:
    """One grid or a stack of equal ones, checked and immutable. Searches receive this.

    Attributes:
        bits: The walls of all the layers, one after another. A set bit is a wall. During a call
            that searches a large array just once, this may be the boolean array itself.
        shape: That of one layer: (rows, cols), or (floors, rows, cols).
        cells: The number of cells in one layer. A cell's *flat index* counts them in reading order.
        layers: The length of a stack, or None for a single grid.
        cache: What searches have prepared, by the function that made it. It is None if the grid
            caches nothing.
    """

    __slots__ = (
        "_walls",
        "bits",
        "cache",
        "cells",
        "costs",
        "layers",
        "movement",
        "rules",
        "shape",
        "spacing",
    )

    def __init__(
        self,
        bits: Bits,
        shape: tuple[int, ...],
        layers: int | None = None,
        movement: Movement = STRAIGHT,
        costs: Costs | None = None,
        spacing: Spacing | None = None,
    ) -> None:
        self.bits = bits
        self.shape = shape
        self.layers = layers
        self.movement = movement
        self.costs = costs
        self.spacing = spacing
        if movement is STRAIGHT and costs is None and len(shape) == 2 and not spacing:
            self.cells = shape[0] * shape[1]  # the general case would show on tiny grids
            self.rules = CLASSIC
        else:
            self.cells = math.prod(shape)
            weighted = costs is not None and not costs.cheapest == costs.highest == 1
            self.rules = Rules(
                len(shape), movement.diagonal, movement.corners, weighted, bool(spacing)
            )
            if spacing:
                check_movement(movement)
        self._walls: Mask | None = None
        self.cache: dict[Any, Any] | None = None

    @property
    def rows(self) -> int:
        return self.shape[-2]

    @property
    def cols(self) -> int:
        return self.shape[-1]

    @property
    def full_shape(self) -> tuple[int, ...]:
        """The shape of the walls, with a stack's axis."""
        return self.shape if self.layers is None else (self.layers, *self.shape)

    @property
    def moves(self) -> tuple[Move, ...]:
        if self.rules is CLASSIC:
            return _CLASSIC_MOVES
        return list_moves(self.movement, len(self.shape), self.spacing)

    @property
    def cheapest_move(self) -> float:
        """What the shortest move costs on the cheapest cell."""
        return (self.costs.cheapest if self.costs else 1) * min(self.spacing or [1])

    @property
    def scale(self) -> int:
        """The factor by which searches multiply costs, to sum them exactly; see `WHOLE_LENGTHS`."""
        uneven = self.rules.diagonal == "euclidean" and not self.rules.inexact_sums
        return WHOLE_LENGTHS[len(self.shape)] if uneven else 1

    @property
    def walls(self) -> Mask:
        """The walls as a read-only array, which all users of this grid share."""
        if self._walls is None:
            # An array over bytes cannot be made writeable again.
            self._walls = np.frombuffer(self.unpack().tobytes(), np.bool_).reshape(self.full_shape)
        return self._walls

    def unpack(self) -> Mask:
        """Return the walls as a fresh array."""
        return self._unpack(0, self.full_shape)

    def unpack_layers(self, begin: int, end: int) -> Mask:
        """Return the walls of some layers as a fresh stack. A single grid is layer 0."""
        return self._unpack(begin * self.cells, (end - begin, *self.shape))

    def _unpack(self, first: int, shape: tuple[int, ...]) -> Mask:
        first_byte, skip = divmod(first, 8)
        octets = self.bits.view(np.uint8)[first_byte:]
        flat = np.unpackbits(octets, None, skip + math.prod(shape), "little")
        return np.ndarray(shape, np.bool_, flat, skip)

    def cut(self, layer: int) -> "Grid":
        """Return one layer of a stack as a single grid."""
        if self.layers is None:
            return self
        costs = None if self.costs is None else self.costs.values[layer]
        walls = self.unpack_layers(layer, layer + 1)[0]
        return self.repack(walls, costs)

    def cut_layers(self, span: slice) -> "Grid":
        """Return a range of a stack."""
        costs = self.costs._replace(values=self.costs.values[span]) if self.costs else None
        bits = pack_bits(self.unpack_layers(span.start, span.stop))
        layers = span.stop - span.start
        return Grid(bits, self.shape, layers, self.movement, costs, self.spacing)

    def repack(self, walls: Mask, costs: NDArray[Any] | None = None) -> "Grid":
        """Return a grid or a stack of other cells, with this one's movement and spacing."""
        return pack(
            walls, costs, ndim=len(self.shape), movement=self.movement, spacing=self.spacing
        )

    def select(self, layers: NDArray[np.int64]) -> tuple[Mask, NDArray[np.floating] | None]:
        """Return the walls of some layers as a stack, and their costs unless all are 1."""
        first = int(layers.min())
        walls = self.unpack_layers(first, int(layers.max()) + 1)[layers - first]
        if self.costs is None or not self.rules.weighted:
            return walls, None
        return walls, self.costs.values.reshape(-1, *self.shape)[layers]

    def afresh(self, movement: Movement | None = None, spacing: Any = None) -> "Grid":
        """Return the same grid with nothing prepared, and perhaps another movement or spacing."""
        spacing = self.spacing if spacing is None else as_spacing(spacing, len(self.shape))
        copy = Grid(
            self.bits, self.shape, self.layers, movement or self.movement, self.costs, spacing
        )
        copy._walls = self._walls
        return copy

    def keep(self) -> "Grid":
        """From now on, cache what searches prepare. That is for a grid with many queries.

        A grid with one query caches nothing, or a list of solved mazes would hold all their memory.
        """
        if self.cache is None:
            self.cache = {}
        return self

    @property
    def keeps(self) -> bool:
        return self.cache is not None

    def prepare(self, make: "Callable[[Grid], T]") -> T:
        """Return `make(self)`, cached if possible. Threads share it, so it must never change."""
        if self.cache is None:
            return make(self)
        entry = self.cache.get(make) or self.cache.setdefault(make, [make(self)])
        made: T = entry[0]
        return made

    def borrow(self, make: "Callable[[Grid], T]") -> T:
        """Return a workspace for this thread alone: one that was given back, or `make(self)`."""
        try:
            spare: T = self.cache[make].pop() if self.cache else make(self)
        except (KeyError, IndexError):  # `pop` is atomic, so no lock is needed
            return make(self)
        return spare

    def give_back(self, make: "Callable[[Grid], T]", space: T) -> None:
        """Return a workspace from `borrow` to the pool, for the next search."""
        if self.cache is not None:
            self.cache.setdefault(make, []).append(space)

    def equals(self, other: "Grid") -> bool:
        """Say whether two grids have the same walls, costs, movement and spacing."""
        mine = self.full_shape, self.rules, self.movement, self.spacing
        theirs = other.full_shape, other.rules, other.movement, other.spacing
        if mine != theirs:
            return False
        if self.costs and other.costs:
            return np.array_equal(self.costs.values, other.costs.values)
        return np.array_equal(self.bits, other.bits)

    def __reduce__(self) -> tuple[Any, ...]:
        movement = self.movement.diagonal, self.movement.corners, self.movement.pay
        costs = self.costs.values if self.costs else None
        bits = self.bits.tobytes()
        spacing = [self.spacing] if self.spacing else []
        return restore_grid, (bits, self.shape, self.layers, movement, costs, self.keeps, *spacing)


def restore_grid(
    bits: bytes,
    shape: tuple[int, ...],
    layers: int | None,
    movement: tuple[Any, Any, Any],
    costs: NDArray[Any] | None,
    keeps: bool,
    spacing: Spacing | None = None,
) -> Grid:
    """Undo `Grid.__reduce__`. Pickles name this function, so it stays, and only gains arguments."""
    rules = Movement(movement[0], corners=movement[1], pay=movement[2])
    checked = None if costs is None else take_costs(costs, None, len(shape))[0]
    grid = Grid(np.frombuffer(bits, np.uint64), shape, layers, rules, checked, spacing)
    return grid.keep() if keeps else grid


def pack(
    walls: NDArray[Any] | None,
    costs: NDArray[Any] | None = None,
    *,
    ndim: int = 2,
    movement: Movement = STRAIGHT,
    spacing: Spacing | None = None,
) -> Grid:
    """Check and copy arrays from `as_grids` into a grid. It needs walls, costs or both."""
    checked = None
    given = walls if costs is None else costs
    assert given is not None
    if costs is None:
        bits = pack_bits(given)
    else:
        checked, bits = take_costs(costs, None if walls is None else as_mask(walls), ndim)
    layers = len(given) if given.ndim > ndim else None
    return Grid(bits, given.shape[-ndim:], layers, movement, checked, spacing)
