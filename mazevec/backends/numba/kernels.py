"""This back end's kernels, by name."""

from mazevec.backends.numba import (
    bands,
    checkers,
    corridors,
    costs,
    detour,
    field,
    flat_queue,
    jumps,
    king_queue,
    labels,
    levels,
    pairing,
    sweeps,
    textbook,
    tiled_costs,
)
from mazevec.backends.protocol import Kernel

KERNELS: dict[str, Kernel] = {
    "detour": detour.answer,
    "checkers": checkers.answer,
    "corridors": corridors.answer,
    "flat-queue": flat_queue.answer,
    "flat-field": field.fill,
    "unit-field": levels.fill,
    "cost-field": costs.fill,
    "swept-field": sweeps.fill,
    "jumps": jumps.answer,
    "pair-up": pairing.pair_up,
    "bands": bands.answer,
    "king-queue": king_queue.answer,
    "levels": levels.answer,
    "cost-buckets": costs.answer,
    "cost-tiles": tiled_costs.answer,
    "tiled-field": tiled_costs.fill,
    **labels.KERNELS,
    **textbook.KERNELS,
}
