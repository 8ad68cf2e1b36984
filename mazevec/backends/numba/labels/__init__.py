"""The kernels for many small grids at once, and for labels."""

from mazevec.backends.numba.labels import bounds, lane_fields, lane_queries, outward, regions
from mazevec.backends.protocol import Kernel

KERNELS: dict[str, Kernel] = {
    "lanes": lane_queries.answer,
    "lane-field": lane_fields.fill,
    "outward": outward.measure,
    "regions": regions.find,
    "bounds": bounds.tighten,
}
