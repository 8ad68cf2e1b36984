"""What runs first in a cluster's processes, which may lack mazevec or have another release.

It travels as source text. A pickle would name this module, or hold the bytecode of one Python, and
a worker that cannot unpickle a task dies. So nothing here may need mazevec until it is called.
"""

import pickle
from importlib import import_module
from typing import Any


def describe() -> dict[str, str]:
    """Return the version and the engine of the mazevec here, or the error in loading it."""
    try:
        return {"version": import_module("mazevec").__version__, "engine": _name_engine()}
    except Exception as error:
        return {"error": " ".join(str(error).split())}


def _name_engine() -> str:
    try:
        return str(import_module("mazevec.native").name_engine())
    except ModuleNotFoundError:  # in an early release
        return "unnamed"


def run_if(wanted: dict[str, str], task: bytes) -> tuple[str, dict[str, str], Any]:
    """Return this worker's address, its description and, if that is as wanted, a task's result."""
    found, address = describe(), import_module("distributed").get_worker().address
    return address, found, pickle.loads(task)() if wanted.items() <= found.items() else None
