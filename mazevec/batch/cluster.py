"""Borrowing an executor from a running Dask scheduler."""

import contextlib
import logging
import threading
import time
from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor
from typing import Any

from mazevec.errors import MazeError

CONNECT_SECONDS = 10
WORKER_SECONDS = 30  # Dask itself would wait for ever


@contextlib.contextmanager
def connect(address: str) -> Iterator[tuple[Executor, int]]:
    """Yield an executor, and the number of threads that its workers have."""
    try:
        import distributed
    except ImportError:
        raise MazeError(
            "--scheduler needs Dask: install it with `pip install distributed`, "
            "or install mazevec with its `cluster` extra"
        ) from None
    logging.disable()  # Dask and its libraries log tracebacks for what we report in a line
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise MazeError(f"cannot reach a Dask scheduler at {address}: {error}") from None

    finished, deserted = threading.Event(), threading.Event()
    try:
        try:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError:
            raise MazeError(f"the scheduler at {address} has no workers") from None
        threading.Thread(target=_watch, args=(client, finished, deserted), daemon=True).start()
        yield client.get_executor(pure=False), sum(client.nthreads().values())
    except ImportError as error:
        raise MazeError(f"the scheduler and its workers need mazevec installed: {error}") from None
    except Exception as error:
        broken = deserted.is_set() or client.status != "running"
        if not (broken or isinstance(error, CancelledError | distributed.KilledWorker)):
            raise
        cause = "it has no workers left" if deserted.is_set() else str(error) or "it went away"
        raise MazeError(f"the cluster at {address} failed: {cause}") from None
    finally:
        finished.set()
        with contextlib.suppress(OSError):
            client.close(timeout=1)


def _watch(client: Any, finished: threading.Event, deserted: threading.Event) -> None:
    """Close the client, and so end the wait for its tasks, once the workers are gone for good."""
    last_seen = time.monotonic()
    while not finished.wait(1):
        with contextlib.suppress(Exception):  # a scheduler that does not answer has no workers
            if client.nthreads():
                last_seen = time.monotonic()
        if time.monotonic() - last_seen > WORKER_SECONDS:
            deserted.set()
            client.close()
            return
