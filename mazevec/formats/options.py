"""The options that all readers share."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias, TypedDict

import numpy as np

from mazevec.errors import MazeError
from mazevec.model.arguments import Cell, as_cell, as_count, check_choice
from mazevec.model.faces import FACES, Faces, name_axis
from mazevec.model.grid import Rules
from mazevec.model.movement import STRAIGHT, Movement, as_movement
from mazevec.model.spacing import Spacing, as_sides, as_spacing, check_movement
from mazevec.model.wrap import AXIS_NAMES, Wrap, as_wrap

HEADERLESS = ("grid", "several", "table")  # the layouts of text that have no header
_TEXT_FORMATS = ("text", "judge", *HEADERLESS, "brackets", "raster", "xyz", "map", "scen")
FORMATS = (*_TEXT_FORMATS, "npy", "npz", "picture")
MARGINS = ("open", "closed")
FILE = "file"  # the value of `spacing` that means "the cell size that the file states"
ALL = "all"  # the value of `wrap` that means every axis that a grid has
_SYMBOL_OPTIONS = ("wall", "open", "start_mark", "goal_mark")

Symbols: TypeAlias = str | float | Iterable[str | float]


class ReadKeywords(TypedDict, total=False):
    """The keywords of `read`, `read_all`, `read_map`, `parse`, `solve_many` and `compare`."""

    format: str | None
    start: Cell | str | None
    goal: Cell | str | None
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
    wrap: bool | str | Sequence[bool] | Sequence[str] | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Options:
    """`ReadKeywords`, checked and normalized. None means that an option was not given.

    Here `start` and `goal` always count from 0: `one_based` has been applied to them. Either may
    instead be the name of a face.
    """

    format: str | None = None
    start: Cell | str | None = None
    goal: Cell | str | None = None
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
    wrap: Any = None  # "all", names such as "rows,cols", False, or a flag for each axis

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
        if self.wrap is not None:
            object.__setattr__(self, "wrap", _normalize_wrap(self.wrap))
        for role in ("start", "goal"):
            given = getattr(self, role)
            if isinstance(given, str):
                object.__setattr__(self, role, self._as_face(given, role))
            elif given is not None:
                in_volume = hasattr(given, "__len__") and len(given) == 3
                cell = as_cell(given, role, 3 if in_volume else 2)
                object.__setattr__(self, role, tuple(at - self.index_base for at in cell))

    def _as_face(self, given: str, role: str) -> str:
        face = given.strip().lower()
        if face not in FACES:
            raise MazeError(
                f"the {role} is a cell of integers or one of the faces {', '.join(FACES)}, "
                f"not {given!r}"
            )
        if name_axis(face) in self._list_wrapped_axes():
            raise MazeError(
                f"the {role} is the {face} face, but the {name_axis(face)} wrap, so there is no "
                "such face; wrap only the other axes"
            )
        return face

    def _list_wrapped_axes(self) -> Sequence[str]:
        if isinstance(self.wrap, str):
            return AXIS_NAMES if self.wrap == ALL else self.wrap.split(",")
        flags = self.wrap or ()
        return [name for name, wraps in zip(AXIS_NAMES[::-1], flags[::-1], strict=False) if wraps]

    def find_wrap(self, ndim: int) -> Wrap | None:
        """Return whether each axis of a grid is periodic, or None if none is."""
        if not isinstance(self.wrap, str):
            return as_wrap(self.wrap, ndim)
        if ndim == 2 and "floors" in self.wrap:
            raise MazeError(
                "a flat grid has no floors to wrap; wrap rows or cols, "
                "or read a volume with --ndim 3"
            )
        return tuple(name in self._list_wrapped_axes() for name in AXIS_NAMES[-ndim:])

    @property
    def faces(self) -> Faces:
        """The start and the goal where they are faces, and otherwise None."""
        start = self.start if isinstance(self.start, str) else None
        goal = self.goal if isinstance(self.goal, str) else None
        return start, goal

    @property
    def uses_edges(self) -> bool:
        """Whether the answer depends on exactly where the grid ends, as a face or a seam does."""
        return any(self.faces) or bool(self.wrap)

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
        has_one_size = self.spacing == FILE or len(set(self.spacing or ())) == 1  # or it may have
        return Rules(
            ndim,
            movement.diagonal,
            movement.corners,
            weighted=bool(self.as_costs),
            spaced=self.is_spaced,
            periodic=bool(self.wrap),
            uniform=self.is_spaced and has_one_size and not self.as_costs,
        )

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


def _normalize_wrap(given: Any) -> str | bool | Wrap:
    """Return `Options.wrap`, in which the same axes have the same form, whatever their order.

    >>> _normalize_wrap(["cols", "Rows"]), _normalize_wrap(True), _normalize_wrap([False, True])
    ('rows,cols', 'all', (False, True))
    """
    items = list(given) if np.iterable(given) and not isinstance(given, str) else [given]
    if not items:
        return False
    if not all(isinstance(item, str) for item in items):
        flags = as_wrap(given, 3 if len(items) == 3 else 2)
        if flags is None:
            return False
        return flags if len(items) > 1 else ALL
    names = set(re.split(r"[,\s]+", ",".join(items).lower().strip(", ")))
    if unknown := sorted(names - {*AXIS_NAMES, ALL}):
        raise MazeError(f"wrap takes rows, cols, floors or all, not {unknown[0]!r}")
    return ALL if ALL in names else ",".join(name for name in AXIS_NAMES if name in names)


def _as_symbol(item: object) -> str:
    if not isinstance(item, str) and np.iterable(item):
        raise MazeError(f"a list of symbols holds strings and numbers, not {item!r}")
    return str(item)
