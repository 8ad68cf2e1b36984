"""What makes a map *directed*: its `exits` and its `move_costs`.

Each has a *plane* for every move, shaped like one grid, which describes that move from each cell.
The M planes of a grid are an array (M, *shape). A stack has either one such array, which its layers
share, or an array (B, M, *shape).
"""

import math
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mazevec.errors import MazeError
from mazevec.model.costs import Costs, InvalidCostError, is_valid_cost, take_costs
from mazevec.model.masks import Bits, Mask, as_array, as_mask, check_shape, pack_bits, unpack_bits
from mazevec.model.movement import Move, Movement, list_moves
from mazevec.model.wrap import Wrap, read_neighbours


class Planes(NamedTuple):
    """Boolean planes, packed as walls are."""

    bits: Bits
    shape: tuple[int, ...]

    @classmethod
    def pack(cls, planes: Mask) -> Self:
        return cls(pack_bits(planes), planes.shape)

    def unpack(self) -> Mask:
        return unpack_bits(self.bits, 0, self.shape)


class Directions(NamedTuple):
    """The checked `exits` and `move_costs` of a grid or a stack. It has at least one of them.

    Attributes:
        ndim: The axes of one grid.
        forbidden: True where `exits` is false, or the cost of the move is inf. Walls, corners and
            edges forbid further moves, which are not marked here.
        closed: True where `exits` is false, or None if there are no `exits`.
        move_costs: Or None.
    """

    ndim: int
    forbidden: Planes
    closed: Planes | None
    move_costs: Costs | None

    @property
    def move_count(self) -> int:
        return self.forbidden.shape[-self.ndim - 1]

    @property
    def is_shared(self) -> bool:
        """Whether the layers of a stack all forbid the same moves, and pay the same for them."""
        return len(self.forbidden.shape) == self.ndim + 1

    def unpack_exits(self) -> Mask | None:
        """Return the `exits` that were given, as a fresh array."""
        return None if self.closed is None else ~self.closed.unpack()

    def forbids(self, numbers: NDArray[np.int64], cells: NDArray[np.int64]) -> Mask:
        """Return whether each move is `forbidden` from its flat index, on a single grid."""
        bit = numbers * math.prod(self.forbidden.shape[-self.ndim :]) + cells
        is_set: Mask = (self.forbidden.bits.view(np.uint8)[bit >> 3] >> (bit & 7)) & 1 == 1
        return is_set

    def select_permitted(self, layers: NDArray[np.int64]) -> Mask:
        """Return where moves are not `forbidden` in some layers, as (len(layers), M, *shape)."""
        permitted = ~self._select(self.forbidden, layers)
        return np.broadcast_to(permitted, (len(layers), *permitted.shape[-self.ndim - 1 :]))

    def select_costs(self, layers: NDArray[np.int64]) -> NDArray[np.floating] | None:
        """Return the `move_costs` of some layers, as (len(layers), M, *shape)."""
        if self.move_costs is None:
            return None
        values = self.move_costs.values
        if values.ndim == self.ndim + 1:
            return np.broadcast_to(values, (len(layers), *values.shape))
        return values[layers]

    def cut(self, layers: int | slice) -> "Directions":
        """Return the directions of one layer of a stack, or of a range of it."""
        if self.is_shared:
            return self
        numbers = np.arange(self.forbidden.shape[0])[layers]
        closed = self.closed
        if closed:
            closed = Planes.pack(self._select(closed, numbers))
        costs = self.move_costs
        if costs and costs.values.ndim > self.ndim + 1:
            costs = costs._replace(values=costs.values[layers])
        forbidden = Planes.pack(self._select(self.forbidden, numbers))
        return Directions(self.ndim, forbidden, closed, costs)

    def equals(self, other: "Directions") -> bool:
        """Say whether two forbid the same moves, and have the same costs for the others."""
        forbidden, theirs = np.broadcast_arrays(self.forbidden.unpack(), other.forbidden.unpack())
        if not np.array_equal(forbidden, theirs):
            return False
        own, their = (each.move_costs.values if each.move_costs else 1 for each in (self, other))
        return bool((np.equal(own, their) | forbidden).all())

    def _select(self, planes: Planes, layers: Any) -> Mask:
        """Index planes by one layer or several. Planes that are shared are returned whole."""
        if len(planes.shape) == self.ndim + 1:
            return planes.unpack()
        first = int(layers.min())
        shape = (int(layers.max()) + 1 - first, *planes.shape[1:])
        selected: Mask = unpack_bits(planes.bits, first * math.prod(shape[1:]), shape)
        return selected[layers - first]  # type: ignore[no-any-return]


def as_planes(values: ArrayLike, role: str, ndim: int) -> NDArray[Any]:
    """Return `exits` or `move_costs` as an array with a possible number of axes."""
    planes = as_array(values, role)
    if planes.dtype.kind not in "biufO":
        wanted = "boolean or 0 and 1" if role == "exits" else "real numbers"
        raise MazeError(f"{role} must be {wanted}, not {planes.dtype}")
    if planes.ndim not in (ndim + 1, ndim + 2):
        sides = "H, W" if ndim == 2 else "D, H, W"
        raise MazeError(
            f"{role} must have a grid for each of the M moves, as (M, {sides}), or "
            f"(B, M, {sides}) for a stack, but its shape is {planes.shape}"
        )
    check_shape(*planes.shape[-ndim:])
    return planes


def imply_walls(exits: NDArray[Any] | None, move_costs: NDArray[Any] | None, ndim: int) -> Mask:
    """Return a grid or a stack with no walls, to suit the arrays from `as_planes`."""
    shape = max((each.shape for each in (exits, move_costs) if each is not None), key=len)
    return np.zeros(shape[: -ndim - 1] + shape[-ndim:], np.bool_)


def take_directions(
    exits: NDArray[Any] | None,
    move_costs: NDArray[Any] | None,
    walls: NDArray[Any],
    ndim: int,
    movement: Movement,
    wrap: Wrap | None,
) -> Directions | None:
    """Check and copy arrays from `as_planes`. The result is None if neither is given."""
    walls_shape = walls.shape
    moves = list_moves(movement, ndim)
    closed = None
    if exits is not None:
        _check_planes(exits.shape, "exits", walls_shape, ndim, movement)
        closed = Planes.pack(~as_mask(exits, "exits"))
    if move_costs is None:
        return None if closed is None else Directions(ndim, closed, closed, None)

    _check_planes(move_costs.shape, "move_costs", walls_shape, ndim, movement)
    names = [move.name for move in moves]
    try:
        costs, infinite = take_costs(move_costs, None, ndim, names)
    except InvalidCostError:
        # As with the cost of a wall, any value will do for a move that is never made.
        is_made = _find_possible_moves(as_mask(walls), moves, wrap)
        if closed:
            is_made = is_made & ~closed.unpack()
        if is_made.ndim > move_costs.ndim:
            is_made = np.logical_or.reduce(is_made)
        costs, infinite = take_costs(move_costs, ~is_made & ~is_valid_cost(move_costs), ndim, names)
    forbidden = Planes(infinite, move_costs.shape)
    if closed:
        forbidden = Planes.pack(forbidden.unpack() | closed.unpack())
    return Directions(ndim, forbidden, closed, costs)


def _find_possible_moves(walls: Mask, moves: tuple[Move, ...], wrap: Wrap | None) -> Mask:
    """Return planes that are true where a move leads from one open cell to another."""
    ndim = len(moves[0].delta)
    planes = [~(walls | read_neighbours(walls, move.delta, wrap, True)) for move in moves]
    return np.stack(planes, axis=-ndim - 1)


def _check_planes(
    shape: tuple[int, ...], role: str, walls_shape: tuple[int, ...], ndim: int, movement: Movement
) -> None:
    """Raise unless an array has a plane for each move, shaped like one grid of the walls."""
    moves = list_moves(movement, ndim)
    shared = (len(moves), *walls_shape[-ndim:])
    per_layer = walls_shape[:-ndim] + shared
    if shape in (shared, per_layer):
        return
    expected = str(shared) if shared == per_layer else f"{shared} or {per_layer}"
    advice = ""
    if shape[-1] == len(moves) and (shape[:-1] == walls_shape or shape[-ndim:] == shared[1:]):
        advice = f"; the moves come before the cells, so pass np.moveaxis({role}, -1, {-ndim - 1})"
    if ndim == 2 and len(shape) == 4 and shape[0] in (6, 26):
        advice = "; for a volume, give ndim=3"
    elif movement.diagonal is None and shape[-ndim - 1] == 3**ndim - 1:
        advice = "; for diagonals, give a movement such as 'octile' or 'king'"
    raise MazeError(
        f"{role} has shape {shape}, but a grid for each of {_name_moves(moves)} "
        f"would be {expected}{advice}"
    )


def check_move_count(directions: Directions, movement: Movement) -> None:
    """Raise unless a movement has the moves that some directions were given for."""
    moves = list_moves(movement, directions.ndim)
    if len(moves) != directions.move_count:
        role = "exits" if directions.closed else "move_costs"
        raise MazeError(
            f"this map has {role} for {directions.move_count} moves, "
            f"but that movement has {_name_moves(moves)}"
        )


def _name_moves(moves: tuple[Move, ...]) -> str:
    names = ", ".join(move.name.strip("()") for move in moves)
    return f"the {len(moves)} moves ({names})" if len(moves) <= 8 else f"the {len(moves)} moves"
