"""Measuring the share of a call's time in which it holds the GIL, on Linux.

Another thread sleeps without the GIL, wakes at a random moment, and asks for it. If it is held, the
thread has to sleep again, and the kernel counts that. The share of looks with a second sleep is the
share of the time.
"""

import ctypes
import random
import threading
from collections.abc import Callable
from statistics import mean

import numpy as np
from numba import njit

_SLEEPS = 16  # where `ru_nvcsw` lies among the 18 words of `struct rusage`


def measure_gil_share(call: Callable[[], object], looks: int = 4_000) -> float:
    """Repeat the call until that number of looks has been taken."""
    from resource import RUSAGE_THREAD, getrusage

    libc, whole = ctypes.CDLL(None), ctypes.c_int
    usleep = ctypes.CFUNCTYPE(whole, whole)(("usleep", libc))
    read_usage = ctypes.CFUNCTYPE(whole, whole, ctypes.c_void_p)(("getrusage", libc))

    @njit(nogil=True)
    def doze(microseconds, usage):
        usleep(microseconds)
        read_usage(RUSAGE_THREAD, usage.ctypes)

    usage, waited = np.zeros(18, np.int64), []

    def look() -> None:
        for _ in range(looks):
            doze(random.randrange(100, 400), usage)
            waited.append(getrusage(RUSAGE_THREAD).ru_nvcsw > usage.item(_SLEEPS))

    doze(0, usage)
    (watcher := threading.Thread(target=look)).start()
    while watcher.is_alive():
        call()
    return mean(waited)
