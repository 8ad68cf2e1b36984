"""Placing the start and goal: by option, else as the file says, else in the corners."""

import re
from typing import NamedTuple

import numpy as np

from mazevec.formats.legend import FLAGS, Legend
from mazevec.formats.options import Options
from mazevec.formats.stream import Fault
from mazevec.model.arguments import Cell
from mazevec.model.ends import is_on_wall, to_places
from mazevec.model.grid import Grid
from mazevec.model.maze import Maze, maze_on

_END = r"start|goal|(?<!leg)end|exit|entr|source|target|from|begin|finish|dest|src|dst"
_END_NAME = re.compile(rf"{_END}|^to$|^[sg][xyrc]?$", re.IGNORECASE)
_END_GIVEN = re.compile(rf"\b({_END})\w*\b.*\d\D+\d", re.IGNORECASE)


def names_an_end(key: str) -> bool:
    """Say whether something stored beside a grid is called as a start or goal might be."""
    return bool(_END_NAME.search(key))


def gives_an_end(title: str) -> bool:
    """Say whether a title seems to give coordinates, which the corners must not replace."""
    return bool(_END_GIVEN.search(title[:400]))


class Mark(NamedTuple):
    """An end as the file gives it. Coordinates have an empty symbol."""

    role: str
    cell: Cell
    symbol: str = ""
    line: int | None = None


def place_ends(
    grid: Grid, marks: list[Mark], options: Options, name: str, *, corners: bool
) -> Maze:
    """Make the maze. If `corners` allows, they stand in for the ends where nothing is marked."""
    legend = Legend.of(options) if marks else None
    by_corner = corners and not marks and options.start_mark is None and options.goal_mark is None
    corner = {"start": (0, 0), "goal": (grid.rows - 1, grid.cols - 1)}
    ends = []
    for role, given in (("start", options.start), ("goal", options.goal)):
        mark = _only_mark([mark for mark in marks if mark.role == role], given is not None)
        if given is not None:
            ends.append(given)
        elif mark is not None:
            ends.append(mark.cell)
        elif not by_corner:
            raise Fault(
                f"the maze has no {role}: mark it with {role[0].upper()}, "
                f"name its symbol with {FLAGS[role]}, or give --{role} ROW,COL"
            )
        elif is_on_wall(grid, 0, to_places(np.array([corner[role]]), grid.shape))[0]:
            raise Fault(
                f"the {role} would be the corner {corner[role]}, which is a wall; give "
                f"--{role} ROW,COL, or --wall 0 if 0 is the wall and 1 is open"
            )
        else:
            ends.append(corner[role])
    if legend is not None:
        _check_pair([mark for mark in marks if mark.symbol not in ("", *legend.declared)])
    return maze_on(grid, ends[0], ends[1], name)


def _only_mark(marks: list[Mark], overridden: bool) -> Mark | None:
    # An option settles several S or G. Several of another letter are more likely terrain.
    if overridden and all(mark.symbol in ("", "S", "s", "G", "g") for mark in marks):
        return None
    for mark in marks:
        if mark.cell != marks[0].cell:
            first, second = (
                f"{m.symbol!r} at {m.cell}".removeprefix("'' ") for m in (marks[0], mark)
            )
            raise Fault(
                f"more than one {mark.role}: {first} and {second}; keep one, or say what the "
                f"symbols mean with {FLAGS[mark.role]}, --wall and --open",
                mark.line,
            )
    return marks[0] if marks else None


def _check_pair(marks: list[Mark]) -> None:
    """S goes with G or E, and A with B. In another pair, one letter may be something else."""
    letters = {mark.symbol.upper() for mark in marks}
    if letters & {"A", "B"} and letters - {"A", "B"}:
        raise Fault(
            f"the marks {' and '.join(sorted(letters))} are not a pair (S and G, S and E, or A "
            "and B); name the ends with --start-mark and --goal-mark",
            marks[-1].line,
        )
