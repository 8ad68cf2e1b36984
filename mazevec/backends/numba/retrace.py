"""Reading a path out of the stamps that two waves left, from where they met to both ends."""

from mazevec.backends.numba.jit import helper, inline
from mazevec.backends.numba.spread import CELL, HALF, Cells, distance_of
from mazevec.backends.numba.words import U, Word, choose, signed
from mazevec.model.solution import Path

_LEG = 32  # steps between looks at whether the way runs straight

# A walker is the index of its cell, that cell's stamp, its row in the path, and its steps to go.
Walker = tuple[int, int, int, int]


@inline
def _turn(stamps: Cells, width: int, path: Path, walker: Walker, direction: int) -> Walker:
    """Step to the neighbour that the same wave reached one step sooner.

    A stamp is four times a distance, and a byte keeps its low bits, so that neighbour's is 4 less,
    modulo 256. Which neighbour it is cannot be predicted, so it is chosen without a branch.
    """
    at, stamp, place, left = walker
    stamp, place = (stamp - 4) & 255, place + direction
    near = choose(stamps[U(at + 1)] == stamp, at + 1, at - 1)
    near = choose(stamps[U(at - width)] == stamp, at - width, near)
    near = choose(stamps[U(at + width)] == stamp, at + width, near)
    row = signed((near - 0.5) * (1 / width))  # (near - 1) // width, exactly and far quicker
    path[U(place), 0], path[U(place), 1] = row - 1, near - 1 - row * width
    return near, stamp, place, left - 1


@inline
def _run(stamps: Cells, width: int, path: Path, walker: Walker, direction: int) -> Walker:
    """Go straight on for as long as the stamps do. No step waits for the one before."""
    at, stamp, place, left = walker
    row, col = signed(path[place, 0]), signed(path[place, 1])
    down, right = row - path[place - direction, 0], col - path[place - direction, 1]
    move = down * width + right
    while left and stamps[U(at + move)] == (stamp - 4) & 255:
        at, stamp, place, left = at + move, (stamp - 4) & 255, place + direction, left - 1
        row, col = row + down, col + right
        path[U(place), 0], path[U(place), 1] = row, col
    return at, stamp, place, left


@helper
def retrace(stamps: Cells, width: int, from_start: Word, from_goal: Word, path: Path) -> None:
    """Fill `path`, given each wave's entry for the cell where they met.

    A step must wait for the one before, so the two halves are walked side by side.
    """
    at, middle = signed(from_start & CELL), distance_of(from_start)
    path[middle, 0], path[middle, 1] = (at - 1) // width - 1, (at - 1) % width
    back = at, signed(from_start >> HALF), middle, middle
    forth = at, signed(from_goal >> HALF), middle, distance_of(from_goal)
    while back[3] or forth[3]:
        for _ in range(_LEG):
            if back[3]:
                back = _turn(stamps, width, path, back, -1)
            if forth[3]:
                forth = _turn(stamps, width, path, forth, 1)
        if back[3]:
            back = _run(stamps, width, path, back, -1)
        if forth[3]:
            forth = _run(stamps, width, path, forth, 1)
