"""Making a fork wait while another thread imports or compiles.

A child inherits locks but no threads. It would wait for ever for an import, or for Numba's
compiler, that was under way in its parent. So every import that a library call makes late is made
`with loading:`, and a fork takes that lock first.
"""

# These two have fork hooks of their own. Hooks run newest first, and theirs take locks that an
# import needs, so they must be older than ours.
import concurrent.futures.thread  # noqa: F401
import logging  # noqa: F401
import os
import threading
from typing import Any

loading = threading.RLock()
_LOCKS: list[Any] = [loading]


def hold_for_forks(lock: Any) -> None:
    """Make forks wait for another re-entrant lock too. Its holder must never need `loading`."""
    with loading:
        if lock not in _LOCKS:
            _LOCKS.append(lock)


def _hold() -> None:
    for lock in _LOCKS:
        lock.acquire()


def _let_go() -> None:
    for lock in reversed(_LOCKS):
        lock.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_hold, after_in_parent=_let_go, after_in_child=_let_go)
