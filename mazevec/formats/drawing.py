"""`Drawing`: the raw cells and coordinates that a reader found, and their conversion to mazes."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from mazevec.errors import MazeError
from mazevec.formats import outline
from mazevec.formats.classify import Terrain, bad_cost_advice, classify
from mazevec.formats.endpoints import Mark, check_mark_pair, choose_endpoint, endpoint_advice
from mazevec.formats.errors import READ_ERRORS, CellError, ParseError, locate
from mazevec.formats.legend import FLAGS, Legend
from mazevec.formats.options import Options
from mazevec.formats.rasters import CellSize, check_cell_size
from mazevec.formats.series import Bulk, FindNearest, Series, Source
from mazevec.model.arguments import Cell
from mazevec.model.endpoints import Indices, locate_endpoint
from mazevec.model.faces import Crossing, Faces
from mazevec.model.grid import Grid, pack
from mazevec.model.masks import Mask, check_shape
from mazevec.model.maze import Maze, maze_on
from mazevec.model.spacing import check_movement
from mazevec.model.wrap import check_wrapped_sides

_RANGE_CELLS = 1 << 22  # the cells of a stack that are read and classified at a time


@dataclass
class Drawing(Series):
    """One or more grids of one shape, as they were written. Cells are classified on demand.

    Attributes:
        cells: An array whose first axis counts the grids. It may still be in its file. For
            one grid that was classified as it was read, this is its `Terrain`.
        stated: The "start" and "goal" that the file gives as coordinates, shaped as `Mark.cells`.
        allows_corners: Whether a grid of numbers with no marks runs from corner to corner.
        allows_gaps: Whether a grid with no marks, and no open corners to use, runs between the two
            gaps in its outer wall.
        lines: For text, the line number of each row, with the shape (grids, rows).
        stand_ins, costs, nodata, scaled: The arguments of these names for `classify`.
        spacing: The cell size that the file states, along the last axes.
        first_layer: If these grids are part of a stack, the index of the first one in it.
        needs_start: If false, a missing start is no error, and its coordinates are -1.
    """

    cells: Any
    name: str
    options: Options
    find_nearest: FindNearest
    legend: Legend
    stated: Mapping[str, Indices] = field(default_factory=dict)
    allows_corners: bool = True
    allows_gaps: bool = False
    lines: Indices | None = None
    stand_ins: Mapping[str, str] | None = None
    costs: NDArray[Any] | None = None
    nodata: Mask | None = None
    scaled: NDArray[np.float64] | None = None
    spacing: tuple[float, ...] | None = None
    first_layer: int | None = None
    needs_start: bool = True

    def __len__(self) -> int:
        return int(self.cells.shape[0])

    @property
    def grid_cells(self) -> int:  # type: ignore[override]
        return math.prod(self.cells.shape[1:])

    @property
    def is_bulk(self) -> bool:  # type: ignore[override]
        return self.first_layer is not None

    @property
    def faces(self) -> Faces:
        return self.options.faces

    def cut(self, begin: int, end: int) -> Self:
        if begin == 0 and end >= len(self):
            return self
        return replace(
            self,
            cells=self.cells[begin:end],
            stated={role: cells[begin:end] for role, cells in self.stated.items()},
            lines=None if self.lines is None else self.lines[begin:end],
            nodata=None if self.nodata is None else self.nodata[begin:end],
            scaled=None if self.scaled is None else self.scaled[begin:end],
            first_layer=None if self.first_layer is None else self.first_layer + begin,
        )

    def __iter__(self) -> Iterator[Maze | Crossing | MazeError]:
        """Classify as many grids at once as `_RANGE_CELLS` allows.

        If that fails, try smaller and smaller ranges, so that only the invalid grids get an error.
        """
        count = len(self)
        step = max(1, _RANGE_CELLS // self.grid_cells)
        if count <= step:
            try:
                terrain = self._classify()
                starts, goals, uses_corners = self._find_endpoints(terrain)
            except READ_ERRORS as error:
                if count == 1:
                    yield self._locate(error, 0)
                    return
                step = max(1, count // 16)
            else:
                for at in range(count):
                    try:
                        yield self._make_maze(terrain, at, starts[at], goals[at], uses_corners)
                    except READ_ERRORS as error:
                        yield self._locate(error, at)
                return
        for begin in range(0, count, step):
            yield from self.cut(begin, begin + step)

    def bulks(self) -> Iterator[Bulk]:
        try:
            terrain = self._classify()
            starts, goals, _ = self._find_endpoints(terrain)
            grid = self._pack(terrain, slice(None))
        except READ_ERRORS:  # the caller then iterates, which gives each grid its own error
            return
        if goals.shape[1] == 1:
            yield Bulk(np.arange(len(self)), grid, np.hstack([starts[:, 0], goals[:, 0]]))

    def maps(self) -> Iterator[Grid]:
        try:
            is_single = len(self) == 1 and self.first_layer is None
            yield self._pack(self._classify(), 0 if is_single else slice(None))
        except READ_ERRORS as error:
            raise self._locate(error, None) from None

    def _classify(self) -> Terrain:
        if isinstance(self.cells, Terrain):
            return self.cells
        every_mark = len(self) > 1 or bool(self.options.nearest)
        cells = np.asarray(self.cells)
        return classify(
            cells, self.legend, self.stand_ins, self.costs, every_mark, self.nodata, self.scaled
        )

    def _pack(self, terrain: Terrain, at: int | slice) -> Grid:
        ndim = len(terrain.shape) - 1
        movement = self.options.find_movement(ndim)
        spacing = self.options.find_spacing(ndim, self.spacing)
        if spacing:
            check_movement(movement)
        wrap = self.options.find_wrap(ndim)
        if wrap:
            check_wrapped_sides(wrap, terrain.shape[1:])
        if isinstance(terrain.walls, Grid):
            layers = 1 if isinstance(at, slice) else None
            packed = terrain.walls
            return Grid(packed.bits, packed.shape, layers, movement, None, spacing, wrap)
        walls = terrain.walls[at]
        costs = None if terrain.costs is None else terrain.costs[at]
        try:
            return pack(walls, costs, ndim=ndim, movement=movement, spacing=spacing, wrap=wrap)
        except MazeError as error:
            assert costs is not None  # everything but the costs was checked earlier
            stored = costs if self.scaled is None else self.cells[at]
            advice = bad_cost_advice(costs, stored, walls, self.legend)
            raise ParseError(f"{error}{advice}") from None

    def _find_endpoints(self, terrain: Terrain) -> tuple[Indices, Indices, bool]:
        """Return the starts and goals, shaped as `Mark.cells`, and whether corners are defaults."""
        count, *shape = self.cells.shape
        marks = self._list_marks(terrain)
        expects_marks = self.options.start_mark is not None or self.options.goal_mark is not None
        is_unmarked = not marks and not expects_marks
        uses_corners = self.allows_corners and terrain.numeric and is_unmarked
        if is_unmarked and self.allows_gaps and (gaps := self._choose_gaps(terrain, uses_corners)):
            return gaps[0], gaps[1], False
        endpoints = []
        for role in ("start", "goal"):
            cells = choose_endpoint(role, marks, self.options, len(shape))
            if cells is None:
                if uses_corners:
                    cells = np.array([[[0 if role == "start" else side - 1 for side in shape]]])
                elif role == "start" and not self.needs_start:
                    cells = np.full((1, 1, len(shape)), -1)
                else:
                    raise self._missing_endpoint_error(role, marks)
            if len(cells) != count:
                cells = cells.repeat(count, axis=0)
            endpoints.append(cells)
        check_mark_pair(marks, self.legend)
        return endpoints[0], endpoints[1], uses_corners

    def _choose_gaps(self, terrain: Terrain, uses_corners: bool) -> list[Indices]:
        """Return the starts and the goals at the gaps in the outer walls, or [] if that is wrong.

        If an option gives one endpoint, it must be one of the gaps, and the other is the other.
        """
        start, goal = self.options.start, self.options.goal
        if self.options.has_endpoints or len(terrain.shape) != 3:
            return []
        _, rows, cols = terrain.shape
        has_walled_corners = terrain.find_walls((0, 0)) & terrain.find_walls((rows - 1, cols - 1))
        if uses_corners and not has_walled_corners.any():
            return []
        pairs = []
        for at, walls in enumerate(terrain.unpack()):
            gaps = self._find_gaps(walls)
            if start in gaps[1:] or goal in gaps[:1]:
                gaps.reverse()
            is_pair = len(gaps) == 2 and start in (None, gaps[0]) and goal in (None, gaps[1])
            if is_pair and (has_walled_corners[at] or not uses_corners):
                if uses_corners and start is None and goal is None:
                    self._check_one_is_wall(walls, gaps)
                pairs.append(gaps)
        if not pairs:
            return []
        if len(pairs) < len(self):  # the caller then reads the grids separately
            raise ParseError("only some of the grids have two gaps in their outer wall")
        return list(np.array(pairs).swapaxes(0, 1)[:, :, None])

    def _check_one_is_wall(self, walls: Mask, gaps: list[Cell]) -> None:
        """Raise if an outer wall of 1s may be open cells, and its two gaps obstacles."""
        if self.legend.roles.get("1") != "wall" or self.legend.declared & {"0", "1"}:
            return
        if not outline.is_thin_walled_maze(walls, gaps):
            raise ParseError(
                "its corners are 1, which may be a wall or an open cell; give --wall 1 to run "
                "between the two gaps in its outer wall, or --wall 0 to run from corner to corner"
            )

    def _find_gaps(self, walls: Mask) -> list[Cell]:
        return outline.find_gaps(walls)

    def _list_marks(self, terrain: Terrain) -> list[Mark]:
        """Return all endpoints that the file gives, as coordinates or as symbols."""
        count, *shape = self.cells.shape
        marks = [Mark(role, cells) for role, cells in self.stated.items()]
        for symbol, flat_indices in terrain.marks.items():
            grids, *axes = np.unravel_index(flat_indices, self.cells.shape)
            if count > 1 and np.ptp(np.bincount(grids, minlength=count)):
                raise ParseError("the grids do not all have the same number of marks")
            cells = np.array(axes).T.reshape(count, -1, len(shape))
            marks.append(Mark(self.legend.roles[symbol], cells, symbol))
        return marks

    def _missing_endpoint_error(self, role: str, marks: list[Mark]) -> ParseError:
        needed = ("start", "goal") if self.needs_start else ("goal",)
        marked = {mark.role for mark in marks}
        missing = [r for r in needed if r not in marked and getattr(self.options, r) is None]
        advice = endpoint_advice(len(self.cells.shape) - 1, missing)
        if role in self.legend.roles.values():  # the format has marks
            letter = role[0].upper()
            advice = f"mark it with {letter}, name its symbol with {FLAGS[role]}, or {advice}"
        return ParseError(f"the maze has no {role}: {advice}")

    def _make_maze(
        self, terrain: Terrain, at: int, starts: Indices, goals: Indices, uses_corners: bool
    ) -> Maze | Crossing:
        """Return the maze of grid `at`, whose endpoints have the shape (K, ndim)."""
        grid = self._pack(terrain, at)
        start = tuple(starts[0].tolist())
        goal = tuple(goals[0].tolist())
        if uses_corners:
            self._check_corner(terrain, at, "start", start)
            self._check_corner(terrain, at, "goal", goal)
        start_face, goal_face = self.faces
        if not start_face and (goal_face or len(goals) > 1):
            locate_endpoint(grid, start, "start")
        if len(goals) > 1:
            if "goal" in self.stated:  # unlike symbols, coordinates can be outside or on a wall
                for cell in goals.tolist():
                    locate_endpoint(grid, tuple(cell), "goal")
            goal = self.find_nearest(grid, start_face or start, goals)
        if not (start_face or goal_face):
            return maze_on(grid, start, goal, self.name)
        if not goal_face:
            locate_endpoint(grid, goal, "goal")
        return Crossing(grid, start_face or start, goal_face or goal, self.name)

    def _check_corner(self, terrain: Terrain, at: int, role: str, cell: tuple[int, ...]) -> None:
        """Raise if an endpoint defaults to a corner that is a wall."""
        if getattr(self.options, role) is not None or not terrain.find_walls(cell)[at]:
            return
        advice = endpoint_advice(len(cell))
        has_data = self.nodata is None or not self.nodata[at][cell]
        if has_data and self.legend.roles.get("1") == "wall":
            advice += ", or --wall 0 if 0 is the wall and 1 is open"
        raise ParseError(f"the {role} would be the corner {cell}, which is a wall; {advice}")

    def _locate(self, error: BaseException, at: int | None) -> MazeError:
        """Add the file's name to an error in grid `at`, with its line or its index in the stack."""
        row = 0  # counted through all floors
        if isinstance(error, CellError):
            at, *floor_and_row, _ = error.cell
            row = int(np.ravel_multi_index(floor_and_row, self.cells.shape[1:-1], "clip"))
        if self.first_layer is not None and at is not None:
            error = ParseError(f"grid {self.first_layer + at}: {locate(error, '')}")
        line = None if self.lines is None else self.lines[at or 0, row]
        return locate(error, self.name, line)


def make_drawing(
    source: Source,
    cells: Any,
    legend: Legend | None = None,
    size: CellSize | None = None,
    pixels_per_cell: int = 1,
    **attributes: Any,
) -> Drawing:
    """Return a `Drawing`, and record which options apply to it.

    A format with fixed symbols passes its own `legend`. By default, the options define it.
    `size` is what the file states for its cells or, in a picture, for its pixels.
    """
    check_shape(*cells.shape[1:])
    source.applied |= {"start", "goal", "one_based"}
    if legend is None:
        legend = source.legend
        source.applied |= {"wall", "open", "start_mark", "goal_mark", "as_costs", "nearest", "ndim"}
    if size is not None:
        *depth, height, width = size.sides[1 - len(cells.shape) :]
        size = size._replace(sides=(*depth, pixels_per_cell * height, pixels_per_cell * width))
        check_cell_size(size, source)
        attributes["spacing"] = size.sides
    attributes["needs_start"] = source.needs_start
    return Drawing(cells, source.name, source.options, source.find_nearest, legend, **attributes)
