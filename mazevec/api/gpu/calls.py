"""The four array calls. Each takes the arguments of its namesake, after the `Home` of its walls."""

from collections.abc import Callable
from typing import Any

import numpy as np

from mazevec.api.field_checks import check_apart, check_out, check_sources, check_writeable
from mazevec.api.gpu.chunks import Call, Chunk
from mazevec.api.storage import Storage, check_limit
from mazevec.cuda import labels
from mazevec.cuda.libraries import Home, borrow, is_writeable, share_memory
from mazevec.cuda.runtime import Array, load_cupy
from mazevec.cuda.waves import Job
from mazevec.errors import GpuError, MazeError
from mazevec.model.devices import is_on_gpu
from mazevec.model.masks import MAX_CELLS
from mazevec.planning.gpu import search
from mazevec.planning.strategies import find_strategy


def count_steps(home: Home | None, strategy: str, **arguments: Any) -> Any:
    find_strategy(strategy)
    if strategy != "auto":
        raise GpuError(
            f"the GPU has no strategy {strategy}, but only auto; use device='cpu' for it"
        )
    call = Call(home, **arguments)

    def work(chunk: Chunk) -> None:
        starts, goals = chunk.ends
        search(chunk.job._replace(sources=starts, targets=goals, steps=chunk.out), call.king)

    return call.run(work, (), np.int64)


def distance_field(
    home: Home | None,
    source: Any,
    nearest: Any,
    limit: float | None,
    dtype: Any,
    unreachable: Any,
    out: Any,
    **arguments: Any,
) -> Any:
    check_sources(source, nearest)
    most = int(min(check_limit(limit), MAX_CELLS))
    call = Call(
        home, nearest=nearest, **arguments, **({} if source is None else {"source": source})
    )
    room = _take_out(home, out, [arguments["walls"], nearest])
    sample = np.empty(0, room.dtype) if home and room is not None else room
    storage = Storage.of(dtype, unreachable, sample, costs=False)
    if home and out is None:
        storage = _narrow(storage, home, unreachable)
    check_out(room, (*call.batch, *call.shape))
    native = storage.is_native(unit=True)
    direct = native and (room is None or not home or room.flags.c_contiguous)

    def work(chunk: Chunk) -> None:
        job = chunk.job._replace(limit=most, farthest=None if native else call.findings.farthest)
        job = _fill(job, call, next(iter(chunk.ends), None), chunk.out if direct else None)
        if not direct:
            cupy = load_cupy()
            cupy.copyto(chunk.out, job.fields, casting="unsafe")
            cupy.copyto(chunk.out, storage.dtype.type(storage.unreachable), where=job.fields < 0)

    result = call.run(work, call.shape, storage.dtype, fields=0 if direct else 2, out=room)
    storage.convert(np.arange(call.farthest + 1, dtype=np.int32))  # each of these is in some field
    return result if out is None else out


def path_mask(home: Home | None, every: bool, out: Any, **arguments: Any) -> Any:
    call = Call(home, **arguments)

    def work(chunk: Chunk) -> None:
        starts, goals = chunk.ends
        job = _fill(chunk.job, call, goals)
        if every:
            from_starts = _fill(chunk.job, call, starts).fields
            labels.mark_every_path(job, call.king, starts, from_starts, chunk.out)
        else:
            labels.mark_one_path(job, call.king, starts, chunk.out)

    return _mark(call, home, work, call.shape, 2 if every else 1, out, [arguments["walls"]])


def best_moves(home: Home | None, goal: Any, nearest: Any, out: Any, **arguments: Any) -> Any:
    check_sources(goal, nearest, "goal")
    call = Call(home, nearest=nearest, **arguments, **({} if goal is None else {"goal": goal}))

    def work(chunk: Chunk) -> None:
        labels.mark_best_moves(
            _fill(chunk.job, call, next(iter(chunk.ends), None)), call.king, chunk.out
        )

    shape = 8 if call.king else 4, *call.shape
    return _mark(call, home, work, shape, 1, out, [arguments["walls"], nearest])


def _mark(
    call: Call,
    home: Home | None,
    work: Callable[[Chunk], None],
    shape: tuple[int, ...],
    fields: int,
    out: Any,
    inputs: list[Any],
) -> Any:
    """Do `Call.run` for masks, which go to `out` if it is given."""
    if (room := _take_out(home, out, inputs)) is None:
        return call.run(work, shape, np.bool_, fields)
    if not home:
        check_writeable(room)
    check_out(room, (*call.batch, *shape), np.bool_)

    def work_aside(chunk: Chunk) -> None:
        work(own := chunk._replace(out=load_cupy().empty(chunk.out.shape, np.bool_)))
        load_cupy().copyto(chunk.out, own.out)

    direct = not home or room.flags.c_contiguous
    call.run(work if direct else work_aside, shape, np.bool_, fields + 2 * (not direct), room)
    return out


def _fill(job: Job, call: Call, sources: Array, fields: Array = None) -> Job:
    """Start the searches for a job's fields, and return the job that has them."""
    if fields is None:
        fields = load_cupy().empty((job.items, *call.shape), np.int32)
    search(job := job._replace(sources=sources, fields=fields), call.king)
    return job


def _narrow(storage: Storage, home: Home, unreachable: Any) -> Storage:
    """Return the form in which the caller's library will keep a field, so that it is checked."""
    if (kept := home.narrow(storage.dtype)) == storage.dtype:
        return storage
    try:
        return Storage.of(kept, unreachable, None, costs=False)
    except MazeError as error:
        raise MazeError(f"{error}; JAX keeps {storage.dtype} only in its 64-bit mode") from None


def _take_out(home: Home | None, out: Any, inputs: list[Any]) -> Any:
    """Return `out` as an array that can be written to, on the side of the walls."""
    if out is None:
        return None
    if home and not (is_on_gpu(out) and is_writeable(out)):
        raise GpuError(
            "with walls on a GPU, out must be a PyTorch or CuPy array there; "
            "device='cpu' fills one on the host"
        )
    if not home:
        check_apart(out, inputs)
        return out
    out, inputs = borrow(out, "out"), [borrow(x, "an input") for x in inputs if is_on_gpu(x)]
    check_apart(out, inputs, load_cupy().ndarray, share_memory)
    return out
