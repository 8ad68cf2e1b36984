"""Raw cells and ends, as a reader found them, and their way to mazes."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from mazevec.errors import MazeError
from mazevec.formats.endpoints import Mark, ask_for_ends, check_pair, choose_end
from mazevec.formats.errors import READ_ERRORS, ParseError, locate
from mazevec.formats.legend import FLAGS, BadCell, Ground, Legend, classify, name_bad_costs
from mazevec.formats.options import Options
from mazevec.formats.series import Bulk, FindNearest, Series, Source
from mazevec.model.endpoints import Indices, locate_endpoint
from mazevec.model.grid import Grid, pack
from mazevec.model.masks import Mask, check_shape
from mazevec.model.maze import Maze, maze_on
from mazevec.model.spacing import check_movement, name_spacing

_RANGE_CELLS = 1 << 22  # of a stack, read at a time


@dataclass
class Drawing(Series):
    """One grid or more, of one shape. Nothing is classified until it is asked for."""

    cells: Any  # an array, or one that is still in its file, whose first axis counts the grids
    name: str
    options: Options
    find_nearest: FindNearest
    legend: Legend
    stated: Mapping[str, Indices] = field(default_factory=dict)  # ends, as `Mark.cells`
    corners: bool = True  # whether they may stand in for the ends of a grid of numbers
    lines: Indices | None = None  # in text, the line of each row: (grids, rows)
    stand_ins: Mapping[str, str] | None = None  # this and the next two are for `classify`
    costs: NDArray[Any] | None = None
    nodata: Mask | None = None
    spacing: tuple[float, ...] | None = None  # a cell's size along the last axes, if it is stated
    first: int | None = None  # in a stack, the number of the first grid
    needs_start: bool = True

    def __len__(self) -> int:
        return int(self.cells.shape[0])

    @property
    def grid_cells(self) -> int:  # type: ignore[override]
        return math.prod(self.cells.shape[1:])

    @property
    def is_bulk(self) -> bool:  # type: ignore[override]
        return self.first is not None

    def cut(self, begin: int, end: int) -> Self:
        if begin == 0 and end >= len(self):
            return self
        return replace(
            self,
            cells=self.cells[begin:end],
            stated={role: cells[begin:end] for role, cells in self.stated.items()},
            lines=None if self.lines is None else self.lines[begin:end],
            nodata=None if self.nodata is None else self.nodata[begin:end],
            first=None if self.first is None else self.first + begin,
        )

    def __iter__(self) -> Iterator[Maze | MazeError]:
        count, step = len(self), max(1, _RANGE_CELLS // self.grid_cells)
        if count <= step:
            try:
                ground = self._classify()
                starts, goals, by_corner = self._find_ends(ground)
            except READ_ERRORS as error:
                if count == 1:
                    yield self._locate(error, 0)
                    return
                step = max(1, count // 16)  # close in on the grid that is to blame
            else:
                for at in range(count):
                    try:
                        yield self._make_maze(ground, at, starts[at], goals[at], by_corner)
                    except READ_ERRORS as error:
                        yield self._locate(error, at)
                return
        for begin in range(0, count, step):
            yield from self.cut(begin, begin + step)

    def bulks(self) -> Iterator[Bulk]:
        try:
            ground = self._classify()
            starts, goals, _ = self._find_ends(ground)
            grid = self._pack(ground, slice(None))
        except READ_ERRORS:  # one by one, each grid gets an error of its own
            return
        if goals.shape[1] == 1:
            yield Bulk(np.arange(len(self)), grid, np.hstack([starts[:, 0], goals[:, 0]]))

    def maps(self) -> Iterator[Grid]:
        try:
            lone = len(self) == 1 and self.first is None
            yield self._pack(self._classify(), 0 if lone else slice(None))
        except READ_ERRORS as error:
            raise self._locate(error, None) from None

    def _classify(self) -> Ground:
        every_mark = len(self) > 1 or bool(self.options.nearest)
        cells = np.asarray(self.cells)
        return classify(cells, self.legend, self.stand_ins, self.costs, every_mark, self.nodata)

    def _pack(self, ground: Ground, at: int | slice) -> Grid:
        ndim, costs = ground.walls.ndim - 1, None if ground.costs is None else ground.costs[at]
        movement = self.options.find_movement(ndim)
        if spacing := self.options.find_spacing(ndim, self.spacing):
            check_movement(movement)
        try:
            return pack(ground.walls[at], costs, ndim=ndim, movement=movement, spacing=spacing)
        except MazeError as error:
            assert costs is not None  # nothing else can be wrong here
            raise ParseError(
                f"{error}{name_bad_costs(costs, ground.walls[at], self.legend)}"
            ) from None

    def _find_ends(self, ground: Ground) -> tuple[Indices, Indices, bool]:
        """Return the starts and goals as `Mark.cells`, and whether the corners stood in."""
        (count, *shape), options = self.cells.shape, self.options
        marks = [Mark(role, cells) for role, cells in self.stated.items()]
        for symbol, places in ground.marks.items():
            grids, *axes = np.unravel_index(places, self.cells.shape)
            if count > 1 and np.ptp(np.bincount(grids, minlength=count)):
                raise ParseError("the grids are not marked alike")
            cells = np.array(axes).T.reshape(count, -1, len(shape))
            marks.append(Mark(self.legend.roles[symbol], cells, symbol))
        unmarked = not marks and options.start_mark is None and options.goal_mark is None
        by_corner, ends = self.corners and ground.numeric and unmarked, []
        for role in ("start", "goal"):
            end = choose_end(role, marks, options, len(shape))
            if end is None and not (by_corner or self.needs_start or role == "goal"):
                end = np.full((1, 1, len(shape)), -1)
            if end is None and not by_corner:
                ways = f"mark it with {role[0].upper()}, name its symbol with {FLAGS[role]}, or "
                ways *= role in self.legend.roles.values()
                given = {mark.role for mark in marks}
                needed = ("start", "goal")[not self.needs_start :]
                missing = [r for r in needed if r not in given and getattr(options, r) is None]
                raise ParseError(
                    f"the maze has no {role}: {ways}{ask_for_ends(len(shape), missing)}"
                )
            if end is None:
                end = np.array([[[0 if role == "start" else side - 1 for side in shape]]])
            ends.append(end if len(end) == count else end.repeat(count, axis=0))
        check_pair(marks, self.legend)
        return ends[0], ends[1], by_corner

    def _make_maze(
        self, ground: Ground, at: int, starts: Indices, goals: Indices, by_corner: bool
    ) -> Maze:
        grid, start, goal = self._pack(ground, at), tuple(starts[0].tolist()), goals[0].tolist()
        for role, cell in (("start", start), ("goal", tuple(goal))) if by_corner else ():
            if getattr(self.options, role) is None and ground.walls[at][cell]:
                has_data = self.nodata is None or not self.nodata[at][cell]
                may_be_turned = has_data and self.legend.roles.get("1") == "wall"
                raise ParseError(
                    f"the {role} would be the corner {cell}, which is a wall; "
                    f"{ask_for_ends(len(cell))}"
                    + ", or --wall 0 if 0 is the wall and 1 is open"
                    * may_be_turned
                )
        if len(goals) > 1:
            locate_endpoint(grid, start, "start")
            for cell in goals.tolist() if "goal" in self.stated else ():
                locate_endpoint(grid, tuple(cell), "goal")
            goal = self.find_nearest(grid, start, goals)
        return maze_on(grid, start, goal, self.name)

    def _locate(self, error: BaseException, at: int | None) -> MazeError:
        """Name the file, and the line or the grid that an error belongs to."""
        row = 0  # counted over all floors
        if isinstance(error, BadCell):
            at, *cell, _ = error.cell
            row = int(np.ravel_multi_index(cell, self.cells.shape[1:-1], "clip"))
        if self.first is not None and at is not None:
            error = ParseError(f"grid {self.first + at}: {locate(error, '')}")
        return locate(error, self.name, None if self.lines is None else self.lines[at or 0, row])


def draw(source: Source, cells: Any, legend: Legend | None = None, **details: Any) -> Drawing:
    """Return the drawing of some cells. With no legend, the options say what the symbols mean."""
    check_shape(*cells.shape[1:])
    source.applied |= {"start", "goal", "one_based"}
    if legend is None:
        source.applied |= {"wall", "open", "start_mark", "goal_mark", "as_costs", "nearest", "ndim"}
    if (spacing := details.get("spacing")) and set(spacing) != {1} and not source.options.spacing:
        size = name_spacing(spacing)
        source.note(f"it states cells of {size}, but lengths count cells; --spacing file uses them")
    legend = legend or source.legend
    details["needs_start"] = source.needs_start
    return Drawing(cells, source.name, source.options, source.find_nearest, legend, **details)
