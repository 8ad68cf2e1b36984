"""Making a fork wait while another thread imports.

A child inherits locks but no threads. It would wait for ever for an import that was under way in
its parent. So every import that a library call makes late is made `with loading:`, and a fork takes
that lock first.
"""

# These two have fork hooks of their own. Hooks run newest first, and theirs take locks that an
# import needs, so they must be older than ours.
import concurrent.futures.thread  # noqa: F401
import logging  # noqa: F401
import os
import threading

loading = threading.RLock()

if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=loading.acquire, after_in_parent=loading.release, after_in_child=loading.release
    )
