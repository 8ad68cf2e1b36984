"""This back end's kernels, by name."""

import functools
from collections.abc import Callable
from typing import Any

from mazevec.backends import paths, terrain
from mazevec.backends.layout import Layout
from mazevec.backends.numba import costs, detour, field, flat_queue, jumps, labels, levels, sweeps
from mazevec.backends.numba.jit import kernel, routine, share
from mazevec.backends.protocol import Kernel
from mazevec.backends.terrain import Terrain
from mazevec.backends.textbook import heap
from mazevec.backends.textbook.loops import list_kernels

share(terrain.exits_of, terrain.price, terrain.estimate, paths.fill_in_jumps)
share(heap.push, heap.pop, allocate=True)


@functools.cache
def _compile_search(loop: Callable[..., Any]) -> Callable[..., Any]:
    """The terrain comes as plain tuples, since Numba takes microseconds over a named one."""
    compiled = routine(loop)

    def search(sizes: Any, fields: Any, arguments: Any) -> Any:
        return compiled(Terrain(Layout(*sizes), *fields), *arguments)

    search.__module__, search.__qualname__ = loop.__module__, loop.__qualname__  # for the cache
    return kernel(search)


_compile_other = functools.cache(kernel)


def _run_compiled(loop: Callable[..., Any], first: Any, *others: Any) -> Any:
    if isinstance(first, Terrain):
        return _compile_search(loop)(tuple(first.layout), first[1:], others)
    return _compile_other(loop)(first, *others)


KERNELS: dict[str, Kernel] = {
    "detour": detour.answer,
    "flat-queue": flat_queue.answer,
    "flat-field": field.fill,
    "unit-field": levels.fill,
    "cost-field": costs.fill,
    "swept-field": sweeps.fill,
    "jumps": jumps.answer,
    "levels": levels.answer,
    "cost-buckets": costs.answer,
    **labels.KERNELS,
    **list_kernels(_run_compiled),
}
