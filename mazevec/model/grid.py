"""The inside of a `Map`: packed walls, costs, the movement, and what searches prepare from them."""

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
    """All that decides which searches can serve a grid."""

    ndim: int
    diagonal: str | None
    corners: str
    weighted: bool  # some cell costs other than 1
    spaced: bool = False  # along some axis, a cell's size is not 1

    @property
    def unit(self) -> bool:
        """Whether every move costs 1, so that the cheapest way is the one of fewest steps."""
        return not (self.weighted or self.spaced) and self.diagonal != "euclidean"

    @property
    def inexact_sums(self) -> bool:
        """Whether a sum of prices may be rounded at every move. Otherwise it is exact."""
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
        """Return what sets it apart from the plain maze, in words."""
        diagonals = f"{self.diagonal} diagonals that {self.corners} corners"
        features = ["a volume"] * (self.ndim == 3) + [diagonals] * bool(self.diagonal)
        features += ["costs"] * self.weighted + ["spacing"] * self.spaced
        return " with ".join(features) or "straight moves"


CLASSIC = Rules(2, STRAIGHT.diagonal, STRAIGHT.corners, False)
_CLASSIC_MOVES = list_moves(STRAIGHT, 2)


class Grid:
    """One grid or a stack of equal ones, checked and immutable. Searches receive this.

    Attributes:
        bits: The walls of every layer, end to end. A set bit is a wall. For the length of a call
            that only searches, the boolean array itself may stand in; see `api.call.Call`.
        shape: That of one layer: (rows, cols), or (floors, rows, cols).
        cells: The cells of one layer. A cell's *place* is its number among them, in reading order.
        layers: The length of a stack, or None for a lone grid.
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
        self.cache: dict[Any, Any] | None = None  # by the function that made each entry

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
        return (
            _CLASSIC_MOVES
            if self.rules is CLASSIC
            else list_moves(self.movement, len(self.shape), self.spacing)
        )

    @property
    def cheapest_move(self) -> float:
        """What the shortest move costs on the cheapest ground."""
        return (self.costs.cheapest if self.costs else 1) * min(self.spacing or [1])

    @property
    def scale(self) -> int:
        """The units to a cost of 1 in which searches add up a path; see `WHOLE_LENGTHS`."""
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
        """Return the walls of some layers as a fresh stack. A lone grid is layer 0."""
        return self._unpack(begin * self.cells, (end - begin, *self.shape))

    def _unpack(self, first: int, shape: tuple[int, ...]) -> Mask:
        octets, skip = self.bits.view(np.uint8)[first >> 3 :], first & 7
        flat = np.unpackbits(octets, None, skip + math.prod(shape), "little")
        return np.ndarray(shape, np.bool_, flat, skip)

    def cut(self, layer: int) -> "Grid":
        """Return one layer of a stack as a lone grid."""
        if self.layers is None:
            return self
        costs = None if self.costs is None else self.costs.values[layer]
        walls = self.unpack_layers(layer, layer + 1)[0]
        return self.repack(walls, costs)

    def cut_layers(self, span: slice) -> "Grid":
        """Return a range of a stack."""
        costs = self.costs and self.costs._replace(values=self.costs.values[span])
        bits, layers = pack_bits(self.unpack_layers(span.start, span.stop)), span.stop - span.start
        return Grid(bits, self.shape, layers, self.movement, costs, self.spacing)

    def repack(self, walls: Mask, costs: NDArray[Any] | None = None) -> "Grid":
        """Return a grid or a stack of other cells, with this one's movement and spacing."""
        return pack(
            walls, costs, ndim=len(self.shape), movement=self.movement, spacing=self.spacing
        )

    def select(self, layers: NDArray[np.int64]) -> tuple[Mask, NDArray[np.floating] | None]:
        """Return stacks of the walls and, if they matter, the costs of some layers, in order."""
        first = int(layers.min())
        walls = self.unpack_layers(first, int(layers.max()) + 1)[layers - first]
        if self.costs is None or not self.rules.weighted:
            return walls, None
        return walls, self.costs.values.reshape(-1, *self.shape)[layers]

    def afresh(self, movement: Movement | None = None, spacing: Any = None) -> "Grid":
        """Return the same grid with nothing prepared, and perhaps another movement or spacing."""
        spacing = self.spacing if spacing is None else as_spacing(spacing, len(self.shape))
        twin = Grid(
            self.bits, self.shape, self.layers, movement or self.movement, self.costs, spacing
        )
        twin._walls = self._walls
        return twin

    def keep(self) -> "Grid":
        """From now on, keep what searches prepare. That is for a grid that serves many queries.

        A grid with one query keeps nothing, or a list of solved mazes would hold all their memory.
        """
        if self.cache is None:
            self.cache = {}
        return self

    @property
    def keeps(self) -> bool:
        return self.cache is not None

    def prepare(self, make: "Callable[[Grid], T]") -> T:
        """Return `make(self)`, made once. Threads share the result, so it must never change."""
        if self.cache is None:
            return make(self)
        entry = self.cache.get(make) or self.cache.setdefault(make, [make(self)])
        made: T = entry[0]
        return made

    def borrow(self, make: "Callable[[Grid], T]") -> T:
        """Return work space for this thread alone: one that was given back, or `make(self)`."""
        try:
            spare: T = self.cache[make].pop() if self.cache else make(self)
        except (KeyError, IndexError):  # `pop` is atomic, so no lock is needed
            return make(self)
        return spare

    def give_back(self, make: "Callable[[Grid], T]", space: T) -> None:
        """Let the next search use work space that `borrow` gave."""
        if self.cache is not None:
            self.cache.setdefault(make, []).append(space)

    def equals(self, other: "Grid") -> bool:
        """Say whether two grids have the same walls, costs, movement and spacing."""
        if (self.full_shape, self.rules, self.movement, self.spacing) != (
            other.full_shape,
            other.rules,
            other.movement,
            other.spacing,
        ):
            return False
        if self.costs and other.costs:
            return np.array_equal(self.costs.values, other.costs.values)
        return np.array_equal(self.bits, other.bits)

    def __reduce__(self) -> tuple[Any, ...]:
        movement = self.movement.diagonal, self.movement.corners, self.movement.pay
        costs = self.costs and self.costs.values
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
    """Check the values of arrays from `as_grids`, and take a snapshot. One of the two is needed."""
    checked, given = None, walls if costs is None else costs
    assert given is not None
    if costs is None:
        bits = pack_bits(given)
    else:
        checked, bits = take_costs(costs, None if walls is None else as_mask(walls), ndim)
    layers = len(given) if given.ndim > ndim else None
    return Grid(bits, given.shape[-ndim:], layers, movement, checked, spacing)
