"""What a user can tell the readers."""

from dataclasses import dataclass
from typing import TypeAlias, TypedDict

from mazevec.errors import MazeError
from mazevec.model.arguments import Cell, as_cell, as_count

FORMATS = ("text", "judge", "grid", "several", "brackets", "npy", "npz", "picture", "map", "scen")
MARGINS = ("open", "closed")

Symbol: TypeAlias = str | int | float


class ReadKeywords(TypedDict, total=False):
    """The keywords of `read`, `read_all`, `parse`, `solve_many` and `compare`."""

    format: str | None
    start: Cell | None
    goal: Cell | None
    one_based: bool | None
    wall: Symbol | None
    open: Symbol | None
    start_mark: Symbol | None
    goal_mark: Symbol | None
    key: str | None
    cell_size: int | None
    margin: str | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Options:
    """`ReadKeywords`, checked. Here the ends count from 0, whatever `one_based` says."""

    format: str | None = None
    start: Cell | None = None
    goal: Cell | None = None
    one_based: bool | None = None
    wall: Symbol | None = None
    open: Symbol | None = None
    start_mark: Symbol | None = None
    goal_mark: Symbol | None = None
    key: str | None = None
    cell_size: int | None = None
    margin: str | None = None

    def __post_init__(self) -> None:
        if self.format is not None and self.format not in FORMATS:
            raise MazeError(f"unknown format {self.format!r}; choose from {', '.join(FORMATS)}")
        if self.margin not in (None, *MARGINS):
            raise MazeError(f"margin must be 'open' or 'closed', not {self.margin!r}")
        if self.cell_size is not None:
            as_count(self.cell_size, "the cell size", 1)
        for role in ("start", "goal"):
            if (given := getattr(self, role)) is not None:
                object.__setattr__(self, role, self.from_zero(as_cell(given, role)))

    def from_zero(self, cell: Cell) -> Cell:
        """Return a cell that the user wrote, counted from 0."""
        return (cell[0] - 1, cell[1] - 1) if self.one_based else cell

    @property
    def has_ends(self) -> bool:
        return self.start is not None and self.goal is not None
