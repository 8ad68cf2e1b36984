"""Kernels that also take one query directly, where handling a table would outlast the search.

There are three ways in, and all run the same compiled search:

    alone    where the grid keeps no work space: compiled code makes that, and a table of one row
    count    where nothing need be allocated, not even a path: calls the search with no table
    a row    otherwise: a spare table of one row goes to the loop, like any other table

Numba's look at the types of the arguments is skipped too, since they never change.
"""

import struct
from collections.abc import Callable
from typing import Any, Self

import numba
import numpy as np
from numba.core import cgutils
from numba.extending import intrinsic

from mazevec.backends.layout import Layout, lay_out
from mazevec.backends.numba.jit import counts_references, kernel, light_kernel, routine
from mazevec.backends.numba.packing import as_bits
from mazevec.backends.numba.table import LARGE_GRID, answer_all, record
from mazevec.model.grid import Grid
from mazevec.model.jobs import QUERY, UNFINISHED, UNLIMITED, Queries
from mazevec.model.masks import Bits, Mask
from mazevec.model.small_grid import SmallGrid
from mazevec.model.solution import Path

# From a grid, two places, the work that was spent before and the budget, to the steps, all the
# work, and the path's cells if they are wanted.
AnswerOne = Callable[[Grid, int, int, int, int], tuple[int, int, Path | None]]

_MISSES = 16  # see `table`; these searches give up soon, so a miss costs little
_write_row = struct.Struct("5q").pack_into  # the fields of a `QUERY` up to `expanded`
_STEPS, _EXPANDED = 3, 4
_spare_rows: list[tuple[Any, Any]] = []  # tables of one row, each with a view of its integers


def _make_row() -> tuple[Any, Any]:
    table = np.zeros(1, QUERY)
    return table, table.view(np.int64).data


def _allow_all(cells: int) -> int:
    return UNLIMITED


def _reserve_query(_: Any) -> Any:
    record = numba.from_dtype(QUERY)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return cgutils.alloca_once(builder, context.get_data_type(record), zfill=True)

    return record(), generate


_intrinsic: Any = intrinsic
_blank_query = _intrinsic(_reserve_query)  # on the stack, so it must not outlive its caller


def _compile_count(loop: Any) -> Callable[..., Any]:
    """Return a kernel that does for one query what `loop` does for a row, short of the path."""
    kind, search = loop.kind, loop.search

    def count(
        fields: Any,
        sizes: Any,
        bits: Bits,
        start: int,
        goal: int,
        spent: int,
        budget: int,
        allowance: int,
    ) -> tuple[int, int, None]:
        space, layout, query = kind(*fields), Layout(*sizes), _blank_query()
        query.start, query.goal, query.steps, query.expanded = start, goal, UNFINISHED, spent
        steps, expanded, _ = search(space, layout, bits, query, budget - spent, allowance)
        record(query, steps, expanded, budget)
        return query.steps, query.expanded, None

    count.__module__, count.__qualname__ = loop.__module__, "count"  # its name in the cache
    return light_kernel(count)


def _compile_alone(make_fields: Callable[[int, int], Any], loop: Any) -> Callable[..., Any]:
    """Return a kernel that makes work space for one query, which costs far less than in Python."""
    make = routine(make_fields)

    def alone(
        walls: Bits | bytes,
        shape: Any,
        start: int,
        goal: int,
        trace: bool,
        spent: int,
        budget: int,
        allowance: int,
    ) -> tuple[int, int, Path]:
        (rows, cols), table = shape, np.zeros(1, QUERY)
        query, zero = table[0], np.int64(0)
        query.start, query.goal, query.steps, query.expanded = start, goal, UNFINISHED, spent
        sizes = zero + 2, zero + 1, rows, cols, zero, zero, zero, zero
        settings = zero + trace, zero, budget, allowance, zero + 1, zero
        _, _, cells = loop(make(rows, cols), sizes, as_bits(walls), table, zero, settings)
        return query.steps, query.expanded, cells

    alone.__module__, alone.__qualname__ = loop.__module__, "alone"  # its name in the cache
    return kernel(alone)


class _Entry:
    """A kernel's entry for arguments of the types that its first call has."""

    __slots__ = ("call", "compiled")

    def __init__(self, compiled: Any) -> None:
        self.compiled = compiled
        self.call: Callable[..., Any] = self._find

    def _find(self, *given: Any) -> Any:
        plain = [tuple(each) if isinstance(each, tuple) else each for each in given]
        self.call = self.compiled.compile(tuple(map(numba.typeof, plain)))
        return self.call(*plain)


class Search:
    """A kernel for maps on which every move costs 1. The parts are those of `answer_all`.

    Args:
        find_reached: None if it keeps no such record, and so leaves pictures to the next kernel.
        allow: Returns the allowance on a grid of so many cells.
        alone: From `_compile_alone`, for grids that keep no work space.
        make_tracing: Makes the work space for paths, if that is another.
    """

    def __init__(
        self,
        make: Callable[[Grid], Any],
        loop: Any,
        find_reached: Callable[[Any, Grid], Mask] | None,
        allow: Callable[[int], int] = _allow_all,
        alone: Callable[..., Any] | None = None,
        make_tracing: Callable[[Grid], Any] | None = None,
    ) -> None:
        self._makers, self._loop = (make, make_tracing or make), loop
        self._find_reached, self._allow = find_reached, allow
        self._entry, self._alone = _Entry(loop), alone and _Entry(alone)
        self._count = None if counts_references(loop.search) else _Entry(_compile_count(loop))
        self._small: _Entry | None = None

    @classmethod
    def by_shape(
        cls,
        make_fields: Callable[[int, int], Any],
        loop: Callable[..., Any],
        find_reached: Callable[[Any, Grid], Mask] | None,
        allow: Callable[[int], int] = _allow_all,
    ) -> Self:
        """Make a search that reads only the rows and columns of its layout.

        From those, `make_fields` returns the fields of its work space. It must compile.
        """
        alone = _compile_alone(make_fields, loop)
        return cls(lambda grid: make_fields(*grid.shape), loop, find_reached, allow, alone)

    def take_small_grids(self) -> Self:
        """Let a search from `by_shape` pack a `SmallGrid` in compiled code too."""
        self._small = self._alone and _Entry(self._alone.compiled)
        return self

    def __call__(self, queries: Queries) -> bool:
        if queries.watch and self._find_reached is None:
            return False
        make, allowance = self._makers[bool(queries.trace)], self._allow(queries.grid.cells)
        return answer_all(queries, make, self._loop, self._find_reached, allowance, _MISSES)

    def bind(self, shape: tuple[int, ...], trace: bool, may_give_up: bool) -> AnswerOne:
        """Return the search for one query, having settled all that a grid's shape decides."""
        layout, make = lay_out(shape), self._makers[trace]
        allowance = self._allow(layout.cells) if may_give_up else UNLIMITED
        alone, small, count = self._alone, self._small, None if trace else self._count

        def answer_one(grid: Grid, start: int, goal: int, spent: int, budget: int) -> Any:
            if alone and not grid.keeps:
                if small and type(grid) is SmallGrid:
                    return small.call(
                        grid.octets, shape, start, goal, trace, spent, budget, allowance
                    )
                return alone.call(grid.bits, shape, start, goal, trace, spent, budget, allowance)
            space = grid.borrow(make)
            if count:
                found = count.call(space, layout, grid.bits, start, goal, spent, budget, allowance)
            else:
                settings = +trace, 0, budget, allowance, 1, 0
                found = self._answer_row(space, layout, grid.bits, start, goal, spent, settings)
            if found[0] != UNFINISHED or grid.cells <= LARGE_GRID:
                grid.give_back(make, space)
            return found

        return answer_one

    def _answer_row(
        self,
        space: Any,
        layout: Layout,
        bits: Bits,
        start: int,
        goal: int,
        spent: int,
        settings: Any,
    ) -> tuple[int, int, Path]:
        try:
            table, fields = row = _spare_rows.pop()  # atomic, so each thread gets its own
        except IndexError:
            table, fields = row = _make_row()
        _write_row(fields, 0, 0, start, goal, UNFINISHED, spent)
        _, _, cells = self._entry.call(space, layout, bits, table, 0, settings)
        found = fields[_STEPS], fields[_EXPANDED], cells
        _spare_rows.append(row)
        return found
