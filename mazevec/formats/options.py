"""The options that all readers share."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias, TypedDict

import numpy as np

from mazevec.errors import MazeError
from mazevec.model.arguments import Cell, as_cell, as_count, check_choice
from mazevec.model.grid import Rules
from mazevec.model.movement import STRAIGHT, Movement, as_movement
from mazevec.model.spacing import Spacing, as_sides, as_spacing, check_movement

HEADERLESS = ("grid", "several", "table")  # the layouts of text that have no header
_TEXT_FORMATS = ("text", "judge", *HEADERLESS, "brackets", "raster", "xyz", "map", "scen")
FORMATS = (*_TEXT_FORMATS, "npy", "npz", "picture")
MARGINS = ("open", "closed")
FILE = "file"  # the value of `spacing` that means "the cell size that the file states"
_SYMBOL_OPTIONS = ("wall", "open", "start_mark", "goal_mark")

Symbols: TypeAlias = str | float | Iterable[str | float]


class ReadKeywords(TypedDict, total=False):
    """The keywords of `read`, `read_all`, `read_map`, `parse`, `solve_many` and `compare`."""

    format: str | None
    start: Cell | None
    goal: Cell | None
    one_based: bool | None
    wall: Symbols | None
    open: Symbols | None
    start_mark: Symbols | None
    goal_mark: Symbols | None
    key: str | None
    cell_size: int | None
    margin: str | None
    movement: Movement | str | None
    corners: str | None
    pay: str | None
    as_costs: bool | None
    ndim: int | None
    nearest: bool | None
    spacing: float | Sequence[float] | str | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Options:
    """`ReadKeywords`, checked and normalized. None means that an option was not given.

    Here `start` and `goal` always count from 0: `one_based` has been applied to them.
    """

    format: str | None = None
    start: Cell | None = None
    goal: Cell | None = None
    one_based: bool | None = None
    wall: Symbols | None = None
    open: Symbols | None = None
    start_mark: Symbols | None = None
    goal_mark: Symbols | None = None
    key: str | None = None
    cell_size: int | None = None
    margin: str | None = None
    movement: Movement | str | None = None
    corners: str | None = None
    pay: str | None = None
    as_costs: bool | None = None
    ndim: int | None = None
    nearest: bool | None = None
    spacing: Any = None  # "file", or a tuple of one to three floats

    def __post_init__(self) -> None:
        if self.format is not None and self.format not in FORMATS:
            raise MazeError(f"unknown format {self.format!r}; choose from {', '.join(FORMATS)}")
        if self.margin not in (None, *MARGINS):
            raise MazeError(f"margin must be 'open' or 'closed', not {self.margin!r}")
        if self.cell_size is not None:
            as_count(self.cell_size, "the cell size", 1)
        check_choice(2 if self.ndim is None else self.ndim, "ndim", (2, 3))
        self.find_movement(self.ndim or 2)  # raises if the movement is invalid
        self._normalize()

    def _normalize(self) -> None:
        """Give each value its standard form. The class is frozen, hence `object.__setattr__`."""
        is_from_file = isinstance(self.spacing, str) and self.spacing == FILE
        if self.spacing is not None and not is_from_file:
            object.__setattr__(self, "spacing", as_sides(self.spacing))
            if self.is_spaced:
                check_movement(self.find_movement(2))
        for flag in ("as_costs", "nearest"):
            object.__setattr__(self, flag, True if getattr(self, flag) else None)
        for name in _SYMBOL_OPTIONS:
            given = getattr(self, name)
            if not isinstance(given, str) and np.iterable(given):
                object.__setattr__(self, name, tuple(map(_as_symbol, given)))
        for role in ("start", "goal"):
            given = getattr(self, role)
            if given is not None:
                in_volume = hasattr(given, "__len__") and len(given) == 3
                cell = as_cell(given, role, 3 if in_volume else 2)
                object.__setattr__(self, role, tuple(at - self.index_base for at in cell))

    @property
    def index_base(self) -> int:
        """The number that the user's and the file's coordinates count from."""
        return 1 if self.one_based else 0

    @property
    def is_spaced(self) -> bool:
        """Whether cells may have a size other than 1."""
        return self.spacing is not None and set(self.spacing) != {1}

    def find_spacing(self, ndim: int, stated: Spacing | None = None) -> Spacing | None:
        """Return the spacing of a grid, given the cell size that its file states."""
        if self.spacing != FILE:
            return as_spacing(self.spacing, ndim)
        if stated is None or len(stated) != ndim:
            missing = "no cell size" if stated is None else "no size between floors"
            example = "20,30" if ndim == 2 else "40,4,4"
            raise MazeError(f"it states {missing}; give the numbers, as in --spacing {example}")
        return as_spacing(stated, ndim)

    @property
    def has_endpoints(self) -> bool:
        return self.start is not None and self.goal is not None

    @property
    def symbols(self) -> list[tuple[str, ...] | None]:
        """The values of `wall`, `open`, `start_mark` and `goal_mark`, as tuples of strings."""
        given = (getattr(self, name) for name in _SYMBOL_OPTIONS)
        return [s if s is None or isinstance(s, tuple) else (str(s),) for s in given]

    def find_movement(self, ndim: int) -> Movement:
        """Return the movement, with `corners` and `pay` applied to it."""
        movement = STRAIGHT if self.movement is None else as_movement(self.movement)
        if self.corners is not None or self.pay is not None:
            given: dict[str, Any] = {"corners": self.corners, "pay": self.pay}
            movement = replace(movement, **{k: v for k, v in given.items() if v is not None})
        return as_movement(movement, ndim)

    def find_rules(self) -> Rules:
        """Return the rules that these options ask for, before any file is read."""
        ndim = self.ndim or 2
        movement = self.find_movement(ndim)
        rules = Rules(
            ndim, movement.diagonal, movement.corners, bool(self.as_costs), self.is_spaced
        )
        has_one_size = self.spacing == FILE or len(set(self.spacing or ())) == 1  # or it may have
        return rules._replace(uniform=self.is_spaced and has_one_size and not self.as_costs)

    def note_unapplied(self, applied: Collection[str]) -> list[str]:
        """Return a note on each option that was given, but had no meaning for any input."""
        unused = [
            name
            for name in self.__slots__
            if name not in applied and getattr(self, name) is not None
        ]
        if self.one_based is False:
            unused = [name.replace("one_based", "zero_based") for name in unused]
        return [f"--{name.replace('_', '-')} applied to none of the inputs" for name in unused]


def _as_symbol(item: object) -> str:
    if not isinstance(item, str) and np.iterable(item):
        raise MazeError(f"a list of symbols holds strings and numbers, not {item!r}")
    return str(item)
