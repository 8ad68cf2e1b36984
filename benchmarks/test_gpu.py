"""Stacks on a GPU, against the CPU engine on every core and against hand-written loops.

A call on the GPU waits for its kernels, so the clock needs no more synchronising.
"""

import importlib.util

import numpy as np
import pytest

import mazevec as mv
from benchmarks.gpu_loops import LOOPS
from benchmarks.workloads import FAMILIES, as_arrays
from mazevec.cuda.runtime import load_cupy
from mazevec.errors import GpuError

COUNTS = {30: 1 << 20, 128: 1 << 16, 1024: 1056}
SAMPLE = 16  # the loops would take minutes, so they get only every 16th grid


@pytest.fixture
def cupy(benchmark):
    try:
        cupy = load_cupy()
    except GpuError as cause:
        pytest.skip(str(cause))
    name = cupy.cuda.runtime.getDeviceProperties(0)["name"].decode()
    benchmark.extra_info["gpu"] = f"{name} with CuPy {cupy.__version__}"
    return cupy


def make_far_stack(family, side):
    """Return copies of up to 64 grids. The endpoints are far corners, for the most steps."""
    mazes = [mv.generate(family, side, seed=seed) for seed in range(min(4096 // side, 64))]
    return [np.concatenate([part] * (COUNTS[side] // len(mazes))) for part in as_arrays(mazes)]


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("side", COUNTS)
def test_against_the_cpu(race, cupy, side, family):
    host = make_far_stack(family, side)
    device, used = [cupy.asarray(array) for array in host], np.ones(host[0].shape, np.int32)
    calls = {
        "steps": lambda: mv.count_steps(*device),
        "fields": lambda: mv.distance_field(*device[:2]),
        "steps from the host": lambda: mv.count_steps(*host, device="cuda"),
        "steps on the CPU": lambda: mv.count_steps(*host),
        "fields on the CPU": lambda: mv.distance_field(*host[:2]),
        "fields on the CPU, with out": lambda: mv.distance_field(*host[:2], out=used),
    }
    for name in list(calls)[:3]:
        calls[name]()  # compile, and fill CuPy's pool
    found = race(calls, f"gpu {side}", family, items=COUNTS[side])
    assert (found["steps"].get() == found["steps on the CPU"]).all()
    assert (found["steps from the host"] == found["steps on the CPU"]).all()
    assert (found["fields"] == cupy.asarray(used)).all()


@pytest.mark.parametrize("side", COUNTS)
def test_against_loops(race, cupy, side):
    device = [cupy.asarray(array) for array in make_far_stack("random20", side)]
    sample = [array[: len(array) // SAMPLE] for array in device]
    calls = {
        name: make(*sample)
        for name, (needs, make) in LOOPS.items()
        if importlib.util.find_spec(needs)
    }
    calls["mazevec"] = lambda: mv.count_steps(*device)
    for call in calls.values():
        call()
    found = race(calls, "gpu loops", str(side), items=COUNTS[side])
    for steps in found.values():
        assert (cupy.from_dlpack(steps) == found["mazevec"][: len(steps)]).all()
