"""Which moves there are, and what they cost. Only `list_moves` and `move_cost` define that."""

import functools
import itertools
import math
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mazevec.errors import MazeError
from mazevec.model.arguments import Cell, check_choice

CORNERS = ("avoid", "touch", "cut")
PAYMENTS = ("entered", "mean")

# By the number of axes, the integer that stands for a length of 1. Searches multiply euclidean
# lengths by it and round them, so that sums are exact up to 2⁵³. Then equally long paths tie
# exactly, and every search gives the same cost. The first number comes from the continued fraction
# of √2, and gives an error of 2e-19. The second suits √3 as well, with an error of 4e-15.
WHOLE_LENGTHS = {2: 1311738121, 3: 1580818405}

_LETTERS = ("FB", "UD", "LR")  # for each axis of a volume: toward 0, and away from it


@dataclass(frozen=True, slots=True)
class Movement:
    """The rules of moving on a map.

    Attributes:
        diagonal: None for straight moves only. Otherwise a diagonal's length: "unit" is 1, and
            "euclidean" is √2, or √3 across three axes.
        corners: A diagonal needs the cells beside it all open ("avoid"), one of the two open
            ("touch", in two dimensions only), or neither ("cut").
        pay: A move costs its length times the cost of the cell "entered", or times the "mean" of
            its two cells' costs.

    Three movements have names, accepted wherever a `Movement` is: "straight" is `Movement()`,
    "octile" is `Movement("euclidean")`, and "king" is `Movement("unit", corners="cut")`.
    """

    diagonal: Literal["unit", "euclidean"] | None = None
    _: KW_ONLY
    corners: Literal["avoid", "touch", "cut"] = "avoid"
    pay: Literal["entered", "mean"] = "entered"

    def __post_init__(self) -> None:
        check_choice(self.diagonal, "diagonal", (None, "unit", "euclidean"))
        check_choice(self.corners, "corners", CORNERS)
        check_choice(self.pay, "pay", PAYMENTS)


STRAIGHT = Movement()
MOVEMENTS = {
    "straight": STRAIGHT,
    "octile": Movement("euclidean"),
    "king": Movement("unit", corners="cut"),
}


def as_movement(value: Movement | str, ndim: int = 2) -> Movement:
    """Return the movement that `value` is or names. Raise unless it is valid for `ndim` axes."""
    if not isinstance(value, Movement):
        if not (isinstance(value, str) and value in MOVEMENTS):
            raise MazeError(
                f"unknown movement {value!r}; give a Movement, or one of {', '.join(MOVEMENTS)}"
            )
        return MOVEMENTS[value]
    if ndim == 3 and value.diagonal and value.corners == "touch":
        raise MazeError("corners 'touch' is for two dimensions; in a volume use 'avoid' or 'cut'")
    return value


class Move(NamedTuple):
    """One move. It is allowed if it ends on an open cell, and `needed` of `beside` are open."""

    name: str  # as it is written in `Solution.moves`
    delta: Cell
    length: float
    beside: tuple[Cell, ...]  # the cells that a diagonal passes, relative to its first cell
    needed: int

    def scaled_length(self, scale: int) -> float:
        """Return the length in units of 1 / `scale`: a whole number, unless the scale is 1."""
        return self.length if scale == 1 else float(round(self.length * scale))


def move_cost(length: Any, left: Any, entered: Any, pay: str) -> Any:
    """Return what a move costs, given the costs of the cell that it leaves and the one it enters.

    It takes numbers, or arrays for many moves at once. The core rounds in the same order.

    >>> move_cost(2.0, 1.0, 4.0, "entered"), move_cost(2.0, 1.0, 4.0, "mean")
    (8.0, 5.0)
    """
    if pay == "mean":
        return length * ((left + entered) / 2)
    return length * entered


@functools.lru_cache(256)
def list_moves(
    movement: Movement, ndim: int, spacing: tuple[float, ...] | None = None
) -> tuple[Move, ...]:
    """Return the moves: straight ones first, axis by axis, and then the diagonals.

    >>> [move.name for move in list_moves(MOVEMENTS["octile"], 2)]
    ['U', 'D', 'L', 'R', '(UL)', '(UR)', '(DL)', '(DR)']
    >>> list_moves(MOVEMENTS["octile"], 2)[-1]
    Move(name='(DR)', delta=(1, 1), length=1.4142135623730951, beside=((0, 1), (1, 0)), needed=2)
    """
    moves = []
    for count in range(1, ndim + 1 if movement.diagonal else 2):
        for axes in itertools.combinations(range(ndim), count):
            square = 0.0
            for side in (spacing[axis] if spacing else 1.0 for axis in axes):
                square += side * side  # in this order, as the core rounds it
            length = 1.0 if movement.diagonal == "unit" else math.sqrt(square)
            for signs in itertools.product((-1, 1), repeat=count):
                delta = tuple(signs[axes.index(a)] if a in axes else 0 for a in range(ndim))
                box = list(itertools.product(*((0, side) if side else (0,) for side in delta)))
                beside = () if movement.corners == "cut" else tuple(box[1:-1])
                needed = min(len(beside), 1) if movement.corners == "touch" else len(beside)
                moves.append(Move(_name(delta), delta, length, beside, needed))
    return tuple(moves)


def move_offsets(movement: Movement | str = "straight", ndim: int = 2) -> NDArray[np.int64]:
    """Return what each of the M moves adds to a cell, as an array (M, ndim).

    This is the order of the moves in `exits`, `move_costs` and `best_moves`.

    >>> move_offsets().tolist()  # up, down, left and right
    [[-1, 0], [1, 0], [0, -1], [0, 1]]
    """
    check_choice(ndim, "ndim", (2, 3))
    moves = list_moves(as_movement(movement, ndim), ndim)
    return np.array([move.delta for move in moves], np.int64)


def _name(delta: Cell) -> str:
    pairs = zip(_LETTERS[-len(delta) :], delta, strict=True)
    letters = "".join(pair[side > 0] for pair, side in pairs if side)
    return letters if len(letters) == 1 else f"({letters})"
