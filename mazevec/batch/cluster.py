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
        began = time.monotonic()
        while not executor.count_threads():
            if time.monotonic() - began > WORKER_SECONDS:
                raise MazeError(f"the scheduler at {address} has no workers")
            time.sleep(0.1)
        threading.Thread(target=executor.watch, daemon=True).start()
        yield executor, executor.count_threads()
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
        # Cancelling one of Dask's futures waits for the scheduler, so the caller gets one of ours.
        ours: Future[Any] = Future()

        def pass_on(theirs: Future[Any]) -> None:
            with contextlib.suppress(InvalidStateError):  # ours has failed, or was cancelled
                if error := CancelledError() if theirs.cancelled() else theirs.exception():
                    ours.set_exception(error)
                else:
                    ours.set_result(theirs.result())

        self._pending.add(ours)
        ours.add_done_callback(self._pending.discard)
        self._inner.submit(function, *args, **kwargs).add_done_callback(pass_on)
        return ours

    def count_threads(self) -> int:
        try:
            return sum(self._client.nthreads(callback_timeout=CONNECT_SECONDS).values())
        except TimeoutError:
            raise BrokenExecutor(f"its scheduler gave no answer for {CONNECT_SECONDS} s") from None

    def watch(self) -> None:
        last_seen, failure = time.monotonic(), None
        while not self.finished.wait(0.1 if failure else 1):
            try:
                if not failure and self._client.status == "running" and self.count_threads():
                    last_seen = time.monotonic()
            except BrokenExecutor as error:
                failure = error
            except Exception:  # a scheduler that cannot be reached has no workers
                pass
            if self._client.status == "closed" or time.monotonic() - last_seen > WORKER_SECONDS:
                failure = failure or BrokenExecutor("it has no workers left")
            for future in self._pending.copy() if failure else ():
                with contextlib.suppress(InvalidStateError):  # it has just ended
                    future.set_exception(failure)
