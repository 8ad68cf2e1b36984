"""Timing our calls in an earlier release too, alternating with this one.

`MAZEVEC_EARLIER` names the Python of an environment that has that release and cloudpickle. A call
travels there as a pickle, in which `mazevec`'s functions are only names.
"""

import io
import multiprocessing
import os
import subprocess
import tempfile
from collections.abc import Callable
from typing import Any

import cloudpickle

import benchmarks
import mazevec

_SERVER = """
import multiprocessing.connection, pickle, sys, time
import numpy
numpy.ones(31 << 20, numpy.uint8)
pipe, calls = multiprocessing.connection.Connection(int(sys.argv[1])), {}
while message := pipe.recv():
    name, pickled = message
    if pickled:
        calls[name] = pickle.loads(pickled)
    if name is None:
        calls.clear()
    began = time.perf_counter()
    answer = name and calls[name]()
    seconds = time.perf_counter() - began
    del answer
    pipe.send(seconds)
"""


class _Pickler(cloudpickle.Pickler):
    """Calls a public function by its public name, since it may have been in another module."""

    def reducer_override(self, given: Any) -> Any:
        name = getattr(given, "__name__", None)
        if name in mazevec.__all__ and given is getattr(mazevec, name):
            return getattr, (mazevec, name)
        return super().reducer_override(given)


class Earlier:
    """A process that runs the earlier release, on one engine."""

    def __init__(self, python: str, engine: str) -> None:
        cloudpickle.register_pickle_by_value(benchmarks)
        self._pipe, far = multiprocessing.Pipe()
        self._process = subprocess.Popen(
            [python, "-I", "-c", _SERVER, str(far.fileno())],
            pass_fds=[far.fileno()],
            cwd=tempfile.gettempdir(),
            env=os.environ | {"MAZEVEC_ENGINE": engine},
        )
        far.close()

    def learn(self, name: str, call: Callable[[], Any]) -> None:
        """Send a call, which runs once there so that it has nothing left to load or compile."""
        _Pickler(pickled := io.BytesIO()).dump(call)
        self._ask(name, pickled.getvalue())

    def time(self, name: str) -> float:
        """Return the seconds that a call takes there."""
        return self._ask(name, None)

    def forget(self) -> None:
        self._ask(None, None)

    def close(self) -> None:
        self._pipe.send(None)
        self._process.wait()

    def _ask(self, name: str | None, pickled: bytes | None) -> float:
        self._pipe.send((name, pickled))
        return self._pipe.recv()
