"""Borrowing an executor from a running Dask scheduler."""

import contextlib
import logging
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, InvalidStateError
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

    executor = _Watched(client)
    try:
        try:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError:
            raise MazeError(f"the scheduler at {address} has no workers") from None
        threading.Thread(target=executor.watch, daemon=True).start()
        yield executor, sum(client.nthreads().values())
    except ImportError as error:
        raise MazeError(f"the scheduler and its workers need mazevec installed: {error}") from None
    except Exception as error:
        if client.status != "running":
            cause = "its scheduler went away"
        elif isinstance(error, BrokenExecutor | CancelledError | distributed.KilledWorker):
            cause = str(error) or "its tasks were cancelled"
        else:
            raise
        raise MazeError(f"the cluster at {address} failed: {cause}") from None
    finally:
        executor.finished.set()
        with contextlib.suppress(OSError):
            client.close(timeout=1)


class _Watched(Executor):
    """Dask's executor, but its tasks fail once the workers or the scheduler are gone for good."""

    def __init__(self, client: Any) -> None:
        self._client, self._inner = client, client.get_executor(pure=False)
        self._pending: set[Future[Any]] = set()
        self.finished = threading.Event()

    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future: Future[Any] = self._inner.submit(function, *args, **kwargs)
        self._pending.add(future)
        future.add_done_callback(self._pending.discard)
        return future

    def watch(self) -> None:
        last_seen = time.monotonic()
        while not self.finished.wait(1):
            with contextlib.suppress(Exception):  # a scheduler that does not answer has no workers
                if self._client.status == "running" and self._client.nthreads():
                    last_seen = time.monotonic()
            if self._client.status == "closed" or time.monotonic() - last_seen > WORKER_SECONDS:
                for future in self._pending.copy():
                    with contextlib.suppress(InvalidStateError):  # it has just ended
                        future.set_exception(BrokenExecutor("it has no workers left"))
