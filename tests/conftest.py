import os
import signal
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from mazevec import native, threads
from mazevec.cli import program
from mazevec.pipeline import ranges
from tests.engines import digest_sources

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=int(os.environ.get("MAZEVEC_EXAMPLES", "100")),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_configure():
    """A shell's background job ignores SIGINT, which some tests send."""
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_make_parametrize_id(val, argname):
    """Keep a file's content out of a test's name.

    Gzipped data holds the time, so workers would disagree on the name. Windows limits its length.
    """
    if isinstance(val, bytes) or (isinstance(val, str) and len(val) > 200):
        return argname
    return None


def pytest_sessionstart():
    """Refuse a core that is older than its sources, or missing where it must be tested."""
    if not native.core and "core" in os.environ.get("MAZEVEC_NEEDS", ""):
        raise pytest.UsageError("the core was not built")
    if native.core and digest_sources() != native.core.SOURCES:
        raise pytest.UsageError("core/ has changed since it was built: run `pip install -e .`")


def _choose(engine, monkeypatch):
    if engine == "scipy":
        monkeypatch.setattr(native, "core", None)
    elif not native.core:
        pytest.skip("needs the core")


@pytest.fixture
def scipy_engine(monkeypatch):
    """Behave as an install that has no core."""
    _choose("scipy", monkeypatch)


@pytest.fixture(params=["core", "scipy"])
def either_engine(request, monkeypatch):
    _choose(request.param, monkeypatch)


@pytest.fixture
def name(request, monkeypatch):
    """A strategy, from `on_each_engine`."""
    strategy, engine = request.param
    _choose(engine, monkeypatch)
    return strategy


@pytest.fixture
def pools(monkeypatch):
    """Make threads and several ranges of even the smallest call, and list the pools that start."""
    started, make = [], threads.ThreadPoolExecutor
    monkeypatch.setattr(ranges, "_THREAD_CELLS", 1)
    monkeypatch.setattr(ranges, "_MIN_RANGE_CELLS", 1)
    monkeypatch.setattr(ranges, "runs_compiled", lambda strategy: True)
    monkeypatch.setattr(
        threads,
        "ThreadPoolExecutor",
        lambda size, **more: started.append(size) or make(size, **more),
    )
    return started


@pytest.fixture
def data():
    """The folder of public benchmark files."""
    if not os.environ.get("MAZEVEC_DATA"):
        pytest.skip("MAZEVEC_DATA is not set")
    return Path(os.environ["MAZEVEC_DATA"])


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Run the command in this process, in an empty folder. An exception fails the test."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, input=None):
        return CliRunner().invoke(program, list(map(str, arguments)), input, catch_exceptions=False)

    return run
