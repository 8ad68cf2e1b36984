"""What a `Map` holds: packed walls, costs, the rules of moving, and what searches prepare."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from mazevec.errors import MazeError
from mazevec.model.costs import Costs, take_costs
from mazevec.model.directions import Directions, Planes, check_move_count, take_directions
from mazevec.model.masks import Bits, Mask, as_mask, freeze, pack_bits, unpack_bits
from mazevec.model.movement import STRAIGHT, WHOLE_LENGTHS, Move, Movement, list_moves
from mazevec.model.spacing import Spacing, as_spacing, check_movement
from mazevec.model.uniform import ONE, find_factor
from mazevec.model.wrap import Wrap, as_wrap, check_wrapped_sides

T = TypeVar("T")


class Rules(NamedTuple):
    """The properties of a grid that decide which searches support it."""

    ndim: int
    diagonal: str | None  # with `move_costs` it is never "euclidean", since no length counts
    corners: str
    weighted: bool  # some cell costs other than 1
    spaced: bool = False  # along some axis, a cell's size is not 1
    periodic: bool = False  # some axis wraps
    directed: bool = False  # it has `exits` or `move_costs`
    has_move_costs: bool = False  # and some of those are neither 1 nor inf
    uniform: bool = False  # it has `inexact_sums` only because of one factor; see `Grid.base`

    @property
    def base(self) -> "Rules":
        """The rules under which it is searched: those of `Grid.base`."""
        if not self.uniform:
            return self
        return self._replace(weighted=False, spaced=False, has_move_costs=False, uniform=False)

    @property
    def regular(self) -> bool:
        """Whether a move depends on the walls alone, and has the same offset everywhere."""
        return not (self.periodic or self.directed)

    @property
    def unit(self) -> bool:
        """Whether every move costs 1, so that the cheapest path has the fewest steps."""
        return not self.inexact_sums and self.diagonal != "euclidean"

    @property
    def inexact_sums(self) -> bool:
        """Whether a path's cost may be rounded at every move. Otherwise it is exact."""
        return self.weighted or self.spaced or self.has_move_costs

    @property
    def classic(self) -> bool:
        """Whether this is the plain maze: four neighbours, and every move costs 1."""
        return self.ndim == 2 and self.diagonal is None and not self.inexact_sums and self.regular

    @property
    def checks_corners(self) -> bool:
        """Whether a move depends on more than the cell that it enters."""
        return self.diagonal is not None and self.corners != "cut"

    @property
    def dilates(self) -> bool:
        """Whether a step of a wave is a plain dilation of a flat grid."""
        if self is CLASSIC:
            return True
        return self.unit and self.ndim == 2 and self.regular and not self.checks_corners

    def __str__(self) -> str:
        """Describe how it differs from the plain maze."""
        features = []
        if self.diagonal:
            length = "" if self.has_move_costs else f"{self.diagonal} "
            features.append(f"{length}diagonals that {self.corners} corners")
        if self.weighted:
            features.append("costs")
        if self.spaced:
            features.append("spacing")
        if self.directed:
            features.append("move costs" if self.has_move_costs else "exits")
        if self.periodic:
            features.append("wrap")
        listed = " and ".join(features)
        if self.ndim == 3:
            return f"a volume with {listed}" if features else "a volume"
        return listed or "straight moves"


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
        wrap: Whether each axis is periodic, or None if none is.
        directions: The `exits` and `move_costs`, or None if it has neither.
        factor: Converts the distances on `base` to costs.
        cache: What searches have prepared, by the function that made it. It is None if the grid
            caches nothing.
    """

    __slots__ = (
        "_base",
        "_walls",
        "bits",
        "cache",
        "cells",
        "costs",
        "directions",
        "factor",
        "layers",
        "movement",
        "rules",
        "shape",
        "spacing",
        "wrap",
    )

    def __init__(
        self,
        bits: Bits,
        shape: tuple[int, ...],
        layers: int | None = None,
        movement: Movement = STRAIGHT,
        costs: Costs | None = None,
        spacing: Spacing | None = None,
        wrap: Wrap | None = None,
        directions: Directions | None = None,
    ) -> None:
        self.bits = bits
        self.shape = shape
        self.layers = layers
        self.movement = movement
        self.costs = costs
        self.spacing = spacing
        self.wrap = wrap
        self.directions = directions
        self._base: Grid | None = None
        self.factor = ONE
        is_plain = costs is None and spacing is None and wrap is None and directions is None
        if is_plain and movement is STRAIGHT and len(shape) == 2:
            self.cells = shape[0] * shape[1]  # the general case would show on tiny grids
            self.rules = CLASSIC
        else:
            self.cells = math.prod(shape)
            self.rules = self._find_rules()
            if self.rules.uniform:
                self._base = self._make_base()
                paid = self.given_costs
                self.factor = find_factor(
                    paid.cheapest if paid else 1, spacing[0] if spacing else 1
                )
        self._walls: Mask | None = None
        self.cache: dict[Any, Any] | None = None

    def _find_rules(self) -> Rules:
        """Return the rules, or raise if the options do not go together."""
        diagonal = self.movement.diagonal
        if self.spacing:
            check_movement(self.movement)
        if self.wrap:
            check_wrapped_sides(self.wrap, self.shape)
        if self.directions:
            check_move_count(self.directions, self.movement)
        if self.move_costs:
            if self.costs or self.spacing:
                other = "costs" if self.costs else "spacing"
                raise MazeError(
                    f"move_costs is the whole cost of each move, so it cannot be combined with "
                    f"{other}; multiply that into move_costs"
                )
            diagonal = diagonal and "unit"
        weighted = _differ_from_one(self.costs)
        has_move_costs = _differ_from_one(self.move_costs)
        costs = self.given_costs
        has_one_cost = not costs or costs.cheapest == costs.highest
        has_one_size = not self.spacing or min(self.spacing) == max(self.spacing)
        return Rules(
            len(self.shape),
            diagonal,
            self.movement.corners,
            weighted=weighted,
            spaced=bool(self.spacing),
            periodic=bool(self.wrap),
            directed=bool(self.directions),
            has_move_costs=has_move_costs,
            uniform=bool(weighted or has_move_costs or self.spacing)
            and has_one_cost
            and has_one_size,
        )

    def _make_base(self) -> "Grid":
        movement = self.movement
        directions = self.directions
        if directions and directions.move_costs:
            movement = replace(movement, diagonal=movement.diagonal and "unit")
            directions = directions._replace(closed=directions.forbidden, move_costs=None)
        return Grid(self.bits, self.shape, self.layers, movement, None, None, self.wrap, directions)

    @property
    def base(self) -> "Grid":
        """The grid that is searched in place of this one. Usually it is this one itself.

        A *uniform* grid has one spacing for all its axes, and one cost for all its cells or moves.
        Its base has no spacing or costs. That has the same best paths, and far faster kernels.
        """
        return self._base or self

    @property
    def move_costs(self) -> Costs | None:
        return self.directions.move_costs if self.directions else None

    @property
    def given_costs(self) -> Costs | None:
        """The costs of the cells or those of the moves. No grid has both."""
        return self.costs or self.move_costs

    @property
    def is_symmetric(self) -> bool:
        """Whether every path can be walked backward, at the same cost."""
        pays_on_entry = self.rules.weighted and self.movement.pay == "entered"
        return not (pays_on_entry or self.rules.directed)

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
        """The moves. With `move_costs`, each has a length of 1."""
        if self.rules is CLASSIC:
            return _CLASSIC_MOVES
        movement = self.movement
        if movement.diagonal != self.rules.diagonal:
            movement = replace(movement, diagonal="unit")
        return list_moves(movement, len(self.shape), self.spacing)

    @property
    def cheapest_move(self) -> float:
        """What the shortest move costs on the cheapest cell."""
        costs = self.given_costs
        return (costs.cheapest if costs else 1) * min(self.spacing or [1])

    @property
    def scale(self) -> int:
        """The factor by which searches multiply costs, to sum them exactly; see `WHOLE_LENGTHS`."""
        uneven = self.rules.diagonal == "euclidean" and not self.rules.inexact_sums
        return WHOLE_LENGTHS[len(self.shape)] if uneven else 1

    @property
    def walls(self) -> Mask:
        """The walls as a read-only array, which all users of this grid share."""
        if self._walls is None:
            self._walls = freeze(self.unpack())
        return self._walls

    def unpack(self) -> Mask:
        """Return the walls as a fresh array."""
        return unpack_bits(self.bits, 0, self.full_shape)

    def unpack_layers(self, begin: int, end: int) -> Mask:
        """Return the walls of some layers as a fresh stack. A single grid is layer 0."""
        return unpack_bits(self.bits, begin * self.cells, (end - begin, *self.shape))

    def cut(self, layer: int) -> "Grid":
        """Return one layer of a stack as a single grid."""
        if self.layers is None:
            return self
        costs = None if self.costs is None else self.costs.values[layer]
        walls = self.unpack_layers(layer, layer + 1)[0]
        return self.repack(walls, costs, self.directions and self.directions.cut(layer))

    def cut_layers(self, span: slice) -> "Grid":
        """Return a range of a stack."""
        costs = self.costs._replace(values=self.costs.values[span]) if self.costs else None
        bits = pack_bits(self.unpack_layers(span.start, span.stop))
        layers = span.stop - span.start
        directions = self.directions and self.directions.cut(span)
        return Grid(
            bits, self.shape, layers, self.movement, costs, self.spacing, self.wrap, directions
        )

    def repack(
        self, walls: Mask, costs: NDArray[Any] | None = None, directions: Directions | None = None
    ) -> "Grid":
        """Return a grid or a stack of other cells, with this one's movement, spacing and wrap."""
        return pack(
            walls,
            costs,
            ndim=len(self.shape),
            movement=self.movement,
            spacing=self.spacing,
            wrap=self.wrap,
            directions=directions,
        )

    def select(self, layers: NDArray[np.int64]) -> tuple[Mask, NDArray[np.floating] | None]:
        """Return the walls of some layers as a stack, and their costs unless all are 1."""
        first = int(layers.min())
        walls = self.unpack_layers(first, int(layers.max()) + 1)[layers - first]
        if self.costs is None or not self.rules.weighted:
            return walls, None
        return walls, self.costs.values.reshape(-1, *self.shape)[layers]

    def afresh(
        self, movement: Movement | None = None, spacing: Any = None, wrap: Any = None
    ) -> "Grid":
        """Return the same cells with nothing prepared, and perhaps under other rules."""
        ndim = len(self.shape)
        copy = Grid(
            self.bits,
            self.shape,
            self.layers,
            movement or self.movement,
            self.costs,
            self.spacing if spacing is None else as_spacing(spacing, ndim),
            self.wrap if wrap is None else as_wrap(wrap, ndim),
            self.directions,
        )
        copy._walls = self._walls
        return copy

    def keep(self) -> "Grid":
        """From now on, cache what searches prepare. That is for a grid with many queries.

        A grid with one query caches nothing, or a list of solved mazes would hold all their memory.
        """
        if self.cache is None:
            self.cache = {}
            if self._base:
                self._base.keep()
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
        """Say whether two grids have the same walls, costs and rules of moving."""
        mine = self.full_shape, self.rules, self.movement, self.spacing, self.wrap
        theirs = other.full_shape, other.rules, other.movement, other.spacing, other.wrap
        if mine != theirs:
            return False
        if self.directions and other.directions and not self.directions.equals(other.directions):
            return False
        if self.costs and other.costs:
            return np.array_equal(self.costs.values, other.costs.values)
        return np.array_equal(self.bits, other.bits)

    def __reduce__(self) -> tuple[Any, ...]:
        movement = self.movement.diagonal, self.movement.corners, self.movement.pay
        costs = self.costs.values if self.costs else None
        bits = self.bits.tobytes()
        arguments = bits, self.shape, self.layers, movement, costs, self.keeps, self.spacing
        if not (self.wrap or self.directions):
            return restore_grid, arguments
        closed = self.directions.closed if self.directions else None
        closed_exits = (closed.bits.tobytes(), closed.shape) if closed else None
        move_costs = self.move_costs.values if self.move_costs else None
        return restore_grid, (*arguments, self.wrap, closed_exits, move_costs)


def _differ_from_one(costs: Costs | None) -> bool:
    return costs is not None and not costs.cheapest == costs.highest == 1


def restore_grid(
    bits: bytes,
    shape: tuple[int, ...],
    layers: int | None,
    movement: tuple[Any, Any, Any],
    costs: NDArray[Any] | None,
    keeps: bool,
    spacing: Spacing | None = None,
    wrap: Wrap | None = None,
    closed_exits: tuple[bytes, tuple[int, ...]] | None = None,
    move_costs: NDArray[Any] | None = None,
) -> Grid:
    """Undo `Grid.__reduce__`. Pickles name this function, so it stays, and only gains arguments."""
    rules = Movement(movement[0], corners=movement[1], pay=movement[2])
    checked = None if costs is None else take_costs(costs, None, len(shape))[0]
    exits = None
    if closed_exits:
        closed_bits, planes_shape = closed_exits
        exits = ~Planes(np.frombuffer(closed_bits, np.uint64), planes_shape).unpack()
    words = np.frombuffer(bits, np.uint64)
    directions = None
    if exits is not None or move_costs is not None:
        walls = unpack_bits(words, 0, shape if layers is None else (layers, *shape))
        directions = take_directions(exits, move_costs, walls, len(shape), rules, wrap)
    grid = Grid(words, shape, layers, rules, checked, spacing, wrap, directions)
    return grid.keep() if keeps else grid


def pack(
    walls: NDArray[Any] | None,
    costs: NDArray[Any] | None = None,
    *,
    ndim: int = 2,
    movement: Movement = STRAIGHT,
    spacing: Spacing | None = None,
    wrap: Wrap | None = None,
    directions: Directions | None = None,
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
    return Grid(bits, given.shape[-ndim:], layers, movement, checked, spacing, wrap, directions)
