"""Measuring the share of a call's time in which it holds the GIL, on Linux.

Another thread sleeps without the GIL, wakes at a random moment, reads the clock, and reads it again
once it has the GIL back. If the GIL was free, that takes about a microsecond. If not, the thread
goes back to sleep until it is, which takes many. So the share of slow looks is the share of time.
"""

import ctypes
import random
import threading
import time
from collections.abc import Callable

import numpy as np
from numba import njit  # noqa: TID251

_SLOW = 3e-6  # seconds


def measure_gil_share(call: Callable[[], object], looks: int = 4_000) -> float:
    """Repeat the call until so many looks have been taken."""
    libc, clock = ctypes.CDLL(None), time.CLOCK_MONOTONIC
    usleep = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_uint)(("usleep", libc))
    read = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_int, ctypes.c_void_p)(("clock_gettime", libc))

    @njit(nogil=True)
    def doze(microseconds, now):
        usleep(microseconds)
        read(clock, now.ctypes)

    now, waits = np.zeros(2, np.int64), []

    def look() -> None:
        for _ in range(looks):
            doze(random.randrange(100, 400), now)
            waits.append(time.clock_gettime(clock) - (now[0] + now[1] / 1e9))

    doze(0, now)
    (watcher := threading.Thread(target=look)).start()
    while watcher.is_alive():
        call()
    return float(np.mean(np.greater(waits, _SLOW)))
