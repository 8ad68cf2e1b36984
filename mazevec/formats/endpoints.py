"""Choosing the start and the goal. An option overrides the file's marks and coordinates."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from mazevec.formats.errors import CellError
from mazevec.formats.legend import FLAGS, Legend
from mazevec.formats.options import Options
from mazevec.model.arguments import as_cell
from mazevec.model.endpoints import Indices
from mazevec.model.faces import check_face

_WORDS = r"start|goal|(?<!leg)end|exit|entr|source|target|from|begin|finish|dest|src|dst"
_ENDPOINT_NAME = re.compile(rf"{_WORDS}|^to$|^[sg][xyrc]?$", re.IGNORECASE)
_WORD_AND_TWO_NUMBERS = re.compile(rf"\b({_WORDS})\w*\b.*\d\D+\d", re.IGNORECASE)


def is_endpoint_name(key: str) -> bool:
    """Return whether the name of an array or of a JSON member suggests a start or a goal."""
    return bool(_ENDPOINT_NAME.search(key))


def mentions_endpoint(title: str) -> bool:
    """Return whether a title seems to give coordinates. If so, the corners are no safe default."""
    return bool(_WORD_AND_TWO_NUMBERS.search(title[:400]))


def endpoint_advice(ndim: int = 2, roles: Iterable[str] = ("start", "goal")) -> str:
    """Return the part of an error message that asks for `--start` and `--goal`."""
    cell = "FLOOR,ROW,COL" if ndim == 3 else "ROW,COL"
    return "give " + " and ".join(f"--{role} {cell}" for role in roles)


class Mark(NamedTuple):
    """A start or a goal that the file gives, K times in each grid."""

    role: str  # "start" or "goal"
    cells: Indices  # (grids, K, ndim)
    symbol: str = ""  # empty if the file gives coordinates


def choose_endpoint(role: str, marks: list[Mark], options: Options, ndim: int) -> Indices | None:
    """Return each grid's start or goal, shaped as `Mark.cells`, or None if there is none.

    K is 1, except for the goals under `--nearest`. The coordinates of a face are all -1.
    """
    marks = [mark for mark in marks if mark.role == role]
    option = getattr(options, role)
    if option is not None:
        # An option overrides any number of S or G. Several of another letter, such as B or E, are
        # more likely a kind of terrain, so they are still an error.
        if any(mark.symbol not in ("", "S", "s", "G", "g") for mark in marks):
            _check_unique(role, marks, _join_cells(marks))
        if isinstance(option, str):
            check_face(option, ndim)
            return np.full((1, 1, ndim), -1)
        return np.array([[as_cell(option, role, ndim)]], np.int64)
    if not marks:
        return None
    cells = _join_cells(marks)
    if role == "goal" and options.nearest:
        return cells
    _check_unique(role, marks, cells)
    return cells[:, :1]


def _join_cells(marks: list[Mark]) -> Indices:
    if len(marks) == 1:
        return marks[0].cells
    return np.hstack([mark.cells for mark in marks])


def _check_unique(role: str, marks: list[Mark], cells: Indices) -> None:
    """Raise if the marks, whose joined cells are `cells`, give more than one cell in a grid."""
    if cells.shape[1] <= 1:
        return
    differs = (cells != cells[:, :1]).any(axis=(0, 2))
    if not differs.any():
        return
    symbols = [mark.symbol for mark in marks for _ in range(mark.cells.shape[1])]

    def describe(index: int) -> str:
        where = f"at {tuple(cells[0, index].tolist())}"
        return f"{symbols[index]!r} {where}" if symbols[index] else where

    second = int(differs.argmax())
    advice = "keep one, give --nearest," if role == "goal" else "keep one,"
    raise CellError(
        f"more than one {role}: {describe(0)} and {describe(second)}; {advice} "
        f"or say what the symbols mean with {FLAGS[role]}, --wall and --open",
        (0, *cells[0, second]),
    )


def check_mark_pair(marks: list[Mark], legend: Legend) -> None:
    """S goes with G or E, and A with B. In any other pair, one letter may mean something else."""
    defaults = [mark for mark in marks if mark.symbol and mark.symbol not in legend.declared]
    letters = {mark.symbol.upper() for mark in defaults}
    if letters & {"A", "B"} and letters - {"A", "B"}:
        raise CellError(
            f"the marks {' and '.join(sorted(letters))} are not a pair (S and G, S and E, or A "
            "and B); name the endpoints with --start-mark and --goal-mark",
            (0, *defaults[-1].cells[0, 0]),
        )
