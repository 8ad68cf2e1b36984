"""Choosing an engine, or one kernel of the core, for a test."""

import contextlib
import hashlib
from pathlib import Path

import pytest

import mazevec as mv
from mazevec import native
from mazevec.model.maze import endpoints_of, grid_of
from mazevec.planning.engines import find_engine

ROOT = Path(__file__).parents[1]
needs_core = pytest.mark.skipif(not native.core, reason="needs the core")


def digest_sources():
    """Return what `CMakeLists.txt` gives a module as `SOURCES`."""
    sources = (path for path in (ROOT / "core").rglob("*") if path.suffix in (".h", ".cpp"))
    digests = sorted(hashlib.sha256(path.read_bytes()).hexdigest() for path in sources)
    return hashlib.sha256(";".join(digests).encode()).hexdigest()


def on_each_engine(names):
    """Run a test with the `name` of each strategy, on each engine that has it."""
    pairs = [(name, engine) for name in names for engine in mv.STRATEGIES[name]._engines]
    return pytest.mark.parametrize("name", pairs, indirect=True, ids="-".join)


@contextlib.contextmanager
def leaving_out(*kernels):
    """Let the kernels that come later in the core's chains get what these would take."""
    native.core.leave_out(*kernels)
    try:
        yield
    finally:
        native.core.leave_out()


def name_kernel(maze):
    """Return the kernel of the core that answers a maze."""
    grid = find_engine().convert_grid(grid_of(maze))
    return native.core.name_kernel(grid, *endpoints_of(maze))
