"""Choosing the start and goal: by option, else as the file says, else in the corners."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from mazevec.formats.legend import FLAGS, BadCell, Legend
from mazevec.formats.options import Options
from mazevec.model.arguments import as_cell
from mazevec.model.endpoints import Indices

_END = r"start|goal|(?<!leg)end|exit|entr|source|target|from|begin|finish|dest|src|dst"
_END_NAME = re.compile(rf"{_END}|^to$|^[sg][xyrc]?$", re.IGNORECASE)
_END_GIVEN = re.compile(rf"\b({_END})\w*\b.*\d\D+\d", re.IGNORECASE)


def names_an_end(key: str) -> bool:
    """Say whether something stored beside a grid is called as a start or goal might be."""
    return bool(_END_NAME.search(key))


def gives_an_end(title: str) -> bool:
    """Say whether a title seems to give coordinates, which the corners must not replace."""
    return bool(_END_GIVEN.search(title[:400]))


def ask_for_ends(ndim: int = 2, roles: Iterable[str] = ("start", "goal")) -> str:
    cell = "FLOOR," * (ndim - 2) + "ROW,COL"
    return "give " + " and ".join(f"--{role} {cell}" for role in roles)


class Mark(NamedTuple):
    """An end as the file gives it, K times in each grid. Coordinates have an empty symbol."""

    role: str
    cells: Indices  # (grids, K, ndim)
    symbol: str = ""


def choose_end(role: str, marks: list[Mark], options: Options, ndim: int) -> Indices | None:
    """Return one end of each grid as `Mark.cells`. K is 1, unless the nearest goal is wanted."""
    marks, given = [mark for mark in marks if mark.role == role], getattr(options, role)
    # An option settles several S or G. Several of another letter are more likely terrain.
    if given is None or any(mark.symbol not in ("", "S", "s", "G", "g") for mark in marks):
        if not marks:
            return None
        cells = np.hstack([mark.cells for mark in marks]) if marks[1:] else marks[0].cells
        if role == "goal" and options.nearest and given is None:
            return cells
        if cells.shape[1] > 1 and (differs := (cells != cells[:, :1]).any(axis=(0, 2))).any():
            symbols = [mark.symbol for mark in marks for _ in range(mark.cells.shape[1])]
            one, other = (
                f"{symbols[k]!r} at {tuple(cells[0, k].tolist())}".removeprefix("'' ")
                for k in (0, differs.argmax())
            )
            raise BadCell(
                f"more than one {role}: {one} and {other}; keep one, "
                f"{'give --nearest, ' * (role == 'goal')}or say what the symbols mean with "
                f"{FLAGS[role]}, --wall and --open",
                (0, *cells[0, differs.argmax()]),
            )
        if given is None:
            return cells[:, :1]
    return np.array([[as_cell(given, role, ndim)]], np.int64)


def check_pair(marks: list[Mark], legend: Legend) -> None:
    """S goes with G or E, and A with B. In another pair, one letter may be something else."""
    usual = [mark for mark in marks if mark.symbol and mark.symbol not in legend.declared]
    letters = {mark.symbol.upper() for mark in usual}
    if letters & {"A", "B"} and letters - {"A", "B"}:
        raise BadCell(
            f"the marks {' and '.join(sorted(letters))} are not a pair (S and G, S and E, or A "
            "and B); name the ends with --start-mark and --goal-mark",
            (0, *usual[-1].cells[0, 0]),
        )
