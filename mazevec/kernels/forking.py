"""Making a fork wait while another thread loads or compiles.

A child inherits locks but no threads. It would wait for ever for an import, or for Numba's
compiler, that was under way in its parent.
"""

import functools
import os
import threading
from typing import Any

LOCKS: list[Any] = [threading.RLock()]  # grows only while the first is held


@functools.cache
def loading() -> Any:
    """Return the lock to hold for a slow import."""
    # Hooks run newest first. That of `logging` takes a lock which the import will need, so it has
    # to be the older one.
    import logging  # noqa: F401

    if hasattr(os, "register_at_fork"):
        os.register_at_fork(before=_hold, after_in_parent=_let_go, after_in_child=_let_go)
    return LOCKS[0]


def _hold() -> None:
    for lock in LOCKS:
        lock.acquire()


def _let_go() -> None:
    for lock in reversed(LOCKS):
        lock.release()
