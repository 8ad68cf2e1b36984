"""Functions that check which mazevec a process in a cluster has, if it has any.

A Dask worker dies if it cannot unpickle a task, and an ordinary function is pickled by the name of
its module. So the functions to be sent are nested ones, which Dask pickles by value, and they
import mazevec only when they run.
"""

import pickle
from collections.abc import Callable
from importlib import import_module
from typing import Any, TypeAlias

Install: TypeAlias = dict[str, str]  # "version" and "engine", or the "error" from the import


def make_probe(version: str) -> Callable[[], Install]:
    """Return a function that describes the install where it runs.

    It looks for the engine only in the given version, whose modules are known.
    """

    def probe() -> Install:
        try:
            found = {"version": import_module("mazevec").__version__}
            if found["version"] == version:
                found["engine"] = import_module("mazevec.native").name_engine()
        except Exception as error:
            return {"error": " ".join(str(error).split())}
        return found

    return probe


def guard_task(
    task: Callable[[], Any], required: Install
) -> Callable[[], tuple[str, Install, Any]]:
    """Return a function that unpickles and runs a task only on a worker with the required install.

    The function returns the worker's address, its install, and the task's result or None.
    """
    probe = make_probe(required["version"])
    pickled = pickle.dumps(task)

    def run() -> tuple[str, Install, Any]:
        address = import_module("distributed").get_worker().address
        found = probe()
        if required.items() <= found.items():
            return address, found, pickle.loads(pickled)()
        return address, found, None

    return run
