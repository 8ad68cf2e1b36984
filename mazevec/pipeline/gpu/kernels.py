"""The GPU's form of each operation that has one: which kernels answer a chunk of items."""

from typing import Any, NamedTuple

import numpy as np

from mazevec.cuda import labels
from mazevec.cuda.intake import Findings
from mazevec.cuda.libraries import Home
from mazevec.cuda.runtime import Array, load_cupy
from mazevec.cuda.waves import NO_LIMIT, Job
from mazevec.errors import GpuError, MazeError
from mazevec.pipeline.call import Call
from mazevec.pipeline.operations.base import Operation
from mazevec.pipeline.operations.fields import DistanceFields
from mazevec.pipeline.operations.masks import BestMoves, MarkEveryPath, MarkOnePath
from mazevec.pipeline.operations.steps import CountSteps
from mazevec.pipeline.storage import STEPS, choose_storage
from mazevec.planning.gpu import search
from mazevec.planning.strategies import find_strategy


class Chunk(NamedTuple):
    """A range of items whose arrays are all on the GPU."""

    job: Job  # the walls, and the marks of `nearest`
    endpoints: dict[str, Array]  # the flat indices, for each role
    out: Array  # contiguous
    findings: Findings


class Kernels:
    """What `Operation.run` is on the CPU.

    Attributes:
        scratch_fields: The temporary int32 grids that an item needs, which limits a chunk's size.
    """

    scratch_fields = 0

    def __init__(self, call: Call) -> None:
        self.king = call.grid.rules.diagonal is not None

    def launch(self, chunk: Chunk) -> None:
        """Start the kernels that fill `chunk.out`, without waiting for them."""
        raise NotImplementedError

    def check_farthest(self, farthest: int) -> None:
        """Check the greatest distance that the kernels recorded, once they have all finished."""

    def fill(self, job: Job, sources: Array | None, fields: Array | None = None) -> Job:
        """Start to fill a field from each source or mask. Return the job that has the fields."""
        if fields is None:
            fields = load_cupy().empty((job.items, job.rows, job.cols), np.int32)
        job = job._replace(sources=sources, fields=fields)
        search(job, self.king)
        return job


class StepKernels(Kernels):
    def launch(self, chunk: Chunk) -> None:
        starts, goals = chunk.endpoints.values()
        search(chunk.job._replace(sources=starts, targets=goals, steps=chunk.out), self.king)


class FieldKernels(Kernels):
    def __init__(self, call: Call, operation: DistanceFields) -> None:
        super().__init__(call)
        self._limit = int(min(operation.limit, NO_LIMIT))
        self._storage = operation.storage
        self._in_place = operation.storage.is_native(unit=True)
        self.scratch_fields = 0 if self._in_place else 2

    def launch(self, chunk: Chunk) -> None:
        job = chunk.job._replace(limit=self._limit)
        sources = chunk.endpoints.get("source")
        if self._in_place:
            self.fill(job, sources, chunk.out)
            return
        fields = self.fill(job._replace(farthest=chunk.findings.farthest), sources).fields
        marker = self._storage.dtype.type(self._storage.unreachable)
        load_cupy().copyto(chunk.out, fields, casting="unsafe")
        load_cupy().copyto(chunk.out, marker, where=fields < 0)

    def check_farthest(self, farthest: int) -> None:
        """Every distance up to the farthest is in some field, so all must fit the dtype."""
        self._storage.convert(np.arange(farthest + 1, dtype=np.int32))


class OnePathKernels(Kernels):
    scratch_fields = 1

    def launch(self, chunk: Chunk) -> None:
        starts, goals = chunk.endpoints.values()
        labels.mark_one_path(self.fill(chunk.job, goals), self.king, starts, chunk.out)


class EveryPathKernels(Kernels):
    scratch_fields = 2

    def launch(self, chunk: Chunk) -> None:
        starts, goals = chunk.endpoints.values()
        job = self.fill(chunk.job, goals)
        from_starts = self.fill(chunk.job, starts).fields
        labels.mark_every_path(job, self.king, starts, from_starts, chunk.out)


class BestMoveKernels(Kernels):
    scratch_fields = 1

    def launch(self, chunk: Chunk) -> None:
        job = self.fill(chunk.job, chunk.endpoints.get("goal"))
        labels.mark_best_moves(job, self.king, chunk.out)


def choose_kernels(operation: Operation[Any], call: Call, home: Home | None) -> Kernels:
    """Return the GPU's form of a checked operation, or raise if it lacks one of its options."""
    match operation:
        case CountSteps():
            _check_strategy(operation.strategy)
            return StepKernels(call)
        case DistanceFields():
            if home and call.out is None:
                _narrow_storage(operation, home)
            return FieldKernels(call, operation)
        case MarkOnePath():
            return OnePathKernels(call)
        case MarkEveryPath():
            return EveryPathKernels(call)
        case BestMoves():
            return BestMoveKernels(call)
    raise AssertionError(f"{type(operation).__name__} sets runs_on_gpu, but has no kernels")


def _check_strategy(strategy: str) -> None:
    find_strategy(strategy)
    if strategy != "auto":
        raise GpuError(
            f"the GPU has no strategy {strategy}, but only auto; use device='cpu' for it"
        )


def _narrow_storage(operation: DistanceFields, home: Home) -> None:
    """JAX may convert the answer to a narrower dtype. Use that one, so that overflow is caught."""
    wanted = operation.storage.dtype
    narrowed = home.narrow(wanted)
    if narrowed != wanted:
        try:
            operation.storage = choose_storage(STEPS, narrowed, operation.unreachable, None)
        except MazeError as error:
            raise MazeError(f"{error}; JAX keeps {wanted} only in its 64-bit mode") from None
