"""This back end's kernels, by name."""

import functools
from collections.abc import Callable
from typing import Any

from mazevec.backends import paths, terrain
from mazevec.backends.numba import detour, field, flat_queue, labels
from mazevec.backends.numba.jit import kernel, share
from mazevec.backends.protocol import Kernel
from mazevec.backends.scipy import frontier, graph
from mazevec.backends.textbook.loops import list_kernels

share(terrain.exits_of, terrain.price, terrain.estimate, paths.fill_in_jumps)

_compile_loop = functools.cache(kernel)


def _run_compiled(loop: Callable[..., Any], *arguments: Any) -> Any:
    return _compile_loop(loop)(*arguments)


KERNELS: dict[str, Kernel] = {
    "detour": detour.answer,
    "flat-queue": flat_queue.answer,
    "flat-field": field.fill,
    "unit-field": frontier.fill,
    "cost-field": graph.fill,
    **labels.KERNELS,
    **list_kernels(_run_compiled),
}
