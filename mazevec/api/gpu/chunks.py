"""One call on a GPU: its arguments, its work in chunks, and its errors."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from mazevec.api.call import check_ends
from mazevec.api.field_checks import check_nearest
from mazevec.api.gpu.operands import Stack, check_rules, take_ends, to_host
from mazevec.api.marks import check_stack_of_marks
from mazevec.cuda import intake
from mazevec.cuda.libraries import Home
from mazevec.cuda.runtime import Array, current_device, load_cupy, own_stream
from mazevec.cuda.waves import Job
from mazevec.model.devices import is_on_gpu
from mazevec.model.endpoints import OnWall, advise_reshape, check_cells, refuse_wall
from mazevec.model.grid import Rules
from mazevec.model.map import Map, find_resident, grid_of_map
from mazevec.model.movement import STRAIGHT, Movement, as_movement
from mazevec.threads import count_workers, ranges, run_all

# What a chunk may need on the device, beside arrays that are there anyway. A search of large grids
# needs hundreds in flight. From the host, several chunks are in flight at once.
_RESIDENT_BYTES = 1 << 31
_STAGED_BYTES = 1 << 26
_STAGED_CELLS = 1 << 25  # that a thread packs before it sends any
_ITEM_BYTES = 64  # for its ends and its steps
_STREAMS = 8

_ROLES = ("first role", "second role")


class Chunk(NamedTuple):
    """A range of a call's items, on the device."""

    job: Job
    ends: list[Array]  # the places, for each role
    out: Array


class Call:
    """The checked arguments of a call. `home` is None if its walls and results are on the host.

    Attributes:
        batch: The first axes of the result: none for one grid and lone cells.
        farthest: After `run`, the most steps that a job noted in `findings.farthest`.
    """

    def __init__(
        self,
        home: Home | None,
        walls: Any,
        on_wall: OnWall,
        workers: int | None,
        movement: Movement | str | None,
        nearest: Any = None,
        **ends: Any,
    ) -> None:
        self._threads = min(count_workers(workers, compiled=True), _STREAMS)
        self._home, self._raises = home, on_wall == "raise"
        self._walls, rules = _take_walls(walls, movement)
        check_rules(rules)
        self.king, self.shape = rules.diagonal is not None, self._walls.shape[-2:]
        layers = self._walls.layers
        self._ends, self.batch = check_ends(self.shape, layers, on_wall, ends, take=take_ends)
        self._marks = None if nearest is None else Stack.of(nearest, "nearest")
        if self._marks:
            check_nearest(self._marks.shape, self._walls.shape, self.shape)
            if not is_on_gpu(nearest):  # counting there would make every call wait for the device
                check_stack_of_marks(nearest, self._marks.array, 2)
        self.findings, self.farthest = intake.Findings(), 0

    def run(
        self,
        work: Callable[[Chunk], object],
        shape: tuple[int, ...],
        dtype: DTypeLike,
        fields: int = 0,
        out: Any = None,
    ) -> Any:
        """Return the result, which has that shape for each item, and raise any error.

        `work` starts the kernels that fill a chunk. It makes so many `fields` an item of its own.
        """
        cupy, cells, count = load_cupy(), self._walls.cells, self.batch[0] if self.batch else 1
        result = (
            (cupy if self._home else np).empty((*self.batch, *shape), dtype) if out is None else out
        )
        rows = result if self.batch else result[None]
        packed = 0 if self._walls.layers is None else cells
        each = _ITEM_BYTES + packed // 8 + 4 * cells * fields
        if not count:  # no chunk would check a lone grid
            self._walls.cut(slice(0, 0), self.findings)
        elif self._home:
            size = _RESIDENT_BYTES // each
            _shrink_to_fit(lambda span: work(self._cut(span, rows[span])), count, size, 1)
        else:
            device = current_device()
            cupy.cuda.get_current_stream().synchronize()  # so that other streams see `findings`

            def stage(span: slice) -> None:
                with own_stream(device):
                    own = np.asarray(rows[span])
                    work(chunk := self._cut(span, cupy.empty(own.shape, own.dtype)))
                    if own.flags.c_contiguous:
                        chunk.out.get(out=own)
                    else:
                        own[...] = chunk.out.get()

            size = min(_STAGED_BYTES // (each + rows[:1].nbytes), _STAGED_CELLS // max(packed, 1))
            _shrink_to_fit(stage, count, size, self._threads)
        self._check()
        if out is not None:
            return out
        return self._home.adopt(result) if self._home else result if result.ndim else result.item()

    def _cut(self, span: slice, out: Array) -> Chunk:
        findings, (rows, cols) = self.findings, self.shape
        job = Job(span.stop - span.start, rows, cols, self._walls.cut(span, findings))
        walled = [findings.tally(name) if self._raises else None for name in _ROLES]
        if self._marks:
            job = job._replace(marks=self._marks.cut(span, findings))
            if self._raises:
                intake.check_marks(job, span.start, walled[0])
        own = (cells[span] if cells.ndim == 2 else cells for cells in self._ends.values())
        places = [
            intake.locate(job, cells, span.start, findings.tally("outside"), tally)
            for cells, tally in zip(own, walled, strict=False)
        ]
        return Chunk(job, places, out)

    def _check(self) -> None:
        """Read the findings. Only a call that fails reads more, to word its error."""
        faults, self.farthest = self.findings.read()
        for stack in filter(None, (self._walls, self._marks)):
            stack.check_values(faults)
        for role, cells in self._ends.items() if "outside" in faults or self.batch == (0,) else ():
            check_cells(to_host(cells), role, self.shape, None)
        roles = dict(zip(self._ends or ["nearest"], map(faults.get, _ROLES), strict=False))
        for role, fault in roles.items():
            if fault:
                walled = list(roles.values())
                mostly = all(each and 2 * each.faulty > each.checked for each in walled)
                item, place = fault.find_end()
                several = fault.checked * len(walled) > 1
                ends = [to_host(cells) for cells in self._ends.values() if not self._walls.layers]
                reshape = advise_reshape(self.shape, ends) if ends else ""
                number = item if self.batch else None
                raise refuse_wall(role, place, self.shape, number, mostly and several, reshape)


def _take_walls(walls: Any, movement: Movement | str | None) -> tuple[Stack, Rules]:
    if not isinstance(walls, Map):
        stack, moves = Stack.of(walls, "walls"), STRAIGHT
    elif resident := find_resident(walls):
        stack, moves = resident.stack, resident.movement
    else:
        grid = grid_of_map(walls, movement)
        return Stack("walls", grid.full_shape, words=grid.bits), grid.rules
    moves = moves if movement is None else as_movement(movement)
    return stack, Rules(2, moves.diagonal, moves.corners, False)


def _shrink_to_fit(work: Callable[[slice], object], count: int, size: int, threads: int) -> None:
    """Do all the items in even chunks of at most that size, and smaller while memory runs out."""
    spans, size = [slice(0, count)], math.ceil(count / math.ceil(count / max(size, 1)))
    out_of_memory = load_cupy().cuda.memory.OutOfMemoryError

    def attempt(span: slice) -> None:
        if spans:  # another has failed, and a failure costs CuPy a collection of garbage
            spans.append(span)
            return
        try:
            work(span)
        except out_of_memory:
            if size == threads == 1:
                raise
            spans.append(span)

    while spans:
        chunks = [
            slice(span.start + part.start, span.start + part.stop)
            for span in spans
            for part in ranges(span.stop - span.start, size)
        ]
        spans.clear()
        run_all(attempt, chunks, threads)
        size, threads = max(size // 2, 1), threads if size > 1 else 1
