"""An executor that runs tasks on the workers of an existing Dask cluster."""

import contextlib
import functools
import logging
import platform
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, InvalidStateError
from typing import Any

from mazevec.batch.probe import Install, guard_task, make_probe
from mazevec.batch.rescue import WorkerDied, run_one_by_one
from mazevec.batch.tasks import run_jobs
from mazevec.errors import MazeError
from mazevec.native import name_engine
from mazevec.version import __version__

CONNECT_SECONDS = 10  # how long to wait for an answer from the scheduler
WORKER_SECONDS = 30  # how long to wait for a worker to join; Dask itself would wait for ever


@contextlib.contextmanager
def connect(address: str, *, same_engine: bool = False) -> Iterator[tuple[Executor, int]]:
    """Yield an executor for a cluster, and the total number of its workers' threads.

    The workers must have this version of mazevec, and with `same_engine` this engine too.
    """
    try:
        import distributed
    except ImportError:
        raise MazeError(
            "--scheduler needs Dask: install it with `pip install distributed`, "
            "or install mazevec with its `cluster` extra"
        ) from None
    logging.disable()  # Dask and its libraries log tracebacks for errors that we report in a line
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise MazeError(f"cannot reach a Dask scheduler at {address}: {error}") from None

    executor = _ClusterExecutor(client, same_engine)
    try:
        began = time.monotonic()
        while not executor.count_threads():
            if time.monotonic() - began > WORKER_SECONDS:
                raise MazeError(f"the scheduler at {address} has no workers")
            time.sleep(0.1)
        executor.check_installs()
        threading.Thread(target=executor.monitor, daemon=True).start()
        yield executor, executor.count_threads()
    except ImportError as error:
        raise MazeError(f"a worker lacks a package that mazevec needs: {error}") from None
    except Exception as error:
        if client.status != "running":
            cause = "its scheduler went away"
        elif isinstance(error, BrokenExecutor | CancelledError | WorkerDied):
            cause = str(error) or "its tasks were cancelled"
        else:
            raise
        raise MazeError(f"the cluster at {address} failed: {cause}") from None
    finally:
        executor.finished.set()
        with contextlib.suppress(OSError):
            client.close(timeout=1)


def _check_python(process: str, found: tuple[str, ...]) -> None:
    """Raise unless a process can run our bytecode, which the probes are sent as."""
    theirs = ".".join(found[:2])
    ours = ".".join(platform.python_version_tuple()[:2])
    if theirs != ours:
        raise MazeError(f"{process} has Python {theirs}; restart it with Python {ours}, as here")


def _check_install(process: str, found: Install, required: Install) -> None:
    """Raise unless the install that a probe found in a process is the required one."""
    advice = f"install mazevec {required['version']} there"
    if "error" in found:
        problem = f"no mazevec that loads ({found['error']})"
    elif found["version"] != required["version"]:
        problem = f"mazevec {found['version']}"
    elif "engine" in required and found["engine"] != required["engine"]:
        problem = f"the {found['engine']} engine, whose rows may differ with --path or --budget"
        advice += f" with the {required['engine']} engine, as here"
    else:
        return
    raise MazeError(f"{process} has {problem}; {advice}, and restart it")


class _RescuableFuture(Future[Any]):
    """A future that calls `rescue` for its result if the workers that ran its task died.

    The rescue runs in the thread that asks for the result, which meanwhile submits nothing else.
    """

    rescue: Callable[[], Any] | None = None

    def result(self, timeout: float | None = None) -> Any:
        if self.rescue and isinstance(self.exception(timeout), WorkerDied):
            return self.rescue()
        return super().result(timeout)


class _ClusterExecutor(Executor):
    """Wraps Dask's executor, so that tasks fail once the workers or the scheduler are gone.

    Workers may join at any time, so each task checks its worker's install before it is unpickled.
    """

    def __init__(self, client: Any, same_engine: bool) -> None:
        self._client = client
        self._inner = client.get_executor(pure=False)
        self._pending: set[Future[Any]] = set()
        self._required = {"version": __version__}
        if same_engine:
            self._required["engine"] = name_engine()
        self.finished = threading.Event()

    def check_installs(self) -> None:
        """Raise unless the scheduler, and each worker that answers, has the required install."""
        probe = make_probe(__version__)
        scheduler = f"the scheduler at {self._client.scheduler.address}"
        ask_scheduler = functools.partial(self._ask, self._client.run_on_scheduler)
        _check_python(scheduler, ask_scheduler(platform.python_version_tuple))
        # The scheduler does not search, so its engine does not matter.
        _check_install(scheduler, ask_scheduler(probe), {"version": __version__})

        ask_workers = functools.partial(
            self._client.run, on_error="ignore", callback_timeout=CONNECT_SECONDS
        )
        with contextlib.suppress(TimeoutError):  # a worker may be busy with other clients' tasks
            for address, python in ask_workers(platform.python_version_tuple).items():
                _check_python(f"the worker at {address}", python)
            for address, found in ask_workers(probe).items():
                _check_install(f"the worker at {address}", found, self._required)

    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future = self._start(functools.partial(function, *args, **kwargs))
        if function is run_jobs:
            future.rescue = functools.partial(run_one_by_one, self._call_alone, *args, **kwargs)
        return future

    def _call_alone(self, function: Callable[..., Any], *args: Any) -> Any:
        """Run a task after all others have ended, since Dask blames every task of a dead worker."""
        for future in self._pending.copy():
            future.exception()
        return self._start(functools.partial(function, *args)).result()

    def _start(self, task: Callable[[], Any]) -> _RescuableFuture:
        from distributed import KilledWorker

        # Cancelling one of Dask's futures waits for the scheduler, so the caller gets one of ours.
        future = _RescuableFuture()

        def copy_outcome(dask_future: Future[Any]) -> None:
            with contextlib.suppress(InvalidStateError):  # ours has failed, or was cancelled
                try:
                    address, found, result = dask_future.result()
                    _check_install(f"the worker at {address}", found, self._required)
                except KilledWorker as error:
                    future.set_exception(WorkerDied(error))
                except BaseException as error:
                    future.set_exception(error)
                else:
                    future.set_result(result)

        guarded = guard_task(task, self._required)
        self._pending.add(future)
        future.add_done_callback(self._pending.discard)
        self._inner.submit(guarded, key=f"mazevec-{uuid.uuid4()}").add_done_callback(copy_outcome)
        return future

    def count_threads(self) -> int:
        return sum(self._ask(self._client.nthreads).values())

    def _ask(self, request: Callable[..., Any], *args: Any) -> Any:
        """Make a request of the scheduler, with a timeout."""
        try:
            return request(*args, callback_timeout=CONNECT_SECONDS)
        except TimeoutError:
            raise BrokenExecutor(f"its scheduler gave no answer for {CONNECT_SECONDS} s") from None

    def monitor(self) -> None:
        """Poll the cluster until `finished` is set. Once it is lost, fail every pending task."""
        last_seen = time.monotonic()
        failure = None
        while failure is None and not self.finished.wait(1):
            try:
                if self._client.status == "running" and self.count_threads():
                    last_seen = time.monotonic()
            except BrokenExecutor as error:
                failure = error
            except Exception:  # a scheduler that cannot be reached counts as having no workers
                pass
            if self._client.status == "closed" or time.monotonic() - last_seen > WORKER_SECONDS:
                failure = failure or BrokenExecutor("it has no workers left")
        while not self.finished.wait(0.1):
            for future in self._pending.copy():
                with contextlib.suppress(InvalidStateError):  # it has just ended
                    future.set_exception(failure)
