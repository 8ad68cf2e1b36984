"""Borrowing an executor from a running Dask scheduler."""

import contextlib
import functools
import inspect
import logging
import pickle
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, InvalidStateError
from typing import Any

from mazevec.batch import probe
from mazevec.batch.rescue import WorkerDied, run_apart
from mazevec.batch.tasks import run_jobs
from mazevec.errors import MazeError

CONNECT_SECONDS = 10
WORKER_SECONDS = 30  # Dask itself would wait for ever


@contextlib.contextmanager
def connect(address: str, *, same_engine: bool = False) -> Iterator[tuple[Executor, int]]:
    """Yield an executor, and the number of threads that its workers have.

    They must have this version of mazevec, and with `same_engine` this engine too.
    """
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

    executor = _Watched(client, same_engine)
    try:
        began = time.monotonic()
        while not executor.count_threads():
            if time.monotonic() - began > WORKER_SECONDS:
                raise MazeError(f"the scheduler at {address} has no workers")
            time.sleep(0.1)
        executor.check_installs()
        threading.Thread(target=executor.watch, daemon=True).start()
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


def _from_source(function: Callable[..., Any], *arguments: Any) -> Callable[[], Any]:
    """Return a call of a function of `probe`, which any Python can unpickle."""
    names = {"source": inspect.getsource(probe), "arguments": arguments}
    code = f"exec(source, globals()) or {function.__name__}(*arguments)"
    return functools.partial(eval, code, names)


def _check_install(place: str, found: dict[str, str], wanted: dict[str, str]) -> None:
    """Raise unless what `probe.describe` found in some process is as wanted."""
    advice = f"install mazevec {wanted['version']} there"
    if "error" in found:
        fault = f"no mazevec that loads ({found['error']})"
    elif found["version"] != wanted["version"]:
        fault = f"mazevec {found['version']}"
    elif found["engine"] != wanted.get("engine", found["engine"]):
        fault = f"the {found['engine']} engine, whose rows may differ with --path or --budget"
        advice += f" with the {wanted['engine']} engine, as here"
    else:
        return
    raise MazeError(f"{place} has {fault}; {advice}, and restart it")


class _Task(Future[Any]):
    """A future that has another way to its result if its workers die.

    That runs in the thread that waits for it, which meanwhile submits nothing else.
    """

    rescue: Callable[[], Any] | None = None

    def result(self, timeout: float | None = None) -> Any:
        if self.rescue and isinstance(self.exception(timeout), WorkerDied):
            return self.rescue()
        return super().result(timeout)


class _Watched(Executor):
    """Dask's executor, but its tasks fail once the workers or the scheduler are gone for good.

    Workers may join at any time, so each task checks its worker's install before it is unpickled.
    """

    def __init__(self, client: Any, same_engine: bool) -> None:
        self._client, self._inner = client, client.get_executor(pure=False)
        self._pending: set[Future[Any]] = set()
        self._wanted = {k: v for k, v in probe.describe().items() if same_engine or k != "engine"}
        self.finished = threading.Event()

    def check_installs(self) -> None:
        """Raise unless the scheduler and the workers that answer have the mazevec wanted."""
        client, question = self._client, _from_source(probe.describe)
        found = self._ask(client.run_on_scheduler, question)
        version = {"version": self._wanted["version"]}  # it does not search
        _check_install(f"the scheduler at {client.scheduler.address}", found, version)
        with contextlib.suppress(TimeoutError):  # a worker may be busy with others' tasks
            answers = client.run(question, on_error="ignore", callback_timeout=CONNECT_SECONDS)
            for address, found in answers.items():
                _check_install(f"the worker at {address}", found, self._wanted)

    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        task = self._start(functools.partial(function, *args, **kwargs))
        if function is run_jobs:
            task.rescue = functools.partial(run_apart, self._call_alone, *args, **kwargs)
        return task

    def _call_alone(self, function: Callable[..., Any], *args: Any) -> Any:
        """Dask blames every task that a dying worker has, so let the others end first."""
        for future in self._pending.copy():
            future.exception()
        return self._start(functools.partial(function, *args)).result()

    def _start(self, call: Callable[[], Any]) -> _Task:
        from distributed import KilledWorker

        # Cancelling one of Dask's futures waits for the scheduler, so the caller gets one of ours.
        ours = _Task()

        def pass_on(theirs: Future[Any]) -> None:
            with contextlib.suppress(InvalidStateError):  # ours has failed, or was cancelled
                try:
                    address, found, result = theirs.result()
                    _check_install(f"the worker at {address}", found, self._wanted)
                except KilledWorker as error:
                    ours.set_exception(WorkerDied(error))
                except BaseException as error:
                    ours.set_exception(error)
                else:
                    ours.set_result(result)

        guarded = _from_source(probe.run_if, self._wanted, pickle.dumps(call))
        self._pending.add(ours)
        ours.add_done_callback(self._pending.discard)
        self._inner.submit(guarded, key=f"mazevec-{uuid.uuid4()}").add_done_callback(pass_on)
        return ours

    def count_threads(self) -> int:
        return sum(self._ask(self._client.nthreads).values())

    def _ask(self, request: Callable[..., Any], *args: Any) -> Any:
        try:
            return request(*args, callback_timeout=CONNECT_SECONDS)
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
