"""The dilation loops that people write for a GPU themselves, in three libraries.

Each takes a stack and endpoints as CuPy arrays, and returns a call that counts steps. Every goal
can be reached, so none of them spends time on looking for a wave that has stopped.
"""

import os
from collections.abc import Callable
from typing import Any

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # or JAX takes most of the memory

_UNCHECKED = 8  # steps between reads of whether all are done, where the loop is in Python


def with_jax(*arrays: Any) -> Callable[[], Any]:
    import jax
    import jax.numpy as jnp

    @jax.jit
    def count(walls: Any, starts: Any, goals: Any) -> Any:
        each = jnp.arange(len(walls))

        def grow(state: Any) -> Any:
            reached, steps = state
            wide = jnp.pad(reached, ((0, 0), (1, 1), (1, 1)))
            near = wide[:, :-2, 1:-1] | wide[:, 2:, 1:-1] | wide[:, 1:-1, :-2] | wide[:, 1:-1, 2:]
            return reached | near & ~walls, steps + ~reached[each, *goals.T]

        first = jnp.zeros_like(walls).at[each, *starts.T].set(True), jnp.zeros(len(walls), int)
        return jax.lax.while_loop(lambda state: ~state[0][each, *goals.T].all(), grow, first)[1]

    own = [jnp.from_dlpack(array) for array in arrays]
    return lambda: count(*own).block_until_ready()


def with_pytorch(*arrays: Any) -> Callable[[], Any]:
    import torch

    walls, starts, goals = map(torch.from_dlpack, arrays)

    def count() -> Any:
        each, free, reached = (
            torch.arange(len(walls), device=walls.device),
            ~walls,
            torch.zeros_like(walls),
        )
        reached[each, starts[:, 0], starts[:, 1]], steps = True, torch.zeros_like(each)
        while not reached[each, goals[:, 0], goals[:, 1]].all():
            for _ in range(_UNCHECKED):
                steps += ~reached[each, goals[:, 0], goals[:, 1]]
                grown = reached.clone()
                grown[:, 1:] |= reached[:, :-1]
                grown[:, :-1] |= reached[:, 1:]
                grown[:, :, 1:] |= reached[:, :, :-1]
                grown[:, :, :-1] |= reached[:, :, 1:]
                reached = grown & free
        return steps

    return count


def with_cupy(walls: Any, starts: Any, goals: Any) -> Callable[[], Any]:
    import cupy
    from cupyx.scipy import ndimage

    cross = ndimage.generate_binary_structure(2, 1)[None]

    def count() -> Any:
        each, free, reached = cupy.arange(len(walls)), ~walls, cupy.zeros_like(walls)
        reached[each, *starts.T], steps = True, cupy.zeros_like(each)
        while not reached[each, *goals.T].all():
            for _ in range(_UNCHECKED):
                steps += ~reached[each, *goals.T]
                reached = ndimage.binary_dilation(reached, cross, mask=free)
        return steps

    return count


LOOPS = {"JAX": ("jax", with_jax), "PyTorch": ("torch", with_pytorch), "CuPy": ("cupy", with_cupy)}
