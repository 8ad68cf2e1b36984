"""The textbook loops, compiled."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from mazevec.backends import paths, terrain
from mazevec.backends.layout import Layout, lay_out
from mazevec.backends.numba.jit import kernel, routine, share
from mazevec.backends.numba.spread import open_box
from mazevec.backends.terrain import Terrain
from mazevec.backends.textbook import heap
from mazevec.backends.textbook.loops import list_kernels
from mazevec.model.grid import Grid
from mazevec.model.masks import Bits, Mask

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


@kernel
def _lay_free(sizes: Any, bits: Bits) -> Mask:
    layout = Layout(*sizes)
    cells = np.zeros(layout.size + 64, np.uint8)
    open_box(cells, layout, bits, 0, (0, layout.rows, 0, layout.cols))
    return cells[: layout.size].view(np.bool_)


def _make_terrain(grid: Grid) -> Terrain:
    return terrain.make_terrain(grid, _lay_free(tuple(lay_out(grid.shape)), grid.bits))


KERNELS = list_kernels(_run_compiled, _make_terrain)
