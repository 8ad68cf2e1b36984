import os
import shutil
import sys

import pytest

from mazevec.cuda import runtime
from mazevec.errors import GpuError
from tests.gpu import emulator


def skip_unless_needed(what, reason):
    """Skip, unless `MAZEVEC_NEEDS` names what is missing: "compilers" or "gpu"."""
    if what in os.environ.get("MAZEVEC_NEEDS", ""):
        pytest.fail(reason)
    pytest.skip(reason)


def forget_cupy():
    for cached in (runtime.load_cupy, runtime.find_limits, runtime._compile):
        cached.cache_clear()
    runtime._idle_streams.clear()


@pytest.fixture
def emulated(monkeypatch):
    """The emulator, in place of CuPy."""
    if not (shutil.which("g++") and sys.platform == "linux"):
        skip_unless_needed("compilers", "the emulator needs Linux and g++")
    monkeypatch.setitem(sys.modules, "cupy", emulator)
    forget_cupy()
    yield emulator
    forget_cupy()


@pytest.fixture
def real():
    """CuPy, with a GPU."""
    try:
        return runtime.load_cupy()
    except GpuError as cause:
        skip_unless_needed("gpu", str(cause))


@pytest.fixture(params=["emulated", "real", "real, but tiny"])
def cupy(request, monkeypatch):
    """Each of the two; and the GPU with the emulator's limits, so that it takes the same routes."""
    if request.param == "emulated":
        return request.getfixturevalue("emulated")
    if request.param != "real":
        sizes = list(emulator.ATTRIBUTES.values())
        limits = runtime.Limits(*sizes[:3], sizes[3] // 4)
        monkeypatch.setattr("mazevec.planning.gpu.find_limits", lambda device: limits)
    return request.getfixturevalue("real")
