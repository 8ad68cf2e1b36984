"""Running a part on a GPU, in chunks that fit its memory.

Waiting for the GPU is slow, so the host does not wait to learn whether the input is valid. The
kernels record what is wrong in a `Findings`, which the host reads once, after the last chunk.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from mazevec.cuda import intake
from mazevec.cuda.libraries import download
from mazevec.cuda.runtime import Array, current_device, load_cupy, own_stream
from mazevec.cuda.waves import Job, Layers
from mazevec.model.devices import is_on_gpu
from mazevec.model.endpoints import WallCount, check_cells, wall_error
from mazevec.model.masks import as_mask, pack_bits
from mazevec.model.resident import check_packed_values
from mazevec.pipeline.call import Call
from mazevec.pipeline.gpu.kernels import Chunk, Kernels
from mazevec.threads import count_workers, ranges, run_all

# The device memory that a chunk may use, beside the arrays that are there anyway.
_RESIDENT_BYTES = 1 << 31  # large, because it takes hundreds of searches at once to fill a GPU
_STAGED_BYTES = 1 << 26  # smaller, because several chunks from the host are in flight at once

_STAGED_CELLS = 1 << 25  # the most that a thread packs before it sends any
_ITEM_BYTES = 64  # for an item's endpoints and its steps
_MAX_STREAMS = 8

_WALL_TALLIES = ("first role", "second role")  # the names in `Findings` for endpoints on walls


class ChunkRunner:
    """Fills `out`, which has a row for each item of a part, and raises for any invalid input."""

    def __init__(self, kernels: Kernels, part: Call, out: Any) -> None:
        self._kernels = kernels
        self._part = part
        self._out = out
        self._findings = intake.Findings()
        self._stack_cells = part.grid.cells if part.is_stack else 0  # packed for each item
        scratch_bytes = 4 * part.grid.cells * kernels.scratch_fields
        self._item_bytes = _ITEM_BYTES + self._stack_cells // 8 + scratch_bytes
        self._out_bytes = out.dtype.itemsize * math.prod(out.shape[1:])  # for each item

    def run_on_device(self) -> None:
        """Run a part whose `out` is on the GPU."""
        cupy = load_cupy()
        in_place = self._out.flags.c_contiguous

        def run_chunk(span: slice) -> None:
            rows = self._out[span]
            buffer = rows if in_place else cupy.empty(rows.shape, rows.dtype)
            self._kernels.launch(self._upload(span, buffer))
            if not in_place:
                cupy.copyto(rows, buffer)

        item_bytes = self._item_bytes if in_place else self._item_bytes + self._out_bytes
        self._run(run_chunk, _RESIDENT_BYTES // item_bytes, threads=1)

    def run_from_host(self) -> None:
        """Run a part whose `out` is on the host.

        Each thread packs, sends and fetches on a stream of its own, so copying overlaps searching.
        """
        cupy = load_cupy()
        device = current_device()
        cupy.cuda.get_current_stream().synchronize()  # so that other streams see the `Findings`

        def run_chunk(span: slice) -> None:
            with own_stream(device):
                rows = self._out[span]
                buffer = cupy.empty(rows.shape, rows.dtype)
                self._kernels.launch(self._upload(span, buffer))
                if rows.flags.c_contiguous:
                    buffer.get(out=rows)
                else:
                    rows[...] = buffer.get()

        chunk_items = min(
            _STAGED_BYTES // (self._item_bytes + self._out_bytes),
            _STAGED_CELLS // max(self._stack_cells, 1),
        )
        threads = min(count_workers(self._part.workers, compiled=True), _MAX_STREAMS)
        self._run(run_chunk, chunk_items, threads)

    def _run(self, run_chunk: Callable[[slice], None], chunk_items: int, threads: int) -> None:
        if self._part.count:
            _shrink_to_fit(run_chunk, self._part.count, chunk_items, threads)
        else:  # with no chunk, nothing else would check the values of a single grid
            self._upload_walls(slice(0, 0))
        errors, farthest = self._findings.read()
        self._check_input(errors)
        self._kernels.check_farthest(farthest)

    def _upload(self, span: slice, out: Array) -> Chunk:
        """Bring the inputs of some items to the GPU, and start the kernels that check them."""
        part = self._part
        findings = self._findings
        tallies = [None if part.allows_walls else findings.tally(name) for name in _WALL_TALLIES]
        rows, cols = part.grid.shape
        job = Job(span.stop - span.start, rows, cols, self._upload_walls(span))
        if "nearest" in part.grids:
            job = job._replace(marks=self._pack(part.grids["nearest"], "nearest", span))
            if not part.allows_walls:
                intake.check_marks(job, span.start, tallies[0])
        endpoints = {}
        for (role, cells), tally in zip(part.endpoints.items(), tallies, strict=False):
            own = cells[span] if cells.ndim == 2 else cells
            endpoints[role] = intake.locate(job, own, span.start, findings.tally("outside"), tally)
        return Chunk(job, endpoints, out, findings)

    def _upload_walls(self, span: slice) -> Layers:
        part = self._part
        if part.unpacked is not None:
            return self._pack(part.unpacked, "walls", span)
        layers = slice(part.first + span.start, part.first + span.stop) if part.is_stack else None
        return intake.cut_layers(part.grid.bits, part.grid.cells, layers)

    def _pack(self, array: Any, role: str, span: slice) -> Layers:
        """Pack a grid, or some layers of a stack, where the array is, and return it on the GPU."""
        cells = self._part.grid.cells
        is_stack = array.ndim == 3
        stack = array[span] if is_stack else array[None]
        if isinstance(stack, np.ndarray):
            words = pack_bits(stack if role == "walls" else as_mask(stack, role))
        else:
            cells_before = span.start * cells if is_stack else 0
            words = intake.pack(stack, self._findings.tally(f"{role} values"), cells_before)
        return intake.cut_layers(words, cells, slice(0, len(stack)) if is_stack else None)

    def _check_input(self, errors: dict[str, intake.Tally]) -> None:
        """Raise the CPU's error for what the kernels found. Only then are arrays read back."""
        part = self._part
        shape = part.grid.shape
        check_packed_values(part.unpacked, "walls", errors)
        check_packed_values(part.grids.get("nearest"), "nearest", errors)
        if "outside" in errors or not part.count:
            for role, cells in part.endpoints.items():
                count = part.count if part.is_stack else None
                check_cells(to_host(cells), role, shape, count, part.first)

        roles = list(part.endpoints) or ["nearest"]
        on_walls = [errors.get(name) for name in _WALL_TALLIES[: len(roles)]]
        for role, tally in zip(roles, on_walls, strict=True):
            if not tally:
                continue
            row, index = tally.find_endpoint()
            item = part.first + row if part.batch else None
            counts = [WallCount(each.invalid if each else 0, tally.checked) for each in on_walls]
            endpoints = [] if part.is_stack else list(map(to_host, part.endpoints.values()))
            raise wall_error(role, index, shape, item, counts, endpoints)


def to_host(value: Any) -> Any:
    """Return a host copy of an array that is on a GPU, and anything else as it is."""
    return download(value) if is_on_gpu(value) else value


def _shrink_to_fit(work: Callable[[slice], object], count: int, size: int, threads: int) -> None:
    """Run all the items in chunks of at most `size`, halving it while memory runs out."""
    chunk_count = math.ceil(count / max(size, 1))
    size = math.ceil(count / chunk_count)  # so that the last chunk is not much smaller
    out_of_memory = load_cupy().cuda.memory.OutOfMemoryError
    remaining = [slice(0, count)]

    def attempt(span: slice) -> None:
        if remaining:  # one chunk has failed, and each failure costs CuPy a garbage collection
            remaining.append(span)
            return
        try:
            work(span)
        except out_of_memory:
            if size == threads == 1:
                raise
            remaining.append(span)

    while remaining:
        chunks = [
            slice(span.start + chunk.start, span.start + chunk.stop)
            for span in remaining
            for chunk in ranges(span.stop - span.start, size)
        ]
        remaining.clear()
        run_all(attempt, chunks, threads)
        if size > 1:
            size //= 2
        else:
            threads = 1
