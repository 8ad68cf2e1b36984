"""The kernels for many small grids at once, and for labels."""

from mazevec.backends.numba.labels import (
    bounds,
    downhill,
    lane_fields,
    lane_queries,
    line_up,
    marking,
    outward,
    reaches,
    regions,
    small_fields,
    wave_fields,
)
from mazevec.backends.protocol import Kernel

KERNELS: dict[str, Kernel] = {
    "lanes": lane_queries.answer,
    "lane-field": lane_fields.fill,
    "small-field": small_fields.fill,
    "wave-field": wave_fields.fill,
    "line-up": line_up.line_up,
    "path-masks": marking.mark_paths,
    "outward": outward.measure,
    "regions": regions.find,
    "bounds": bounds.tighten,
    "reaches": reaches.measure,
    "downhill": downhill.find,
}
