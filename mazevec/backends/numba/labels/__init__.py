"""The kernels for many small grids at once, and for labels."""

from mazevec.backends.numba import lanes
from mazevec.backends.protocol import Kernel

KERNELS: dict[str, Kernel] = {"lanes": lanes.count}
