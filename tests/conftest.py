import os
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from mazevec.backends import numba as numba_backend
from mazevec.cli import program
from mazevec.planning.plan import forget_plans

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=int(os.environ.get("MAZEVEC_EXAMPLES", "100")),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def _forget_numba():
    numba_backend.is_installed.cache_clear()
    numba_backend.load.cache_clear()
    forget_plans()


@pytest.fixture
def no_numba():
    """Make `import numba` fail, as it does without the `fast` extra."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "numba", None)
        _forget_numba()
        yield
    _forget_numba()


@pytest.fixture(params=["numba", "no numba"])
def either_install(request):
    if request.param == "no numba":
        request.getfixturevalue("no_numba")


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
