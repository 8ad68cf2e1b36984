"""A lock that makes a fork wait while another thread imports a module.

A forked child inherits locks but not threads, so it would wait for ever for an import that was in
progress in its parent. Every import that a library call makes after start-up is therefore made
`with loading:`, and a fork takes that lock first.
"""

# These two modules have fork hooks of their own, which take locks that an import needs. Hooks run
# newest first, so theirs must be registered before ours.
import concurrent.futures.thread  # noqa: F401
import logging  # noqa: F401
import os
import threading

loading = threading.RLock()

if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=loading.acquire, after_in_parent=loading.release, after_in_child=loading.release
    )
